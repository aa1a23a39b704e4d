// Scalar ALU instructions and control flow.

class ScalarRun<ValueType type> : RunOf<"SReg", type.Size>;

class ScalarSource<ValueType type> {
  Source Any = !cast<Source>("SSrc_" # !cast<string>(type));
}

class SOP1<string mnemonic, ValueType result, ValueType source, list<int> opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, SOP1Format, (outs ScalarRun<result>.Class:$sdst), (ins ScalarSource<source>.Any:$src0),
             "$sdst, $src0", renames> {
  let ResultType = result;
}

// It may keep part or all of what its result's register held.
class SOP1Update<string mnemonic, ValueType result, ValueType source, list<int> opcodes>
    : SOP1<mnemonic, result, source, opcodes> {
  let InOperandList = (ins ScalarSource<source>.Any:$src0, ScalarRun<result>.Class:$old);
  let Constraints = "$old = $sdst";
}

def S_MOV_B32 : SOP1<"s_mov_b32", i32, i32, [3, 0, 0, 0, 0, 3, 0]>;
def S_BREV_B32 : SOP1<"s_brev_b32", i32, i32, [11, 8, 8, 8, 8, 11, 4]>;
def S_SEXT_I32_I8 : SOP1<"s_sext_i32_i8", i32, i32, [25, 22, 22, 22, 22, 25, 14]>;
def S_SEXT_I32_I16 : SOP1<"s_sext_i32_i16", i32, i32, [26, 23, 23, 23, 23, 26, 15]>;
def S_FF0_I32_B32 : SOP1<"s_ff0_i32_b32", i32, i32, [17, 14, 14, 14, 14, 17, __]>;
def S_FF1_I32_B32 : SOP1<"s_ff1_i32_b32", i32, i32, [19, 16, 16, 16, 16, 19, 8], [Gfx11<"s_ctz_i32_b32">]>;
def S_FLBIT_I32_B32 : SOP1<"s_flbit_i32_b32", i32, i32, [21, 18, 18, 18, 18, 21, 10], [Gfx11<"s_clz_i32_u32">]>;
def S_FLBIT_I32 : SOP1<"s_flbit_i32", i32, i32, [23, 20, 20, 20, 20, 23, 12], [Gfx11<"s_cls_i32">]>;
def S_MOV_B64 : SOP1<"s_mov_b64", i64, i64, [4, 1, 1, 1, 1, 4, 1]>;
def S_BREV_B64 : SOP1<"s_brev_b64", i64, i64, [12, 9, 9, 9, 9, 12, 5]>;
def S_FF0_I32_B64 : SOP1<"s_ff0_i32_b64", i32, i64, [18, 15, 15, 15, 15, 18, __]>;
def S_FF1_I32_B64 : SOP1<"s_ff1_i32_b64", i32, i64, [20, 17, 17, 17, 17, 20, 9], [Gfx11<"s_ctz_i32_b64">]>;
def S_FLBIT_I32_B64 : SOP1<"s_flbit_i32_b64", i32, i64, [22, 19, 19, 19, 19, 22, 11], [Gfx11<"s_clz_i32_u64">]>;
def S_FLBIT_I32_I64 : SOP1<"s_flbit_i32_i64", i32, i64, [24, 21, 21, 21, 21, 24, 13], [Gfx11<"s_cls_i32_i64">]>;
def S_BITREPLICATE_B64_B32 : SOP1<"s_bitreplicate_b64_b32", i64, i32, [__, __, 55, 55, 55, 59, 20]>;
def S_BITSET0_B32 : SOP1Update<"s_bitset0_b32", i32, i32, [27, 24, 24, 24, 24, 27, 16]>;
def S_BITSET1_B32 : SOP1Update<"s_bitset1_b32", i32, i32, [29, 26, 26, 26, 26, 29, 18]>;
def S_BITSET0_B64 : SOP1Update<"s_bitset0_b64", i64, i32, [28, 25, 25, 25, 25, 28, 17]>;
def S_BITSET1_B64 : SOP1Update<"s_bitset1_b64", i64, i32, [30, 27, 27, 27, 27, 30, 19]>;

let Uses = [SCC] in {
  def S_CMOV_B32 : SOP1Update<"s_cmov_b32", i32, i32, [5, 2, 2, 2, 2, 5, 2]>;
  def S_CMOV_B64 : SOP1Update<"s_cmov_b64", i64, i64, [6, 3, 3, 3, 3, 6, 3]>;
}

let Defs = [SCC] in {
  def S_NOT_B32 : SOP1<"s_not_b32", i32, i32, [7, 4, 4, 4, 4, 7, 30]>;
  def S_WQM_B32 : SOP1<"s_wqm_b32", i32, i32, [9, 6, 6, 6, 6, 9, 28]>;
  def S_QUADMASK_B32 : SOP1<"s_quadmask_b32", i32, i32, [44, 40, 40, 40, 40, 44, 26]>;
  def S_ABS_I32 : SOP1<"s_abs_i32", i32, i32, [52, 48, 48, 48, 48, 52, 21]>;
  def S_BCNT0_I32_B32 : SOP1<"s_bcnt0_i32_b32", i32, i32, [13, 10, 10, 10, 10, 13, 22]>;
  def S_BCNT1_I32_B32 : SOP1<"s_bcnt1_i32_b32", i32, i32, [15, 12, 12, 12, 12, 15, 24]>;
  def S_NOT_B64 : SOP1<"s_not_b64", i64, i64, [8, 5, 5, 5, 5, 8, 31]>;
  def S_WQM_B64 : SOP1<"s_wqm_b64", i64, i64, [10, 7, 7, 7, 7, 10, 29]>;
  def S_QUADMASK_B64 : SOP1<"s_quadmask_b64", i64, i64, [45, 41, 41, 41, 41, 45, 27]>;
  def S_BCNT0_I32_B64 : SOP1<"s_bcnt0_i32_b64", i32, i64, [14, 11, 11, 11, 11, 14, 23]>;
  def S_BCNT1_I32_B64 : SOP1<"s_bcnt1_i32_b64", i32, i64, [16, 13, 13, 13, 13, 16, 25]>;
}

let Uses = [EXEC], Defs = [EXEC, SCC] in {
  def S_AND_SAVEEXEC_B32 : SOP1<"s_and_saveexec_b32", i32, i32, [__, __, __, __, __, 60, 32]>;
  def S_OR_SAVEEXEC_B32 : SOP1<"s_or_saveexec_b32", i32, i32, [__, __, __, __, __, 61, 34]>;
  def S_XOR_SAVEEXEC_B32 : SOP1<"s_xor_saveexec_b32", i32, i32, [__, __, __, __, __, 62, 36]>;
  def S_ANDN2_SAVEEXEC_B32 : SOP1<"s_andn2_saveexec_b32", i32, i32, [__, __, __, __, __, 63, 48],
    [Gfx11<"s_and_not1_saveexec_b32">]>;
  def S_ORN2_SAVEEXEC_B32 : SOP1<"s_orn2_saveexec_b32", i32, i32, [__, __, __, __, __, 64, 50],
    [Gfx11<"s_or_not1_saveexec_b32">]>;
  def S_NAND_SAVEEXEC_B32 : SOP1<"s_nand_saveexec_b32", i32, i32, [__, __, __, __, __, 65, 38]>;
  def S_NOR_SAVEEXEC_B32 : SOP1<"s_nor_saveexec_b32", i32, i32, [__, __, __, __, __, 66, 40]>;
  def S_XNOR_SAVEEXEC_B32 : SOP1<"s_xnor_saveexec_b32", i32, i32, [__, __, __, __, __, 67, 42]>;
  def S_ANDN1_SAVEEXEC_B32 : SOP1<"s_andn1_saveexec_b32", i32, i32, [__, __, __, __, __, 68, 44],
    [Gfx11<"s_and_not0_saveexec_b32">]>;
  def S_ORN1_SAVEEXEC_B32 : SOP1<"s_orn1_saveexec_b32", i32, i32, [__, __, __, __, __, 69, 46],
    [Gfx11<"s_or_not0_saveexec_b32">]>;
  def S_ANDN1_WREXEC_B32 : SOP1<"s_andn1_wrexec_b32", i32, i32, [__, __, __, __, __, 70, 52],
    [Gfx11<"s_and_not0_wrexec_b32">]>;
  def S_ANDN2_WREXEC_B32 : SOP1<"s_andn2_wrexec_b32", i32, i32, [__, __, __, __, __, 71, 54],
    [Gfx11<"s_and_not1_wrexec_b32">]>;
  def S_AND_SAVEEXEC_B64 : SOP1<"s_and_saveexec_b64", i64, i64, [36, 32, 32, 32, 32, 36, 33]>;
  def S_OR_SAVEEXEC_B64 : SOP1<"s_or_saveexec_b64", i64, i64, [37, 33, 33, 33, 33, 37, 35]>;
  def S_XOR_SAVEEXEC_B64 : SOP1<"s_xor_saveexec_b64", i64, i64, [38, 34, 34, 34, 34, 38, 37]>;
  def S_ANDN2_SAVEEXEC_B64 : SOP1<"s_andn2_saveexec_b64", i64, i64, [39, 35, 35, 35, 35, 39, 49],
    [Gfx11<"s_and_not1_saveexec_b64">]>;
  def S_ORN2_SAVEEXEC_B64 : SOP1<"s_orn2_saveexec_b64", i64, i64, [40, 36, 36, 36, 36, 40, 51],
    [Gfx11<"s_or_not1_saveexec_b64">]>;
  def S_NAND_SAVEEXEC_B64 : SOP1<"s_nand_saveexec_b64", i64, i64, [41, 37, 37, 37, 37, 41, 39]>;
  def S_NOR_SAVEEXEC_B64 : SOP1<"s_nor_saveexec_b64", i64, i64, [42, 38, 38, 38, 38, 42, 41]>;
  def S_XNOR_SAVEEXEC_B64 : SOP1<"s_xnor_saveexec_b64", i64, i64, [43, 39, 39, 39, 39, 43, 43]>;
  def S_ANDN1_SAVEEXEC_B64 : SOP1<"s_andn1_saveexec_b64", i64, i64, [__, __, 51, 51, 51, 55, 45],
    [Gfx11<"s_and_not0_saveexec_b64">]>;
  def S_ORN1_SAVEEXEC_B64 : SOP1<"s_orn1_saveexec_b64", i64, i64, [__, __, 52, 52, 52, 56, 47],
    [Gfx11<"s_or_not0_saveexec_b64">]>;
  def S_ANDN1_WREXEC_B64 : SOP1<"s_andn1_wrexec_b64", i64, i64, [__, __, 53, 53, 53, 57, 53],
    [Gfx11<"s_and_not0_wrexec_b64">]>;
  def S_ANDN2_WREXEC_B64 : SOP1<"s_andn2_wrexec_b64", i64, i64, [__, __, 54, 54, 54, 58, 55],
    [Gfx11<"s_and_not1_wrexec_b64">]>;
}

// M0 is added to the number of the source or of the result.
class SOP1Indexed<string mnemonic, ValueType type, list<int> opcodes> : SOP1<mnemonic, type, type, opcodes> {
  let InOperandList = (ins ScalarRun<type>.Class:$src0);
  let Uses = [M0];
  let Special = "indexed";
}

def S_MOVRELS_B32 : SOP1Indexed<"s_movrels_b32", i32, [46, 42, 42, 42, 42, 46, 64]>;
def S_MOVRELS_B64 : SOP1Indexed<"s_movrels_b64", i64, [47, 43, 43, 43, 43, 47, 65]>;
let Uses = [M0], Special = "indexed" in {
  def S_MOVRELD_B32 : SOP1<"s_movreld_b32", i32, i32, [48, 44, 44, 44, 44, 48, 66]>;
  def S_MOVRELD_B64 : SOP1<"s_movreld_b64", i64, i64, [49, 45, 45, 45, 45, 49, 67]>;
}

def S_GETPC_B64 : Pseudo<"s_getpc_b64", [31, 28, 28, 28, 28, 31, 71], SOP1Format, (outs SReg_64:$sdst), (ins), "$sdst">;
let isBranch = true in {
  def S_SETPC_B64 : Pseudo<"s_setpc_b64", [32, 29, 29, 29, 29, 32, 72], SOP1Format, (outs), (ins SReg_64:$src0), "$src0">;
  def S_SWAPPC_B64 : SOP1<"s_swappc_b64", i64, i64, [33, 30, 30, 30, 30, 33, 73]>;
}

foreach size = [32, 64] in
  def S_SENDMSG_RTN_B#size : Pseudo<"s_sendmsg_rtn_b" # size, [__, __, __, __, __, __, !if(!eq(size, 32), 76, 77)],
    SOP1Format, (outs RunOf<"SReg", size>.Class:$sdst), (ins Message:$src0), "$sdst, $src0"> { let Special = "message"; }

class SOP2<string mnemonic, ValueType result, ValueType a, ValueType b, list<int> opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, SOP2Format, (outs ScalarRun<result>.Class:$sdst),
             (ins ScalarSource<a>.Any:$src0, ScalarSource<b>.Any:$src1), "$sdst, $src0, $src1", renames> {
  let ResultType = result;
}

def S_MUL_I32 : SOP2<"s_mul_i32", i32, i32, i32, [38, 36, 36, 36, 36, 38, 44]>;
def S_MUL_HI_U32 : SOP2<"s_mul_hi_u32", i32, i32, i32, [__, __, 44, 44, 44, 53, 45]>;
def S_MUL_HI_I32 : SOP2<"s_mul_hi_i32", i32, i32, i32, [__, __, 45, 45, 45, 54, 46]>;
def S_BFM_B32 : SOP2<"s_bfm_b32", i32, i32, i32, [36, 34, 34, 34, 34, 36, 42]>;
def S_PACK_LL_B32_B16 : SOP2<"s_pack_ll_b32_b16", i32, i32, i32, [__, __, 50, 50, 50, 50, 50]>;
def S_PACK_LH_B32_B16 : SOP2<"s_pack_lh_b32_b16", i32, i32, i32, [__, __, 51, 51, 51, 51, 51]>;
def S_PACK_HL_B32_B16 : SOP2<"s_pack_hl_b32_b16", i32, i32, i32, [__, __, __, __, __, __, 53]>;
def S_PACK_HH_B32_B16 : SOP2<"s_pack_hh_b32_b16", i32, i32, i32, [__, __, 52, 52, 52, 52, 52]>;
def S_BFM_B64 : SOP2<"s_bfm_b64", i64, i32, i32, [37, 35, 35, 35, 35, 37, 43]>;

let Uses = [SCC] in {
  def S_CSELECT_B32 : SOP2<"s_cselect_b32", i32, i32, i32, [10, 10, 10, 10, 10, 10, 48]>;
  def S_CSELECT_B64 : SOP2<"s_cselect_b64", i64, i64, i64, [11, 11, 11, 11, 11, 11, 49]>;
}

let Uses = [SCC], Defs = [SCC] in {
  def S_ADDC_U32 : SOP2<"s_addc_u32", i32, i32, i32, [4, 4, 4, 4, 4, 4, 4]>;
  def S_SUBB_U32 : SOP2<"s_subb_u32", i32, i32, i32, [5, 5, 5, 5, 5, 5, 5]>;
}

let Defs = [SCC] in {
  def S_ADD_U32 : SOP2<"s_add_u32", i32, i32, i32, [0, 0, 0, 0, 0, 0, 0]>;
  def S_SUB_U32 : SOP2<"s_sub_u32", i32, i32, i32, [1, 1, 1, 1, 1, 1, 1]>;
  def S_ADD_I32 : SOP2<"s_add_i32", i32, i32, i32, [2, 2, 2, 2, 2, 2, 2]>;
  def S_SUB_I32 : SOP2<"s_sub_i32", i32, i32, i32, [3, 3, 3, 3, 3, 3, 3]>;
  def S_ABSDIFF_I32 : SOP2<"s_absdiff_i32", i32, i32, i32, [44, 42, 42, 42, 42, 44, 6]>;
  def S_MIN_I32 : SOP2<"s_min_i32", i32, i32, i32, [6, 6, 6, 6, 6, 6, 18]>;
  def S_MIN_U32 : SOP2<"s_min_u32", i32, i32, i32, [7, 7, 7, 7, 7, 7, 19]>;
  def S_MAX_I32 : SOP2<"s_max_i32", i32, i32, i32, [8, 8, 8, 8, 8, 8, 20]>;
  def S_MAX_U32 : SOP2<"s_max_u32", i32, i32, i32, [9, 9, 9, 9, 9, 9, 21]>;
  def S_LSHL1_ADD_U32 : SOP2<"s_lshl1_add_u32", i32, i32, i32, [__, __, 46, 46, 46, 46, 14]>;
  def S_LSHL2_ADD_U32 : SOP2<"s_lshl2_add_u32", i32, i32, i32, [__, __, 47, 47, 47, 47, 15]>;
  def S_LSHL3_ADD_U32 : SOP2<"s_lshl3_add_u32", i32, i32, i32, [__, __, 48, 48, 48, 48, 16]>;
  def S_LSHL4_ADD_U32 : SOP2<"s_lshl4_add_u32", i32, i32, i32, [__, __, 49, 49, 49, 49, 17]>;

  def S_AND_B32 : SOP2<"s_and_b32", i32, i32, i32, [14, 12, 12, 12, 12, 14, 22]>;
  def S_OR_B32 : SOP2<"s_or_b32", i32, i32, i32, [16, 14, 14, 14, 14, 16, 24]>;
  def S_XOR_B32 : SOP2<"s_xor_b32", i32, i32, i32, [18, 16, 16, 16, 16, 18, 26]>;
  def S_ANDN2_B32 : SOP2<"s_andn2_b32", i32, i32, i32, [20, 18, 18, 18, 18, 20, 34], [Gfx11<"s_and_not1_b32">]>;
  def S_ORN2_B32 : SOP2<"s_orn2_b32", i32, i32, i32, [22, 20, 20, 20, 20, 22, 36], [Gfx11<"s_or_not1_b32">]>;
  def S_NAND_B32 : SOP2<"s_nand_b32", i32, i32, i32, [24, 22, 22, 22, 22, 24, 28]>;
  def S_NOR_B32 : SOP2<"s_nor_b32", i32, i32, i32, [26, 24, 24, 24, 24, 26, 30]>;
  def S_XNOR_B32 : SOP2<"s_xnor_b32", i32, i32, i32, [28, 26, 26, 26, 26, 28, 32]>;
  def S_AND_B64 : SOP2<"s_and_b64", i64, i64, i64, [15, 13, 13, 13, 13, 15, 23]>;
  def S_OR_B64 : SOP2<"s_or_b64", i64, i64, i64, [17, 15, 15, 15, 15, 17, 25]>;
  def S_XOR_B64 : SOP2<"s_xor_b64", i64, i64, i64, [19, 17, 17, 17, 17, 19, 27]>;
  def S_ANDN2_B64 : SOP2<"s_andn2_b64", i64, i64, i64, [21, 19, 19, 19, 19, 21, 35], [Gfx11<"s_and_not1_b64">]>;
  def S_ORN2_B64 : SOP2<"s_orn2_b64", i64, i64, i64, [23, 21, 21, 21, 21, 23, 37], [Gfx11<"s_or_not1_b64">]>;
  def S_NAND_B64 : SOP2<"s_nand_b64", i64, i64, i64, [25, 23, 23, 23, 23, 25, 29]>;
  def S_NOR_B64 : SOP2<"s_nor_b64", i64, i64, i64, [27, 25, 25, 25, 25, 27, 31]>;
  def S_XNOR_B64 : SOP2<"s_xnor_b64", i64, i64, i64, [29, 27, 27, 27, 27, 29, 33]>;

  def S_LSHL_B32 : SOP2<"s_lshl_b32", i32, i32, i32, [30, 28, 28, 28, 28, 30, 8]>;
  def S_LSHR_B32 : SOP2<"s_lshr_b32", i32, i32, i32, [32, 30, 30, 30, 30, 32, 10]>;
  def S_ASHR_I32 : SOP2<"s_ashr_i32", i32, i32, i32, [34, 32, 32, 32, 32, 34, 12]>;
  def S_BFE_U32 : SOP2<"s_bfe_u32", i32, i32, i32, [39, 37, 37, 37, 37, 39, 38]>;
  def S_BFE_I32 : SOP2<"s_bfe_i32", i32, i32, i32, [40, 38, 38, 38, 38, 40, 39]>;
  def S_LSHL_B64 : SOP2<"s_lshl_b64", i64, i64, i32, [31, 29, 29, 29, 29, 31, 9]>;
  def S_LSHR_B64 : SOP2<"s_lshr_b64", i64, i64, i32, [33, 31, 31, 31, 31, 33, 11]>;
  def S_ASHR_I64 : SOP2<"s_ashr_i64", i64, i64, i32, [35, 33, 33, 33, 33, 35, 13]>;
  def S_BFE_U64 : SOP2<"s_bfe_u64", i64, i64, i32, [41, 39, 39, 39, 39, 41, 40]>;
  def S_BFE_I64 : SOP2<"s_bfe_i64", i64, i64, i32, [42, 40, 40, 40, 40, 42, 41]>;
}

class SOPC<string mnemonic, ValueType a, ValueType b, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, SOPCFormat, (outs), (ins ScalarSource<a>.Any:$src0, ScalarSource<b>.Any:$src1),
             "$src0, $src1"> {
  let Defs = [SCC];
}

def S_CMP_EQ_I32 : SOPC<"s_cmp_eq_i32", i32, i32, [0, 0, 0, 0, 0, 0, 0]>;
def S_CMP_LG_I32 : SOPC<"s_cmp_lg_i32", i32, i32, [1, 1, 1, 1, 1, 1, 1]>;
def S_CMP_GT_I32 : SOPC<"s_cmp_gt_i32", i32, i32, [2, 2, 2, 2, 2, 2, 2]>;
def S_CMP_GE_I32 : SOPC<"s_cmp_ge_i32", i32, i32, [3, 3, 3, 3, 3, 3, 3]>;
def S_CMP_LT_I32 : SOPC<"s_cmp_lt_i32", i32, i32, [4, 4, 4, 4, 4, 4, 4]>;
def S_CMP_LE_I32 : SOPC<"s_cmp_le_i32", i32, i32, [5, 5, 5, 5, 5, 5, 5]>;
def S_CMP_EQ_U32 : SOPC<"s_cmp_eq_u32", i32, i32, [6, 6, 6, 6, 6, 6, 6]>;
def S_CMP_LG_U32 : SOPC<"s_cmp_lg_u32", i32, i32, [7, 7, 7, 7, 7, 7, 7]>;
def S_CMP_GT_U32 : SOPC<"s_cmp_gt_u32", i32, i32, [8, 8, 8, 8, 8, 8, 8]>;
def S_CMP_GE_U32 : SOPC<"s_cmp_ge_u32", i32, i32, [9, 9, 9, 9, 9, 9, 9]>;
def S_CMP_LT_U32 : SOPC<"s_cmp_lt_u32", i32, i32, [10, 10, 10, 10, 10, 10, 10]>;
def S_CMP_LE_U32 : SOPC<"s_cmp_le_u32", i32, i32, [11, 11, 11, 11, 11, 11, 11]>;
def S_BITCMP0_B32 : SOPC<"s_bitcmp0_b32", i32, i32, [12, 12, 12, 12, 12, 12, 12]>;
def S_BITCMP1_B32 : SOPC<"s_bitcmp1_b32", i32, i32, [13, 13, 13, 13, 13, 13, 13]>;
def S_CMP_EQ_U64 : SOPC<"s_cmp_eq_u64", i64, i64, [__, 18, 18, 18, 18, 18, 16]>;
def S_CMP_LG_U64 : SOPC<"s_cmp_lg_u64", i64, i64, [__, 19, 19, 19, 19, 19, 17]>;
def S_BITCMP0_B64 : SOPC<"s_bitcmp0_b64", i64, i32, [14, 14, 14, 14, 14, 14, 14]>;
def S_BITCMP1_B64 : SOPC<"s_bitcmp1_b64", i64, i32, [15, 15, 15, 15, 15, 15, 15]>;

// SOPK: a register and 16 bits, which the _i32 instructions sign-extend.

class SOPKWrite<string mnemonic, Immediate constant, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, SOPKFormat, (outs SReg_32:$sdst), (ins constant:$simm16), "$sdst, $simm16">;

class SOPKUpdate<string mnemonic, list<int> opcodes> : SOPKWrite<mnemonic, Hex, opcodes> {
  let InOperandList = (ins SReg_32:$src0, Hex:$simm16);
  let Constraints = "$src0 = $sdst";
}

class SOPKRead<string mnemonic, list<int> opcodes, RegisterRun source = SReg_32>
    : Pseudo<mnemonic, opcodes, SOPKReadFormat, (outs), (ins source:$src0, Hex:$simm16), "$src0, $simm16">;

def S_MOVK_I32 : SOPKWrite<"s_movk_i32", Hex, [0, 0, 0, 0, 0, 0, 0]>;
def S_CMOVK_I32 : SOPKUpdate<"s_cmovk_i32", [2, 1, 1, 1, 1, 2, 2]> { let Uses = [SCC]; }
def S_ADDK_I32 : SOPKUpdate<"s_addk_i32", [15, 14, 14, 14, 14, 15, 15]> { let Defs = [SCC]; }
def S_MULK_I32 : SOPKUpdate<"s_mulk_i32", [16, 15, 15, 15, 15, 16, 16]>;

let Defs = [SCC] in {
  def S_CMPK_EQ_I32 : SOPKRead<"s_cmpk_eq_i32", [3, 2, 2, 2, 2, 3, 3]>;
  def S_CMPK_LG_I32 : SOPKRead<"s_cmpk_lg_i32", [4, 3, 3, 3, 3, 4, 4]>;
  def S_CMPK_GT_I32 : SOPKRead<"s_cmpk_gt_i32", [5, 4, 4, 4, 4, 5, 5]>;
  def S_CMPK_GE_I32 : SOPKRead<"s_cmpk_ge_i32", [6, 5, 5, 5, 5, 6, 6]>;
  def S_CMPK_LT_I32 : SOPKRead<"s_cmpk_lt_i32", [7, 6, 6, 6, 6, 7, 7]>;
  def S_CMPK_LE_I32 : SOPKRead<"s_cmpk_le_i32", [8, 7, 7, 7, 7, 8, 8]>;
  def S_CMPK_EQ_U32 : SOPKRead<"s_cmpk_eq_u32", [9, 8, 8, 8, 8, 9, 9]>;
  def S_CMPK_LG_U32 : SOPKRead<"s_cmpk_lg_u32", [10, 9, 9, 9, 9, 10, 10]>;
  def S_CMPK_GT_U32 : SOPKRead<"s_cmpk_gt_u32", [11, 10, 10, 10, 10, 11, 11]>;
  def S_CMPK_GE_U32 : SOPKRead<"s_cmpk_ge_u32", [12, 11, 11, 11, 11, 12, 12]>;
  def S_CMPK_LT_U32 : SOPKRead<"s_cmpk_lt_u32", [13, 12, 12, 12, 12, 13, 13]>;
  def S_CMPK_LE_U32 : SOPKRead<"s_cmpk_le_u32", [14, 13, 13, 13, 13, 14, 14]>;
}

def S_WAITCNT_VSCNT : SOPKRead<"s_waitcnt_vscnt", [__, __, __, __, __, 23, 24], SCount_32>;
def S_WAITCNT_VMCNT : SOPKRead<"s_waitcnt_vmcnt", [__, __, __, __, __, 24, 25], SCount_32>;
def S_WAITCNT_EXPCNT : SOPKRead<"s_waitcnt_expcnt", [__, __, __, __, __, 25, 26], SCount_32>;
def S_WAITCNT_LGKMCNT : SOPKRead<"s_waitcnt_lgkmcnt", [__, __, __, __, __, 26, 27], SCount_32>;

def S_GETREG_B32 : SOPKWrite<"s_getreg_b32", HardwareRegister, [18, 17, 17, 17, 17, 18, 17]>;
def S_SETREG_B32 : Pseudo<"s_setreg_b32", [19, 18, 18, 18, 18, 19, 18], SOPKReadFormat, (outs),
  (ins HardwareRegister:$simm16, SReg_32:$src0), "$simm16, $src0">;
def S_SETREG_IMM32_B32 : Pseudo<"s_setreg_imm32_b32", [21, 20, 20, 20, 20, 21, 19], SOPKFormat, (outs),
  (ins HardwareRegister:$simm16, Literal_i32:$imm), "$simm16, $imm">;
def S_CALL_B64 : Pseudo<"s_call_b64", [__, __, 21, 21, 21, 22, 20], SOPKFormat, (outs SReg_64:$sdst),
  (ins BranchTarget:$simm16), "$sdst, $simm16"> { let isBranch = true; }

// SOPP: 16 bits at most.

class SOPP<string mnemonic, Immediate constant, list<int> opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, SOPPFormat, (outs), (ins constant:$simm16), "$simm16", renames>;

class BareSOPP<string mnemonic, list<int> opcodes> : Pseudo<mnemonic, opcodes, SOPPFormat, (outs), (ins), "">;

class Branch<string mnemonic, list<Register> condition, list<int> opcodes> : SOPP<mnemonic, BranchTarget, opcodes> {
  let Uses = condition;
  let isBranch = true;
}

def S_BRANCH : Branch<"s_branch", [], [2, 2, 2, 2, 2, 2, 32]>;
def S_CBRANCH_SCC0 : Branch<"s_cbranch_scc0", [SCC], [4, 4, 4, 4, 4, 4, 33]>;
def S_CBRANCH_SCC1 : Branch<"s_cbranch_scc1", [SCC], [5, 5, 5, 5, 5, 5, 34]>;
def S_CBRANCH_VCCZ : Branch<"s_cbranch_vccz", [VCC], [6, 6, 6, 6, 6, 6, 35]>;
def S_CBRANCH_VCCNZ : Branch<"s_cbranch_vccnz", [VCC], [7, 7, 7, 7, 7, 7, 36]>;
def S_CBRANCH_EXECZ : Branch<"s_cbranch_execz", [EXEC], [8, 8, 8, 8, 8, 8, 37]>;
def S_CBRANCH_EXECNZ : Branch<"s_cbranch_execnz", [EXEC], [9, 9, 9, 9, 9, 9, 38]>;

def S_ENDPGM : BareSOPP<"s_endpgm", [1, 1, 1, 1, 1, 1, 48]>;
def S_CODE_END : BareSOPP<"s_code_end", [__, __, __, __, __, 31, 31]>;
def S_BARRIER : BareSOPP<"s_barrier", [10, 10, 10, 10, 10, 10, 61]>;
def S_WAKEUP : BareSOPP<"s_wakeup", [__, 3, 3, 3, 3, 3, 52]>;
def S_ICACHE_INV : BareSOPP<"s_icache_inv", [19, 19, 19, 19, 19, 19, 60]>;
def S_WAIT_IDLE : BareSOPP<"s_wait_idle", [__, __, __, __, __, 34, 10]>;

def S_WAITCNT : SOPP<"s_waitcnt", WaitCounts, [12, 12, 12, 12, 12, 12, 9]>;
def S_WAITCNT_DEPCTR : SOPP<"s_waitcnt_depctr", DependencyCounts, [__, __, __, __, __, 35, 8]>;
def S_DELAY_ALU : SOPP<"s_delay_alu", Delays, [__, __, __, __, __, __, 7]>;
def S_NOP : SOPP<"s_nop", Decimal, [0, 0, 0, 0, 0, 0, 0]>;
def S_SLEEP : SOPP<"s_sleep", Decimal, [14, 14, 14, 14, 14, 14, 3]>;
def S_SETHALT : SOPP<"s_sethalt", Decimal, [13, 13, 13, 13, 13, 13, 2]>;
def S_SETPRIO : SOPP<"s_setprio", Decimal, [15, 15, 15, 15, 15, 15, 53]>;
def S_TRAP : SOPP<"s_trap", Decimal, [18, 18, 18, 18, 18, 18, 16]>;
def S_INCPERFLEVEL : SOPP<"s_incperflevel", Decimal, [20, 20, 20, 20, 20, 20, 56]>;
def S_DECPERFLEVEL : SOPP<"s_decperflevel", Decimal, [21, 21, 21, 21, 21, 21, 57]>;
def S_DENORM_MODE : SOPP<"s_denorm_mode", Decimal, [__, __, __, __, __, 37, 18]>;
def S_ROUND_MODE : SOPP<"s_round_mode", Hex, [__, __, __, __, __, 36, 17]>;
def S_CLAUSE : SOPP<"s_clause", Hex, [__, __, __, __, __, 33, 5]>;
def S_INST_PREFETCH : SOPP<"s_inst_prefetch", Hex, [__, __, __, __, __, 32, 4],
  [Gfx11<"s_set_inst_prefetch_distance">]>;

let Uses = [M0], Special = "message" in {
  def S_SENDMSG : SOPP<"s_sendmsg", Message, [16, 16, 16, 16, 16, 16, 54]>;
  def S_SENDMSGHALT : SOPP<"s_sendmsghalt", Message, [17, 17, 17, 17, 17, 17, 55]>;
  def S_TTRACEDATA : BareSOPP<"s_ttracedata", [22, 22, 22, 22, 22, 22, 58]>;
}

// While it is on, an index in M0 is added to the chosen operands of vector instructions.
def S_SET_GPR_IDX_OFF : BareSOPP<"s_set_gpr_idx_off", [__, 28, 28, 28, 28, __, __]>;
let Uses = [M0], Defs = [M0] in {
  def S_SET_GPR_IDX_ON : Pseudo<"s_set_gpr_idx_on", [__, 17, 17, 17, 17, __, __], SOPCFormat, (outs),
    (ins SSrc_i32:$src0, IndexedOperands:$src1), "$src0, $src1"> { let Special = "indexed"; }
  def S_SET_GPR_IDX_IDX : Pseudo<"s_set_gpr_idx_idx", [__, 50, 50, 50, 50, __, __], SOP1Format, (outs),
    (ins SSrc_i32:$src0), "$src0">;
  def S_SET_GPR_IDX_MODE : SOPP<"s_set_gpr_idx_mode", IndexedOperands, [__, 29, 29, 29, 29, __, __]>;
}
