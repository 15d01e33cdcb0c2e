; PASSES promote

define amdgpu_ps float @across_a_branch(float %x, float %y) {
entry:
  %slot = alloca float, addrspace(5)
  store float %x, ptr addrspace(5) %slot
  %is_less = fcmp olt float %x, %y
  br i1 %is_less, label %then, label %join
then:
  store float %y, ptr addrspace(5) %slot
  br label %join
join:
  %larger = load float, ptr addrspace(5) %slot
  ret float %larger
}

define amdgpu_ps float @part_of_a_vector(<2 x float> %pair) {
  %slot = alloca <2 x float>, addrspace(5)
  store <2 x float> %pair, ptr addrspace(5) %slot
  %place = getelementptr i8, ptr addrspace(5) %slot, i32 4
  %second = load float, ptr addrspace(5) %place
  ret float %second
}

define amdgpu_ps float @a_byte_within_a_word(i32 %word) {
  %slot = alloca i32, addrspace(5)
  store i32 %word, ptr addrspace(5) %slot
  %place = getelementptr i8, ptr addrspace(5) %slot, i32 1
  store i8 7, ptr addrspace(5) %place
  %changed = load float, ptr addrspace(5) %slot
  ret float %changed
}

define amdgpu_ps float @not_volatile(float %x) {
  %slot = alloca float, addrspace(5)
  store volatile float %x, ptr addrspace(5) %slot
  %back = load float, ptr addrspace(5) %slot
  ret float %back
}
