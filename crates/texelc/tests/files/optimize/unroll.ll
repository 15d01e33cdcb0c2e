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
