// 16-bit integers and pairs of 16-bit values. The rest of a narrow value's register may hold anything.

foreach name = ["MIN", "MAX"] in foreach sign = ["s", "u"] in {
  defvar operator = !cast<SDNode>(sign # !tolower(name));
  defvar suffix = name # !if(!eq(sign, "s"), "_I16", "_U16");
  def : Pat<(operator i16:$a, i16:$b), (E64<"V_" # suffix>.Is $a, $b)>;
  def : Pat<(operator v2i16:$a, v2i16:$b), (!cast<Instruction>("V_PK_" # suffix) $a, $b)>, Requires<[HasPackedMath]>;
}
def : Pat<(srl i16:$a, i16:$n), (V_LSHRREV_B16_e64 $n, $a)>;
def : Pat<(sra i16:$a, i16:$n), (V_ASHRREV_I16_e64 $n, $a)>;

let Predicates = [HasPackedMath] in {
  def : Pat<(add v2i16:$a, v2i16:$b), (V_PK_ADD_U16 $a, $b)>;
  def : Pat<(sub v2i16:$a, v2i16:$b), (V_PK_SUB_U16 $a, $b)>;
  def : Pat<(mul v2i16:$a, v2i16:$b), (V_PK_MUL_LO_U16 $a, $b)>;
  def : Pat<(shl v2i16:$a, v2i16:$n), (V_PK_LSHLREV_B16 $n, $a)>;
  def : Pat<(srl v2i16:$a, v2i16:$n), (V_PK_LSHRREV_B16 $n, $a)>;
  def : Pat<(sra v2i16:$a, v2i16:$n), (V_PK_ASHRREV_I16 $n, $a)>;

  def : Pat<(fadd v2f16:$a, v2f16:$b), (V_PK_ADD_F16 $a, $b)>;
  def : Pat<(fsub v2f16:$a, v2f16:$b), (V_PK_ADD_F16 $a, $b, (With<"neg_lo"> 2), (With<"neg_hi"> 2))>;
  def : Pat<(fmul v2f16:$a, v2f16:$b), (V_PK_MUL_F16 $a, $b)>;
  def : Pat<(fminnum v2f16:$a, v2f16:$b), (V_PK_MIN_F16 $a, $b)>;
  def : Pat<(fmaxnum v2f16:$a, v2f16:$b), (V_PK_MAX_F16 $a, $b)>;
  def : Pat<(fcanonicalize v2f16:$a), (V_PK_MAX_F16 $a, $a)>;
  def : Pat<(multiply_add v2f16:$a, v2f16:$b, v2f16:$c), (V_PK_FMA_F16 $a, $b, $c)>;

  foreach type = [v2i16, v2f16, v2bf16] in {
    def : ScalarPat<(type (build_vector2 $low, $high)), (S_PACK_LL_B32_B16 $low, $high)>;
    def : Pat<(type (build_vector2 $low, $high)), (V_PERM_B32_e64 $high, $low, 0x05040100)>;
    def : Pat<(extractelt type:$a, 0), (COPY $a)>;
    def : ScalarPat<(extractelt type:$a, 1), (S_LSHR_B32 $a, 16)>;
    def : Pat<(extractelt type:$a, 1), (V_LSHRREV_B32_e64 16, $a)>;
  }
}
