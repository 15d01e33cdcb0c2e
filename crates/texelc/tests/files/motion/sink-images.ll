; A sample moves into the branch that needs it, with its descriptor. One that takes derivatives moves
; only where its quads stay whole.
; CHANGES gfx1030 sink

define internal void @raw() {
  ret void
}

define amdgpu_ps void @a_stated_level(ptr addrspace(4) inreg %table, <4 x i32> inreg %sampler, i32 %n, float %u, ptr addrspace(1) %p) {
entry:
  call void @raw()
  %image = load <8 x i32>, ptr addrspace(4) %table, !invariant.load !{}
  %texel = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0), !invariant.load !{}
  %c = icmp sgt i32 %n, 0
  br i1 %c, label %then, label %done
then:
  store float %texel, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

define amdgpu_ps void @derivatives_under_a_uniform_branch(ptr addrspace(4) inreg %table, <4 x i32> inreg %sampler, i32 inreg %n, float %u, ptr addrspace(1) %p) {
entry:
  call void @raw()
  %image = load <8 x i32>, ptr addrspace(4) %table, !invariant.load !{}
  %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0), !invariant.load !{}
  %c = icmp sgt i32 %n, 0
  br i1 %c, label %then, label %done
then:
  store float %texel, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

define amdgpu_ps void @not_derivatives_under_a_divergent_branch(ptr addrspace(4) inreg %table, <4 x i32> inreg %sampler, i32 %n, float %u, ptr addrspace(1) %p) {
entry:
  call void @raw()
  %image = load <8 x i32>, ptr addrspace(4) %table, !invariant.load !{}
  %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0), !invariant.load !{}
  %c = icmp sgt i32 %n, 0
  br i1 %c, label %then, label %done
then:
  store float %texel, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

define amdgpu_ps void @not_derivatives_past_a_kill(ptr addrspace(4) inreg %table, <4 x i32> inreg %sampler, i32 inreg %n, float %u, ptr addrspace(1) %p) {
entry:
  call void @raw()
  %image = load <8 x i32>, ptr addrspace(4) %table, !invariant.load !{}
  %texel = call float @llvm.amdgcn.image.sample.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0), !invariant.load !{}
  %c = icmp sgt i32 %n, 0
  %stays = fcmp olt float %u, 0.5
  call void @llvm.amdgcn.kill(i1 %stays)
  br i1 %c, label %then, label %done
then:
  store float %texel, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

define amdgpu_ps void @not_an_image_that_may_change(ptr addrspace(4) inreg %table, <4 x i32> inreg %sampler, i32 %n, float %u, ptr addrspace(1) %p) {
entry:
  call void @raw()
  %image = load <8 x i32>, ptr addrspace(4) %table, !invariant.load !{}
  %texel = call float @llvm.amdgcn.image.sample.lz.1d.f32.f32(i32 1, float %u, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %c = icmp sgt i32 %n, 0
  br i1 %c, label %then, label %done
then:
  store float %texel, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
