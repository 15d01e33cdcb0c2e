; Constant bounds in order are a median.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 combine

define amdgpu_ps float @signed(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smax.i32(i32 %a, i32 -4)
  %r = call i32 @llvm.smin.i32(i32 %x, i32 9)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @signed_from_above(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.smin.i32(i32 %a, i32 9)
  %r = call i32 @llvm.smax.i32(i32 %x, i32 -4)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @unsigned(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umax.i32(i32 %a, i32 4)
  %r = call i32 @llvm.umin.i32(i32 %x, i32 9)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @unsigned_from_above(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umin.i32(i32 %a, i32 9)
  %r = call i32 @llvm.umax.i32(i32 %x, i32 4)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_out_of_order(i32 %a, i32 %b, i32 %c) {
  %x = call i32 @llvm.umax.i32(i32 %a, i32 9)
  %r = call i32 @llvm.umin.i32(i32 %x, i32 4)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @floats(float %a) {
  %x = call float @llvm.maxnum.f32(float %a, float -2.0)
  %r = call float @llvm.minnum.f32(float %x, float 4.0)
  ret float %r
}

define amdgpu_ps float @signed_then_unsigned(i32 %a) {
  %x = call i32 @llvm.smax.i32(i32 %a, i32 0)
  %r = call i32 @llvm.umin.i32(i32 %x, i32 63)
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @not_negative_then_unsigned(i32 %a) {
  %x = call i32 @llvm.smax.i32(i32 %a, i32 -1)
  %r = call i32 @llvm.umin.i32(i32 %x, i32 63)
  %f = bitcast i32 %r to float
  ret float %f
}
