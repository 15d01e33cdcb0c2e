; A load goes if one that dominates it has read the same, with no write between them.
; Each function calls @raw, since IR that has no calls or variables is taken to be optimized.
; CHANGES gfx1030 number

define internal void @raw() {
  ret void
}

define amdgpu_cs float @in_a_branch(ptr addrspace(1) %p, i1 %again) {
entry:
  call void @raw()
  %pair = load <2 x float>, ptr addrspace(1) %p
  %sum = extractelement <2 x float> %pair, i32 0
  br i1 %again, label %more, label %done
more:
  %next = getelementptr float, ptr addrspace(1) %p, i32 1
  %second = load float, ptr addrspace(1) %next
  %third = extractelement <2 x float> %pair, i32 1
  %product = fmul float %second, %third
  br label %done
done:
  %r = phi float [ %sum, %entry ], [ %product, %more ]
  ret float %r
}

@shared = internal addrspace(3) global float poison

define amdgpu_cs float @past_a_store_to_other_memory(ptr addrspace(1) %p) {
  call void @raw()
  %a = load float, ptr addrspace(1) %p
  store float 1.0, ptr addrspace(3) @shared
  %b = load float, ptr addrspace(1) %p
  %r = fmul float %a, %b
  ret float %r
}

define amdgpu_cs float @not_past_a_store_later_in_the_loop(ptr addrspace(1) inreg %p) {
entry:
  call void @raw()
  %first = load float, ptr addrspace(1) %p
  br label %loop
loop:
  %now = load float, ptr addrspace(1) %p
  store float 2.0, ptr addrspace(1) %p
  %done = fcmp oeq float %now, 2.0
  br i1 %done, label %exit, label %loop
exit:
  %r = fadd float %first, %now
  ret float %r
}

define amdgpu_cs float @not_from_the_other_side(ptr addrspace(1) %p, i1 %c) {
entry:
  call void @raw()
  br i1 %c, label %left, label %right
left:
  %a = load float, ptr addrspace(1) %p
  br label %done
right:
  %b = load float, ptr addrspace(1) %p
  br label %done
done:
  %r = phi float [ %a, %left ], [ %b, %right ]
  ret float %r
}

define amdgpu_cs float @not_past_a_fence(ptr addrspace(1) %p) {
  call void @raw()
  %a = load float, ptr addrspace(1) %p
  fence acquire
  %b = load float, ptr addrspace(1) %p
  %r = fmul float %a, %b
  ret float %r
}
