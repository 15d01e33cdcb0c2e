; RUN gfx900 code
; RUN gfx1010 code
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_ps float @main(i32 inreg %n, i32 %i, float %x) "target-features"="+enable-flat-scratch" {
  %array = alloca [1024 x float], addrspace(5)
  %index = and i32 %i, 1
  %far = getelementptr float, ptr addrspace(5) %array, i32 700
  %y = sitofp i32 %n to float
  store volatile float %x, ptr addrspace(5) %array
  store volatile float %y, ptr addrspace(5) %far
  %at = getelementptr [700 x float], ptr addrspace(5) %array, i32 %index
  %z = load volatile float, ptr addrspace(5) %at
  ret float %z
}
