// Arithmetic and conversions that have an instruction and no other name.

class Computes<string name, string operation, ValueType result, list<ValueType> sources>
    : Is<name, "V_" # operation # "_e64", (outs result), !dag(ins, sources, !foreach(i, !range(sources), "src" # i))>;

defvar ThreeWords = [i32, i32, i32];
foreach name = ["sad.u8", "sad.hi.u8", "sad.u16", "msad.u8"] in def : Computes<name, !toupper(!subst(".", "_", name)), i32, ThreeWords>;
def : Computes<"perm", "PERM_B32", i32, ThreeWords>;
def : Computes<"lerp", "LERP_U8", i32, ThreeWords>;
def : Computes<"alignbyte", "ALIGNBYTE_B32", i32, ThreeWords>;
def : Computes<"sffbh", "FFBH_I32", anyint, [T0]>;
foreach sign = ["i", "u"] in
  def : Computes<"mulhi." # sign # "24", !toupper("MUL_HI_" # sign # "32_" # sign # "24"), i32, [i32, i32]>;

// Each takes four differences, of a word of src0 that starts at each of its first bytes.
let EarlyClobber = true in {
  foreach name = ["qsad", "mqsad"] in def : Computes<name # ".pk.u16.u8", !toupper(name) # "_PK_U16_U8", i64, [i64, i32, i64]>;
  def : Is<"mqsad.u32.u8", "V_MQSAD_U32_U8_e64", (outs Lanes<i32, 4>), (ins i64:$src0, i32:$src1, Lanes<i32, 4>:$src2)>;
}

foreach name = ["id", "sc", "tc", "ma"] in def : Computes<"cube" # name, "CUBE" # !toupper(name) # "_F32", f32, [f32, f32, f32]>;
def : Computes<"fmul.legacy", "MUL_LEGACY_F32", f32, [f32, f32]>;
def : Computes<"fma.legacy", "FMA_LEGACY_F32", f32, [f32, f32, f32]>;

def : Computes<"cvt.pkrtz", "CVT_PKRTZ_F16_F32", v2f16, [f32, f32]>;
foreach sign = ["I", "U"] in {
  def : Computes<"cvt.pknorm." # !tolower(sign) # "16", "CVT_PKNORM_" # sign # "16_F32", v2i16, [f32, f32]>;
  def : Computes<"cvt.pk." # !tolower(sign) # "16", "CVT_PK_" # sign # "16_" # sign # "32", v2i16, [i32, i32]>;
}
def : Computes<"cvt.pk.u8.f32", "CVT_PK_U8_F32", i32, [f32, i32, i32]>;
def : Computes<"cvt.off.f32.i4", "CVT_OFF_F32_I4", f32, [i32]>;

// Floats of 8 bits. The constant picks a byte or a half, of the source or of the result.
foreach type = ["fp8", "bf8"] in {
  defvar name = !toupper(type);
  def : Is<"cvt.f32." # type, "V_CVT_F32_" # name # "_sdwa", (outs f32), (ins i32:$src0, Imm<i32>:$src0_sel)>;
  let Fixed = (ins 4:$src0_sel) in
  def : Is<"cvt.pk.f32." # type, "V_CVT_PK_F32_" # name # "_sdwa", (outs Lanes<f32, 2>), (ins i32:$src0, Imm<i1>:$src0_sel)>;
  def : Is<"cvt.pk." # type # ".f32", "V_CVT_PK_" # name # "_F32", (outs i32), (ins f32:$src0, f32:$src1, i32:$old, Imm<i1, 3>:$op_sel)>;
  def : Is<"cvt.sr." # type # ".f32", "V_CVT_SR_" # name # "_F32", (outs i32), (ins f32:$src0, i32:$src1, i32:$old, Imm<i32, 2>:$op_sel)>;
}
