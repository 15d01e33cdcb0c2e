; An address becomes a uniform base, a 32-bit offset and a constant.
; PASSES addresses dead
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @group_lane_and_constant(ptr addrspace(1) %p) #0 {
  %group = call i32 @llvm.amdgcn.workgroup.id.x()
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %group, 6
  %index = add nsw i32 %lane, %row
  %later = add nsw i32 %index, 1030
  %at = getelementptr float, ptr addrspace(1) %p, i32 %later
  store float 1.0, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @backwards(ptr addrspace(1) %p) #0 {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %index = sub i32 63, %lane
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %index
  store i32 %lane, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @a_sum_that_may_wrap_stays_whole(ptr addrspace(1) %p, i8 %n) #0 {
  %index = add i8 %n, 100
  %at = getelementptr i32, ptr addrspace(1) %p, i8 %index
  store i32 1, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @a_pointer_steps_through_a_loop(ptr addrspace(1) %p, i32 %first) #0 {
entry:
  br label %loop
loop:
  %i = phi i32 [ %first, %entry ], [ %next, %loop ]
  %at = getelementptr i32, ptr addrspace(1) %p, i32 %i
  store i32 1, ptr addrspace(1) %at
  %next = add nsw i32 %i, 1
  %low = and i32 %next, 3
  %more = icmp ne i32 %low, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="1,64" }
