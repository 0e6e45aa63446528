; Small functions that between them reach most passes of every target.

declare i32 @other(i32, i32)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define i32 @mix(i32 %a, i32 %b, i32 %c) {
  %difference = sub i32 %a, %b
  %shifted = shl i32 %difference, 3
  %low = and i32 %c, 255
  %sum = add i32 %shifted, %low
  %signs = ashr i32 %b, 7
  %result = xor i32 %sum, %signs
  ret i32 %result
}

define i64 @wide(i64 %a, i32 %b, i32 %c) {
  %signed = sext i32 %b to i64
  %unsigned = zext i32 %c to i64
  %sum = add i64 %a, %signed
  %high = shl i64 %unsigned, 32
  %result = sub i64 %sum, %high
  ret i64 %result
}

define i32 @clamp(i32 %value, i32 %low, i32 %high) {
  %is_low = icmp slt i32 %value, %low
  %raised = select i1 %is_low, i32 %low, i32 %value
  %is_high = icmp ugt i32 %raised, %high
  %result = select i1 %is_high, i32 7, i32 %raised
  ret i32 %result
}

define void @exchange(ptr %p, ptr %q) {
  %second = getelementptr i32, ptr %p, i32 1
  %byte = getelementptr i8, ptr %q, i32 9
  %a = load i32, ptr %p
  %b = load i32, ptr %second
  store i32 %b, ptr %q
  %narrow = load i8, ptr %byte
  %c = sext i8 %narrow to i32
  store i32 %c, ptr %p
  store i32 %a, ptr %second
  ret void
}

define i32 @guarded(ptr %p, i32 %a, i32 %b) {
entry:
  %is_less = icmp ult i32 %a, %b
  br i1 %is_less, label %less, label %more
less:
  %old = load i32, ptr %p
  %sum = add i32 %old, %a
  br label %end
more:
  store i32 %b, ptr %p
  br label %end
end:
  %result = phi i32 [ %sum, %less ], [ %a, %more ]
  ret i32 %result
}

define i32 @total(ptr %p, i32 %limit) {
entry:
  %bits = and i32 %limit, 3
  %count = add i32 %bits, 2
  br label %loop
loop:
  %index = phi i32 [ 0, %entry ], [ %next, %loop ]
  %earlier = phi i32 [ %limit, %entry ], [ %sum, %loop ]
  %sum = phi i32 [ 1, %entry ], [ %new, %loop ]
  %place = getelementptr i16, ptr %p, i32 %index
  %half = load i16, ptr %place
  %value = zext i16 %half to i32
  %new = sub i32 %earlier, %value
  %next = add i32 %index, 1
  %is_done = icmp eq i32 %next, %count
  br i1 %is_done, label %end, label %loop
end:
  %result = xor i32 %new, %sum
  ret i32 %result
}

define i32 @across(i32 %a, i32 %b) {
  %first = call i32 @other(i32 %b, i32 %a)
  %second = call i32 @other(i32 %first, i32 5)
  %sum = add i32 %second, %a
  %result = sub i32 %sum, %first
  ret i32 %result
}

define i32 @local(i32 %a, i32 %index) {
  %array = alloca [4 x i32], align 4
  call void @llvm.lifetime.start.p0(ptr %array)
  %bits = and i32 %index, 1
  %second = getelementptr i32, ptr %array, i32 1
  store i32 %a, ptr %array
  store i32 %index, ptr %second
  %place = getelementptr i32, ptr %array, i32 %bits
  %result = load i32, ptr %place
  call void @llvm.lifetime.end.p0(ptr %array)
  ret i32 %result
}

define i32 @aligned(i32 %a, i32 %index) {
  %array = alloca [16 x i32], align 32
  %bits = and i32 %index, 1
  %second = getelementptr i32, ptr %array, i32 1
  store i32 %a, ptr %array
  store i32 %index, ptr %second
  %place = getelementptr i32, ptr %array, i32 %bits
  %result = load i32, ptr %place
  ret i32 %result
}

define i32 @dynamic(i32 %a, i32 %index) {
  %fixed = alloca [2 x i32], align 4
  %bits = and i32 %index, 1
  %count = add i32 %bits, 2
  %array = alloca i32, i32 %count, align 4
  %second = getelementptr i32, ptr %array, i32 1
  %other = getelementptr i32, ptr %fixed, i32 %bits
  store i32 %a, ptr %fixed
  store i32 %count, ptr %other
  store i32 %a, ptr %array
  store i32 %index, ptr %second
  %place = getelementptr i32, ptr %array, i32 %bits
  %first = load i32, ptr %place
  %kept = load i32, ptr %fixed
  %result = sub i32 %first, %kept
  ret i32 %result
}
