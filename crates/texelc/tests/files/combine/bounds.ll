; Two bounds in one instruction.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1100 combine

define amdgpu_ps float @minnum_minnum_f32(float %a, float %b, float %c) {
  %x = call float @llvm.minnum.f32(float %a, float %b)
  %r = call float @llvm.minnum.f32(float %x, float %c)
  ret float %r
}

define amdgpu_ps float @minnum_maxnum_f32(float %a, float %b, float %c) {
  %x = call float @llvm.minnum.f32(float %a, float %b)
  %r = call float @llvm.maxnum.f32(float %x, float %c)
  ret float %r
}

define amdgpu_ps float @maxnum_minnum_f32(float %a, float %b, float %c) {
  %x = call float @llvm.maxnum.f32(float %a, float %b)
  %r = call float @llvm.minnum.f32(float %x, float %c)
  ret float %r
}

define amdgpu_ps float @maxnum_maxnum_f32(float %a, float %b, float %c) {
  %x = call float @llvm.maxnum.f32(float %a, float %b)
  %r = call float @llvm.maxnum.f32(float %x, float %c)
  ret float %r
}

define amdgpu_ps float @umin_umin_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.umin.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @umin_umax_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umin.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.umax.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @umax_umin_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.umin.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @umax_umax_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umax.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.umax.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @smin_smin_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.smin.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @smin_smax_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smin.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.smax.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @smax_smin_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.smin.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @smax_smax_i32(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  %r = call i32 @llvm.smax.i32(i32 %x, i32 %c)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps half @minnum_minnum_f16(half %a, half %b, half %c) {
  %x = call half @llvm.minnum.f16(half %a, half %b)
  %r = call half @llvm.minnum.f16(half %x, half %c)
  ret half %r
}

define amdgpu_ps half @maxnum_maxnum_f16(half %a, half %b, half %c) {
  %x = call half @llvm.maxnum.f16(half %a, half %b)
  %r = call half @llvm.maxnum.f16(half %x, half %c)
  ret half %r
}
