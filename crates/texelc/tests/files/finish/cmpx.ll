; From GFX10.3 on, a compare narrows exec itself, unless its mask is needed again.
; RUN gfx1010 code
; RUN gfx1030 code

define amdgpu_cs void @one_side(<4 x i32> inreg %buffer, i32 %at, float %x) {
entry:
  %wanted = fcmp ogt float %x, 0.0
  br i1 %wanted, label %write, label %done
write:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  br label %done
done:
  ret void
}

define amdgpu_cs void @mask_serves_again(<4 x i32> inreg %buffer, i32 %at, float %x) {
entry:
  %wanted = fcmp ogt float %x, 0.0
  br i1 %wanted, label %write, label %done
write:
  call void @llvm.amdgcn.raw.buffer.store.f32(float %x, <4 x i32> %buffer, i32 %at, i32 0, i32 0)
  br label %done
done:
  %y = select i1 %wanted, float 2.0, float %x
  call void @llvm.amdgcn.raw.buffer.store.f32(float %y, <4 x i32> %buffer, i32 %at, i32 64, i32 0)
  ret void
}
