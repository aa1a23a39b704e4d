// Vector operations with two sources: all that are VOP2 in some family.

multiclass VOP2<string mnemonic, Shape shape, Numbers opcodes, list<Since> renames = [], list<Family> noLong = [],
                list<Family> noSdwa = [], list<Family> noDpp = []>
    : AllForms<VOP2Forms, mnemonic, shape, opcodes, renames, noLong, noSdwa, noDpp>;

defm V_ADD_F32 : VOP2<"v_add_f32", F32_2, Opcode<3, gfx8=1, gfx10=3>>;
defm V_SUB_F32 : VOP2<"v_sub_f32", F32_2, Opcode<4, gfx8=2, gfx10=4>>;
defm V_SUBREV_F32 : VOP2<"v_subrev_f32", F32_2, Opcode<5, gfx8=3, gfx10=5>>;
defm V_MUL_F32 : VOP2<"v_mul_f32", F32_2, Opcode<8, gfx8=5, gfx10=8>>;
defm V_MUL_LEGACY_F32 : VOP2<"v_mul_legacy_f32", F32_2, Opcode<7, gfx8=4, gfx90a=673, gfx10=7>,
  [Gfx11<"v_mul_dx9_zero_f32">]>;
defm V_MIN_F32 : VOP2<"v_min_f32", F32_2, Opcode<15, gfx8=10, gfx10=15, gfx12=21>, [Gfx12<"v_min_num_f32">]>;
defm V_MAX_F32 : VOP2<"v_max_f32", F32_2, Opcode<16, gfx8=11, gfx10=16, gfx12=22>, [Gfx12<"v_max_num_f32">]>;
defm V_MIN_LEGACY_F32 : VOP2<"v_min_legacy_f32", F32_2, Opcode<13, gfx8=Gone>>;
defm V_MAX_LEGACY_F32 : VOP2<"v_max_legacy_f32", F32_2, Opcode<14, gfx8=Gone>>;
defm V_LDEXP_F32 : VOP2<"v_ldexp_f32", Shape<f32, [f32, i32]>, Opcode<43, gfx8=648, gfx10=866, gfx11=796>>;

defm V_ADD_F64 : VOP2<"v_add_f64", F64_2, Opcode<356, gfx8=640, gfx10=356, gfx11=807, gfx12=2>>;
defm V_MUL_F64 : VOP2<"v_mul_f64", F64_2, Opcode<357, gfx8=641, gfx10=357, gfx11=808, gfx12=6>>;
defm V_MIN_F64 : VOP2<"v_min_f64", F64_2, Opcode<358, gfx8=642, gfx10=358, gfx11=809, gfx12=13>, [Gfx12<"v_min_num_f64">]>;
defm V_MAX_F64 : VOP2<"v_max_f64", F64_2, Opcode<359, gfx8=643, gfx10=359, gfx11=810, gfx12=14>, [Gfx12<"v_max_num_f64">]>;

defm V_ADD_F16 : VOP2<"v_add_f16", F16_2, Opcode<gfx8=31, gfx10=50>>;
defm V_SUB_F16 : VOP2<"v_sub_f16", F16_2, Opcode<gfx8=32, gfx10=51>>;
defm V_SUBREV_F16 : VOP2<"v_subrev_f16", F16_2, Opcode<gfx8=33, gfx10=52>>;
defm V_MUL_F16 : VOP2<"v_mul_f16", F16_2, Opcode<gfx8=34, gfx10=53>>;
defm V_MIN_F16 : VOP2<"v_min_f16", F16_2, Opcode<gfx8=46, gfx10=58, gfx12=48>, [Gfx12<"v_min_num_f16">]>;
defm V_MAX_F16 : VOP2<"v_max_f16", F16_2, Opcode<gfx8=45, gfx10=57, gfx12=49>, [Gfx12<"v_max_num_f16">]>;
defm V_LDEXP_F16 : VOP2<"v_ldexp_f16", Shape<f16, [f16, i16]>, Opcode<gfx8=51, gfx10=59>>;

defm V_MUL_I32_I24 : VOP2<"v_mul_i32_i24", I32_2Sat, Opcode<9, gfx8=6, gfx10=9>>;
defm V_MUL_U32_U24 : VOP2<"v_mul_u32_u24", I32_2Sat, Opcode<11, gfx8=8, gfx10=11>>;
defm V_MUL_HI_I32_I24 : VOP2<"v_mul_hi_i32_i24", I32_2, Opcode<10, gfx8=7, gfx10=10>>;
defm V_MUL_HI_U32_U24 : VOP2<"v_mul_hi_u32_u24", I32_2, Opcode<12, gfx8=9, gfx10=12>>;
defm V_MIN_I32 : VOP2<"v_min_i32", I32_2, Opcode<17, gfx8=12, gfx10=17>>;
defm V_MAX_I32 : VOP2<"v_max_i32", I32_2, Opcode<18, gfx8=13, gfx10=18>>;
defm V_MIN_U32 : VOP2<"v_min_u32", I32_2, Opcode<19, gfx8=14, gfx10=19>>;
defm V_MAX_U32 : VOP2<"v_max_u32", I32_2, Opcode<20, gfx8=15, gfx10=20>>;
defm V_LSHL_B32 : VOP2<"v_lshl_b32", I32_2, Opcode<25, gfx8=Gone>>;
defm V_LSHR_B32 : VOP2<"v_lshr_b32", I32_2, Opcode<21, gfx8=Gone>>;
defm V_ASHR_I32 : VOP2<"v_ashr_i32", I32_2, Opcode<23, gfx8=Gone>>;
defm V_LSHLREV_B32 : VOP2<"v_lshlrev_b32", I32_2, Opcode<26, gfx8=18, gfx10=26, gfx11=24>>;
defm V_LSHRREV_B32 : VOP2<"v_lshrrev_b32", I32_2, Opcode<22, gfx8=16, gfx10=22, gfx11=25>>;
defm V_ASHRREV_I32 : VOP2<"v_ashrrev_i32", I32_2, Opcode<24, gfx8=17, gfx10=24, gfx11=26>>;
def WideShift : Shape<i64, [i32, i64]> { let ConstantBusLimit = 1; }
let Special = "wide shift" in
  defm V_LSHLREV_B64 : VOP2<"v_lshlrev_b64", WideShift, Opcode<gfx8=655, gfx10=767, gfx11=828, gfx12=31>>;
defm V_AND_B32 : VOP2<"v_and_b32", I32_2, Opcode<27, gfx8=19, gfx10=27>>;
defm V_OR_B32 : VOP2<"v_or_b32", I32_2, Opcode<28, gfx8=20, gfx10=28>>;
defm V_XOR_B32 : VOP2<"v_xor_b32", I32_2, Opcode<29, gfx8=21, gfx10=29>>;
defm V_XNOR_B32 : VOP2<"v_xnor_b32", I32_2, Opcode<gfx908=61, gfx10=30>>;
defm V_BFM_B32 : VOP2<"v_bfm_b32", I32_2, Opcode<30, gfx8=659, gfx10=867, gfx11=797>>;
defm V_BCNT_U32_B32 : VOP2<"v_bcnt_u32_b32", I32_2, Opcode<34, gfx8=651, gfx10=868, gfx11=798>>;
defm V_MBCNT_LO_U32_B32 : VOP2<"v_mbcnt_lo_u32_b32", I32_2, Opcode<35, gfx8=652, gfx10=869, gfx11=799>>;
defm V_MBCNT_HI_U32_B32 : VOP2<"v_mbcnt_hi_u32_b32", I32_2, Opcode<36, gfx8=653, gfx10=870, gfx11=800>>;

// Without a carry.
defm V_ADD_U32 : VOP2<"v_add_u32", I32_2Sat, Opcode<gfx9=52, gfx10=37>,
  [Since<GFX10, "v_add_nc_u32">, Gfx11<"v_add_nc_u32">]>;
defm V_SUB_U32 : VOP2<"v_sub_u32", I32_2Sat, Opcode<gfx9=53, gfx10=38>,
  [Since<GFX10, "v_sub_nc_u32">, Gfx11<"v_sub_nc_u32">]>;
defm V_SUBREV_U32 : VOP2<"v_subrev_u32", I32_2Sat, Opcode<gfx9=54, gfx10=39>,
  [Since<GFX10, "v_subrev_nc_u32">, Gfx11<"v_subrev_nc_u32">]>;

def CarryOut : Saturating<i32, [i32, i32]> { let CarryOut = true; }
def CarryInOut : Saturating<i32, [i32, i32]> { let CarryOut = true; let MaskIn = true; }
def Selecting : Shape<i32, [i32, i32]> { let MaskIn = true; let Floats = [true, true]; }

defm V_ADD_CO_U32 : VOP2<"v_add_i32", CarryOut, Opcode<37, gfx8=25, gfx10=783, gfx11=768>,
  [Since<VI, "v_add_u32">, Since<GFX9, "v_add_co_u32">]>;
defm V_SUB_CO_U32 : VOP2<"v_sub_i32", CarryOut, Opcode<38, gfx8=26, gfx10=784, gfx11=769>,
  [Since<VI, "v_sub_u32">, Since<GFX9, "v_sub_co_u32">]>;
defm V_SUBREV_CO_U32 : VOP2<"v_subrev_i32", CarryOut, Opcode<39, gfx8=27, gfx10=793, gfx11=770>,
  [Since<VI, "v_subrev_u32">, Since<GFX9, "v_subrev_co_u32">]>;
defm V_ADDC_U32 : VOP2<"v_addc_u32", CarryInOut, Opcode<40, gfx8=28, gfx10=40, gfx11=32>,
  [Since<GFX9, "v_addc_co_u32">, Since<GFX10, "v_add_co_ci_u32">]>;
defm V_SUBB_U32 : VOP2<"v_subb_u32", CarryInOut, Opcode<41, gfx8=29, gfx10=41, gfx11=33>,
  [Since<GFX9, "v_subb_co_u32">, Since<GFX10, "v_sub_co_ci_u32">]>;
defm V_SUBBREV_U32 : VOP2<"v_subbrev_u32", CarryInOut, Opcode<42, gfx8=30, gfx10=42, gfx11=34>,
  [Since<GFX9, "v_subbrev_co_u32">, Since<GFX10, "v_subrev_co_ci_u32">]>;
defm V_CNDMASK_B32 : VOP2<"v_cndmask_b32", Selecting, Opcode<0, gfx10=1>>;

// These clear the result's high half up to gfx942, and keep it later.
defm V_ADD_U16 : VOP2<"v_add_u16", I16_2Sat, Opcode<gfx8=38, gfx10=771>, [Since<GFX10, "v_add_nc_u16">]>;
defm V_SUB_U16 : VOP2<"v_sub_u16", I16_2Sat, Opcode<gfx8=39, gfx10=772>, [Since<GFX10, "v_sub_nc_u16">]>;
defm V_SUBREV_U16 : VOP2<"v_subrev_u16", I16_2Sat, Opcode<gfx8=40, gfx10=Gone>>;
defm V_MUL_LO_U16 : VOP2<"v_mul_lo_u16", I16_2, Opcode<gfx8=41, gfx10=773>>;
defm V_LSHLREV_B16 : VOP2<"v_lshlrev_b16", I16_2, Opcode<gfx8=42, gfx10=788, gfx11=824>>;
defm V_LSHRREV_B16 : VOP2<"v_lshrrev_b16", I16_2, Opcode<gfx8=43, gfx10=775, gfx11=825>>;
defm V_ASHRREV_I16 : VOP2<"v_ashrrev_i16", I16_2, Opcode<gfx8=44, gfx10=776, gfx11=826>>;
defm V_MIN_U16 : VOP2<"v_min_u16", I16_2, Opcode<gfx8=49, gfx10=779>>;
defm V_MAX_U16 : VOP2<"v_max_u16", I16_2, Opcode<gfx8=47, gfx10=777>>;
defm V_MIN_I16 : VOP2<"v_min_i16", I16_2, Opcode<gfx8=50, gfx10=780>>;
defm V_MAX_I16 : VOP2<"v_max_i16", I16_2, Opcode<gfx8=48, gfx10=778>>;

defm V_CVT_PKRTZ_F16_F32 : VOP2<"v_cvt_pkrtz_f16_f32", Shape<v2f16, [f32, f32]>, Opcode<47, gfx8=662, gfx10=47>,
  [Gfx11<"v_cvt_pk_rtz_f16_f32">]>;
defm V_CVT_PKNORM_I16_F32 : VOP2<"v_cvt_pknorm_i16_f32", Shape<v2i16, [f32, f32]>,
  Opcode<45, gfx8=660, gfx10=872, gfx11=801>, [Gfx11<"v_cvt_pk_norm_i16_f32">]>;
defm V_CVT_PKNORM_U16_F32 : VOP2<"v_cvt_pknorm_u16_f32", Shape<v2i16, [f32, f32]>,
  Opcode<46, gfx8=661, gfx10=873, gfx11=802>, [Gfx11<"v_cvt_pk_norm_u16_f32">]>;
defm V_CVT_PK_I16_I32 : VOP2<"v_cvt_pk_i16_i32", Shape<v2i16, [i32, i32]>, Opcode<49, gfx8=664, gfx10=875, gfx11=804>>;
defm V_CVT_PK_U16_U32 : VOP2<"v_cvt_pk_u16_u32", Shape<v2i16, [i32, i32]>, Opcode<48, gfx8=663, gfx10=874, gfx11=803>>;
defm V_CVT_PKACCUM_U8_F32 : VOP2<"v_cvt_pkaccum_u8_f32", Shape<i32, [f32, i32]>, Opcode<44, gfx8=496, gfx10=Gone>>;

// Multiply and add to the result.
class Mac<ValueType type> : Accumulating<type, [type, type]> { let ResultSelect = WholeDstSel; }
defm V_MAC_F32 : VOP2<"v_mac_f32", Mac<f32>, Opcode<31, gfx8=22, gfx942=Gone, gfx10=Gone, gfx101=31>, noSdwa=FromGFX9>;
defm V_MAC_F16 : VOP2<"v_mac_f16", Mac<f16>, Opcode<gfx8=35, gfx10=Gone>, noSdwa=FromGFX9>;
defm V_MAC_LEGACY_F32 : VOP2<"v_mac_legacy_f32", Accumulating<f32, [f32, f32]>, Opcode<6, gfx8=Gone, gfx101=6>,
  noSdwa=RDNA, noDpp=RDNA>;
defm V_FMAC_F32 : VOP2<"v_fmac_f32", Accumulating<f32, [f32, f32]>, Opcode<gfx908=59, gfx10=43>, noSdwa=FromGFX9>;
defm V_FMAC_F16 : VOP2<"v_fmac_f16", Accumulating<f16, [f16, f16]>, Opcode<gfx10=54>, noSdwa=FromGFX9>;
defm V_FMAC_F64 : VOP2<"v_fmac_f64", Accumulating<f64, [f64, f64]>, Opcode<gfx90a=4>>;
defm V_FMAC_LEGACY_F32 : VOP2<"v_fmac_legacy_f32", Accumulating<f32, [f32, f32]>, Opcode<gfx10=6, gfx12=Gone, gfx101=Gone>,
  [Gfx11<"v_fmac_dx9_zero_f32">], noSdwa=RDNA, noDpp=RDNA>;
defm V_PK_FMAC_F16 : VOP2<"v_pk_fmac_f16", Accumulating<v2f16, [v2f16, v2f16]>, Opcode<gfx908=60, gfx10=60, gfx11=Gone>,
  noLong=RDNA, noSdwa=RDNA>;
defm V_PK_FMAC_F16_both : VOP2<"v_pk_fmac_f16", Accumulating<v2f16, [both_f16, v2f16]>, Opcode<gfx11=60>,
  noLong=RDNA, noDpp=RDNA>;
defm V_DOT2C_F32_F16 : VOP2<"v_dot2c_f32_f16", Accumulating<f32, [v2f16, v2f16]>, Opcode<gfx908=55, gfx10=2, gfx12=Gone>,
  [Gfx11<"v_dot2acc_f32_f16">], noLong=RDNA, noSdwa=FromGFX9>;
defm V_DOT2C_F32_BF16 : VOP2<"v_dot2c_f32_bf16", Accumulating<f32, [f32, f32]>, Opcode<gfx950=22>, noSdwa=FromGFX9>;
defm V_DOT2C_I32_I16 : VOP2<"v_dot2c_i32_i16", Accumulating<i32, [v2i16, v2i16]>, Opcode<gfx908=56>, noSdwa=FromGFX9>;
defm V_DOT4C_I32_I8 : VOP2<"v_dot4c_i32_i8", Accumulating<i32, [i32, i32]>, Opcode<gfx908=57, gfx10=13, gfx11=Gone>,
  noLong=RDNA, noSdwa=FromGFX9>;
defm V_DOT8C_I32_I4 : VOP2<"v_dot8c_i32_i4", Accumulating<i32, [i32, i32]>, Opcode<gfx908=58>, noSdwa=FromGFX9>;

// src0 * K + src1 or src0 * src1 + K, where K is a literal.
class WithConstant<ValueType type, bit multiplies> {
  defvar name = !cast<string>(type);
  defvar any = (ins !cast<Source>("VSrc_" # name):$src0);
  defvar vector = (ins !cast<Source>("VOnly_" # name):$src1);
  defvar constant = (ins !cast<Source>("Literal_" # name):$imm);
  dag Inputs = !if(multiplies, !con(any, constant, vector), !con(any, vector, constant));
  string Text = !if(multiplies, "$vdst, $src0, $imm, $src1", "$vdst, $src0, $src1, $imm");
}

class MadK<string mnemonic, ValueType type, bit multiplies, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, VOP2Forms.E32, (outs VReg_32:$vdst), WithConstant<type, multiplies>.Inputs,
             WithConstant<type, multiplies>.Text> {
  let Suffix = "_e32";
  let ResultType = type;
  let Uses = [EXEC];
}

def V_MADMK_F32 : MadK<"v_madmk_f32", f32, true, Opcode<32, gfx8=23, gfx942=Gone, gfx10=Gone, gfx101=32>>;
def V_MADAK_F32 : MadK<"v_madak_f32", f32, false, Opcode<33, gfx8=24, gfx942=Gone, gfx10=Gone, gfx101=33>>;
def V_MADMK_F16 : MadK<"v_madmk_f16", f16, true, Opcode<gfx8=36, gfx10=Gone>>;
def V_MADAK_F16 : MadK<"v_madak_f16", f16, false, Opcode<gfx8=37, gfx10=Gone>>;
def V_FMAMK_F32 : MadK<"v_fmamk_f32", f32, true, Opcode<gfx942=23, gfx10=44>>;
def V_FMAAK_F32 : MadK<"v_fmaak_f32", f32, false, Opcode<gfx942=24, gfx10=45>>;
def V_FMAMK_F16 : MadK<"v_fmamk_f16", f16, true, Opcode<gfx10=55>>;
def V_FMAAK_F16 : MadK<"v_fmaak_f16", f16, false, Opcode<gfx10=56>>;

// One lane, whatever EXEC holds. These are VOP2 on gfx600, where the second source's field holds a scalar.
def LaneAccessSI : VectorFields<"VOP2"> {
  bits<32> Inst = {0, op{5...0}, vdst{7...0}, src1{7...0}, src0{8...0}};
  let TakesLiteral = true;
}
def LaneAccess : Format<"VALU", LaneAccessSI, gfx8=Long<"vector", 8>, gfx10=Long<"vector", 10>>;

def V_READLANE_B32 : Pseudo<"v_readlane_b32", Opcode<1, gfx8=649, gfx10=864>, LaneAccess, (outs SLane_32:$vdst),
  (ins VOnly_i32:$src0, SInline_i32:$src1), "$vdst, $src0, $src1"> { let Special = "lane read"; }
def V_WRITELANE_B32 : Pseudo<"v_writelane_b32", Opcode<2, gfx8=650, gfx10=865>, LaneAccess, (outs VReg_32:$vdst),
  (ins SSrc_i32:$src0, SInline_i32:$src1, VReg_32:$old), "$vdst, $src0, $src1"> {
  let Constraints = "$old = $vdst";
  let OffTheBus = [M0];
  let Special = "lane write";
}

// A word of zeros, which traps.
def V_ILLEGAL : Pseudo<"v_illegal", Opcode<gfx10=0>, VOP2Forms.E32, (outs), (ins), "">;
