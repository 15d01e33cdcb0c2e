; gpu=gfx906 vgprs=48 seed=4
target triple = "amdgcn-mesa-mesa3d"

define amdgpu_cs void @main(ptr addrspace(4) inreg %table, ptr addrspace(4) inreg %constants, ptr addrspace(1) inreg %memory, i32 %id) "amdgpu-flat-work-group-size"="64,64" "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %lower = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %thread = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %lower)
  %row = shl i32 %thread, 12
  %at0 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 0
  %input = load <4 x i32>, ptr addrspace(4) %at0
  %at1 = getelementptr <8 x i32>, ptr addrspace(4) %table, i32 1
  %output = load <4 x i32>, ptr addrspace(4) %at1
  %a0.0 = call i32 @llvm.amdgcn.raw.buffer.load.i32(<4 x i32> %input, i32 %row, i32 56, i32 0)
  %r0.0 = mul i32 %a0.0, -1640531527
  %a0.1 = call i32 @llvm.amdgcn.s.buffer.load.i32(<4 x i32> %input, i32 524392, i32 0)
  %r0.1 = add i32 %a0.1, 65537
  %a0.2 = and i32 %r0.1, 6
  %r0.2 = icmp ugt i32 %a0.2, 0
  br i1 %r0.2, label %block26, label %block23
block18:
  %r18.0 = bitcast float %p23.39 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.0, <4 x i32> %output, i32 %row, i32 624, i32 0)
  %r18.1 = bitcast float %p23.40 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.1, <4 x i32> %output, i32 %row, i32 640, i32 0)
  %r18.2 = bitcast float %p23.41 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.2, <4 x i32> %output, i32 %row, i32 656, i32 0)
  %r18.3 = bitcast float %p23.42 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.3, <4 x i32> %output, i32 %row, i32 672, i32 0)
  %r18.4 = sext i8 %p23.43 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.4, <4 x i32> %output, i32 %row, i32 688, i32 0)
  %r18.5 = zext i8 %p23.44 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.5, <4 x i32> %output, i32 %row, i32 704, i32 0)
  %r18.6 = sext i8 %p23.45 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.6, <4 x i32> %output, i32 %row, i32 720, i32 0)
  %r18.7 = sext i8 %p23.46 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.7, <4 x i32> %output, i32 %row, i32 736, i32 0)
  %r18.8 = bitcast double %p23.55 to <2 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<2 x i32> %r18.8, <4 x i32> %output, i32 %row, i32 880, i32 0)
  %r18.9 = bitcast double %p23.56 to <2 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<2 x i32> %r18.9, <4 x i32> %output, i32 %row, i32 896, i32 0)
  %r18.10 = bitcast double %p23.57 to <2 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<2 x i32> %r18.10, <4 x i32> %output, i32 %row, i32 912, i32 0)
  %r18.11 = bitcast double %p23.58 to <2 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<2 x i32> %r18.11, <4 x i32> %output, i32 %row, i32 928, i32 0)
  %r18.12 = bitcast <2 x i16> %p23.59 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.12, <4 x i32> %output, i32 %row, i32 944, i32 0)
  %r18.13 = bitcast <2 x i16> %p23.60 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.13, <4 x i32> %output, i32 %row, i32 960, i32 0)
  %r18.14 = bitcast <2 x i16> %p23.61 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.14, <4 x i32> %output, i32 %row, i32 976, i32 0)
  %r18.15 = bitcast <2 x i16> %p23.62 to i32
  call void @llvm.amdgcn.raw.buffer.store(i32 %r18.15, <4 x i32> %output, i32 %row, i32 992, i32 0)
  %r18.16 = bitcast <4 x i32> %p23.71 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.16, <4 x i32> %output, i32 %row, i32 1136, i32 0)
  %r18.17 = bitcast <4 x i32> %p23.73 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.17, <4 x i32> %output, i32 %row, i32 1168, i32 0)
  %r18.18 = bitcast <4 x i32> %p23.74 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.18, <4 x i32> %output, i32 %row, i32 1184, i32 0)
  %r18.19 = bitcast <4 x float> %p23.75 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.19, <4 x i32> %output, i32 %row, i32 1200, i32 0)
  %r18.20 = bitcast <4 x float> %p23.77 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.20, <4 x i32> %output, i32 %row, i32 1232, i32 0)
  %r18.21 = bitcast <4 x float> %p23.78 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.21, <4 x i32> %output, i32 %row, i32 1248, i32 0)
  %r18.22 = bitcast <4 x float> %p23.79 to <4 x i32>
  call void @llvm.amdgcn.raw.buffer.store(<4 x i32> %r18.22, <4 x i32> %output, i32 %row, i32 1264, i32 0)
  ret void
block23:
  %p23.14 = phi i32 [ %r0.0, %block0 ], [ %p26.14, %block26 ], [ %p26.14, %block27 ]
  %p23.39 = phi float [ 1.0, %block0 ], [ %p26.39, %block26 ], [ %p26.39, %block27 ]
  %p23.40 = phi float [ 1.0, %block0 ], [ %p26.40, %block26 ], [ %p26.40, %block27 ]
  %p23.41 = phi float [ 1.0, %block0 ], [ %p26.41, %block26 ], [ %p26.41, %block27 ]
  %p23.42 = phi float [ 1.0, %block0 ], [ %p26.42, %block26 ], [ %p26.42, %block27 ]
  %p23.43 = phi i8 [ 1, %block0 ], [ %p26.43, %block26 ], [ %p26.43, %block27 ]
  %p23.44 = phi i8 [ 1, %block0 ], [ %p26.44, %block26 ], [ %p26.44, %block27 ]
  %p23.45 = phi i8 [ 1, %block0 ], [ %p26.45, %block26 ], [ %p26.45, %block27 ]
  %p23.46 = phi i8 [ 1, %block0 ], [ %p26.46, %block26 ], [ %p26.46, %block27 ]
  %p23.55 = phi double [ 1.0, %block0 ], [ %p26.55, %block26 ], [ %p26.55, %block27 ]
  %p23.56 = phi double [ 1.0, %block0 ], [ %p26.56, %block26 ], [ %p26.56, %block27 ]
  %p23.57 = phi double [ 1.0, %block0 ], [ %p26.57, %block26 ], [ %p26.57, %block27 ]
  %p23.58 = phi double [ 1.0, %block0 ], [ %p26.58, %block26 ], [ %p26.58, %block27 ]
  %p23.59 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p26.59, %block26 ], [ %p26.59, %block27 ]
  %p23.60 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p26.60, %block26 ], [ %p26.60, %block27 ]
  %p23.61 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p26.61, %block26 ], [ %p26.61, %block27 ]
  %p23.62 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p26.62, %block26 ], [ %p26.62, %block27 ]
  %p23.71 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %p26.71, %block26 ], [ %p26.71, %block27 ]
  %p23.73 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %p26.73, %block26 ], [ %p26.73, %block27 ]
  %p23.74 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %p26.74, %block26 ], [ %p26.74, %block27 ]
  %p23.75 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p26.75, %block26 ], [ %p26.75, %block27 ]
  %p23.77 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p26.77, %block26 ], [ %p26.77, %block27 ]
  %p23.78 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p26.78, %block26 ], [ %p26.78, %block27 ]
  %p23.79 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p26.79, %block26 ], [ %p26.79, %block27 ]
  %p23.90 = phi i1 [ true, %block0 ], [ %p26.90, %block26 ], [ %p26.90, %block27 ]
  br i1 %p23.90, label %block26, label %block18
block26:
  %p26.14 = phi i32 [ %r0.0, %block0 ], [ %p23.14, %block23 ]
  %p26.39 = phi float [ 1.0, %block0 ], [ %p23.39, %block23 ]
  %p26.40 = phi float [ 1.0, %block0 ], [ %p23.40, %block23 ]
  %p26.41 = phi float [ 1.0, %block0 ], [ %p23.41, %block23 ]
  %p26.42 = phi float [ 1.0, %block0 ], [ %p23.42, %block23 ]
  %p26.43 = phi i8 [ 1, %block0 ], [ %p23.43, %block23 ]
  %p26.44 = phi i8 [ 1, %block0 ], [ %p23.44, %block23 ]
  %p26.45 = phi i8 [ 1, %block0 ], [ %p23.45, %block23 ]
  %p26.46 = phi i8 [ 1, %block0 ], [ %p23.46, %block23 ]
  %p26.55 = phi double [ 1.0, %block0 ], [ %p23.55, %block23 ]
  %p26.56 = phi double [ 1.0, %block0 ], [ %p23.56, %block23 ]
  %p26.57 = phi double [ 1.0, %block0 ], [ %p23.57, %block23 ]
  %p26.58 = phi double [ 1.0, %block0 ], [ %p23.58, %block23 ]
  %p26.59 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p23.59, %block23 ]
  %p26.60 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p23.60, %block23 ]
  %p26.61 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p23.61, %block23 ]
  %p26.62 = phi <2 x i16> [ zeroinitializer, %block0 ], [ %p23.62, %block23 ]
  %p26.71 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %p23.71, %block23 ]
  %p26.73 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %p23.73, %block23 ]
  %p26.74 = phi <4 x i32> [ zeroinitializer, %block0 ], [ %p23.74, %block23 ]
  %p26.75 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p23.75, %block23 ]
  %p26.77 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p23.77, %block23 ]
  %p26.78 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p23.78, %block23 ]
  %p26.79 = phi <4 x float> [ zeroinitializer, %block0 ], [ %p23.79, %block23 ]
  %p26.90 = phi i1 [ true, %block0 ], [ %p23.90, %block23 ]
  %a26.0 = and i32 %p26.14, 6
  %r26.0 = icmp ult i32 %a26.0, 2
  br i1 %r26.0, label %block27, label %block23
block27:
  br label %block23
}
