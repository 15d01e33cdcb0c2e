; gpu=gfx1200 seed=0
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %a0.0 = getelementptr i8, ptr addrspace(1) %own, i32 32
  call void @llvm.memcpy.p1.p1.i32(ptr addrspace(1) align 1 %a0.0, ptr addrspace(1) align 4 %own, i32 20, i1 false)
  %a0.1 = getelementptr i8, ptr addrspace(1) %own, i32 48
  store volatile i32 1, ptr addrspace(1) %a0.1
  ret void
}
