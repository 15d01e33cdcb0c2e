; RUN gfx900 code
; RUN gfx942 code
; RUN gfx1030 code
@tile = internal addrspace(3) global [256 x float] poison

define amdgpu_cs float @buffer(<4 x i32> inreg %buffer, i32 %id) "amdgpu-flat-work-group-size"="32,32" {
  %at = shl i32 %id, 2
  call void @llvm.amdgcn.raw.buffer.load.lds(<4 x i32> %buffer, ptr addrspace(3) @tile, i32 4, i32 %at, i32 0, i32 16, i32 0)
  %own = getelementptr float, ptr addrspace(3) getelementptr (i8, ptr addrspace(3) @tile, i32 16), i32 %id
  %x = load float, ptr addrspace(3) %own
  ret float %x
}

define amdgpu_cs float @global(ptr addrspace(1) inreg %base, i32 %id) "amdgpu-flat-work-group-size"="32,32" {
  %from = getelementptr i16, ptr addrspace(1) %base, i32 %id
  call void @llvm.amdgcn.global.load.lds(ptr addrspace(1) %from, ptr addrspace(3) @tile, i32 2, i32 0, i32 0)
  %own = getelementptr float, ptr addrspace(3) @tile, i32 %id
  %x = load float, ptr addrspace(3) %own
  ret float %x
}
