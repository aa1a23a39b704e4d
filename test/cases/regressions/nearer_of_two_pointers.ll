; Guards against: a choice between two compared pointers becoming an integer's minimum or maximum.
; Thread t marks the nearer of elements t and 3 of its row with 1, and adds 10 to the farther.
define ptx_kernel void @nearer_of_two_pointers(ptr %out) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %a = getelementptr [5 x i32], ptr %out, i32 %t, i32 %t
  %b = getelementptr [5 x i32], ptr %out, i32 %t, i32 3
  %before = icmp ult ptr %a, %b
  %nearer = select i1 %before, ptr %a, ptr %b
  %farther = select i1 %before, ptr %b, ptr %a
  store i32 1, ptr %nearer
  %old = load i32, ptr %farther
  %new = add i32 %old, 10
  store i32 %new, ptr %farther
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
