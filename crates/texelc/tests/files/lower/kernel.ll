; A kernel reads its ids and arguments, and multiplies matrices.
; RUN gfx1100 code
target triple = "amdgcn-amd-amdhsa"

define amdgpu_kernel void @ids_and_short_arguments(ptr addrspace(1) %out, i8 %a, i16 %b) !reqd_work_group_size !0 {
  %x = call i32 @llvm.amdgcn.workitem.id.x()
  %y = call i32 @llvm.amdgcn.workitem.id.y()
  %z = call i32 @llvm.amdgcn.workitem.id.z()
  %row = shl i32 %y, 3
  %column = add i32 %x, %z
  %index = add i32 %row, %column
  %at = getelementptr i16, ptr addrspace(1) %out, i32 %index
  %wide = zext i8 %a to i16
  %sum = add i16 %wide, %b
  store i16 %sum, ptr addrspace(1) %at
  ret void
}

define amdgpu_kernel void @signed_times_unsigned(ptr addrspace(1) %out, <4 x i32> %a, <4 x i32> %b) #0 {
  %sum = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8(i1 true, <4 x i32> %a, i1 false, <4 x i32> %b, <8 x i32> zeroinitializer, i1 true)
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr <8 x i32>, ptr addrspace(1) %out, i32 %lane
  store <8 x i32> %sum, ptr addrspace(1) %at
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="32,32" }
!0 = !{i32 8, i32 4, i32 1}
