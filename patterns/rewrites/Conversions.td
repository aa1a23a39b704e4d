// Conversions between integers and floats that a target lacks. Each rounds once, and the first rule that applies is the cheapest.

defvar Registers = [i8, i16, i32, i64];

// To floats.
def SITOFP_TRUTH : Fallback<(sint_to_fp i1:$a), (select $a, FP<"-1">, FP<"0">)>;
def UITOFP_TRUTH : Fallback<(uint_to_fp i1:$a), (select $a, FP<"1">, FP<"0">)>;

// A wider signed integer holds the unsigned values too.
class FromWider<SDNode op, SDNode way, ValueType wide>
  : FallbackSteps<(op $a), [(set $result, (way (wide (!if(!eq(op, sint_to_fp), sext, zext) $a))))], [(legal $result)]>;
foreach wide = Registers in {
  def SITOFP_FROM_#wide.Size : FromWider<sint_to_fp, sint_to_fp, wide>;
  def UITOFP_FROM_#wide.Size : FromWider<uint_to_fp, uint_to_fp, wide>;
  def UITOFP_FROM_SIGNED_#wide.Size : FromWider<uint_to_fp, sint_to_fp, wide>;
}

// Whatever f32 would round is past f16's range anyway.
def SITOFP_THROUGH_F32 : Fallback<(f16 (sint_to_fp $a)), (fpround (f32 (sint_to_fp $a)))>;
def UITOFP_THROUGH_F32 : Fallback<(f16 (uint_to_fp $a)), (fpround (f32 (uint_to_fp $a)))>;

defvar IsPastWord = (icmp_ugt (bit_width $a), 32);
def SITOFP_BY_UITOFP : FallbackSteps<(sint_to_fp $a), [
  (set $size, (uint_to_fp (abs $a))),
  (select (icmp_slt $a, 0), (fneg $size), $size)], [IsPastWord]>;
def UITOFP_BY_HALVES : FallbackSteps<(f64 (uint_to_fp $a)), [
  (set $wide, (i64 (zext_or_trunc $a))),
  (set $high, (uint_to_fp (i32 (trunc (srl $wide, 32))))),
  (set $low, (uint_to_fp (i32 (trunc $wide)))),
  (fadd (fmul $high, FP<"0x1p32">), $low)], [IsPastWord, (icmp_ule (bit_width $a), 64)]>;

// As many top bits as the float is wide are converted, with the lowest set if any below it is, and that is scaled.
class ByTopBits<ValueType float, ValueType top> : FallbackSteps<(float (uint_to_fp $a)), [
  (set $dropped, (i32 (smax (sub (sub (bit_width $a), top.Size), (zext_or_trunc (ctlz $a))), 0))),
  (set $is_inexact, (icmp_ult (zext_or_trunc (cttz $a)), $dropped)),
  (set $rounded, (uint_to_fp (top (or (trunc (srl $a, (zext $dropped))), (zext $is_inexact))))),
  (set $biased, (add (umin $dropped, (exponent_bias $root)), (exponent_bias $root))),
  (fmul $rounded, (bitconvert (top (shl (zext_or_trunc $biased), (fraction_bits $root)))))]>;
def UITOFP_F32_BY_TOP_BITS : ByTopBits<f32, i32>;
def UITOFP_F64_BY_TOP_BITS : ByTopBits<f64, i64>;

// To integers.
class ToWider<SDNode op, SDNode way, ValueType wide>
  : FallbackSteps<(op $a), [(set $wide, (wide (way $a))), (trunc $wide)], [(legal $wide)]>;
foreach wide = Registers in {
  def FPTOSI_TO_#wide.Size : ToWider<fp_to_sint, fp_to_sint, wide>;
  def FPTOUI_TO_#wide.Size : ToWider<fp_to_uint, fp_to_uint, wide>;
  def FPTOUI_TO_SIGNED_#wide.Size : ToWider<fp_to_uint, fp_to_sint, wide>;
}

multiclass FromHalf<SDNode op> {
  def _IN_32 : Fallback<(op f16:$a), (sext (i32 (fp_to_sint $a)))>;
  def _THROUGH_F32 : Fallback<(op f16:$a), (op (f32 (fpextend $a)))>;
}
defm FPTOSI_HALF : FromHalf<fp_to_sint>;
defm FPTOUI_HALF : FromHalf<fp_to_uint>;

// Sets $size to the magnitude: the significand, moved right or left by the exponent.
def as_shift_of : PatFrag<(ops node:$n, node:$like), (zext_or_trunc (i32 (smin (smax node:$n, 0), (top_bit node:$like))))>;
defvar WholePart = [
  (set $bits, (magnitude $a)),
  (set $field, (i32 (zext_or_trunc (srl $bits, (fraction_bits $a))))),
  (set $one, (shl 1, (fraction_bits $a))),
  (set $significand, (or (and $bits, (sub $one, 1)), $one)),
  (set $places, (sub $field, (add (exponent_bias $a), (fraction_bits $a)))),
  (set $size, (shl (zext_or_trunc (srl $significand, (as_shift_of (ineg $places), $a))), (as_shift_of $places, $root)))];
def FPTOUI_BY_BITS : FallbackSteps<(fp_to_uint $a), WholePart>;
def FPTOSI_BY_BITS : FallbackSteps<(fp_to_sint $a), WholePart # [(select (icmp_slt (bitconvert $a), 0), (ineg $size), $size)]>;

// Saturating.
foreach wide = Registers in {
  defvar end = (wide (shl 1, (top_bit $root)));
  def FPTOSI_SAT_TO_#wide.Size : FallbackSteps<(fp_to_sint_sat $a), [
    (set $wide, (wide (fp_to_sint_sat $a))),
    (trunc (smax (smin $wide, (sub end, 1)), (ineg end)))], [(legal $wide)]>;
  def FPTOUI_SAT_TO_#wide.Size : FallbackSteps<(fp_to_uint_sat $a), [
    (set $wide, (wide (fp_to_uint_sat $a))),
    (trunc (umin $wide, (sub (shl end, 1), 1)))], [(legal $wide)]>;
}

// A power of two is exact, or else infinite and so past every finite value.
class BySelect<SDNode op, SDNode plain, dag high, dag low, dag most> : FallbackSteps<(op $a), [
  (set $capped, (select (fcmp_oge $a, high), most, (plain $a))),
  (set $clamped, (select (fcmp_ole $a, low), (not most), $capped)),
  (select (fcmp_uno $a, $a), 0, $clamped)]>;
defvar SignedEnd = (two_to_the (top_bit $root));
def FPTOSI_SAT_BY_SELECT : BySelect<fp_to_sint_sat, fp_to_sint, SignedEnd, (fneg SignedEnd), (srl -1, 1)>;
def FPTOUI_SAT_BY_SELECT : BySelect<fp_to_uint_sat, fp_to_uint, (two_to_the (bit_width $root)), (COPY FP<"0">), (COPY -1)>;
