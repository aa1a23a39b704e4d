// Vector operations with two sources: all that are VOP2 in some family.

multiclass VOP2<string mnemonic, Shape shape, list<int> opcodes, list<Since> renames = [], list<Family> noLong = [],
                list<Family> noSdwa = [], list<Family> noDpp = []>
    : AllForms<VOP2Forms, mnemonic, shape, opcodes, renames, noLong, noSdwa, noDpp>;

defm V_ADD_F32 : VOP2<"v_add_f32", F32_2, [3, 1, 1, 1, 1, 3, 3]>;
defm V_SUB_F32 : VOP2<"v_sub_f32", F32_2, [4, 2, 2, 2, 2, 4, 4]>;
defm V_SUBREV_F32 : VOP2<"v_subrev_f32", F32_2, [5, 3, 3, 3, 3, 5, 5]>;
defm V_MUL_F32 : VOP2<"v_mul_f32", F32_2, [8, 5, 5, 5, 5, 8, 8]>;
defm V_MUL_LEGACY_F32 : VOP2<"v_mul_legacy_f32", F32_2, [7, 4, 4, 673, 673, 7, 7], [Gfx11<"v_mul_dx9_zero_f32">]>;
defm V_MIN_F32 : VOP2<"v_min_f32", F32_2, [15, 10, 10, 10, 10, 15, 15]>;
defm V_MAX_F32 : VOP2<"v_max_f32", F32_2, [16, 11, 11, 11, 11, 16, 16]>;
defm V_MIN_LEGACY_F32 : VOP2<"v_min_legacy_f32", F32_2, [13, __, __, __, __, __, __]>;
defm V_MAX_LEGACY_F32 : VOP2<"v_max_legacy_f32", F32_2, [14, __, __, __, __, __, __]>;
defm V_LDEXP_F32 : VOP2<"v_ldexp_f32", Shape<f32, [f32, i32]>, [43, 648, 648, 648, 648, 866, 796]>;

defm V_ADD_F16 : VOP2<"v_add_f16", F16_2, [__, 31, 31, 31, 31, 50, 50]>;
defm V_SUB_F16 : VOP2<"v_sub_f16", F16_2, [__, 32, 32, 32, 32, 51, 51]>;
defm V_SUBREV_F16 : VOP2<"v_subrev_f16", F16_2, [__, 33, 33, 33, 33, 52, 52]>;
defm V_MUL_F16 : VOP2<"v_mul_f16", F16_2, [__, 34, 34, 34, 34, 53, 53]>;
defm V_MIN_F16 : VOP2<"v_min_f16", F16_2, [__, 46, 46, 46, 46, 58, 58]>;
defm V_MAX_F16 : VOP2<"v_max_f16", F16_2, [__, 45, 45, 45, 45, 57, 57]>;
defm V_LDEXP_F16 : VOP2<"v_ldexp_f16", Shape<f16, [f16, i16]>, [__, 51, 51, 51, 51, 59, 59]>;

defm V_MUL_I32_I24 : VOP2<"v_mul_i32_i24", I32_2Sat, [9, 6, 6, 6, 6, 9, 9]>;
defm V_MUL_U32_U24 : VOP2<"v_mul_u32_u24", I32_2Sat, [11, 8, 8, 8, 8, 11, 11]>;
defm V_MUL_HI_I32_I24 : VOP2<"v_mul_hi_i32_i24", I32_2, [10, 7, 7, 7, 7, 10, 10]>;
defm V_MUL_HI_U32_U24 : VOP2<"v_mul_hi_u32_u24", I32_2, [12, 9, 9, 9, 9, 12, 12]>;
defm V_MIN_I32 : VOP2<"v_min_i32", I32_2, [17, 12, 12, 12, 12, 17, 17]>;
defm V_MAX_I32 : VOP2<"v_max_i32", I32_2, [18, 13, 13, 13, 13, 18, 18]>;
defm V_MIN_U32 : VOP2<"v_min_u32", I32_2, [19, 14, 14, 14, 14, 19, 19]>;
defm V_MAX_U32 : VOP2<"v_max_u32", I32_2, [20, 15, 15, 15, 15, 20, 20]>;
defm V_LSHL_B32 : VOP2<"v_lshl_b32", I32_2, [25, __, __, __, __, __, __]>;
defm V_LSHR_B32 : VOP2<"v_lshr_b32", I32_2, [21, __, __, __, __, __, __]>;
defm V_ASHR_I32 : VOP2<"v_ashr_i32", I32_2, [23, __, __, __, __, __, __]>;
defm V_LSHLREV_B32 : VOP2<"v_lshlrev_b32", I32_2, [26, 18, 18, 18, 18, 26, 24]>;
defm V_LSHRREV_B32 : VOP2<"v_lshrrev_b32", I32_2, [22, 16, 16, 16, 16, 22, 25]>;
defm V_ASHRREV_I32 : VOP2<"v_ashrrev_i32", I32_2, [24, 17, 17, 17, 17, 24, 26]>;
defm V_AND_B32 : VOP2<"v_and_b32", I32_2, [27, 19, 19, 19, 19, 27, 27]>;
defm V_OR_B32 : VOP2<"v_or_b32", I32_2, [28, 20, 20, 20, 20, 28, 28]>;
defm V_XOR_B32 : VOP2<"v_xor_b32", I32_2, [29, 21, 21, 21, 21, 29, 29]>;
defm V_XNOR_B32 : VOP2<"v_xnor_b32", I32_2, [__, __, __, 61, 61, 30, 30]>;
defm V_BFM_B32 : VOP2<"v_bfm_b32", I32_2, [30, 659, 659, 659, 659, 867, 797]>;
defm V_BCNT_U32_B32 : VOP2<"v_bcnt_u32_b32", I32_2, [34, 651, 651, 651, 651, 868, 798]>;
defm V_MBCNT_LO_U32_B32 : VOP2<"v_mbcnt_lo_u32_b32", I32_2, [35, 652, 652, 652, 652, 869, 799]>;
defm V_MBCNT_HI_U32_B32 : VOP2<"v_mbcnt_hi_u32_b32", I32_2, [36, 653, 653, 653, 653, 870, 800]>;

// Without a carry.
defm V_ADD_U32 : VOP2<"v_add_u32", I32_2Sat, [__, __, 52, 52, 52, 37, 37],
  [Since<GFX10, "v_add_nc_u32">, Gfx11<"v_add_nc_u32">]>;
defm V_SUB_U32 : VOP2<"v_sub_u32", I32_2Sat, [__, __, 53, 53, 53, 38, 38],
  [Since<GFX10, "v_sub_nc_u32">, Gfx11<"v_sub_nc_u32">]>;
defm V_SUBREV_U32 : VOP2<"v_subrev_u32", I32_2Sat, [__, __, 54, 54, 54, 39, 39],
  [Since<GFX10, "v_subrev_nc_u32">, Gfx11<"v_subrev_nc_u32">]>;

def CarryOut : Saturating<i32, [i32, i32]> { let CarryOut = true; }
def CarryInOut : Saturating<i32, [i32, i32]> { let CarryOut = true; let MaskIn = true; }
def Selecting : Shape<i32, [i32, i32]> { let MaskIn = true; let Floats = [true, true]; }

defm V_ADD_CO_U32 : VOP2<"v_add_i32", CarryOut, [37, 25, 25, 25, 25, 783, 768],
  [Since<VI, "v_add_u32">, Since<GFX9, "v_add_co_u32">]>;
defm V_SUB_CO_U32 : VOP2<"v_sub_i32", CarryOut, [38, 26, 26, 26, 26, 784, 769],
  [Since<VI, "v_sub_u32">, Since<GFX9, "v_sub_co_u32">]>;
defm V_SUBREV_CO_U32 : VOP2<"v_subrev_i32", CarryOut, [39, 27, 27, 27, 27, 793, 770],
  [Since<VI, "v_subrev_u32">, Since<GFX9, "v_subrev_co_u32">]>;
defm V_ADDC_U32 : VOP2<"v_addc_u32", CarryInOut, [40, 28, 28, 28, 28, 40, 32],
  [Since<GFX9, "v_addc_co_u32">, Since<GFX10, "v_add_co_ci_u32">]>;
defm V_SUBB_U32 : VOP2<"v_subb_u32", CarryInOut, [41, 29, 29, 29, 29, 41, 33],
  [Since<GFX9, "v_subb_co_u32">, Since<GFX10, "v_sub_co_ci_u32">]>;
defm V_SUBBREV_U32 : VOP2<"v_subbrev_u32", CarryInOut, [42, 30, 30, 30, 30, 42, 34],
  [Since<GFX9, "v_subbrev_co_u32">, Since<GFX10, "v_subrev_co_ci_u32">]>;
defm V_CNDMASK_B32 : VOP2<"v_cndmask_b32", Selecting, [0, 0, 0, 0, 0, 1, 1]>;

// These clear the result's high half up to gfx942, and keep it later.
defm V_ADD_U16 : VOP2<"v_add_u16", I16_2Sat, [__, 38, 38, 38, 38, 771, 771], [Since<GFX10, "v_add_nc_u16">]>;
defm V_SUB_U16 : VOP2<"v_sub_u16", I16_2Sat, [__, 39, 39, 39, 39, 772, 772], [Since<GFX10, "v_sub_nc_u16">]>;
defm V_SUBREV_U16 : VOP2<"v_subrev_u16", I16_2Sat, [__, 40, 40, 40, 40, __, __]>;
defm V_MUL_LO_U16 : VOP2<"v_mul_lo_u16", I16_2, [__, 41, 41, 41, 41, 773, 773]>;
defm V_LSHLREV_B16 : VOP2<"v_lshlrev_b16", I16_2, [__, 42, 42, 42, 42, 788, 824]>;
defm V_LSHRREV_B16 : VOP2<"v_lshrrev_b16", I16_2, [__, 43, 43, 43, 43, 775, 825]>;
defm V_ASHRREV_I16 : VOP2<"v_ashrrev_i16", I16_2, [__, 44, 44, 44, 44, 776, 826]>;
defm V_MIN_U16 : VOP2<"v_min_u16", I16_2, [__, 49, 49, 49, 49, 779, 779]>;
defm V_MAX_U16 : VOP2<"v_max_u16", I16_2, [__, 47, 47, 47, 47, 777, 777]>;
defm V_MIN_I16 : VOP2<"v_min_i16", I16_2, [__, 50, 50, 50, 50, 780, 780]>;
defm V_MAX_I16 : VOP2<"v_max_i16", I16_2, [__, 48, 48, 48, 48, 778, 778]>;

defm V_CVT_PKRTZ_F16_F32 : VOP2<"v_cvt_pkrtz_f16_f32", Shape<v2f16, [f32, f32]>, [47, 662, 662, 662, 662, 47, 47],
  [Gfx11<"v_cvt_pk_rtz_f16_f32">]>;
defm V_CVT_PKNORM_I16_F32 : VOP2<"v_cvt_pknorm_i16_f32", Shape<v2i16, [f32, f32]>, [45, 660, 660, 660, 660, 872, 801],
  [Gfx11<"v_cvt_pk_norm_i16_f32">]>;
defm V_CVT_PKNORM_U16_F32 : VOP2<"v_cvt_pknorm_u16_f32", Shape<v2i16, [f32, f32]>, [46, 661, 661, 661, 661, 873, 802],
  [Gfx11<"v_cvt_pk_norm_u16_f32">]>;
defm V_CVT_PK_I16_I32 : VOP2<"v_cvt_pk_i16_i32", Shape<v2i16, [i32, i32]>, [49, 664, 664, 664, 664, 875, 804]>;
defm V_CVT_PK_U16_U32 : VOP2<"v_cvt_pk_u16_u32", Shape<v2i16, [i32, i32]>, [48, 663, 663, 663, 663, 874, 803]>;
defm V_CVT_PKACCUM_U8_F32 : VOP2<"v_cvt_pkaccum_u8_f32", Shape<i32, [f32, i32]>, [44, 496, 496, 496, 496, __, __]>;

// Multiply and add to the result.
class Mac<ValueType type> : Accumulating<type, [type, type]> { let ResultSelect = WholeDstSel; }
defm V_MAC_F32 : VOP2<"v_mac_f32", Mac<f32>, [31, 22, 22, 22, __, __, __], noSdwa = FromGFX9>;
defm V_MAC_F16 : VOP2<"v_mac_f16", Mac<f16>, [__, 35, 35, 35, 35, __, __], noSdwa = FromGFX9>;
defm V_MAC_LEGACY_F32 : VOP2<"v_mac_legacy_f32", Accumulating<f32, [f32, f32]>, [6, __, __, __, __, __, __]>;
defm V_FMAC_F32 : VOP2<"v_fmac_f32", Accumulating<f32, [f32, f32]>, [__, __, __, 59, 59, 43, 43], noSdwa = FromGFX9>;
defm V_FMAC_F16 : VOP2<"v_fmac_f16", Accumulating<f16, [f16, f16]>, [__, __, __, __, __, 54, 54], noSdwa = FromGFX9>;
defm V_FMAC_F64 : VOP2<"v_fmac_f64", Accumulating<f64, [f64, f64]>, [__, __, __, 4, 4, __, __]>;
defm V_FMAC_LEGACY_F32 : VOP2<"v_fmac_legacy_f32", Accumulating<f32, [f32, f32]>, [__, __, __, __, __, 6, 6],
  [Gfx11<"v_fmac_dx9_zero_f32">], noSdwa = RDNA, noDpp = RDNA>;
defm V_PK_FMAC_F16 : VOP2<"v_pk_fmac_f16", Accumulating<v2f16, [v2f16, v2f16]>, [__, __, __, 60, 60, 60, __],
  noLong = RDNA, noSdwa = RDNA>;
defm V_PK_FMAC_F16_both : VOP2<"v_pk_fmac_f16", Accumulating<v2f16, [both_f16, v2f16]>, [__, __, __, __, __, __, 60],
  noLong = RDNA, noDpp = RDNA>;
defm V_DOT2C_F32_F16 : VOP2<"v_dot2c_f32_f16", Accumulating<f32, [v2f16, v2f16]>, [__, __, __, 55, 55, 2, 2],
  [Gfx11<"v_dot2acc_f32_f16">], noLong = RDNA, noSdwa = FromGFX9>;
defm V_DOT2C_I32_I16 : VOP2<"v_dot2c_i32_i16", Accumulating<i32, [v2i16, v2i16]>, [__, __, __, 56, 56, __, __],
  noSdwa = FromGFX9>;
defm V_DOT4C_I32_I8 : VOP2<"v_dot4c_i32_i8", Accumulating<i32, [i32, i32]>, [__, __, __, 57, 57, 13, __],
  noLong = RDNA, noSdwa = FromGFX9>;
defm V_DOT8C_I32_I4 : VOP2<"v_dot8c_i32_i4", Accumulating<i32, [i32, i32]>, [__, __, __, 58, 58, __, __],
  noSdwa = FromGFX9>;

// src0 * K + src1 or src0 * src1 + K, where K is a literal.
class WithConstant<ValueType type, bit multiplies> {
  defvar name = !cast<string>(type);
  defvar any = (ins !cast<Source>("VSrc_" # name):$src0);
  defvar vector = (ins !cast<Source>("VOnly_" # name):$src1);
  defvar constant = (ins !cast<Source>("Literal_" # name):$imm);
  dag Inputs = !if(multiplies, !con(any, constant, vector), !con(any, vector, constant));
  string Text = !if(multiplies, "$vdst, $src0, $imm, $src1", "$vdst, $src0, $src1, $imm");
}

class MadK<string mnemonic, ValueType type, bit multiplies, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, VOP2Forms.E32, (outs VReg_32:$vdst), WithConstant<type, multiplies>.Inputs,
             WithConstant<type, multiplies>.Text> {
  let Suffix = "_e32";
  let ResultType = type;
  let Uses = [EXEC];
}

def V_MADMK_F32 : MadK<"v_madmk_f32", f32, true, [32, 23, 23, 23, __, __, __]>;
def V_MADAK_F32 : MadK<"v_madak_f32", f32, false, [33, 24, 24, 24, __, __, __]>;
def V_MADMK_F16 : MadK<"v_madmk_f16", f16, true, [__, 36, 36, 36, 36, __, __]>;
def V_MADAK_F16 : MadK<"v_madak_f16", f16, false, [__, 37, 37, 37, 37, __, __]>;
def V_FMAMK_F32 : MadK<"v_fmamk_f32", f32, true, [__, __, __, __, 23, 44, 44]>;
def V_FMAAK_F32 : MadK<"v_fmaak_f32", f32, false, [__, __, __, __, 24, 45, 45]>;
def V_FMAMK_F16 : MadK<"v_fmamk_f16", f16, true, [__, __, __, __, __, 55, 55]>;
def V_FMAAK_F16 : MadK<"v_fmaak_f16", f16, false, [__, __, __, __, __, 56, 56]>;

// One lane, whatever EXEC holds. These are VOP2 on gfx600, where the second source's field holds a scalar.
def LaneAccessSI : VectorFields<"VOP2"> {
  bits<32> Inst = {0, op{5...0}, vdst{7...0}, src1{7...0}, src0{8...0}};
  let TakesLiteral = true;
}
def LaneAccess : Eras<"VALU", LaneAccessSI, Long<"vector", 8>, Long<"vector", 10>, Long<"vector", 11>>;

def V_READLANE_B32 : Pseudo<"v_readlane_b32", [1, 649, 649, 649, 649, 864, 864], LaneAccess, (outs SLane_32:$vdst),
  (ins VOnly_i32:$src0, SInline_i32:$src1), "$vdst, $src0, $src1"> { let Special = "lane read"; }
def V_WRITELANE_B32 : Pseudo<"v_writelane_b32", [2, 650, 650, 650, 650, 865, 865], LaneAccess, (outs VReg_32:$vdst),
  (ins SSrc_i32:$src0, SInline_i32:$src1, VReg_32:$old), "$vdst, $src0, $src1"> {
  let Constraints = "$old = $vdst";
  let OffTheBus = [M0];
  let Special = "lane write";
}

// A word of zeros, which traps.
def V_ILLEGAL : Pseudo<"v_illegal", [__, __, __, __, __, 0, 0], VOP2Forms.E32, (outs), (ins), "">;
