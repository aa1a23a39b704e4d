// Integer operations that a target lacks, written with simpler ones.

// On i1 they are logic. A divisor of 0 and a shift by 1 give poison, so those have one case each. Signed, true is the lesser.
class OnTruths<SDNode op, dag result, int count = op.TypeProfile.NumOperands>
  : Rewrite<!dag(op, !listsplat(i1, count), OperandNames[!range(count)]), result>, InPhases<["expand"]>;
foreach op = [add, sub, icmp_ne] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (xor $a, $b)>;
foreach op = [mul, umin, smax] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (and $a, $b)>;
foreach op = [umax, smin] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (or $a, $b)>;
foreach op = [udiv, sdiv, shl, srl, sra, abs, ctpop, bitreverse, fshl] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (COPY $a)>;
foreach op = [urem, srem] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (COPY 0)>;
foreach op = [ctlz, cttz] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (not $a)>;
def FSHR_AS_LOGIC : OnTruths<fshr, (COPY $b)>;
def ICMP_EQ_AS_LOGIC : OnTruths<icmp_eq, (not (xor $a, $b))>;
foreach op = [icmp_slt, icmp_ugt] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (and $a, (not $b))>;
foreach op = [icmp_sgt, icmp_ult] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (and $b, (not $a))>;
foreach op = [icmp_sge, icmp_ule] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (not (and $a, (not $b)))>;
foreach op = [icmp_sle, icmp_uge] in def !toupper(op # "")#_AS_LOGIC : OnTruths<op, (not (and $b, (not $a)))>;
let Phases = ["expand"] in {
  def SELECT_TRUE_AS_LOGIC : Rewrite<(select $c, -1, i1:$b), (or $c, $b)>;
  def SELECT_OR_TRUE_AS_LOGIC : Rewrite<(select $c, i1:$a, -1), (or (not $c), $a)>;
  def SELECT_AS_LOGIC : Rewrite<(select $c, i1:$a, $b), (or (and $c, $a), (and (not $c), $b))>;
}

// The rest are for a type at which no wider register has the operation, and that isn't cut into words for it.
class Fallback<dag source, dag result, list<dag> conditions = []> : Rewrite<source, result>, InPhases<["fallback"]>, When<conditions>;
class FallbackSteps<dag source, list<dag> steps, list<dag> conditions = []>
  : RewriteSteps<source, steps>, InPhases<["fallback"]>, When<conditions>;

foreach names = [["smin", "slt"], ["smax", "sgt"], ["umin", "ult"], ["umax", "ugt"]] in
  def !toupper(names[0])#_BY_SELECT : Fallback<(!cast<SDNode>(names[0]) $a, $b), (select (!cast<SDNode>("icmp_" # names[1]) $a, $b), $a, $b)>;
def ABS_BY_SELECT : Fallback<(abs $a), (select (icmp_slt $a, 0), (ineg $a), $a)>;
def SCMP_BY_SELECT : Fallback<(scmp $a, $b), (select (icmp_slt $a, $b), -1, (zext (icmp_sgt $a, $b)))>;
def UCMP_BY_SELECT : Fallback<(ucmp $a, $b), (select (icmp_ult $a, $b), -1, (zext (icmp_ugt $a, $b)))>;

// High products.
def MULHS_BY_MULHU : FallbackSteps<(mulhs $a, $b), [
  (set $excess, (add (and (sign_of $a), $b), (and (sign_of $b), $a))),
  (sub (mulhu $a, $b), $excess)]>;
def low_half : PatFrag<(ops node:$a), (and node:$a, (srl -1, (srl (bit_width $a), 1)))>;
def high_half : PatFrag<(ops node:$a), (srl node:$a, (srl (bit_width $a), 1))>;
def MULHU_BY_HALVES : FallbackSteps<(mulhu $a, $b), [
  (set $first, (add (mul (high_half $a), (low_half $b)), (high_half (mul (low_half $a), (low_half $b))))),
  (add (add (mul (high_half $a), (high_half $b)), (high_half $first)),
       (high_half (add (mul (low_half $a), (high_half $b)), (low_half $first))))],
  [(icmp_eq (and (bit_width $a), 1), 0)]>;

// Funnel shifts. The other value moves in two steps, since an amount of 0 would shift it by the whole width.
multiclass Funnel<SDNode op, SDNode toward, SDNode back, dag kept, dag other> {
  defvar part = (urem $n, (bit_width $a));
  defvar isPowerOfTwo = (icmp_eq (ctpop (bit_width $a)), 1);
  defvar hasTwoBits = (icmp_ugt (bit_width $a), 1);
  defvar low = (and (i32 (zext_or_trunc $n)), (top_bit $a));
  defvar left = !if(!eq(op, fshl), part, (sub (bit_width $a), part));
  defvar moved = (toward kept, (zext_or_trunc $amount));
  defvar joined = (or moved, (back (back other, 1), (zext_or_trunc (sub (top_bit $a), $amount))));
  def _BY_NONE : Fallback<(op $a, $b, imm:$n), kept, [(icmp_eq part, 0)]>;
  def _BY_CONSTANT : Fallback<(op $a, $b, imm:$n), (or (shl $a, left), (srl $b, (sub (bit_width $a), left))),
                              [(icmp_ne part, 0)]>;
  def _ROTATING : FallbackSteps<(op $a, $a, $n), [
    (set $amount, low),
    (or (toward $a, (zext_or_trunc $amount)),
        (back $a, (zext_or_trunc (and (ineg (i32 (zext_or_trunc $n))), (top_bit $a)))))], [isPowerOfTwo]>;
  def _BY_SHIFTS : FallbackSteps<(op $a, $b, $n), [(set $amount, low), joined], [isPowerOfTwo, hasTwoBits]>;
  def _BY_REMAINDER : FallbackSteps<(op $a, $b, $n), [(set $amount, (i32 (zext_or_trunc part))), joined], [hasTwoBits]>;
}
defm FSHL : Funnel<fshl, shl, srl, (COPY $a), (COPY $b)>;
defm FSHR : Funnel<fshr, srl, shl, (COPY $b), (COPY $a)>;

// A result as it wraps, and whether the true one differs from that.
class Checked<SDNode op, dag overflows> {
  list<dag> Steps = [(set $result, (op $a, $b)), (set $overflows, overflows)];
}
def sadd_checked : Checked<add, (xor (icmp_slt $result, $a), (icmp_slt $b, 0))>;
def ssub_checked : Checked<sub, (xor (icmp_sgt $result, $a), (icmp_slt $b, 0))>;
def uadd_checked : Checked<add, (icmp_ult $result, $a)>;
def usub_checked : Checked<sub, (icmp_ult $a, $b)>;
def smul_checked : Checked<mul, (icmp_ne (mulhs $a, $b), (sign_of $result))>;
def umul_checked : Checked<mul, (icmp_ne (mulhu $a, $b), 0)>;
def sshl_checked : Checked<shl, (icmp_ne (sra $result, $b), $a)>;
def ushl_checked : Checked<shl, (icmp_ne (srl $result, $b), $a)>;

foreach name = ["sadd", "ssub", "uadd", "usub", "smul", "umul"] in
  def !toupper(name)#_OVERFLOW : FallbackSteps<(!cast<SDNode>(name # "o") $a, $b),
                                               !cast<Checked>(name # "_checked").Steps # [(pair $result, $overflows)]>;

// In a register with a bit to spare the true result fits, and needs only clamping.
foreach op = [add, sub] in foreach wide = [i8, i16, i32] in
  def S#!toupper(op # "")#_SAT_IN_#wide.Size : FallbackSteps<(!cast<SDNode>("s" # op # "sat") $a, $b), [
    (set $end, (wide (shl 1, (top_bit $a)))),
    (trunc (smax (smin (op (sext $a), (sext $b)), (sub $end, 1)), (ineg $end)))], [(legal (smin (wide 0), 0))]>;
foreach wide = [i16, i32] in
  def UADD_SAT_IN_#wide.Size : FallbackSteps<(uaddsat $a, $b), [
    (trunc (umin (add (wide (zext $a)), (zext $b)), (sub (shl 1, (bit_width $a)), 1)))], [(legal (umin (wide 0), 0))]>;
// A signed result passes the end on the side of its first operand.
foreach name = ["sadd", "ssub", "sshl", "ushl"] in
  def !toupper(name)#_SAT : FallbackSteps<(!cast<SDNode>(name # "sat") $a, $b), !cast<Checked>(name # "_checked").Steps #
    [(select $overflows, !if(!eq(name, "ushl"), (COPY -1), (xor (sign_of $a), (srl -1, 1))), $result)]>;
def UADD_SAT : Fallback<(uaddsat $a, $b), (add (umin $a, (not $b)), $b)>;
def USUB_SAT : Fallback<(usubsat $a, $b), (sub (umax $a, $b), $b)>;

// Counts and reversals. Each step works on the two halves of every group of twice `size` bits.
class Halves<int size> {
  dag Mask = (udiv -1, (add (shl 1, size), 1));
  dag High = (and (srl node:$a, size), Mask);
  dag Low = (and node:$a, Mask);
  PatFrag Summed = PatFrag<(ops node:$a), (add Low, High)>;
  PatFrag Swapped = PatFrag<(ops node:$a), (or (shl Low, size), High)>;
  PatFrag Smeared = PatFrag<(ops node:$a), (or node:$a, (srl node:$a, size))>;
}
foreach type = [i8, i16, i32] in {
  defvar sizes = !filter(size, [1, 2, 4, 8, 16], !lt(size, type.Size));
  def CTPOP_#type.Size : Fallback<(ctpop type:$a), !foldl((COPY $a), sizes, value, size, (Halves<size>.Summed value))>;
  def BITREVERSE_#type.Size : Fallback<(bitreverse type:$a), !foldl((COPY $a), sizes, value, size, (Halves<size>.Swapped value))>;
  def CTLZ_#type.Size : Fallback<(ctlz type:$a), (ctpop (not !foldl((COPY $a), sizes, value, size, (Halves<size>.Smeared value))))>;
}
def BSWAP_16 : Fallback<(bswap i16:$a), (Halves<8>.Swapped $a)>;
def BSWAP_32 : Fallback<(bswap i32:$a), (Halves<16>.Swapped (Halves<8>.Swapped $a))>;
def CTTZ_BY_CTPOP : Fallback<(cttz $a), (ctpop (and (not $a), (add $a, -1)))>;
