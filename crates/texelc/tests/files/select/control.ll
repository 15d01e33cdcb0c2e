; Exec masks for a divergent branch, and a loop over the distinct descriptors.
; RUN gfx1030 code

define amdgpu_ps float @branch(float %x) {
entry:
  %small = fcmp olt float %x, 1.0
  br i1 %small, label %then, label %else
then:
  %a = fmul float %x, 2.0
  br label %join
else:
  %b = fadd float %x, 3.0
  br label %join
join:
  %r = phi float [ %a, %then ], [ %b, %else ]
  ret float %r
}

define amdgpu_ps float @loop(i32 %n) {
entry:
  %limit = and i32 %n, 7
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %again = icmp ult i32 %i, %limit
  br i1 %again, label %loop, label %done
done:
  %r = uitofp i32 %next to float
  ret float %r
}

define amdgpu_ps float @divergent_descriptor(<4 x i32> %buffer) {
  %r = call float @llvm.amdgcn.raw.buffer.load.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret float %r
}
