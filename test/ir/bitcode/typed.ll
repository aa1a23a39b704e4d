; What LLVM wrote before opaque pointers, in forms that versions 6 to 14 all take.
target datalayout = "e-i64:64-v16:16-v32:32-n16:32:64"
target triple = "nvptx64-nvidia-cuda"

%node = type { i32, [2 x %node*], void (%node*)* }
%packed = type <{ i8, i64 }>
%0 = type { float, i32 }

@0 = private constant [3 x i8] c"a\22\00"
@head = addrspace(1) global %node { i32 -7, [2 x %node*] zeroinitializer, void (%node*)* @visit }, align 8
@bytes = global %packed <{ i8 1, i64 -9223372036854775808 }>
@doubles = internal addrspace(4) constant [2 x double] [double 0x7FF0000000000001, double -0.1]
@wide = weak global i128 -170141183460469231731687303715884105727
@long = global x86_fp80 0xK4000C90FDAA22168C235
@field = global i64* getelementptr inbounds (%packed, %packed* @bytes, i32 0, i32 1)
@choice = global i32 select (i1 icmp ult (i64 ptrtoint (%packed* @bytes to i64), i64 99), i32 1, i32 2)
@lane = global i32 extractelement (<2 x i32> <i32 1, i32 2>, i32 ptrtoint (i128* @wide to i32))
@tile = internal addrspace(3) global [8 x float] undef, align 16
@second = alias void (%node*), void (%node*)* @visit

declare i32 @printf(i8*, ...)

define void @visit(%node*) {
  ret void
}

define signext i8 @copy(%0* byval align 8 %pair, i16 zeroext %n) #0 {
entry:
  %slot = alloca %0, i32 2, align 16
  br label %first
second:
  %old = atomicrmw volatile umax i32* %count, i32 %wide acq_rel
  %cut = trunc i32 %old to i8
  ret i8 %cut
first:
  %count = getelementptr inbounds %0, %0* %slot, i32 1, i32 1
  %wide = zext i16 %n to i32
  br label %second
}

define void @kernel(%0* noalias readonly %in, <2 x float> %v) {
  %1 = bitcast %0* %in to float*
  %2 = load float, float* %1, align 4, !invariant.load !3
  %3 = fdiv fast float %2, 3.0
  %4 = fadd nnan nsz float %3, %2, !fpmath !2
  %5 = insertelement <2 x float> %v, float %4, i32 1
  %6 = shufflevector <2 x float> %5, <2 x float> <float 1.0, float 2.0>, <3 x i32> <i32 3, i32 undef, i32 0>
  %7 = fcmp ule <3 x float> %6, zeroinitializer
  %8 = extractelement <3 x i1> %7, i32 2
  %9 = call i8 @copy(%0* byval %in, i16 3)
  %10 = call i32 (i8*, ...) @printf(i8* getelementptr inbounds ([3 x i8], [3 x i8]* @0, i32 0, i32 0), i8 %9, double 1.5)
  %11 = call i32 asm sideeffect "mov.b32 $0, $1;", "=r,r"(i32 %10)
  %12 = cmpxchg i32* null, i32 %11, i32 1 seq_cst monotonic
  %13 = extractvalue { i32, i1 } %12, 0
  switch i32 %13, label %done [ i32 -1, label %loop ]
loop:
  %i = phi i32 [ 0, %0 ], [ %next, %loop ]
  %next = add nuw nsw i32 %i, 1
  store float %4, float addrspace(3)* getelementptr inbounds ([8 x float], [8 x float] addrspace(3)* @tile, i32 0, i32 1), align 4
  br i1 %8, label %loop, label %done, !llvm.loop !4
done:
  fence release
  ret void
}

attributes #0 = { noinline nounwind "target-cpu"="sm_70" }

!nvvm.annotations = !{!0}
!llvm.module.flags = !{!1}
!0 = !{void (%0*, <2 x float>)* @kernel, !"kernel", i32 1, !"maxntidx", i32 64}
!1 = !{i32 4, !"nvvm-reflect-ftz", i32 1}
!2 = !{float 2.5}
!3 = !{}
!4 = distinct !{!4, !5}
!5 = !{!"llvm.loop.unroll.disable"}
