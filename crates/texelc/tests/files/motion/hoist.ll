; What is the same in every turn moves before the loop.
; Each function calls @raw, since IR that has no calls or variables is taken to be optimized.
; CHANGES gfx1030 hoist

define internal void @raw() {
  ret void
}

define amdgpu_cs float @arithmetic_and_a_load(ptr addrspace(1) %p, float %x, i8 %count) {
entry:
  call void @raw()
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %y = load float, ptr addrspace(1) %p
  %step = fmul float %x, %y
  %more = fadd float %sum, %step
  %next = add i8 %i, 1
  %done = icmp eq i8 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret float %more
}

define amdgpu_cs float @not_a_load_that_may_never_run(ptr addrspace(1) %p, float %start) {
entry:
  call void @raw()
  br label %loop
loop:
  %x = phi float [ %start, %entry ], [ %less, %body ]
  %goes_on = fcmp ogt float %x, 0.0
  br i1 %goes_on, label %body, label %exit
body:
  %y = load float, ptr addrspace(1) %p
  %product = fmul float %x, %y
  %size = call float @llvm.fabs.f32(float %product)
  %less = fsub float -1.0, %size
  br label %loop
exit:
  ret float %x
}

define amdgpu_cs float @not_what_is_written_or_convergent(ptr addrspace(1) inreg %p, i32 %x) {
entry:
  call void @raw()
  br label %loop
loop:
  %now = load i32, ptr addrspace(1) %p
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %x)
  store i32 %first, ptr addrspace(1) %p
  %done = icmp eq i32 %now, %first
  br i1 %done, label %exit, label %loop
exit:
  ret float 0.0
}
