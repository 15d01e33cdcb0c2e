; What LLVM has added since release 14. opaque.22.bc is this file through llvm-as 22.
source_filename = "opaque"
target triple = "amdgcn-mesa-mesa3d"

@lds = external addrspace(3) global [0 x i8], align 256

define amdgpu_ps <4 x float> @main(ptr addrspace(8) inreg %buffer, <8 x i32> inreg %image, <4 x i32> inreg %sampler, i32 noundef range(i32 0, 9) %i, float nofpclass(nan) %s, ptr addrspace(1) captures(none) initializes((0, 4)) %out) memory(readwrite) "InitialPSInputAddr"="3" !dbg !4 {
  %scratch = alloca i32, align 4, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %scratch)
  %1 = or disjoint i32 %i, 16, !dbg !6
    #dbg_value(i32 %1, !7, !DIExpression(), !6)
  %2 = zext nneg i32 %1 to i64
  %3 = trunc nuw i64 %2 to i16
  %4 = icmp samesign ult i16 %3, 3
  %5 = call i1 @llvm.expect.i1(i1 %4, i1 true)
  %6 = getelementptr nusw nuw <2 x i64>, ptr addrspace(1) %out, i64 %2, !amdgpu.uniform !3
  %7 = load i32, ptr addrspace(3) getelementptr inbounds nuw (i8, ptr addrspace(3) @lds, i32 8), align 4, !invariant.load !3
  %8 = atomicrmw usub_sat ptr addrspace(1) %6, i32 %7 syncscope("one-as") monotonic, align 4
  %9 = call float @llvm.amdgcn.struct.ptr.buffer.load.format.f32(ptr addrspace(8) %buffer, i32 %8, i32 4, i32 0, i32 1)
  %10 = fptrunc afn float %9 to bfloat
  %11 = fadd bfloat %10, 0xR3F80
  %12 = call <4 x float> @llvm.amdgcn.image.sample.l.1d.v4f32.f32.v8i32.v4i32(i32 15, float %s, float %9, <8 x i32> %image, <4 x i32> %sampler, i1 true, i32 0, i32 2)
  br label %13

13:
  %14 = fmul <4 x float> %12, splat (float 2.0)
  ret <4 x float> %14
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!amdgpu.pal.metadata.msgpack = !{!8}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2, emissionKind: FullDebug)
!2 = !DIFile(filename: "a;b.frag", directory: "(")
!3 = !{}
!4 = distinct !DISubprogram(name: "main", file: !2, type: !5, spFlags: DISPFlagDefinition, unit: !1)
!5 = !DISubroutineType(types: !3)
!6 = !DILocation(line: 1, scope: !4)
!7 = !DILocalVariable(name: "i", scope: !4)
!8 = !{!"\81\A1a\01"}
