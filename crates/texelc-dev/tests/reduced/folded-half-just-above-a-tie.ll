; gpu=gfx906 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ls { <4 x float>, <2 x half>, <2 x half>, float } @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 %id) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %variable = alloca i32, addrspace(5)
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  store i32 83, ptr addrspace(5) %variable
  %a0.1 = and i32 1, 0
  %r0.1 = add i32 %a0.1, 3
  br label %block5
block5:
  %p5.16 = phi half [ 1.0, %block0 ], [ %r10.0, %block10 ]
  %p5.29 = phi i32 [ %r0.1, %block0 ], [ %r5.0, %block10 ]
  %r5.0 = add i32 %p5.29, -1
  %r5.1 = icmp sgt i32 %r5.0, 0
  br i1 %r5.1, label %block10, label %block7
block7:
  %a7.0 = bitcast half %p5.16 to i16
  %r7.0 = zext i16 %a7.0 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r7.0, <4 x i32> %output, i32 %row, i32 256, i32 0)
  %result7.0 = insertvalue { <4 x float>, <2 x half>, <2 x half>, float } poison, <4 x float> zeroinitializer, 0
  %result7.1 = insertvalue { <4 x float>, <2 x half>, <2 x half>, float } %result7.0, <2 x half> zeroinitializer, 1
  %result7.2 = insertvalue { <4 x float>, <2 x half>, <2 x half>, float } %result7.1, <2 x half> zeroinitializer, 2
  %result7.3 = insertvalue { <4 x float>, <2 x half>, <2 x half>, float } %result7.2, float 1.0, 3
  ret { <4 x float>, <2 x half>, <2 x half>, float } %result7.3
block10:
  %a10.0 = call half @llvm.fabs.f16(half 0xH7BFF)
  %b10.0 = fadd half %a10.0, 0.25
  %r10.0 = fdiv half -4.0, %b10.0
  br label %block5
}
