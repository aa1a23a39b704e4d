// 64-bit integers, in register pairs. Legalization does the operations that aren't here a half at a time.

multiclass Carrying<SDPatternOperator operator, Instruction s, Instruction sCarry, Instruction v, Instruction vCarry> {
  def S_#NAME : ScalarRule<(operator i64:$a, i64:$b), [
    (set $low, (s (LO $a), (LO $b))),
    (PAIR $low, (sCarry (HI $a), (HI $b)))]>, Requires<[LacksWideScalars]>;
  def V_#NAME : Pattern<(operator i64:$a, i64:$b), [
    (set $low, $carry, (v (LO $a), (LO $b))),
    (PAIR $low, (vCarry (HI $a), (HI $b), $carry))]>;
}
defm ADD_64 : Carrying<add, S_ADD_U32, S_ADDC_U32, V_ADD_CO_U32_e64, V_ADDC_U32_e64>;
defm SUB_64 : Carrying<sub, S_SUB_U32, S_SUBB_U32, V_SUB_CO_U32_e64, V_SUBB_U32_e64>;

// Wider sums hand their carries on as 0 or 1.
def carry_in : PatFrag<(ops node:$c), (i64 (fusible (select node:$c, 1, 0)))>;
foreach op = [add, sub] in {
  defvar carrying = !if(!eq(op, add), V_ADDC_U32_e64, V_SUBB_U32_e64);
  def V_#!toupper(op # "")#_64_carry : Pattern<(op i64:$a, (carry_in i1:$c)), [
    (set $low, $carry, (carrying (LO $a), 0, $c)),
    (PAIR $low, (carrying (HI $a), 0, $carry))]>;
  def V_#!toupper(op # "")#_64_with_carry : Pattern<(op (fusible (op i64:$a, i64:$b)), (carry_in i1:$c)), [
    (set $low, $carry, (carrying (LO $a), (LO $b), $c)),
    (PAIR $low, (carrying (HI $a), (HI $b), $carry))]>;
}

let Predicates = [HasWideScalars] in {
  def : ScalarPat<(add i64:$a, i64:$b), (S_ADD_U64 $a, $b)>;
  def : ScalarPat<(sub i64:$a, i64:$b), (S_SUB_U64 $a, $b)>;
  def : ScalarPat<(mul i64:$a, i64:$b), (S_MUL_U64 $a, $b)>;
}

let Predicates = [HasWideAdd] in {
  def : Pat<(add i64:$a, i64:$b), (V_LSHL_ADD_U64_e64 $a, 0, $b)>;
  def : Pat<(add (vector (shl i64:$a, Below<i64, 5>:$n)), i64:$b), (V_LSHL_ADD_U64_e64 $a, (Truncate<32> $n), $b)>;
  // That wants a zero beside each word, which costs more than the carry does.
  def V_ADD_64_word : Pattern<(add (zext i32:$a), (Unsigned<32> i64:$b)), [
    (set $low, $carry, (V_ADD_CO_U32_e64 $a, (LO $b))),
    (PAIR $low, (V_ADDC_U32_e64 0, 0, $carry))]>;
  foreach shift = 1...4 in let AddedComplexity = 5 in
    def V_MUL_64_by#!add(!shl(1, shift), 1) : Pat<(mul i64:$a, !add(!shl(1, shift), 1)), (V_LSHL_ADD_U64_e64 $a, shift, $a)>;
}

// Legalization cuts a pair into its halves and joins them again with these.
def : Pat<(i32 (trunc (srl i64:$a, 32))), (HI $a)> { let AddedComplexity = 200; }
def JOIN : Pat<(or (zext i32:$low), (shl i64:$high, 32)), (PAIR $low, (LO $high))> { let AddedComplexity = 200; }

def : ScalarPat<(or i64:$a, i64:$b), (S_OR_B64 $a, $b)>;
def V_OR_64 : Pat<(or i64:$a, i64:$b), (PAIR (V_OR_B32_e64 (LO $a), (LO $b)), (V_OR_B32_e64 (HI $a), (HI $b)))>;
def V_OR_64_low : Pat<(or (Unsigned<32> i64:$a), i64:$b), (PAIR (V_OR_B32_e64 (LO $a), (LO $b)), (HI $b))>;

multiclass WideShifts<SDPatternOperator operator, Instruction s, Instruction v> {
  def : ScalarPat<(operator i64:$a, i64:$n), (s $a, (LO $n))>;
  def : Pat<(operator i64:$a, i64:$n), (v (LO $n), $a)>;
  def V_#NAME#_64_masked : Pat<(operator i64:$a, (zext (and i32:$n, 63))), (v $n, $a)>;
}
defm SHL : WideShifts<shl, S_LSHL_B64, V_LSHLREV_B64_e64>;
defm SRL : WideShifts<srl, S_LSHR_B64, V_LSHRREV_B64_e64>;
defm SRA : WideShifts<sra, S_ASHR_I64, V_ASHRREV_I64_e64>;

let AddedComplexity = 150 in {
  def SHL_64_by32 : Pat<(shl i64:$a, 32), (PAIR 0, (LO $a))>;
  def SRL_64_by32 : Pat<(srl i64:$a, 32), (PAIR (HI $a), 0)>;
}

// A 32-bit shift runs twice as fast, or more.
let Description = "to be from 32 to 63" in def far : ImmLeaf<i64, "isFarAmount">;
def less_32 : SDNodeXForm<imm, "less32">;
def V_SHL_64_far : Pat<(shl i64:$a, far:$n), (PAIR 0, (V_LSHLREV_B32_e64 (less_32 $n), (LO $a)))>;
def V_SRL_64_far : Pat<(srl i64:$a, far:$n), (PAIR (V_LSHRREV_B32_e64 (less_32 $n), (HI $a)), 0)>;
def V_SRA_64_by32 : Pat<(sra i64:$a, 32), (PAIR (HI $a), (V_ASHRREV_I32_e64 31, (HI $a)))>;
def V_SRA_64_by63 : Pattern<(sra i64:$a, 63), [(set $sign, (V_ASHRREV_I32_e64 31, (HI $a))), (PAIR $sign, $sign)]>;
def : Pat<(i32 (trunc (fusible (srl i64:$a, Below<i64, 32>:$n)))), (V_ALIGNBIT_B32_e64 (HI $a), (LO $a), (Truncate<32> $n))>;

// Counts. A half that has no bit gives -1, which loses to the other's.
multiclass WideCounts<SDPatternOperator operator, Instruction s, Instruction v, dag first, dag second> {
  def : ScalarPat<(operator i64:$a), (PAIR (S_MIN_U32 (s $a), 64), 0)>;
  def : Pat<(operator i64:$a), (PAIR (V_MIN3_U32_e64 (v first), (V_OR_B32_e64 32, (v second)), 64), 0)>;
}
defm : WideCounts<ctlz, S_FLBIT_I32_B64, V_FFBH_U32_e64, (HI $a), (LO $a)>;
defm : WideCounts<cttz, S_FF1_I32_B64, V_FFBL_B32_e64, (LO $a), (HI $a)>;

// Products of two 32-bit values. An index times its stride, added to an address, is one of them.
multiclass WideProducts<Such half, Instruction high, Instruction mad> {
  defvar product = (mul (half i64:$a), (half i64:$b));
  defvar shifted = (shl (half i64:$a), Below<i64, 31>:$n);
  def S_#NAME : ScalarPat<product, (PAIR (S_MUL_I32 (LO $a), (LO $b)), (high (LO $a), (LO $b)))>, Requires<[HasScalarMulHigh]>;
  def : Pat<product, (mad (LO $a), (LO $b), 0)>;
  def : Pat<(add (vector product), i64:$c), (mad (LO $a), (LO $b), $c)>;
  def : Pat<(add (vector shifted), i64:$c), (mad (LO $a), (PowerOfTwo<32> $n), $c)>;
}
defm MUL_U64_U32 : WideProducts<Unsigned<32>, S_MUL_HI_U32, V_MAD_U64_U32_e64>;
defm MUL_I64_I32 : WideProducts<Signed<32>, S_MUL_HI_I32, V_MAD_I64_I32_e64>;

def S_MUL_64 : ScalarPat<(mul i64:$a, i64:$b),
  (PAIR (S_MUL_I32 (LO $a), (LO $b)),
        (S_ADD_I32 (S_MUL_HI_U32 (LO $a), (LO $b)), (S_ADD_I32 (S_MUL_I32 (LO $a), (HI $b)), (S_MUL_I32 (HI $a), (LO $b)))))>,
  Requires<[HasScalarMulHigh, LacksWideScalars]>;
def S_MUL_64_by32 : ScalarPat<(mul i64:$a, (Unsigned<32> i64:$b)),
  (PAIR (S_MUL_I32 (LO $a), (LO $b)), (S_ADD_I32 (S_MUL_HI_U32 (LO $a), (LO $b)), (S_MUL_I32 (HI $a), (LO $b))))>,
  Requires<[HasScalarMulHigh, LacksWideScalars]>;

// The products that reach only the high word. An addend costs nothing.
defvar HighByLow = (V_MUL_LO_U32_e64 (HI $a), (LO $b));
defvar LowByHigh = (V_MUL_LO_U32_e64 (LO $a), (HI $b));
multiclass WideMultiply<dag product, dag high> {
  def "" : Pattern<product, [(set $low, (V_MAD_U64_U32_e64 (LO $a), (LO $b), 0)), (PAIR (LO $low), high)]>;
  def _add : Pattern<(add (fusible product), i64:$c), [(set $low, (V_MAD_U64_U32_e64 (LO $a), (LO $b), $c)), (PAIR (LO $low), high)]>;
}
multiclass WideMultiplies<Instruction plus, dag whole> {
  defm _by32 : WideMultiply<(mul i64:$a, (Unsigned<32> i64:$b)), (plus (HI $low), HighByLow)>;
  defm "" : WideMultiply<(mul i64:$a, i64:$b), whole>;
}
let Predicates = [HasCarrylessAdd] in
  defm V_MUL_64 : WideMultiplies<V_ADD_U32_e64, (V_ADD3_U32_e64 (HI $low), HighByLow, LowByHigh)>;
let Predicates = [LacksCarrylessAdd] in
  defm V_MUL_64_vi : WideMultiplies<V_ADD_CO_U32_e64, (V_ADD_CO_U32_e64 (V_ADD_CO_U32_e64 (HI $low), HighByLow), LowByHigh)>;
