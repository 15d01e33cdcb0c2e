; A scalar load with an offset that differs between lanes takes a small constant as its immediate.
; CHANGES gfx1030 combine

define amdgpu_ps float @divergent(<4 x i32> inreg %buffer, i32 %x) {
  %sum = add i32 %x, 16
  %r = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 %sum, i32 0)
  ret float %r
}
