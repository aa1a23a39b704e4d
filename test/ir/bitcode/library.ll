@factor = internal addrspace(1) constant i32 (i32)* @twice
@unused = addrspace(1) global i32 0
@double = alias i32 (i32), i32 (i32)* @twice

declare i32 @outside(i32)

define i32 @twice(i32 %x) {
  %y = shl i32 %x, 1
  ret i32 %y
}

define i32 @scaled(i32 %x) {
  %f = load i32 (i32)*, i32 (i32)* addrspace(1)* @factor
  %y = call i32 %f(i32 %x)
  ret i32 %y
}

define i32 @last(i32 %x) {
  %y = call i32 @outside(i32 %x)
  ret i32 %y
}

!nvvm.annotations = !{!0}
!0 = !{i32 (i32)* @last, !"maxnreg", i32 32}
