; gpu=gfx600 seed=0
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %r0.0 = fcmp oeq float 1.0, 1.0
  %r0.1 = zext i1 %r0.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.1, <4 x i32> %output, i32 %row, i32 32, i32 0)
  ret void
}
