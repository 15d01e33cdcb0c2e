; A scalar that leaves a divergent loop is read through an escape.
; RUN gfx1030 masks

define amdgpu_ps float @divergent(i32 %n) {
entry:
  %limit = and i32 %n, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %limit
  br i1 %again, label %loop, label %done
done:
  %r = uitofp i32 %next to float
  ret float %r
}

define amdgpu_ps float @uniform(i32 inreg %n) {
entry:
  %limit = and i32 %n, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %limit
  br i1 %again, label %loop, label %done
done:
  %r = uitofp i32 %next to float
  ret float %r
}
