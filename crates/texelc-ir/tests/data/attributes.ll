target datalayout = "e-p3:32:32-A5"
target triple = "amdgcn"

@fixed = internal addrspace(3) global i32 poison, align 4, !absolute_symbol !0
@loose = internal addrspace(3) global i32 poison, align 4, !absolute_symbol !1

define amdgpu_kernel void @by_reference(ptr addrspace(4) byref([3 x i16]) align 8 %sizes) {
  store i32 0, ptr addrspace(3) @fixed
  store i32 0, ptr addrspace(3) @loose
  ret void
}

define amdgpu_ps signext i8 @extended(i8 inreg %x) {
  ret i8 %x
}

!0 = !{i32 48, i32 49}
!1 = !{i32 0, i32 4096}
