; gpu=gfx1100 seed=4
target triple = "amdgcn-mesa-mesa3d"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 %id) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math"="positive-zero,ieee" "denormal-fp-math-f32"="positive-zero,ieee" "amdgpu-ieee"="false" "amdgpu-dx10-clamp"="false" "target-features"="+wavefrontsize64" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %flat = addrspacecast ptr addrspace(1) %own to ptr
  %r0.0 = atomicrmw min ptr addrspace(1) %own, i32 1 syncscope("agent") seq_cst
  %a0.1 = and i32 1, 48
  %b0.1 = getelementptr inbounds i8, ptr %flat, i32 %a0.1
  %r0.1 = load  i32, ptr %b0.1
  ret void
}
