; gpu=gfx900 seed=0
target triple = "amdgcn-mesa-mesa3d"

; In each lane the quotient rounds to the largest denormal, which is flushed.
define amdgpu_cs void @main(ptr addrspace(1) inreg %memory) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
block0:
  %thread = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %above = sub i32 16777214, %thread
  %below = sub i32 1073741823, %thread
  %x = bitcast i32 %above to float
  %y = bitcast i32 %below to float
  %quotient = fdiv float %x, %y
  %place = getelementptr float, ptr addrspace(1) %memory, i32 %thread
  store float %quotient, ptr addrspace(1) %place
  ret void
}
