; GFX12 has a compute shader's workgroup ids in trap temporaries.
; RUN gfx1200 code

define amdgpu_cs void @ids(ptr addrspace(1) inreg %out) {
  %x = call i32 @llvm.amdgcn.workgroup.id.x()
  %y = call i32 @llvm.amdgcn.workgroup.id.y()
  %z = call i32 @llvm.amdgcn.workgroup.id.z()
  %with_x = insertelement <3 x i32> poison, i32 %x, i32 0
  %with_y = insertelement <3 x i32> %with_x, i32 %y, i32 1
  %all = insertelement <3 x i32> %with_y, i32 %z, i32 2
  store <3 x i32> %all, ptr addrspace(1) %out
  ret void
}
