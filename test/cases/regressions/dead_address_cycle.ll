; Guards against: following for ever an address that comes from itself, as it may in a block that nothing reaches.
define ptx_kernel void @dead_address_cycle(ptr addrspace(1) %out) {
entry:
  br label %done
dead:
  %next = getelementptr i32, ptr addrspace(1) %next, i32 1
  %read = load i32, ptr addrspace(1) %next
  %more = icmp ne i32 %read, 0
  br i1 %more, label %dead, label %done
done:
  %value = phi i32 [ 7, %entry ], [ %read, %dead ]
  store i32 %value, ptr addrspace(1) %out
  ret void
}
