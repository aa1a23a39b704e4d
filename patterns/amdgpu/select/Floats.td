// Floats, which only the vector unit computes with. Square roots are expanded before selection, by rewrites.

// Either factor can take the sign, so a commuted form would never fire.
def product_as_written : OneUse<Contractible<FloatNode<"fmul", 2>>>;

multiclass MultiplyAdds<ValueType type, Instruction instruction> {
  defvar plain = Modified<type>;
  defvar result = (instruction $a, $b, $c);
  def : Pat<(multiply_add plain:$a, plain:$b, plain:$c), result>;
  def : Pat<(Contractible<fsub> (contractible_product plain:$a, plain:$b), Negated<type>:$c), result>;
  def : Pat<(Contractible<fsub> plain:$c, (product_as_written Negated<type>:$a, plain:$b)), result>;
}
let Predicates = [LacksHalfKeepingMad] in defm : MultiplyAdds<f16, V_FMA_LEGACY_F16_e64>;
let Predicates = [HasHalfKeepingMad] in defm : MultiplyAdds<f16, V_FMA_F16_e64>;
defm : MultiplyAdds<f32, V_FMA_F32_e64>;
defm : MultiplyAdds<f64, V_FMA_F64_e64>;

foreach type = [f16, f32, f64] in {
  defvar source = Modified<type>;
  defvar suffix = "_F" # type.Size;
  foreach pair = [["fadd", "ADD"], ["fmul", "MUL"], ["fminnum", "MIN"], ["fmaxnum", "MAX"]] in
    def : Pat<(!cast<SDNode>(pair[0]) source:$a, source:$b), (E64<"V_" # pair[1] # suffix>.Is $a, $b)>;
  foreach pair = [["ffloor", "FLOOR"], ["fceil", "CEIL"], ["ftrunc", "TRUNC"], ["frint", "RNDNE"]] in
    def : Pat<(!cast<SDNode>(pair[0]) source:$a), (E64<"V_" # pair[1] # suffix>.Is $a)>;
  def : Pat<(fcanonicalize source:$a), (E64<"V_MAX" # suffix>.Is $a, $a)>, Requires<[HasFlushingMinMax]>;
  // gfx803's min and max pass a denormal on, whatever the mode.
  defvar one = !cond(!eq(type, f16): 0x3c00, !eq(type, f32): 0x3f800000, true: 0x3ff0000000000000);
  def CANONICALIZE#suffix : Pat<(fcanonicalize source:$a), (E64<"V_MUL" # suffix>.Is one, $a)>, Requires<[LacksFlushingMinMax]>;
  if !eq(type, f64) then def : Pat<(fsub source:$a, Negated<type>:$b), (V_ADD_F64_e64 $a, $b)>;
  else def : Pat<(fsub source:$a, source:$b), (E64<"V_SUB" # suffix>.Is $a, $b)>;
}

class FusedExtremes<SDNode outer, SDNode inner, string name, ValueType type>
  : Pat<(outer (fusible (inner Modified<type>:$a, Modified<type>:$b)), Modified<type>:$c), (E64<name # "_F" # type.Size>.Is $a, $b, $c)>;
foreach type = [f16, f32] in foreach names = [["min", "max"], ["max", "min"]] in {
  defvar own = !cast<SDNode>("f" # names[0] # "num");
  defvar name = "V_" # !toupper(names[0]);
  def : FusedExtremes<own, own, name # "3", type>, Requires<[HasFlushingMinMax]>;
  def : FusedExtremes<!cast<SDNode>("f" # names[1] # "num"), own, name # !toupper(names[1]), type>, Requires<[HasMixedExtremes]>;
}
let Predicates = [HasStrictExtremes] in foreach op = [fminimum, fmaximum] in {
  defvar name = "V_" # !toupper(!substr(op # "", 1));
  foreach type = [f16, f32, f64] in
    def : Pat<(op Modified<type>:$a, Modified<type>:$b), (E64<name # "_F" # type.Size>.Is $a, $b)>;
  foreach type = [f16, f32] in def : FusedExtremes<op, op, name # "3", type>;
  def : Pat<(op v2f16:$a, v2f16:$b), (!cast<Instruction>(!subst("V_", "V_PK_", name) # "_F16") $a, $b)>;
}
let Predicates = [HasOnlyTernaryExtremes] in foreach op = [fminimum, fmaximum] in {
  defvar name = !toupper(!substr(op # "", 1)) # "3";
  def : Pat<(op Modified<f32>:$a, Modified<f32>:$b), (E64<"V_" # name # "_F32">.Is $a, $b, $b)>;
  def : FusedExtremes<op, op, "V_" # name, f32>;
  def : Pat<(op v2f16:$a, v2f16:$b), (!cast<Instruction>("V_PK_" # name # "_F16") $a, $b, $b)>;
}

// A NaN becomes the lower bound either way.
def between_bounds : Such<"isFloatClamp", "a lower bound that is below the upper, which is not zero">;
def V_CLAMP_F32 : Pat<(between_bounds (fminnum (fusible (fmaxnum Modified<f32>:$a, fpimm:$low)), fpimm:$high)),
                      (V_MED3_F32_e64 $a, $low, $high)>, Requires<[HasFlushingMinMax]>;

// A sign that no instruction's modifier takes in is changed by logic.
multiclass Signs<ValueType type, int sign> {
  defvar size = !xor(sign, 0xffffffff);
  def : ScalarPat<(fneg type:$a), (S_XOR_B32 $a, sign)>;
  def : ScalarPat<(fabs type:$a), (S_AND_B32 $a, size)>;
  def : Pat<(fneg type:$a), (V_XOR_B32_e64 sign, $a)>;
  def : Pat<(fabs type:$a), (V_AND_B32_e64 size, $a)>;
  def : Pat<(fneg (fusible (fabs type:$a))), (V_OR_B32_e64 sign, $a)>;
  def : Pat<(fcopysign type:$a, type:$b), (V_BFI_B32_e64 size, $a, $b)>;
}
defm : Signs<f16, 0x8000>;
defm : Signs<f32, 0x80000000>;
defm : Signs<v2f16, 0x80008000>;
def S_NEG_F64 : ScalarPat<(fneg f64:$a), (PAIR (LO $a), (S_XOR_B32 (HI $a), 0x80000000))>;
def S_ABS_F64 : ScalarPat<(fabs f64:$a), (PAIR (LO $a), (S_AND_B32 (HI $a), 0x7fffffff))>;
def V_NEG_F64 : Pat<(fneg f64:$a), (PAIR (LO $a), (V_XOR_B32_e64 0x80000000, (HI $a)))>;
def V_ABS_F64 : Pat<(fabs f64:$a), (PAIR (LO $a), (V_AND_B32_e64 0x7fffffff, (HI $a)))>;
def V_COPYSIGN_F64 : Pat<(fcopysign f64:$a, f64:$b), (PAIR (LO $a), (V_BFI_B32_e64 0x7fffffff, (HI $a), (HI $b)))>;

// The approximations. They flush denormals, which rewrites/Floats.td makes up for.
// The sine and cosine take whole turns, up to gfx942 at most 256.
defvar F32Source = Modified<f32>;
def : Pat<(fexp2_approx F32Source:$a), (V_EXP_F32_e64 $a)>;
def : Pat<(flog2_approx F32Source:$a), (V_LOG_F32_e64 $a)>;
def : Pat<(fsqrt_approx F32Source:$a), (V_SQRT_F32_e64 $a)>;
def : Pat<(frsqrt_approx F32Source:$a), (V_RSQ_F32_e64 $a)>;
def : Pat<(frsqrt_approx Modified<f64>:$a), (V_RSQ_F64_e64 $a)>;
foreach name = ["sin", "cos"] in {
  defvar source = (!cast<SDNode>("f" # name # "_approx") F32Source:$a);
  defvar instruction = E64<"V_" # !toupper(name) # "_F32">.Is;
  defvar turns = (V_MUL_F32_e64 0x3e22f983, $a);
  def : Pat<source, (instruction turns)>, Requires<[HasFullRangeSine]>;
  def : Pat<source, (instruction (V_FRACT_F32_e64 turns))>, Requires<[LacksFullRangeSine]>;
  defvar in_turns = (f32 (!cast<Intrinsic>("int_amdgcn_" # name) F32Source:$a));
  def : Pat<in_turns, (instruction $a)>, Requires<[HasFullRangeSine]>;
  def : Pat<in_turns, (instruction (V_FRACT_F32_e64 $a))>, Requires<[LacksFullRangeSine]>;
}

// So they are just NVVM's with `.ftz`.
foreach names = [["ex2_approx_ftz", "EXP"], ["lg2_approx_ftz_f", "LOG"], ["sqrt_approx_ftz_f", "SQRT"], ["rsqrt_approx_ftz_f", "RSQ"],
                 ["rcp_approx_ftz_f", "RCP"]] in
  def V_#names[1]#_F32_ftz : Pat<(!cast<Intrinsic>("int_nvvm_" # names[0]) F32Source:$a), (E64<"V_" # names[1] # "_F32">.Is $a)>;

foreach type = [f32, f64] in {
  defvar source = Modified<type>;
  def : Pat<(int_ldexp source:$a, i32:$n), (E64<"V_LDEXP_F" # type.Size>.Is $a, $n)>;
  def : Pat<(int_amdgcn_frexp_mant source:$a), (E64<"V_FREXP_MANT_F" # type.Size>.Is $a)>;
  def : Pat<(i32 (int_amdgcn_frexp_exp source:$a)), (E64<"V_FREXP_EXP_I32_F" # type.Size>.Is $a)>;
}

def approximate_quotient : Where<fdiv, 2, "mayApproximate", "the afn flag or --div approx">;
let AddedComplexity = 2 in def : Pat<(approximate_quotient (f32 fp_one), F32Source:$b), (V_RCP_F32_e64 $b)>;
// Integer division starts so. This form gives the same value, and tells a debugger or the simulator of a divisor of 0.
def divisor : PatFrags<(ops), [(uint_to_fp (i32 node)), (sint_to_fp (i32 node)), (fma (uint_to_fp (i32 node)), node, (uint_to_fp (i32 node)))]>;
let AddedComplexity = 5 in
  def : Pat<(Where<approximate_quotient, 2, "hasNoInfs", "the ninf flag"> (f32 fp_one), divisor:$b), (V_RCP_IFLAG_F32_e64 $b)>;

// IEEE division. v_div_scale moves both operands to where no step can underflow, Newton's steps refine the reciprocal and
// then the quotient, v_div_fmas makes the last step and undoes the scaling, and v_div_fixup gives the special cases.
class Division<ValueType type, int one, list<dag> before = [], list<dag> after = []> {
  defvar suffix = "_F" # type.Size;
  defvar scale = E64<"V_DIV_SCALE" # suffix>.Is;
  defvar fma_ = E64<"V_FMA" # suffix>.Is;
  defvar negate = (With<"src0_modifiers"> 1);
  defvar isDouble = !eq(type, f64);
  defvar start = [
    (set $d, (scale $b, $b, $a)),
    (set $n, VCC, (scale $a, $b, $a)),
    (set $estimate, (E64<"V_RCP" # suffix>.Is $d))];
  defvar single = [
    (set $r, (fma_ (fma_ negate, $d, $estimate, one), $estimate, $estimate)),
    (set $rough, (V_MUL_F32_e64 $n, $r)),
    (set $q, (fma_ (fma_ negate, $d, $rough, $n), $r, $rough))];
  // Where the divisor's significand is all ones, an estimate that is a power of two would stay one ulp low for ever.
  defvar double = [
    (set $odd, (PAIR (V_OR_B32_e64 1, (LO $estimate)), (HI $estimate))),
    (set $better, (fma_ (fma_ negate, $d, $odd, one), $odd, $odd)),
    (set $r, (fma_ (fma_ negate, $d, $better, one), $better, $better)),
    (set $q, (V_MUL_F64_e64 $n, $r))];
  list<dag> Steps = start # before # !if(isDouble, double, single) # [(set $error, (fma_ negate, $d, $q, $n))] # after
    # [(E64<"V_DIV_FIXUP" # suffix>.Is (E64<"V_DIV_FMAS" # suffix>.Is $error, $r, $q), $b, $a)];
}
def V_DIV_F32 : Pattern<(fdiv f32:$a, f32:$b), Division<f32, 0x3f800000>.Steps>;
def V_DIV_F64 : Pattern<(fdiv f64:$a, f64:$b), Division<f64, 0x3ff0000000000000>.Steps>;

// The steps need denormals even where the kernel flushes them. These are hwreg(HW_REG_MODE, 4, 2) and (HW_REG_MODE, 6, 2).
class DivisionInMode<ValueType type, int one, int hwreg>
  : Pattern<(fdiv type:$a, type:$b),
            Division<type, one, [(S_SETREG_IMM32_B32 hwreg, 3)], [(S_SETREG_IMM32_B32 hwreg, 0)]>.Steps>;
// s_denorm_mode sets both fields.
class DivisionInModes<int others>
  : Pattern<(fdiv f32:$a, f32:$b),
            Division<f32, 0x3f800000, [(S_DENORM_MODE !or(others, 3))], [(S_DENORM_MODE others)]>.Steps>;
let AddedComplexity = 1 in {
  def V_DIV_F32_setreg : DivisionInMode<f32, 0x3f800000, 0x901>, Requires<[Flushes, LacksDenormMode]>;
  def V_DIV_F64_setreg : DivisionInMode<f64, 0x3ff0000000000000, 0x981>, Requires<[FlushesOthers]>;
  def V_DIV_F32_denorm_mode : DivisionInModes<12>, Requires<[Flushes, KeepsOthers, HasDenormMode]>;
  def V_DIV_F32_denorm_modes : DivisionInModes<0>, Requires<[Flushes, FlushesOthers, HasDenormMode]>;
}
