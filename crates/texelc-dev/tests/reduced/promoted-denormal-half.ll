; gpu=gfx701 seed=0
target triple = "amdgcn-amd-amdpal"

define amdgpu_ps { <2 x half>, i32, i32, half } @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr addrspace(7) inreg %fat, i32 inreg %primitive, <2 x float> %weights, { float, <4 x i32> } inreg %argument0) "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" "amdgpu-ieee"="true" "amdgpu-dx10-clamp"="true" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 72, i32 0)
  %r0.0 = bitcast i32 %a0.0 to <2 x half>
  %result0.0 = insertvalue { <2 x half>, i32, i32, half } poison, <2 x half> %r0.0, 0
  %result0.1 = insertvalue { <2 x half>, i32, i32, half } %result0.0, i32 1, 1
  %result0.2 = insertvalue { <2 x half>, i32, i32, half } %result0.1, i32 1, 2
  %result0.3 = insertvalue { <2 x half>, i32, i32, half } %result0.2, half 1.0, 3
  ret { <2 x half>, i32, i32, half } %result0.3
}
