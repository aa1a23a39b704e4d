// Vector operations that have no 32-bit form.

defm V_FMA_F32 : VOP3<"v_fma_f32", F32_3, Opcode<331, gfx8=459, gfx10=331, gfx11=531>>;
defm V_MAD_F32 : VOP3<"v_mad_f32", F32_3, Opcode<321, gfx8=449, gfx942=Gone, gfx10=Gone, gfx101=321>>;
defm V_MAD_LEGACY_F32 : VOP3<"v_mad_legacy_f32", F32_3, Opcode<320, gfx8=448, gfx942=Gone, gfx10=Gone, gfx101=320>>;
defm V_FMA_LEGACY_F32 : VOP3<"v_fma_legacy_f32", F32_3, Opcode<gfx10=320, gfx11=521, gfx101=Gone>, [Gfx11<"v_fma_dx9_zero_f32">],
  hasDpp=false>;
defm V_MIN3_F32 : VOP3<"v_min3_f32", F32_3, Opcode<337, gfx8=464, gfx10=337, gfx11=537, gfx12=553>, [Gfx12<"v_min3_num_f32">]>;
defm V_MAX3_F32 : VOP3<"v_max3_f32", F32_3, Opcode<340, gfx8=467, gfx10=340, gfx11=540, gfx12=554>, [Gfx12<"v_max3_num_f32">]>;
defm V_MED3_F32 : VOP3<"v_med3_f32", F32_3, Opcode<343, gfx8=470, gfx10=343, gfx11=543, gfx12=561>, [Gfx12<"v_med3_num_f32">]>;
defm V_MINMAX_F32 : VOP3<"v_minmax_f32", F32_3, Opcode<gfx11=607, gfx12=616>, [Gfx12<"v_minmax_num_f32">]>;
defm V_MAXMIN_F32 : VOP3<"v_maxmin_f32", F32_3, Opcode<gfx11=606, gfx12=617>, [Gfx12<"v_maxmin_num_f32">]>;
defm V_CUBEID_F32 : VOP3<"v_cubeid_f32", F32_3, Opcode<324, gfx8=452, gfx10=324, gfx11=524>>;
defm V_CUBESC_F32 : VOP3<"v_cubesc_f32", F32_3, Opcode<325, gfx8=453, gfx10=325, gfx11=525>>;
defm V_CUBETC_F32 : VOP3<"v_cubetc_f32", F32_3, Opcode<326, gfx8=454, gfx10=326, gfx11=526>>;
defm V_CUBEMA_F32 : VOP3<"v_cubema_f32", F32_3, Opcode<327, gfx8=455, gfx10=327, gfx11=527>>;
defm V_DIV_FIXUP_F32 : VOP3<"v_div_fixup_f32", F32_3, Opcode<351, gfx8=478, gfx10=351, gfx11=551>, hasDpp=false>;

defm V_FMA_F64 : VOP3<"v_fma_f64", F64_3, Opcode<332, gfx8=460, gfx10=332, gfx11=532>>;
defm V_DIV_FIXUP_F64 : VOP3<"v_div_fixup_f64", F64_3, Opcode<352, gfx8=479, gfx10=352, gfx11=552>>;
defm V_LDEXP_F64 : VOP3<"v_ldexp_f64", Shape<f64, [f64, i32]>, Opcode<360, gfx8=644, gfx10=360, gfx11=811>>;
defm V_TRIG_PREOP_F64 : VOP3<"v_trig_preop_f64", Shape<f64, [f64, i32]>, Opcode<372, gfx8=658, gfx10=372, gfx11=815>>;

// These pass any NaN on.
defm V_MINIMUM_F16 : VOP3<"v_minimum_f16", F16_2, Opcode<gfx12=871>>;
defm V_MAXIMUM_F16 : VOP3<"v_maximum_f16", F16_2, Opcode<gfx12=872>>;
defm V_MINIMUM_F32 : VOP3<"v_minimum_f32", F32_2, Opcode<gfx12=869>>;
defm V_MAXIMUM_F32 : VOP3<"v_maximum_f32", F32_2, Opcode<gfx12=870>>;
defm V_MINIMUM_F64 : VOP3<"v_minimum_f64", F64_2, Opcode<gfx12=833>>;
defm V_MAXIMUM_F64 : VOP3<"v_maximum_f64", F64_2, Opcode<gfx12=834>>;
defm V_MINIMUM3_F16 : VOP3<"v_minimum3_f16", F16_3, Opcode<gfx12=559>>;
defm V_MAXIMUM3_F16 : VOP3<"v_maximum3_f16", F16_3, Opcode<gfx12=560>>;
defm V_MINIMUM3_F32 : VOP3<"v_minimum3_f32", F32_3, Opcode<gfx950=680, gfx12=557>>;
defm V_MAXIMUM3_F32 : VOP3<"v_maximum3_f32", F32_3, Opcode<gfx950=681, gfx12=558>>;
defm V_MINIMUMMAXIMUM_F16 : VOP3<"v_minimummaximum_f16", F16_3, Opcode<gfx12=622>>;
defm V_MAXIMUMMINIMUM_F16 : VOP3<"v_maximumminimum_f16", F16_3, Opcode<gfx12=623>>;
defm V_MINIMUMMAXIMUM_F32 : VOP3<"v_minimummaximum_f32", F32_3, Opcode<gfx12=620>>;
defm V_MAXIMUMMINIMUM_F32 : VOP3<"v_maximumminimum_f32", F32_3, Opcode<gfx12=621>>;

foreach type = [f32, f64] in {
  def Scaling_#type : Shape<type, [type, type, type]> { let CarryOut = true; }
  def Rescaling_#type : Shape<type, [type, type, type]> { let Uses = [VCC]; }
}

defm V_DIV_SCALE_F32 : VOP3<"v_div_scale_f32", Scaling_f32, Opcode<365, gfx8=480, gfx10=365, gfx11=764>, hasDpp=false>;
defm V_DIV_SCALE_F64 : VOP3<"v_div_scale_f64", Scaling_f64, Opcode<366, gfx8=481, gfx10=366, gfx11=765>>;
let Special = "rescaling" in {
  defm V_DIV_FMAS_F32 : VOP3<"v_div_fmas_f32", Rescaling_f32, Opcode<367, gfx8=482, gfx10=367, gfx11=567>, hasDpp=false>;
  defm V_DIV_FMAS_F64 : VOP3<"v_div_fmas_f64", Rescaling_f64, Opcode<368, gfx8=483, gfx10=368, gfx11=568>>;
}

let Special = "full multiply" in {
  defm V_MUL_LO_U32 : VOP3<"v_mul_lo_u32", I32_2, Opcode<361, gfx8=645, gfx10=361, gfx11=812>, hasDpp=false>;
  defm V_MUL_HI_U32 : VOP3<"v_mul_hi_u32", I32_2, Opcode<362, gfx8=646, gfx10=362, gfx11=813>, hasDpp=false>;
  defm V_MUL_HI_I32 : VOP3<"v_mul_hi_i32", I32_2, Opcode<364, gfx8=647, gfx10=364, gfx11=814>, hasDpp=false>;
  defm V_MUL_LO_I32 : VOP3<"v_mul_lo_i32", I32_2, Opcode<363, gfx8=Gone, gfx101=363>, hasDpp=false>;
}
defm V_ADD_I32 : VOP3<"v_add_i32", I32_2Sat, Opcode<gfx9=668, gfx10=895, gfx11=806>, [Since<GFX10, "v_add_nc_i32">]>;
defm V_SUB_I32 : VOP3<"v_sub_i32", I32_2Sat, Opcode<gfx9=669, gfx10=886, gfx11=805>, [Since<GFX10, "v_sub_nc_i32">]>;
defm V_MAD_I32_I24 : VOP3<"v_mad_i32_i24", I32_3Sat, Opcode<322, gfx8=450, gfx10=322, gfx11=522>>;
defm V_MAD_U32_U24 : VOP3<"v_mad_u32_u24", I32_3Sat, Opcode<323, gfx8=451, gfx10=323, gfx11=523>>;
defm V_SAD_U8 : VOP3<"v_sad_u8", I32_3Sat, Opcode<346, gfx8=473, gfx10=346, gfx11=546>>;
defm V_SAD_HI_U8 : VOP3<"v_sad_hi_u8", I32_3Sat, Opcode<347, gfx8=474, gfx10=347, gfx11=547>>;
defm V_SAD_U16 : VOP3<"v_sad_u16", I32_3Sat, Opcode<348, gfx8=475, gfx10=348, gfx11=548>>;
defm V_SAD_U32 : VOP3<"v_sad_u32", I32_3Sat, Opcode<349, gfx8=476, gfx10=349, gfx11=549>>;
defm V_MSAD_U8 : VOP3<"v_msad_u8", I32_3Sat, Opcode<369, gfx8=484, gfx10=369, gfx11=569>>;
def QuadSum : Saturating<i64, [i64, i32, i64]>;
defm V_QSAD_PK_U16_U8 : VOP3<"v_qsad_pk_u16_u8", QuadSum, Opcode<gfx8=485, gfx10=370, gfx11=570>>;
defm V_MQSAD_PK_U16_U8 : VOP3<"v_mqsad_pk_u16_u8", QuadSum, Opcode<371, gfx8=486, gfx10=371, gfx11=571>>;
def V_MQSAD_U32_U8_e64 : Pseudo<"v_mqsad_u32_u8", Opcode<gfx8=487, gfx10=373, gfx11=573>, LongForms_vector.Native, (outs VReg_128:$vdst),
    (ins VSrc_i64:$src0, VSrc_i32:$src1, VOnly_v4i32:$src2, IntClamp:$clamp), "$vdst, $src0, $src1, $src2"> {
  let Operation = "V_MQSAD_U32_U8";
  let Suffix = "_e64";
  let Uses = [EXEC];
}
defm V_BFE_U32 : VOP3<"v_bfe_u32", I32_3, Opcode<328, gfx8=456, gfx10=328, gfx11=528>>;
defm V_BFE_I32 : VOP3<"v_bfe_i32", I32_3, Opcode<329, gfx8=457, gfx10=329, gfx11=529>>;
defm V_BFI_B32 : VOP3<"v_bfi_b32", I32_3, Opcode<330, gfx8=458, gfx10=330, gfx11=530>>;
def Aligning : Shape<i32, [i32, i32, i16]>;
defm V_ALIGNBYTE_B32 : VOP3<"v_alignbyte_b32", Aligning, Opcode<335, gfx8=463, gfx10=335, gfx11=535>>;
defm V_ALIGNBIT_B32 : VOP3<"v_alignbit_b32", Aligning, Opcode<334, gfx8=462, gfx10=334, gfx11=534>>;
defm V_PERM_B32 : VOP3<"v_perm_b32", I32_3, Opcode<gfx8=493, gfx10=836, gfx11=580>>;
defm V_LERP_U8 : VOP3<"v_lerp_u8", I32_3, Opcode<333, gfx8=461, gfx10=333, gfx11=533>>;
defm V_MIN3_I32 : VOP3<"v_min3_i32", I32_3, Opcode<338, gfx8=465, gfx10=338, gfx11=538>>;
defm V_MIN3_U32 : VOP3<"v_min3_u32", I32_3, Opcode<339, gfx8=466, gfx10=339, gfx11=539>>;
defm V_MAX3_I32 : VOP3<"v_max3_i32", I32_3, Opcode<341, gfx8=468, gfx10=341, gfx11=541>>;
defm V_MAX3_U32 : VOP3<"v_max3_u32", I32_3, Opcode<342, gfx8=469, gfx10=342, gfx11=542>>;
defm V_MED3_I32 : VOP3<"v_med3_i32", I32_3, Opcode<344, gfx8=471, gfx10=344, gfx11=544>>;
defm V_MED3_U32 : VOP3<"v_med3_u32", I32_3, Opcode<345, gfx8=472, gfx10=345, gfx11=545>>;
defm V_MINMAX_I32 : VOP3<"v_minmax_i32", I32_3, Opcode<gfx11=613>>;
defm V_MINMAX_U32 : VOP3<"v_minmax_u32", I32_3, Opcode<gfx11=611>>;
defm V_MAXMIN_I32 : VOP3<"v_maxmin_i32", I32_3, Opcode<gfx11=612>>;
defm V_MAXMIN_U32 : VOP3<"v_maxmin_u32", I32_3, Opcode<gfx11=610>>;
defm V_ADD3_U32 : VOP3<"v_add3_u32", I32_3, Opcode<gfx9=511, gfx10=877, gfx11=597>>;
defm V_LSHL_ADD_U32 : VOP3<"v_lshl_add_u32", I32_3, Opcode<gfx9=509, gfx10=838, gfx11=582>>;
defm V_ADD_LSHL_U32 : VOP3<"v_add_lshl_u32", I32_3, Opcode<gfx9=510, gfx10=839, gfx11=583>>;
defm V_XAD_U32 : VOP3<"v_xad_u32", I32_3, Opcode<gfx9=499, gfx10=837, gfx11=581>>;
defm V_LSHL_OR_B32 : VOP3<"v_lshl_or_b32", I32_3, Opcode<gfx9=512, gfx10=879, gfx11=598>>;
defm V_AND_OR_B32 : VOP3<"v_and_or_b32", I32_3, Opcode<gfx9=513, gfx10=881, gfx11=599>>;
defm V_OR3_B32 : VOP3<"v_or3_b32", I32_3, Opcode<gfx9=514, gfx10=882, gfx11=600>>;
defm V_XOR3_B32 : VOP3<"v_xor3_b32", I32_3, Opcode<gfx10=376, gfx11=576>>;

def WideMultiply : Saturating<i64, [i32, i32, i64]> { let CarryOut = true; }

let Special = "full multiply" in {
  defm V_MAD_U64_U32 : VOP3<"v_mad_u64_u32", WideMultiply, Opcode<gfx8=488, gfx10=374, gfx11=766>, [Gfx12<"v_mad_co_u64_u32">]>;
  defm V_MAD_I64_I32 : VOP3<"v_mad_i64_i32", WideMultiply, Opcode<gfx8=489, gfx10=375, gfx11=767>, [Gfx12<"v_mad_co_i64_i32">]>;
}
let Special = "wide shift" in {
  defm V_LSHRREV_B64 : VOP3<"v_lshrrev_b64", WideShift, Opcode<gfx8=656, gfx10=768, gfx11=829>>;
  defm V_ASHRREV_I64 : VOP3<"v_ashrrev_i64", WideShift, Opcode<gfx8=657, gfx10=769, gfx11=830>>;
}
defm V_LSHL_B64 : VOP3<"v_lshl_b64", Shape<i64, [i64, i32]>, Opcode<353, gfx8=Gone>>;
defm V_LSHR_B64 : VOP3<"v_lshr_b64", Shape<i64, [i64, i32]>, Opcode<354, gfx8=Gone>>;
defm V_ASHR_I64 : VOP3<"v_ashr_i64", Shape<i64, [i64, i32]>, Opcode<355, gfx8=Gone>>;
defm V_LSHL_ADD_U64 : VOP3<"v_lshl_add_u64", Shape<i64, [i64, i32, i64]>, Opcode<gfx942=520>>;

// gfx803's 16-bit multiply-adds clear the high half. gfx900 calls them legacy, and has others that keep it.
let HasOpSel = false in {
  def LegacyF16_3 : Shape<f16, [f16, f16, f16]>;
  def LegacyI16_3 : Saturating<i16, [i16, i16, i16]>;
}

defm V_MAD_LEGACY_F16 : VOP3<"v_mad_f16", LegacyF16_3, Opcode<gfx8=490, gfx10=Gone>, [Since<GFX9, "v_mad_legacy_f16">]>;
defm V_FMA_LEGACY_F16 : VOP3<"v_fma_f16", LegacyF16_3, Opcode<gfx8=494, gfx10=Gone>, [Since<GFX9, "v_fma_legacy_f16">]>;
defm V_DIV_FIXUP_LEGACY_F16 : VOP3<"v_div_fixup_f16", LegacyF16_3, Opcode<gfx8=495, gfx10=Gone>,
  [Since<GFX9, "v_div_fixup_legacy_f16">]>;
defm V_MAD_LEGACY_U16 : VOP3<"v_mad_u16", LegacyI16_3, Opcode<gfx8=491, gfx10=Gone>, [Since<GFX9, "v_mad_legacy_u16">]>;
defm V_MAD_LEGACY_I16 : VOP3<"v_mad_i16", LegacyI16_3, Opcode<gfx8=492, gfx10=Gone>, [Since<GFX9, "v_mad_legacy_i16">]>;

defm V_MAD_F16 : VOP3<"v_mad_f16", F16_3, Opcode<gfx9=515, gfx10=Gone>>;
defm V_FMA_F16 : VOP3<"v_fma_f16", F16_3, Opcode<gfx9=518, gfx10=843, gfx11=584>>;
defm V_DIV_FIXUP_F16 : VOP3<"v_div_fixup_f16", F16_3, Opcode<gfx9=519, gfx10=863, gfx11=596>>;
defm V_MIN3_F16 : VOP3<"v_min3_f16", F16_3, Opcode<gfx9=500, gfx10=849, gfx11=585, gfx12=555>, [Gfx12<"v_min3_num_f16">]>;
defm V_MAX3_F16 : VOP3<"v_max3_f16", F16_3, Opcode<gfx9=503, gfx10=852, gfx11=588, gfx12=556>, [Gfx12<"v_max3_num_f16">]>;
defm V_MED3_F16 : VOP3<"v_med3_f16", F16_3, Opcode<gfx9=506, gfx10=855, gfx11=591, gfx12=562>, [Gfx12<"v_med3_num_f16">]>;
defm V_MINMAX_F16 : VOP3<"v_minmax_f16", F16_3, Opcode<gfx11=609, gfx12=618>, [Gfx12<"v_minmax_num_f16">]>;
defm V_MAXMIN_F16 : VOP3<"v_maxmin_f16", F16_3, Opcode<gfx11=608, gfx12=619>, [Gfx12<"v_maxmin_num_f16">]>;
defm V_MAD_U16 : VOP3<"v_mad_u16", I16_3, Opcode<gfx9=516, gfx10=832, gfx11=577>>;
defm V_MAD_I16 : VOP3<"v_mad_i16", I16_3, Opcode<gfx9=517, gfx10=862, gfx11=595>>;
defm V_MIN3_I16 : VOP3<"v_min3_i16", I16_3, Opcode<gfx9=501, gfx10=850, gfx11=586>>;
defm V_MIN3_U16 : VOP3<"v_min3_u16", I16_3, Opcode<gfx9=502, gfx10=851, gfx11=587>>;
defm V_MAX3_I16 : VOP3<"v_max3_i16", I16_3, Opcode<gfx9=504, gfx10=853, gfx11=589>>;
defm V_MAX3_U16 : VOP3<"v_max3_u16", I16_3, Opcode<gfx9=505, gfx10=854, gfx11=590>>;
defm V_MED3_I16 : VOP3<"v_med3_i16", I16_3, Opcode<gfx9=507, gfx10=856, gfx11=592>>;
defm V_MED3_U16 : VOP3<"v_med3_u16", I16_3, Opcode<gfx9=508, gfx10=857, gfx11=593>>;
defm V_MAD_U32_U16 : VOP3<"v_mad_u32_u16", Saturating<i32, [i16, i16, i32]>, Opcode<gfx9=497, gfx10=883, gfx11=601>>;
defm V_MAD_I32_I16 : VOP3<"v_mad_i32_i16", Saturating<i32, [i16, i16, i32]>, Opcode<gfx9=498, gfx10=885, gfx11=602>>;
defm V_AND_B16 : VOP3<"v_and_b16", I16_2, Opcode<gfx11=866>>;
defm V_OR_B16 : VOP3<"v_or_b16", I16_2, Opcode<gfx11=867>>;
defm V_XOR_B16 : VOP3<"v_xor_b16", I16_2, Opcode<gfx11=868>>;
defm V_ADD_I16 : VOP3<"v_add_i16", I16_2Sat, Opcode<gfx9=670, gfx10=781>, [Since<GFX10, "v_add_nc_i16">]>;
defm V_SUB_I16 : VOP3<"v_sub_i16", I16_2Sat, Opcode<gfx9=671, gfx10=782>, [Since<GFX10, "v_sub_nc_i16">]>;

def Selecting16 : Shape<i16, [i16, i16]> { let MaskIn = true; let Floats = [true, true]; let HasOpSel = false; }
defm V_CNDMASK_B16 : VOP3<"v_cndmask_b16", Selecting16, Opcode<gfx11=605>>;

def Packing : Shape<v2f16, [f16, f16]> { let HasOmod = false; }
defm V_PACK_B32_F16 : VOP3<"v_pack_b32_f16", Packing, Opcode<gfx9=672, gfx10=785>>;
defm V_CVT_PKNORM_I16_F16 : VOP3<"v_cvt_pknorm_i16_f16", Shape<v2i16, [f16, f16]>, Opcode<gfx9=665, gfx10=786>,
  [Gfx11<"v_cvt_pk_norm_i16_f16">]>;
defm V_CVT_PKNORM_U16_F16 : VOP3<"v_cvt_pknorm_u16_f16", Shape<v2i16, [f16, f16]>, Opcode<gfx9=666, gfx10=787>,
  [Gfx11<"v_cvt_pk_norm_u16_f16">]>;
defm V_CVT_PK_I16_F32 : VOP3<"v_cvt_pk_i16_f32", Shape<v2i16, [f32, f32]>, Opcode<gfx11=774>>;
defm V_CVT_PK_U16_F32 : VOP3<"v_cvt_pk_u16_f32", Shape<v2i16, [f32, f32]>, Opcode<gfx11=775>>;
defm V_CVT_PK_U8_F32 : VOP3<"v_cvt_pk_u8_f32", Shape<i32, [f32, i32, i32]>, Opcode<350, gfx8=477, gfx10=350, gfx11=550>>;

def Narrowing : Shape<v2f16, [f32, f32]>;
defm V_CVT_PK_F16_F32 : VOP3<"v_cvt_pk_f16_f32", Narrowing, Opcode<gfx950=615>>;
defm V_CVT_PK_BF16_F32 : VOP3<"v_cvt_pk_bf16_f32", Narrowing, Opcode<gfx950=616>>;
// Two words, shifted and clamped to bytes.
defm V_ASHR_PK_I8_I32 : VOP3<"v_ashr_pk_i8_i32", Shape<i16, [i32, i32, i32]>, Opcode<gfx950=613>>;
defm V_ASHR_PK_U8_I32 : VOP3<"v_ashr_pk_u8_i32", Shape<i16, [i32, i32, i32]>, Opcode<gfx950=614>>;

// Any function of three bits. Its truth table takes the place of the float modifiers.
def WithTruthTable : Long<"vector", 9, true> {
  bits<8> bitop3;
  let First{10...8} = bitop3{5...3};
  let Upper{22...18} = {bitop3{2...0}, bitop3{7...6}};
}
def TruthTable : Modifier<"hex", "bitop3">;
class BitOperation<string mnemonic, Shape shape, dag halves, int opcode> : VectorPseudo<NAME, mnemonic, Opcode<gfx950=opcode>,
  Form<"", "_e64", Format<"VALU", NoEncoding, gfx950=WithTruthTable>, VectorOperands<shape, true, AnySources, "none">,
       !con((ins TruthTable:$bitop3), halves)>, []>;
def V_BITOP3_B16 : BitOperation<"v_bitop3_b16", I16_3, (ins OpSel3:$op_sel), 563>;
def V_BITOP3_B32 : BitOperation<"v_bitop3_b32", I32_3, (ins), 564>;

// Each lane reads the lane of its own row, or of the other row, that a nibble of src1 and src2 picks. The two
// elements of op_sel mean what DPP's fi and bound_ctrl do.
def LaneOptions : BitList<"op_sel", [0, 1]>;

class PermuteLanes<string mnemonic, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, LongForms_vector.Native, (outs VReg_32:$vdst),
             (ins VOnly_i32:$src0, SSrc_i32:$src1, SSrc_i32:$src2, VReg_32:$old, LaneOptions:$op_sel),
             "$vdst, $src0, $src1, $src2"> {
  let Suffix = "_e64";
  let Constraints = "$old = $vdst";
  let Uses = [EXEC];
}

let Special = "lane permutation" in {
  def V_PERMLANE16_B32 : PermuteLanes<"v_permlane16_b32", Opcode<gfx10=887, gfx11=603>>;
  def V_PERMLANEX16_B32 : PermuteLanes<"v_permlanex16_b32", Opcode<gfx10=888, gfx11=604>>;
  // Each lane has its own choice, in the low bits of src1.
  let InOperandList = (ins VOnly_i32:$src0, VOnly_i32:$src1, VReg_32:$old, LaneOptions:$op_sel), OperandText = "$vdst, $src0, $src1" in {
    def V_PERMLANE16_VAR_B32 : PermuteLanes<"v_permlane16_var_b32", Opcode<gfx12=783>>;
    def V_PERMLANEX16_VAR_B32 : PermuteLanes<"v_permlanex16_var_b32", Opcode<gfx12=784>>;
  }
}
