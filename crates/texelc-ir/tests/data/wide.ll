source_filename = "wide.ll"

define amdgpu_cs void @main(ptr addrspace(1) %to, i200 %x) {
  %cleared = and i200 %x, -23292682344961265258871227021415760625766424903681
  %set = or i200 %cleared, 170141183460469231731687303715884105733
  store i200 %set, ptr addrspace(1) %to, align 8
  ret void
}
