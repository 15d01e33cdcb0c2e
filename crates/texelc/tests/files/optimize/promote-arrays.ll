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
