; gpu=gfx1010 seed=0
target triple = "amdgcn-mesa-mesa3d"

@lds = addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 %id) "amdgpu-flat-work-group-size"="32,32" "denormal-fp-math"="preserve-sign,preserve-sign" "denormal-fp-math-f32"="ieee,ieee" "amdgpu-ieee"="true" "amdgpu-dx10-clamp"="false" "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %mapped = getelementptr i8, ptr %anywhere, i32 %mine
  %local = getelementptr i8, ptr addrspace(3) @lds, i32 %mine
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = getelementptr i8, ptr addrspace(3) %local, i32 0
  store <4 x i32> <i32 0, i32 1, i32 -146, i32 7>, ptr addrspace(3) %a0.0
  %a0.1 = and i32 1, 48
  %b0.1 = getelementptr  i8, ptr %mapped, i32 0
  store  i16 1, ptr %b0.1
  br label %block3
block3:
  %p3.23 = phi i32 [ 1, %block0 ], [ %r3.0, %block3 ]
  %r3.0 = add i32 %p3.23, -1
  %r3.1 = icmp sgt i32 %r3.0, 0
  br i1 %r3.1, label %block3, label %block4
block4:
  %r4.0 = zext i1 true to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r4.0, <4 x i32> %output, i32 %row, i32 16, i32 0)
  ret void
}
