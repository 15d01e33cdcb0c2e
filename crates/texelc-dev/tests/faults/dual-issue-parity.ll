; On GFX11 a pair whose like sources have one parity can lose its interlock (llvm-project pull 220348).
; EXPECT gfx1100 verifies
; EXPECT gfx1100 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs {float, float} @plain(float %a, float %b, float %c, float %d) {
  %p = fmul float %a, %b
  %q = fmul float %c, %d
  %x = fadd float %p, %b
  %y = fadd float %q, %d
  %r0 = insertvalue {float, float} poison, float %x, 0
  %r1 = insertvalue {float, float} %r0, float %y, 1
  ret {float, float} %r1
}
define amdgpu_cs {float, float} @after_dpp(float %a, float %b, float %c, float %d) {
  %p = call float @llvm.amdgcn.update.dpp.f32(float %a, float %b, i32 353, i32 15, i32 15, i1 false)
  %q = call float @llvm.amdgcn.update.dpp.f32(float %c, float %d, i32 353, i32 15, i32 15, i1 false)
  %x = fadd float %p, %b
  %y = fadd float %q, %d
  %r0 = insertvalue {float, float} poison, float %x, 0
  %r1 = insertvalue {float, float} %r0, float %y, 1
  ret {float, float} %r1
}
