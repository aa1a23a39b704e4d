// Local data share. Sizes are in bits, and 0 means no result.

class DSOperands<int result, list<int> data> {
  dag Results = !if(result, (outs RunOf<"VAReg", result>.Class:$vdst), (outs));
  dag Inputs = !con((ins VReg_32:$addr),
    !dag(ins, !foreach(size, data, RunOf<"VAReg", size>.Class), !foreach(i, !range(data), "data" # i)));
  string Text = !interleave(!if(result, ["$vdst", "$addr"], ["$addr"]) # !foreach(i, !range(data), "$data" # i), ", ");
}

class DSAccess<string mnemonic, int result, list<int> data, bit paired, dag modifiers, list<int> opcodes, list<Since> renames>
    : Pseudo<mnemonic, opcodes, DSFormat<paired>, DSOperands<result, data>.Results,
             !con(DSOperands<result, data>.Inputs, modifiers), DSOperands<result, data>.Text, renames> {
  let Uses = [EXEC];
  let mayLoad = !ne(result, 0);
  let mayStore = !not(!empty(data));
}

class DSOne<string mnemonic, int result, list<int> data, list<int> opcodes, list<Since> renames = []>
    : DSAccess<mnemonic, result, data, false, (ins Offset:$offset, GDS:$gds), opcodes, renames>;

class DSTwo<string mnemonic, int result, list<int> data, list<int> opcodes, list<Since> renames = []>
    : DSAccess<mnemonic, result, data, true, (ins Offset0:$offset0, Offset1:$offset1, GDS:$gds), opcodes, renames>;

// It fills one half of its result and keeps the other.
class DSHalf<string mnemonic, list<int> opcodes, list<Since> renames>
    : DSAccess<mnemonic, 32, [], false, (ins VAReg_32:$old, Offset:$offset, GDS:$gds), opcodes, renames> {
  let Constraints = "$old = $vdst";
}

def DS_READ_U8 : DSOne<"ds_read_u8", 32, [], [58, 58, 58, 58, 58, 58, 58], [Gfx11<"ds_load_u8">]>;
def DS_READ_I8 : DSOne<"ds_read_i8", 32, [], [57, 57, 57, 57, 57, 57, 57], [Gfx11<"ds_load_i8">]>;
def DS_READ_U16 : DSOne<"ds_read_u16", 32, [], [60, 60, 60, 60, 60, 60, 60], [Gfx11<"ds_load_u16">]>;
def DS_READ_I16 : DSOne<"ds_read_i16", 32, [], [59, 59, 59, 59, 59, 59, 59], [Gfx11<"ds_load_i16">]>;
def DS_READ_B32 : DSOne<"ds_read_b32", 32, [], [54, 54, 54, 54, 54, 54, 54], [Gfx11<"ds_load_b32">]>;
def DS_READ_B64 : DSOne<"ds_read_b64", 64, [], [118, 118, 118, 118, 118, 118, 118], [Gfx11<"ds_load_b64">]>;
def DS_READ_B96 : DSOne<"ds_read_b96", 96, [], [__, 254, 254, 254, 254, 254, 254], [Gfx11<"ds_load_b96">]>;
def DS_READ_B128 : DSOne<"ds_read_b128", 128, [], [__, 255, 255, 255, 255, 255, 255], [Gfx11<"ds_load_b128">]>;
def DS_READ_U8_D16 : DSHalf<"ds_read_u8_d16", [__, __, 86, 86, 86, 162, 162], [Gfx11<"ds_load_u8_d16">]>;
def DS_READ_U8_D16_HI : DSHalf<"ds_read_u8_d16_hi", [__, __, 87, 87, 87, 163, 163], [Gfx11<"ds_load_u8_d16_hi">]>;
def DS_READ_I8_D16 : DSHalf<"ds_read_i8_d16", [__, __, 88, 88, 88, 164, 164], [Gfx11<"ds_load_i8_d16">]>;
def DS_READ_I8_D16_HI : DSHalf<"ds_read_i8_d16_hi", [__, __, 89, 89, 89, 165, 165], [Gfx11<"ds_load_i8_d16_hi">]>;
def DS_READ_U16_D16 : DSHalf<"ds_read_u16_d16", [__, __, 90, 90, 90, 166, 166], [Gfx11<"ds_load_u16_d16">]>;
def DS_READ_U16_D16_HI : DSHalf<"ds_read_u16_d16_hi", [__, __, 91, 91, 91, 167, 167], [Gfx11<"ds_load_u16_d16_hi">]>;
def DS_READ2_B32 : DSTwo<"ds_read2_b32", 64, [], [55, 55, 55, 55, 55, 55, 55], [Gfx11<"ds_load_2addr_b32">]>;
def DS_READ2ST64_B32 : DSTwo<"ds_read2st64_b32", 64, [], [56, 56, 56, 56, 56, 56, 56],
  [Gfx11<"ds_load_2addr_stride64_b32">]>;
def DS_READ2_B64 : DSTwo<"ds_read2_b64", 128, [], [119, 119, 119, 119, 119, 119, 119], [Gfx11<"ds_load_2addr_b64">]>;
def DS_READ2ST64_B64 : DSTwo<"ds_read2st64_b64", 128, [], [120, 120, 120, 120, 120, 120, 120],
  [Gfx11<"ds_load_2addr_stride64_b64">]>;

def DS_WRITE_B8 : DSOne<"ds_write_b8", 0, [32], [30, 30, 30, 30, 30, 30, 30], [Gfx11<"ds_store_b8">]>;
def DS_WRITE_B16 : DSOne<"ds_write_b16", 0, [32], [31, 31, 31, 31, 31, 31, 31], [Gfx11<"ds_store_b16">]>;
def DS_WRITE_B32 : DSOne<"ds_write_b32", 0, [32], [13, 13, 13, 13, 13, 13, 13], [Gfx11<"ds_store_b32">]>;
def DS_WRITE_B8_D16_HI : DSOne<"ds_write_b8_d16_hi", 0, [32], [__, __, 84, 84, 84, 160, 160],
  [Gfx11<"ds_store_b8_d16_hi">]>;
def DS_WRITE_B16_D16_HI : DSOne<"ds_write_b16_d16_hi", 0, [32], [__, __, 85, 85, 85, 161, 161],
  [Gfx11<"ds_store_b16_d16_hi">]>;
def DS_WRITE_B64 : DSOne<"ds_write_b64", 0, [64], [77, 77, 77, 77, 77, 77, 77], [Gfx11<"ds_store_b64">]>;
def DS_WRITE_B96 : DSOne<"ds_write_b96", 0, [96], [__, 222, 222, 222, 222, 222, 222], [Gfx11<"ds_store_b96">]>;
def DS_WRITE_B128 : DSOne<"ds_write_b128", 0, [128], [__, 223, 223, 223, 223, 223, 223], [Gfx11<"ds_store_b128">]>;
def DS_WRITE2_B32 : DSTwo<"ds_write2_b32", 0, [32, 32], [14, 14, 14, 14, 14, 14, 14], [Gfx11<"ds_store_2addr_b32">]>;
def DS_WRITE2ST64_B32 : DSTwo<"ds_write2st64_b32", 0, [32, 32], [15, 15, 15, 15, 15, 15, 15],
  [Gfx11<"ds_store_2addr_stride64_b32">]>;
def DS_WRITE2_B64 : DSTwo<"ds_write2_b64", 0, [64, 64], [78, 78, 78, 78, 78, 78, 78], [Gfx11<"ds_store_2addr_b64">]>;
def DS_WRITE2ST64_B64 : DSTwo<"ds_write2st64_b64", 0, [64, 64], [79, 79, 79, 79, 79, 79, 79],
  [Gfx11<"ds_store_2addr_stride64_b64">]>;

// Atomics. ds_cmpst takes the expected value first, and ds_cmpstore takes it second.
let mayLoad = true in {
  def DS_ADD_U32 : DSOne<"ds_add_u32", 0, [32], [0, 0, 0, 0, 0, 0, 0]>;
  def DS_SUB_U32 : DSOne<"ds_sub_u32", 0, [32], [1, 1, 1, 1, 1, 1, 1]>;
  def DS_RSUB_U32 : DSOne<"ds_rsub_u32", 0, [32], [2, 2, 2, 2, 2, 2, 2]>;
  def DS_INC_U32 : DSOne<"ds_inc_u32", 0, [32], [3, 3, 3, 3, 3, 3, 3]>;
  def DS_DEC_U32 : DSOne<"ds_dec_u32", 0, [32], [4, 4, 4, 4, 4, 4, 4]>;
  def DS_MIN_I32 : DSOne<"ds_min_i32", 0, [32], [5, 5, 5, 5, 5, 5, 5]>;
  def DS_MAX_I32 : DSOne<"ds_max_i32", 0, [32], [6, 6, 6, 6, 6, 6, 6]>;
  def DS_MIN_U32 : DSOne<"ds_min_u32", 0, [32], [7, 7, 7, 7, 7, 7, 7]>;
  def DS_MAX_U32 : DSOne<"ds_max_u32", 0, [32], [8, 8, 8, 8, 8, 8, 8]>;
  def DS_AND_B32 : DSOne<"ds_and_b32", 0, [32], [9, 9, 9, 9, 9, 9, 9]>;
  def DS_OR_B32 : DSOne<"ds_or_b32", 0, [32], [10, 10, 10, 10, 10, 10, 10]>;
  def DS_XOR_B32 : DSOne<"ds_xor_b32", 0, [32], [11, 11, 11, 11, 11, 11, 11]>;
  def DS_ADD_F32 : DSOne<"ds_add_f32", 0, [32], [__, 21, 21, 21, 21, 21, 21]>;
  def DS_MIN_F32 : DSOne<"ds_min_f32", 0, [32], [18, 18, 18, 18, 18, 18, 18]>;
  def DS_MAX_F32 : DSOne<"ds_max_f32", 0, [32], [19, 19, 19, 19, 19, 19, 19]>;
  def DS_PK_ADD_F16 : DSOne<"ds_pk_add_f16", 0, [32], [__, __, __, __, 23, __, __]>;
  def DS_PK_ADD_BF16 : DSOne<"ds_pk_add_bf16", 0, [32], [__, __, __, __, 24, __, __]>;

  def DS_ADD_RTN_U32 : DSOne<"ds_add_rtn_u32", 32, [32], [32, 32, 32, 32, 32, 32, 32]>;
  def DS_SUB_RTN_U32 : DSOne<"ds_sub_rtn_u32", 32, [32], [33, 33, 33, 33, 33, 33, 33]>;
  def DS_RSUB_RTN_U32 : DSOne<"ds_rsub_rtn_u32", 32, [32], [34, 34, 34, 34, 34, 34, 34]>;
  def DS_INC_RTN_U32 : DSOne<"ds_inc_rtn_u32", 32, [32], [35, 35, 35, 35, 35, 35, 35]>;
  def DS_DEC_RTN_U32 : DSOne<"ds_dec_rtn_u32", 32, [32], [36, 36, 36, 36, 36, 36, 36]>;
  def DS_MIN_RTN_I32 : DSOne<"ds_min_rtn_i32", 32, [32], [37, 37, 37, 37, 37, 37, 37]>;
  def DS_MAX_RTN_I32 : DSOne<"ds_max_rtn_i32", 32, [32], [38, 38, 38, 38, 38, 38, 38]>;
  def DS_MIN_RTN_U32 : DSOne<"ds_min_rtn_u32", 32, [32], [39, 39, 39, 39, 39, 39, 39]>;
  def DS_MAX_RTN_U32 : DSOne<"ds_max_rtn_u32", 32, [32], [40, 40, 40, 40, 40, 40, 40]>;
  def DS_AND_RTN_B32 : DSOne<"ds_and_rtn_b32", 32, [32], [41, 41, 41, 41, 41, 41, 41]>;
  def DS_OR_RTN_B32 : DSOne<"ds_or_rtn_b32", 32, [32], [42, 42, 42, 42, 42, 42, 42]>;
  def DS_XOR_RTN_B32 : DSOne<"ds_xor_rtn_b32", 32, [32], [43, 43, 43, 43, 43, 43, 43]>;
  def DS_ADD_RTN_F32 : DSOne<"ds_add_rtn_f32", 32, [32], [__, 53, 53, 53, 53, 85, 121]>;
  def DS_MIN_RTN_F32 : DSOne<"ds_min_rtn_f32", 32, [32], [50, 50, 50, 50, 50, 50, 50]>;
  def DS_MAX_RTN_F32 : DSOne<"ds_max_rtn_f32", 32, [32], [51, 51, 51, 51, 51, 51, 51]>;
  def DS_WRXCHG_RTN_B32 : DSOne<"ds_wrxchg_rtn_b32", 32, [32], [45, 45, 45, 45, 45, 45, 45],
    [Gfx11<"ds_storexchg_rtn_b32">]>;
  def DS_PK_ADD_RTN_F16 : DSOne<"ds_pk_add_rtn_f16", 32, [32], [__, __, __, __, 183, __, __]>;
  def DS_PK_ADD_RTN_BF16 : DSOne<"ds_pk_add_rtn_bf16", 32, [32], [__, __, __, __, 184, __, __]>;

  def DS_ADD_U64 : DSOne<"ds_add_u64", 0, [64], [64, 64, 64, 64, 64, 64, 64]>;
  def DS_SUB_U64 : DSOne<"ds_sub_u64", 0, [64], [65, 65, 65, 65, 65, 65, 65]>;
  def DS_RSUB_U64 : DSOne<"ds_rsub_u64", 0, [64], [66, 66, 66, 66, 66, 66, 66]>;
  def DS_INC_U64 : DSOne<"ds_inc_u64", 0, [64], [67, 67, 67, 67, 67, 67, 67]>;
  def DS_DEC_U64 : DSOne<"ds_dec_u64", 0, [64], [68, 68, 68, 68, 68, 68, 68]>;
  def DS_MIN_I64 : DSOne<"ds_min_i64", 0, [64], [69, 69, 69, 69, 69, 69, 69]>;
  def DS_MAX_I64 : DSOne<"ds_max_i64", 0, [64], [70, 70, 70, 70, 70, 70, 70]>;
  def DS_MIN_U64 : DSOne<"ds_min_u64", 0, [64], [71, 71, 71, 71, 71, 71, 71]>;
  def DS_MAX_U64 : DSOne<"ds_max_u64", 0, [64], [72, 72, 72, 72, 72, 72, 72]>;
  def DS_AND_B64 : DSOne<"ds_and_b64", 0, [64], [73, 73, 73, 73, 73, 73, 73]>;
  def DS_OR_B64 : DSOne<"ds_or_b64", 0, [64], [74, 74, 74, 74, 74, 74, 74]>;
  def DS_XOR_B64 : DSOne<"ds_xor_b64", 0, [64], [75, 75, 75, 75, 75, 75, 75]>;
  def DS_ADD_F64 : DSOne<"ds_add_f64", 0, [64], [__, __, __, 92, 92, __, __]>;
  def DS_MIN_F64 : DSOne<"ds_min_f64", 0, [64], [82, 82, 82, 82, 82, 82, 82]>;
  def DS_MAX_F64 : DSOne<"ds_max_f64", 0, [64], [83, 83, 83, 83, 83, 83, 83]>;

  def DS_ADD_RTN_U64 : DSOne<"ds_add_rtn_u64", 64, [64], [96, 96, 96, 96, 96, 96, 96]>;
  def DS_SUB_RTN_U64 : DSOne<"ds_sub_rtn_u64", 64, [64], [97, 97, 97, 97, 97, 97, 97]>;
  def DS_RSUB_RTN_U64 : DSOne<"ds_rsub_rtn_u64", 64, [64], [98, 98, 98, 98, 98, 98, 98]>;
  def DS_INC_RTN_U64 : DSOne<"ds_inc_rtn_u64", 64, [64], [99, 99, 99, 99, 99, 99, 99]>;
  def DS_DEC_RTN_U64 : DSOne<"ds_dec_rtn_u64", 64, [64], [100, 100, 100, 100, 100, 100, 100]>;
  def DS_MIN_RTN_I64 : DSOne<"ds_min_rtn_i64", 64, [64], [101, 101, 101, 101, 101, 101, 101]>;
  def DS_MAX_RTN_I64 : DSOne<"ds_max_rtn_i64", 64, [64], [102, 102, 102, 102, 102, 102, 102]>;
  def DS_MIN_RTN_U64 : DSOne<"ds_min_rtn_u64", 64, [64], [103, 103, 103, 103, 103, 103, 103]>;
  def DS_MAX_RTN_U64 : DSOne<"ds_max_rtn_u64", 64, [64], [104, 104, 104, 104, 104, 104, 104]>;
  def DS_AND_RTN_B64 : DSOne<"ds_and_rtn_b64", 64, [64], [105, 105, 105, 105, 105, 105, 105]>;
  def DS_OR_RTN_B64 : DSOne<"ds_or_rtn_b64", 64, [64], [106, 106, 106, 106, 106, 106, 106]>;
  def DS_XOR_RTN_B64 : DSOne<"ds_xor_rtn_b64", 64, [64], [107, 107, 107, 107, 107, 107, 107]>;
  def DS_ADD_RTN_F64 : DSOne<"ds_add_rtn_f64", 64, [64], [__, __, __, 124, 124, __, __]>;
  def DS_MIN_RTN_F64 : DSOne<"ds_min_rtn_f64", 64, [64], [114, 114, 114, 114, 114, 114, 114]>;
  def DS_MAX_RTN_F64 : DSOne<"ds_max_rtn_f64", 64, [64], [115, 115, 115, 115, 115, 115, 115]>;
  def DS_WRXCHG_RTN_B64 : DSOne<"ds_wrxchg_rtn_b64", 64, [64], [109, 109, 109, 109, 109, 109, 109],
    [Gfx11<"ds_storexchg_rtn_b64">]>;

  def DS_MSKOR_B32 : DSOne<"ds_mskor_b32", 0, [32, 32], [12, 12, 12, 12, 12, 12, 12]>;
  def DS_CMPST_B32 : DSOne<"ds_cmpst_b32", 0, [32, 32], [16, 16, 16, 16, 16, 16, __]>;
  def DS_CMPST_F32 : DSOne<"ds_cmpst_f32", 0, [32, 32], [17, 17, 17, 17, 17, 17, __]>;
  def DS_CMPSTORE_B32 : DSOne<"ds_cmpstore_b32", 0, [32, 32], [__, __, __, __, __, __, 16]>;
  def DS_CMPSTORE_F32 : DSOne<"ds_cmpstore_f32", 0, [32, 32], [__, __, __, __, __, __, 17]>;
  def DS_MSKOR_RTN_B32 : DSOne<"ds_mskor_rtn_b32", 32, [32, 32], [44, 44, 44, 44, 44, 44, 44]>;
  def DS_CMPST_RTN_B32 : DSOne<"ds_cmpst_rtn_b32", 32, [32, 32], [48, 48, 48, 48, 48, 48, __]>;
  def DS_CMPST_RTN_F32 : DSOne<"ds_cmpst_rtn_f32", 32, [32, 32], [49, 49, 49, 49, 49, 49, __]>;
  def DS_CMPSTORE_RTN_B32 : DSOne<"ds_cmpstore_rtn_b32", 32, [32, 32], [__, __, __, __, __, __, 48]>;
  def DS_CMPSTORE_RTN_F32 : DSOne<"ds_cmpstore_rtn_f32", 32, [32, 32], [__, __, __, __, __, __, 49]>;
  def DS_MSKOR_B64 : DSOne<"ds_mskor_b64", 0, [64, 64], [76, 76, 76, 76, 76, 76, 76]>;
  def DS_CMPST_B64 : DSOne<"ds_cmpst_b64", 0, [64, 64], [80, 80, 80, 80, 80, 80, __]>;
  def DS_CMPST_F64 : DSOne<"ds_cmpst_f64", 0, [64, 64], [81, 81, 81, 81, 81, 81, __]>;
  def DS_CMPSTORE_B64 : DSOne<"ds_cmpstore_b64", 0, [64, 64], [__, __, __, __, __, __, 80]>;
  def DS_CMPSTORE_F64 : DSOne<"ds_cmpstore_f64", 0, [64, 64], [__, __, __, __, __, __, 81]>;
  def DS_MSKOR_RTN_B64 : DSOne<"ds_mskor_rtn_b64", 64, [64, 64], [108, 108, 108, 108, 108, 108, 108]>;
  def DS_CMPST_RTN_B64 : DSOne<"ds_cmpst_rtn_b64", 64, [64, 64], [112, 112, 112, 112, 112, 112, __]>;
  def DS_CMPST_RTN_F64 : DSOne<"ds_cmpst_rtn_f64", 64, [64, 64], [113, 113, 113, 113, 113, 113, __]>;
  def DS_CMPSTORE_RTN_B64 : DSOne<"ds_cmpstore_rtn_b64", 64, [64, 64], [__, __, __, __, __, __, 112]>;
  def DS_CMPSTORE_RTN_F64 : DSOne<"ds_cmpstore_rtn_f64", 64, [64, 64], [__, __, __, __, __, __, 113]>;
  def DS_WRXCHG2_RTN_B32 : DSTwo<"ds_wrxchg2_rtn_b32", 64, [32, 32], [46, 46, 46, 46, 46, 46, 46],
    [Gfx11<"ds_storexchg_2addr_rtn_b32">]>;
  def DS_WRXCHG2ST64_RTN_B32 : DSTwo<"ds_wrxchg2st64_rtn_b32", 64, [32, 32], [47, 47, 47, 47, 47, 47, 47],
    [Gfx11<"ds_storexchg_2addr_stride64_rtn_b32">]>;
  def DS_WRXCHG2_RTN_B64 : DSTwo<"ds_wrxchg2_rtn_b64", 128, [64, 64], [110, 110, 110, 110, 110, 110, 110],
    [Gfx11<"ds_storexchg_2addr_rtn_b64">]>;
  def DS_WRXCHG2ST64_RTN_B64 : DSTwo<"ds_wrxchg2st64_rtn_b64", 128, [64, 64], [111, 111, 111, 111, 111, 111, 111],
    [Gfx11<"ds_storexchg_2addr_stride64_rtn_b64">]>;
}

// Exchanges between lanes, which touch no memory.
let mayLoad = false, mayStore = false in {
  def DS_SWIZZLE_B32 : DSAccess<"ds_swizzle_b32", 32, [], false, (ins Swizzle:$offset), [53, 61, 61, 61, 61, 53, 53], []>;
  def DS_PERMUTE_B32 : DSAccess<"ds_permute_b32", 32, [32], false, (ins Offset:$offset), [__, 62, 62, 62, 62, 178, 178], []>;
  def DS_BPERMUTE_B32 : DSAccess<"ds_bpermute_b32", 32, [32], false, (ins Offset:$offset), [__, 63, 63, 63, 63, 179, 179], []>;
}

// A counter at M0 plus the offset, moved by the number of active lanes.
class DSCounter<string mnemonic, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, DSFormat<false>, (outs VAReg_32:$vdst), (ins Offset:$offset, GDS:$gds), "$vdst"> {
  let Uses = [EXEC, M0];
  let mayLoad = true;
  let mayStore = true;
}

def DS_APPEND : DSCounter<"ds_append", [62, 190, 190, 190, 190, 62, 62]>;
def DS_CONSUME : DSCounter<"ds_consume", [61, 189, 189, 189, 189, 61, 61]>;
