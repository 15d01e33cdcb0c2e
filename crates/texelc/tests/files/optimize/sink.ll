; PASSES sink

define amdgpu_ps float @into_an_arm(ptr addrspace(4) inreg %constants, float %x) {
entry:
  %factor = load float, ptr addrspace(4) %constants, !invariant.load !0
  %is_negative = fcmp olt float %x, 0.0
  br i1 %is_negative, label %then, label %join
then:
  %product = fmul float %x, %factor
  br label %join
join:
  %result = phi float [ %x, %entry ], [ %product, %then ]
  ret float %result
}

define amdgpu_ps float @not_into_a_loop(ptr addrspace(4) inreg %constants, float %x) {
entry:
  %term = load float, ptr addrspace(4) %constants, !invariant.load !0
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ %x, %entry ], [ %larger, %loop ]
  %larger = fadd float %sum, %term
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %next, 3
  br i1 %goes_on, label %loop, label %end
end:
  ret float %larger
}

!0 = !{}
