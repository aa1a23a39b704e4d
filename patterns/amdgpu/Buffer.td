// Memory through a buffer's descriptor, and the vector caches. Sizes are in bits.

defvar CachePolicy = (ins GLC:$glc, SLC:$slc, DLC:$dlc, SystemScope:$scc);
defvar LoadPolicy = !con(CachePolicy, (ins LoadHint:$th, CacheScope:$scope));
defvar StorePolicy = !con(CachePolicy, (ins StoreHint:$th, CacheScope:$scope));

class AtomicPolicy<string mnemonic, Flag dlc> {
  defvar scope = !if(!ge(!find(mnemonic, "_f"), 0), FloatAtomicScope, SystemScope);
  defvar flags = (ins SLC:$slc, dlc:$dlc, scope:$scc);
  dag Plain = !con(flags, (ins AtomicHint:$th, CacheScope:$scope));
  dag Returning = !con((ins ReturnsOld:$glc), flags, (ins ReturningHint:$th, CacheScope:$scope));
}

foreach name = ["offen", "idxen", "addr64"] in def !toupper(name) : SetFlag<name>;

// What vaddr holds: nothing, an offset, an index, both, or on gfx600 an address.
class BufferMode<string name, dag address, dag flags, list<Family> lacking = []> {
  string Name = name;
  dag Address = !con(address, (ins SReg_128:$srsrc, SInline_i32:$soffset));
  dag Flags = !con(flags, (ins Offset:$offset));
  string Text = "$vdata, " # !if(!empty(address), "off", "$vaddr") # ", $srsrc, $soffset";
  list<Family> Lacking = lacking;
}

defvar BufferModes = [
  BufferMode<"OFFSET", (ins), (ins)>,
  BufferMode<"OFFEN", (ins VReg_32:$vaddr), (ins OFFEN:$offen)>,
  BufferMode<"IDXEN", (ins VReg_32:$vaddr), (ins IDXEN:$idxen)>,
  BufferMode<"BOTHEN", (ins VReg_64:$vaddr), (ins IDXEN:$idxen, OFFEN:$offen)>,
  BufferMode<"ADDR64", (ins VReg_64:$vaddr), (ins ADDR64:$addr64), FromVI>,
];

multiclass BufferAccess<string mnemonic, dag results, dag data, dag policy, Numbers opcodes, list<Since> renames,
                        Format format = MUBUFFormat, dag dataFormat = (ins)> {
  foreach mode = BufferModes in
    let Operation = NAME, Variant = mode.Name, Lacking = mode.Lacking, Uses = [EXEC] in
    def "_" # mode.Name : Pseudo<mnemonic, opcodes, format, results,
      !con(data, mode.Address, dataFormat, mode.Flags, policy), mode.Text, renames>;
}

class Data<int size> : RunOf<"VAReg", size>;

multiclass BufferLoad<string mnemonic, int size, Numbers opcodes, list<Since> renames = []> {
  let mayLoad = true in defm "" : BufferAccess<mnemonic, (outs Data<size>.Class:$vdata), (ins), LoadPolicy, opcodes, renames>;
}

// It fills one half of its result and keeps the other.
multiclass BufferLoadHalf<string mnemonic, Numbers opcodes, list<Since> renames> {
  let mayLoad = true, Constraints = "$old = $vdata" in
    defm "" : BufferAccess<mnemonic, (outs VAReg_32:$vdata), (ins VAReg_32:$old), LoadPolicy, opcodes, renames>;
}

multiclass BufferStore<string mnemonic, int size, Numbers opcodes, list<Since> renames = []> {
  let mayStore = true in defm "" : BufferAccess<mnemonic, (outs), (ins Data<size>.Class:$vdata), StorePolicy, opcodes, renames>;
}

// With _RTN, the old value replaces the data; for cmpswap, its first half.
multiclass BufferAtomic<string mnemonic, int size, Numbers opcodes, list<Since> renames = []> {
  defvar data = Data<size>.Class;
  defvar policy = AtomicPolicy<mnemonic, BufferAtomicDLC>;
  let mayLoad = true, mayStore = true in {
    defm "" : BufferAccess<mnemonic, (outs), (ins data:$vdata), policy.Plain, opcodes, renames>;
    let Constraints = "$vdata = $vdst" in
      defm _RTN : BufferAccess<mnemonic, (outs data:$vdst), (ins data:$vdata), policy.Returning, opcodes, renames>;
  }
}

defm BUFFER_LOAD_UBYTE : BufferLoad<"buffer_load_ubyte", 32, Opcode<8, gfx8=16, gfx10=8, gfx11=16>,
  [Gfx11<"buffer_load_u8">]>;
defm BUFFER_LOAD_SBYTE : BufferLoad<"buffer_load_sbyte", 32, Opcode<9, gfx8=17, gfx10=9, gfx11=17>,
  [Gfx11<"buffer_load_i8">]>;
defm BUFFER_LOAD_USHORT : BufferLoad<"buffer_load_ushort", 32, Opcode<10, gfx8=18, gfx10=10, gfx11=18>,
  [Gfx11<"buffer_load_u16">]>;
defm BUFFER_LOAD_SSHORT : BufferLoad<"buffer_load_sshort", 32, Opcode<11, gfx8=19, gfx10=11, gfx11=19>,
  [Gfx11<"buffer_load_i16">]>;
defm BUFFER_LOAD_DWORD : BufferLoad<"buffer_load_dword", 32, Opcode<12, gfx8=20, gfx10=12, gfx11=20>,
  [Gfx11<"buffer_load_b32">]>;
defm BUFFER_LOAD_DWORDX2 : BufferLoad<"buffer_load_dwordx2", 64, Opcode<13, gfx8=21, gfx10=13, gfx11=21>,
  [Gfx11<"buffer_load_b64">]>;
defm BUFFER_LOAD_DWORDX3 : BufferLoad<"buffer_load_dwordx3", 96, Opcode<15, gfx8=22, gfx10=15, gfx11=22>,
  [Gfx11<"buffer_load_b96">]>;
defm BUFFER_LOAD_DWORDX4 : BufferLoad<"buffer_load_dwordx4", 128, Opcode<14, gfx8=23, gfx10=14, gfx11=23>,
  [Gfx11<"buffer_load_b128">]>;
defm BUFFER_LOAD_FORMAT_X : BufferLoad<"buffer_load_format_x", 32, Opcode<0>>;
defm BUFFER_LOAD_FORMAT_XY : BufferLoad<"buffer_load_format_xy", 64, Opcode<1>>;
defm BUFFER_LOAD_FORMAT_XYZ : BufferLoad<"buffer_load_format_xyz", 96, Opcode<2>>;
defm BUFFER_LOAD_FORMAT_XYZW : BufferLoad<"buffer_load_format_xyzw", 128, Opcode<3>>;
defm BUFFER_LOAD_UBYTE_D16 : BufferLoadHalf<"buffer_load_ubyte_d16", Opcode<gfx9=32, gfx11=30>,
  [Gfx11<"buffer_load_d16_u8">]>;
defm BUFFER_LOAD_UBYTE_D16_HI : BufferLoadHalf<"buffer_load_ubyte_d16_hi", Opcode<gfx9=33>,
  [Gfx11<"buffer_load_d16_hi_u8">]>;
defm BUFFER_LOAD_SBYTE_D16 : BufferLoadHalf<"buffer_load_sbyte_d16", Opcode<gfx9=34, gfx11=31>,
  [Gfx11<"buffer_load_d16_i8">]>;
defm BUFFER_LOAD_SBYTE_D16_HI : BufferLoadHalf<"buffer_load_sbyte_d16_hi", Opcode<gfx9=35, gfx11=34>,
  [Gfx11<"buffer_load_d16_hi_i8">]>;
defm BUFFER_LOAD_SHORT_D16 : BufferLoadHalf<"buffer_load_short_d16", Opcode<gfx9=36, gfx11=32>,
  [Gfx11<"buffer_load_d16_b16">]>;
defm BUFFER_LOAD_SHORT_D16_HI : BufferLoadHalf<"buffer_load_short_d16_hi", Opcode<gfx9=37, gfx11=35>,
  [Gfx11<"buffer_load_d16_hi_b16">]>;

defm BUFFER_STORE_BYTE : BufferStore<"buffer_store_byte", 32, Opcode<24>, [Gfx11<"buffer_store_b8">]>;
defm BUFFER_STORE_SHORT : BufferStore<"buffer_store_short", 32, Opcode<26, gfx11=25>, [Gfx11<"buffer_store_b16">]>;
defm BUFFER_STORE_BYTE_D16_HI : BufferStore<"buffer_store_byte_d16_hi", 32, Opcode<gfx9=25, gfx11=36>,
  [Gfx11<"buffer_store_d16_hi_b8">]>;
defm BUFFER_STORE_SHORT_D16_HI : BufferStore<"buffer_store_short_d16_hi", 32, Opcode<gfx9=27, gfx11=37>,
  [Gfx11<"buffer_store_d16_hi_b16">]>;
defm BUFFER_STORE_DWORD : BufferStore<"buffer_store_dword", 32, Opcode<28, gfx11=26>, [Gfx11<"buffer_store_b32">]>;
defm BUFFER_STORE_DWORDX2 : BufferStore<"buffer_store_dwordx2", 64, Opcode<29, gfx11=27>, [Gfx11<"buffer_store_b64">]>;
defm BUFFER_STORE_DWORDX3 : BufferStore<"buffer_store_dwordx3", 96, Opcode<31, gfx8=30, gfx10=31, gfx11=28>,
  [Gfx11<"buffer_store_b96">]>;
defm BUFFER_STORE_DWORDX4 : BufferStore<"buffer_store_dwordx4", 128, Opcode<30, gfx8=31, gfx10=30, gfx11=29>,
  [Gfx11<"buffer_store_b128">]>;
defm BUFFER_STORE_FORMAT_X : BufferStore<"buffer_store_format_x", 32, Opcode<4>>;
defm BUFFER_STORE_FORMAT_XY : BufferStore<"buffer_store_format_xy", 64, Opcode<5>>;
defm BUFFER_STORE_FORMAT_XYZ : BufferStore<"buffer_store_format_xyz", 96, Opcode<6>>;
defm BUFFER_STORE_FORMAT_XYZW : BufferStore<"buffer_store_format_xyzw", 128, Opcode<7>>;

// Channels of 16 bits, by the registers that they take: on gfx803 one each.
foreach i = 0...3 in foreach isPacked = [false, true] in {
  defvar channels = !substr("xyzw", 0, !add(i, 1));
  defvar ending = !toupper(channels) # !if(isPacked, "", "_WIDE");
  defvar size = !mul(!add(!if(isPacked, !div(i, 2), i), 1), 32);
  defvar numbers = !foreach(n, [!add(i, 8), !add(i, 12)],
    !if(isPacked, Opcode<gfx9=n, gfx10=!add(n, 120), gfx11=n>, Opcode<gfx8=n, gfx9=Gone>));
  defm BUFFER_LOAD_FORMAT_D16_#ending : BufferLoad<"buffer_load_format_d16_" # channels, size, numbers[0],
    [Gfx11<"buffer_load_d16_format_" # channels>]>;
  defm BUFFER_STORE_FORMAT_D16_#ending : BufferStore<"buffer_store_format_d16_" # channels, size, numbers[1],
    [Gfx11<"buffer_store_d16_format_" # channels>]>;
}

defm BUFFER_ATOMIC_SWAP : BufferAtomic<"buffer_atomic_swap", 32, Opcode<48, gfx8=64, gfx10=48, gfx11=51>,
  [Gfx11<"buffer_atomic_swap_b32">]>;
defm BUFFER_ATOMIC_ADD : BufferAtomic<"buffer_atomic_add", 32, Opcode<50, gfx8=66, gfx10=50, gfx11=53>,
  [Gfx11<"buffer_atomic_add_u32">]>;
defm BUFFER_ATOMIC_SUB : BufferAtomic<"buffer_atomic_sub", 32, Opcode<51, gfx8=67, gfx10=51, gfx11=54>,
  [Gfx11<"buffer_atomic_sub_u32">]>;
defm BUFFER_ATOMIC_SMIN : BufferAtomic<"buffer_atomic_smin", 32, Opcode<53, gfx8=68, gfx10=53, gfx11=56>,
  [Gfx11<"buffer_atomic_min_i32">]>;
defm BUFFER_ATOMIC_UMIN : BufferAtomic<"buffer_atomic_umin", 32, Opcode<54, gfx8=69, gfx10=54, gfx11=57>,
  [Gfx11<"buffer_atomic_min_u32">]>;
defm BUFFER_ATOMIC_SMAX : BufferAtomic<"buffer_atomic_smax", 32, Opcode<55, gfx8=70, gfx10=55, gfx11=58>,
  [Gfx11<"buffer_atomic_max_i32">]>;
defm BUFFER_ATOMIC_UMAX : BufferAtomic<"buffer_atomic_umax", 32, Opcode<56, gfx8=71, gfx10=56, gfx11=59>,
  [Gfx11<"buffer_atomic_max_u32">]>;
defm BUFFER_ATOMIC_AND : BufferAtomic<"buffer_atomic_and", 32, Opcode<57, gfx8=72, gfx10=57, gfx11=60>,
  [Gfx11<"buffer_atomic_and_b32">]>;
defm BUFFER_ATOMIC_OR : BufferAtomic<"buffer_atomic_or", 32, Opcode<58, gfx8=73, gfx10=58, gfx11=61>,
  [Gfx11<"buffer_atomic_or_b32">]>;
defm BUFFER_ATOMIC_XOR : BufferAtomic<"buffer_atomic_xor", 32, Opcode<59, gfx8=74, gfx10=59, gfx11=62>,
  [Gfx11<"buffer_atomic_xor_b32">]>;
defm BUFFER_ATOMIC_INC : BufferAtomic<"buffer_atomic_inc", 32, Opcode<60, gfx8=75, gfx10=60, gfx11=63>,
  [Gfx11<"buffer_atomic_inc_u32">]>;
defm BUFFER_ATOMIC_DEC : BufferAtomic<"buffer_atomic_dec", 32, Opcode<61, gfx8=76, gfx10=61, gfx11=64>,
  [Gfx11<"buffer_atomic_dec_u32">]>;
defm BUFFER_ATOMIC_CSUB : BufferAtomic<"buffer_atomic_csub", 32, Opcode<gfx10=52, gfx11=55, gfx101=Gone>, [Gfx11<"buffer_atomic_csub_u32">, Gfx12<"buffer_atomic_sub_clamp_u32">]>;
defm BUFFER_ATOMIC_ADD_F32 : BufferAtomic<"buffer_atomic_add_f32", 32, Opcode<gfx90a=77, gfx11=86>>;
defm BUFFER_ATOMIC_PK_ADD_F16 : BufferAtomic<"buffer_atomic_pk_add_f16", 32, Opcode<gfx90a=78, gfx12=89>>;
defm BUFFER_ATOMIC_PK_ADD_BF16 : BufferAtomic<"buffer_atomic_pk_add_bf16", 32, Opcode<gfx950=82, gfx12=90>>;
defm BUFFER_ATOMIC_FMIN : BufferAtomic<"buffer_atomic_fmin", 32, Opcode<63, gfx8=Gone, gfx10=63, gfx11=81>,
  [Gfx11<"buffer_atomic_min_f32">, Gfx12<"buffer_atomic_min_num_f32">]>;
defm BUFFER_ATOMIC_FMAX : BufferAtomic<"buffer_atomic_fmax", 32, Opcode<64, gfx8=Gone, gfx10=64, gfx11=82>,
  [Gfx11<"buffer_atomic_max_f32">, Gfx12<"buffer_atomic_max_num_f32">]>;
defm BUFFER_ATOMIC_CMPSWAP : BufferAtomic<"buffer_atomic_cmpswap", 64, Opcode<49, gfx8=65, gfx10=49, gfx11=52>,
  [Gfx11<"buffer_atomic_cmpswap_b32">]>;
defm BUFFER_ATOMIC_FCMPSWAP : BufferAtomic<"buffer_atomic_fcmpswap", 64, Opcode<62, gfx8=Gone, gfx10=62, gfx11=80, gfx12=Gone>,
  [Gfx11<"buffer_atomic_cmpswap_f32">]>;

defm BUFFER_ATOMIC_SWAP_X2 : BufferAtomic<"buffer_atomic_swap_x2", 64, Opcode<80, gfx8=96, gfx10=80, gfx11=65>,
  [Gfx11<"buffer_atomic_swap_b64">]>;
defm BUFFER_ATOMIC_ADD_X2 : BufferAtomic<"buffer_atomic_add_x2", 64, Opcode<82, gfx8=98, gfx10=82, gfx11=67>,
  [Gfx11<"buffer_atomic_add_u64">]>;
defm BUFFER_ATOMIC_SUB_X2 : BufferAtomic<"buffer_atomic_sub_x2", 64, Opcode<83, gfx8=99, gfx10=83, gfx11=68>,
  [Gfx11<"buffer_atomic_sub_u64">]>;
defm BUFFER_ATOMIC_SMIN_X2 : BufferAtomic<"buffer_atomic_smin_x2", 64, Opcode<85, gfx8=100, gfx10=85, gfx11=69>,
  [Gfx11<"buffer_atomic_min_i64">]>;
defm BUFFER_ATOMIC_UMIN_X2 : BufferAtomic<"buffer_atomic_umin_x2", 64, Opcode<86, gfx8=101, gfx10=86, gfx11=70>,
  [Gfx11<"buffer_atomic_min_u64">]>;
defm BUFFER_ATOMIC_SMAX_X2 : BufferAtomic<"buffer_atomic_smax_x2", 64, Opcode<87, gfx8=102, gfx10=87, gfx11=71>,
  [Gfx11<"buffer_atomic_max_i64">]>;
defm BUFFER_ATOMIC_UMAX_X2 : BufferAtomic<"buffer_atomic_umax_x2", 64, Opcode<88, gfx8=103, gfx10=88, gfx11=72>,
  [Gfx11<"buffer_atomic_max_u64">]>;
defm BUFFER_ATOMIC_AND_X2 : BufferAtomic<"buffer_atomic_and_x2", 64, Opcode<89, gfx8=104, gfx10=89, gfx11=73>,
  [Gfx11<"buffer_atomic_and_b64">]>;
defm BUFFER_ATOMIC_OR_X2 : BufferAtomic<"buffer_atomic_or_x2", 64, Opcode<90, gfx8=105, gfx10=90, gfx11=74>,
  [Gfx11<"buffer_atomic_or_b64">]>;
defm BUFFER_ATOMIC_XOR_X2 : BufferAtomic<"buffer_atomic_xor_x2", 64, Opcode<91, gfx8=106, gfx10=91, gfx11=75>,
  [Gfx11<"buffer_atomic_xor_b64">]>;
defm BUFFER_ATOMIC_INC_X2 : BufferAtomic<"buffer_atomic_inc_x2", 64, Opcode<92, gfx8=107, gfx10=92, gfx11=76>,
  [Gfx11<"buffer_atomic_inc_u64">]>;
defm BUFFER_ATOMIC_DEC_X2 : BufferAtomic<"buffer_atomic_dec_x2", 64, Opcode<93, gfx8=108, gfx10=93, gfx11=77>,
  [Gfx11<"buffer_atomic_dec_u64">]>;
defm BUFFER_ATOMIC_ADD_F64 : BufferAtomic<"buffer_atomic_add_f64", 64, Opcode<gfx90a=79>>;
defm BUFFER_ATOMIC_MIN_F64 : BufferAtomic<"buffer_atomic_min_f64", 64, Opcode<gfx90a=80>>;
defm BUFFER_ATOMIC_MAX_F64 : BufferAtomic<"buffer_atomic_max_f64", 64, Opcode<gfx90a=81>>;
defm BUFFER_ATOMIC_FMIN_X2 : BufferAtomic<"buffer_atomic_fmin_x2", 64, Opcode<95, gfx8=Gone, gfx10=95, gfx11=Gone>>;
defm BUFFER_ATOMIC_FMAX_X2 : BufferAtomic<"buffer_atomic_fmax_x2", 64, Opcode<96, gfx8=Gone, gfx10=96, gfx11=Gone>>;
defm BUFFER_ATOMIC_CMPSWAP_X2 : BufferAtomic<"buffer_atomic_cmpswap_x2", 128, Opcode<81, gfx8=97, gfx10=81, gfx11=66>,
  [Gfx11<"buffer_atomic_cmpswap_b64">]>;
defm BUFFER_ATOMIC_FCMPSWAP_X2 : BufferAtomic<"buffer_atomic_fcmpswap_x2", 128,
  Opcode<94, gfx8=Gone, gfx10=94, gfx11=Gone>>;

class VectorCache<string mnemonic, dag scope, Numbers opcodes> : Pseudo<mnemonic, opcodes, MUBUFFormat, (outs), scope, ""> {
  let Uses = [EXEC];
}

// gfx942 says which caches are meant.
def GroupScope : Flag<""> { let Spelling = Keyword<gfx942="sc0">; }
def DeviceScope : Flag<""> { let Spelling = Keyword<gfx942="sc1">; }
defvar Scope = (ins GroupScope:$glc, DeviceScope:$scc);

def BUFFER_WBINVL1 : VectorCache<"buffer_wbinvl1", (ins), Opcode<113, gfx8=62, gfx942=Gone, gfx10=Gone>>;
def BUFFER_WBINVL1_VOL : VectorCache<"buffer_wbinvl1_vol", (ins), Opcode<gfx8=63, gfx942=Gone, gfx10=Gone>>;
def BUFFER_INVL2 : VectorCache<"buffer_invl2", (ins), Opcode<gfx90a=41, gfx942=Gone>>;
def BUFFER_GL0_INV : VectorCache<"buffer_gl0_inv", (ins), Opcode<gfx10=113, gfx11=43, gfx12=Gone>>;
def BUFFER_GL1_INV : VectorCache<"buffer_gl1_inv", (ins), Opcode<gfx10=114, gfx11=44, gfx12=Gone>>;
let Special = "write-back" in def BUFFER_WBL2 : VectorCache<"buffer_wbl2", Scope, Opcode<gfx90a=40>>;
def BUFFER_INV : VectorCache<"buffer_inv", Scope, Opcode<gfx942=41>>;
