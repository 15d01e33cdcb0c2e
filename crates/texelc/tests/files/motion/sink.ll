; What one side of a branch needs moves there, unless that holds more VGPRs on the way.
; Each function calls @raw, since IR that has no calls or variables is taken to be optimized.
; CHANGES gfx1030 sink

define internal void @raw() {
  ret void
}

define amdgpu_cs void @an_address_and_its_data(ptr addrspace(1) inreg %p, i32 %id, i1 %c) {
entry:
  call void @raw()
  %address = getelementptr i32, ptr addrspace(1) %p, i32 %id
  %data = xor i32 %id, 5
  br i1 %c, label %then, label %done
then:
  store i32 %data, ptr addrspace(1) %address
  br label %done
done:
  ret void
}

define amdgpu_cs void @not_two_values_for_one(ptr addrspace(1) %p, float %x, float %y, float %z) {
entry:
  call void @raw()
  %data = fmul float %x, %y
  %c = fcmp olt float %z, 0.0
  br i1 %c, label %then, label %done
then:
  store float %data, ptr addrspace(1) %p
  br label %done
done:
  ret void
}

define amdgpu_cs void @not_what_another_lane_reads(ptr addrspace(1) %p, i32 %x, float %z) {
entry:
  call void @raw()
  %own = xor i32 %x, 5
  %c = fcmp olt float %z, 0.0
  br i1 %c, label %then, label %done
then:
  %first = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %own)
  store i32 %first, ptr addrspace(1) %p
  br label %done
done:
  ret void
}
