; PASSES dead

define amdgpu_ps float @a_cycle_that_feeds_itself(float %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %unused = phi float [ %x, %entry ], [ %square, %loop ]
  %square = fmul float %unused, %unused
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %next, 3
  br i1 %goes_on, label %loop, label %end
end:
  ret float %x
}

define amdgpu_ps void @not_effects(ptr addrspace(1) %place) {
  %seen = load volatile i32, ptr addrspace(1) %place
  %old = atomicrmw add ptr addrspace(1) %place, i32 1 syncscope("agent") monotonic
  ret void
}
