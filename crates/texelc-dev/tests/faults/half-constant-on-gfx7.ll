; Before GFX8 an inline float is 32 bits wide, so its low half is 0.
; EXPECT gfx700 caught
target triple = "amdgcn"
define amdgpu_ps half @main(half %x) {
  %r = fadd half %x, 1.0
  ret half %r
}
