// Memory by address. One line makes the flat_, global_ and scratch_ instruction, in each of their address modes:
// LOAD_DWORD makes FLAT_LOAD_DWORD, GLOBAL_LOAD_DWORD_SADDR and so on. Sizes are in bits.

class FlatMode<Segment segment, string name, dag address, list<Family> lacking> {
  string Prefix = segment.Name # "_";
  string Name = name;
  Format Where = FLATFormat<segment>;
  bit IsFlat = segment.IsFlat;
  dag Address = address;
  string VectorText = !if(segment.HasVector, "$vaddr", "off");
  string ScalarText = !cond(segment.IsFlat: "", segment.HasScalar: ", $saddr", true: ", off");
  list<Family> Lacking = lacking;
}

defvar AtomicModes = [
  FlatMode<Segment<"FLAT", 0, true, false>, "", (ins VReg_64:$vaddr), []>,
  FlatMode<Segment<"GLOBAL", 2, true, false>, "", (ins VReg_64:$vaddr), [VI]>,
  FlatMode<Segment<"GLOBAL", 2, true, true>, "SADDR", (ins SReg_64:$saddr, VReg_32:$vaddr), [VI]>,
];
// On gfx1100 `off` is a null saddr, so the decoder must meet the modes that have none first.
defvar FlatModes = AtomicModes # [
  FlatMode<Segment<"SCRATCH", 1, false, false>, "ST", (ins), Descendants<[VI], [GFX940, GFX10]>.Families # [GFX101]>,
  FlatMode<Segment<"SCRATCH", 1, true, false>, "", (ins VReg_32:$vaddr), [VI]>,
  FlatMode<Segment<"SCRATCH", 1, false, true>, "SADDR", (ins SScratch_32:$saddr), [VI]>,
  FlatMode<Segment<"SCRATCH", 1, true, true>, "SVS", (ins SScratch_32:$saddr, VReg_32:$vaddr), Lacks<HasArchitectedScratch>.Families>,
];

multiclass FlatAccess<list<FlatMode> modes, string name, dag results, dag data, dag rest, Numbers opcodes, string gfx11,
                      list<Family> noFlat = [], string gfx12 = ""> {
  foreach mode = modes in {
    defvar prefix = !tolower(mode.Prefix);
    let Operation = mode.Prefix # NAME, Variant = mode.Name, Lacking = !if(mode.IsFlat, noFlat, mode.Lacking), Uses = [EXEC] in
    def mode.Prefix # NAME # !if(!empty(mode.Name), "", "_") # mode.Name : Pseudo<prefix # name,
      opcodes, mode.Where, results,
      !con(mode.Address, data, (ins Offset:$offset), rest),
      !if(!empty(results), "", "$vdst, ") # mode.VectorText # !if(!empty(data), "", ", $vdata") # mode.ScalarText,
      !if(!empty(gfx11), []<Since>, [Gfx11<prefix # gfx11>]) # !if(!empty(gfx12), []<Since>, [Gfx12<prefix # gfx12>])>;
  }
}

multiclass FlatLoad<string name, int size, Numbers opcodes, string gfx11> {
  let mayLoad = true in defm "" : FlatAccess<FlatModes, name, (outs Data<size>.Class:$vdst), (ins), LoadPolicy, opcodes, gfx11>;
}

// It fills one half of its result and keeps the other.
multiclass FlatLoadHalf<string name, Numbers opcodes, string gfx11> {
  let mayLoad = true, Constraints = "$old = $vdst" in
    defm "" : FlatAccess<FlatModes, name, (outs VAReg_32:$vdst), (ins), !con((ins VAReg_32:$old), LoadPolicy), opcodes, gfx11>;
}

multiclass FlatStore<string name, int size, Numbers opcodes, string gfx11> {
  let mayStore = true in defm "" : FlatAccess<FlatModes, name, (outs), (ins Data<size>.Class:$vdata), StorePolicy, opcodes, gfx11>;
}

// cmpswap's data are the new value, then the expected one.
multiclass FlatAtomic<string name, int result, int size, Numbers opcodes, string gfx11 = "", list<Family> noFlat = [],
                      string gfx12 = ""> {
  defvar data = (ins Data<size>.Class:$vdata);
  defvar policy = AtomicPolicy<name, DLC>;
  let mayLoad = true, mayStore = true in {
    defm "" : FlatAccess<AtomicModes, name, (outs), data, policy.Plain, opcodes, gfx11, noFlat, gfx12>;
    defm _RTN : FlatAccess<AtomicModes, name, (outs Data<result>.Class:$vdst), data, policy.Returning, opcodes, gfx11, noFlat, gfx12>;
  }
}

defm LOAD_UBYTE : FlatLoad<"load_ubyte", 32, Opcode<gfx8=16, gfx10=8, gfx11=16>, "load_u8">;
defm LOAD_SBYTE : FlatLoad<"load_sbyte", 32, Opcode<gfx8=17, gfx10=9, gfx11=17>, "load_i8">;
defm LOAD_USHORT : FlatLoad<"load_ushort", 32, Opcode<gfx8=18, gfx10=10, gfx11=18>, "load_u16">;
defm LOAD_SSHORT : FlatLoad<"load_sshort", 32, Opcode<gfx8=19, gfx10=11, gfx11=19>, "load_i16">;
defm LOAD_DWORD : FlatLoad<"load_dword", 32, Opcode<gfx8=20, gfx10=12, gfx11=20>, "load_b32">;
defm LOAD_DWORDX2 : FlatLoad<"load_dwordx2", 64, Opcode<gfx8=21, gfx10=13, gfx11=21>, "load_b64">;
defm LOAD_DWORDX3 : FlatLoad<"load_dwordx3", 96, Opcode<gfx8=22, gfx10=15, gfx11=22>, "load_b96">;
defm LOAD_DWORDX4 : FlatLoad<"load_dwordx4", 128, Opcode<gfx8=23, gfx10=14, gfx11=23>, "load_b128">;
defm LOAD_UBYTE_D16 : FlatLoadHalf<"load_ubyte_d16", Opcode<gfx9=32, gfx11=30>, "load_d16_u8">;
defm LOAD_UBYTE_D16_HI : FlatLoadHalf<"load_ubyte_d16_hi", Opcode<gfx9=33>, "load_d16_hi_u8">;
defm LOAD_SBYTE_D16 : FlatLoadHalf<"load_sbyte_d16", Opcode<gfx9=34, gfx11=31>, "load_d16_i8">;
defm LOAD_SBYTE_D16_HI : FlatLoadHalf<"load_sbyte_d16_hi", Opcode<gfx9=35, gfx11=34>, "load_d16_hi_i8">;
defm LOAD_SHORT_D16 : FlatLoadHalf<"load_short_d16", Opcode<gfx9=36, gfx11=32>, "load_d16_b16">;
defm LOAD_SHORT_D16_HI : FlatLoadHalf<"load_short_d16_hi", Opcode<gfx9=37, gfx11=35>, "load_d16_hi_b16">;

defm STORE_BYTE : FlatStore<"store_byte", 32, Opcode<gfx8=24>, "store_b8">;
defm STORE_SHORT : FlatStore<"store_short", 32, Opcode<gfx8=26, gfx11=25>, "store_b16">;
defm STORE_BYTE_D16_HI : FlatStore<"store_byte_d16_hi", 32, Opcode<gfx9=25, gfx11=36>, "store_d16_hi_b8">;
defm STORE_SHORT_D16_HI : FlatStore<"store_short_d16_hi", 32, Opcode<gfx9=27, gfx11=37>, "store_d16_hi_b16">;
defm STORE_DWORD : FlatStore<"store_dword", 32, Opcode<gfx8=28, gfx11=26>, "store_b32">;
defm STORE_DWORDX2 : FlatStore<"store_dwordx2", 64, Opcode<gfx8=29, gfx11=27>, "store_b64">;
defm STORE_DWORDX3 : FlatStore<"store_dwordx3", 96, Opcode<gfx8=30, gfx10=31, gfx11=28>, "store_b96">;
defm STORE_DWORDX4 : FlatStore<"store_dwordx4", 128, Opcode<gfx8=31, gfx10=30, gfx11=29>, "store_b128">;

defm ATOMIC_SWAP : FlatAtomic<"atomic_swap", 32, 32, Opcode<gfx8=64, gfx10=48, gfx11=51>, "atomic_swap_b32">;
defm ATOMIC_ADD : FlatAtomic<"atomic_add", 32, 32, Opcode<gfx8=66, gfx10=50, gfx11=53>, "atomic_add_u32">;
defm ATOMIC_SUB : FlatAtomic<"atomic_sub", 32, 32, Opcode<gfx8=67, gfx10=51, gfx11=54>, "atomic_sub_u32">;
defm ATOMIC_SMIN : FlatAtomic<"atomic_smin", 32, 32, Opcode<gfx8=68, gfx10=53, gfx11=56>, "atomic_min_i32">;
defm ATOMIC_UMIN : FlatAtomic<"atomic_umin", 32, 32, Opcode<gfx8=69, gfx10=54, gfx11=57>, "atomic_min_u32">;
defm ATOMIC_SMAX : FlatAtomic<"atomic_smax", 32, 32, Opcode<gfx8=70, gfx10=55, gfx11=58>, "atomic_max_i32">;
defm ATOMIC_UMAX : FlatAtomic<"atomic_umax", 32, 32, Opcode<gfx8=71, gfx10=56, gfx11=59>, "atomic_max_u32">;
defm ATOMIC_AND : FlatAtomic<"atomic_and", 32, 32, Opcode<gfx8=72, gfx10=57, gfx11=60>, "atomic_and_b32">;
defm ATOMIC_OR : FlatAtomic<"atomic_or", 32, 32, Opcode<gfx8=73, gfx10=58, gfx11=61>, "atomic_or_b32">;
defm ATOMIC_XOR : FlatAtomic<"atomic_xor", 32, 32, Opcode<gfx8=74, gfx10=59, gfx11=62>, "atomic_xor_b32">;
defm ATOMIC_INC : FlatAtomic<"atomic_inc", 32, 32, Opcode<gfx8=75, gfx10=60, gfx11=63>, "atomic_inc_u32">;
defm ATOMIC_DEC : FlatAtomic<"atomic_dec", 32, 32, Opcode<gfx8=76, gfx10=61, gfx11=64>, "atomic_dec_u32">;
defm ATOMIC_ADD_F32 : FlatAtomic<"atomic_add_f32", 32, 32, Opcode<gfx90a=77, gfx11=86>, noFlat=[GFX90A]>;
defm ATOMIC_PK_ADD_F16 : FlatAtomic<"atomic_pk_add_f16", 32, 32, Opcode<gfx90a=78, gfx12=89>, noFlat=[GFX90A]>;
defm ATOMIC_PK_ADD_BF16 : FlatAtomic<"atomic_pk_add_bf16", 32, 32, Opcode<gfx942=82, gfx12=90>>;
defm ATOMIC_FMIN : FlatAtomic<"atomic_fmin", 32, 32, Opcode<gfx10=63, gfx11=81>, "atomic_min_f32", gfx12="atomic_min_num_f32">;
defm ATOMIC_FMAX : FlatAtomic<"atomic_fmax", 32, 32, Opcode<gfx10=64, gfx11=82>, "atomic_max_f32", gfx12="atomic_max_num_f32">;
defm ATOMIC_CMPSWAP : FlatAtomic<"atomic_cmpswap", 32, 64, Opcode<gfx8=65, gfx10=49, gfx11=52>, "atomic_cmpswap_b32">;
defm ATOMIC_FCMPSWAP : FlatAtomic<"atomic_fcmpswap", 32, 64, Opcode<gfx10=62, gfx11=80, gfx12=Gone>, "atomic_cmpswap_f32">;

defm ATOMIC_SWAP_X2 : FlatAtomic<"atomic_swap_x2", 64, 64, Opcode<gfx8=96, gfx10=80, gfx11=65>, "atomic_swap_b64">;
defm ATOMIC_ADD_X2 : FlatAtomic<"atomic_add_x2", 64, 64, Opcode<gfx8=98, gfx10=82, gfx11=67>, "atomic_add_u64">;
defm ATOMIC_SUB_X2 : FlatAtomic<"atomic_sub_x2", 64, 64, Opcode<gfx8=99, gfx10=83, gfx11=68>, "atomic_sub_u64">;
defm ATOMIC_SMIN_X2 : FlatAtomic<"atomic_smin_x2", 64, 64, Opcode<gfx8=100, gfx10=85, gfx11=69>, "atomic_min_i64">;
defm ATOMIC_UMIN_X2 : FlatAtomic<"atomic_umin_x2", 64, 64, Opcode<gfx8=101, gfx10=86, gfx11=70>, "atomic_min_u64">;
defm ATOMIC_SMAX_X2 : FlatAtomic<"atomic_smax_x2", 64, 64, Opcode<gfx8=102, gfx10=87, gfx11=71>, "atomic_max_i64">;
defm ATOMIC_UMAX_X2 : FlatAtomic<"atomic_umax_x2", 64, 64, Opcode<gfx8=103, gfx10=88, gfx11=72>, "atomic_max_u64">;
defm ATOMIC_AND_X2 : FlatAtomic<"atomic_and_x2", 64, 64, Opcode<gfx8=104, gfx10=89, gfx11=73>, "atomic_and_b64">;
defm ATOMIC_OR_X2 : FlatAtomic<"atomic_or_x2", 64, 64, Opcode<gfx8=105, gfx10=90, gfx11=74>, "atomic_or_b64">;
defm ATOMIC_XOR_X2 : FlatAtomic<"atomic_xor_x2", 64, 64, Opcode<gfx8=106, gfx10=91, gfx11=75>, "atomic_xor_b64">;
defm ATOMIC_INC_X2 : FlatAtomic<"atomic_inc_x2", 64, 64, Opcode<gfx8=107, gfx10=92, gfx11=76>, "atomic_inc_u64">;
defm ATOMIC_DEC_X2 : FlatAtomic<"atomic_dec_x2", 64, 64, Opcode<gfx8=108, gfx10=93, gfx11=77>, "atomic_dec_u64">;
defm ATOMIC_ADD_F64 : FlatAtomic<"atomic_add_f64", 64, 64, Opcode<gfx90a=79>>;
defm ATOMIC_MIN_F64 : FlatAtomic<"atomic_min_f64", 64, 64, Opcode<gfx90a=80>>;
defm ATOMIC_MAX_F64 : FlatAtomic<"atomic_max_f64", 64, 64, Opcode<gfx90a=81>>;
defm ATOMIC_FMIN_X2 : FlatAtomic<"atomic_fmin_x2", 64, 64, Opcode<gfx10=95, gfx11=Gone>>;
defm ATOMIC_FMAX_X2 : FlatAtomic<"atomic_fmax_x2", 64, 64, Opcode<gfx10=96, gfx11=Gone>>;
defm ATOMIC_CMPSWAP_X2 : FlatAtomic<"atomic_cmpswap_x2", 64, 128, Opcode<gfx8=97, gfx10=81, gfx11=66>,
  "atomic_cmpswap_b64">;
defm ATOMIC_FCMPSWAP_X2 : FlatAtomic<"atomic_fcmpswap_x2", 64, 128, Opcode<gfx10=94, gfx11=Gone>>;

// The vector caches, up to a scope.
class GlobalCache<string mnemonic, int opcode>
    : Pseudo<mnemonic, Opcode<gfx12=opcode>, AtomicModes[1].Where, (outs), (ins CacheScope:$scope), "">;

def GLOBAL_INV : GlobalCache<"global_inv", 43>;
let Special = "write-back" in {
  def GLOBAL_WB : GlobalCache<"global_wb", 44>;
  def GLOBAL_WBINV : GlobalCache<"global_wbinv", 79>;
}
