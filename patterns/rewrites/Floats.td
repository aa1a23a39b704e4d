// Floats. None of these changes a rounding, a zero's sign or whether a result is a NaN, unless a flag allows it.

def FNEG_FNEG : Rewrite<(fneg (fneg $a)), (COPY $a)>;
foreach op = [fneg, fabs] in def FABS_#!toupper(op # "") : Rewrite<(fabs (op $a)), (inherit (fabs $a))>;
// A subtraction flushes, and a negation doesn't.
let Conditions = [(keeps_denormals $a)] in {
  def FSUB_FROM_MINUS_ZERO : Rewrite<(fsub FP<"-0">, $a), (inherit (fneg $a))>;
  def FSUB_FROM_ZERO : Rewrite<(Where<fsub, 2, "hasNoSignedZeros", "the nsz flag"> FP<"0">, $a), (inherit (fneg $a))>;
}

// A power of two has an exact reciprocal; any other constant needs `arcp`. A denormal one doesn't fold, and so is left.
class ByReciprocal<SDPatternOperator divide, list<dag> conditions = []>
  : Rewrite<(divide $a, fpimm:$c), (inherit (fmul $a, (reciprocal $c)))>,
    When<conditions # [(fcmp_one (reciprocal $c), FP<"0">), (fcmp_olt (fabs (reciprocal $c)), FP<"inf">)]>;
def FDIV_POWER_OF_TWO : ByReciprocal<fdiv, [(icmp_uge (cttz (bitconvert $c)), (fraction_bits $c))]>;
def FDIV_CONSTANT : ByReciprocal<Where<fdiv, 2, "mayUseReciprocal", "the arcp flag">>;

// A double has over twice a float's digits, so to round one operation on floats through it changes nothing.
foreach op = [fadd, fsub, fmul, fdiv] in {
  defvar name = !toupper(op # "") # "_IN_FLOAT";
  defvar wide = (f64 (fpextend f32:$a));
  def name : Rewrite<(f32 (fpround (op wide, (fpextend f32:$b)))), (op $a, $b)>, When<[(keeps_denormals $a)]>;
  let Conditions = [(keeps_denormals $a), (fcmp_oeq (f64 (fpextend (f32 (fpround $c)))), $c)] in {
    def name#_CONSTANT : Rewrite<(f32 (fpround (op wide, fpimm:$c))), (op $a, (fpround $c))>;
    if !or(!eq(op, fsub), !eq(op, fdiv)) then
      def name#_FROM_CONSTANT : Rewrite<(f32 (fpround (op fpimm:$c, wide))), (op (fpround $c), $a)>;
  }
}

// `x > c ? x : c`, as in a ReLU, gives the bound for a NaN, and so does `maxnum`. Between zeros they agree only if the bound is the one that wins.
multiclass Bounded<SDNode extreme, SDPatternOperator beyond, SDPatternOperator within, string winning_sign> {
  let Conditions = [(legal (extreme $a, $c)), (keeps_denormals $a), (fcmp_ord $c, $c),
                    (or (fcmp_one $c, FP<"0">), (fcmp_oeq (fcopysign FP<"1">, $c), FP<winning_sign>))] in {
    def "" : Rewrite<(select (beyond $a, fpimm:$c), $a, $c), (extreme $a, $c)>;
    def _INVERTED : Rewrite<(select (within $a, fpimm:$c), $c, $a), (extreme $a, $c)>;
  }
}
defm SELECT_AT_LEAST : Bounded<fmaxnum, fcmp_ogt, fcmp_ule, "1">;
defm SELECT_AT_MOST : Bounded<fminnum, fcmp_olt, fcmp_uge, "-1">;
