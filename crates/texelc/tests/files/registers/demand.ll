; A product of uniform matrices is computed row by row, as the vector needs it, and not all at first.
; RUN gfx1030 code

define amdgpu_vs <4 x float> @main(<16 x float> inreg %a, <4 x float> inreg %u, <4 x float> inreg %w, <4 x float> %x) {
  %wide = shufflevector <4 x float> %u, <4 x float> poison, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 1, i32 1, i32 1, i32 1, i32 2, i32 2, i32 2, i32 2, i32 3, i32 3, i32 3, i32 3>
  %tall = shufflevector <4 x float> %w, <4 x float> poison, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 0, i32 1, i32 2, i32 3, i32 0, i32 1, i32 2, i32 3, i32 0, i32 1, i32 2, i32 3>
  %half = fmul contract <16 x float> %a, %wide
  %m = call <16 x float> @llvm.fma.v16f32(<16 x float> %wide, <16 x float> %tall, <16 x float> %half)
  %c0 = shufflevector <16 x float> %m, <16 x float> poison, <4 x i32> <i32 0, i32 1, i32 2, i32 3>
  %x0 = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> splat (i32 0)
  %r0 = fmul <4 x float> %c0, %x0
  %c1 = shufflevector <16 x float> %m, <16 x float> poison, <4 x i32> <i32 4, i32 5, i32 6, i32 7>
  %x1 = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> splat (i32 1)
  %r1 = call <4 x float> @llvm.fma.v4f32(<4 x float> %c1, <4 x float> %x1, <4 x float> %r0)
  %c2 = shufflevector <16 x float> %m, <16 x float> poison, <4 x i32> <i32 8, i32 9, i32 10, i32 11>
  %x2 = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> splat (i32 2)
  %r2 = call <4 x float> @llvm.fma.v4f32(<4 x float> %c2, <4 x float> %x2, <4 x float> %r1)
  %c3 = shufflevector <16 x float> %m, <16 x float> poison, <4 x i32> <i32 12, i32 13, i32 14, i32 15>
  %x3 = shufflevector <4 x float> %x, <4 x float> poison, <4 x i32> splat (i32 3)
  %r3 = call <4 x float> @llvm.fma.v4f32(<4 x float> %c3, <4 x float> %x3, <4 x float> %r2)
  ret <4 x float> %r3
}
