// What the instructions on integers do. A scalar one's effect on SCC is stated only where a rule reads it.

class Does<string name, list<dag> steps> : Semantics<!cast<Instruction>(name), steps>;
class ScalarGives<string name, dag value> : Does<"S_" # name, [(set $sdst, value)]>;
class VectorGives<string name, dag value> : Does<"V_" # name # "_e64", [(set $vdst, value)]>;

defvar Src0 = (COPY i32:$src0);
defvar Src1 = (COPY i32:$src1);
defvar Src2 = (COPY i32:$src2);

def words_joined : PatFrag<(ops node:$low, node:$high), (i64 (or (zext i32:$low), (shl (zext i32:$high), 32)))>;
def : Semantics<LO, [(set $part, i32:$tuple)]>;
def : Semantics<HI, [(set $part, (BitsOf<32, i32> i64:$tuple))]>;
def : Semantics<PAIR, [(set $tuple, (words_joined $low, $high))]>;
def : Semantics<PAIR_64, [(set $tuple, (i128 (or (zext i64:$low), (shl (zext i64:$high), 64))))]>;
def : Semantics<PC_RELATIVE, [(set $sdst, i64:$symbol)]>;
def : ScalarGives<"MOV_B64", (COPY i64:$src0)>;

// An operation, and the names that the two units have for it.
class Plain<SDPatternOperator operator, string scalar, string vector = scalar> {
  SDPatternOperator Operator = operator;
  string Scalar = scalar;
  string Vector = vector;
}
defvar Extremes32 = [Plain<smin, "MIN_I32">, Plain<smax, "MAX_I32">, Plain<umin, "MIN_U32">, Plain<umax, "MAX_U32">];
defvar Logic = [Plain<and, "AND_B32">, Plain<or, "OR_B32">, Plain<xor, "XOR_B32">];
foreach each = Extremes32 # Logic # [Plain<mul, "MUL_I32", "MUL_LO_U32">, Plain<mulhu, "MUL_HI_U32">, Plain<mulhs, "MUL_HI_I32">] in {
  def : ScalarGives<each.Scalar, (each.Operator Src0, Src1)>;
  def : VectorGives<each.Vector, (each.Operator Src0, Src1)>;
}
foreach each = Logic in def : ScalarGives<!subst("32", "64", each.Scalar), (each.Operator i64:$src0, i64:$src1)>;
foreach type = [i32, i64] in {
  def : ScalarGives<"ANDN2_B" # type.Size, (and type:$src0, (not type:$src1))>;
  def : ScalarGives<"ORN2_B" # type.Size, (or type:$src0, (not type:$src1))>;
  def : ScalarGives<"CSELECT_B" # type.Size, (select SCC, type:$src0, type:$src1)>;
}
foreach each = [Plain<add, "ADD_U64">, Plain<sub, "SUB_U64">, Plain<mul, "MUL_U64">] in
  def : ScalarGives<each.Scalar, (each.Operator i64:$src0, i64:$src1)>;
def : VectorGives<"NOT_B32", (not Src0)>;
def : ScalarGives<"ABS_I32", (abs Src0)>;

// Only the low bits of a shift's amount count.
def amount_for : PatFrag<(ops node:$a, node:$n), (and (zext $n), (top_bit $a))>;
class Wrapped<SDNode shift> : PatFrag<(ops node:$a, node:$n), (shift $a, (amount_for $a, $n))>;
defvar ShiftNames = [Plain<shl, "LSHL_B", "LSHLREV_B">, Plain<srl, "LSHR_B", "LSHRREV_B">, Plain<sra, "ASHR_I", "ASHRREV_I">];
foreach each = ShiftNames in {
  defvar shift = Wrapped<!cast<SDNode>(each.Operator)>;
  foreach type = [i32, i64] in def : ScalarGives<each.Scalar # type.Size, (shift type:$src0, Src1)>;
  foreach type = [i16, i32, i64] in def : VectorGives<each.Vector # type.Size, (shift type:$src1, Src0)>;
}
def : VectorGives<"ALIGNBIT_B32", (fshr Src0, Src1, Src2)>;

// Sums. With `clamp` they saturate.
foreach names = [["add", "ADD", "ADDC"], ["sub", "SUB", "SUBB"]] in {
  defvar op = !cast<SDNode>(names[0]);
  def : ScalarGives<names[1] # "_I32", (op Src0, Src1)>;
  foreach sign = [["u", "_U32"], ["s", "_I32"]] in
    def : VectorGives<names[1] # sign[1], (select (icmp_eq i32:$clamp, 0), (op Src0, Src1),
                                                  (!cast<SDNode>(sign[0] # names[0] # "sat") Src0, Src1))>;
  defvar whole = (i64 (op (zext Src0), (zext Src1)));
  defvar carry = (bit_at $whole, 32);
  def : Does<"S_" # names[1] # "_U32", [(set $whole, whole), (set $sdst, i32:$whole), (set SCC, carry)]>;
  def : Does<"S_" # names[2] # "_U32", [(set $whole, (op whole, (zext (i1 SCC)))), (set $sdst, i32:$whole), (set SCC, carry)]>;
  def : Does<"V_" # names[1] # "_CO_U32_e64", [(set $whole, whole), (set $vdst, i32:$whole), (set $sdst, carry)]>;
  def : Does<"V_" # names[2] # "_U32_e64", [(set $whole, (op whole, (zext i1:$src2))), (set $vdst, i32:$whole), (set $sdst, carry)]>;
}
def : VectorGives<"LSHL_ADD_U64", (add (shl i64:$src0, (zext Src1)), i64:$src2)>, When<[(icmp_ule Src1, 4)]>;

def : VectorGives<"SAD_U32", (add (sub (umax Src0, Src1), (umin Src0, Src1)), Src2)>, When<[(icmp_eq i32:$clamp, 0)]>;

// Products.
class Low24<SDNode back> : PatFrag<(ops node:$a), (back (shl $a, 8), 8)>;
class Product24<SDNode back> : PatFrag<(ops node:$a, node:$b), (mul (Low24<back> $a), (Low24<back> $b))>;
foreach sign = ["U", "I"] in {
  defvar product = Product24<!if(!eq(sign, "U"), srl, sra)>;
  defvar extend = !if(!eq(sign, "U"), zext, sext);
  def : VectorGives<"MUL_" # sign # "32_" # sign # "24", (product Src0, Src1)>;
  def : VectorGives<"MAD_" # sign # "32_" # sign # "24", (add (product Src0, Src1), Src2)>;
  def : VectorGives<"MAD_" # sign # "64_" # sign # "32", (add (mul (i64 (extend Src0)), (extend Src1)), i64:$src2)>;
}

// Two operations in one.
class Twice<string name, SDPatternOperator inner, SDPatternOperator outer> : VectorGives<name, (outer (inner Src0, Src1), Src2)>;
foreach each = Extremes32 in def : Twice<!subst("_", "3_", each.Vector), each.Operator, each.Operator>;
def : Twice<"LSHL_ADD_U32", Wrapped<shl>, add>;
def : Twice<"ADD3_U32", add, add>;
def : Twice<"XAD_U32", xor, add>;
def : Twice<"ADD_LSHL_U32", add, Wrapped<shl>>;
def : Twice<"LSHL_OR_B32", Wrapped<shl>, or>;
def : Twice<"AND_OR_B32", and, or>;
def : Twice<"OR3_B32", or, or>;
def : Twice<"XOR3_B32", xor, xor>;
def : Twice<"MINMAX_I32", smin, smax>;
def : Twice<"MAXMIN_I32", smax, smin>;
def : Twice<"MINMAX_U32", umin, umax>;
def : Twice<"MAXMIN_U32", umax, umin>;
def : VectorGives<"MED3_I32", (smax (smin Src0, Src1), (smin (smax Src0, Src1), Src2))>;
def : VectorGives<"BFI_B32", (or (and Src0, Src1), (and (not Src0), Src2))>;

// Fields. The scalar unit has the length in the high half of the start's operand.
class BitField<SDNode back> : PatFrag<(ops node:$a, node:$start, node:$length),
  (select (icmp_eq $length, 0), 0, (back (shl (Wrapped<back> $a, $start), (sub 32, $length)), (sub 32, $length)))>;
foreach sign = ["U", "I"] in {
  defvar cut = BitField<!if(!eq(sign, "U"), srl, sra)>;
  def : VectorGives<"BFE_" # sign # "32", (cut Src0, Src1, (and Src2, 31))>;
  def : ScalarGives<"BFE_" # sign # "32", (cut Src0, Src1, (and (srl Src1, 16), 127))>;
}
foreach type = [i8, i16] in def : ScalarGives<"SEXT_I32_I" # type.Size, (i32 (sext type:$src0))>;
def : ScalarGives<"PACK_LL_B32_B16", (i32 (or (zext i16:$src0), (shl Src1, 16)))>;

// Each byte of the last source picks one of the others' eight. Higher selectors give constants and signs.
class Permuted<int index> {
  defvar selector = (BitsOf<!mul(index, 8), i8> Src2);
  defvar byte = (i8 (trunc (srl (words_joined Src1, Src0), (shl (zext selector), 3))));
  dag Is = (i32 (shl (zext (select (icmp_ult selector, 8), byte, (select (icmp_eq selector, 12), 0, (undef)))), !mul(index, 8)));
}
def : VectorGives<"PERM_B32", !foldl((i32 0), !range(4), all, index, (or all, Permuted<index>.Is))>;

// Counts.
foreach each = [Plain<ctlz, "FLBIT_I32_B32", "FFBH_U32">, Plain<cttz, "FF1_I32_B32", "FFBL_B32">] in {
  defvar place = (select (icmp_eq Src0, 0), -1, (each.Operator Src0));
  def : ScalarGives<each.Scalar, place>;
  def : VectorGives<each.Vector, place>;
}
foreach each = [Plain<ctlz, "FLBIT_I32_B64">, Plain<cttz, "FF1_I32_B64">] in
  def : ScalarGives<each.Scalar, (i32 (select (icmp_eq i64:$src0, 0), -1, (trunc (each.Operator i64:$src0))))>;
def : ScalarGives<"BCNT1_I32_B32", (ctpop Src0)>;
def : VectorGives<"BCNT_U32_B32", (add (ctpop Src0), Src1)>;
def : ScalarGives<"BREV_B32", (bitreverse Src0)>;
def : VectorGives<"BFREV_B32", (bitreverse Src0)>;

// Comparisons.
foreach names = [["EQ_U", "eq"], ["NE_U", "ne"], ["LT_I", "slt"], ["LE_I", "sle"], ["GT_I", "sgt"], ["GE_I", "sge"],
                 ["LT_U", "ult"], ["LE_U", "ule"], ["GT_U", "ugt"], ["GE_U", "uge"]] in foreach type = [i16, i32, i64] in {
  defvar truth = (!cast<SDNode>("icmp_" # names[1]) type:$src0, type:$src1);
  def : Does<"V_CMP_" # names[0] # type.Size # "_e64", [(set $sdst, truth)]>;
  if !or(!eq(type, i32), !and(!eq(type, i64), !eq(!size(names[1]), 2))) then
    def : Does<"S_CMP_" # !subst("NE", "LG", names[0]) # type.Size, [(set SCC, truth)]>;
}

// Halves, and pairs of them.
foreach each = Extremes32 in {
  defvar name = !subst("32", "16", each.Vector);
  def : VectorGives<name, (each.Operator i16:$src0, i16:$src1)>;
  def : Does<"V_PK_" # name, [(set $vdst, (each.Operator v2i16:$src0, v2i16:$src1))]>;
}
def : Does<"V_PK_MUL_LO_U16", [(set $vdst, (mul v2i16:$src0, v2i16:$src1))]>;
def : Does<"V_PK_MAD_U16", [(set $vdst, (add (mul v2i16:$src0, v2i16:$src1), v2i16:$src2))]>;
class Clamped<string name, string sign, ValueType type> {
  defvar sources = (ops type:$src0, type:$src1);
  dag Is = (select (icmp_eq i32:$clamp, 0), !setdagop(sources, !cast<SDNode>(name)), !setdagop(sources, !cast<SDNode>(sign # name # "sat")));
}
foreach name = ["add", "sub"] in foreach sign = [["u", "_U16"], ["s", "_I16"]] in {
  def : VectorGives<!toupper(name) # sign[1], Clamped<name, sign[0], i16>.Is>;
  def : Does<"V_PK_" # !toupper(name) # sign[1], [(set $vdst, Clamped<name, sign[0], v2i16>.Is)]>;
}
foreach each = ShiftNames in
  def : Does<"V_PK_" # each.Vector # "16", [(set $vdst, (each.Operator v2i16:$src1, (and v2i16:$src0, 15)))]>;

// SDWA, with a result that fills its register and so leaves no bit unused.
class Fills<string name, dag step> : Does<"V_" # name # "_sdwa", [(set $ignored, (COPY i32:$dst_unused)), step]>;
defvar Field0 = (field_of i32:$src0_modifiers, Src0, (Otherwise<6> $src0_sel));
defvar Field1 = (field_of i32:$src1_modifiers, Src1, (Otherwise<6> $src1_sel));
foreach each = Extremes32 # Logic # [Plain<add, "ADD_U32">, Plain<sub, "SUB_U32">, Plain<Product24<srl>, "MUL_U32_U24">,
                                     Plain<Product24<sra>, "MUL_I32_I24">] in
  def : Fills<each.Vector, (set $vdst, (each.Operator Field0, Field1))>;
def : Fills<"CVT_F32_I32", (set f32:$vdst, (sint_to_fp Field0))>;
