; PASSES promote-arrays simplify dead

define amdgpu_ps float @small(float %x, float %y, i32 %number) {
  %array = alloca [2 x float], addrspace(5)
  %second = getelementptr float, ptr addrspace(5) %array, i32 1
  store float %x, ptr addrspace(5) %array
  store float %y, ptr addrspace(5) %second
  %index = and i32 %number, 1
  %place = getelementptr inbounds float, ptr addrspace(5) %array, i32 %index
  %chosen = load float, ptr addrspace(5) %place
  ret float %chosen
}

define amdgpu_ps float @not_large(float %x, float %y, i32 %number) {
  %array = alloca [200 x float], addrspace(5)
  %second = getelementptr float, ptr addrspace(5) %array, i32 1
  store float %x, ptr addrspace(5) %array
  store float %y, ptr addrspace(5) %second
  %index = and i32 %number, 1
  %place = getelementptr inbounds float, ptr addrspace(5) %array, i32 %index
  %chosen = load float, ptr addrspace(5) %place
  ret float %chosen
}

; The word is one of the places that the flag might go to, and keeps all of its first byte.
define amdgpu_ps i32 @flag_beside_a_word(i32 inreg %word, i32 inreg %index) {
  %all = alloca [3 x i32], addrspace(5)
  store i32 %word, ptr addrspace(5) %all
  %flags = getelementptr i32, ptr addrspace(5) %all, i32 1
  %which = and i32 %index, 1
  %flag = getelementptr i32, ptr addrspace(5) %flags, i32 %which
  store i1 true, ptr addrspace(5) %flag
  %kept = load i32, ptr addrspace(5) %all
  ret i32 %kept
}

define amdgpu_ps i32 @half_a_byte_beside_a_word(i32 inreg %word, i32 inreg %index) {
  %all = alloca [3 x i32], addrspace(5)
  store i32 %word, ptr addrspace(5) %all
  %digits = getelementptr i32, ptr addrspace(5) %all, i32 1
  %which = and i32 %index, 1
  %digit = getelementptr i32, ptr addrspace(5) %digits, i32 %which
  store i4 5, ptr addrspace(5) %digit
  %kept = load i32, ptr addrspace(5) %all
  ret i32 %kept
}
