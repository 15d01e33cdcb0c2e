; A move between lanes becomes part of its user, where the lanes that it leaves out get the same.
; CHANGES gfx1030 dpp
; RUN gfx900 code

define amdgpu_cs void @all_lanes_written(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %r = sub i32 %m, %y
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @an_identity_in_the_other_lanes(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 -1, i32 %x, i32 273, i32 15, i32 14, i1 false)
  %r = and i32 %y, %m
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @an_old_operand_that_no_lane_keeps(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %r = call i32 @llvm.amdgcn.update.dpp.i32(i32 7, i32 %x, i32 27, i32 15, i32 15, i1 true)
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_ps float @a_derivative(i32 %x, i1 %c) {
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 0, i32 15, i32 15, i1 false)
  %right = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 85, i32 15, i32 15, i1 false)
  %a = bitcast i32 %left to float
  %b = bitcast i32 %right to float
  %slope = fsub float %b, %a
  %r = call float @llvm.amdgcn.wqm.f32(float %slope)
  ret float %r
}

define amdgpu_ps float @not_in_quads_that_a_kill_has_broken(i32 %x, i1 %c) {
  call void @llvm.amdgcn.kill(i1 %c)
  %left = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 0, i32 15, i32 15, i1 false)
  %right = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %x, i32 85, i32 15, i32 15, i1 false)
  %a = bitcast i32 %left to float
  %b = bitcast i32 %right to float
  %slope = fsub float %b, %a
  %r = call float @llvm.amdgcn.wqm.f32(float %slope)
  ret float %r
}

define amdgpu_cs void @not_another_constant_in_the_other_lanes(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 1, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %r = add i32 %y, %m
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @not_a_reversed_integer_subtraction(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 poison, i32 %x, i32 177, i32 15, i32 15, i1 true)
  %r = sub i32 %y, %m
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_cs void @not_a_move_with_two_users(ptr addrspace(1) %p, i32 %x, i32 %y) {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 false)
  %s = add i32 %y, %m
  %r = mul i32 %s, %m
  store i32 %r, ptr addrspace(1) %p
  ret void
}

define amdgpu_ps float @not_past_a_kill(i32 %x, i32 %y, i1 %c) {
  %m = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 273, i32 15, i32 15, i1 false)
  call void @llvm.amdgcn.kill(i1 %c)
  %s = add i32 %y, %m
  %r = bitcast i32 %s to float
  ret float %r
}
