; A loop whose first test passes is tested at its end.
; PASSES rotate simplify dead branches dead

define amdgpu_cs float @forty_rounds(float %x, float %y) {
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %a = phi float [ %x, %entry ], [ %b, %body ]
  %b = phi float [ %y, %entry ], [ %sum, %body ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %i, 40
  br i1 %more, label %body, label %done
body:
  %sum = fadd float %a, %b
  br label %head
done:
  ret float %a
}

define amdgpu_cs float @not_one_that_may_never_run(float %x, i4 inreg %rounds) {
entry:
  br label %head
head:
  %i = phi i4 [ 0, %entry ], [ %next, %body ]
  %a = phi float [ %x, %entry ], [ %sum, %body ]
  %more = icmp ult i4 %i, %rounds
  br i1 %more, label %body, label %done
body:
  %next = add i4 %i, 1
  %sum = fadd float %a, %a
  br label %head
done:
  ret float %a
}
