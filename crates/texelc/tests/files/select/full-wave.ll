; A wave that has turned all its lanes on need not save them before a branch.
; RUN gfx1030 code

define amdgpu_gs void @all_lanes(<4 x i32> inreg %buffer, i32 inreg %count) {
  call void @llvm.amdgcn.init.exec(i64 -1)
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %offset = shl i32 %lane, 3
  %is_first = icmp ult i32 %lane, %count
  br i1 %is_first, label %first, label %all
first:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 1, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  br label %all
all:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 2, <4 x i32> %buffer, i32 %offset, i32 4, i32 0)
  ret void
}

define amdgpu_gs void @some_lanes(<4 x i32> inreg %buffer, i32 inreg %count) {
  call void @llvm.amdgcn.init.exec(i64 15)
  %lane = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %offset = shl i32 %lane, 3
  %is_first = icmp ult i32 %lane, %count
  br i1 %is_first, label %first, label %all
first:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 1, <4 x i32> %buffer, i32 %offset, i32 0, i32 0)
  br label %all
all:
  call void @llvm.amdgcn.raw.buffer.store.i32(i32 2, <4 x i32> %buffer, i32 %offset, i32 4, i32 0)
  ret void
}
