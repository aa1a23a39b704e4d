define i32 @bits(i32 %a, i32 %b) {
  %ir = shl i32 1, %a
  %not = xor i32 %ir, -1
  %rotated = call i32 @llvm.fshl.i32(i32 %not, i32 %not, i32 %b)
  %swapped = call i32 @llvm.bswap.i32(i32 %rotated)
  %shifted = lshr i32 %swapped, 5
  %field = and i32 %shifted, 63
  %count = call i32 @llvm.ctpop.i32(i32 %field)
  %zeros = call i32 @llvm.cttz.i32(i32 %count, i1 false)
  ret i32 %zeros
}
