// Vector operations with one source.

multiclass VOP1<string mnemonic, Shape shape, Numbers opcodes, list<Since> renames = [], list<Family> noDpp = []>
    : AllForms<VOP1Forms, mnemonic, shape, opcodes, renames, noDpp = noDpp>;

defm V_MOV_B32 : VOP1<"v_mov_b32", I32_1, Opcode<1>>;
defm V_NOT_B32 : VOP1<"v_not_b32", I32_1, Opcode<55, gfx8=43, gfx10=55>>;
defm V_BFREV_B32 : VOP1<"v_bfrev_b32", I32_1, Opcode<56, gfx8=44, gfx10=56>>;
defm V_FFBH_U32 : VOP1<"v_ffbh_u32", I32_1, Opcode<57, gfx8=45, gfx10=57>, [Gfx11<"v_clz_i32_u32">]>;
defm V_FFBL_B32 : VOP1<"v_ffbl_b32", I32_1, Opcode<58, gfx8=46, gfx10=58>, [Gfx11<"v_ctz_i32_b32">]>;
defm V_FFBH_I32 : VOP1<"v_ffbh_i32", I32_1, Opcode<59, gfx8=47, gfx10=59>, [Gfx11<"v_cls_i32">]>;
defm V_MOV_B64 : VOP1<"v_mov_b64", Shape<i64, [i64]>, Opcode<gfx942=56>>;
let Special = "named halves" in defm V_MOV_B16 : VOP1<"v_mov_b16", I16_1, Opcode<gfx11=28>>;
defm V_NOT_B16 : VOP1<"v_not_b16", I16_1, Opcode<gfx11=105>>;
defm V_SAT_PK_U8_I16 : VOP1<"v_sat_pk_u8_i16", Shape<i16, [i32]>, Opcode<gfx9=79, gfx10=98>>;

defm V_FRACT_F32 : VOP1<"v_fract_f32", F32_1, Opcode<32, gfx8=27, gfx10=32>>;
defm V_TRUNC_F32 : VOP1<"v_trunc_f32", F32_1, Opcode<33, gfx8=28, gfx10=33>>;
defm V_CEIL_F32 : VOP1<"v_ceil_f32", F32_1, Opcode<34, gfx8=29, gfx10=34>>;
defm V_RNDNE_F32 : VOP1<"v_rndne_f32", F32_1, Opcode<35, gfx8=30, gfx10=35>>;
defm V_FLOOR_F32 : VOP1<"v_floor_f32", F32_1, Opcode<36, gfx8=31, gfx10=36>>;
let Special = "transcendental" in {
  defm V_EXP_F32 : VOP1<"v_exp_f32", F32_1, Opcode<37, gfx8=32, gfx10=37>>;
  defm V_LOG_F32 : VOP1<"v_log_f32", F32_1, Opcode<39, gfx8=33, gfx10=39>>;
  defm V_RCP_F32 : VOP1<"v_rcp_f32", F32_1, Opcode<42, gfx8=34, gfx10=42>>;
  defm V_RCP_IFLAG_F32 : VOP1<"v_rcp_iflag_f32", F32_1, Opcode<43, gfx8=35, gfx10=43>>;
  defm V_RSQ_F32 : VOP1<"v_rsq_f32", F32_1, Opcode<46, gfx8=36, gfx10=46>>;
  defm V_SQRT_F32 : VOP1<"v_sqrt_f32", F32_1, Opcode<51, gfx8=39, gfx10=51>>;
  defm V_SIN_F32 : VOP1<"v_sin_f32", F32_1, Opcode<53, gfx8=41, gfx10=53>>;
  defm V_COS_F32 : VOP1<"v_cos_f32", F32_1, Opcode<54, gfx8=42, gfx10=54>>;
}
defm V_FREXP_MANT_F32 : VOP1<"v_frexp_mant_f32", F32_1, Opcode<64, gfx8=52, gfx10=64>>;
let Special = "transcendental" in {
  defm V_EXP_LEGACY_F32 : VOP1<"v_exp_legacy_f32", F32_1, Opcode<gfx8=75, gfx10=Gone>>;
  defm V_LOG_LEGACY_F32 : VOP1<"v_log_legacy_f32", F32_1, Opcode<gfx8=76, gfx10=Gone>>;
  defm V_LOG_CLAMP_F32 : VOP1<"v_log_clamp_f32", F32_1, Opcode<38, gfx8=Gone>>;
  defm V_RCP_CLAMP_F32 : VOP1<"v_rcp_clamp_f32", F32_1, Opcode<40, gfx8=Gone>>;
  defm V_RCP_LEGACY_F32 : VOP1<"v_rcp_legacy_f32", F32_1, Opcode<41, gfx8=Gone>>;
  defm V_RSQ_CLAMP_F32 : VOP1<"v_rsq_clamp_f32", F32_1, Opcode<44, gfx8=Gone>>;
  defm V_RSQ_LEGACY_F32 : VOP1<"v_rsq_legacy_f32", F32_1, Opcode<45, gfx8=Gone>>;
}
defm V_FREXP_EXP_I32_F32 : VOP1<"v_frexp_exp_i32_f32", Shape<i32, [f32]>, Opcode<63, gfx8=51, gfx10=63>>;

defm V_FRACT_F64 : VOP1<"v_fract_f64", F64_1, Opcode<62, gfx8=50, gfx10=62>>;
defm V_TRUNC_F64 : VOP1<"v_trunc_f64", F64_1, Opcode<gfx8=23>>;
defm V_CEIL_F64 : VOP1<"v_ceil_f64", F64_1, Opcode<gfx8=24>>;
defm V_RNDNE_F64 : VOP1<"v_rndne_f64", F64_1, Opcode<gfx8=25>>;
defm V_FLOOR_F64 : VOP1<"v_floor_f64", F64_1, Opcode<gfx8=26>>;
let Special = "transcendental" in {
  defm V_RCP_F64 : VOP1<"v_rcp_f64", F64_1, Opcode<47, gfx8=37, gfx10=47>>;
  defm V_RSQ_F64 : VOP1<"v_rsq_f64", F64_1, Opcode<49, gfx8=38, gfx10=49>>;
  defm V_SQRT_F64 : VOP1<"v_sqrt_f64", F64_1, Opcode<52, gfx8=40, gfx10=52>>;
}
defm V_FREXP_MANT_F64 : VOP1<"v_frexp_mant_f64", F64_1, Opcode<61, gfx8=49, gfx10=61>>;
let Special = "transcendental" in {
  defm V_RCP_CLAMP_F64 : VOP1<"v_rcp_clamp_f64", F64_1, Opcode<48, gfx8=Gone>>;
  defm V_RSQ_CLAMP_F64 : VOP1<"v_rsq_clamp_f64", F64_1, Opcode<50, gfx8=Gone>>;
}
defm V_FREXP_EXP_I32_F64 : VOP1<"v_frexp_exp_i32_f64", Shape<i32, [f64]>, Opcode<60, gfx8=48, gfx10=60>>;

defm V_FRACT_F16 : VOP1<"v_fract_f16", F16_1, Opcode<gfx8=72, gfx10=95>>;
defm V_TRUNC_F16 : VOP1<"v_trunc_f16", F16_1, Opcode<gfx8=70, gfx10=93>>;
defm V_CEIL_F16 : VOP1<"v_ceil_f16", F16_1, Opcode<gfx8=69, gfx10=92>>;
defm V_RNDNE_F16 : VOP1<"v_rndne_f16", F16_1, Opcode<gfx8=71, gfx10=94>>;
defm V_FLOOR_F16 : VOP1<"v_floor_f16", F16_1, Opcode<gfx8=68, gfx10=91>>;
let Special = "transcendental" in {
  defm V_EXP_F16 : VOP1<"v_exp_f16", F16_1, Opcode<gfx8=65, gfx10=88>>;
  defm V_LOG_F16 : VOP1<"v_log_f16", F16_1, Opcode<gfx8=64, gfx10=87>>;
  defm V_RCP_F16 : VOP1<"v_rcp_f16", F16_1, Opcode<gfx8=61, gfx10=84>>;
  defm V_RSQ_F16 : VOP1<"v_rsq_f16", F16_1, Opcode<gfx8=63, gfx10=86>>;
  defm V_SQRT_F16 : VOP1<"v_sqrt_f16", F16_1, Opcode<gfx8=62, gfx10=85>>;
  defm V_SIN_F16 : VOP1<"v_sin_f16", F16_1, Opcode<gfx8=73, gfx10=96>>;
  defm V_COS_F16 : VOP1<"v_cos_f16", F16_1, Opcode<gfx8=74, gfx10=97>>;
}
defm V_FREXP_MANT_F16 : VOP1<"v_frexp_mant_f16", F16_1, Opcode<gfx8=66, gfx10=89>>;
defm V_FREXP_EXP_I16_F16 : VOP1<"v_frexp_exp_i16_f16", Shape<i16, [f16]>, Opcode<gfx8=67, gfx10=90>>;

defm V_CVT_F32_I32 : VOP1<"v_cvt_f32_i32", Shape<f32, [i32]>, Opcode<5>>;
defm V_CVT_F32_U32 : VOP1<"v_cvt_f32_u32", Shape<f32, [i32]>, Opcode<6>>;
defm V_CVT_F32_UBYTE0 : VOP1<"v_cvt_f32_ubyte0", Shape<f32, [i32]>, Opcode<17>>;
defm V_CVT_F32_UBYTE1 : VOP1<"v_cvt_f32_ubyte1", Shape<f32, [i32]>, Opcode<18>>;
defm V_CVT_F32_UBYTE2 : VOP1<"v_cvt_f32_ubyte2", Shape<f32, [i32]>, Opcode<19>>;
defm V_CVT_F32_UBYTE3 : VOP1<"v_cvt_f32_ubyte3", Shape<f32, [i32]>, Opcode<20>>;
defm V_CVT_OFF_F32_I4 : VOP1<"v_cvt_off_f32_i4", Shape<f32, [i32]>, Opcode<14>>;
defm V_CVT_I32_F32 : VOP1<"v_cvt_i32_f32", Shape<i32, [f32]>, Opcode<8>>;
defm V_CVT_U32_F32 : VOP1<"v_cvt_u32_f32", Shape<i32, [f32]>, Opcode<7>>;
defm V_CVT_RPI_I32_F32 : VOP1<"v_cvt_rpi_i32_f32", Shape<i32, [f32]>, Opcode<12>, [Gfx11<"v_cvt_nearest_i32_f32">]>;
defm V_CVT_FLR_I32_F32 : VOP1<"v_cvt_flr_i32_f32", Shape<i32, [f32]>, Opcode<13>, [Gfx11<"v_cvt_floor_i32_f32">]>;
defm V_CVT_F64_I32 : VOP1<"v_cvt_f64_i32", Shape<f64, [i32]>, Opcode<4>>;
defm V_CVT_F64_U32 : VOP1<"v_cvt_f64_u32", Shape<f64, [i32]>, Opcode<22>>;
defm V_CVT_I32_F64 : VOP1<"v_cvt_i32_f64", Shape<i32, [f64]>, Opcode<3>>;
defm V_CVT_U32_F64 : VOP1<"v_cvt_u32_f64", Shape<i32, [f64]>, Opcode<21>>;
defm V_CVT_F64_F32 : VOP1<"v_cvt_f64_f32", Shape<f64, [f32]>, Opcode<16>>;
defm V_CVT_F32_F64 : VOP1<"v_cvt_f32_f64", Shape<f32, [f64]>, Opcode<15>>;
defm V_CVT_F16_F32 : VOP1<"v_cvt_f16_f32", Shape<f16, [f32]>, Opcode<10>>;
defm V_CVT_F32_F16 : VOP1<"v_cvt_f32_f16", Shape<f32, [f16]>, Opcode<11>>;
defm V_CVT_F16_I16 : VOP1<"v_cvt_f16_i16", Shape<f16, [i16]>, Opcode<gfx8=58, gfx10=81>>;
defm V_CVT_F16_U16 : VOP1<"v_cvt_f16_u16", Shape<f16, [i16]>, Opcode<gfx8=57, gfx10=80>>;
defm V_CVT_I16_F16 : VOP1<"v_cvt_i16_f16", Shape<i16, [f16]>, Opcode<gfx8=60, gfx10=83>>;
defm V_CVT_U16_F16 : VOP1<"v_cvt_u16_f16", Shape<i16, [f16]>, Opcode<gfx8=59, gfx10=82>>;
defm V_CVT_NORM_I16_F16 : VOP1<"v_cvt_norm_i16_f16", Shape<i16, [f16]>, Opcode<gfx9=77, gfx10=99>>;
defm V_CVT_NORM_U16_F16 : VOP1<"v_cvt_norm_u16_f16", Shape<i16, [f16]>, Opcode<gfx9=78, gfx10=100>>;
defm V_CVT_I32_I16 : VOP1<"v_cvt_i32_i16", Shape<i32, [i16]>, Opcode<gfx11=106>>;
defm V_CVT_U32_U16 : VOP1<"v_cvt_u32_u16", Shape<i32, [i16]>, Opcode<gfx11=107>>;
def FromBfloat : Shape<f32, [i16]> { let Floats = [true]; }
defm V_CVT_F32_BF16 : VOP1<"v_cvt_f32_bf16", FromBfloat, Opcode<gfx950=91>>;

// What has the 32-bit form alone.
class PlainVOP1<string mnemonic, dag results, dag inputs, string operands, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, VOP1Forms.E32, results, inputs, operands> {
  let Suffix = "_e32";
  let Uses = [EXEC];
}

class Move<string mnemonic, RegisterClass to, DAGOperand from, Numbers opcodes>
    : PlainVOP1<mnemonic, (outs to:$vdst), (ins from:$src0), "$vdst, $src0", opcodes>;

def V_NOP : PlainVOP1<"v_nop", (outs), (ins), "", Opcode<0>> { let Special = "idle"; }
let Special = "lane read" in {
  def V_READFIRSTLANE_B32 : Move<"v_readfirstlane_b32", SLane_32, VOnly_i32, Opcode<2>>;
}
let Special = "lane permutation" in {
  def V_PERMLANE64_B32 : Move<"v_permlane64_b32", VReg_32, VOnly_i32, Opcode<gfx11=103>>;
}
def V_ACCVGPR_MOV_B32 : Move<"v_accvgpr_mov_b32", AReg_32, AReg_32, Opcode<gfx90a=82>>;

// M0 is added to the number of the source, of the result, or of both.
let Uses = [EXEC, M0], Special = "indexed" in {
  def V_MOVRELS_B32 : Move<"v_movrels_b32", VReg_32, VOnly_i32, Opcode<67, gfx8=55, gfx9=Gone, gfx10=67>>;
  def V_MOVRELD_B32 : Move<"v_movreld_b32", VReg_32, VSrc_i32, Opcode<66, gfx8=54, gfx9=Gone, gfx10=66>>;
  def V_MOVRELSD_B32 : Move<"v_movrelsd_b32", VReg_32, VOnly_i32, Opcode<68, gfx8=56, gfx9=Gone, gfx10=68>>;
}

class Swap<string mnemonic, ValueType type, Numbers opcodes>
    : PlainVOP1<mnemonic, (outs VReg_32:$vdst, VReg_32:$vdst1), (ins), "$vdst, $src0", opcodes> {
  let InOperandList = (ins !cast<Source>("VOnly_" # !cast<string>(type)):$src0, VReg_32:$old);
  let ResultType = type;
  let Constraints = "$old = $vdst, $src0 = $vdst1";
}

def V_SWAP_B32 : Swap<"v_swap_b32", i32, Opcode<gfx9=81, gfx10=101>>;
def V_SWAP_B16 : Swap<"v_swap_b16", i16, Opcode<gfx11=102>> { let Special = "named halves"; }
// The odd rows of the first register with the even rows of the second, or its upper half with the second's lower.
let Special = "lane permutation" in {
  def V_PERMLANE16_SWAP_B32 : Swap<"v_permlane16_swap_b32", i32, Opcode<gfx950=89>>;
  def V_PERMLANE32_SWAP_B32 : Swap<"v_permlane32_swap_b32", i32, Opcode<gfx950=90>>;
}
