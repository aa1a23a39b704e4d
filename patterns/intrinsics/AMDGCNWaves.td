// AMD's intrinsics that are said with others. Those that are just an instruction are in amdgpu/recipes.

// A buffer's descriptor is its address of 48 bits, its stride, its count of records and its flags. The count had 32
// bits before LLVM 22.
def int_amdgcn_make_buffer_rsrc : Intrinsic<[anyptr], [anyptr, i16, anyint, i32], Pure>;
def MAKE_BUFFER : RewriteSteps<(int_amdgcn_make_buffer_rsrc $base, $stride, $records, $flags), [
  (set $address, (i64 (ptrtoint $base))),
  (set $high, (or (and (i32 (trunc (srl $address, 32))), 0xffff), (shl (zext $stride), 16))),
  (set $first, (i64 (or (zext (i32 (trunc $address))), (shl (zext $high), 32)))),
  (set $second, (i64 (or (zext (i32 (zext_or_trunc $records))), (shl (zext $flags), 32)))),
  (inttoptr (i128 (or (zext $first), (shl (zext $second), 64))))]>;

// A comparison's mask. The constant is a predicate, as LLVM numbers them.
def int_amdgcn_icmp : Intrinsic<[anyint], [anyint, MatchType<1>, i32], Collective # [ImmArg<ArgIndex<2>>]>;
def int_amdgcn_fcmp : Intrinsic<[anyint], [anyfloat, MatchType<1>, i32], Collective # [ImmArg<ArgIndex<2>>]>;
multiclass Masks<Intrinsic call, string kind, int first, list<string> predicates> {
  let Phases = ["alias"] in {
    foreach i = !range(predicates) in
      def _#predicates[i] : Rewrite<(call $a, $b, !add(first, i)), (int_amdgcn_ballot (!cast<SDNode>(kind # "_" # predicates[i]) $a, $b))>;
    def _invalid : Rewrite<(call $a, $b, $predicate), (undef)>;
  }
}
defm int_amdgcn_icmp : Masks<int_amdgcn_icmp, "icmp", 32, ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"]>;
defm int_amdgcn_fcmp : Masks<int_amdgcn_fcmp, "fcmp", 0,
  ["false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "true"]>;

// LLVM makes this of a comparison that holds in every lane, as HIP's `__ballot(1)` is.
def int_read_exec : Intrinsic<[anyint], [], Collective # [IntrUniform], "llvm.read_register.exec">;
def READ_EXEC : Rewrite<(int_read_exec), (int_amdgcn_ballot -1)>, InPhases<["alias"]>;

defvar PlaceInWave = (select (icmp_eq (int_amdgcn_wavefrontsize), 32), (int_amdgcn_mbcnt_lo -1, 0),
                             (int_amdgcn_mbcnt_hi -1, (int_amdgcn_mbcnt_lo -1, 0)));
defm int_amdgcn_inverse_ballot : Meaning<[i1], [anyint], (trunc (srl $a, (zext_or_trunc PlaceInWave))), [IntrNoMem, IntrDivergent]>;
// v_writelane would also write a lane that waits on another path, where the register may hold something else.
defm int_amdgcn_writelane : Meaning<[untyped], [T0, i32, T0],
  (select (icmp_eq PlaceInWave, (and (int_amdgcn_readfirstlane $b), (sub (int_amdgcn_wavefrontsize), 1))),
          (int_amdgcn_readfirstlane $a), $c), Collective>;
def int_amdgcn_wave_shuffle : Intrinsic<[untyped], [T0, i32], Collective>;
def WAVE_SHUFFLE : Rewrite<(int_amdgcn_wave_shuffle i32:$a, $lane), (int_amdgcn_ds_bpermute (shl $lane, 2), $a)>;
