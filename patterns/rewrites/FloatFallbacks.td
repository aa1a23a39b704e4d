// Float operations that a target lacks, written with simpler ones. Each gives the exact result.

def FSUB_BY_FNEG : Fallback<(fsub $a, $b), (inherit (fadd $a, (fneg $b)))>;
def FMULADD_BY_FADD : Rewrite<(fmuladd $a, $b, $c), (Flags<"contract"> (inherit (fadd (Flags<"contract"> (inherit (fmul $a, $b))), $c)))>,
                      InPhases<["expand"]>;
def CANONICALIZE_BY_FMUL : Fallback<(fcanonicalize $a), (fmul $a, FP<"1">)>;

// These keep a NaN's bits.
def magnitude : PatFrag<(ops node:$a), (and (bitconvert node:$a), (srl -1, 1))>;
defvar SignBit = (not (srl -1, 1));
def FNEG_BY_BITS : Fallback<(fneg $a), (bitconvert (xor (bitconvert $a), SignBit))>;
def FABS_BY_BITS : Fallback<(fabs $a), (bitconvert (magnitude $a))>;
def COPYSIGN_BY_BITS : FallbackSteps<(fcopysign $a, $b), [
  (set $sign, (and (bitconvert $b), SignBit)),
  (bitconvert (or (magnitude $a), $sign))]>;
// Both lanes of a pair at once.
defvar PairBits = (i32 (bitconvert $a));
defvar PairSize = (and PairBits, 0x7fff7fff);
let Phases = ["expand"], Conditions = [(legal PairBits)] in foreach type = [v2f16, v2bf16] in {
  def FNEG_BY_BITS_#type : Rewrite<(fneg type:$a), (bitconvert (xor PairBits, 0x80008000))>;
  def FABS_BY_BITS_#type : Rewrite<(fabs type:$a), (bitconvert PairSize)>;
  def COPYSIGN_BY_BITS_#type : Rewrite<(fcopysign type:$a, $b), (bitconvert (or PairSize, (and (i32 (bitconvert $b)), 0x80008000)))>;
}

// The classes that one comparison of the magnitude with infinity tells: NaN, infinite and finite, and their opposites.
class ByInfinity<int mask, SDNode compare> : Fallback<(IsFPClass<mask> $a), (compare (fabs $a), FP<"inf">)>;
def IS_NAN : ByInfinity<3, fcmp_uno>;
def IS_NOT_NAN : ByInfinity<1020, fcmp_ord>;
def IS_INFINITE : ByInfinity<516, fcmp_oeq>;
def IS_NOT_INFINITE : ByInfinity<507, fcmp_une>;
def IS_FINITE : ByInfinity<504, fcmp_olt>;
def IS_NOT_FINITE : ByInfinity<519, fcmp_ueq>;

// Equal values differ at most in a zero's sign, and -0 is the lesser. A flag spares the test that it makes needless.
multiclass Extremes<SDNode number, SDNode strict, SDNode wins, SDNode join> {
  defvar either_zero = "hasNoSignedZeros";
  defvar tied = (bitconvert (join (bitconvert $a), (bitconvert $b)));
  defvar chosen = (select (or (wins $a, $b), (fcmp_uno $b, $b)), $a, $b);
  // A select wouldn't flush.
  defvar may_select = [(not (flushes_denormals $a))];
  def NUM_NSZ : Fallback<(Where<number, 2, either_zero, "the nsz flag"> $a, $b), chosen, may_select>;
  def NUM : FallbackSteps<(number $a, $b), [(set $chosen, chosen), (set $tied, tied), (select (fcmp_oeq $a, $b), $tied, $chosen)], may_select>;

  defvar ordered = (Flags<"nnan"> (inherit (number $a, $b)));
  defvar no_nans = (Where<strict, 2, "hasNoNaNs", "the nnan flag"> $a, $b);
  defvar or_nan = (select (fcmp_uno $a, $b), FP<"nan">, ordered);
  def IMUM_NNAN : Fallback<no_nans, ordered>;
  def IMUM : Fallback<(strict $a, $b), or_nan>;
  // Where the target has the other kind at this type, that is better than a wider type's.
  let Phases = ["expand"], Conditions = [(legal (number $a, $b))] in {
    def IMUM_NNAN_IN_PLACE : Rewrite<no_nans, ordered>;
    def IMUM_IN_PLACE : Rewrite<(strict $a, $b), or_nan>;
  }
}
defm MIN : Extremes<fminnum, fminimum, fcmp_olt, or>;
defm MAX : Extremes<fmaxnum, fmaximum, fcmp_ogt, and>;

// The nearest integer, moved if it is on the wrong side.
class ByNearest<SDNode op, SDNode isPast, string step> : FallbackSteps<(op $a), [
  (set $nearest, (frint $a)),
  (set $moved, (fadd $nearest, FP<step>)),
  (fcopysign (select (isPast $nearest, $a), $moved, $nearest), $a)]>;
def FLOOR_BY_RINT : ByNearest<ffloor, fcmp_ogt, "-1">;
def CEIL_BY_RINT : ByNearest<fceil, fcmp_olt, "1">;
def FTRUNC_BY_FLOOR : Fallback<(ftrunc $a), (fcopysign (ffloor (fabs $a)), $a)>;
// From $whole up floats have no fraction, so adding it rounds.
def RINT_BY_FADD : FallbackSteps<(frint $a), [
  (set $whole, (two_to_the (fraction_bits $a))),
  (set $rounded, (fsub (fadd (fabs $a), $whole), $whole)),
  (select (fcmp_olt (fabs $a), $whole), (fcopysign $rounded, $a), $a)]>;
def ROUND_BY_FTRUNC : FallbackSteps<(fround $a), [
  (set $whole, (ftrunc $a)),
  (select (fcmp_oge (fabs (fsub $a, $whole)), FP<"0.5">), (fadd $whole, (fcopysign FP<"1">, $a)), $whole)]>;

// With a power of two from 1 up, no step rounds but to a quotient that is cut to 0 anyway.
def FREM_POWER_OF_TWO : Fallback<(frem $a, fpimm:$c), (fcopysign (fsub $a, (fmul (ftrunc (fmul $a, (reciprocal $c))), $c)), $a), [
  (icmp_uge (cttz (bitconvert $c)), (fraction_bits $c)), (fcmp_oge $c, FP<"1">), (fcmp_ogt (reciprocal $c), FP<"0">)]>;

// Between the short floats and f64, by way of f32. An inexact f32 is moved to its odd neighbour, which leaves the second rounding on
// the right side of every tie.
class ExtendThroughSingle<ValueType short> : Fallback<(f64 (fpextend short:$a)), (fpextend (f32 (fpextend $a)))>;
class RoundThroughSingle<ValueType short> : FallbackSteps<(short (fpround f64:$a)), [
  (set $middle, (f32 (fpround $a))),
  (set $back, (fpextend $middle)),
  (set $exact, (fabs $a)),
  (set $rounded, (fabs $back)),
  (set $below, (i32 (add (bitconvert $middle), (sext (fcmp_ogt $rounded, $exact))))),
  (fpround (f32 (bitconvert (or $below, (zext (fcmp_one $rounded, $exact))))))]>;
def FPEXT_THROUGH_F32 : ExtendThroughSingle<f16>;
def FPTRUNC_THROUGH_F32 : RoundThroughSingle<f16>;
