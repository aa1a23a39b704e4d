; What LLVM 23 added to bitcode.
target datalayout = "e-p6:32:32-i64:64-i128:128-i256:256-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

define void @bytes(ptr %p, b64 %b, i32 %i) denormal_fpenv(preservesign) nooutline {
  %q = bitcast b64 %b to ptr
  store b32 -7, ptr %q
  store <2 x b8> <b8 1, b8 2>, ptr %p
  store b128 -77777777777777777777777, ptr %p
  store <2 x float> splat (float 7.0), ptr %p
  store <2 x i32> splat (i32 -7), ptr %p
  %both = atomicrmw elementwise fadd ptr %p, <2 x float> zeroinitializer monotonic, align 8
  %most = atomicrmw volatile fmaximumnum ptr %p, float 1.0 monotonic
  %least = atomicrmw fminimumnum ptr %p, float 1.0 monotonic
  %u = uitofp nneg i32 %i to float
  %v = uitofp nnan i32 %i to float
  ret void
}

define void @mixed() denormal_fpenv(positivezero|dynamic, float: preservesign|ieee) flatten {
  ret void
}

define void @floats() denormal_fpenv(float: preservesign) noipa prefalign(16) {
  ret void
}
