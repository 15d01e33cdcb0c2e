; CHANGES gfx900 hazards
define amdgpu_cs float @valu_sgpr_vmem(<4 x i32> inreg %buffer, i32 %offset) {
  %uniform = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %offset)
  %x = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 %uniform, i32 0)
  ret float %x
}
