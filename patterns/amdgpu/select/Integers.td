// 32-bit integers. Division is expanded before selection, by rewrites.

multiclass Binary<SDPatternOperator operator, Instruction s, Instruction v, list<ValueType> types = [i32]> {
  foreach type = types in {
    def : ScalarPat<(operator type:$a, type:$b), (s $a, $b)>;
    def : Pat<(operator type:$a, type:$b), (v $a, $b)>;
  }
}

// The vector unit takes the amount first.
multiclass Shift<SDPatternOperator operator, Instruction s, Instruction v, ValueType type = i32> {
  def : ScalarPat<(operator type:$a, type:$b), (s $a, $b)>;
  def : Pat<(operator type:$a, type:$b), (v $b, $a)>;
}

// What is above a 16-bit value may be anything, so the operations that look only downwards serve it too.
defm : Binary<and, S_AND_B32, V_AND_B32_e64, [i16, i32, v2i16]>;
defm : Binary<or, S_OR_B32, V_OR_B32_e64, [i16, i32, v2i16]>;
defm : Binary<xor, S_XOR_B32, V_XOR_B32_e64, [i16, i32, v2i16]>;
defm : Binary<smin, S_MIN_I32, V_MIN_I32_e64>;
defm : Binary<smax, S_MAX_I32, V_MAX_I32_e64>;
defm : Binary<umin, S_MIN_U32, V_MIN_U32_e64>;
defm : Binary<umax, S_MAX_U32, V_MAX_U32_e64>;
defm : Binary<mul, S_MUL_I32, V_MUL_LO_U32_e64>;
defm : Binary<mul, S_MUL_I32, V_MUL_U32_U24_e64, [i16]>;
foreach type = [i16, i32] in defm : Shift<shl, S_LSHL_B32, V_LSHLREV_B32_e64, type>;
defm : Shift<srl, S_LSHR_B32, V_LSHRREV_B32_e64>;
defm : Shift<sra, S_ASHR_I32, V_ASHRREV_I32_e64>;

foreach type = [i16, i32] in {
  def : ScalarPat<(add type:$a, type:$b), (S_ADD_I32 $a, $b)>;
  def : ScalarPat<(sub type:$a, type:$b), (S_SUB_I32 $a, $b)>;
}
def : ScalarPat<(abs i32:$a), (S_ABS_I32 $a)>;

// On gfx803 every sum has a carry.
multiclass Sums<Instruction plus, Instruction minus> {
  foreach type = [i16, i32] in {
    def : Pat<(add type:$a, type:$b), (plus $a, $b)>;
    def : Pat<(sub type:$a, type:$b), (minus $a, $b)>;
  }
  def : Pat<(abs i32:$a), (V_MAX_I32_e64 $a, (minus 0, $a))>;
}
let Predicates = [HasCarrylessAdd] in defm : Sums<V_ADD_U32_e64, V_SUB_U32_e64>;
let Predicates = [LacksCarrylessAdd] in defm : Sums<V_ADD_CO_U32_e64, V_SUB_CO_U32_e64>;

foreach sign = ["U", "I"] in {
  defvar high = !if(!eq(sign, "U"), mulhu, mulhs);
  defvar short = !if(!eq(sign, "U"), Unsigned<24>, Signed<24>);
  defvar product = (mul (short i32:$a), (short i32:$b));
  defvar suffix = "_" # sign # "32_" # sign # "24";
  def : ScalarPat<(high i32:$a, i32:$b), (!cast<Instruction>("S_MUL_HI_" # sign # "32") $a, $b)>, Requires<[HasScalarMulHigh]>;
  def : Pat<(high i32:$a, i32:$b), (E64<"V_MUL_HI_" # sign # "32">.Is $a, $b)>;
  // These run four times as fast as a whole multiply.
  def : Pat<product, (E64<"V_MUL" # suffix>.Is $a, $b)>;
  def : Pat<(add (fusible product), i32:$c), (E64<"V_MAD" # suffix>.Is $a, $b, $c)>;
}

class Saturates<string name, Instruction instruction>
  : Pat<(IntNode<name # ".sat", 2> i32:$a, i32:$b), (instruction $a, $b, (With<"clamp"> 1))>, Requires<[HasCarrylessAdd]>;
def : Saturates<"uadd", V_ADD_U32_e64>;
def : Saturates<"usub", V_SUB_U32_e64>;
def : Saturates<"sadd", V_ADD_I32_e64>;
def : Saturates<"ssub", V_SUB_I32_e64>;

// Two operations in one instruction.
class Fused<SDPatternOperator inner, SDPatternOperator outer, Instruction instruction, ValueType type = i32>
  : Pat<(outer (fusible (inner type:$a, type:$b)), type:$c), (instruction $a, $b, $c)>;

def : Fused<smin, smin, V_MIN3_I32_e64>;
def : Fused<smax, smax, V_MAX3_I32_e64>;
def : Fused<umin, umin, V_MIN3_U32_e64>;
def : Fused<umax, umax, V_MAX3_U32_e64>;
let Predicates = [HasMixedExtremes] in {
  def : Fused<smin, smax, V_MINMAX_I32_e64>;
  def : Fused<smax, smin, V_MAXMIN_I32_e64>;
  def : Fused<umin, umax, V_MINMAX_U32_e64>;
  def : Fused<umax, umin, V_MAXMIN_U32_e64>;
}
let Predicates = [HasFusedIntegers] in {
  def : Fused<shl, add, V_LSHL_ADD_U32_e64>;
  def : Fused<add, add, V_ADD3_U32_e64>;
  def : Fused<xor, add, V_XAD_U32_e64>;
  def : Fused<add, shl, V_ADD_LSHL_U32_e64>;
  def : Fused<shl, or, V_LSHL_OR_B32_e64>;
  def : Fused<and, or, V_AND_OR_B32_e64>;
  def : Fused<or, or, V_OR3_B32_e64>;
  def V_ADD3_16 : Fused<add, add, V_ADD3_U32_e64, i16>;
  def V_LSHL_OR_16 : Fused<shl, or, V_LSHL_OR_B32_e64, i16>;
  def V_AND_OR_16 : Fused<and, or, V_AND_OR_B32_e64, i16>;
  def V_OR3_16 : Fused<or, or, V_OR3_B32_e64, i16>;
}
let Description = "to be one more than a power of two" in def past_power_of_two : ImmLeaf<i32, "isPastPowerOfTwo">;
def top_bit_set : SDNodeXForm<imm, "topBit">;
def V_MUL_by_shift : Pat<(mul i32:$a, past_power_of_two:$n), (V_LSHL_ADD_U32_e64 $a, (top_bit_set $n), $a)>, Requires<[HasFusedIntegers]>;
def : Fused<xor, xor, V_XOR3_B32_e64>, Requires<[HasXor3]>;

def V_COUNT : Pat<(add i32:$a, (fusible (select i1:$c, 1, 0))), (V_ADDC_U32_e64 0, $a, $c)>;
def V_COUNT_DOWN : Pat<(add i32:$a, (fusible (select i1:$c, -1, 0))), (V_SUBB_U32_e64 $a, 0, $c)>;
def V_DISTANCE : Pat<(select (fusible (icmp_ugt i32:$a, i32:$b)), (fusible (sub $a, $b)), (fusible (sub $b, $a))), (V_SAD_U32_e64 $a, $b, 0)>;

// The bits of $a where $m has ones, and elsewhere those of $b.
def bit_choice : PatFrags<(ops node:$m, node:$a, node:$b), [
  (or (and node:$m, node:$a), (and (not node:$m), node:$b)),
  (xor (and (xor node:$a, node:$b), node:$m), node:$b)]>;
def : Pat<(bit_choice i32:$m, i32:$a, i32:$b), (V_BFI_B32_e64 $m, $a, $b)>;
def : Pat<(and (fusible (not i32:$m)), i32:$b), (V_BFI_B32_e64 $m, 0, $b)>;
def : Pat<(or (fusible (not i32:$m)), i32:$a), (V_BFI_B32_e64 $m, $a, -1)>;
def : ScalarPat<(and i32:$a, (not i32:$b)), (S_ANDN2_B32 $a, $b)>;

// A shift reads only the low five bits of its amount.
defvar MaskedAmount = (and i32:$n, 31);
foreach names = [["shl", "LSHL", "B32"], ["srl", "LSHR", "B32"], ["sra", "ASHR", "I32"]] in {
  defvar shift = (!cast<SDNode>(names[0]) i32:$a, MaskedAmount);
  def S_#names[1]#_masked : ScalarPat<shift, (!cast<Instruction>("S_" # names[1] # "_" # names[2]) $a, $n)>;
  def V_#names[1]#_masked : Pat<shift, (E64<"V_" # names[1] # "REV_" # names[2]>.Is $n, $a)>;
}

// Bit fields.
def signed_field : Such<"isSignedField", "a shift right that is no shorter than the shift left">;
def field_start : SDNodeXForm<sra, "fieldStart">;
def field_length : SDNodeXForm<sra, "fieldLength">;
def : Pat<(and (fusible (srl i32:$a, i32:$start)), low_mask:$mask), (V_BFE_U32_e64 $a, $start, (bit_length $mask))>;
def V_LOW_BITS : Pat<(and i32:$a, (fusible (not (fusible (shl -1, i32:$n))))), (V_BFE_U32_e64 $a, 0, $n)>;
def V_SPREAD_BIT : Pat<(ineg (fusible (and i32:$a, 1))), (V_BFE_I32_e64 $a, 0, 1)>;
def V_FIELD_16 : Pat<(and (i16 (trunc (fusible (srl i32:$a, i32:$start)))), low_mask:$mask), (V_BFE_U32_e64 $a, $start, (bit_length $mask))>;
def : Pat<(signed_field (sra:$field (shl i32:$a, imm), imm)), (V_BFE_I32_e64 $a, (field_start $field), (field_length $field))>;

def scalar_field : SDNodeXForm<sra, "scalarField">;
def S_SIGNED_FIELD : ScalarPat<(signed_field (sra:$field (shl i32:$a, imm), imm)), (S_BFE_I32 $a, (scalar_field $field))>;

// Counts. Both units give -1 where they find no bit.
def : ScalarPat<(ctlz i32:$a), (S_MIN_U32 (S_FLBIT_I32_B32 $a), 32)>;
def : ScalarPat<(cttz i32:$a), (S_MIN_U32 (S_FF1_I32_B32 $a), 32)>;
def : ScalarPat<(ctpop i32:$a), (S_BCNT1_I32_B32 $a)>;
def : ScalarPat<(bitreverse i32:$a), (S_BREV_B32 $a)>;
def : Pat<(ctlz i32:$a), (V_MIN_U32_e64 32, (V_FFBH_U32_e64 $a))>;
def : Pat<(cttz i32:$a), (V_MIN_U32_e64 32, (V_FFBL_B32_e64 $a))>;
def V_FIRST_BIT : Pat<(select (icmp_eq i32:$a, 0), -1, (cttz $a)), (V_FFBL_B32_e64 $a)>;
def V_FIRST_BIT_from_1 : Pat<(select (icmp_eq i32:$a, 0), 0, (add (cttz $a), 1)), (V_ADD_U32_e64 1, (V_FFBL_B32_e64 $a))>, Requires<[HasCarrylessAdd]>;
def : Pat<(ctpop i32:$a), (V_BCNT_U32_B32_e64 $a, 0)>;
def : Pat<(add (fusible (ctpop i32:$a)), i32:$b), (V_BCNT_U32_B32_e64 $a, $b)>;
def : Pat<(bitreverse i32:$a), (V_BFREV_B32_e64 $a)>;
def : Pat<(bswap i32:$a), (V_PERM_B32_e64 0, $a, 0x00010203)>;

// The machine has only the funnel shift to the right. One to the left by 0 is not one to the right by 32.
let Description = "to be from 1 to 31" in def inner_amount : ImmLeaf<i32, "isInnerAmount">;
def other_way : SDNodeXForm<imm, "otherWay">;
def : Pat<(fshr i32:$a, i32:$b, i32:$n), (V_ALIGNBIT_B32_e64 $a, $b, $n)>;
def : Pat<(fshl i32:$a, i32:$b, inner_amount:$n), (V_ALIGNBIT_B32_e64 $a, $b, (other_way $n))>;
def V_ROTATE_LEFT : Pat<(fshl i32:$a, $a, i32:$n), (V_ALIGNBIT_B32_e64 $a, $a, (V_SUB_U32_e64 0, $n))>, Requires<[HasCarrylessAdd]>;
def : Pat<(fshl i32:$a, i32:$b, i32:$n),
          (V_ALIGNBIT_B32_e64 (V_LSHRREV_B32_e64 1, $a), (V_ALIGNBIT_B32_e64 $a, $b, 1), (V_NOT_B32_e64 $n))>;

// A bit that is spread over the word is a mask.
defvar TestedBit = (fusible (and i32:$a, power_of_two:$m));
defvar IfBitSet = (V_AND_B32_e64 (V_BFE_I32_e64 $a, (top_bit_set $m), 1), $b);
def V_AND_bit_eq : Pat<(select (fusible (icmp_eq TestedBit, 0)), 0, i32:$b), IfBitSet>;
def V_AND_bit_ne : Pat<(select (fusible (icmp_ne TestedBit, 0)), i32:$b, 0), IfBitSet>;

def in_order : Such<"isClamp", "a lower bound that is not above the upper">;
def : Pat<(in_order (smin (fusible (smax i32:$a, imm:$low)), imm:$high)), (V_MED3_I32_e64 $a, $low, $high)>;
// LLVM makes the second step unsigned once it knows that the first leaves nothing negative.
defvar Natural = Below<i32, 0x7fffffff>;
def V_CLAMP_natural : Pat<(in_order (umin (fusible (smax i32:$a, Natural:$low)), Natural:$high)), (V_MED3_I32_e64 $a, $low, $high)>;
