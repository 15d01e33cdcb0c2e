; A short loop does several rounds at once, if their number divides that of all.
; PASSES widen dead

define amdgpu_cs float @three_at_once(ptr addrspace(1) inreg %p) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %new, %loop ]
  %at = getelementptr float, ptr addrspace(1) %p, i32 %i
  %x = load float, ptr addrspace(1) %at
  %new = fadd float %sum, %x
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 51
  br i1 %more, label %loop, label %done
done:
  %last_step = fsub float %new, %sum
  ret float %last_step
}

define amdgpu_cs float @not_a_prime_number_of_rounds(float %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %new, %loop ]
  %new = fadd float %sum, %x
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, 29
  br i1 %more, label %loop, label %done
done:
  ret float %new
}
