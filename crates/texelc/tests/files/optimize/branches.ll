; PASSES branches

define amdgpu_ps float @a_small_arm(float %x, float %y) {
entry:
  %is_less = fcmp olt float %x, %y
  br i1 %is_less, label %then, label %join
then:
  %product = fmul float %x, %y
  br label %join
join:
  %result = phi float [ %x, %entry ], [ %product, %then ]
  ret float %result
}

; The choice between flags folds as it is made.
define amdgpu_ps float @a_second_condition(float %x, float %y) {
entry:
  %is_less = fcmp olt float %x, %y
  br i1 %is_less, label %then, label %join
then:
  %is_positive = fcmp ogt float %x, 0.0
  br label %join
join:
  %both = phi i1 [ false, %entry ], [ %is_positive, %then ]
  %result = uitofp i1 %both to float
  ret float %result
}

define amdgpu_ps float @a_discard(float %x) {
entry:
  %is_negative = fcmp olt float %x, 0.0
  br i1 %is_negative, label %discard, label %end
discard:
  call void @llvm.amdgcn.kill(i1 false)
  br label %end
end:
  ret float %x
}

define amdgpu_ps float @not_a_load(float %x, ptr addrspace(1) %place) {
entry:
  %is_negative = fcmp olt float %x, 0.0
  br i1 %is_negative, label %then, label %join
then:
  %loaded = load float, ptr addrspace(1) %place
  br label %join
join:
  %result = phi float [ %x, %entry ], [ %loaded, %then ]
  ret float %result
}
