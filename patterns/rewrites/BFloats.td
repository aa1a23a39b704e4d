// bfloat where a target lacks it. It is the high half of an f32, and each of these rounds once.

def BFLOAT_TO_F32 : Fallback<(f32 (fpextend bf16:$a)), (bitconvert (i32 (shl (zext (i16 (bitconvert $a))), 16)))>;
// The carry rounds to even. It could make a number of a NaN, which is made quiet instead.
def BFLOAT_FROM_F32 : FallbackSteps<(bf16 (fpround f32:$a)), [
  (set $bits, (i32 (bitconvert $a))),
  (set $rounded, (add (add $bits, (and (srl $bits, 16), 1)), 0x7fff)),
  (bitconvert (i16 (trunc (srl (select (fcmp_uno $a, $a), (or $bits, 0x400000), $rounded), 16))))]>;
def BFLOAT_TO_F64 : ExtendThroughSingle<bf16>;
def BFLOAT_FROM_F64 : RoundThroughSingle<bf16>;

foreach op = [fp_to_sint, fp_to_uint, fp_to_sint_sat, fp_to_uint_sat] in
  def BFLOAT_#!toupper(op # "") : Fallback<(op bf16:$a), (op (f32 (fpextend $a)))>;

// An integer that f32 might round keeps 16 bits of its magnitude, the last of which is set if any below it was.
multiclass FromInteger<SDNode op, dag size> {
  defvar is_exact = (icmp_ule (bit_width $a), 24);
  def _SHORT : Fallback<(bf16 (op $a)), (fpround (f32 (op $a))), [is_exact, (icmp_ugt (bit_width $a), 1)]>;
  def _LONG : FallbackSteps<(bf16 (op $a)), [
    (set $dropped, (srl (srl -1, (ctlz (or size, 1))), 16)),
    (fpround (f32 (op (and (or $a, (add (and $a, $dropped), $dropped)), (not $dropped)))))], [(not is_exact)]>;
}
defm BFLOAT_FROM_SIGNED : FromInteger<sint_to_fp, (abs $a)>;
defm BFLOAT_FROM_UNSIGNED : FromInteger<uint_to_fp, (COPY $a)>;

// An f32 sum can land wrongly on a tie only if the product is the tie and the addend is tiny. $rest has the sign of what
// was lost then, and the sum is moved to its odd neighbour on that side.
def BFLOAT_FMA : RewriteSteps<(fma bf16:$a, $b, $c), [
  (set $x, (f32 (fpextend $a))),
  (set $y, (f32 (fpextend $b))),
  (set $z, (f32 (fpextend $c))),
  (set $sum, (fma $x, $y, $z)),
  (set $rest, (fadd (fma $x, $y, (fneg $sum)), $z)),
  (set $bits, (i32 (bitconvert $sum))),
  (set $odd, (or (add $bits, (sra (xor $bits, (bitconvert $rest)), 31)), 1)),
  (fpround (f32 (bitconvert (select (fcmp_one $rest, FP<"0">), $odd, $bits))))]>, InPhases<["expand"]>;
