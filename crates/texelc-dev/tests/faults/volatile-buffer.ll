; Bit 31 of the last operand means volatile: the load must pass the caches.
; EXPECT gfx1030 caught
target triple = "amdgcn-amd-amdpal"
define amdgpu_cs void @main(ptr addrspace(8) inreg %flag) {
entry:
  br label %spin
spin:
  %v = call i32 @llvm.amdgcn.raw.ptr.buffer.load.i32(ptr addrspace(8) %flag, i32 0, i32 0, i32 -2147483648)
  %again = icmp eq i32 %v, 0
  br i1 %again, label %spin, label %done
done:
  ret void
}
