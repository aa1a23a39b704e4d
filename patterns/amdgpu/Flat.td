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
  FlatMode<Segment<"SCRATCH", 1, false, false>, "ST", (ins), [VI, GFX9, GFX90A]>,
  FlatMode<Segment<"SCRATCH", 1, true, false>, "", (ins VReg_32:$vaddr), [VI]>,
  FlatMode<Segment<"SCRATCH", 1, false, true>, "SADDR", (ins SScratch_32:$saddr), [VI]>,
  FlatMode<Segment<"SCRATCH", 1, true, true>, "SVS", (ins SScratch_32:$saddr, VReg_32:$vaddr), [VI, GFX9, GFX90A, GFX10]>,
];

multiclass FlatAccess<list<FlatMode> modes, string name, dag results, dag data, dag rest, list<int> opcodes, string gfx11,
                      list<Family> noFlat = []> {
  foreach mode = modes in {
    defvar prefix = !tolower(mode.Prefix);
    let Operation = mode.Prefix # NAME, Variant = mode.Name, Uses = [EXEC] in
    def mode.Prefix # NAME # !if(!empty(mode.Name), "", "_") # mode.Name : Pseudo<prefix # name,
      Except<!if(mode.IsFlat, noFlat, mode.Lacking), opcodes>.Opcodes, mode.Where, results,
      !con(mode.Address, data, (ins Offset:$offset), rest),
      !if(!empty(results), "", "$vdst, ") # mode.VectorText # !if(!empty(data), "", ", $vdata") # mode.ScalarText,
      !if(!empty(gfx11), []<Since>, [Gfx11<prefix # gfx11>])>;
  }
}

multiclass FlatLoad<string name, int size, list<int> opcodes, string gfx11> {
  let mayLoad = true in defm "" : FlatAccess<FlatModes, name, (outs Data<size>.Class:$vdst), (ins), CachePolicy, opcodes, gfx11>;
}

// It fills one half of its result and keeps the other.
multiclass FlatLoadHalf<string name, list<int> opcodes, string gfx11> {
  let mayLoad = true, Constraints = "$old = $vdst" in
    defm "" : FlatAccess<FlatModes, name, (outs VAReg_32:$vdst), (ins), !con((ins VAReg_32:$old), CachePolicy), opcodes, gfx11>;
}

multiclass FlatStore<string name, int size, list<int> opcodes, string gfx11> {
  let mayStore = true in defm "" : FlatAccess<FlatModes, name, (outs), (ins Data<size>.Class:$vdata), CachePolicy, opcodes, gfx11>;
}

// cmpswap's data are the new value, then the expected one.
multiclass FlatAtomic<string name, int result, int size, list<int> opcodes, string gfx11 = "", list<Family> noFlat = []> {
  defvar data = (ins Data<size>.Class:$vdata);
  defvar policy = AtomicPolicy<name, DLC>;
  let mayLoad = true, mayStore = true in {
    defm "" : FlatAccess<AtomicModes, name, (outs), data, policy.Plain, opcodes, gfx11, noFlat>;
    defm _RTN : FlatAccess<AtomicModes, name, (outs Data<result>.Class:$vdst), data, policy.Returning, opcodes, gfx11, noFlat>;
  }
}

defm LOAD_UBYTE : FlatLoad<"load_ubyte", 32, [__, 16, 16, 16, 16, 8, 16], "load_u8">;
defm LOAD_SBYTE : FlatLoad<"load_sbyte", 32, [__, 17, 17, 17, 17, 9, 17], "load_i8">;
defm LOAD_USHORT : FlatLoad<"load_ushort", 32, [__, 18, 18, 18, 18, 10, 18], "load_u16">;
defm LOAD_SSHORT : FlatLoad<"load_sshort", 32, [__, 19, 19, 19, 19, 11, 19], "load_i16">;
defm LOAD_DWORD : FlatLoad<"load_dword", 32, [__, 20, 20, 20, 20, 12, 20], "load_b32">;
defm LOAD_DWORDX2 : FlatLoad<"load_dwordx2", 64, [__, 21, 21, 21, 21, 13, 21], "load_b64">;
defm LOAD_DWORDX3 : FlatLoad<"load_dwordx3", 96, [__, 22, 22, 22, 22, 15, 22], "load_b96">;
defm LOAD_DWORDX4 : FlatLoad<"load_dwordx4", 128, [__, 23, 23, 23, 23, 14, 23], "load_b128">;
defm LOAD_UBYTE_D16 : FlatLoadHalf<"load_ubyte_d16", [__, __, 32, 32, 32, 32, 30], "load_d16_u8">;
defm LOAD_UBYTE_D16_HI : FlatLoadHalf<"load_ubyte_d16_hi", [__, __, 33, 33, 33, 33, 33], "load_d16_hi_u8">;
defm LOAD_SBYTE_D16 : FlatLoadHalf<"load_sbyte_d16", [__, __, 34, 34, 34, 34, 31], "load_d16_i8">;
defm LOAD_SBYTE_D16_HI : FlatLoadHalf<"load_sbyte_d16_hi", [__, __, 35, 35, 35, 35, 34], "load_d16_hi_i8">;
defm LOAD_SHORT_D16 : FlatLoadHalf<"load_short_d16", [__, __, 36, 36, 36, 36, 32], "load_d16_b16">;
defm LOAD_SHORT_D16_HI : FlatLoadHalf<"load_short_d16_hi", [__, __, 37, 37, 37, 37, 35], "load_d16_hi_b16">;

defm STORE_BYTE : FlatStore<"store_byte", 32, [__, 24, 24, 24, 24, 24, 24], "store_b8">;
defm STORE_SHORT : FlatStore<"store_short", 32, [__, 26, 26, 26, 26, 26, 25], "store_b16">;
defm STORE_BYTE_D16_HI : FlatStore<"store_byte_d16_hi", 32, [__, __, 25, 25, 25, 25, 36], "store_d16_hi_b8">;
defm STORE_SHORT_D16_HI : FlatStore<"store_short_d16_hi", 32, [__, __, 27, 27, 27, 27, 37], "store_d16_hi_b16">;
defm STORE_DWORD : FlatStore<"store_dword", 32, [__, 28, 28, 28, 28, 28, 26], "store_b32">;
defm STORE_DWORDX2 : FlatStore<"store_dwordx2", 64, [__, 29, 29, 29, 29, 29, 27], "store_b64">;
defm STORE_DWORDX3 : FlatStore<"store_dwordx3", 96, [__, 30, 30, 30, 30, 31, 28], "store_b96">;
defm STORE_DWORDX4 : FlatStore<"store_dwordx4", 128, [__, 31, 31, 31, 31, 30, 29], "store_b128">;

defm ATOMIC_SWAP : FlatAtomic<"atomic_swap", 32, 32, [__, 64, 64, 64, 64, 48, 51], "atomic_swap_b32">;
defm ATOMIC_ADD : FlatAtomic<"atomic_add", 32, 32, [__, 66, 66, 66, 66, 50, 53], "atomic_add_u32">;
defm ATOMIC_SUB : FlatAtomic<"atomic_sub", 32, 32, [__, 67, 67, 67, 67, 51, 54], "atomic_sub_u32">;
defm ATOMIC_SMIN : FlatAtomic<"atomic_smin", 32, 32, [__, 68, 68, 68, 68, 53, 56], "atomic_min_i32">;
defm ATOMIC_UMIN : FlatAtomic<"atomic_umin", 32, 32, [__, 69, 69, 69, 69, 54, 57], "atomic_min_u32">;
defm ATOMIC_SMAX : FlatAtomic<"atomic_smax", 32, 32, [__, 70, 70, 70, 70, 55, 58], "atomic_max_i32">;
defm ATOMIC_UMAX : FlatAtomic<"atomic_umax", 32, 32, [__, 71, 71, 71, 71, 56, 59], "atomic_max_u32">;
defm ATOMIC_AND : FlatAtomic<"atomic_and", 32, 32, [__, 72, 72, 72, 72, 57, 60], "atomic_and_b32">;
defm ATOMIC_OR : FlatAtomic<"atomic_or", 32, 32, [__, 73, 73, 73, 73, 58, 61], "atomic_or_b32">;
defm ATOMIC_XOR : FlatAtomic<"atomic_xor", 32, 32, [__, 74, 74, 74, 74, 59, 62], "atomic_xor_b32">;
defm ATOMIC_INC : FlatAtomic<"atomic_inc", 32, 32, [__, 75, 75, 75, 75, 60, 63], "atomic_inc_u32">;
defm ATOMIC_DEC : FlatAtomic<"atomic_dec", 32, 32, [__, 76, 76, 76, 76, 61, 64], "atomic_dec_u32">;
defm ATOMIC_ADD_F32 : FlatAtomic<"atomic_add_f32", 32, 32, [__, __, __, 77, 77, __, 86], noFlat = [GFX90A]>;
defm ATOMIC_PK_ADD_F16 : FlatAtomic<"atomic_pk_add_f16", 32, 32, [__, __, __, 78, 78, __, __], noFlat = [GFX90A]>;
defm ATOMIC_PK_ADD_BF16 : FlatAtomic<"atomic_pk_add_bf16", 32, 32, [__, __, __, __, 82, __, __]>;
defm ATOMIC_FMIN : FlatAtomic<"atomic_fmin", 32, 32, [__, __, __, __, __, 63, 81], "atomic_min_f32">;
defm ATOMIC_FMAX : FlatAtomic<"atomic_fmax", 32, 32, [__, __, __, __, __, 64, 82], "atomic_max_f32">;
defm ATOMIC_CMPSWAP : FlatAtomic<"atomic_cmpswap", 32, 64, [__, 65, 65, 65, 65, 49, 52], "atomic_cmpswap_b32">;
defm ATOMIC_FCMPSWAP : FlatAtomic<"atomic_fcmpswap", 32, 64, [__, __, __, __, __, 62, 80], "atomic_cmpswap_f32">;

defm ATOMIC_SWAP_X2 : FlatAtomic<"atomic_swap_x2", 64, 64, [__, 96, 96, 96, 96, 80, 65], "atomic_swap_b64">;
defm ATOMIC_ADD_X2 : FlatAtomic<"atomic_add_x2", 64, 64, [__, 98, 98, 98, 98, 82, 67], "atomic_add_u64">;
defm ATOMIC_SUB_X2 : FlatAtomic<"atomic_sub_x2", 64, 64, [__, 99, 99, 99, 99, 83, 68], "atomic_sub_u64">;
defm ATOMIC_SMIN_X2 : FlatAtomic<"atomic_smin_x2", 64, 64, [__, 100, 100, 100, 100, 85, 69], "atomic_min_i64">;
defm ATOMIC_UMIN_X2 : FlatAtomic<"atomic_umin_x2", 64, 64, [__, 101, 101, 101, 101, 86, 70], "atomic_min_u64">;
defm ATOMIC_SMAX_X2 : FlatAtomic<"atomic_smax_x2", 64, 64, [__, 102, 102, 102, 102, 87, 71], "atomic_max_i64">;
defm ATOMIC_UMAX_X2 : FlatAtomic<"atomic_umax_x2", 64, 64, [__, 103, 103, 103, 103, 88, 72], "atomic_max_u64">;
defm ATOMIC_AND_X2 : FlatAtomic<"atomic_and_x2", 64, 64, [__, 104, 104, 104, 104, 89, 73], "atomic_and_b64">;
defm ATOMIC_OR_X2 : FlatAtomic<"atomic_or_x2", 64, 64, [__, 105, 105, 105, 105, 90, 74], "atomic_or_b64">;
defm ATOMIC_XOR_X2 : FlatAtomic<"atomic_xor_x2", 64, 64, [__, 106, 106, 106, 106, 91, 75], "atomic_xor_b64">;
defm ATOMIC_INC_X2 : FlatAtomic<"atomic_inc_x2", 64, 64, [__, 107, 107, 107, 107, 92, 76], "atomic_inc_u64">;
defm ATOMIC_DEC_X2 : FlatAtomic<"atomic_dec_x2", 64, 64, [__, 108, 108, 108, 108, 93, 77], "atomic_dec_u64">;
defm ATOMIC_ADD_F64 : FlatAtomic<"atomic_add_f64", 64, 64, [__, __, __, 79, 79, __, __]>;
defm ATOMIC_MIN_F64 : FlatAtomic<"atomic_min_f64", 64, 64, [__, __, __, 80, 80, __, __]>;
defm ATOMIC_MAX_F64 : FlatAtomic<"atomic_max_f64", 64, 64, [__, __, __, 81, 81, __, __]>;
defm ATOMIC_FMIN_X2 : FlatAtomic<"atomic_fmin_x2", 64, 64, [__, __, __, __, __, 95, __]>;
defm ATOMIC_FMAX_X2 : FlatAtomic<"atomic_fmax_x2", 64, 64, [__, __, __, __, __, 96, __]>;
defm ATOMIC_CMPSWAP_X2 : FlatAtomic<"atomic_cmpswap_x2", 64, 128, [__, 97, 97, 97, 97, 81, 66], "atomic_cmpswap_b64">;
defm ATOMIC_FCMPSWAP_X2 : FlatAtomic<"atomic_fcmpswap_x2", 64, 128, [__, __, __, __, __, 94, __]>;
