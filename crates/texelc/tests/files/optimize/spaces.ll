; A flat pointer that can lead into one kind of memory only is used in that address space.
; PASSES spaces dead
target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison

define amdgpu_kernel void @an_argument_in_a_loop(ptr %start) "amdgpu-flat-work-group-size"="1,1" {
entry:
  %end = getelementptr i32, ptr %start, i64 3
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  store i32 7, ptr %at
  %next = getelementptr i32, ptr %at, i64 1
  %more = icmp ne ptr %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define amdgpu_kernel void @two_places_in_lds(ptr addrspace(1) %out, i1 %first) "amdgpu-flat-work-group-size"="1,1" {
  %flat = addrspacecast ptr addrspace(3) @tile to ptr
  %second = getelementptr i32, ptr %flat, i64 1
  %either = select i1 %first, ptr %flat, ptr %second
  store i32 7, ptr %either
  %back = addrspacecast ptr %either to ptr addrspace(3)
  %value = load i32, ptr addrspace(3) %back
  %shared = call i1 @llvm.amdgcn.is.shared(ptr %flat)
  %result = select i1 %shared, i32 %value, i32 0
  store i32 %result, ptr addrspace(1) %out
  ret void
}

define amdgpu_kernel void @not_lds_or_global(ptr addrspace(1) %out, i1 %first) "amdgpu-flat-work-group-size"="1,1" {
  %lds = addrspacecast ptr addrspace(3) @tile to ptr
  %global = addrspacecast ptr addrspace(1) %out to ptr
  %either = select i1 %first, ptr %lds, ptr %global
  store i32 7, ptr %either
  ret void
}
