; Many cases with few gaps get a binary search, and any others a chain of tests.
; RUN gfx1030 prune

define amdgpu_ps float @searched_bytes(i32 %a) {
entry:
  %w = and i32 %a, 15
  %n = sub i32 %w, 2
  %x = trunc i32 %n to i8
  switch i8 %x, label %done [
    i8 -1, label %c0
    i8 0, label %c1
    i8 1, label %c2
    i8 2, label %c3
    i8 3, label %c4
    i8 4, label %c5
    i8 5, label %c6
    i8 6, label %c7
    i8 7, label %c8
    i8 8, label %c9
    i8 9, label %c10
    i8 10, label %c11
  ]
c0:
  br label %done
c1:
  br label %done
c2:
  br label %done
c3:
  br label %done
c4:
  br label %done
c5:
  br label %done
c6:
  br label %done
c7:
  br label %done
c8:
  br label %done
c9:
  br label %done
c10:
  br label %done
c11:
  br label %done
done:
  %r = phi float [ -1.0, %entry ],
      [ 0.0, %c0 ], [ 1.0, %c1 ], [ 2.0, %c2 ], [ 3.0, %c3 ],
      [ 4.0, %c4 ], [ 5.0, %c5 ], [ 6.0, %c6 ], [ 7.0, %c7 ],
      [ 8.0, %c8 ], [ 9.0, %c9 ], [ 10.0, %c10 ], [ 11.0, %c11 ]
  ret float %r
}

define amdgpu_ps float @chained_for_its_gaps(i32 inreg %a) {
entry:
  %w = and i32 %a, 15
  %x = sub i32 %w, 2
  switch i32 %x, label %done [
    i32 -2, label %c0
    i32 0, label %c1
    i32 2, label %c2
    i32 4, label %c3
    i32 6, label %c4
    i32 8, label %c5
    i32 10, label %c6
    i32 12, label %c7
    i32 14, label %c8
    i32 16, label %c9
    i32 18, label %c10
    i32 20, label %c11
  ]
c0:
  br label %done
c1:
  br label %done
c2:
  br label %done
c3:
  br label %done
c4:
  br label %done
c5:
  br label %done
c6:
  br label %done
c7:
  br label %done
c8:
  br label %done
c9:
  br label %done
c10:
  br label %done
c11:
  br label %done
done:
  %r = phi float [ -1.0, %entry ],
      [ 0.0, %c0 ], [ 1.0, %c1 ], [ 2.0, %c2 ], [ 3.0, %c3 ],
      [ 4.0, %c4 ], [ 5.0, %c5 ], [ 6.0, %c6 ], [ 7.0, %c7 ],
      [ 8.0, %c8 ], [ 9.0, %c9 ], [ 10.0, %c10 ], [ 11.0, %c11 ]
  ret float %r
}
