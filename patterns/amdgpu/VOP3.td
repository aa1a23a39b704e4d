// Vector operations that have no 32-bit form.

defm V_FMA_F32 : VOP3<"v_fma_f32", F32_3, [331, 459, 459, 459, 459, 331, 531]>;
defm V_MAD_F32 : VOP3<"v_mad_f32", F32_3, [321, 449, 449, 449, __, __, __]>;
defm V_MAD_LEGACY_F32 : VOP3<"v_mad_legacy_f32", F32_3, [320, 448, 448, 448, __, __, __]>;
defm V_FMA_LEGACY_F32 : VOP3<"v_fma_legacy_f32", F32_3, [__, __, __, __, __, 320, 521], [Gfx11<"v_fma_dx9_zero_f32">], hasDpp = false>;
defm V_MIN3_F32 : VOP3<"v_min3_f32", F32_3, [337, 464, 464, 464, 464, 337, 537]>;
defm V_MAX3_F32 : VOP3<"v_max3_f32", F32_3, [340, 467, 467, 467, 467, 340, 540]>;
defm V_MED3_F32 : VOP3<"v_med3_f32", F32_3, [343, 470, 470, 470, 470, 343, 543]>;
defm V_MINMAX_F32 : VOP3<"v_minmax_f32", F32_3, [__, __, __, __, __, __, 607]>;
defm V_MAXMIN_F32 : VOP3<"v_maxmin_f32", F32_3, [__, __, __, __, __, __, 606]>;
defm V_CUBEID_F32 : VOP3<"v_cubeid_f32", F32_3, [324, 452, 452, 452, 452, 324, 524]>;
defm V_CUBESC_F32 : VOP3<"v_cubesc_f32", F32_3, [325, 453, 453, 453, 453, 325, 525]>;
defm V_CUBETC_F32 : VOP3<"v_cubetc_f32", F32_3, [326, 454, 454, 454, 454, 326, 526]>;
defm V_CUBEMA_F32 : VOP3<"v_cubema_f32", F32_3, [327, 455, 455, 455, 455, 327, 527]>;
defm V_DIV_FIXUP_F32 : VOP3<"v_div_fixup_f32", F32_3, [351, 478, 478, 478, 478, 351, 551], hasDpp = false>;

defm V_ADD_F64 : VOP3<"v_add_f64", F64_2, [356, 640, 640, 640, 640, 356, 807]>;
defm V_MUL_F64 : VOP3<"v_mul_f64", F64_2, [357, 641, 641, 641, 641, 357, 808]>;
defm V_MIN_F64 : VOP3<"v_min_f64", F64_2, [358, 642, 642, 642, 642, 358, 809]>;
defm V_MAX_F64 : VOP3<"v_max_f64", F64_2, [359, 643, 643, 643, 643, 359, 810]>;
defm V_FMA_F64 : VOP3<"v_fma_f64", F64_3, [332, 460, 460, 460, 460, 332, 532]>;
defm V_DIV_FIXUP_F64 : VOP3<"v_div_fixup_f64", F64_3, [352, 479, 479, 479, 479, 352, 552]>;
defm V_LDEXP_F64 : VOP3<"v_ldexp_f64", Shape<f64, [f64, i32]>, [360, 644, 644, 644, 644, 360, 811]>;
defm V_TRIG_PREOP_F64 : VOP3<"v_trig_preop_f64", Shape<f64, [f64, i32]>, [372, 658, 658, 658, 658, 372, 815]>;

foreach type = [f32, f64] in {
  def Scaling_#type : Shape<type, [type, type, type]> { let CarryOut = true; }
  def Rescaling_#type : Shape<type, [type, type, type]> { let Uses = [VCC]; }
}

defm V_DIV_SCALE_F32 : VOP3<"v_div_scale_f32", Scaling_f32, [365, 480, 480, 480, 480, 365, 764], hasDpp = false>;
defm V_DIV_SCALE_F64 : VOP3<"v_div_scale_f64", Scaling_f64, [366, 481, 481, 481, 481, 366, 765]>;
let Special = "rescaling" in {
  defm V_DIV_FMAS_F32 : VOP3<"v_div_fmas_f32", Rescaling_f32, [367, 482, 482, 482, 482, 367, 567], hasDpp = false>;
  defm V_DIV_FMAS_F64 : VOP3<"v_div_fmas_f64", Rescaling_f64, [368, 483, 483, 483, 483, 368, 568]>;
}

defm V_MUL_LO_U32 : VOP3<"v_mul_lo_u32", I32_2, [361, 645, 645, 645, 645, 361, 812], hasDpp = false>;
defm V_MUL_HI_U32 : VOP3<"v_mul_hi_u32", I32_2, [362, 646, 646, 646, 646, 362, 813], hasDpp = false>;
defm V_MUL_HI_I32 : VOP3<"v_mul_hi_i32", I32_2, [364, 647, 647, 647, 647, 364, 814], hasDpp = false>;
defm V_MUL_LO_I32 : VOP3<"v_mul_lo_i32", I32_2, [363, __, __, __, __, __, __], hasDpp = false>;
defm V_ADD_I32 : VOP3<"v_add_i32", I32_2Sat, [__, __, 668, 668, 668, 895, 806], [Since<GFX10, "v_add_nc_i32">]>;
defm V_SUB_I32 : VOP3<"v_sub_i32", I32_2Sat, [__, __, 669, 669, 669, 886, 805], [Since<GFX10, "v_sub_nc_i32">]>;
defm V_MAD_I32_I24 : VOP3<"v_mad_i32_i24", I32_3Sat, [322, 450, 450, 450, 450, 322, 522]>;
defm V_MAD_U32_U24 : VOP3<"v_mad_u32_u24", I32_3Sat, [323, 451, 451, 451, 451, 323, 523]>;
defm V_SAD_U8 : VOP3<"v_sad_u8", I32_3Sat, [346, 473, 473, 473, 473, 346, 546]>;
defm V_SAD_HI_U8 : VOP3<"v_sad_hi_u8", I32_3Sat, [347, 474, 474, 474, 474, 347, 547]>;
defm V_SAD_U16 : VOP3<"v_sad_u16", I32_3Sat, [348, 475, 475, 475, 475, 348, 548]>;
defm V_SAD_U32 : VOP3<"v_sad_u32", I32_3Sat, [349, 476, 476, 476, 476, 349, 549]>;
defm V_MSAD_U8 : VOP3<"v_msad_u8", I32_3Sat, [369, 484, 484, 484, 484, 369, 569]>;
defm V_BFE_U32 : VOP3<"v_bfe_u32", I32_3, [328, 456, 456, 456, 456, 328, 528]>;
defm V_BFE_I32 : VOP3<"v_bfe_i32", I32_3, [329, 457, 457, 457, 457, 329, 529]>;
defm V_BFI_B32 : VOP3<"v_bfi_b32", I32_3, [330, 458, 458, 458, 458, 330, 530]>;
def Aligning : Shape<i32, [i32, i32, i16]>;
defm V_ALIGNBYTE_B32 : VOP3<"v_alignbyte_b32", Aligning, [335, 463, 463, 463, 463, 335, 535]>;
defm V_ALIGNBIT_B32 : VOP3<"v_alignbit_b32", Aligning, [334, 462, 462, 462, 462, 334, 534]>;
defm V_PERM_B32 : VOP3<"v_perm_b32", I32_3, [__, 493, 493, 493, 493, 836, 580]>;
defm V_LERP_U8 : VOP3<"v_lerp_u8", I32_3, [333, 461, 461, 461, 461, 333, 533]>;
defm V_MIN3_I32 : VOP3<"v_min3_i32", I32_3, [338, 465, 465, 465, 465, 338, 538]>;
defm V_MIN3_U32 : VOP3<"v_min3_u32", I32_3, [339, 466, 466, 466, 466, 339, 539]>;
defm V_MAX3_I32 : VOP3<"v_max3_i32", I32_3, [341, 468, 468, 468, 468, 341, 541]>;
defm V_MAX3_U32 : VOP3<"v_max3_u32", I32_3, [342, 469, 469, 469, 469, 342, 542]>;
defm V_MED3_I32 : VOP3<"v_med3_i32", I32_3, [344, 471, 471, 471, 471, 344, 544]>;
defm V_MED3_U32 : VOP3<"v_med3_u32", I32_3, [345, 472, 472, 472, 472, 345, 545]>;
defm V_MINMAX_I32 : VOP3<"v_minmax_i32", I32_3, [__, __, __, __, __, __, 613]>;
defm V_MINMAX_U32 : VOP3<"v_minmax_u32", I32_3, [__, __, __, __, __, __, 611]>;
defm V_MAXMIN_I32 : VOP3<"v_maxmin_i32", I32_3, [__, __, __, __, __, __, 612]>;
defm V_MAXMIN_U32 : VOP3<"v_maxmin_u32", I32_3, [__, __, __, __, __, __, 610]>;
defm V_ADD3_U32 : VOP3<"v_add3_u32", I32_3, [__, __, 511, 511, 511, 877, 597]>;
defm V_LSHL_ADD_U32 : VOP3<"v_lshl_add_u32", I32_3, [__, __, 509, 509, 509, 838, 582]>;
defm V_ADD_LSHL_U32 : VOP3<"v_add_lshl_u32", I32_3, [__, __, 510, 510, 510, 839, 583]>;
defm V_XAD_U32 : VOP3<"v_xad_u32", I32_3, [__, __, 499, 499, 499, 837, 581]>;
defm V_LSHL_OR_B32 : VOP3<"v_lshl_or_b32", I32_3, [__, __, 512, 512, 512, 879, 598]>;
defm V_AND_OR_B32 : VOP3<"v_and_or_b32", I32_3, [__, __, 513, 513, 513, 881, 599]>;
defm V_OR3_B32 : VOP3<"v_or3_b32", I32_3, [__, __, 514, 514, 514, 882, 600]>;
defm V_XOR3_B32 : VOP3<"v_xor3_b32", I32_3, [__, __, __, __, __, 376, 576]>;

def WideMultiply : Saturating<i64, [i32, i32, i64]> { let CarryOut = true; }
def WideShift : Shape<i64, [i32, i64]> { let ConstantBusLimit = 1; }

defm V_MAD_U64_U32 : VOP3<"v_mad_u64_u32", WideMultiply, [__, 488, 488, 488, 488, 374, 766]>;
defm V_MAD_I64_I32 : VOP3<"v_mad_i64_i32", WideMultiply, [__, 489, 489, 489, 489, 375, 767]>;
let Special = "wide shift" in {
  defm V_LSHLREV_B64 : VOP3<"v_lshlrev_b64", WideShift, [__, 655, 655, 655, 655, 767, 828]>;
  defm V_LSHRREV_B64 : VOP3<"v_lshrrev_b64", WideShift, [__, 656, 656, 656, 656, 768, 829]>;
  defm V_ASHRREV_I64 : VOP3<"v_ashrrev_i64", WideShift, [__, 657, 657, 657, 657, 769, 830]>;
}
defm V_LSHL_B64 : VOP3<"v_lshl_b64", Shape<i64, [i64, i32]>, [353, __, __, __, __, __, __]>;
defm V_LSHR_B64 : VOP3<"v_lshr_b64", Shape<i64, [i64, i32]>, [354, __, __, __, __, __, __]>;
defm V_ASHR_I64 : VOP3<"v_ashr_i64", Shape<i64, [i64, i32]>, [355, __, __, __, __, __, __]>;
defm V_LSHL_ADD_U64 : VOP3<"v_lshl_add_u64", Shape<i64, [i64, i32, i64]>, [__, __, __, __, 520, __, __]>;

// gfx803's 16-bit multiply-adds clear the high half. gfx900 calls them legacy, and has others that keep it.
let HasOpSel = false in {
  def LegacyF16_3 : Shape<f16, [f16, f16, f16]>;
  def LegacyI16_3 : Saturating<i16, [i16, i16, i16]>;
}

defm V_MAD_LEGACY_F16 : VOP3<"v_mad_f16", LegacyF16_3, [__, 490, 490, 490, 490, __, __],
  [Since<GFX9, "v_mad_legacy_f16">]>;
defm V_FMA_LEGACY_F16 : VOP3<"v_fma_f16", LegacyF16_3, [__, 494, 494, 494, 494, __, __],
  [Since<GFX9, "v_fma_legacy_f16">]>;
defm V_DIV_FIXUP_LEGACY_F16 : VOP3<"v_div_fixup_f16", LegacyF16_3, [__, 495, 495, 495, 495, __, __],
  [Since<GFX9, "v_div_fixup_legacy_f16">]>;
defm V_MAD_LEGACY_U16 : VOP3<"v_mad_u16", LegacyI16_3, [__, 491, 491, 491, 491, __, __],
  [Since<GFX9, "v_mad_legacy_u16">]>;
defm V_MAD_LEGACY_I16 : VOP3<"v_mad_i16", LegacyI16_3, [__, 492, 492, 492, 492, __, __],
  [Since<GFX9, "v_mad_legacy_i16">]>;

defm V_MAD_F16 : VOP3<"v_mad_f16", F16_3, [__, __, 515, 515, 515, __, __]>;
defm V_FMA_F16 : VOP3<"v_fma_f16", F16_3, [__, __, 518, 518, 518, 843, 584]>;
defm V_DIV_FIXUP_F16 : VOP3<"v_div_fixup_f16", F16_3, [__, __, 519, 519, 519, 863, 596]>;
defm V_MIN3_F16 : VOP3<"v_min3_f16", F16_3, [__, __, 500, 500, 500, 849, 585]>;
defm V_MAX3_F16 : VOP3<"v_max3_f16", F16_3, [__, __, 503, 503, 503, 852, 588]>;
defm V_MED3_F16 : VOP3<"v_med3_f16", F16_3, [__, __, 506, 506, 506, 855, 591]>;
defm V_MINMAX_F16 : VOP3<"v_minmax_f16", F16_3, [__, __, __, __, __, __, 609]>;
defm V_MAXMIN_F16 : VOP3<"v_maxmin_f16", F16_3, [__, __, __, __, __, __, 608]>;
defm V_MAD_U16 : VOP3<"v_mad_u16", I16_3, [__, __, 516, 516, 516, 832, 577]>;
defm V_MAD_I16 : VOP3<"v_mad_i16", I16_3, [__, __, 517, 517, 517, 862, 595]>;
defm V_MIN3_I16 : VOP3<"v_min3_i16", I16_3, [__, __, 501, 501, 501, 850, 586]>;
defm V_MIN3_U16 : VOP3<"v_min3_u16", I16_3, [__, __, 502, 502, 502, 851, 587]>;
defm V_MAX3_I16 : VOP3<"v_max3_i16", I16_3, [__, __, 504, 504, 504, 853, 589]>;
defm V_MAX3_U16 : VOP3<"v_max3_u16", I16_3, [__, __, 505, 505, 505, 854, 590]>;
defm V_MED3_I16 : VOP3<"v_med3_i16", I16_3, [__, __, 507, 507, 507, 856, 592]>;
defm V_MED3_U16 : VOP3<"v_med3_u16", I16_3, [__, __, 508, 508, 508, 857, 593]>;
defm V_MAD_U32_U16 : VOP3<"v_mad_u32_u16", Saturating<i32, [i16, i16, i32]>, [__, __, 497, 497, 497, 883, 601]>;
defm V_MAD_I32_I16 : VOP3<"v_mad_i32_i16", Saturating<i32, [i16, i16, i32]>, [__, __, 498, 498, 498, 885, 602]>;
defm V_AND_B16 : VOP3<"v_and_b16", I16_2, [__, __, __, __, __, __, 866]>;
defm V_OR_B16 : VOP3<"v_or_b16", I16_2, [__, __, __, __, __, __, 867]>;
defm V_XOR_B16 : VOP3<"v_xor_b16", I16_2, [__, __, __, __, __, __, 868]>;
defm V_ADD_I16 : VOP3<"v_add_i16", I16_2Sat, [__, __, 670, 670, 670, 781, 781], [Since<GFX10, "v_add_nc_i16">]>;
defm V_SUB_I16 : VOP3<"v_sub_i16", I16_2Sat, [__, __, 671, 671, 671, 782, 782], [Since<GFX10, "v_sub_nc_i16">]>;

def Selecting16 : Shape<i16, [i16, i16]> { let MaskIn = true; let Floats = [true, true]; let HasOpSel = false; }
defm V_CNDMASK_B16 : VOP3<"v_cndmask_b16", Selecting16, [__, __, __, __, __, __, 605]>;

def Packing : Shape<v2f16, [f16, f16]> { let HasOmod = false; }
defm V_PACK_B32_F16 : VOP3<"v_pack_b32_f16", Packing, [__, __, 672, 672, 672, 785, 785]>;
defm V_CVT_PKNORM_I16_F16 : VOP3<"v_cvt_pknorm_i16_f16", Shape<v2i16, [f16, f16]>, [__, __, 665, 665, 665, 786, 786],
  [Gfx11<"v_cvt_pk_norm_i16_f16">]>;
defm V_CVT_PKNORM_U16_F16 : VOP3<"v_cvt_pknorm_u16_f16", Shape<v2i16, [f16, f16]>, [__, __, 666, 666, 666, 787, 787],
  [Gfx11<"v_cvt_pk_norm_u16_f16">]>;
defm V_CVT_PK_I16_F32 : VOP3<"v_cvt_pk_i16_f32", Shape<v2i16, [f32, f32]>, [__, __, __, __, __, __, 774]>;
defm V_CVT_PK_U16_F32 : VOP3<"v_cvt_pk_u16_f32", Shape<v2i16, [f32, f32]>, [__, __, __, __, __, __, 775]>;
defm V_CVT_PK_U8_F32 : VOP3<"v_cvt_pk_u8_f32", Shape<i32, [f32, i32, i32]>, [350, 477, 477, 477, 477, 350, 550]>;

// Each lane reads the lane of its own row, or of the other row, that a nibble of src1 and src2 picks. The two
// elements of op_sel mean what DPP's fi and bound_ctrl do.
def LaneOptions : BitList<"op_sel", [0, 1]>;

class PermuteLanes<string mnemonic, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, LongForms_vector.Native, (outs VReg_32:$vdst),
             (ins VOnly_i32:$src0, SSrc_i32:$src1, SSrc_i32:$src2, VReg_32:$old, LaneOptions:$op_sel),
             "$vdst, $src0, $src1, $src2"> {
  let Suffix = "_e64";
  let Constraints = "$old = $vdst";
  let Uses = [EXEC];
}

let Special = "lane permutation" in {
  def V_PERMLANE16_B32 : PermuteLanes<"v_permlane16_b32", [__, __, __, __, __, 887, 603]>;
  def V_PERMLANEX16_B32 : PermuteLanes<"v_permlanex16_b32", [__, __, __, __, __, 888, 604]>;
}
