; A union's integer must survive beside a pointer that lives in a narrower register.
@s = internal addrspace(3) global i32 undef
define ptx_kernel void @k(ptr %out, i64 %x, i32 %tag) {
  %u = alloca i64
  %isptr = icmp eq i32 %tag, 0
  br i1 %isptr, label %p, label %n
p:
  store ptr addrspace(3) @s, ptr %u
  br label %j
n:
  store i64 %x, ptr %u
  br label %j
j:
  %v = load i64, ptr %u
  store i64 %v, ptr %out
  ret void
}
