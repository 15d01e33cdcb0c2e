; Vectors and structures are lists of words.
; RUN gfx900 prune

define amdgpu_ps float @variable_index(<3 x float> %v, i32 %i) {
  %safe = urem i32 %i, 2
  %r = extractelement <3 x float> %v, i32 %safe
  ret float %r
}

define amdgpu_ps <2 x half> @halves_swap(<2 x half> %v) {
  %r = shufflevector <2 x half> %v, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x half> %r
}

define amdgpu_cs void @booleans_as_bits(ptr addrspace(1) inreg %out, <2 x i32> %v) {
  %set = icmp ne <2 x i32> %v, zeroinitializer
  %bits = bitcast <2 x i1> %set to i2
  %r = zext i2 %bits to i8
  store i8 %r, ptr addrspace(1) %out
  ret void
}

define amdgpu_cs void @structure_in_memory(ptr addrspace(1) inreg %p, float %x) {
  %old = load {i8, [2 x float]}, ptr addrspace(1) %p
  %new = insertvalue {i8, [2 x float]} %old, float %x, 1, 0
  store {i8, [2 x float]} %new, ptr addrspace(1) %p
  ret void
}
