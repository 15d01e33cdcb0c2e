; RUN gfx1100 code
define amdgpu_gs float @ordered(ptr addrspace(2) inreg %ticket, i32 %x) {
  %old = call i32 @llvm.amdgcn.ds.ordered.add(ptr addrspace(2) %ticket, i32 %x, i32 2, i32 0, i1 false, i32 33554433, i1 true, i1 false)
  %new = call i32 @llvm.amdgcn.ds.ordered.swap(ptr addrspace(2) %ticket, i32 %old, i32 2, i32 0, i1 false, i32 16777216, i1 true, i1 true)
  %y = bitcast i32 %new to float
  ret float %y
}

define amdgpu_gs <2 x float> @registers(i32 %x) {
  %first = call i32 @llvm.amdgcn.ds.sub.gs.reg.rtn.i32(i32 %x, i32 4)
  %second = call i64 @llvm.amdgcn.ds.add.gs.reg.rtn.i64(i32 %first, i32 32)
  %y = bitcast i64 %second to <2 x float>
  ret <2 x float> %y
}
