// Scalar ALU instructions and control flow.

class ScalarRun<ValueType type> : RunOf<"SReg", type.Size>;

class ScalarSource<ValueType type> {
  Source Any = !cast<Source>("SSrc_" # !cast<string>(type));
}

class SOP1<string mnemonic, ValueType result, ValueType source, Numbers opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, SOP1Format, (outs ScalarRun<result>.Class:$sdst), (ins ScalarSource<source>.Any:$src0),
             "$sdst, $src0", renames> {
  let ResultType = result;
}

// It may keep part or all of what its result's register held.
class SOP1Update<string mnemonic, ValueType result, ValueType source, Numbers opcodes>
    : SOP1<mnemonic, result, source, opcodes> {
  let InOperandList = (ins ScalarSource<source>.Any:$src0, ScalarRun<result>.Class:$old);
  let Constraints = "$old = $sdst";
}

def S_MOV_B32 : SOP1<"s_mov_b32", i32, i32, Opcode<3, gfx8=0, gfx10=3, gfx11=0>>;
def S_BREV_B32 : SOP1<"s_brev_b32", i32, i32, Opcode<11, gfx8=8, gfx10=11, gfx11=4>>;
def S_SEXT_I32_I8 : SOP1<"s_sext_i32_i8", i32, i32, Opcode<25, gfx8=22, gfx10=25, gfx11=14>>;
def S_SEXT_I32_I16 : SOP1<"s_sext_i32_i16", i32, i32, Opcode<26, gfx8=23, gfx10=26, gfx11=15>>;
def S_FF0_I32_B32 : SOP1<"s_ff0_i32_b32", i32, i32, Opcode<17, gfx8=14, gfx10=17, gfx11=Gone>>;
def S_FF1_I32_B32 : SOP1<"s_ff1_i32_b32", i32, i32, Opcode<19, gfx8=16, gfx10=19, gfx11=8>, [Gfx11<"s_ctz_i32_b32">]>;
def S_FLBIT_I32_B32 : SOP1<"s_flbit_i32_b32", i32, i32, Opcode<21, gfx8=18, gfx10=21, gfx11=10>, [Gfx11<"s_clz_i32_u32">]>;
def S_FLBIT_I32 : SOP1<"s_flbit_i32", i32, i32, Opcode<23, gfx8=20, gfx10=23, gfx11=12>, [Gfx11<"s_cls_i32">]>;
def S_MOV_B64 : SOP1<"s_mov_b64", i64, i64, Opcode<4, gfx8=1, gfx10=4, gfx11=1>>;
def S_BREV_B64 : SOP1<"s_brev_b64", i64, i64, Opcode<12, gfx8=9, gfx10=12, gfx11=5>>;
def S_FF0_I32_B64 : SOP1<"s_ff0_i32_b64", i32, i64, Opcode<18, gfx8=15, gfx10=18, gfx11=Gone>>;
def S_FF1_I32_B64 : SOP1<"s_ff1_i32_b64", i32, i64, Opcode<20, gfx8=17, gfx10=20, gfx11=9>, [Gfx11<"s_ctz_i32_b64">]>;
def S_FLBIT_I32_B64 : SOP1<"s_flbit_i32_b64", i32, i64, Opcode<22, gfx8=19, gfx10=22, gfx11=11>, [Gfx11<"s_clz_i32_u64">]>;
def S_FLBIT_I32_I64 : SOP1<"s_flbit_i32_i64", i32, i64, Opcode<24, gfx8=21, gfx10=24, gfx11=13>, [Gfx11<"s_cls_i32_i64">]>;
def S_BITREPLICATE_B64_B32 : SOP1<"s_bitreplicate_b64_b32", i64, i32, Opcode<gfx9=55, gfx10=59, gfx11=20>>;
def S_BITSET0_B32 : SOP1Update<"s_bitset0_b32", i32, i32, Opcode<27, gfx8=24, gfx10=27, gfx11=16>>;
def S_BITSET1_B32 : SOP1Update<"s_bitset1_b32", i32, i32, Opcode<29, gfx8=26, gfx10=29, gfx11=18>>;
def S_BITSET0_B64 : SOP1Update<"s_bitset0_b64", i64, i32, Opcode<28, gfx8=25, gfx10=28, gfx11=17>>;
def S_BITSET1_B64 : SOP1Update<"s_bitset1_b64", i64, i32, Opcode<30, gfx8=27, gfx10=30, gfx11=19>>;

let Uses = [SCC] in {
  def S_CMOV_B32 : SOP1Update<"s_cmov_b32", i32, i32, Opcode<5, gfx8=2, gfx10=5, gfx11=2>>;
  def S_CMOV_B64 : SOP1Update<"s_cmov_b64", i64, i64, Opcode<6, gfx8=3, gfx10=6, gfx11=3>>;
}

let Defs = [SCC] in {
  def S_NOT_B32 : SOP1<"s_not_b32", i32, i32, Opcode<7, gfx8=4, gfx10=7, gfx11=30>>;
  def S_WQM_B32 : SOP1<"s_wqm_b32", i32, i32, Opcode<9, gfx8=6, gfx10=9, gfx11=28>>;
  def S_QUADMASK_B32 : SOP1<"s_quadmask_b32", i32, i32, Opcode<44, gfx8=40, gfx10=44, gfx11=26>>;
  def S_ABS_I32 : SOP1<"s_abs_i32", i32, i32, Opcode<52, gfx8=48, gfx10=52, gfx11=21>>;
  def S_BCNT0_I32_B32 : SOP1<"s_bcnt0_i32_b32", i32, i32, Opcode<13, gfx8=10, gfx10=13, gfx11=22>>;
  def S_BCNT1_I32_B32 : SOP1<"s_bcnt1_i32_b32", i32, i32, Opcode<15, gfx8=12, gfx10=15, gfx11=24>>;
  def S_NOT_B64 : SOP1<"s_not_b64", i64, i64, Opcode<8, gfx8=5, gfx10=8, gfx11=31>>;
  def S_WQM_B64 : SOP1<"s_wqm_b64", i64, i64, Opcode<10, gfx8=7, gfx10=10, gfx11=29>>;
  def S_QUADMASK_B64 : SOP1<"s_quadmask_b64", i64, i64, Opcode<45, gfx8=41, gfx10=45, gfx11=27>>;
  def S_BCNT0_I32_B64 : SOP1<"s_bcnt0_i32_b64", i32, i64, Opcode<14, gfx8=11, gfx10=14, gfx11=23>>;
  def S_BCNT1_I32_B64 : SOP1<"s_bcnt1_i32_b64", i32, i64, Opcode<16, gfx8=13, gfx10=16, gfx11=25>>;
}

let Uses = [EXEC], Defs = [EXEC, SCC] in {
  def S_AND_SAVEEXEC_B32 : SOP1<"s_and_saveexec_b32", i32, i32, Opcode<gfx10=60, gfx11=32>>;
  def S_OR_SAVEEXEC_B32 : SOP1<"s_or_saveexec_b32", i32, i32, Opcode<gfx10=61, gfx11=34>>;
  def S_XOR_SAVEEXEC_B32 : SOP1<"s_xor_saveexec_b32", i32, i32, Opcode<gfx10=62, gfx11=36>>;
  def S_ANDN2_SAVEEXEC_B32 : SOP1<"s_andn2_saveexec_b32", i32, i32, Opcode<gfx10=63, gfx11=48>,
    [Gfx11<"s_and_not1_saveexec_b32">]>;
  def S_ORN2_SAVEEXEC_B32 : SOP1<"s_orn2_saveexec_b32", i32, i32, Opcode<gfx10=64, gfx11=50>,
    [Gfx11<"s_or_not1_saveexec_b32">]>;
  def S_NAND_SAVEEXEC_B32 : SOP1<"s_nand_saveexec_b32", i32, i32, Opcode<gfx10=65, gfx11=38>>;
  def S_NOR_SAVEEXEC_B32 : SOP1<"s_nor_saveexec_b32", i32, i32, Opcode<gfx10=66, gfx11=40>>;
  def S_XNOR_SAVEEXEC_B32 : SOP1<"s_xnor_saveexec_b32", i32, i32, Opcode<gfx10=67, gfx11=42>>;
  def S_ANDN1_SAVEEXEC_B32 : SOP1<"s_andn1_saveexec_b32", i32, i32, Opcode<gfx10=68, gfx11=44>,
    [Gfx11<"s_and_not0_saveexec_b32">]>;
  def S_ORN1_SAVEEXEC_B32 : SOP1<"s_orn1_saveexec_b32", i32, i32, Opcode<gfx10=69, gfx11=46>,
    [Gfx11<"s_or_not0_saveexec_b32">]>;
  def S_ANDN1_WREXEC_B32 : SOP1<"s_andn1_wrexec_b32", i32, i32, Opcode<gfx10=70, gfx11=52>,
    [Gfx11<"s_and_not0_wrexec_b32">]>;
  def S_ANDN2_WREXEC_B32 : SOP1<"s_andn2_wrexec_b32", i32, i32, Opcode<gfx10=71, gfx11=54>,
    [Gfx11<"s_and_not1_wrexec_b32">]>;
  def S_AND_SAVEEXEC_B64 : SOP1<"s_and_saveexec_b64", i64, i64, Opcode<36, gfx8=32, gfx10=36, gfx11=33>>;
  def S_OR_SAVEEXEC_B64 : SOP1<"s_or_saveexec_b64", i64, i64, Opcode<37, gfx8=33, gfx10=37, gfx11=35>>;
  def S_XOR_SAVEEXEC_B64 : SOP1<"s_xor_saveexec_b64", i64, i64, Opcode<38, gfx8=34, gfx10=38, gfx11=37>>;
  def S_ANDN2_SAVEEXEC_B64 : SOP1<"s_andn2_saveexec_b64", i64, i64, Opcode<39, gfx8=35, gfx10=39, gfx11=49>,
    [Gfx11<"s_and_not1_saveexec_b64">]>;
  def S_ORN2_SAVEEXEC_B64 : SOP1<"s_orn2_saveexec_b64", i64, i64, Opcode<40, gfx8=36, gfx10=40, gfx11=51>,
    [Gfx11<"s_or_not1_saveexec_b64">]>;
  def S_NAND_SAVEEXEC_B64 : SOP1<"s_nand_saveexec_b64", i64, i64, Opcode<41, gfx8=37, gfx10=41, gfx11=39>>;
  def S_NOR_SAVEEXEC_B64 : SOP1<"s_nor_saveexec_b64", i64, i64, Opcode<42, gfx8=38, gfx10=42, gfx11=41>>;
  def S_XNOR_SAVEEXEC_B64 : SOP1<"s_xnor_saveexec_b64", i64, i64, Opcode<43, gfx8=39, gfx10=43>>;
  def S_ANDN1_SAVEEXEC_B64 : SOP1<"s_andn1_saveexec_b64", i64, i64, Opcode<gfx9=51, gfx10=55, gfx11=45>,
    [Gfx11<"s_and_not0_saveexec_b64">]>;
  def S_ORN1_SAVEEXEC_B64 : SOP1<"s_orn1_saveexec_b64", i64, i64, Opcode<gfx9=52, gfx10=56, gfx11=47>,
    [Gfx11<"s_or_not0_saveexec_b64">]>;
  def S_ANDN1_WREXEC_B64 : SOP1<"s_andn1_wrexec_b64", i64, i64, Opcode<gfx9=53, gfx10=57, gfx11=53>,
    [Gfx11<"s_and_not0_wrexec_b64">]>;
  def S_ANDN2_WREXEC_B64 : SOP1<"s_andn2_wrexec_b64", i64, i64, Opcode<gfx9=54, gfx10=58, gfx11=55>,
    [Gfx11<"s_and_not1_wrexec_b64">]>;
}

// M0 is added to the number of the source or of the result.
class SOP1Indexed<string mnemonic, ValueType type, Numbers opcodes> : SOP1<mnemonic, type, type, opcodes> {
  let InOperandList = (ins ScalarRun<type>.Class:$src0);
  let Uses = [M0];
  let Special = "indexed";
}

def S_MOVRELS_B32 : SOP1Indexed<"s_movrels_b32", i32, Opcode<46, gfx8=42, gfx10=46, gfx11=64>>;
def S_MOVRELS_B64 : SOP1Indexed<"s_movrels_b64", i64, Opcode<47, gfx8=43, gfx10=47, gfx11=65>>;
let Uses = [M0], Special = "indexed" in {
  def S_MOVRELD_B32 : SOP1<"s_movreld_b32", i32, i32, Opcode<48, gfx8=44, gfx10=48, gfx11=66>>;
  def S_MOVRELD_B64 : SOP1<"s_movreld_b64", i64, i64, Opcode<49, gfx8=45, gfx10=49, gfx11=67>>;
}

def S_GETPC_B64 : Pseudo<"s_getpc_b64", Opcode<31, gfx8=28, gfx10=31, gfx11=71>, SOP1Format,
  (outs SReg_64:$sdst), (ins), "$sdst">;
let isBranch = true in {
  def S_SETPC_B64 : Pseudo<"s_setpc_b64", Opcode<32, gfx8=29, gfx10=32, gfx11=72>, SOP1Format,
    (outs), (ins SReg_64:$src0), "$src0">;
  def S_SWAPPC_B64 : SOP1<"s_swappc_b64", i64, i64, Opcode<33, gfx8=30, gfx10=33, gfx11=73>>;
}

foreach size = [32, 64] in
  def S_SENDMSG_RTN_B#size : Pseudo<"s_sendmsg_rtn_b" # size, Opcode<gfx11=!if(!eq(size, 32), 76, 77)>,
    SOP1Format, (outs RunOf<"SReg", size>.Class:$sdst), (ins Message:$src0), "$sdst, $src0"> { let Special = "message"; }

class SOP2<string mnemonic, ValueType result, ValueType a, ValueType b, Numbers opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, SOP2Format, (outs ScalarRun<result>.Class:$sdst),
             (ins ScalarSource<a>.Any:$src0, ScalarSource<b>.Any:$src1), "$sdst, $src0, $src1", renames> {
  let ResultType = result;
}

def S_MUL_I32 : SOP2<"s_mul_i32", i32, i32, i32, Opcode<38, gfx8=36, gfx10=38, gfx11=44>>;
def S_MUL_HI_U32 : SOP2<"s_mul_hi_u32", i32, i32, i32, Opcode<gfx9=44, gfx10=53, gfx11=45>>;
def S_MUL_HI_I32 : SOP2<"s_mul_hi_i32", i32, i32, i32, Opcode<gfx9=45, gfx10=54, gfx11=46>>;
def S_BFM_B32 : SOP2<"s_bfm_b32", i32, i32, i32, Opcode<36, gfx8=34, gfx10=36, gfx11=42>>;
def S_PACK_LL_B32_B16 : SOP2<"s_pack_ll_b32_b16", i32, i32, i32, Opcode<gfx9=50>>;
def S_PACK_LH_B32_B16 : SOP2<"s_pack_lh_b32_b16", i32, i32, i32, Opcode<gfx9=51>>;
def S_PACK_HL_B32_B16 : SOP2<"s_pack_hl_b32_b16", i32, i32, i32, Opcode<gfx11=53>>;
def S_PACK_HH_B32_B16 : SOP2<"s_pack_hh_b32_b16", i32, i32, i32, Opcode<gfx9=52>>;
def S_BFM_B64 : SOP2<"s_bfm_b64", i64, i32, i32, Opcode<37, gfx8=35, gfx10=37, gfx11=43>>;
def S_ADD_U64 : SOP2<"s_add_nc_u64", i64, i64, i64, Opcode<gfx12=83>>;
def S_SUB_U64 : SOP2<"s_sub_nc_u64", i64, i64, i64, Opcode<gfx12=84>>;
def S_MUL_U64 : SOP2<"s_mul_u64", i64, i64, i64, Opcode<gfx12=85>>;

let Uses = [SCC] in {
  def S_CSELECT_B32 : SOP2<"s_cselect_b32", i32, i32, i32, Opcode<10, gfx11=48>>;
  def S_CSELECT_B64 : SOP2<"s_cselect_b64", i64, i64, i64, Opcode<11, gfx11=49>>;
}

let Uses = [SCC], Defs = [SCC] in {
  def S_ADDC_U32 : SOP2<"s_addc_u32", i32, i32, i32, Opcode<4>, [Gfx12<"s_add_co_ci_u32">]>;
  def S_SUBB_U32 : SOP2<"s_subb_u32", i32, i32, i32, Opcode<5>, [Gfx12<"s_sub_co_ci_u32">]>;
}

let Defs = [SCC] in {
  def S_ADD_U32 : SOP2<"s_add_u32", i32, i32, i32, Opcode<0>, [Gfx12<"s_add_co_u32">]>;
  def S_SUB_U32 : SOP2<"s_sub_u32", i32, i32, i32, Opcode<1>, [Gfx12<"s_sub_co_u32">]>;
  def S_ADD_I32 : SOP2<"s_add_i32", i32, i32, i32, Opcode<2>, [Gfx12<"s_add_co_i32">]>;
  def S_SUB_I32 : SOP2<"s_sub_i32", i32, i32, i32, Opcode<3>, [Gfx12<"s_sub_co_i32">]>;
  def S_ABSDIFF_I32 : SOP2<"s_absdiff_i32", i32, i32, i32, Opcode<44, gfx8=42, gfx10=44, gfx11=6>>;
  def S_MIN_I32 : SOP2<"s_min_i32", i32, i32, i32, Opcode<6, gfx11=18>>;
  def S_MIN_U32 : SOP2<"s_min_u32", i32, i32, i32, Opcode<7, gfx11=19>>;
  def S_MAX_I32 : SOP2<"s_max_i32", i32, i32, i32, Opcode<8, gfx11=20>>;
  def S_MAX_U32 : SOP2<"s_max_u32", i32, i32, i32, Opcode<9, gfx11=21>>;
  def S_LSHL1_ADD_U32 : SOP2<"s_lshl1_add_u32", i32, i32, i32, Opcode<gfx9=46, gfx11=14>>;
  def S_LSHL2_ADD_U32 : SOP2<"s_lshl2_add_u32", i32, i32, i32, Opcode<gfx9=47, gfx11=15>>;
  def S_LSHL3_ADD_U32 : SOP2<"s_lshl3_add_u32", i32, i32, i32, Opcode<gfx9=48, gfx11=16>>;
  def S_LSHL4_ADD_U32 : SOP2<"s_lshl4_add_u32", i32, i32, i32, Opcode<gfx9=49, gfx11=17>>;

  def S_AND_B32 : SOP2<"s_and_b32", i32, i32, i32, Opcode<14, gfx8=12, gfx10=14, gfx11=22>>;
  def S_OR_B32 : SOP2<"s_or_b32", i32, i32, i32, Opcode<16, gfx8=14, gfx10=16, gfx11=24>>;
  def S_XOR_B32 : SOP2<"s_xor_b32", i32, i32, i32, Opcode<18, gfx8=16, gfx10=18, gfx11=26>>;
  def S_ANDN2_B32 : SOP2<"s_andn2_b32", i32, i32, i32, Opcode<20, gfx8=18, gfx10=20, gfx11=34>, [Gfx11<"s_and_not1_b32">]>;
  def S_ORN2_B32 : SOP2<"s_orn2_b32", i32, i32, i32, Opcode<22, gfx8=20, gfx10=22, gfx11=36>, [Gfx11<"s_or_not1_b32">]>;
  def S_NAND_B32 : SOP2<"s_nand_b32", i32, i32, i32, Opcode<24, gfx8=22, gfx10=24, gfx11=28>>;
  def S_NOR_B32 : SOP2<"s_nor_b32", i32, i32, i32, Opcode<26, gfx8=24, gfx10=26, gfx11=30>>;
  def S_XNOR_B32 : SOP2<"s_xnor_b32", i32, i32, i32, Opcode<28, gfx8=26, gfx10=28, gfx11=32>>;
  def S_AND_B64 : SOP2<"s_and_b64", i64, i64, i64, Opcode<15, gfx8=13, gfx10=15, gfx11=23>>;
  def S_OR_B64 : SOP2<"s_or_b64", i64, i64, i64, Opcode<17, gfx8=15, gfx10=17, gfx11=25>>;
  def S_XOR_B64 : SOP2<"s_xor_b64", i64, i64, i64, Opcode<19, gfx8=17, gfx10=19, gfx11=27>>;
  def S_ANDN2_B64 : SOP2<"s_andn2_b64", i64, i64, i64, Opcode<21, gfx8=19, gfx10=21, gfx11=35>, [Gfx11<"s_and_not1_b64">]>;
  def S_ORN2_B64 : SOP2<"s_orn2_b64", i64, i64, i64, Opcode<23, gfx8=21, gfx10=23, gfx11=37>, [Gfx11<"s_or_not1_b64">]>;
  def S_NAND_B64 : SOP2<"s_nand_b64", i64, i64, i64, Opcode<25, gfx8=23, gfx10=25, gfx11=29>>;
  def S_NOR_B64 : SOP2<"s_nor_b64", i64, i64, i64, Opcode<27, gfx8=25, gfx10=27, gfx11=31>>;
  def S_XNOR_B64 : SOP2<"s_xnor_b64", i64, i64, i64, Opcode<29, gfx8=27, gfx10=29, gfx11=33>>;

  def S_LSHL_B32 : SOP2<"s_lshl_b32", i32, i32, i32, Opcode<30, gfx8=28, gfx10=30, gfx11=8>>;
  def S_LSHR_B32 : SOP2<"s_lshr_b32", i32, i32, i32, Opcode<32, gfx8=30, gfx10=32, gfx11=10>>;
  def S_ASHR_I32 : SOP2<"s_ashr_i32", i32, i32, i32, Opcode<34, gfx8=32, gfx10=34, gfx11=12>>;
  def S_BFE_U32 : SOP2<"s_bfe_u32", i32, i32, i32, Opcode<39, gfx8=37, gfx10=39, gfx11=38>>;
  def S_BFE_I32 : SOP2<"s_bfe_i32", i32, i32, i32, Opcode<40, gfx8=38, gfx10=40, gfx11=39>>;
  def S_LSHL_B64 : SOP2<"s_lshl_b64", i64, i64, i32, Opcode<31, gfx8=29, gfx10=31, gfx11=9>>;
  def S_LSHR_B64 : SOP2<"s_lshr_b64", i64, i64, i32, Opcode<33, gfx8=31, gfx10=33, gfx11=11>>;
  def S_ASHR_I64 : SOP2<"s_ashr_i64", i64, i64, i32, Opcode<35, gfx8=33, gfx10=35, gfx11=13>>;
  def S_BFE_U64 : SOP2<"s_bfe_u64", i64, i64, i32, Opcode<41, gfx8=39, gfx10=41, gfx11=40>>;
  def S_BFE_I64 : SOP2<"s_bfe_i64", i64, i64, i32, Opcode<42, gfx8=40, gfx10=42, gfx11=41>>;
}

class SOPC<string mnemonic, ValueType a, ValueType b, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, SOPCFormat, (outs), (ins ScalarSource<a>.Any:$src0, ScalarSource<b>.Any:$src1),
             "$src0, $src1"> {
  let Defs = [SCC];
}

def S_CMP_EQ_I32 : SOPC<"s_cmp_eq_i32", i32, i32, Opcode<0>>;
def S_CMP_LG_I32 : SOPC<"s_cmp_lg_i32", i32, i32, Opcode<1>>;
def S_CMP_GT_I32 : SOPC<"s_cmp_gt_i32", i32, i32, Opcode<2>>;
def S_CMP_GE_I32 : SOPC<"s_cmp_ge_i32", i32, i32, Opcode<3>>;
def S_CMP_LT_I32 : SOPC<"s_cmp_lt_i32", i32, i32, Opcode<4>>;
def S_CMP_LE_I32 : SOPC<"s_cmp_le_i32", i32, i32, Opcode<5>>;
def S_CMP_EQ_U32 : SOPC<"s_cmp_eq_u32", i32, i32, Opcode<6>>;
def S_CMP_LG_U32 : SOPC<"s_cmp_lg_u32", i32, i32, Opcode<7>>;
def S_CMP_GT_U32 : SOPC<"s_cmp_gt_u32", i32, i32, Opcode<8>>;
def S_CMP_GE_U32 : SOPC<"s_cmp_ge_u32", i32, i32, Opcode<9>>;
def S_CMP_LT_U32 : SOPC<"s_cmp_lt_u32", i32, i32, Opcode<10>>;
def S_CMP_LE_U32 : SOPC<"s_cmp_le_u32", i32, i32, Opcode<11>>;
def S_BITCMP0_B32 : SOPC<"s_bitcmp0_b32", i32, i32, Opcode<12>>;
def S_BITCMP1_B32 : SOPC<"s_bitcmp1_b32", i32, i32, Opcode<13>>;
def S_CMP_EQ_U64 : SOPC<"s_cmp_eq_u64", i64, i64, Opcode<gfx8=18, gfx11=16>>;
def S_CMP_LG_U64 : SOPC<"s_cmp_lg_u64", i64, i64, Opcode<gfx8=19, gfx11=17>>;
def S_BITCMP0_B64 : SOPC<"s_bitcmp0_b64", i64, i32, Opcode<14>>;
def S_BITCMP1_B64 : SOPC<"s_bitcmp1_b64", i64, i32, Opcode<15>>;

// SOPK: a register and 16 bits, which the _i32 instructions sign-extend.

class SOPKWrite<string mnemonic, Immediate constant, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, SOPKFormat, (outs SReg_32:$sdst), (ins constant:$simm16), "$sdst, $simm16">;

class SOPKUpdate<string mnemonic, Numbers opcodes, list<Since> renames = []> : SOPKWrite<mnemonic, Hex, opcodes> {
  let Renames = renames;
  let InOperandList = (ins SReg_32:$src0, Hex:$simm16);
  let Constraints = "$src0 = $sdst";
}

class SOPKRead<string mnemonic, Numbers opcodes, RegisterRun source = SReg_32>
    : Pseudo<mnemonic, opcodes, SOPKReadFormat, (outs), (ins source:$src0, Hex:$simm16), "$src0, $simm16">;

def S_MOVK_I32 : SOPKWrite<"s_movk_i32", Hex, Opcode<0>>;
def S_CMOVK_I32 : SOPKUpdate<"s_cmovk_i32", Opcode<2, gfx8=1, gfx10=2>> { let Uses = [SCC]; }
def S_ADDK_I32 : SOPKUpdate<"s_addk_i32", Opcode<15, gfx8=14, gfx10=15>, [Gfx12<"s_addk_co_i32">]> { let Defs = [SCC]; }
def S_MULK_I32 : SOPKUpdate<"s_mulk_i32", Opcode<16, gfx8=15, gfx10=16>>;

let Defs = [SCC] in {
  def S_CMPK_EQ_I32 : SOPKRead<"s_cmpk_eq_i32", Opcode<3, gfx8=2, gfx10=3, gfx12=Gone>>;
  def S_CMPK_LG_I32 : SOPKRead<"s_cmpk_lg_i32", Opcode<4, gfx8=3, gfx10=4, gfx12=Gone>>;
  def S_CMPK_GT_I32 : SOPKRead<"s_cmpk_gt_i32", Opcode<5, gfx8=4, gfx10=5, gfx12=Gone>>;
  def S_CMPK_GE_I32 : SOPKRead<"s_cmpk_ge_i32", Opcode<6, gfx8=5, gfx10=6, gfx12=Gone>>;
  def S_CMPK_LT_I32 : SOPKRead<"s_cmpk_lt_i32", Opcode<7, gfx8=6, gfx10=7, gfx12=Gone>>;
  def S_CMPK_LE_I32 : SOPKRead<"s_cmpk_le_i32", Opcode<8, gfx8=7, gfx10=8, gfx12=Gone>>;
  def S_CMPK_EQ_U32 : SOPKRead<"s_cmpk_eq_u32", Opcode<9, gfx8=8, gfx10=9, gfx12=Gone>>;
  def S_CMPK_LG_U32 : SOPKRead<"s_cmpk_lg_u32", Opcode<10, gfx8=9, gfx10=10, gfx12=Gone>>;
  def S_CMPK_GT_U32 : SOPKRead<"s_cmpk_gt_u32", Opcode<11, gfx8=10, gfx10=11, gfx12=Gone>>;
  def S_CMPK_GE_U32 : SOPKRead<"s_cmpk_ge_u32", Opcode<12, gfx8=11, gfx10=12, gfx12=Gone>>;
  def S_CMPK_LT_U32 : SOPKRead<"s_cmpk_lt_u32", Opcode<13, gfx8=12, gfx10=13, gfx12=Gone>>;
  def S_CMPK_LE_U32 : SOPKRead<"s_cmpk_le_u32", Opcode<14, gfx8=13, gfx10=14, gfx12=Gone>>;
}

def S_WAITCNT_VSCNT : SOPKRead<"s_waitcnt_vscnt", Opcode<gfx10=23, gfx11=24, gfx12=Gone>, SCount_32>;
def S_WAITCNT_VMCNT : SOPKRead<"s_waitcnt_vmcnt", Opcode<gfx10=24, gfx11=25, gfx12=Gone>, SCount_32>;
def S_WAITCNT_EXPCNT : SOPKRead<"s_waitcnt_expcnt", Opcode<gfx10=25, gfx11=26, gfx12=Gone>, SCount_32>;
def S_WAITCNT_LGKMCNT : SOPKRead<"s_waitcnt_lgkmcnt", Opcode<gfx10=26, gfx11=27, gfx12=Gone>, SCount_32>;

def S_GETREG_B32 : SOPKWrite<"s_getreg_b32", HardwareRegister, Opcode<18, gfx8=17, gfx10=18, gfx11=17>>;
def S_SETREG_B32 : Pseudo<"s_setreg_b32", Opcode<19, gfx8=18, gfx10=19, gfx11=18>, SOPKReadFormat, (outs),
  (ins HardwareRegister:$simm16, SReg_32:$src0), "$simm16, $src0">;
def S_SETREG_IMM32_B32 : Pseudo<"s_setreg_imm32_b32", Opcode<21, gfx8=20, gfx10=21, gfx11=19>, SOPKFormat, (outs),
  (ins HardwareRegister:$simm16, Literal_i32:$imm), "$simm16, $imm">;
def S_CALL_B64 : Pseudo<"s_call_b64", Opcode<gfx9=21, gfx10=22, gfx11=20>, SOPKFormat, (outs SReg_64:$sdst),
  (ins BranchTarget:$simm16), "$sdst, $simm16"> { let isBranch = true; }

// SOPP: 16 bits at most.

class SOPP<string mnemonic, Immediate constant, Numbers opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, SOPPFormat, (outs), (ins constant:$simm16), "$simm16", renames>;

class BareSOPP<string mnemonic, Numbers opcodes> : Pseudo<mnemonic, opcodes, SOPPFormat, (outs), (ins), "">;

class Branch<string mnemonic, list<Register> condition, Numbers opcodes> : SOPP<mnemonic, BranchTarget, opcodes> {
  let Uses = condition;
  let isBranch = true;
}

def S_BRANCH : Branch<"s_branch", [], Opcode<2, gfx11=32>>;
def S_CBRANCH_SCC0 : Branch<"s_cbranch_scc0", [SCC], Opcode<4, gfx11=33>>;
def S_CBRANCH_SCC1 : Branch<"s_cbranch_scc1", [SCC], Opcode<5, gfx11=34>>;
def S_CBRANCH_VCCZ : Branch<"s_cbranch_vccz", [VCC], Opcode<6, gfx11=35>>;
def S_CBRANCH_VCCNZ : Branch<"s_cbranch_vccnz", [VCC], Opcode<7, gfx11=36>>;
def S_CBRANCH_EXECZ : Branch<"s_cbranch_execz", [EXEC], Opcode<8, gfx11=37>>;
def S_CBRANCH_EXECNZ : Branch<"s_cbranch_execnz", [EXEC], Opcode<9, gfx11=38>>;

def S_ENDPGM : BareSOPP<"s_endpgm", Opcode<1, gfx11=48>>;
def S_CODE_END : BareSOPP<"s_code_end", Opcode<gfx10=31>>;
def S_BARRIER : BareSOPP<"s_barrier", Opcode<10, gfx11=61, gfx12=Gone>>;
def S_WAKEUP : BareSOPP<"s_wakeup", Opcode<gfx8=3, gfx11=52>>;
def S_ICACHE_INV : BareSOPP<"s_icache_inv", Opcode<19, gfx11=60>>;
def S_WAIT_IDLE : BareSOPP<"s_wait_idle", Opcode<gfx10=34, gfx11=10>>;

def S_WAITCNT : SOPP<"s_waitcnt", WaitCounts, Opcode<12, gfx11=9>>;
def S_WAITCNT_DEPCTR : SOPP<"s_waitcnt_depctr", DependencyCounts, Opcode<gfx10=35, gfx11=8>, [Gfx12<"s_wait_alu">]>;
def S_DELAY_ALU : SOPP<"s_delay_alu", Delays, Opcode<gfx11=7>>;
def S_NOP : SOPP<"s_nop", Decimal, Opcode<0>>;
def S_SLEEP : SOPP<"s_sleep", Decimal, Opcode<14, gfx11=3>>;
def S_TTRACEDATA_IMM : SOPP<"s_ttracedata_imm", Hex, Opcode<gfx10=40, gfx11=59>>;
def S_SETHALT : SOPP<"s_sethalt", Decimal, Opcode<13, gfx11=2>>;
def S_SETPRIO : SOPP<"s_setprio", Decimal, Opcode<15, gfx11=53>>;
def S_TRAP : SOPP<"s_trap", Decimal, Opcode<18, gfx11=16>>;
def S_INCPERFLEVEL : SOPP<"s_incperflevel", Decimal, Opcode<20, gfx11=56>>;
def S_DECPERFLEVEL : SOPP<"s_decperflevel", Decimal, Opcode<21, gfx11=57>>;
def S_DENORM_MODE : SOPP<"s_denorm_mode", Decimal, Opcode<gfx10=37, gfx11=18>>;
def S_ROUND_MODE : SOPP<"s_round_mode", Hex, Opcode<gfx10=36, gfx11=17>>;
def S_CLAUSE : SOPP<"s_clause", Hex, Opcode<gfx10=33, gfx11=5>>;
def S_INST_PREFETCH : SOPP<"s_inst_prefetch", Hex, Opcode<gfx10=32, gfx11=4, gfx12=Gone>, [Gfx11<"s_set_inst_prefetch_distance">]>;

// A wait for one counter, or for two: dscnt is then in the low byte.
def S_WAIT_LOADCNT : SOPP<"s_wait_loadcnt", Hex, Opcode<gfx12=64>>;
def S_WAIT_STORECNT : SOPP<"s_wait_storecnt", Hex, Opcode<gfx12=65>>;
def S_WAIT_SAMPLECNT : SOPP<"s_wait_samplecnt", Hex, Opcode<gfx12=66>>;
def S_WAIT_BVHCNT : SOPP<"s_wait_bvhcnt", Hex, Opcode<gfx12=67>>;
def S_WAIT_EXPCNT : SOPP<"s_wait_expcnt", Hex, Opcode<gfx12=68>>;
def S_WAIT_DSCNT : SOPP<"s_wait_dscnt", Hex, Opcode<gfx12=70>>;
def S_WAIT_KMCNT : SOPP<"s_wait_kmcnt", Hex, Opcode<gfx12=71>>;
def S_WAIT_LOADCNT_DSCNT : SOPP<"s_wait_loadcnt_dscnt", Hex, Opcode<gfx12=72>>;
def S_WAIT_STORECNT_DSCNT : SOPP<"s_wait_storecnt_dscnt", Hex, Opcode<gfx12=73>>;

// The two halves of a barrier. The block's own is number -1.
def S_BARRIER_SIGNAL : Pseudo<"s_barrier_signal", Opcode<gfx12=78>, SOP1Format, (outs), (ins SInline_i32:$src0), "$src0">;
def S_BARRIER_WAIT : SOPP<"s_barrier_wait", Hex, Opcode<gfx12=20>>;

let Uses = [M0], Special = "message" in {
  def S_SENDMSG : SOPP<"s_sendmsg", Message, Opcode<16, gfx11=54>>;
  def S_SENDMSGHALT : SOPP<"s_sendmsghalt", Message, Opcode<17, gfx11=55>>;
  def S_TTRACEDATA : BareSOPP<"s_ttracedata", Opcode<22, gfx11=58>>;
}

// While it is on, an index in M0 is added to the chosen operands of vector instructions.
def S_SET_GPR_IDX_OFF : BareSOPP<"s_set_gpr_idx_off", Opcode<gfx8=28, gfx10=Gone>>;
let Uses = [M0], Defs = [M0] in {
  def S_SET_GPR_IDX_ON : Pseudo<"s_set_gpr_idx_on", Opcode<gfx8=17, gfx10=Gone>, SOPCFormat, (outs),
    (ins SSrc_i32:$src0, IndexedOperands:$src1), "$src0, $src1"> { let Special = "indexed"; }
  def S_SET_GPR_IDX_IDX : Pseudo<"s_set_gpr_idx_idx", Opcode<gfx8=50, gfx10=Gone>, SOP1Format, (outs),
    (ins SSrc_i32:$src0), "$src0">;
  def S_SET_GPR_IDX_MODE : SOPP<"s_set_gpr_idx_mode", IndexedOperands, Opcode<gfx8=29, gfx10=Gone>>;
}
