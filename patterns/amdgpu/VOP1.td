// Vector operations with one source.

multiclass VOP1<string mnemonic, Shape shape, list<int> opcodes, list<Since> renames = [], list<Family> noDpp = []>
    : AllForms<VOP1Forms, mnemonic, shape, opcodes, renames, noDpp = noDpp>;

defm V_MOV_B32 : VOP1<"v_mov_b32", I32_1, [1, 1, 1, 1, 1, 1, 1]>;
defm V_NOT_B32 : VOP1<"v_not_b32", I32_1, [55, 43, 43, 43, 43, 55, 55]>;
defm V_BFREV_B32 : VOP1<"v_bfrev_b32", I32_1, [56, 44, 44, 44, 44, 56, 56]>;
defm V_FFBH_U32 : VOP1<"v_ffbh_u32", I32_1, [57, 45, 45, 45, 45, 57, 57], [Gfx11<"v_clz_i32_u32">]>;
defm V_FFBL_B32 : VOP1<"v_ffbl_b32", I32_1, [58, 46, 46, 46, 46, 58, 58], [Gfx11<"v_ctz_i32_b32">]>;
defm V_FFBH_I32 : VOP1<"v_ffbh_i32", I32_1, [59, 47, 47, 47, 47, 59, 59], [Gfx11<"v_cls_i32">]>;
defm V_MOV_B64 : VOP1<"v_mov_b64", Shape<i64, [i64]>, [__, __, __, __, 56, __, __]>;
defm V_MOV_B16 : VOP1<"v_mov_b16", I16_1, [__, __, __, __, __, __, 28]>;
defm V_NOT_B16 : VOP1<"v_not_b16", I16_1, [__, __, __, __, __, __, 105]>;
defm V_SAT_PK_U8_I16 : VOP1<"v_sat_pk_u8_i16", Shape<i16, [i32]>, [__, __, 79, 79, 79, 98, 98]>;

defm V_FRACT_F32 : VOP1<"v_fract_f32", F32_1, [32, 27, 27, 27, 27, 32, 32]>;
defm V_TRUNC_F32 : VOP1<"v_trunc_f32", F32_1, [33, 28, 28, 28, 28, 33, 33]>;
defm V_CEIL_F32 : VOP1<"v_ceil_f32", F32_1, [34, 29, 29, 29, 29, 34, 34]>;
defm V_RNDNE_F32 : VOP1<"v_rndne_f32", F32_1, [35, 30, 30, 30, 30, 35, 35]>;
defm V_FLOOR_F32 : VOP1<"v_floor_f32", F32_1, [36, 31, 31, 31, 31, 36, 36]>;
let Special = "transcendental" in {
  defm V_EXP_F32 : VOP1<"v_exp_f32", F32_1, [37, 32, 32, 32, 32, 37, 37]>;
  defm V_LOG_F32 : VOP1<"v_log_f32", F32_1, [39, 33, 33, 33, 33, 39, 39]>;
  defm V_RCP_F32 : VOP1<"v_rcp_f32", F32_1, [42, 34, 34, 34, 34, 42, 42]>;
  defm V_RCP_IFLAG_F32 : VOP1<"v_rcp_iflag_f32", F32_1, [43, 35, 35, 35, 35, 43, 43]>;
  defm V_RSQ_F32 : VOP1<"v_rsq_f32", F32_1, [46, 36, 36, 36, 36, 46, 46]>;
  defm V_SQRT_F32 : VOP1<"v_sqrt_f32", F32_1, [51, 39, 39, 39, 39, 51, 51]>;
  defm V_SIN_F32 : VOP1<"v_sin_f32", F32_1, [53, 41, 41, 41, 41, 53, 53]>;
  defm V_COS_F32 : VOP1<"v_cos_f32", F32_1, [54, 42, 42, 42, 42, 54, 54]>;
}
defm V_FREXP_MANT_F32 : VOP1<"v_frexp_mant_f32", F32_1, [64, 52, 52, 52, 52, 64, 64]>;
let Special = "transcendental" in {
  defm V_EXP_LEGACY_F32 : VOP1<"v_exp_legacy_f32", F32_1, [__, 75, 75, 75, 75, __, __]>;
  defm V_LOG_LEGACY_F32 : VOP1<"v_log_legacy_f32", F32_1, [__, 76, 76, 76, 76, __, __]>;
  defm V_LOG_CLAMP_F32 : VOP1<"v_log_clamp_f32", F32_1, [38, __, __, __, __, __, __]>;
  defm V_RCP_CLAMP_F32 : VOP1<"v_rcp_clamp_f32", F32_1, [40, __, __, __, __, __, __]>;
  defm V_RCP_LEGACY_F32 : VOP1<"v_rcp_legacy_f32", F32_1, [41, __, __, __, __, __, __]>;
  defm V_RSQ_CLAMP_F32 : VOP1<"v_rsq_clamp_f32", F32_1, [44, __, __, __, __, __, __]>;
  defm V_RSQ_LEGACY_F32 : VOP1<"v_rsq_legacy_f32", F32_1, [45, __, __, __, __, __, __]>;
}
defm V_FREXP_EXP_I32_F32 : VOP1<"v_frexp_exp_i32_f32", Shape<i32, [f32]>, [63, 51, 51, 51, 51, 63, 63]>;

defm V_FRACT_F64 : VOP1<"v_fract_f64", F64_1, [62, 50, 50, 50, 50, 62, 62]>;
defm V_TRUNC_F64 : VOP1<"v_trunc_f64", F64_1, [__, 23, 23, 23, 23, 23, 23]>;
defm V_CEIL_F64 : VOP1<"v_ceil_f64", F64_1, [__, 24, 24, 24, 24, 24, 24]>;
defm V_RNDNE_F64 : VOP1<"v_rndne_f64", F64_1, [__, 25, 25, 25, 25, 25, 25]>;
defm V_FLOOR_F64 : VOP1<"v_floor_f64", F64_1, [__, 26, 26, 26, 26, 26, 26]>;
let Special = "transcendental" in {
  defm V_RCP_F64 : VOP1<"v_rcp_f64", F64_1, [47, 37, 37, 37, 37, 47, 47]>;
  defm V_RSQ_F64 : VOP1<"v_rsq_f64", F64_1, [49, 38, 38, 38, 38, 49, 49]>;
  defm V_SQRT_F64 : VOP1<"v_sqrt_f64", F64_1, [52, 40, 40, 40, 40, 52, 52]>;
}
defm V_FREXP_MANT_F64 : VOP1<"v_frexp_mant_f64", F64_1, [61, 49, 49, 49, 49, 61, 61]>;
let Special = "transcendental" in {
  defm V_RCP_CLAMP_F64 : VOP1<"v_rcp_clamp_f64", F64_1, [48, __, __, __, __, __, __]>;
  defm V_RSQ_CLAMP_F64 : VOP1<"v_rsq_clamp_f64", F64_1, [50, __, __, __, __, __, __]>;
}
defm V_FREXP_EXP_I32_F64 : VOP1<"v_frexp_exp_i32_f64", Shape<i32, [f64]>, [60, 48, 48, 48, 48, 60, 60]>;

defm V_FRACT_F16 : VOP1<"v_fract_f16", F16_1, [__, 72, 72, 72, 72, 95, 95]>;
defm V_TRUNC_F16 : VOP1<"v_trunc_f16", F16_1, [__, 70, 70, 70, 70, 93, 93]>;
defm V_CEIL_F16 : VOP1<"v_ceil_f16", F16_1, [__, 69, 69, 69, 69, 92, 92]>;
defm V_RNDNE_F16 : VOP1<"v_rndne_f16", F16_1, [__, 71, 71, 71, 71, 94, 94]>;
defm V_FLOOR_F16 : VOP1<"v_floor_f16", F16_1, [__, 68, 68, 68, 68, 91, 91]>;
let Special = "transcendental" in {
  defm V_EXP_F16 : VOP1<"v_exp_f16", F16_1, [__, 65, 65, 65, 65, 88, 88]>;
  defm V_LOG_F16 : VOP1<"v_log_f16", F16_1, [__, 64, 64, 64, 64, 87, 87]>;
  defm V_RCP_F16 : VOP1<"v_rcp_f16", F16_1, [__, 61, 61, 61, 61, 84, 84]>;
  defm V_RSQ_F16 : VOP1<"v_rsq_f16", F16_1, [__, 63, 63, 63, 63, 86, 86]>;
  defm V_SQRT_F16 : VOP1<"v_sqrt_f16", F16_1, [__, 62, 62, 62, 62, 85, 85]>;
  defm V_SIN_F16 : VOP1<"v_sin_f16", F16_1, [__, 73, 73, 73, 73, 96, 96]>;
  defm V_COS_F16 : VOP1<"v_cos_f16", F16_1, [__, 74, 74, 74, 74, 97, 97]>;
}
defm V_FREXP_MANT_F16 : VOP1<"v_frexp_mant_f16", F16_1, [__, 66, 66, 66, 66, 89, 89]>;
defm V_FREXP_EXP_I16_F16 : VOP1<"v_frexp_exp_i16_f16", Shape<i16, [f16]>, [__, 67, 67, 67, 67, 90, 90]>;

defm V_CVT_F32_I32 : VOP1<"v_cvt_f32_i32", Shape<f32, [i32]>, [5, 5, 5, 5, 5, 5, 5]>;
defm V_CVT_F32_U32 : VOP1<"v_cvt_f32_u32", Shape<f32, [i32]>, [6, 6, 6, 6, 6, 6, 6]>;
defm V_CVT_F32_UBYTE0 : VOP1<"v_cvt_f32_ubyte0", Shape<f32, [i32]>, [17, 17, 17, 17, 17, 17, 17]>;
defm V_CVT_F32_UBYTE1 : VOP1<"v_cvt_f32_ubyte1", Shape<f32, [i32]>, [18, 18, 18, 18, 18, 18, 18]>;
defm V_CVT_F32_UBYTE2 : VOP1<"v_cvt_f32_ubyte2", Shape<f32, [i32]>, [19, 19, 19, 19, 19, 19, 19]>;
defm V_CVT_F32_UBYTE3 : VOP1<"v_cvt_f32_ubyte3", Shape<f32, [i32]>, [20, 20, 20, 20, 20, 20, 20]>;
defm V_CVT_OFF_F32_I4 : VOP1<"v_cvt_off_f32_i4", Shape<f32, [i32]>, [14, 14, 14, 14, 14, 14, 14]>;
def FromByte : Shape<f32, [i32]> { let ResultSelect = Fixed<6>; let ResultRest = Fixed<0>; let TakesSext = false; }
defm V_CVT_F32_FP8 : VOP1<"v_cvt_f32_fp8", FromByte, [__, __, __, __, 84, __, __]>;
defm V_CVT_F32_BF8 : VOP1<"v_cvt_f32_bf8", FromByte, [__, __, __, __, 85, __, __]>;
defm V_CVT_I32_F32 : VOP1<"v_cvt_i32_f32", Shape<i32, [f32]>, [8, 8, 8, 8, 8, 8, 8]>;
defm V_CVT_U32_F32 : VOP1<"v_cvt_u32_f32", Shape<i32, [f32]>, [7, 7, 7, 7, 7, 7, 7]>;
defm V_CVT_RPI_I32_F32 : VOP1<"v_cvt_rpi_i32_f32", Shape<i32, [f32]>, [12, 12, 12, 12, 12, 12, 12],
  [Gfx11<"v_cvt_nearest_i32_f32">]>;
defm V_CVT_FLR_I32_F32 : VOP1<"v_cvt_flr_i32_f32", Shape<i32, [f32]>, [13, 13, 13, 13, 13, 13, 13],
  [Gfx11<"v_cvt_floor_i32_f32">]>;
defm V_CVT_F64_I32 : VOP1<"v_cvt_f64_i32", Shape<f64, [i32]>, [4, 4, 4, 4, 4, 4, 4]>;
defm V_CVT_F64_U32 : VOP1<"v_cvt_f64_u32", Shape<f64, [i32]>, [22, 22, 22, 22, 22, 22, 22]>;
defm V_CVT_I32_F64 : VOP1<"v_cvt_i32_f64", Shape<i32, [f64]>, [3, 3, 3, 3, 3, 3, 3]>;
defm V_CVT_U32_F64 : VOP1<"v_cvt_u32_f64", Shape<i32, [f64]>, [21, 21, 21, 21, 21, 21, 21]>;
defm V_CVT_F64_F32 : VOP1<"v_cvt_f64_f32", Shape<f64, [f32]>, [16, 16, 16, 16, 16, 16, 16]>;
defm V_CVT_F32_F64 : VOP1<"v_cvt_f32_f64", Shape<f32, [f64]>, [15, 15, 15, 15, 15, 15, 15]>;
defm V_CVT_F16_F32 : VOP1<"v_cvt_f16_f32", Shape<f16, [f32]>, [10, 10, 10, 10, 10, 10, 10]>;
defm V_CVT_F32_F16 : VOP1<"v_cvt_f32_f16", Shape<f32, [f16]>, [11, 11, 11, 11, 11, 11, 11]>;
defm V_CVT_F16_I16 : VOP1<"v_cvt_f16_i16", Shape<f16, [i16]>, [__, 58, 58, 58, 58, 81, 81]>;
defm V_CVT_F16_U16 : VOP1<"v_cvt_f16_u16", Shape<f16, [i16]>, [__, 57, 57, 57, 57, 80, 80]>;
defm V_CVT_I16_F16 : VOP1<"v_cvt_i16_f16", Shape<i16, [f16]>, [__, 60, 60, 60, 60, 83, 83]>;
defm V_CVT_U16_F16 : VOP1<"v_cvt_u16_f16", Shape<i16, [f16]>, [__, 59, 59, 59, 59, 82, 82]>;
defm V_CVT_NORM_I16_F16 : VOP1<"v_cvt_norm_i16_f16", Shape<i16, [f16]>, [__, __, 77, 77, 77, 99, 99]>;
defm V_CVT_NORM_U16_F16 : VOP1<"v_cvt_norm_u16_f16", Shape<i16, [f16]>, [__, __, 78, 78, 78, 100, 100]>;
defm V_CVT_I32_I16 : VOP1<"v_cvt_i32_i16", Shape<i32, [i16]>, [__, __, __, __, __, __, 106]>;
defm V_CVT_U32_U16 : VOP1<"v_cvt_u32_u16", Shape<i32, [i16]>, [__, __, __, __, __, __, 107]>;

// What has the 32-bit form alone.
class PlainVOP1<string mnemonic, dag results, dag inputs, string operands, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, VOP1Forms.E32, results, inputs, operands> {
  let Suffix = "_e32";
  let Uses = [EXEC];
}

class Move<string mnemonic, RegisterClass to, DAGOperand from, list<int> opcodes>
    : PlainVOP1<mnemonic, (outs to:$vdst), (ins from:$src0), "$vdst, $src0", opcodes>;

def V_NOP : PlainVOP1<"v_nop", (outs), (ins), "", [0, 0, 0, 0, 0, 0, 0]> { let Special = "idle"; }
let Special = "lane read" in {
  def V_READFIRSTLANE_B32 : Move<"v_readfirstlane_b32", SLane_32, VOnly_i32, [2, 2, 2, 2, 2, 2, 2]>;
}
let Special = "lane permutation" in {
  def V_PERMLANE64_B32 : Move<"v_permlane64_b32", VReg_32, VOnly_i32, [__, __, __, __, __, __, 103]>;
}
def V_ACCVGPR_MOV_B32 : Move<"v_accvgpr_mov_b32", AReg_32, AReg_32, [__, __, __, 82, 82, __, __]>;

// M0 is added to the number of the source, of the result, or of both.
let Uses = [EXEC, M0], Special = "indexed" in {
  def V_MOVRELS_B32 : Move<"v_movrels_b32", VReg_32, VOnly_i32, [67, 55, __, __, __, 67, 67]>;
  def V_MOVRELD_B32 : Move<"v_movreld_b32", VReg_32, VSrc_i32, [66, 54, __, __, __, 66, 66]>;
  def V_MOVRELSD_B32 : Move<"v_movrelsd_b32", VReg_32, VOnly_i32, [68, 56, __, __, __, 68, 68]>;
}

class Swap<string mnemonic, ValueType type, list<int> opcodes>
    : PlainVOP1<mnemonic, (outs VReg_32:$vdst, VReg_32:$vdst1), (ins), "$vdst, $src0", opcodes> {
  let InOperandList = (ins !cast<Source>("VOnly_" # !cast<string>(type)):$src0, VReg_32:$old);
  let ResultType = type;
  let Constraints = "$old = $vdst, $src0 = $vdst1";
}

def V_SWAP_B32 : Swap<"v_swap_b32", i32, [__, __, 81, 81, 81, 101, 101]>;
def V_SWAP_B16 : Swap<"v_swap_b16", i16, [__, __, __, __, __, __, 102]>;
