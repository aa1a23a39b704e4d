; Guards against: a crash on a block that holds only a switch, and is that switch's default.
; No thread takes the default for the inputs in the launch file.
define ptx_kernel void @switch_loops_by_default(ptr addrspace(1) %codes) {
entry:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %at = getelementptr i32, ptr addrspace(1) %codes, i32 %t
  %code = load i32, ptr addrspace(1) %at
  br label %wait
wait:
  switch i32 %code, label %wait [
    i32 3, label %three
    i32 8, label %done
  ]
three:
  store i32 30, ptr addrspace(1) %at
  br label %done
done:
  ret void
}

declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
