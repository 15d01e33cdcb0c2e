; Constants fold and equal nodes are one as they are made.
; RUN gfx900 prune

define amdgpu_ps float @constants(i32 %a, i32 %b, i32 %c) {
  %x = mul i32 6, 7
  %r = add i32 %a, %x
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @offsets_join(i32 %a, i32 %b, i32 %c) {
  %x = add i32 %a, 5
  %r = sub i32 %x, 2
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @identities(i32 %a, i32 %b, i32 %c) {
  %x = or i32 %a, 0
  %y = mul i32 %x, 8
  %r = xor i32 %y, -1
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @shifts_join(i32 %a, i32 %b, i32 %c) {
  %x = shl i32 %a, 3
  %r = shl i32 %x, 4
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @known_bits_need_no_mask(i32 %a, i32 %b, i32 %c) {
  %x = lshr i32 %a, 24
  %r = and i32 %x, 255
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @compare_of_a_choice(i32 %a, i32 %b, i32 %c) {
  %less = icmp ult i32 %a, %b
  %x = zext i1 %less to i32
  %again = icmp ne i32 %x, 0
  %r = select i1 %again, i32 %a, i32 %c
  %f = bitcast i32 %r to float
  ret float %f
}

define amdgpu_ps float @equal_nodes(i32 %a, i32 %b, i32 %c) {
  %x = add i32 %a, %b
  %y = add i32 %a, %b
  %r = mul i32 %x, %y
  %f = bitcast i32 %r to float
  ret float %f
}
