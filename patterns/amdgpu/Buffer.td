// Memory through a buffer's descriptor, and the vector caches. Sizes are in bits.

defvar CachePolicy = (ins GLC:$glc, SLC:$slc, DLC:$dlc, SystemScope:$scc);

class AtomicPolicy<string mnemonic, Flag dlc> {
  defvar scope = !if(!ge(!find(mnemonic, "_f"), 0), FloatAtomicScope, SystemScope);
  dag Plain = (ins SLC:$slc, dlc:$dlc, scope:$scc);
  dag Returning = !con((ins ReturnsOld:$glc), Plain);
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

multiclass BufferAccess<string mnemonic, dag results, dag data, dag policy, list<int> opcodes, list<Since> renames,
                        Format format = MUBUFFormat, dag dataFormat = (ins)> {
  foreach mode = BufferModes in
    let Operation = NAME, Variant = mode.Name, Uses = [EXEC] in
    def "_" # mode.Name : Pseudo<mnemonic, Except<mode.Lacking, opcodes>.Opcodes, format, results,
      !con(data, mode.Address, dataFormat, mode.Flags, policy), mode.Text, renames>;
}

class Data<int size> : RunOf<"VAReg", size>;

multiclass BufferLoad<string mnemonic, int size, list<int> opcodes, list<Since> renames = []> {
  let mayLoad = true in defm "" : BufferAccess<mnemonic, (outs Data<size>.Class:$vdata), (ins), CachePolicy, opcodes, renames>;
}

// It fills one half of its result and keeps the other.
multiclass BufferLoadHalf<string mnemonic, list<int> opcodes, list<Since> renames> {
  let mayLoad = true, Constraints = "$old = $vdata" in
    defm "" : BufferAccess<mnemonic, (outs VAReg_32:$vdata), (ins VAReg_32:$old), CachePolicy, opcodes, renames>;
}

multiclass BufferStore<string mnemonic, int size, list<int> opcodes, list<Since> renames = []> {
  let mayStore = true in defm "" : BufferAccess<mnemonic, (outs), (ins Data<size>.Class:$vdata), CachePolicy, opcodes, renames>;
}

// With _RTN, the old value replaces the data; for cmpswap, its first half.
multiclass BufferAtomic<string mnemonic, int size, list<int> opcodes, list<Since> renames = []> {
  defvar data = Data<size>.Class;
  defvar policy = AtomicPolicy<mnemonic, BufferAtomicDLC>;
  let mayLoad = true, mayStore = true in {
    defm "" : BufferAccess<mnemonic, (outs), (ins data:$vdata), policy.Plain, opcodes, renames>;
    let Constraints = "$vdata = $vdst" in
      defm _RTN : BufferAccess<mnemonic, (outs data:$vdst), (ins data:$vdata), policy.Returning, opcodes, renames>;
  }
}

defm BUFFER_LOAD_UBYTE : BufferLoad<"buffer_load_ubyte", 32, [8, 16, 16, 16, 16, 8, 16], [Gfx11<"buffer_load_u8">]>;
defm BUFFER_LOAD_SBYTE : BufferLoad<"buffer_load_sbyte", 32, [9, 17, 17, 17, 17, 9, 17], [Gfx11<"buffer_load_i8">]>;
defm BUFFER_LOAD_USHORT : BufferLoad<"buffer_load_ushort", 32, [10, 18, 18, 18, 18, 10, 18],
  [Gfx11<"buffer_load_u16">]>;
defm BUFFER_LOAD_SSHORT : BufferLoad<"buffer_load_sshort", 32, [11, 19, 19, 19, 19, 11, 19],
  [Gfx11<"buffer_load_i16">]>;
defm BUFFER_LOAD_DWORD : BufferLoad<"buffer_load_dword", 32, [12, 20, 20, 20, 20, 12, 20], [Gfx11<"buffer_load_b32">]>;
defm BUFFER_LOAD_DWORDX2 : BufferLoad<"buffer_load_dwordx2", 64, [13, 21, 21, 21, 21, 13, 21],
  [Gfx11<"buffer_load_b64">]>;
defm BUFFER_LOAD_DWORDX3 : BufferLoad<"buffer_load_dwordx3", 96, [15, 22, 22, 22, 22, 15, 22],
  [Gfx11<"buffer_load_b96">]>;
defm BUFFER_LOAD_DWORDX4 : BufferLoad<"buffer_load_dwordx4", 128, [14, 23, 23, 23, 23, 14, 23],
  [Gfx11<"buffer_load_b128">]>;
defm BUFFER_LOAD_FORMAT_X : BufferLoad<"buffer_load_format_x", 32, [0, 0, 0, 0, 0, 0, 0]>;
defm BUFFER_LOAD_FORMAT_XY : BufferLoad<"buffer_load_format_xy", 64, [1, 1, 1, 1, 1, 1, 1]>;
defm BUFFER_LOAD_FORMAT_XYZ : BufferLoad<"buffer_load_format_xyz", 96, [2, 2, 2, 2, 2, 2, 2]>;
defm BUFFER_LOAD_FORMAT_XYZW : BufferLoad<"buffer_load_format_xyzw", 128, [3, 3, 3, 3, 3, 3, 3]>;
defm BUFFER_LOAD_UBYTE_D16 : BufferLoadHalf<"buffer_load_ubyte_d16", [__, __, 32, 32, 32, 32, 30],
  [Gfx11<"buffer_load_d16_u8">]>;
defm BUFFER_LOAD_UBYTE_D16_HI : BufferLoadHalf<"buffer_load_ubyte_d16_hi", [__, __, 33, 33, 33, 33, 33],
  [Gfx11<"buffer_load_d16_hi_u8">]>;
defm BUFFER_LOAD_SBYTE_D16 : BufferLoadHalf<"buffer_load_sbyte_d16", [__, __, 34, 34, 34, 34, 31],
  [Gfx11<"buffer_load_d16_i8">]>;
defm BUFFER_LOAD_SBYTE_D16_HI : BufferLoadHalf<"buffer_load_sbyte_d16_hi", [__, __, 35, 35, 35, 35, 34],
  [Gfx11<"buffer_load_d16_hi_i8">]>;
defm BUFFER_LOAD_SHORT_D16 : BufferLoadHalf<"buffer_load_short_d16", [__, __, 36, 36, 36, 36, 32],
  [Gfx11<"buffer_load_d16_b16">]>;
defm BUFFER_LOAD_SHORT_D16_HI : BufferLoadHalf<"buffer_load_short_d16_hi", [__, __, 37, 37, 37, 37, 35],
  [Gfx11<"buffer_load_d16_hi_b16">]>;

defm BUFFER_STORE_BYTE : BufferStore<"buffer_store_byte", 32, [24, 24, 24, 24, 24, 24, 24], [Gfx11<"buffer_store_b8">]>;
defm BUFFER_STORE_SHORT : BufferStore<"buffer_store_short", 32, [26, 26, 26, 26, 26, 26, 25],
  [Gfx11<"buffer_store_b16">]>;
defm BUFFER_STORE_BYTE_D16_HI : BufferStore<"buffer_store_byte_d16_hi", 32, [__, __, 25, 25, 25, 25, 36],
  [Gfx11<"buffer_store_d16_hi_b8">]>;
defm BUFFER_STORE_SHORT_D16_HI : BufferStore<"buffer_store_short_d16_hi", 32, [__, __, 27, 27, 27, 27, 37],
  [Gfx11<"buffer_store_d16_hi_b16">]>;
defm BUFFER_STORE_DWORD : BufferStore<"buffer_store_dword", 32, [28, 28, 28, 28, 28, 28, 26],
  [Gfx11<"buffer_store_b32">]>;
defm BUFFER_STORE_DWORDX2 : BufferStore<"buffer_store_dwordx2", 64, [29, 29, 29, 29, 29, 29, 27],
  [Gfx11<"buffer_store_b64">]>;
defm BUFFER_STORE_DWORDX3 : BufferStore<"buffer_store_dwordx3", 96, [31, 30, 30, 30, 30, 31, 28],
  [Gfx11<"buffer_store_b96">]>;
defm BUFFER_STORE_DWORDX4 : BufferStore<"buffer_store_dwordx4", 128, [30, 31, 31, 31, 31, 30, 29],
  [Gfx11<"buffer_store_b128">]>;
defm BUFFER_STORE_FORMAT_X : BufferStore<"buffer_store_format_x", 32, [4, 4, 4, 4, 4, 4, 4]>;
defm BUFFER_STORE_FORMAT_XY : BufferStore<"buffer_store_format_xy", 64, [5, 5, 5, 5, 5, 5, 5]>;
defm BUFFER_STORE_FORMAT_XYZ : BufferStore<"buffer_store_format_xyz", 96, [6, 6, 6, 6, 6, 6, 6]>;
defm BUFFER_STORE_FORMAT_XYZW : BufferStore<"buffer_store_format_xyzw", 128, [7, 7, 7, 7, 7, 7, 7]>;

defm BUFFER_ATOMIC_SWAP : BufferAtomic<"buffer_atomic_swap", 32, [48, 64, 64, 64, 64, 48, 51],
  [Gfx11<"buffer_atomic_swap_b32">]>;
defm BUFFER_ATOMIC_ADD : BufferAtomic<"buffer_atomic_add", 32, [50, 66, 66, 66, 66, 50, 53],
  [Gfx11<"buffer_atomic_add_u32">]>;
defm BUFFER_ATOMIC_SUB : BufferAtomic<"buffer_atomic_sub", 32, [51, 67, 67, 67, 67, 51, 54],
  [Gfx11<"buffer_atomic_sub_u32">]>;
defm BUFFER_ATOMIC_SMIN : BufferAtomic<"buffer_atomic_smin", 32, [53, 68, 68, 68, 68, 53, 56],
  [Gfx11<"buffer_atomic_min_i32">]>;
defm BUFFER_ATOMIC_UMIN : BufferAtomic<"buffer_atomic_umin", 32, [54, 69, 69, 69, 69, 54, 57],
  [Gfx11<"buffer_atomic_min_u32">]>;
defm BUFFER_ATOMIC_SMAX : BufferAtomic<"buffer_atomic_smax", 32, [55, 70, 70, 70, 70, 55, 58],
  [Gfx11<"buffer_atomic_max_i32">]>;
defm BUFFER_ATOMIC_UMAX : BufferAtomic<"buffer_atomic_umax", 32, [56, 71, 71, 71, 71, 56, 59],
  [Gfx11<"buffer_atomic_max_u32">]>;
defm BUFFER_ATOMIC_AND : BufferAtomic<"buffer_atomic_and", 32, [57, 72, 72, 72, 72, 57, 60],
  [Gfx11<"buffer_atomic_and_b32">]>;
defm BUFFER_ATOMIC_OR : BufferAtomic<"buffer_atomic_or", 32, [58, 73, 73, 73, 73, 58, 61],
  [Gfx11<"buffer_atomic_or_b32">]>;
defm BUFFER_ATOMIC_XOR : BufferAtomic<"buffer_atomic_xor", 32, [59, 74, 74, 74, 74, 59, 62],
  [Gfx11<"buffer_atomic_xor_b32">]>;
defm BUFFER_ATOMIC_INC : BufferAtomic<"buffer_atomic_inc", 32, [60, 75, 75, 75, 75, 60, 63],
  [Gfx11<"buffer_atomic_inc_u32">]>;
defm BUFFER_ATOMIC_DEC : BufferAtomic<"buffer_atomic_dec", 32, [61, 76, 76, 76, 76, 61, 64],
  [Gfx11<"buffer_atomic_dec_u32">]>;
defm BUFFER_ATOMIC_ADD_F32 : BufferAtomic<"buffer_atomic_add_f32", 32, [__, __, __, 77, 77, __, 86]>;
defm BUFFER_ATOMIC_PK_ADD_F16 : BufferAtomic<"buffer_atomic_pk_add_f16", 32, [__, __, __, 78, 78, __, __]>;
defm BUFFER_ATOMIC_FMIN : BufferAtomic<"buffer_atomic_fmin", 32, [63, __, __, __, __, 63, 81],
  [Gfx11<"buffer_atomic_min_f32">]>;
defm BUFFER_ATOMIC_FMAX : BufferAtomic<"buffer_atomic_fmax", 32, [64, __, __, __, __, 64, 82],
  [Gfx11<"buffer_atomic_max_f32">]>;
defm BUFFER_ATOMIC_CMPSWAP : BufferAtomic<"buffer_atomic_cmpswap", 64, [49, 65, 65, 65, 65, 49, 52],
  [Gfx11<"buffer_atomic_cmpswap_b32">]>;
defm BUFFER_ATOMIC_FCMPSWAP : BufferAtomic<"buffer_atomic_fcmpswap", 64, [62, __, __, __, __, 62, 80],
  [Gfx11<"buffer_atomic_cmpswap_f32">]>;

defm BUFFER_ATOMIC_SWAP_X2 : BufferAtomic<"buffer_atomic_swap_x2", 64, [80, 96, 96, 96, 96, 80, 65],
  [Gfx11<"buffer_atomic_swap_b64">]>;
defm BUFFER_ATOMIC_ADD_X2 : BufferAtomic<"buffer_atomic_add_x2", 64, [82, 98, 98, 98, 98, 82, 67],
  [Gfx11<"buffer_atomic_add_u64">]>;
defm BUFFER_ATOMIC_SUB_X2 : BufferAtomic<"buffer_atomic_sub_x2", 64, [83, 99, 99, 99, 99, 83, 68],
  [Gfx11<"buffer_atomic_sub_u64">]>;
defm BUFFER_ATOMIC_SMIN_X2 : BufferAtomic<"buffer_atomic_smin_x2", 64, [85, 100, 100, 100, 100, 85, 69],
  [Gfx11<"buffer_atomic_min_i64">]>;
defm BUFFER_ATOMIC_UMIN_X2 : BufferAtomic<"buffer_atomic_umin_x2", 64, [86, 101, 101, 101, 101, 86, 70],
  [Gfx11<"buffer_atomic_min_u64">]>;
defm BUFFER_ATOMIC_SMAX_X2 : BufferAtomic<"buffer_atomic_smax_x2", 64, [87, 102, 102, 102, 102, 87, 71],
  [Gfx11<"buffer_atomic_max_i64">]>;
defm BUFFER_ATOMIC_UMAX_X2 : BufferAtomic<"buffer_atomic_umax_x2", 64, [88, 103, 103, 103, 103, 88, 72],
  [Gfx11<"buffer_atomic_max_u64">]>;
defm BUFFER_ATOMIC_AND_X2 : BufferAtomic<"buffer_atomic_and_x2", 64, [89, 104, 104, 104, 104, 89, 73],
  [Gfx11<"buffer_atomic_and_b64">]>;
defm BUFFER_ATOMIC_OR_X2 : BufferAtomic<"buffer_atomic_or_x2", 64, [90, 105, 105, 105, 105, 90, 74],
  [Gfx11<"buffer_atomic_or_b64">]>;
defm BUFFER_ATOMIC_XOR_X2 : BufferAtomic<"buffer_atomic_xor_x2", 64, [91, 106, 106, 106, 106, 91, 75],
  [Gfx11<"buffer_atomic_xor_b64">]>;
defm BUFFER_ATOMIC_INC_X2 : BufferAtomic<"buffer_atomic_inc_x2", 64, [92, 107, 107, 107, 107, 92, 76],
  [Gfx11<"buffer_atomic_inc_u64">]>;
defm BUFFER_ATOMIC_DEC_X2 : BufferAtomic<"buffer_atomic_dec_x2", 64, [93, 108, 108, 108, 108, 93, 77],
  [Gfx11<"buffer_atomic_dec_u64">]>;
defm BUFFER_ATOMIC_ADD_F64 : BufferAtomic<"buffer_atomic_add_f64", 64, [__, __, __, 79, 79, __, __]>;
defm BUFFER_ATOMIC_MIN_F64 : BufferAtomic<"buffer_atomic_min_f64", 64, [__, __, __, 80, 80, __, __]>;
defm BUFFER_ATOMIC_MAX_F64 : BufferAtomic<"buffer_atomic_max_f64", 64, [__, __, __, 81, 81, __, __]>;
defm BUFFER_ATOMIC_FMIN_X2 : BufferAtomic<"buffer_atomic_fmin_x2", 64, [95, __, __, __, __, 95, __]>;
defm BUFFER_ATOMIC_FMAX_X2 : BufferAtomic<"buffer_atomic_fmax_x2", 64, [96, __, __, __, __, 96, __]>;
defm BUFFER_ATOMIC_CMPSWAP_X2 : BufferAtomic<"buffer_atomic_cmpswap_x2", 128, [81, 97, 97, 97, 97, 81, 66],
  [Gfx11<"buffer_atomic_cmpswap_b64">]>;
defm BUFFER_ATOMIC_FCMPSWAP_X2 : BufferAtomic<"buffer_atomic_fcmpswap_x2", 128, [94, __, __, __, __, 94, __]>;

class VectorCache<string mnemonic, dag scope, list<int> opcodes> : Pseudo<mnemonic, opcodes, MUBUFFormat, (outs), scope, "">;

// gfx942 says which caches are meant.
def GroupScope : Flag<""> { let Keywords = ["", "", "", "", "sc0", "", ""]; }
def DeviceScope : Flag<""> { let Keywords = ["", "", "", "", "sc1", "", ""]; }
defvar Scope = (ins GroupScope:$glc, DeviceScope:$scc);

def BUFFER_WBINVL1 : VectorCache<"buffer_wbinvl1", (ins), [113, 62, 62, 62, __, __, __]>;
def BUFFER_WBINVL1_VOL : VectorCache<"buffer_wbinvl1_vol", (ins), [__, 63, 63, 63, __, __, __]>;
def BUFFER_INVL2 : VectorCache<"buffer_invl2", (ins), [__, __, __, 41, __, __, __]>;
def BUFFER_GL0_INV : VectorCache<"buffer_gl0_inv", (ins), [__, __, __, __, __, 113, 43]>;
def BUFFER_GL1_INV : VectorCache<"buffer_gl1_inv", (ins), [__, __, __, __, __, 114, 44]>;
let Special = "write-back" in def BUFFER_WBL2 : VectorCache<"buffer_wbl2", Scope, [__, __, __, 40, 40, __, __]>;
def BUFFER_INV : VectorCache<"buffer_inv", Scope, [__, __, __, __, 41, __, __]>;
