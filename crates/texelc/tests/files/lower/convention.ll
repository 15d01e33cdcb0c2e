; Arguments and results. Before GFX8 a half travels as a float.
; RUN gfx700 prune
; RUN gfx900 prune

define amdgpu_ps <3 x half> @halves(<3 x half> %v) {
  %r = fneg <3 x half> %v
  ret <3 x half> %r
}

define amdgpu_ps float @fat_pointer(ptr addrspace(7) inreg %p) {
  %r = load float, ptr addrspace(7) %p
  ret float %r
}

define amdgpu_ps signext i8 @extended(i8 inreg %x) {
  %r = add i8 %x, 1
  ret i8 %r
}
