// Local data share. Sizes are in bits, and 0 means no result.

class DSOperands<int result, list<int> data> {
  dag Results = !if(result, (outs RunOf<"VAReg", result>.Class:$vdst), (outs));
  dag Inputs = !con((ins VReg_32:$addr),
    !dag(ins, !foreach(size, data, RunOf<"VAReg", size>.Class), !foreach(i, !range(data), "data" # i)));
  string Text = !interleave(!if(result, ["$vdst", "$addr"], ["$addr"]) # !foreach(i, !range(data), "$data" # i), ", ");
}

class DSAccess<string mnemonic, int result, list<int> data, bit paired, dag modifiers, Numbers opcodes, list<Since> renames>
    : Pseudo<mnemonic, opcodes, DSFormat<paired>, DSOperands<result, data>.Results,
             !con(DSOperands<result, data>.Inputs, modifiers), DSOperands<result, data>.Text, renames> {
  let Uses = [EXEC];
  let mayLoad = !ne(result, 0);
  let mayStore = !not(!empty(data));
}

class DSOne<string mnemonic, int result, list<int> data, Numbers opcodes, list<Since> renames = []>
    : DSAccess<mnemonic, result, data, false, (ins Offset:$offset, GDS:$gds), opcodes, renames>;

class DSTwo<string mnemonic, int result, list<int> data, Numbers opcodes, list<Since> renames = []>
    : DSAccess<mnemonic, result, data, true, (ins Offset0:$offset0, Offset1:$offset1, GDS:$gds), opcodes, renames>;

// It fills one half of its result and keeps the other.
class DSHalf<string mnemonic, Numbers opcodes, list<Since> renames>
    : DSAccess<mnemonic, 32, [], false, (ins VAReg_32:$old, Offset:$offset, GDS:$gds), opcodes, renames> {
  let Constraints = "$old = $vdst";
}

def DS_READ_U8 : DSOne<"ds_read_u8", 32, [], Opcode<58>, [Gfx11<"ds_load_u8">]>;
def DS_READ_I8 : DSOne<"ds_read_i8", 32, [], Opcode<57>, [Gfx11<"ds_load_i8">]>;
def DS_READ_U16 : DSOne<"ds_read_u16", 32, [], Opcode<60>, [Gfx11<"ds_load_u16">]>;
def DS_READ_I16 : DSOne<"ds_read_i16", 32, [], Opcode<59>, [Gfx11<"ds_load_i16">]>;
def DS_READ_B32 : DSOne<"ds_read_b32", 32, [], Opcode<54>, [Gfx11<"ds_load_b32">]>;
def DS_READ_B64 : DSOne<"ds_read_b64", 64, [], Opcode<118>, [Gfx11<"ds_load_b64">]>;
def DS_READ_B96 : DSOne<"ds_read_b96", 96, [], Opcode<gfx8=254>, [Gfx11<"ds_load_b96">]>;
def DS_READ_B128 : DSOne<"ds_read_b128", 128, [], Opcode<gfx8=255>, [Gfx11<"ds_load_b128">]>;
def DS_READ_U8_D16 : DSHalf<"ds_read_u8_d16", Opcode<gfx9=86, gfx10=162>, [Gfx11<"ds_load_u8_d16">]>;
def DS_READ_U8_D16_HI : DSHalf<"ds_read_u8_d16_hi", Opcode<gfx9=87, gfx10=163>, [Gfx11<"ds_load_u8_d16_hi">]>;
def DS_READ_I8_D16 : DSHalf<"ds_read_i8_d16", Opcode<gfx9=88, gfx10=164>, [Gfx11<"ds_load_i8_d16">]>;
def DS_READ_I8_D16_HI : DSHalf<"ds_read_i8_d16_hi", Opcode<gfx9=89, gfx10=165>, [Gfx11<"ds_load_i8_d16_hi">]>;
def DS_READ_U16_D16 : DSHalf<"ds_read_u16_d16", Opcode<gfx9=90, gfx10=166>, [Gfx11<"ds_load_u16_d16">]>;
def DS_READ_U16_D16_HI : DSHalf<"ds_read_u16_d16_hi", Opcode<gfx9=91, gfx10=167>, [Gfx11<"ds_load_u16_d16_hi">]>;
def DS_READ2_B32 : DSTwo<"ds_read2_b32", 64, [], Opcode<55>, [Gfx11<"ds_load_2addr_b32">]>;
def DS_READ2ST64_B32 : DSTwo<"ds_read2st64_b32", 64, [], Opcode<56>, [Gfx11<"ds_load_2addr_stride64_b32">]>;
def DS_READ2_B64 : DSTwo<"ds_read2_b64", 128, [], Opcode<119>, [Gfx11<"ds_load_2addr_b64">]>;
def DS_READ2ST64_B64 : DSTwo<"ds_read2st64_b64", 128, [], Opcode<120>, [Gfx11<"ds_load_2addr_stride64_b64">]>;
// Each row of 16 lanes reads a matrix, and gets it transposed.
def DS_READ_B64_TR_B8 : DSOne<"ds_read_b64_tr_b8", 64, [], Opcode<gfx950=226>>;
def DS_READ_B64_TR_B16 : DSOne<"ds_read_b64_tr_b16", 64, [], Opcode<gfx950=227>>;

def DS_WRITE_B8 : DSOne<"ds_write_b8", 0, [32], Opcode<30>, [Gfx11<"ds_store_b8">]>;
def DS_WRITE_B16 : DSOne<"ds_write_b16", 0, [32], Opcode<31>, [Gfx11<"ds_store_b16">]>;
def DS_WRITE_B32 : DSOne<"ds_write_b32", 0, [32], Opcode<13>, [Gfx11<"ds_store_b32">]>;
def DS_WRITE_B8_D16_HI : DSOne<"ds_write_b8_d16_hi", 0, [32], Opcode<gfx9=84, gfx10=160>, [Gfx11<"ds_store_b8_d16_hi">]>;
def DS_WRITE_B16_D16_HI : DSOne<"ds_write_b16_d16_hi", 0, [32], Opcode<gfx9=85, gfx10=161>, [Gfx11<"ds_store_b16_d16_hi">]>;
def DS_WRITE_B64 : DSOne<"ds_write_b64", 0, [64], Opcode<77>, [Gfx11<"ds_store_b64">]>;
def DS_WRITE_B96 : DSOne<"ds_write_b96", 0, [96], Opcode<gfx8=222>, [Gfx11<"ds_store_b96">]>;
def DS_WRITE_B128 : DSOne<"ds_write_b128", 0, [128], Opcode<gfx8=223>, [Gfx11<"ds_store_b128">]>;
def DS_WRITE2_B32 : DSTwo<"ds_write2_b32", 0, [32, 32], Opcode<14>, [Gfx11<"ds_store_2addr_b32">]>;
def DS_WRITE2ST64_B32 : DSTwo<"ds_write2st64_b32", 0, [32, 32], Opcode<15>, [Gfx11<"ds_store_2addr_stride64_b32">]>;
def DS_WRITE2_B64 : DSTwo<"ds_write2_b64", 0, [64, 64], Opcode<78>, [Gfx11<"ds_store_2addr_b64">]>;
def DS_WRITE2ST64_B64 : DSTwo<"ds_write2st64_b64", 0, [64, 64], Opcode<79>, [Gfx11<"ds_store_2addr_stride64_b64">]>;

// Atomics. ds_cmpst takes the expected value first, and ds_cmpstore takes it second.
let mayLoad = true in {
  def DS_ADD_U32 : DSOne<"ds_add_u32", 0, [32], Opcode<0>>;
  def DS_SUB_U32 : DSOne<"ds_sub_u32", 0, [32], Opcode<1>>;
  def DS_RSUB_U32 : DSOne<"ds_rsub_u32", 0, [32], Opcode<2>>;
  def DS_INC_U32 : DSOne<"ds_inc_u32", 0, [32], Opcode<3>>;
  def DS_DEC_U32 : DSOne<"ds_dec_u32", 0, [32], Opcode<4>>;
  def DS_MIN_I32 : DSOne<"ds_min_i32", 0, [32], Opcode<5>>;
  def DS_MAX_I32 : DSOne<"ds_max_i32", 0, [32], Opcode<6>>;
  def DS_MIN_U32 : DSOne<"ds_min_u32", 0, [32], Opcode<7>>;
  def DS_MAX_U32 : DSOne<"ds_max_u32", 0, [32], Opcode<8>>;
  def DS_AND_B32 : DSOne<"ds_and_b32", 0, [32], Opcode<9>>;
  def DS_OR_B32 : DSOne<"ds_or_b32", 0, [32], Opcode<10>>;
  def DS_XOR_B32 : DSOne<"ds_xor_b32", 0, [32], Opcode<11>>;
  def DS_ADD_F32 : DSOne<"ds_add_f32", 0, [32], Opcode<gfx8=21>>;
  def DS_MIN_F32 : DSOne<"ds_min_f32", 0, [32], Opcode<18>, [Gfx12<"ds_min_num_f32">]>;
  def DS_MAX_F32 : DSOne<"ds_max_f32", 0, [32], Opcode<19>, [Gfx12<"ds_max_num_f32">]>;
  def DS_PK_ADD_F16 : DSOne<"ds_pk_add_f16", 0, [32], Opcode<gfx942=23, gfx12=154>>;
  def DS_PK_ADD_BF16 : DSOne<"ds_pk_add_bf16", 0, [32], Opcode<gfx942=24, gfx12=155>>;

  def DS_ADD_RTN_U32 : DSOne<"ds_add_rtn_u32", 32, [32], Opcode<32>>;
  def DS_SUB_RTN_U32 : DSOne<"ds_sub_rtn_u32", 32, [32], Opcode<33>>;
  def DS_RSUB_RTN_U32 : DSOne<"ds_rsub_rtn_u32", 32, [32], Opcode<34>>;
  def DS_INC_RTN_U32 : DSOne<"ds_inc_rtn_u32", 32, [32], Opcode<35>>;
  def DS_DEC_RTN_U32 : DSOne<"ds_dec_rtn_u32", 32, [32], Opcode<36>>;
  def DS_MIN_RTN_I32 : DSOne<"ds_min_rtn_i32", 32, [32], Opcode<37>>;
  def DS_MAX_RTN_I32 : DSOne<"ds_max_rtn_i32", 32, [32], Opcode<38>>;
  def DS_MIN_RTN_U32 : DSOne<"ds_min_rtn_u32", 32, [32], Opcode<39>>;
  def DS_MAX_RTN_U32 : DSOne<"ds_max_rtn_u32", 32, [32], Opcode<40>>;
  def DS_AND_RTN_B32 : DSOne<"ds_and_rtn_b32", 32, [32], Opcode<41>>;
  def DS_OR_RTN_B32 : DSOne<"ds_or_rtn_b32", 32, [32], Opcode<42>>;
  def DS_XOR_RTN_B32 : DSOne<"ds_xor_rtn_b32", 32, [32], Opcode<43>>;
  def DS_ADD_RTN_F32 : DSOne<"ds_add_rtn_f32", 32, [32], Opcode<gfx8=53, gfx10=85, gfx11=121>>;
  def DS_MIN_RTN_F32 : DSOne<"ds_min_rtn_f32", 32, [32], Opcode<50>, [Gfx12<"ds_min_num_rtn_f32">]>;
  def DS_MAX_RTN_F32 : DSOne<"ds_max_rtn_f32", 32, [32], Opcode<51>, [Gfx12<"ds_max_num_rtn_f32">]>;
  def DS_WRXCHG_RTN_B32 : DSOne<"ds_wrxchg_rtn_b32", 32, [32], Opcode<45>, [Gfx11<"ds_storexchg_rtn_b32">]>;
  def DS_PK_ADD_RTN_F16 : DSOne<"ds_pk_add_rtn_f16", 32, [32], Opcode<gfx942=183, gfx12=170>>;
  def DS_PK_ADD_RTN_BF16 : DSOne<"ds_pk_add_rtn_bf16", 32, [32], Opcode<gfx942=184, gfx12=171>>;

  def DS_ADD_U64 : DSOne<"ds_add_u64", 0, [64], Opcode<64>>;
  def DS_SUB_U64 : DSOne<"ds_sub_u64", 0, [64], Opcode<65>>;
  def DS_RSUB_U64 : DSOne<"ds_rsub_u64", 0, [64], Opcode<66>>;
  def DS_INC_U64 : DSOne<"ds_inc_u64", 0, [64], Opcode<67>>;
  def DS_DEC_U64 : DSOne<"ds_dec_u64", 0, [64], Opcode<68>>;
  def DS_MIN_I64 : DSOne<"ds_min_i64", 0, [64], Opcode<69>>;
  def DS_MAX_I64 : DSOne<"ds_max_i64", 0, [64], Opcode<70>>;
  def DS_MIN_U64 : DSOne<"ds_min_u64", 0, [64], Opcode<71>>;
  def DS_MAX_U64 : DSOne<"ds_max_u64", 0, [64], Opcode<72>>;
  def DS_AND_B64 : DSOne<"ds_and_b64", 0, [64], Opcode<73>>;
  def DS_OR_B64 : DSOne<"ds_or_b64", 0, [64], Opcode<74>>;
  def DS_XOR_B64 : DSOne<"ds_xor_b64", 0, [64], Opcode<75>>;
  def DS_ADD_F64 : DSOne<"ds_add_f64", 0, [64], Opcode<gfx90a=92>>;
  def DS_MIN_F64 : DSOne<"ds_min_f64", 0, [64], Opcode<82>, [Gfx12<"ds_min_num_f64">]>;
  def DS_MAX_F64 : DSOne<"ds_max_f64", 0, [64], Opcode<83>, [Gfx12<"ds_max_num_f64">]>;

  def DS_ADD_RTN_U64 : DSOne<"ds_add_rtn_u64", 64, [64], Opcode<96>>;
  def DS_SUB_RTN_U64 : DSOne<"ds_sub_rtn_u64", 64, [64], Opcode<97>>;
  def DS_RSUB_RTN_U64 : DSOne<"ds_rsub_rtn_u64", 64, [64], Opcode<98>>;
  def DS_INC_RTN_U64 : DSOne<"ds_inc_rtn_u64", 64, [64], Opcode<99>>;
  def DS_DEC_RTN_U64 : DSOne<"ds_dec_rtn_u64", 64, [64], Opcode<100>>;
  def DS_MIN_RTN_I64 : DSOne<"ds_min_rtn_i64", 64, [64], Opcode<101>>;
  def DS_MAX_RTN_I64 : DSOne<"ds_max_rtn_i64", 64, [64], Opcode<102>>;
  def DS_MIN_RTN_U64 : DSOne<"ds_min_rtn_u64", 64, [64], Opcode<103>>;
  def DS_MAX_RTN_U64 : DSOne<"ds_max_rtn_u64", 64, [64], Opcode<104>>;
  def DS_AND_RTN_B64 : DSOne<"ds_and_rtn_b64", 64, [64], Opcode<105>>;
  def DS_OR_RTN_B64 : DSOne<"ds_or_rtn_b64", 64, [64], Opcode<106>>;
  def DS_XOR_RTN_B64 : DSOne<"ds_xor_rtn_b64", 64, [64], Opcode<107>>;
  def DS_ADD_RTN_F64 : DSOne<"ds_add_rtn_f64", 64, [64], Opcode<gfx90a=124>>;
  def DS_MIN_RTN_F64 : DSOne<"ds_min_rtn_f64", 64, [64], Opcode<114>, [Gfx12<"ds_min_num_rtn_f64">]>;
  def DS_MAX_RTN_F64 : DSOne<"ds_max_rtn_f64", 64, [64], Opcode<115>, [Gfx12<"ds_max_num_rtn_f64">]>;
  def DS_WRXCHG_RTN_B64 : DSOne<"ds_wrxchg_rtn_b64", 64, [64], Opcode<109>, [Gfx11<"ds_storexchg_rtn_b64">]>;

  def DS_MSKOR_B32 : DSOne<"ds_mskor_b32", 0, [32, 32], Opcode<12>>;
  def DS_CMPST_B32 : DSOne<"ds_cmpst_b32", 0, [32, 32], Opcode<16, gfx11=Gone>>;
  def DS_CMPST_F32 : DSOne<"ds_cmpst_f32", 0, [32, 32], Opcode<17, gfx11=Gone>>;
  def DS_CMPSTORE_B32 : DSOne<"ds_cmpstore_b32", 0, [32, 32], Opcode<gfx11=16>>;
  def DS_CMPSTORE_F32 : DSOne<"ds_cmpstore_f32", 0, [32, 32], Opcode<gfx11=17, gfx12=Gone>>;
  def DS_MSKOR_RTN_B32 : DSOne<"ds_mskor_rtn_b32", 32, [32, 32], Opcode<44>>;
  def DS_CMPST_RTN_B32 : DSOne<"ds_cmpst_rtn_b32", 32, [32, 32], Opcode<48, gfx11=Gone>>;
  def DS_CMPST_RTN_F32 : DSOne<"ds_cmpst_rtn_f32", 32, [32, 32], Opcode<49, gfx11=Gone>>;
  def DS_CMPSTORE_RTN_B32 : DSOne<"ds_cmpstore_rtn_b32", 32, [32, 32], Opcode<gfx11=48>>;
  def DS_CMPSTORE_RTN_F32 : DSOne<"ds_cmpstore_rtn_f32", 32, [32, 32], Opcode<gfx11=49, gfx12=Gone>>;
  def DS_MSKOR_B64 : DSOne<"ds_mskor_b64", 0, [64, 64], Opcode<76>>;
  def DS_CMPST_B64 : DSOne<"ds_cmpst_b64", 0, [64, 64], Opcode<80, gfx11=Gone>>;
  def DS_CMPST_F64 : DSOne<"ds_cmpst_f64", 0, [64, 64], Opcode<81, gfx11=Gone>>;
  def DS_CMPSTORE_B64 : DSOne<"ds_cmpstore_b64", 0, [64, 64], Opcode<gfx11=80>>;
  def DS_CMPSTORE_F64 : DSOne<"ds_cmpstore_f64", 0, [64, 64], Opcode<gfx11=81, gfx12=Gone>>;
  def DS_MSKOR_RTN_B64 : DSOne<"ds_mskor_rtn_b64", 64, [64, 64], Opcode<108>>;
  def DS_CMPST_RTN_B64 : DSOne<"ds_cmpst_rtn_b64", 64, [64, 64], Opcode<112, gfx11=Gone>>;
  def DS_CMPST_RTN_F64 : DSOne<"ds_cmpst_rtn_f64", 64, [64, 64], Opcode<113, gfx11=Gone>>;
  def DS_CMPSTORE_RTN_B64 : DSOne<"ds_cmpstore_rtn_b64", 64, [64, 64], Opcode<gfx11=112>>;
  def DS_CMPSTORE_RTN_F64 : DSOne<"ds_cmpstore_rtn_f64", 64, [64, 64], Opcode<gfx11=113, gfx12=Gone>>;
  def DS_WRXCHG2_RTN_B32 : DSTwo<"ds_wrxchg2_rtn_b32", 64, [32, 32], Opcode<46>, [Gfx11<"ds_storexchg_2addr_rtn_b32">]>;
  def DS_WRXCHG2ST64_RTN_B32 : DSTwo<"ds_wrxchg2st64_rtn_b32", 64, [32, 32], Opcode<47>,
    [Gfx11<"ds_storexchg_2addr_stride64_rtn_b32">]>;
  def DS_WRXCHG2_RTN_B64 : DSTwo<"ds_wrxchg2_rtn_b64", 128, [64, 64], Opcode<110>, [Gfx11<"ds_storexchg_2addr_rtn_b64">]>;
  def DS_WRXCHG2ST64_RTN_B64 : DSTwo<"ds_wrxchg2st64_rtn_b64", 128, [64, 64], Opcode<111>,
    [Gfx11<"ds_storexchg_2addr_stride64_rtn_b64">]>;
}

// Exchanges between lanes, which touch no memory.
let mayLoad = false, mayStore = false in {
  def DS_SWIZZLE_B32 : DSAccess<"ds_swizzle_b32", 32, [], false, (ins Swizzle:$offset), Opcode<53, gfx8=61, gfx10=53>, []>;
  def DS_PERMUTE_B32 : DSAccess<"ds_permute_b32", 32, [32], false, (ins Offset:$offset), Opcode<gfx8=62, gfx10=178>, []>;
  def DS_BPERMUTE_B32 : DSAccess<"ds_bpermute_b32", 32, [32], false, (ins Offset:$offset), Opcode<gfx8=63, gfx10=179>, []>;
}

// A counter at M0 plus the offset, moved by the number of active lanes.
class DSCounter<string mnemonic, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, DSFormat<false>, (outs VAReg_32:$vdst), (ins Offset:$offset, GDS:$gds), "$vdst"> {
  let Uses = [EXEC, M0];
  let mayLoad = true;
  let mayStore = true;
}

def DS_APPEND : DSCounter<"ds_append", Opcode<62, gfx8=190, gfx10=62>>;
def DS_CONSUME : DSCounter<"ds_consume", Opcode<61, gfx8=189, gfx10=61>>;

def AlwaysGDS : SetFlag<"gds">;

// The barriers and semaphores that the waves of a grid share. M0 says which.
class GlobalWaveSync<string name, int number, bit hasData>
    : Pseudo<"ds_gws_" # name, Opcode<!if(!eq(number, 24), Gone, number), gfx8=!add(number, 128), gfx10=number, gfx12=Gone>, DSFormat<false>, (outs),
             !con(!if(hasData, (ins VReg_32:$addr), (ins)), (ins Offset:$offset, AlwaysGDS:$gds)), !if(hasData, "$addr", "")> {
  let Uses = [EXEC, M0];
  let mayStore = true;
  let Special = "message";
}

def DS_GWS_SEMA_RELEASE_ALL : GlobalWaveSync<"sema_release_all", 24, false>;
def DS_GWS_INIT : GlobalWaveSync<"init", 25, true>;
def DS_GWS_SEMA_V : GlobalWaveSync<"sema_v", 26, false>;
def DS_GWS_SEMA_BR : GlobalWaveSync<"sema_br", 27, true>;
def DS_GWS_SEMA_P : GlobalWaveSync<"sema_p", 28, false>;
def DS_GWS_BARRIER : GlobalWaveSync<"barrier", 29, true>;
