; A divergent branch, which docs/architecture.md follows through the compiler.

define amdgpu_ps float @fade(float inreg %gain, float %x) {
entry:
  %dark = fcmp olt float %x, 0.5
  br i1 %dark, label %lift, label %done
lift:
  %scaled = fmul contract float %x, %gain
  %lifted = fadd contract float %scaled, 0.5
  br label %done
done:
  %r = phi float [ %lifted, %lift ], [ %x, %entry ]
  ret float %r
}
