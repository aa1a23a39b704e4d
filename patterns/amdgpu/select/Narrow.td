// 16-bit integers and pairs of 16-bit values. The rest of a narrow value's register may hold anything.

foreach name = ["MIN", "MAX"] in foreach sign = ["s", "u"] in {
  defvar operator = !cast<SDNode>(sign # !tolower(name));
  defvar suffix = name # !if(!eq(sign, "s"), "_I16", "_U16");
  def : Pat<(operator i16:$a, i16:$b), (E64<"V_" # suffix>.Is $a, $b)>;
  def : Pat<(operator v2i16:$a, v2i16:$b), (!cast<Instruction>("V_PK_" # suffix) $a, $b)>, Requires<[HasPackedMath]>;
}
def V_BSWAP_16 : Pat<(bswap i16:$a), (V_PERM_B32_e64 0, $a, 0x0c0c0001)>;
def : Pat<(srl i16:$a, i16:$n), (V_LSHRREV_B16_e64 $n, $a)>;
def : Pat<(sra i16:$a, i16:$n), (V_ASHRREV_I16_e64 $n, $a)>;

foreach name = ["add", "sub"] in foreach sign = [["u", "_U16"], ["s", "_I16"]] in let Predicates = [HasPackedMath] in {
  defvar operator = !cast<SDNode>(sign[0] # name # "sat");
  defvar suffix = !toupper(name) # sign[1];
  def V_#suffix#_sat : Pat<(operator i16:$a, i16:$b), (E64<"V_" # suffix>.Is $a, $b, (With<"clamp"> 1))>;
  def V_PK_#suffix#_sat : Pat<(operator v2i16:$a, v2i16:$b), (!cast<Instruction>("V_PK_" # suffix) $a, $b, (With<"clamp"> 1))>;
}

// A mask has a bit for each source that is negated.
class Negating<dag source, dag result, int mask>
  : Pat<source, !con(result, !dag(!getdagop(result), [(With<"neg_lo"> mask), (With<"neg_hi"> mask)], ?))>;

// The first source's bits of op_sel and op_sel_hi say which of its lanes each lane reads.
multiclass Picking<ValueType type, dag source, list<int> lanes, Instruction plus, Instruction times, Instruction both> {
  defvar low = (With<"op_sel"> lanes[0]);
  defvar high = (With<"op_sel_hi"> !or(6, lanes[1]));
  def : Pat<(fadd (type source), type:$b), (plus $a, $b, low, high)>;
  def : Pat<(fmul (type source), type:$b), (times $a, $b, low, high)>;
  def : Pat<(multiply_add (type source), type:$b, type:$c), (both $a, $b, $c, low, high)>;
}

multiclass PackedFloats<ValueType type, Instruction plus, Instruction times, Instruction both> {
  defvar product = (contractible_product type:$a, type:$b);
  defvar fused = (both $a, $b, $c);
  def : Pat<(fadd type:$a, type:$b), (plus $a, $b)>;
  def : Negating<(fsub type:$a, type:$b), (plus $a, $b), 2>;
  def : Pat<(fmul type:$a, type:$b), (times $a, $b)>;
  def : Negating<(fmul (fneg type:$a), type:$b), (times $a, $b), 1>;
  def : Pat<(multiply_add type:$a, type:$b, type:$c), fused>;
  def : Negating<(multiply_add (fneg type:$a), type:$b, type:$c), fused, 1>;
  def : Negating<(Contractible<fsub> product, type:$c), fused, 4>;
  def : Negating<(Contractible<fsub> type:$c, product), fused, 1>;
  foreach lanes = [[0, 0], [1, 1], [1, 0]] in
    defm : Picking<type, (build_vector2 (extractelt type:$a, lanes[0]), (extractelt $a, lanes[1])), lanes, plus, times, both>;
}

let Predicates = [HasPackedMath] in {
  def V_PK_ABS_I16 : Pat<(abs v2i16:$a), (V_PK_MAX_I16 $a, (V_PK_SUB_U16 0, $a))>;
  def : Pat<(add v2i16:$a, v2i16:$b), (V_PK_ADD_U16 $a, $b)>;
  def : Pat<(sub v2i16:$a, v2i16:$b), (V_PK_SUB_U16 $a, $b)>;
  def : Pat<(mul v2i16:$a, v2i16:$b), (V_PK_MUL_LO_U16 $a, $b)>;
  def : Pat<(add (fusible (mul v2i16:$a, v2i16:$b)), v2i16:$c), (V_PK_MAD_U16 $a, $b, $c)>;
  def V_PK_BSWAP_16 : Pat<(bswap v2i16:$a), (V_PERM_B32_e64 0, $a, 0x02030001)>;
  def : Pat<(shl v2i16:$a, v2i16:$n), (V_PK_LSHLREV_B16 $n, $a)>;
  def : Pat<(srl v2i16:$a, v2i16:$n), (V_PK_LSHRREV_B16 $n, $a)>;
  def : Pat<(sra v2i16:$a, v2i16:$n), (V_PK_ASHRREV_I16 $n, $a)>;

  defm : PackedFloats<v2f16, V_PK_ADD_F16, V_PK_MUL_F16, V_PK_FMA_F16>;
  defm : Picking<v2f16, (build_vector2 f16:$a, $a), [0, 0], V_PK_ADD_F16, V_PK_MUL_F16, V_PK_FMA_F16>;
  def : Pat<(fminnum v2f16:$a, v2f16:$b), (V_PK_MIN_F16 $a, $b)>;
  def : Pat<(fmaxnum v2f16:$a, v2f16:$b), (V_PK_MAX_F16 $a, $b)>;
  def : Pat<(fcanonicalize v2f16:$a), (V_PK_MAX_F16 $a, $a)>;

  // A bfloat is the high half of a float.
  def V_WIDEN_HIGH_BF16 : Pat<(shl (i32 (anyext (i16 (bitconvert (vector (extractelt v2bf16:$a, 1)))))), 16), (V_AND_B32_e64 0xffff0000, $a)>;
  def V_PACK_TOPS_BF16 : Pat<(v2bf16 (build_vector2 (bitconvert (i16 (trunc (vector (srl i32:$low, 16))))),
                                                    (bitconvert (i16 (trunc (vector (srl i32:$high, 16))))))),
                             (V_PERM_B32_e64 $high, $low, 0x07060302)>;

  foreach type = [v2i16, v2f16, v2bf16] in {
    def : ScalarPat<(type (build_vector2 $low, $high)), (S_PACK_LL_B32_B16 $low, $high)>;
    def : Pat<(type (build_vector2 $low, $high)), (V_PERM_B32_e64 $high, $low, 0x05040100)>;
    defvar low = (vector (extractelt type:$low, 1));
    defvar high = (vector (extractelt type:$high, 1));
    def V_PACK_HL_#type : Pat<(type (build_vector2 low, $high)), (V_PERM_B32_e64 $high, $low, 0x05040302)>;
    def V_PACK_LH_#type : Pat<(type (build_vector2 $low, high)), (V_PERM_B32_e64 $high, $low, 0x07060100)>;
    def V_PACK_HH_#type : Pat<(type (build_vector2 low, high)), (V_PERM_B32_e64 $high, $low, 0x07060302)>;
    def : Pat<(extractelt type:$a, 0), (COPY $a)>;
    def : ScalarPat<(extractelt type:$a, 1), (S_LSHR_B32 $a, 16)>;
    def : Pat<(extractelt type:$a, 1), (V_LSHRREV_B32_e64 16, $a)>;
  }
  def V_SEXT_HIGH : Pat<(i32 (sext (i16 (vector (extractelt v2i16:$a, 1))))), (V_ASHRREV_I32_e64 16, $a)>;
  def S_ZEXT_HIGH : ScalarPat<(i32 (zext (i16 (extractelt v2i16:$a, 1)))), (S_LSHR_B32 $a, 16)>;
  def V_ZEXT_HIGH : Pat<(i32 (zext (i16 (extractelt v2i16:$a, 1)))), (V_LSHRREV_B32_e64 16, $a)>;
}
