; What can run while a load is under way does: whole chains, and work that first awaits a scalar load.
; RUN gfx1030 code

define amdgpu_ps float @chains(<4 x i32> inreg %buffer, i32 %offset, float %x) {
  %far = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  %near = call float @llvm.amdgcn.s.buffer.load.f32(<4 x i32> %buffer, i32 16, i32 0)
  %first = fmul float %far, %far
  %a = fmul float %x, %near
  %b = fadd float %a, 1.0
  %c = fmul float %b, %b
  %d = fadd float %c, 2.0
  %sum = fadd float %first, %d
  ret float %sum
}

; A product that passed the other reader of %x would not free it. No VGPR is to spare in so short a wait.
define amdgpu_ps float @shared_source(float %x, float %y) {
  %root = call float @llvm.amdgcn.rcp.f32(float %y)
  %scaled = fmul float %root, %x
  %square = fmul float %x, %x
  %sum = fadd float %scaled, %square
  ret float %sum
}
