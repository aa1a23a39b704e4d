declare i32 @elsewhere(i32)

define ptx_kernel void @control(ptr %out) {
entry:
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %loop
loop:
  %value = phi i32 [ %thread, %entry ], [ %called, %loop ]
  %shuffled = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %value, i32 1, i32 31)
  %called = call i32 @elsewhere(i32 %shuffled)
  %more = icmp ne i32 %called, 0
  %any = call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %more)
  br i1 %any, label %loop, label %done
done:
  call void @llvm.nvvm.barrier0()
  call void @llvm.trap()
  unreachable
}
