; PASSES simplify dead

define amdgpu_ps float @constants_decide_a_branch(float %x) {
entry:
  %six = mul i32 2, 3
  %holds = icmp eq i32 %six, 6
  br i1 %holds, label %then, label %join
then:
  %same = fmul float %x, 1.0
  br label %join
join:
  %result = phi float [ 0.0, %entry ], [ %same, %then ]
  %square = fmul float %result, %result
  ret float %square
}

define amdgpu_ps float @equal_values(float %x, float %y) {
  %first = fmul nsz float %x, %y
  %second = fmul float %x, %y
  %sum = fadd float %first, %second
  ret float %sum
}

; -0 + 0 is +0.
define amdgpu_ps float @not_adding_zero(float %x) {
  %sum = fadd float %x, 0.0
  ret float %sum
}

define amdgpu_ps float @not_loads_around_a_store(ptr addrspace(1) %from, ptr addrspace(1) %to) {
  %first = load float, ptr addrspace(1) %from
  store float 1.0, ptr addrspace(1) %to
  %second = load float, ptr addrspace(1) %from
  %sum = fadd float %first, %second
  ret float %sum
}

define amdgpu_ps i32 @products_that_choose_and_subtract(i32 inreg %x, i32 inreg %y) {
  %negated = mul i32 %x, -1
  %rest = add i32 %negated, 77
  %is_equal = icmp eq i32 %x, %y
  %bit = zext i1 %is_equal to i32
  %chosen = mul i32 %bit, %rest
  %is_less = icmp slt i32 %y, %chosen
  %greater = select i1 %is_less, i32 %chosen, i32 %y
  %is_above = icmp ugt i32 %greater, %x
  %lesser = select i1 %is_above, i32 %x, i32 %greater
  ret i32 %lesser
}
