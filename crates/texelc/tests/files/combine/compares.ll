; A compare is inverted rather than its result.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1030 combine

define amdgpu_ps float @negated(float %x) {
  %low = fcmp olt float %x, 0.5
  %keep = xor i1 %low, true
  call void @llvm.amdgcn.kill(i1 %keep)
  ret float %x
}

define amdgpu_ps float @first_side_is_the_true_one(float %x) {
entry:
  %small = fcmp olt float %x, 1.0
  br i1 %small, label %join, label %else
else:
  %b = fadd float %x, 3.0
  br label %join
join:
  %r = phi float [ 1.0, %entry ], [ %b, %else ]
  ret float %r
}
