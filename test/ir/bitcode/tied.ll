; Before LLVM 14, only a pointer's own type says what an operand of assembly in memory holds.
define ptx_kernel void @k(i32* %p, i32 %n) {
  %second = getelementptr i32, i32* %p, i32 1
  call void asm sideeffect "", "=*r|m,0,~{memory}"(i32* %second, i32 %n)
  ret void
}
