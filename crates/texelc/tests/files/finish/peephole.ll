; One function for each rule of the peephole pass.
; CHANGES gfx900 peephole

; The save of exec joins the write that narrows it.
define amdgpu_cs void @save_and_narrow(<4 x i32> inreg %buffer, i32 %at, float %x) {
entry:
  %wanted = fcmp ogt float %x, 0.0
  br i1 %wanted, label %write, label %done
write:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  br label %done
done:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 %at, i32 64, i32 0)
  ret void
}

; No instruction reads exec after the kill.
define amdgpu_ps void @unread_write(float %x) {
  %keep = fcmp ogt float %x, 0.0
  call void @llvm.amdgcn.kill(i1 %keep)
  ret void
}

; The logic instruction has set SCC as the compare would.
define amdgpu_cs float @compare_with_zero(i32 inreg %bits, i32 inreg %mask, float inreg %a, float inreg %b) {
  %some = and i32 %bits, %mask
  %any = icmp ne i32 %some, 0
  %result = select i1 %any, float %a, float %b
  ret float %result
}

; The logic instruction writes M0 itself.
define amdgpu_gs void @move_of_a_result(i32 inreg %bits, i32 inreg %mask) {
  %wave = and i32 %bits, %mask
  call void @llvm.amdgcn.s.sendmsg(i32 34, i32 %wave)
  ret void
}

; A uniform float compare leaves VCC ready for the branch.
define amdgpu_cs void @branch_on_vcc(<4 x i32> inreg %buffer, float inreg %x, i32 %at) {
entry:
  %wanted = fcmp ogt float %x, 0.0
  br i1 %wanted, label %write, label %done
write:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  br label %done
done:
  ret void
}

define amdgpu_cs float @not_without_scalar_code(float %x) {
  %square = fmul float %x, %x
  ret float %square
}

; The branch turns round, so that it can use that SCC too.
define amdgpu_cs void @branch_on_zero(<4 x i32> inreg %buffer, i32 inreg %bits, i32 inreg %mask, float %x) {
entry:
  %some = and i32 %bits, %mask
  %none = icmp eq i32 %some, 0
  br i1 %none, label %write, label %done
write:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 0, i32 0, i32 0)
  br label %done
done:
  ret void
}
