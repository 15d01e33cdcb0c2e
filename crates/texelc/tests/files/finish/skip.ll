; A divergent `if` with two loads, from hardware instructions to bytes.
; RUN gfx1100 expand
; CHANGES gfx1100 peephole
; CHANGES gfx1100 blocks
; CHANGES gfx1100 branches
; CHANGES gfx1100 waits
; CHANGES gfx1100 clauses
; CHANGES gfx1100 delays
; RUN gfx1100 encode
define amdgpu_cs float @main(<4 x i32> inreg %buffer, i32 %at, i32 %other, float %x) {
entry:
  %wanted = fcmp ogt float %x, 0.0
  br i1 %wanted, label %read, label %done
read:
  %a = call float @llvm.amdgcn.struct.buffer.load.f32(<4 x i32> %buffer, i32 %at, i32 0, i32 0, i32 0)
  %b = call float @llvm.amdgcn.struct.buffer.load.f32(<4 x i32> %buffer, i32 %other, i32 0, i32 0, i32 0)
  %product = fmul float %a, %b
  %root = call float @llvm.amdgcn.sqrt.f32(float %product)
  %sum = fadd float %root, %x
  br label %done
done:
  %result = phi float [ %sum, %read ], [ %x, %entry ]
  ret float %result
}
