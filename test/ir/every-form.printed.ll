target datalayout = "e-p6:32:32-i64:64-i128:128-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda11.8"

%hidden = type opaque
%struct = type { { i32, float }, { i32, float }, { i32, float }, { i32, float }, <{ i8, i64 }>, <{ i8, i64 }>, [2 x { i32, float }], <4 x half>, { ptr, [0 x i8] } }

@__unnamed_0 = internal constant [5 x i8] c"a\22\5C\FF\00", align 1
@table = internal addrspace(4) constant [3 x i64] [i64 -1, i64 9223372036854775807, i64 4294967296], align 16
@floats = addrspace(1) global [4 x float] [float 0x7FF4000000000000, float -0.0, float 0x3FB99999A0000000, float 10000000000.0]
@halves = global <2 x half> <half 0xH7C01, half 0xH3E00>
@doubles = weak global { double, double } { double 0x7FF0000000000001, double 5.0e-324 }
@wide = global i200 -803469022129495137770981046170581301261101496891396417650688
@tile = internal addrspace(3) global [64 x { i32, float }] undef, align 16
@dynamic = external addrspace(3) global [0 x i8]
@unknown = external global %hidden
@maybe = extern_weak global i32
@nested = externally_initialized global %struct zeroinitializer, section "data", align 16
@bytes = global <{ i8, i64 }> <{ i8 1, i64 ptrtoint (ptr @nested to i64) }>, align 8
@"odd name\0A" = global [2 x ptr] [ptr getelementptr inbounds (i8, ptr @nested, i64 8), ptr addrspacecast (ptr addrspace(1) @floats to ptr)]
@distance = global i64 sub (i64 ptrtoint (ptr @bytes to i64), i64 ptrtoint (ptr @nested to i64))
@foreign = global { bfloat, fp128 } { bfloat 0xR3F80, fp128 0xL00000000000000003FFF000000000000 }
@other = alias [4 x i8], ptr @integers
@llvm.compiler.used = appending global [2 x ptr] [ptr addrspacecast (ptr addrspace(4) @table to ptr), ptr @shared], section "llvm.metadata"

declare signext i8 @narrow(i16 zeroext, ptr byval({ i32, float }) align 8)

declare i32 @printf(ptr, ...)

declare i32 @personality(...)

define linkonce_odr void @shared() noinline {
0:
  ret void
}

define i32 @integers(i32 %a, i32 %b) {
0:
  %1 = add nuw nsw i32 %a, -1
  %2 = sub i32 %1, %b
  %3 = mul nsw i32 %2, 3
  %4 = udiv exact i32 %3, %a
  %5 = sdiv i32 %4, %a
  %6 = urem i32 %5, %a
  %7 = srem i32 %6, %a
  %8 = and i32 %7, 255
  %9 = or disjoint i32 %8, 256
  %10 = xor i32 %9, undef
  %11 = shl nuw i32 %10, 1
  %12 = lshr i32 %11, 1
  %13 = ashr exact i32 %12, 1
  %less = icmp ult i32 %13, %b
  %pick = select i1 %less, i32 %13, i32 undef
  %frozen = freeze i32 %pick
  %abs = call i32 @llvm.abs.i32(i32 %frozen, i1 false)
  %count = call i32 @llvm.ctlz.i32(i32 %abs, i1 false)
  %turn = call i32 @llvm.fshl.i32(i32 %count, i32 %a, i32 %b)
  %both = call { i32, i1 } @llvm.smul.with.overflow.i32(i32 %turn, i32 %b)
  %low = extractvalue { i32, i1 } %both, 0
  %high = call i32 @llvm.nvvm.mulhi.ui(i32 %low, i32 %b)
  %order = call i8 @llvm.scmp.i8.i32(i32 %high, i32 %b)
  %result = sext i8 %order to i32
  ret i32 %result
}

define double @reals(float %x, half %h) alwaysinline "denormal-fp-math-f32"="preserve-sign,preserve-sign" "target-cpu"="sm_80" {
0:
  %sum = fadd fast float %x, 1.0
  %quotient = fdiv arcp contract float %sum, %x, !fpmath !{float 2.5}
  %rest = frem float %quotient, 2.5
  %negated = fneg nnan float %rest
  %fused = call contract float @llvm.fmuladd.f32(float %negated, float %x, float %x)
  %fast = call float @llvm.nvvm.ex2.approx.f32(float %fused)
  %rounded = call float @llvm.nvvm.add.rz.f(float %fast, float %x)
  %odd = call i1 @llvm.is.fpclass.f32(float %rounded, i32 519)
  %unordered = fcmp nsz uno float %x, %rounded
  %whole = call i16 @llvm.fptosi.sat.i16.f32(float %x)
  %back = uitofp nneg i16 %whole to double
  %widened = fpext half %h to double
  %result = select ninf i1 %odd, double %back, double %widened
  ret double %result
}

define <2 x i16> @vectors(<4 x i16> %v, i32 %i, [2 x { i32, float }] %pairs, <2 x float> %f, ptr %p) {
0:
  %lane = extractelement <4 x i16> %v, i32 %i
  %changed = insertelement <4 x i16> splat (i16 7), i16 %lane, i64 1
  %mixed = shufflevector <4 x i16> %changed, <4 x i16> <i16 1, i16 undef, i16 3, i16 4>, <2 x i32> <i32 7, i32 poison>
  %total = call i16 @llvm.vector.reduce.add.v4i16(<4 x i16> %v)
  %ordered = call float @llvm.vector.reduce.fadd.v2f32(float -0.0, <2 x float> %f)
  %updated = insertvalue [2 x { i32, float }] %pairs, float %ordered, 1, 1
  %bits = bitcast <2 x float> %f to i64
  %cut = trunc nuw i64 %bits to i33
  %pointers = getelementptr i32, ptr %p, <2 x i16> %mixed
  %same = icmp eq <2 x ptr> %pointers, zeroinitializer
  %result = select <2 x i1> %same, <2 x i16> %mixed, <2 x i16> zeroinitializer
  ret <2 x i16> %result
}

define ptx_kernel void @memory(ptr noalias readonly %in, ptr addrspace(1) align 16 %out, ptr byval(%struct) %copy) "nvvm.maxntid"="64,2" {
entry:
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  %slot = alloca [4 x { i32, float }], align 8
  %grown = alloca i8, i32 %id, align 1
  %field = getelementptr inbounds nuw [64 x { i32, float }], ptr addrspace(3) @tile, i32 0, i32 %id, i32 1
  %generic = addrspacecast ptr addrspace(3) %field to ptr
  %value = load i32, ptr %in, align 2, !invariant.load !{}
  %fresh = load atomic volatile i32, ptr %generic syncscope("block") acquire, align 4
  store volatile i32 %value, ptr addrspace(1) %out, align 4
  store atomic i32 %fresh, ptr inttoptr (i64 4096 to ptr) release, align 4
  %old = atomicrmw fadd ptr addrspace(3) %field, float 1.0 syncscope("device") monotonic, align 4
  %swap = cmpxchg volatile ptr addrspace(1) %out, i64 0, i64 1 acq_rel acquire, align 8
  fence syncscope("singlethread") seq_cst
  call void @llvm.memcpy.p0.p0.i64(ptr align 8 %slot, ptr align 4 %copy, i64 32, i1 false)
  call void @llvm.memset.p1.i32(ptr addrspace(1) align 1 %out, i8 0, i32 %id, i1 true)
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %t0 = bitcast float %old to i32
  %t1 = call i32 @llvm.nvvm.shfl.sync.bfly.i32(i32 -1, i32 %t0, i32 1, i32 31)
  %other = bitcast i32 %t1 to float
  %votes = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 true)
  %small = call signext i8 @narrow(i16 zeroext 3, ptr byval({ i32, float }) align 8 %slot)
  %far = call i32 %in(i32 1)
  %aliased = call i32 @integers(i32 1, i32 2)
  %two = call { i32, i32 } asm sideeffect "mov.b32 $0, $2;\0A\09mov.b32 $1, %laneid;", "=r,=r,r"(i32 %id)
  %printed = call i32 (ptr, ...) @printf(ptr @__unnamed_0)
  %texel = call { float, float, float, float } @llvm.nvvm.tex.unified.1d.v4f32.s32(i64 0, i32 %id)
  switch i32 %id, label %done [ i32 0, label %loop i32 -1, label %loop i32 7, label %stop ]

loop:
  %turns = phi i32 [ 0, %entry ], [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %turns, 1
  %again = icmp slt i32 %next, %id
  br i1 %again, label %loop, label %done

stop:
  call void @llvm.trap()
  unreachable

done:
  ret void
}

declare i32 @llvm.abs.i32(i32, i1)
declare i32 @llvm.ctlz.i32(i32, i1)
declare i32 @llvm.fshl.i32(i32, i32, i32)
declare { i32, i1 } @llvm.smul.with.overflow.i32(i32, i32)
declare i32 @llvm.nvvm.mulhi.ui(i32, i32)
declare i8 @llvm.scmp.i8.i32(i32, i32)
declare float @llvm.fmuladd.f32(float, float, float)
declare float @llvm.nvvm.ex2.approx.f32(float)
declare float @llvm.nvvm.add.rz.f(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
declare i16 @llvm.fptosi.sat.i16.f32(float)
declare i16 @llvm.vector.reduce.add.v4i16(<4 x i16>)
declare float @llvm.vector.reduce.fadd.v2f32(float, <2 x float>)
declare i32 @llvm.nvvm.read.ptx.sreg.tid.y()
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p1.i32(ptr addrspace(1), i8, i32, i1)
declare void @llvm.nvvm.barrier.cta.sync.aligned.all(i32)
declare i32 @llvm.nvvm.shfl.sync.bfly.i32(i32, i32, i32, i32)
declare i32 @llvm.nvvm.vote.ballot.sync(i32, i1)
declare { float, float, float, float } @llvm.nvvm.tex.unified.1d.v4f32.s32(i64, i32)
declare void @llvm.trap()

!llvm.module.flags = !{!0}
!0 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
