; A compute shader with a loop whose length differs between lanes: each lane adds up its row of an
; image as far as the diagonal, and stores the sum in another image.
;
;   texelc compile examples/row-sum.ll --gpu gfx1201 --stats

define amdgpu_cs void @main(<8 x i32> inreg %source, <8 x i32> inreg %sums, i32 %lane) #0 {
entry:
  %row = and i32 %lane, 63
  br label %loop

loop:
  %column = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi <4 x float> [ zeroinitializer, %entry ], [ %total, %loop ]
  %texel = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(
      i32 15, i32 %column, i32 %row, <8 x i32> %source, i32 0, i32 0)
  %total = fadd <4 x float> %sum, %texel
  %next = add i32 %column, 1
  %more = icmp ult i32 %column, %row
  br i1 %more, label %loop, label %done

done:
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(
      <4 x float> %total, i32 15, i32 %row, <8 x i32> %sums, i32 0, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
