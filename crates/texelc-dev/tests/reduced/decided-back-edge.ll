; gpu=gfx802 seed=4
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, ptr noalias %anywhere, i32 %count, ptr addrspace(1) noalias %source) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %r0.0 = xor i1 true, true
  %a0.1 = and i32 1, 1
  %r0.1 = add i32 %a0.1, 2
  br label %block34
block34:
  %p34.5 = phi i32 [ 1, %block0 ], [ %p38.5, %block38 ]
  %p34.27 = phi i32 [ %r0.1, %block0 ], [ %r34.0, %block38 ]
  %r34.0 = add i32 %p34.27, -1
  %r34.1 = icmp sgt i32 %r34.0, 0
  br i1 %r34.1, label %block37, label %block90
block37:
  %a37.0 = and i32 1, 3
  %r37.0 = add i32 %a37.0, 3
  br label %block38
block38:
  %p38.5 = phi i32 [ %p34.5, %block37 ], [ %p38.5, %block41 ], [ %r42.0, %block42 ]
  %p38.29 = phi i32 [ %r37.0, %block37 ], [ %r38.0, %block41 ], [ %r38.0, %block42 ]
  %r38.0 = add i32 %p38.29, -1
  %r38.1 = icmp sgt i32 %r38.0, 0
  br i1 %r38.1, label %block41, label %block34
block41:
  br i1 %r0.0, label %block38, label %block42
block42:
  %a42.0 = getelementptr i32, ptr addrspace(1) %own, i32 1
  %b42.0 = getelementptr i32, ptr addrspace(1) %a42.0, i32 1
  %c42.0 = and i32 1, 3
  %d42.0 = getelementptr i32, ptr addrspace(1) %own, i32 %c42.0
  %e42.0 = load i32, ptr addrspace(1) %a42.0
  store i32 1, ptr addrspace(1) %a42.0
  %f42.0 = load i32, ptr addrspace(1) %b42.0
  store i32 %p38.5, ptr addrspace(1) %b42.0
  %r42.0 = sub i32 %e42.0, %f42.0
  br label %block38
block90:
  ret void
}
