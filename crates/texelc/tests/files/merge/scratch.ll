; Words of scratch memory are joined where an instruction can move several.
; The pass must change each function but those whose name starts with `not_`.
; CHANGES gfx1100 merge

define amdgpu_ps float @words(float %x, i32 %n) {
  %array = alloca [300 x float], addrspace(5)
  %index = and i32 %n, 255
  %first = getelementptr float, ptr addrspace(5) %array, i32 %index
  %second = getelementptr float, ptr addrspace(5) %first, i32 1
  store float %x, ptr addrspace(5) %first
  store float 2.0, ptr addrspace(5) %second
  %odd = and i32 %n, 1
  %chosen = getelementptr float, ptr addrspace(5) %first, i32 %odd
  %r = load float, ptr addrspace(5) %chosen
  ret float %r
}

define amdgpu_ps float @not_a_word_and_a_byte(float %x, i32 %n) {
  %array = alloca [300 x float], addrspace(5)
  %index = and i32 %n, 255
  %first = getelementptr float, ptr addrspace(5) %array, i32 %index
  %second = getelementptr float, ptr addrspace(5) %first, i32 1
  store i8 7, ptr addrspace(5) %second
  store float %x, ptr addrspace(5) %first
  %odd = and i32 %n, 1
  %chosen = getelementptr float, ptr addrspace(5) %first, i32 %odd
  %byte = load i8, ptr addrspace(5) %chosen
  %r = uitofp i8 %byte to float
  ret float %r
}
