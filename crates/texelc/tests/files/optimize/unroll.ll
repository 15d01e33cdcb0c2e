; PASSES unroll promote simplify dead branches

define amdgpu_ps float @three_rounds(float %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.5, %entry ], [ %larger, %loop ]
  %larger = fadd float %sum, %x
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %next, 3
  br i1 %goes_on, label %loop, label %end
end:
  ret float %larger
}

define amdgpu_ps float @not_many_rounds(float %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.5, %entry ], [ %larger, %loop ]
  %larger = fadd float %sum, %x
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %next, 100
  br i1 %goes_on, label %loop, label %end
end:
  ret float %larger
}

; The second loop starts with what the first one leaves, and reads it in each round.
define amdgpu_ps float @two_in_a_row(float %x) {
entry:
  br label %first
first:
  %count = phi i32 [ 0, %entry ], [ %next, %first ]
  %sum = phi float [ 0.5, %entry ], [ %larger, %first ]
  %larger = fadd float %sum, %x
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %next, 2
  br i1 %goes_on, label %first, label %between
between:
  br label %second
second:
  %again = phi i32 [ 0, %between ], [ %later, %second ]
  %product = phi float [ %sum, %between ], [ %scaled, %second ]
  %scaled = fmul float %product, %larger
  %later = add i32 %again, 1
  %repeats = icmp ult i32 %later, 2
  br i1 %repeats, label %second, label %end
end:
  ret float %scaled
}

; Any round may be the last, so the result is chosen where the ways meet.
define amdgpu_ps float @second_way_out(float %x) {
entry:
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %latch ]
  %sum = phi float [ 0.5, %entry ], [ %larger, %latch ]
  %larger = fadd float %sum, %x
  %is_enough = fcmp ogt float %larger, 4.0
  br i1 %is_enough, label %end, label %latch
latch:
  %next = add i32 %count, 1
  %goes_on = icmp ult i32 %next, 2
  br i1 %goes_on, label %loop, label %end
end:
  ret float %larger
}
