; gpu=gfx90a seed=0
target triple = "amdgcn"

define amdgpu_ps { i32, <4 x float>, <4 x float>, float } @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 inreg %primitive, <2 x float> %weights) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %at3 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 3
  %sampler = load <4 x i32>, ptr addrspace(4) %at3
  %at4 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 4
  %plane = load <8 x i32>, ptr addrspace(4) %at4
  %r0.0 = call i32 @llvm.amdgcn.ds.swizzle(i32 1, i32 32945)
  %r0.1 = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float 1.0, float 1.0, <8 x i32> %plane, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %r0.2 = bitcast i32 %r0.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r0.2, <4 x i32> %output, i32 %row, i32 144, i32 0)
  %result0.0 = insertvalue { i32, <4 x float>, <4 x float>, float } poison, i32 %r0.0, 0
  %result0.1 = insertvalue { i32, <4 x float>, <4 x float>, float } %result0.0, <4 x float> zeroinitializer, 1
  %result0.2 = insertvalue { i32, <4 x float>, <4 x float>, float } %result0.1, <4 x float> %r0.1, 2
  %result0.3 = insertvalue { i32, <4 x float>, <4 x float>, float } %result0.2, float 1.0, 3
  ret { i32, <4 x float>, <4 x float>, float } %result0.3
}
