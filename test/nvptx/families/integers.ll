define i32 @variants(i32 %a, i32 %b) {
  %rr = sub i32 %a, %b
  %commuted = add i32 7, %rr
  %ir = sdiv i32 100, %commuted
  %product = mul i32 %ir, 3
  %rii = add i32 %product, 5
  %least = call i32 @llvm.umin.i32(i32 %rii, i32 %b)
  %negated = sub i32 0, %least
  ret i32 %negated
}

define i64 @wide(i32 %a, i32 %b, i64 %c) {
  %x = sext i32 %a to i64
  %y = sext i32 %b to i64
  %product = mul i64 %x, %y
  %sum = add i64 %product, %c
  %u = zext i32 %a to i64
  %scaled = shl i64 %u, 3
  %r = xor i64 %sum, %scaled
  ret i64 %r
}

define i16 @short(i16 %a, i16 %b) {
  %direct = sub i16 %a, %b
  %detour = sub i16 %direct, %a
  ret i16 %detour
}

define i128 @carry(i128 %a, i128 %b) {
  %sum = add i128 %a, %b
  ret i128 %sum
}
