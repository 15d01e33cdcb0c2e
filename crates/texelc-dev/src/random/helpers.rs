//! Functions that random shaders call, written as a front end would before optimization.
//!
//! They use the notation of [`super::templates`] for choices and braces. A function comes after those
//! that call it.

pub const HELPERS: [&str; 8] = [
    // A loop whose addresses follow its counter.
    "define internal i32 @gather(ptr addrspace(1) %array, i32 %first, i32 %count) [[
entry:
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %sum = phi i32 [ 0, %entry ], [ %more, %body ]
  %goes = icmp {slt|ult|ne} i32 %i, %count
  br i1 %goes, label %body, label %done
body:
  %scaled = {mul|mul nsw|shl|shl nsw} i32 %i, {1|2|3|12}
  %index = {add|add nsw|sub|sub nsw} i32 %first, %scaled
  %wide = {sext|zext} i32 %index to i64
  %at = getelementptr {|inbounds} i32, ptr addrspace(1) %array, {i64 %wide|i32 %index}
  %beside = getelementptr {|inbounds} i32, ptr addrspace(1) %at, i32 {1|1|-2|5000}
  %one = load i32, ptr addrspace(1) %at
  %other = load i32, ptr addrspace(1) %beside
  %both = sub i32 %one, %other
  %tripled = mul i32 %sum, 3
  %more = add i32 %tripled, %both
  %next = {add|add nsw|add nuw} i32 %i, 1
  br label %head
done:
  ret i32 %sum
]]",
    // A loop that reads what its last round stored.
    "define internal void @smear(ptr addrspace(1) %array, i32 %value, i32 %last) [[
entry:
  br label %body
body:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %next = {add|add nsw} i32 %i, 1
  %at = getelementptr {|inbounds} i32, ptr addrspace(1) %array, i32 {%i|%i|0|%last}
  %after = getelementptr {|inbounds} i32, ptr addrspace(1) %array, i32 {%next|%next|0}
  %old = load i32, ptr addrspace(1) %at
  %new = add i32 %old, %value
  store i32 %new, ptr addrspace(1) %after
  %goes = icmp {slt|ult|ne} i32 %i, %last
  br i1 %goes, label %body, label %done
done:
  ret void
]]",
    // Variables in allocas, a loop with a constant count, and an array that it fills.
    "define internal i32 @table(i32 %seed, i32 %index) [[
entry:
  %array = alloca [4 x i32], addrspace(5)
  %counter = alloca i32, addrspace(5)
  store i32 0, ptr addrspace(5) %counter
  br label %head
head:
  %i = load i32, ptr addrspace(5) %counter
  %more = icmp {slt|ult|ne} i32 %i, 4
  br i1 %more, label %body, label %done
body:
  %value = {mul|xor|add|shl} i32 %seed, %i
  %slot = getelementptr inbounds [4 x i32], ptr addrspace(5) %array, i32 0, i32 %i
  store i32 %value, ptr addrspace(5) %slot
  call void @bump(ptr addrspace(5) %counter, i32 1)
  br label %head
done:
  %which = and i32 %index, 3
  %chosen = getelementptr inbounds [4 x i32], ptr addrspace(5) %array, i32 0, i32 {%which|%which|2}
  %result = load i32, ptr addrspace(5) %chosen
  ret i32 %result
]]",
    // A loop that lanes leave at different times, by a return or by its end.
    "define internal i32 @scan(i32 %word, i32 %count) [[
entry:
  %total = alloca i32, addrspace(5)
  store i32 {0|7}, ptr addrspace(5) %total
  %limit = and i32 {%count|%count|3|5}, 7
  br label %head
head:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  %shifted = lshr i32 %word, %i
  %bit = and i32 %shifted, {1|3}
  %found = icmp eq i32 %bit, 1
  br i1 %found, label %early, label %latch
early:
  %partial = load i32, ptr addrspace(5) %total
  ret i32 %partial
latch:
  call void @bump(ptr addrspace(5) %total, i32 {%i|%shifted})
  %next = add i32 %i, 1
  %more = icmp {ult|ule} i32 %next, %limit
  br i1 %more, label %head, label %done
done:
  %whole = load i32, ptr addrspace(5) %total
  %result = {xor|sub} i32 %whole, %next
  ret i32 %result
]]",
    // A switch that a constant argument decides.
    "define internal float @apply(i32 %operation, float %left, float %right) [[
entry:
  %out = alloca float, addrspace(5)
  store float %left, ptr addrspace(5) %out
  switch i32 %operation, label %done [ i32 0, label %sum  i32 1, label %product  i32 {2|3}, label %other ]
sum:
  %added = fadd float %left, %right
  store float %added, ptr addrspace(5) %out
  br label {%done|%product}
product:
  %old = load float, ptr addrspace(5) %out
  %multiplied = fmul float %old, %right
  store float %multiplied, ptr addrspace(5) %out
  br label %done
other:
  ret float %right
done:
  %result = load float, ptr addrspace(5) %out
  ret float %result
]]",
    // A structure in memory, written and read in pieces of other sizes.
    "define internal i32 @repack(i32 %low, i32 %high) [[
  %pair = alloca [[i32, i32]], align 8, addrspace(5)
  %copy = alloca [[i32, i32]], align 8, addrspace(5)
  %first = insertvalue [[i32, i32]] poison, i32 %low, 0
  %both = insertvalue [[i32, i32]] %first, i32 %high, 1
  store [[i32, i32]] %both, ptr addrspace(5) %pair
  %part = getelementptr i8, ptr addrspace(5) %pair, i32 {0|2|4|6}
  store {i16 -2|i8 9|half 1.0}, ptr addrspace(5) %part
  call void @llvm.memcpy.p5.p5.i32(ptr addrspace(5) align 4 %copy, ptr addrspace(5) align 4 %pair, i32 8, i1 false)
  %at = getelementptr i8, ptr addrspace(5) %copy, i32 {0|4}
  %result = load i32, ptr addrspace(5) %at
  ret i32 %result
]]",
    // A store that some lanes skip.
    "define internal void @put(ptr addrspace(1) %place, i32 %value, i1 %wanted) [[
entry:
  br i1 %wanted, label %store, label %done
store:
  store i32 %value, ptr addrspace(1) %place
  br label %done
done:
  ret void
]]",
    "define internal void @bump(ptr addrspace(5) %variable, i32 %amount) [[
  %old = load i32, ptr addrspace(5) %variable
  %new = add i32 %old, %amount
  store i32 %new, ptr addrspace(5) %variable
  ret void
]]",
];
