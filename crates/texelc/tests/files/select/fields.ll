; Integer arithmetic reads a byte or a half in place. GFX8 takes no constant beside it, and GFX11 has
; no such form.
; RUN tonga code
; RUN gfx1030 code
; RUN gfx1100 code

define amdgpu_cs void @a_byte_and_a_half(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %s = lshr i32 %x, 8
  %a = and i32 %s, 255
  %b = lshr i32 %y, 16
  %r = xor i32 %a, %b
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @signed(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %a = ashr i32 %x, 24
  %t = trunc i32 %y to i16
  %b = sext i16 %t to i32
  %r = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @beside_a_constant(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %a = and i32 %x, 65535
  %r = sub i32 7, %a
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @converted(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %a = ashr i32 %x, 16
  %f = sitofp i32 %a to float
  %r = bitcast float %f to i32
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @not_across_bytes(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %s = lshr i32 %x, 8
  %a = and i32 %s, 65535
  %r = xor i32 %a, %y
  store i32 %r, ptr addrspace(1) %p
  ret void
}
