; A compute shader that dims a picture and lights it up where neighbouring texels differ. Loads
; outside the picture give 0, so its border counts as an edge.
define amdgpu_cs void @main(<8 x i32> inreg %source, <8 x i32> inreg %result,
                            i32 inreg %group, i32 inreg %y, i32 %thread) #0 {
  %first = shl i32 %group, 6
  %x = add i32 %first, %thread
  %x0 = sub i32 %x, 1
  %x1 = add i32 %x, 1
  %y0 = sub i32 %y, 1
  %y1 = add i32 %y, 1
  %here = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 %y, <8 x i32> %source, i32 0, i32 0)
  %west = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x0, i32 %y, <8 x i32> %source, i32 0, i32 0)
  %east = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x1, i32 %y, <8 x i32> %source, i32 0, i32 0)
  %north = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 %y0, <8 x i32> %source, i32 0, i32 0)
  %south = call <4 x float> @llvm.amdgcn.image.load.2d.v4f32.i32(i32 15, i32 %x, i32 %y1, <8 x i32> %source, i32 0, i32 0)

  %across = fsub <4 x float> %east, %west
  %down = fsub <4 x float> %south, %north
  %across_size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %across)
  %down_size = call <4 x float> @llvm.fabs.v4f32(<4 x float> %down)
  %edge = fadd <4 x float> %across_size, %down_size
  %colour = call <4 x float> @llvm.fma.v4f32(
      <4 x float> %here, <4 x float> <float 0.25, float 0.25, float 0.25, float 1.0>, <4 x float> %edge)
  call void @llvm.amdgcn.image.store.2d.v4f32.i32(
      <4 x float> %colour, i32 15, i32 %x, i32 %y, <8 x i32> %result, i32 0, i32 0)
  ret void
}

attributes #0 = { "amdgpu-flat-work-group-size"="64,64" }
