; gpu=gfx1030 opt=0 seed=4
target triple = "amdgcn-mesa-mesa3d"

@lds = addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 %id) "amdgpu-flat-work-group-size"="128,128" "denormal-fp-math"="positive-zero,ieee" "denormal-fp-math-f32"="preserve-sign,preserve-sign" "amdgpu-ieee"="true" "amdgpu-dx10-clamp"="true" "target-features"="+wavefrontsize64" {
block0:
  %thread = and i32 %id, 1023
  %mine = shl i32 %thread, 6
  %row = shl i32 %thread, 12
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %r0.0 = load atomic i32, ptr addrspace(1) %own syncscope("one-as") seq_cst, align 8
  br label %block68
block68:
  %p68.4 = phi i32 [ %r0.0, %block0 ], [ %r68.0, %block68 ], [ %r68.0, %block84 ]
  %p68.6 = phi i32 [ 1, %block0 ], [ %p68.6, %block68 ], [ %p76.6, %block84 ]
  %a68.0 = and i32 1, -4
  %b68.0 = or i32 %a68.0, 2
  %r68.0 = sdiv i32 %p68.4, 3
  %a68.1 = and i32 %r68.0, 6
  %r68.1 = icmp eq i32 %a68.1, 0
  br i1 %r68.1, label %block73, label %block68
block73:
  %a73.0 = and i32 1, 31
  %r73.0 = shl i32 64, %a73.0
  %a73.1 = and i32 1, 1
  %r73.1 = add i32 %a73.1, 2
  br label %block76
block76:
  %p76.6 = phi i32 [ %p68.6, %block73 ], [ %r80.1, %block80 ]
  %p76.43 = phi i32 [ %r73.1, %block73 ], [ %r76.0, %block80 ]
  %r76.0 = add i32 %p76.43, -1
  %r76.1 = icmp sgt i32 %r76.0, 0
  br i1 %r76.1, label %block80, label %block84
block80:
  %a80.0 = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 0, i32 257, i32 15, i32 15, i1 false)
  %r80.0 = or i32 %a80.0, %r73.0
  %r80.1 = xor i32 65, %r80.0
  br label %block76
block84:
  %a84.0 = and i32 %r68.0, 6
  %r84.0 = icmp ult i32 %a84.0, 0
  br i1 %r84.0, label %block68, label %block88
block88:
  %r88.0 = bitcast i32 %p76.6 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r88.0, <4 x i32> %output, i32 %row, i32 96, i32 0)
  ret void
}
