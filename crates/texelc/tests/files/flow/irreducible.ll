; A cycle with two entries gets one header, whose phis the entries share.
; RUN gfx1030 prune

define amdgpu_ps float @two_entries(i32 %x) {
entry:
  %start = and i32 %x, 15
  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  %a = phi i32 [ %start, %entry ], [ %d, %right ]
  %b = add i32 %a, 3
  br label %right
right:
  %c = phi i32 [ 1, %entry ], [ %b, %left ]
  %d = shl i32 %c, 1
  %again = icmp ult i32 %d, 50
  br i1 %again, label %left, label %done
done:
  %r = uitofp i32 %d to float
  ret float %r
}
