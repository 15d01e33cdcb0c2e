; 16-bit stores: a register for each half, packed with padding, and packed.
; RUN gfx803 prune
; RUN gfx810 prune
; RUN gfx900 prune

define amdgpu_cs void @four_halves(<8 x i32> inreg %image, <4 x half> %v, i32 %x) {
  call void @llvm.amdgcn.image.store.1d.v4f16.i32(<4 x half> %v, i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  ret void
}
