// Floats of legal IR.

def if_tiny : PatFrag<(ops node:$is_tiny, node:$a, node:$by), (select node:$is_tiny, (fmul node:$a, node:$by), $a)>;

// The f32 approximations flush denormals whatever the mode. Where a kernel keeps them, tiny values are scaled round that.
class KeepingDenormals<SDNode op, string limit, SDNode before, string up, SDNode after, string down> : Lowered<(op f32:$a), [
  (set $is_tiny, (fcmp_olt $a, FP<limit>)),
  (set $result, (op (select $is_tiny, (before $a, FP<up>), $a))),
  (select $is_tiny, (after $result, FP<down>), $result)]>, Requires<[Keeps32]>;
def EXP2_OF_TINY : KeepingDenormals<fexp2_approx, "-126", fadd, "64", fmul, "0x1p-64">;
def LOG2_OF_TINY : KeepingDenormals<flog2_approx, "0x1p-126", fmul, "0x1p32", fsub, "32">;
def SQRT_OF_TINY : KeepingDenormals<fsqrt_approx, "0x1p-126", fmul, "0x1p32", fmul, "0x1p-16">;
def RSQRT_OF_TINY : KeepingDenormals<frsqrt_approx, "0x1p-126", fmul, "0x1p32", fmul, "0x1p16">;

// They are within one ulp, which is as good as a library's exp2 and log2. With afn, linking makes them rougher still.
class ByHardware<SDNode op, list<dag> steps>
  : RewriteSteps<(Where<op, 1, "!mayApproximate", "no afn flag"> f32:$a), steps>, InPhases<["expand"]>;
def EXP2_F32 : ByHardware<fexp2, [(fexp2_approx $a)]>;
def LOG2_F32 : ByHardware<flog2, [(flog2_approx $a)]>;
// Both parts of ln 2 are positive, so that an infinity stays one.
def LOG_F32 : ByHardware<flog, [
  (set $binary, (flog2_approx $a)),
  (fma $binary, FP<"0.693147122859954833984375">, (fmul $binary, FP<"5.769999047543285e-8">))]>;
// e^a is 2^p (1 + t), where t = a - p ln 2 is what rounding p lost. Out of range, that product may be a NaN, and 2^p is right.
def EXP_F32 : ByHardware<fexp, [
  (set $p, (fmul $a, FP<"1.4426950408889634">)),
  (set $t, (fma $p, FP<"1.904654299957768e-9">, (fma $p, FP<"-0.693147182464599609375">, $a))),
  (set $rough, (fexp2_approx $p)),
  (set $result, (fma $rough, $t, $rough)),
  (select (fcmp_uno $result, $result), $rough, $result)]>;

foreach type = [f32, f64] in
  def FREXP_F#type.Size : Rewrite<(int_frexp type:$a), (pair (int_amdgcn_frexp_mant $a), (sext_or_trunc (i32 (int_amdgcn_frexp_exp $a))))>,
                          InPhases<["alias"]> { let AddedComplexity = 1; }

// A float holds any half that is scaled, or else is as far out of range as the half would be.
let Phases = ["expand"], AddedComplexity = 1 in {
  def LDEXP_F16 : Rewrite<(int_ldexp f16:$a, $n), (fpround (f32 (int_ldexp (f32 (fpextend $a)), $n)))>;
  def LDEXP_BY_SHORT : Rewrite<(int_ldexp f32:$a, $n), (int_ldexp $a, (i32 (sext $n)))>;
}

// Quotients that need not round correctly. Value numbering lets those of one divisor share its reciprocal.
def rough_reciprocal : PatFrag<(ops node:$a), (rough_quotient FP<"1">, node:$a)>;
def not_one : Such<"!isOne", "a value other than 1.0">;
let AddedComplexity = 10 in
  def FDIV_APPROXIMATE : Lowered<(approximate_quotient (not_one f32:$a), $b), [(inherit (fmul $a, (rough_reciprocal $b)))]>;
def exact_quotient : Where<fdiv, 2, "!mayApproximate", "no afn flag">;
// Within 2.5 ulp. The significands' quotient can be neither denormal nor too large.
def loose_quotient : Where<exact_quotient, 2, "mayBeLoose", "!fpmath of 2.5 or --div full">;
defvar OfDivisor = (rough_reciprocal (int_amdgcn_frexp_mant $b));
defvar DivisorExponent = (i32 (int_amdgcn_frexp_exp $b));
def FDIV_LOOSE : Lowered<(loose_quotient f32:$a, $b), [
  (int_ldexp (fmul (int_amdgcn_frexp_mant $a), OfDivisor), (sub (int_amdgcn_frexp_exp $a), DivisorExponent))]>;
def RECIPROCAL_LOOSE : Lowered<(loose_quotient (f32 fp_one), $b), [(int_ldexp OfDivisor, (ineg DivisorExponent))]>;

// Quotients of halves. One is a tie between two halves or is 2^-23 of itself from any, so a step of Newton's on the floats
// settles it, and a reciprocal needs none. The error is a NaN or 0 in all the special cases, where the estimate is right.
let Phases = ["expand"] in {
  def RECIPROCAL_F16 : Rewrite<(exact_quotient (f16 fp_one), $b), (fpround (rough_reciprocal (f32 (fpextend $b))))>;
  def FDIV_F16 : RewriteSteps<(exact_quotient f16:$a, $b), [
    (set $dividend, (f32 (fpextend $a))),
    (set $divisor, (f32 (fpextend $b))),
    (set $inverse, (rough_reciprocal $divisor)),
    (set $estimate, (fmul $dividend, $inverse)),
    (set $error, (fma (fneg $estimate), $divisor, $dividend)),
    (fpround (select (fcmp_one $error, FP<"0">), (fma $error, $inverse, $estimate), $estimate))]>;
}

def approximate_root : Where<fsqrt, 1, "mayApproximate", "the afn flag or --sqrt approx">;
def RSQRT_APPROXIMATE : Rewrite<(approximate_quotient f32:$a, (approximate_root $b)), (inherit (fmul $a, (frsqrt_approx $b)))>;

// Conversions of 64-bit integers. Below the top 32 bits, it matters only whether any is set.
def U64_TO_F32 : RewriteSteps<(f32 (uint_to_fp i64:$a)), [
  (set $zeros, (ctlz (high_word $a))),
  (set $top, (shl $a, (widened $zeros))),
  (int_ldexp (uint_to_fp (or (high_word $top), (umin (low_word $top), 1))), (sub 32, $zeros))]>, InPhases<["expand"]>;
foreach sign = ["s", "u"] in {
  defvar from_integer = !cast<SDNode>(sign # "int_to_fp");
  def !toupper(sign)#64_TO_F64 : Rewrite<(f64 (from_integer i64:$a)),
    (fma (from_integer (high_word $a)), FP<"0x1p32">, (uint_to_fp (low_word $a)))>, InPhases<["expand"]>;
}
// Every step is exact. For a negative float the low word would need more digits than f32 has.
class ToWords<SDNode to_integer, ValueType type> : RewriteSteps<(i64 (to_integer type:$a)), [
  (set $whole, (ftrunc $a)),
  (set $high, (ffloor (fmul $whole, FP<"0x1p-32">))),
  (joined (i32 (fp_to_uint (fma $high, FP<"-0x1p32">, $whole))), (i32 (to_integer $high)))]>, InPhases<["expand"]>;
def F32_TO_U64 : ToWords<fp_to_uint, f32>;
def F64_TO_U64 : ToWords<fp_to_uint, f64>;
def F64_TO_S64 : ToWords<fp_to_sint, f64>;
def F32_TO_S64 : RewriteSteps<(i64 (fp_to_sint f32:$a)), [
  (set $sign, (i32 (sra (bitconvert $a), 31))),
  (sub (xor (fp_to_uint (fabs $a)), (joined $sign, $sign)), (joined $sign, $sign))]>, InPhases<["expand"]>;

// Correctly rounded square roots. A small argument is scaled up to $x first, so that no step meets a denormal.
class SquareRoot<dag source, int least, int scale, list<dag> steps> : Lowered<source, [
  (set $is_tiny, (fcmp_olt $a, FP<"0x1p" # least>)),
  (set $x, (if_tiny $is_tiny, $a, FP<"0x1p" # scale>))] # steps # [
  (if_tiny $is_tiny, $result, FP<"0x1p" # !div(scale, -2)>)]>;
// $c - $a * $b, rounded once.
def residue : PatFrag<(ops node:$c, node:$a, node:$b), (fma (fneg node:$a), node:$b, node:$c)>;

def rough_sqrt : PatFrags<(ops node:$a), [(approximate_root node:$a),
                                          (Where<fsqrt, 1, "mayBeLoose", "!fpmath of 2.5"> node:$a)]>;
def SQRT_F32_ROUGH : SquareRoot<(rough_sqrt f32:$a), -64, 64, [(set $result, (fsqrt_approx $x))]>;
def SQRT_OF_HALF_ROUGH : Lowered<(rough_sqrt (f32 (fpextend:$x f16:$a))), [(fsqrt_approx $x)]>;
// The estimate is within one ulp. Its product with a neighbour tells on which side of their midpoint the root lies.
defvar NearestRoot = [
  (set $estimate, (fsqrt_approx $x)),
  (set $below, (bitconvert (i32 (add (bitconvert $estimate), -1)))),
  (set $lower, (select (fcmp_ole (residue $x, $below, $estimate), FP<"0">), $below, $estimate)),
  (set $above, (bitconvert (i32 (add (bitconvert $estimate), 1)))),
  (set $result, (select (fcmp_ogt (residue $x, $above, $estimate), FP<"0">), $above, $lower))];
def SQRT_F32 : SquareRoot<(fsqrt f32:$a), -64, 64, NearestRoot>;
def SQRT_OF_HALF : Lowered<(Where<Where<fsqrt, 1, "!mayApproximate", "no afn flag">, 1, "!mayBeLoose", "no !fpmath"> (f32 (fpextend:$x f16:$a))),
                           NearestRoot # [(COPY $result)]>;
// One step of Goldschmidt's on the root and half its reciprocal, then two of Newton's. -0, +0 and +infinity are their own roots.
def SQRT_F64 : SquareRoot<(fsqrt f64:$a), -767, 256, [
  (set $estimate, (frsqrt_approx $x)),
  (set $rough, (fmul $estimate, $x)),
  (set $rough_slope, (fmul $estimate, FP<"0.5">)),
  (set $error, (residue FP<"0.5">, $rough_slope, $rough)),
  (set $slope, (fma $rough_slope, $error, $rough_slope)),
  (set $r0, (fma $rough, $error, $rough)),
  (set $r1, (fma (residue $x, $r0, $r0), $slope, $r0)),
  (set $r2, (fma (residue $x, $r1, $r1), $slope, $r1)),
  (set $result, (select (IsFPClass<608> $x), $x, $r2))]>;

// In IEEE mode a signalling NaN would win against a number. And gfx803's min and max don't flush.
multiclass Canonicalizing<SDPatternOperator taken, SDNode op, SDPatternOperator unfit, ValueType type = untyped> {
  defvar a = (unfit type:$a);
  defvar b = (unfit type:$b);
  def _BOTH : Lowered<(taken a, b), [(inherit (op (fcanonicalize $a), (fcanonicalize $b)))]>;
  def _ONE : Lowered<(taken a, $b), [(inherit (op (fcanonicalize $a), $b))]>;
}
def maybe_signalling : Such<"!isQuiet", "a value that may be a signalling NaN">;
def maybe_denormal : Such<"!isFlushed", "a value that may be denormal">;
foreach op = [fminnum, fmaxnum] in {
  defvar name = !toupper(op # "");
  let Predicates = [HasIeeeMode] in
  defm name#_QUIETING : Canonicalizing<Where<op, 2, "!hasNoNaNs", "no nnan flag">, op, maybe_signalling>;
  let AddedComplexity = 10 in foreach type = [f16, f32, f64] in
  let Predicates = [LacksFlushingMinMax, !if(!eq(type, f32), Flushes, FlushesOthers)] in
    defm name#_FLUSHING_#type : Canonicalizing<op, op, maybe_denormal, type>;
}
