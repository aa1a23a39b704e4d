declare i32 @scaled(i32)
declare i32 @double(i32)

define ptx_kernel void @k(ptr %out, i32 %x) {
  %y = call i32 @scaled(i32 %x)
  %z = call i32 @double(i32 %y)
  store i32 %z, ptr %out
  ret void
}
