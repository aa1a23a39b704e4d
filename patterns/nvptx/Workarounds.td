// Workarounds for right PTX that ptxas 13.0 gets wrong.

// It negates 16 bits in 32 and forgets to wrap the result, so that -32768 becomes +32768. It makes a negation of any
// subtraction from what it can show to be 0, such as the first turn of a loop that it has unrolled.
def NEG_i16 : Pat<(ineg i16:$a), (CVT_u16_u32 (NEG_i32_r (CVT_u32_u16 $a)))>;
def ABS_i16 : Pat<(abs i16:$a), (CVT_u16_u32 (ABS_i32_r (CVT_s32_s16 $a)))>;
defvar sub_from_unknown = Where<sub, 2, "!subtractsFromLoad", "a first operand that ptxas might find to be 0">;
def SUB_i16_wide : Pat<(sub_from_unknown i16:$a, i16:$b), (CVT_u16_u32 (SUB_i32_rr (CVT_u32_u16 $a), (CVT_u32_u16 $b)))>;

// From sm_90 on it does a min or max of 16 bits on two lanes, and answers a later comparison with the wrong lane's predicate.
multiclass Widened<SDNode operator, Instruction extend> {
  def _i16 : Pat<(operator i16:$a, i16:$b), (CVT_u16_u32 (!cast<Instruction>(NAME # "_i32_rr") (extend $a), (extend $b)))>;
}
defm MIN_S : Widened<smin, CVT_s32_s16>;
defm MIN_U : Widened<umin, CVT_u32_u16>;
defm MAX_S : Widened<smax, CVT_s32_s16>;
defm MAX_U : Widened<umax, CVT_u32_u16>;

// It turns max(min(x, 1.0), 0.0) into a saturation, which gives 0 for a NaN where 1 is right, and finds that min in
// a select too. A second test for NaN, which follows the min, parts it from any max.
multiclass AtMostOne<SDPatternOperator operator, Ty type, string min, list<Predicate> mode = []> {
  defvar selp = !cast<Instruction>("SELP_" # type.Name # "_ir");
  defvar isNaN = !cast<Instruction>("SETP_uno_" # type.Name # "_rr");
  let Predicates = mode, AddedComplexity = 1 in
    def "" : Pat<(operator type.VT:$a, fp_one:$b), (selp $b, (!cast<Instruction>(min) $a, $b), (isNaN $a, $a))>;
}

defvar min_of_any = Where<fminnum, 2, "!hasNoNaNs", "a value that may be NaN">;
// A clamp that takes its max first has no NaN left.
def CLAMP_HAS_NO_NAN : Rewrite<(min_of_any (fmaxnum:$max $a, fpimm:$low), fp_one:$b), (Flags<"nnan"> (inherit (fminnum $max, $b)))>,
                       When<[(fcmp_ord $low, $low)]>;
defm FMIN_f32_one : AtMostOne<min_of_any, F32, "FMIN_f32_ri", [KeepF32]>;
defm FMIN_f32_ftz_one : AtMostOne<min_of_any, F32, "FMIN_f32_ftz_ri", [FlushF32]>;
defm FMIN_f16_one : AtMostOne<min_of_any, F16, "FMIN_f16_rr", [KeepF16, SM<80>]>;
defm FMIN_f16_ftz_one : AtMostOne<min_of_any, F16, "FMIN_f16_ftz_rr", [FlushF16, SM<80>]>;
defm NVVM_MIN_f32_one : AtMostOne<NVVM<"fmin.f", F32, [F32, F32], [SDNPCommutative]>, F32, "FMIN_f32_ri", [FlushF32]>;
defm NVVM_MIN_f16_one
  : AtMostOne<NVVM<"fmin.f16", F16, [F16, F16], [SDNPCommutative]>, F16, "FMIN_f16_rr", [FlushF16, SM<80>]>;
defm NVVM_MIN_f32_ftz_one
  : AtMostOne<NVVM<"fmin.ftz.f", F32, [F32, F32], [SDNPCommutative]>, F32, "NVVM_MIN_f32_ftz_ri">;

// The lesser of two, or the second if the first is a NaN.
def lesser_or_second : PatFrags<(ops node:$a, node:$b), !listconcat(
  !foreach(compare, [fcmp_olt, fcmp_ole], (select (compare node:$a, node:$b), node:$a, node:$b)),
  !foreach(compare, [fcmp_ogt, fcmp_oge], (select (compare node:$b, node:$a), node:$a, node:$b)),
  !foreach(compare, [fcmp_ugt, fcmp_uge], (select (compare node:$a, node:$b), node:$b, node:$a)),
  !foreach(compare, [fcmp_ult, fcmp_ule], (select (compare node:$b, node:$a), node:$b, node:$a)))>;
defm SELECT_f32_one : AtMostOne<lesser_or_second, F32, "FMIN_f32_ri">;
defm SELECT_f16_one : AtMostOne<lesser_or_second, F16, "FMIN_f16_rr", [SM<80>]>;
