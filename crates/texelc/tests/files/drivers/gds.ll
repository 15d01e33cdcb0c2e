; RUN gfx803 code
; RUN gfx1030 code
define amdgpu_gs float @counters(i32 %x, i32 inreg %n) "amdgpu-gds-size"="256" {
  %old = atomicrmw add ptr addrspace(2) inttoptr (i32 16 to ptr addrspace(2)), i32 %x syncscope("workgroup-one-as") monotonic
  store i32 %n, ptr addrspace(2) inttoptr (i32 4 to ptr addrspace(2))
  store i32 %n, ptr addrspace(3) inttoptr (i32 8 to ptr addrspace(3))
  %y = load float, ptr addrspace(2) inttoptr (i32 32 to ptr addrspace(2))
  ret float %y
}
