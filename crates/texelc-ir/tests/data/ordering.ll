define amdgpu_cs void @main(ptr addrspace(1) %to, ptr addrspace(3) %from) "amdgpu-unsafe-fp-atomics"="true" {
  %1 = atomicrmw or ptr addrspace(1) %to, i32 1 monotonic, align 4, !amdgpu.no.remote.memory !0
  %2 = atomicrmw fmax ptr addrspace(1) %to, float 1.0 monotonic, align 4
  call void @llvm.memcpy.p1.p3.i32(ptr addrspace(1) align 16 %to, ptr addrspace(3) align 2 %from, i32 6, i1 true)
  call void @llvm.memset.p1.i32(ptr addrspace(1) align 8 %to, i8 0, i32 8, i1 false)
  call void @llvm.memmove.p1.p3.i32(ptr addrspace(1) align 4 %to, ptr addrspace(3) %from, i32 4, i1 false)
  fence acquire, !mmra !1
  fence release, !mmra !4
  fence acq_rel, !mmra !5
  ret void
}

!0 = !{}
!1 = !{!"amdgpu-synchronize-as", !"local"}
!2 = !{!"amdgpu-synchronize-as", !"global"}
!3 = !{!"other", !"tag"}
!4 = !{!3, !1}
!5 = !{!1, !2}
