; RUN gfx1030 code
define amdgpu_cs void @trap(ptr addrspace(1) inreg %out, i32 inreg %n) {
  %is_bad = icmp eq i32 %n, 3
  br i1 %is_bad, label %bad, label %good
bad:
  call void @llvm.trap()
  br label %good
good:
  %lanes = call i32 @llvm.read_register.i32(metadata !{!"exec_lo"})
  %aligned = call ptr addrspace(1) @llvm.ptrmask.p1.i64(ptr addrspace(1) %out, i64 -64)
  store i32 %lanes, ptr addrspace(1) %aligned
  ret void
}
