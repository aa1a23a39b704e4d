// Division and remainder without a divide: by shifts and high multiplies for a constant, and in 32 bits where that holds both.

let AddedComplexity = 30 in {
  def SDIV_NON_NEGATIVE : Rewrite<(sdiv (non_negative $a), (non_negative $b)), (inherit (udiv $a, $b))>;
  def SREM_NON_NEGATIVE : Rewrite<(srem (non_negative $a), (non_negative $b)), (inherit (urem $a, $b))>;
}

// Powers of two. Adding 2^n - 1 to a negative value makes a shift round it toward zero.
def toward_zero : PatFrag<(ops node:$a, node:$n), (add node:$a, (srl (sign_of $a), (sub (bit_width $a), node:$n)))>;
def halfway_to_zero : PatFrag<(ops node:$a), (add node:$a, (srl $a, (top_bit $a)))>;
defvar IsPositive = (icmp_sgt $c, 0);
defvar IsAboveOne = (and IsPositive, (icmp_ne $c, 1));
let AddedComplexity = 20 in {
  def UDIV_POWER_OF_TWO : Rewrite<(udiv $a, power_of_two:$c), (srl $a, (cttz $c))>;
  def UREM_POWER_OF_TWO : Rewrite<(urem $a, power_of_two:$c), (and $a, (sub $c, 1))>;
  def SDIV_ONE : Rewrite<(sdiv $a, 1), (COPY $a)>;
  def SDIV_MINUS_ONE : Rewrite<(sdiv $a, -1), (ineg $a)>;
  foreach divisor = [1, -1] in def SREM_#!if(!eq(divisor, 1), "", "MINUS_")#ONE : Rewrite<(srem $a, divisor), (COPY 0)>;
  let AddedComplexity = 22 in
    def SDIV_EXACT : Rewrite<(Where<sdiv, 2, "isExact", "the exact flag"> $a, power_of_two:$c), (sra $a, (cttz $c))>, When<[IsPositive]>;
  def SDIV_TWO : Rewrite<(sdiv $a, 2), (sra (halfway_to_zero $a), 1)>;
  def SREM_TWO : Rewrite<(srem $a, 2), (sub $a, (and (halfway_to_zero $a), -2))>;
  def SDIV_POWER_OF_TWO : Rewrite<(sdiv $a, power_of_two:$c), (sra (toward_zero $a, (cttz $c)), (cttz $c))>, When<[IsAboveOne]>;
  def SDIV_LOWEST : Rewrite<(sdiv $a, power_of_two:$c), (zext (icmp_eq $a, $c))>, When<[(icmp_slt $c, 0)]>;
  def SREM_POWER_OF_TWO : Rewrite<(srem $a, power_of_two:$c), (sub $a, (and (toward_zero $a, (cttz $c)), (ineg $c)))>,
                          When<[(icmp_ne $c, 1)]>;
  def SDIV_NEGATIVE : Rewrite<(sdiv $a, imm:$c), (ineg (inherit (sdiv $a, (ineg $c))))>, When<[(icmp_sgt (ineg $c), 0)]>;
  def SREM_NEGATIVE : Rewrite<(srem $a, imm:$c), (srem $a, (ineg $c))>, When<[(icmp_sgt (ineg $c), 0)]>;
}

// Other widths.
defvar IsNotZero = (icmp_ne $c, 0);
let AddedComplexity = 15, Phases = ["simplify", "expand"] in foreach op = [udiv, urem] in
  def !toupper(op # "")#_FITS_32
    : Rewrite<(op (Unsigned<32> $a), (Unsigned<32> $b)), (zext (inherit (op (i32 (trunc $a)), (trunc $b))))>;
let AddedComplexity = 5 in foreach op = [udiv, urem, sdiv, srem] in {
  defvar extend = !if(!or(!eq(op, sdiv), !eq(op, srem)), sext, zext);
  def !toupper(op # "")#_IN_32 : Rewrite<(op $a, imm:$c), (trunc (inherit (op (i32 (extend $a)), (extend $c))))>, When<[IsNotZero]>;
  if !or(!eq(op, udiv), !eq(op, sdiv)) then
    def !toupper(op # "")#_IN_64 : Rewrite<(op $a, imm:$c), (trunc (op (i64 (extend $a)), (extend $c)))>,
                                   When<[IsNotZero, (icmp_ugt (bit_width $a), 32)]>;
}

// A multiplier is 2^(bits + shift) / divisor rounded up, for the least shift at which its error is too small to reach the
// next quotient. It may need one bit more than the type has. With `twos`, both operands are without the divisor's low zeros.
class Magic<string sign, bit twos = false, string argument = "(" # !cast<int>(twos) # ")"> {
  SDNodeXForm Multiplier = SDNodeXForm<node, sign # "divMultiplier" # argument>;
  SDNodeXForm Shift = SDNodeXForm<node, sign # "divShift" # argument>;
  SDNodeXForm Overflows = SDNodeXForm<node, sign # "divOverflows" # argument>;
}
defvar UnsignedMagic = Magic<"u">;
defvar EvenMagic = Magic<"u", true>;
defvar SignedMagic = Magic<"s">;

class ByConstant<SDNode op, list<dag> steps, list<dag> conditions = []>
  : RewriteSteps<(op $a, imm:$c), steps>, When<[IsNotZero, (icmp_ule (bit_width $a), 64)] # conditions>;

def UREM_CONSTANT : ByConstant<urem, [(sub $a, (mul (udiv $a, $c), $c))]>;
def SREM_CONSTANT : ByConstant<srem, [(sub $a, (mul (sdiv $a, $c), $c))]>;
def UDIV_LARGE : ByConstant<udiv, [(zext (icmp_uge $a, $c))], [(icmp_slt $c, 0)]>;
def UDIV_CONSTANT : ByConstant<udiv, [(srl (mulhu $a, (UnsignedMagic.Multiplier $root)), (UnsignedMagic.Shift $root))],
                               [IsPositive, (not (UnsignedMagic.Overflows $root))]>;
def UDIV_EVEN : ByConstant<udiv, [(srl (mulhu (srl $a, (cttz $c)), (EvenMagic.Multiplier $root)), (EvenMagic.Shift $root))],
                           [IsPositive, (icmp_eq (and $c, 1), 0), (not (EvenMagic.Overflows $root))]>;
// The multiplier's top bit adds the dividend itself, and halving the difference keeps that sum in range.
def UDIV_ODD : ByConstant<udiv, [
  (set $high, (mulhu $a, (UnsignedMagic.Multiplier $root))),
  (srl (add (srl (sub $a, $high), 1), $high), (sub (UnsignedMagic.Shift $root), 1))],
  [IsAboveOne, (UnsignedMagic.Overflows $root)]>;

// To multiply by the inverse of an odd divisor takes its multiples, and nothing else, to the lowest numbers. Turning the
// product right then makes it large if it lacks one of the divisor's twos. A signed range is first moved to start at zero.
// Each of Newton's steps doubles the right bits of the inverse, of which an odd number itself has three.
defvar Inverted = [(set $twos, (cttz $c)), (set $odd, (srl $c, $twos)), (set $inverse0, (COPY $odd))] # !foreach(step, !range(5),
  !con(!dag(set, [?], ["inverse" # !add(step, 1)]),
       (set (mul !dag(COPY, [?], ["inverse" # step]), (sub 2, (mul $odd, !dag(COPY, [?], ["inverse" # step])))))));
foreach isSigned = [false, true] in foreach holds = [true, false] in {
  defvar remainder = (!if(isSigned, srem, urem) $a, imm:$c);
  defvar product = (mul $a, $inverse5);
  def !if(isSigned, "S", "U")#REM_#!if(holds, "IS", "IS_NOT")#_ZERO : RewriteSteps<(!if(holds, icmp_eq, icmp_ne) remainder, 0),
    Inverted # !if(isSigned,
      [(set $most, (udiv (srl (or $c, -1), 1), $c)), (set $moved, (add product, (shl $most, $twos))), (set $last, (shl $most, 1))],
      [(set $moved, product), (set $last, (udiv -1, $c))]) #
    [(!if(holds, icmp_ule, icmp_ugt) (fshr $moved, $moved, $twos), $last)]>,
    When<[IsPositive, (icmp_ne (and $c, (sub $c, 1)), 0), (icmp_uge (bit_width $a), 32), (icmp_ule (bit_width $a), 64)]>;
}

class SignedByConstant<dag high, dag condition>
  : ByConstant<sdiv, [(set $high, high), (add (sra $high, (SignedMagic.Shift $root)), (srl $high, (top_bit $a)))],
               [IsAboveOne, condition]>;
defvar SignedHigh = (mulhs $a, (SignedMagic.Multiplier $root));
def SDIV_LARGE_MULTIPLIER : SignedByConstant<(add SignedHigh, $a), (SignedMagic.Overflows $root)>;
def SDIV_CONSTANT : SignedByConstant<SignedHigh, (not (SignedMagic.Overflows $root))>;
