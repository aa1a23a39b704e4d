@tile = internal addrspace(3) global [8 x i32] undef
@table = addrspace(4) externally_initialized global [4 x i16] zeroinitializer

define ptx_kernel void @memory(ptr noalias readonly %in, ptr noalias %out, i32 %i) {
  %next = getelementptr inbounds i8, ptr %in, i64 16
  %four = load <4 x float>, ptr %next
  store <4 x float> %four, ptr %out
  %short = load i16, ptr addrspace(4) getelementptr (i16, ptr addrspace(4) @table, i64 3)
  %long = sext i16 %short to i32
  %slot = getelementptr inbounds i32, ptr addrspace(3) @tile, i32 %i
  store volatile i32 %long, ptr addrspace(3) %slot
  %old = atomicrmw umax ptr addrspace(3) @tile, i32 7 syncscope("block") monotonic
  %byte = trunc i32 %old to i8
  %last = getelementptr inbounds i8, ptr %out, i64 64
  store i8 %byte, ptr %last
  fence seq_cst
  ret void
}
