; The sine keeps off the register that the first export has yet to read, and so needs no wait.
; RUN gfx900 code

define amdgpu_vs void @main(float %x, float %y, float %z) {
  %sum = fadd float %x, %y
  call void @llvm.amdgcn.exp.f32(i32 12, i32 1, float %sum, float poison, float poison, float poison, i1 true, i1 false)
  %wave = call float @llvm.amdgcn.sin.f32(float %z)
  %square = fmul float %wave, %z
  call void @llvm.amdgcn.exp.f32(i32 32, i32 1, float %square, float poison, float poison, float poison, i1 false, i1 false)
  ret void
}
