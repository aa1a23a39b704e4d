; How many steps the longest Collatz run below a limit takes.

define i32 @steps(i32 %start) noinline {
entry:
  %first = zext i32 %start to i64
  br label %loop
loop:
  %n = phi i64 [%first, %entry], [%next, %step]
  %count = phi i32 [0, %entry], [%more, %step]
  %done = icmp eq i64 %n, 1
  br i1 %done, label %exit, label %step
step:
  %odd = trunc i64 %n to i1
  %half = lshr i64 %n, 1
  %thrice = mul i64 %n, 3
  %up = add i64 %thrice, 1
  %next = select i1 %odd, i64 %up, i64 %half
  %more = add i32 %count, 1
  br label %loop
exit:
  ret i32 %count
}

define i32 @main(i32 %limit) {
entry:
  br label %loop
loop:
  %start = phi i32 [1, %entry], [%next, %loop]
  %best = phi i32 [0, %entry], [%longest, %loop]
  %count = call i32 @steps(i32 %start)
  %longest = call i32 @llvm.umax.i32(i32 %best, i32 %count)
  %next = add i32 %start, 1
  %again = icmp ult i32 %next, %limit
  br i1 %again, label %loop, label %exit
exit:
  ret i32 %longest
}
