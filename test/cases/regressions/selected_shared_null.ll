; A null that has been through a select still differs from the first shared object.
@s = internal addrspace(3) global [4 x i32] undef
define ptx_kernel void @k(ptr %out, i32 %i) {
  %e = getelementptr i32, ptr addrspace(3) @s, i32 %i
  store i32 1, ptr addrspace(3) %e
  %c = icmp ne i32 %i, 0
  %p = select i1 %c, ptr addrspace(3) %e, ptr addrspace(3) null
  %eq = icmp eq ptr addrspace(3) %p, %e
  %z = zext i1 %eq to i32
  store i32 %z, ptr %out
  ret void
}
