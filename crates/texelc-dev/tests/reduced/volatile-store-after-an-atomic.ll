; gpu=gfx1030 vgprs=64 sgprs=40 seed=4
target triple = "amdgcn"

define amdgpu_ps { float, float, float, float } @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, ptr inreg %anywhere, i32 inreg %primitive, <2 x float> %weights, i1 %argument0) "target-features"="+wavefrontsize32" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %mine = shl i32 %thread, 6
  %own = getelementptr i8, ptr addrspace(1) %memory, i32 %mine
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %a0.0 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524388, i32 0)
  %r0.0 = xor i32 %a0.0, 3
  %a0.1 = cmpxchg ptr addrspace(1) %own, i32 1, i32 1 syncscope("agent") monotonic monotonic
  %r0.1 = extractvalue { i32, i1 } %a0.1, 0
  %a0.2 = and i32 %r0.0, 3
  %r0.2 = add i32 %a0.2, 1
  br label %block2
block2:
  %p2.73 = phi i32 [ %r0.2, %block0 ], [ %r2.1, %block2 ]
  %a2.0 = getelementptr i8, ptr addrspace(1) %own, i32 0
  store volatile <4 x float> zeroinitializer, ptr addrspace(1) %a2.0
  %r2.1 = add i32 %p2.73, -1
  %r2.2 = icmp sgt i32 %r2.1, 0
  br i1 %r2.2, label %block2, label %block20
block20:
  %r20.0 = atomicrmw xor ptr addrspace(1) %own, i32 1 syncscope("agent") monotonic
  %r20.1 = bitcast i32 %r0.1 to i32
  call void @llvm.amdgcn.exp.i32(i32 5, i32 15, i32 1, i32 1, i32 1, i32 %r20.1, i1 false, i1 false)
  %result20.0 = insertvalue { float, float, float, float } poison, float 1.0, 0
  %result20.1 = insertvalue { float, float, float, float } %result20.0, float 1.0, 1
  %result20.2 = insertvalue { float, float, float, float } %result20.1, float 1.0, 2
  %result20.3 = insertvalue { float, float, float, float } %result20.2, float 1.0, 3
  ret { float, float, float, float } %result20.3
}
