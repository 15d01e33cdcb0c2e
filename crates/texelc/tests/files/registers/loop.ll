; A value that lives around a divergent loop, and a load that can start before the arithmetic.
; RUN gfx1030 liveness
; RUN gfx1030 schedule
; RUN gfx1030 allocate
; RUN gfx1030 settle
define amdgpu_cs float @main(<4 x i32> inreg %buffer, i32 %count, float %x) {
entry:
  %square = fmul float %x, %x
  %cube = fmul float %square, %x
  %step = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  %limit = and i32 %count, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ %cube, %entry ], [ %more, %loop ]
  %more = fadd float %sum, %step
  %next = add i32 %i, 1
  %again = icmp ult i32 %next, %limit
  br i1 %again, label %loop, label %done
done:
  ret float %more
}
