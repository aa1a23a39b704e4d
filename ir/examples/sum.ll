; Adds up an array: shuffles within each warp, then one atomic for the warp.
define ptx_kernel void @sum(ptr %values, ptr %total) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %size = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul i32 %block, %size
  %i = add i32 %first, %thread
  %place = getelementptr inbounds i32, ptr %values, i32 %i
  %own = load i32, ptr %place
  br label %loop

loop:
  %distance = phi i32 [ 16, %entry ], [ %half, %loop ]
  %partial = phi i32 [ %own, %entry ], [ %more, %loop ]
  %other = call i32 @llvm.nvvm.shfl.sync.down.i32(i32 -1, i32 %partial, i32 %distance, i32 31)
  %more = add i32 %partial, %other
  %half = lshr i32 %distance, 1
  %again = icmp ne i32 %half, 0
  br i1 %again, label %loop, label %summed

summed:
  %lane = and i32 %thread, 31
  %leads = icmp eq i32 %lane, 0
  br i1 %leads, label %report, label %done

report:
  %old = atomicrmw add ptr %total, i32 %more monotonic
  br label %done

done:
  ret void
}
