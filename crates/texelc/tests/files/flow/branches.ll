; A uniform branch jumps; a divergent one masks its sides and their join.
; RUN gfx1030 masks

define amdgpu_ps float @divergent(float %x) {
entry:
  %small = fcmp olt float %x, 1.0
  br i1 %small, label %then, label %else
then:
  %a = fmul float %x, 2.0
  br label %join
else:
  %b = fadd float %x, 3.0
  br label %join
join:
  %r = phi float [ %a, %then ], [ %b, %else ]
  ret float %r
}

define amdgpu_ps float @uniform(float inreg %x) {
entry:
  %small = fcmp olt float %x, 1.0
  br i1 %small, label %then, label %else
then:
  %a = fmul float %x, 2.0
  br label %join
else:
  %b = fadd float %x, 3.0
  br label %join
join:
  %r = phi float [ %a, %then ], [ %b, %else ]
  ret float %r
}

define amdgpu_ps float @switch(i32 %x) {
entry:
  switch i32 %x, label %done [ i32 1, label %low  i32 2, label %low  i32 3, label %high ]
low:
  %a = uitofp i32 %x to float
  br label %high
high:
  %b = phi float [ %a, %low ], [ 7.0, %entry ]
  %c = fmul float %b, %b
  br label %done
done:
  %r = phi float [ %c, %high ], [ 0.0, %entry ]
  ret float %r
}
