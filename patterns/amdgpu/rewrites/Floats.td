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

// Correctly rounded square roots. A small argument is scaled up to $x first, so that no step meets a denormal.
class SquareRoot<dag source, int least, int scale, list<dag> steps> : Lowered<source, [
  (set $is_tiny, (fcmp_olt $a, FP<"0x1p" # least>)),
  (set $x, (if_tiny $is_tiny, $a, FP<"0x1p" # scale>))] # steps # [
  (if_tiny $is_tiny, $result, FP<"0x1p" # !div(scale, -2)>)]>;
// $c - $a * $b, rounded once.
def residue : PatFrag<(ops node:$c, node:$a, node:$b), (fma (fneg node:$a), node:$b, node:$c)>;

def rough_sqrt : PatFrags<(ops node:$a), [(Where<fsqrt, 1, "mayApproximate", "the afn flag or --sqrt approx"> node:$a),
                                          (Where<fsqrt, 1, "mayBeLoose", "!fpmath of 2.5"> node:$a)]>;
def SQRT_F32_ROUGH : SquareRoot<(rough_sqrt f32:$a), -64, 64, [(set $result, (fsqrt_approx $x))]>;
// The estimate is within one ulp. Its product with a neighbour tells on which side of their midpoint the root lies.
def SQRT_F32 : SquareRoot<(fsqrt f32:$a), -64, 64, [
  (set $estimate, (fsqrt_approx $x)),
  (set $below, (bitconvert (i32 (add (bitconvert $estimate), -1)))),
  (set $lower, (select (fcmp_ole (residue $x, $below, $estimate), FP<"0">), $below, $estimate)),
  (set $above, (bitconvert (i32 (add (bitconvert $estimate), 1)))),
  (set $result, (select (fcmp_ogt (residue $x, $above, $estimate), FP<"0">), $above, $lower))]>;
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
  defm name#_QUIETING : Canonicalizing<Where<op, 2, "!hasNoNaNs", "no nnan flag">, op, maybe_signalling>;
  let AddedComplexity = 10 in foreach type = [f16, f32, f64] in
  let Predicates = [LacksFlushingMinMax, !if(!eq(type, f32), Flushes, FlushesOthers)] in
    defm name#_FLUSHING_#type : Canonicalizing<op, op, maybe_denormal, type>;
}
