; Operations across lanes are convergent, and strict sections spread to what feeds them.
; RUN gfx1030 prune

define amdgpu_cs i32 @ballot(i32 %x) {
  %odd = trunc i32 %x to i1
  %r = call i32 @llvm.amdgcn.ballot.i32(i1 %odd)
  ret i32 %r
}

define amdgpu_cs float @whole_wave(float %x) {
  %all = call float @llvm.amdgcn.set.inactive.f32(float %x, float 0.0)
  %next = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %all, i32 273, i32 15, i32 15, i1 true)
  %sum = fadd float %all, %next
  %r = call float @llvm.amdgcn.strict.wwm.f32(float %sum)
  ret float %r
}

define amdgpu_ps float @demote(float %x) {
  %keep = fcmp ogt float %x, 0.5
  call void @llvm.amdgcn.wqm.demote(i1 %keep)
  ret float %x
}
