; RUN gfx1200 code
define amdgpu_cs void @ordered_add(ptr addrspace(1) inreg %counter, i64 inreg %x) {
  %old = call i64 @llvm.amdgcn.global.atomic.ordered.add.b64(ptr addrspace(1) %counter, i64 %x)
  ret void
}

; The program's own wait serves the addition too.
define amdgpu_cs float @waits(<4 x i32> inreg %buffer, i32 %at) {
  %x = call float @llvm.amdgcn.raw.atomic.buffer.load.f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0)
  call void @llvm.amdgcn.s.wait.loadcnt(i16 0)
  call void @llvm.amdgcn.s.wait.dscnt(i16 3)
  %y = fadd float %x, 1.0
  ret float %y
}

define amdgpu_cs <2 x float> @stack(i32 %address, i32 %last, <8 x i32> %nodes) {
  %first = call { i32, i32 } @llvm.amdgcn.ds.bvh.stack.push8.pop1.rtn(i32 %address, i32 %last, <8 x i32> %nodes, i32 16)
  %node = extractvalue { i32, i32 } %first, 0
  %next = extractvalue { i32, i32 } %first, 1
  %second = call { i64, i32 } @llvm.amdgcn.ds.bvh.stack.push8.pop2.rtn(i32 %next, i32 %node, <8 x i32> %nodes, i32 16)
  %pair = extractvalue { i64, i32 } %second, 0
  %y = bitcast i64 %pair to <2 x float>
  ret <2 x float> %y
}

define amdgpu_ps float @direct(float %other) {
  store i32 -2, ptr addrspace(3) inttoptr (i32 8 to ptr addrspace(3))
  ; A signed half, at the address 10.
  %x = call i32 @llvm.amdgcn.lds.direct.load.i32(i32 327690)
  %y = sitofp i32 %x to float
  %z = fadd float %y, %other
  ret float %z
}
