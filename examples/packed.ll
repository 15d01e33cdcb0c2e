; 16-bit coordinates, gradients and data (GFX9 and later), and a status dword that tells whether the
; texels were resident. The MIR shows how they are packed into registers:
;
;   texelc compile examples/packed.ll --gpu gfx1030 --emit mir

define amdgpu_ps <4 x half> @main(<8 x i32> inreg %texture, <4 x i32> inreg %sampler,
                                  half %step, half %u, half %v) {
  %result = call { <4 x half>, i32 } @llvm.amdgcn.image.sample.d.2d.sl_v4f16i32s.f16.f16(
      i32 15, half %step, half 0.0, half 0.0, half %step, half %u, half %v,
      <8 x i32> %texture, <4 x i32> %sampler, i1 false, i32 1, i32 0)
  %texel = extractvalue { <4 x half>, i32 } %result, 0
  %status = extractvalue { <4 x half>, i32 } %result, 1
  %resident = icmp eq i32 %status, 0
  %colour = select i1 %resident, <4 x half> %texel, <4 x half> <half 1.0, half 0.0, half 1.0, half 1.0>
  ret <4 x half> %colour
}
