// Arithmetic and conversions that have an instruction and no other name.

class Computes<string name, string operation, ValueType result, list<ValueType> sources>
    : Is<name, "V_" # operation # "_e64", (outs result), !dag(ins, sources, !foreach(i, !range(sources), "src" # i))>;

defvar ThreeWords = [i32, i32, i32];
foreach name = ["sad.u8", "sad.hi.u8", "sad.u16", "msad.u8"] in def : Computes<name, !toupper(!subst(".", "_", name)), i32, ThreeWords>;
def : Computes<"perm", "PERM_B32", i32, ThreeWords>;
def : Is<"bitop3", "V_BITOP3_B%", (outs anyint), (ins T0:$src0, T0:$src1, T0:$src2, Imm<i32>:$bitop3)>;
def : Computes<"lerp", "LERP_U8", i32, ThreeWords>;
def : Computes<"alignbyte", "ALIGNBYTE_B32", i32, ThreeWords>;
def : Computes<"sffbh", "FFBH_I%", anyint, [T0]>;
foreach sign = ["i", "u"] in
  def : Computes<"mulhi." # sign # "24", !toupper("MUL_HI_" # sign # "32_" # sign # "24"), i32, [i32, i32]>;

foreach sign = ["s", "u"] in def : Computes<sign # "bfe", !if(!eq(sign, "s"), "BFE_I%", "BFE_U%"), anyint, [T0, i32, i32]>;

// Each takes four differences, of a word of src0 that starts at each of its first bytes.
let EarlyClobber = true in {
  foreach name = ["qsad", "mqsad"] in def : Computes<name # ".pk.u16.u8", !toupper(name) # "_PK_U16_U8", i64, [i64, i32, i64]>;
  def : Is<"mqsad.u32.u8", "V_MQSAD_U32_U8_e64", (outs Lanes<i32, 4>), (ins i64:$src0, i32:$src1, Lanes<i32, 4>:$src2)>;
}

foreach name = ["id", "sc", "tc", "ma"] in def : Computes<"cube" # name, "CUBE" # !toupper(name) # "_F32", f32, [f32, f32, f32]>;
def : Computes<"fmul.legacy", "MUL_LEGACY_F32", f32, [f32, f32]>;
def : Computes<"fma.legacy", "FMA_LEGACY_F32", f32, [f32, f32, f32]>;

foreach name = ["rcp", "rsq", "sqrt", "log", "sin", "cos", "fract"] in def : Computes<name, !toupper(name) # "_F%", anyfloat, [T0]>;
def : Computes<"exp2", "EXP_F%", anyfloat, [T0]>;
def : Computes<"fmed3", "MED3_F%", anyfloat, [T0, T0, T0]>;
def : Computes<"fmad.ftz", "MAD_F%", anyfloat, [T0, T0, T0]>;
def : Computes<"class", "CMP_CLASS_F%", i1, [anyfloat, i32]>;
def : Computes<"trig.preop", "TRIG_PREOP_F%", anyfloat, [T0, i32]>;

// The steps of a division. The constant says whether the numerator is scaled, or the denominator.
def : Recipe<"scaling", "div.scale", "V_DIV_SCALE_F%_e64", (outs anyfloat, i1), (ins T0:$src2, T0:$src1, Imm<i1>:$src0), [IntrNoMem]>;
def : Assembled<"div.fmas", ["v_div_fmas_f% $0, $1, $2, $3"], (outs anyfloat:$v), (ins T0:$v, T0:$v, T0:$v, i1:$vcc), [IntrNoMem]>;
def : Is<"div.fixup", "V_DIV_FIXUP_F%_e64|V_DIV_FIXUP_LEGACY_F%_e64", (outs anyfloat), (ins T0:$src0, T0:$src1, T0:$src2)>;

// These follow the wave's rounding mode, so they keep their places among the writes of that.
class Constrained<string name, string operation, list<ValueType> sources> : Computes<"", operation, anyfloat, sources> {
  let LLVMName = "llvm.experimental.constrained." # name;
  let Manner = "lanes";
  let IntrProperties = [IntrHasSideEffects];
}
def : Constrained<"fadd", "ADD_F%", [T0, T0]>;
def : Constrained<"fmul", "MUL_F%", [T0, T0]>;
def : Constrained<"fma", "FMA_F%_e64|V_FMA_LEGACY_F%", [T0, T0, T0]>;
let InOperandList = (ins T0:$src0, T0:$src1), Fixed = (ins 1:$src1_modifiers) in def : Constrained<"fsub", "ADD_F%", []>;

// Dot products. Where one instruction serves both signs, neg_lo says which factors are signed.
class Dot<string name, string instruction, ValueType sum, ValueType factor>
    : Is<name, instruction, (outs sum), (ins factor:$src0, factor:$src1, sum:$src2, Imm<i1>:$clamp)>;
def : Dot<"fdot2", "V_DOT2_F32_F16", f32, v2f16>;
def : Dot<"sdot2", "V_DOT2_I32_I16", i32, v2i16>;
def : Dot<"udot2", "V_DOT2_U32_U16", i32, v2i16>;
foreach count = [4, 8] in {
  defvar stem = "V_DOT" # count;
  defvar width = !div(32, count);
  def : Dot<"udot" # count, stem # "_U32_U" # width, i32, i32>;
  let Fixed = (ins 3:$neg_lo) in def : Dot<"sdot" # count, stem # "_I32_I" # width # "|" # stem # "_I32_IU" # width, i32, i32>;
  def : Is<"sudot" # count, stem # "_I32_IU" # width, (outs i32),
           (ins Imm<i1>:$neg_lo, i32:$src0, Imm<i1, 1>:$neg_lo, i32:$src1, i32:$src2, Imm<i1>:$clamp)>;
}

def : Computes<"cvt.pkrtz", "CVT_PKRTZ_F16_F32", v2f16, [f32, f32]>;
foreach sign = ["I", "U"] in {
  def : Computes<"cvt.pknorm." # !tolower(sign) # "16", "CVT_PKNORM_" # sign # "16_F32", v2i16, [f32, f32]>;
  def : Computes<"cvt.pk." # !tolower(sign) # "16", "CVT_PK_" # sign # "16_" # sign # "32", v2i16, [i32, i32]>;
}
def : Computes<"cvt.pk.u8.f32", "CVT_PK_U8_F32", i32, [f32, i32, i32]>;
def : Computes<"cvt.off.f32.i4", "CVT_OFF_F32_I4", f32, [i32]>;

class Either<string operation, string ending> {
  string Is = operation # ending # "|" # operation # "_sel";
}

// Floats of 8 bits. The constant picks a byte or a half, of the source or of the result.
foreach type = ["fp8", "bf8"] in {
  defvar name = !toupper(type);
  def : Is<"cvt.f32." # type, Either<"V_CVT_F32_" # name, "_sdwa">.Is, (outs f32), (ins i32:$src0, Imm<i32>:$src0_sel)>;
  let Fixed = (ins 4:$src0_sel) in
  def : Is<"cvt.pk.f32." # type, Either<"V_CVT_PK_F32_" # name, "_sdwa">.Is, (outs Lanes<f32, 2>), (ins i32:$src0, Imm<i1>:$src0_sel)>;
  def : Is<"cvt.pk." # type # ".f32", "V_CVT_PK_" # name # "_F32", (outs i32), (ins f32:$src0, f32:$src1, i32:$old, Imm<i1, 3>:$op_sel)>;
  def : Is<"cvt.sr." # type # ".f32", Either<"V_CVT_SR_" # name # "_F32", "">.Is, (outs i32), (ins f32:$src0, i32:$src1, i32:$old, Imm<i32, 2>:$op_sel)>;
}
