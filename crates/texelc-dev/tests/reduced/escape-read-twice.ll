; gpu=gfx1010 seed=204
target triple = "amdgcn-amd-amdhsa"

@lds = internal addrspace(3) global [8192 x i8] poison, align 16

define amdgpu_kernel void @main(ptr addrspace(4)  %table, ptr addrspace(4)  %constants, ptr addrspace(1)  %memory, ptr  %anywhere, i32 %count, ptr addrspace(1) noalias %source) "amdgpu-flat-work-group-size"="1,1" "target-features"="+wavefrontsize64" {
block0:
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524304, i32 0)
  %b0.0 = and i32 %a0.0, 3
  %r0.0 = icmp eq i32 %b0.0, 0
  %a0.1 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524336, i32 0)
  %r0.1 = bitcast i32 %a0.1 to float
  %a0.2 = and i32 1, 124
  %r0.2 = call i32 @llvm.amdgcn.ds.bpermute(i32 %a0.2, i32 1)
  %a0.3 = and i32 %r0.2, 1
  %r0.3 = add i32 %a0.3, 1
  br label %block47
block42:
  %p42.12 = phi float [ %r0.1, %block52 ], [ %r49.0, %block49 ]
  %r42.0 = bitcast float %p42.12 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r42.0, <4 x i32> %output, i32 %row, i32 192, i32 0)
  ret void
block47:
  %a47.0 = fptrunc float 1.0 to bfloat
  %b47.0 = fptrunc float %r0.1 to bfloat
  %c47.0 = fadd bfloat %a47.0, %b47.0
  %r47.0 = fpext bfloat %c47.0 to float
  %a47.1 = call float @llvm.fabs.f32(float 1.0)
  %b47.1 = fneg float 1.0
  %r47.1 = fsub float %b47.1, %r47.0
  br i1 %r0.0, label %block49, label %block52
block49:
  %a49.0 = fneg float %r47.1
  %b49.0 = call float @llvm.maxnum.f32(float %a49.0, float 0.0)
  %r49.0 = call float @llvm.minnum.f32(float %b49.0, float 1.0)
  br label %block42
block52:
  %r52.0 = icmp sgt i32 %r0.3, 0
  br i1 %r52.0, label %block47, label %block42
}
