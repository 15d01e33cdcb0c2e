; One lane adds for all, where the place and the step are the same in each.
; RUN gfx900 code
; RUN gfx1100 code

define amdgpu_cs void @count(<4 x i32> inreg %buffer, i32 inreg %step) {
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %step, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs float @ticket(<4 x i32> inreg %buffer) {
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 1, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  %r = bitcast i32 %old to float
  ret float %r
}

define amdgpu_cs void @own_steps(<4 x i32> inreg %buffer, i32 %step) {
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %step, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}

define amdgpu_cs void @computed_step(<4 x i32> inreg %buffer, i32 inreg %x) {
  %step = xor i32 %x, 3
  %old = call i32 @llvm.amdgcn.raw.buffer.atomic.add.i32(i32 %step, <4 x i32> %buffer, i32 8, i32 0, i32 0)
  ret void
}
