// NVIDIA's intrinsics that ask where a thread is, make it meet others, or reach memory.

// Special registers.
foreach names = [["tid", "thread_id"], ["ctaid", "block_id"], ["ntid", "block_dim"], ["nctaid", "grid_dim"]] in
  foreach axis = ["x", "y", "z"] in
    defm int_nvvm_read_ptx_sreg_#names[0]#_#axis : NameOf<!cast<SDNode>(names[1] # "_" # axis), [i32], []>;
defm int_nvvm_read_ptx_sreg_laneid : NameOf<lane_id, [i32], []>;
foreach name = ["warpsize", "nwarpid", "nsmid", "dynamic_smem_size"] in
  def int_nvvm_read_ptx_sreg_#name : Intrinsic<[i32], [], Pure, "llvm.nvvm.read.ptx.sreg." # name>;
foreach test = ["eq", "le", "lt", "ge", "gt"] in
  def int_nvvm_read_ptx_sreg_lanemask_#test : Intrinsic<[i32], [], [IntrNoMem, IntrDivergent]>;
// These may change while a thread runs.
foreach name = ["warpid", "smid", "clock"] in def int_nvvm_read_ptx_sreg_#name : Intrinsic<[i32], [], [IntrHasSideEffects]>;
foreach name = ["clock64", "globaltimer"] in def int_nvvm_read_ptx_sreg_#name : Intrinsic<[i64], [], [IntrHasSideEffects]>;
defm int_readcyclecounter : AliasOf<int_nvvm_read_ptx_sreg_clock64, [i64], [], [IntrHasSideEffects]>;

def int_nvvm_nanosleep : Intrinsic<[], [i32], [IntrHasSideEffects]>;
def int_nvvm_exit : Intrinsic<[], [], [IntrNoReturn]>;

// Barriers.
foreach aligned = ["", "_aligned"] in {
  def int_nvvm_barrier_cta_sync#aligned#_all : Intrinsic<[], [i32], Collective>;
  foreach name = ["sync", "arrive"] in def int_nvvm_barrier_cta_#name#aligned#_count : Intrinsic<[], [i32, i32], Collective>;
}
def BLOCK_BARRIER : Rewrite<(int_nvvm_barrier_cta_sync_aligned_all 0), (barrier)>, InPhases<["alias"]>;
def : Spelling<barrier, int_nvvm_barrier_cta_sync_aligned_all, [0]>;
foreach name = ["nvvm_barrier0", "cuda_syncthreads"] in defm int_#name : AliasOf<barrier, [], [], Collective>;
foreach name = ["bar_sync", "barrier_n"] in
  defm int_nvvm_#name : AliasOf<int_nvvm_barrier_cta_sync_aligned_all, [], [i32], Collective>;
defm int_nvvm_barrier : AliasOf<int_nvvm_barrier_cta_sync_aligned_count, [], [i32, i32], Collective>;
defm int_nvvm_barrier_sync : AliasOf<int_nvvm_barrier_cta_sync_all, [], [i32], Collective>;
defm int_nvvm_barrier_sync_cnt : AliasOf<int_nvvm_barrier_cta_sync_count, [], [i32, i32], Collective>;
foreach name = ["popc", "and", "or"] in {
  defvar counting = "int_nvvm_barrier_cta_red_" # name # "_aligned_all";
  def counting : Intrinsic<[!if(!eq(name, "popc"), i32, i1)], [i32, i1], Collective>;
  defm int_nvvm_barrier0_#name
    : Alias<[i32], [i32], (zext_or_trunc (!cast<Intrinsic>(counting) 0, (icmp_ne $a, 0))), Collective>;
}

// Warps. The names without `.sync` are from before Volta, and take the threads that are active.
def int_nvvm_bar_warp_sync : Intrinsic<[], [i32], Collective>;
def int_nvvm_activemask : Intrinsic<[i32], [], Collective>;
foreach type = [i32, i64] in def int_nvvm_match_any_sync_#type : Intrinsic<[i32], [i32, type], Collective>;
foreach name = ["add", "min", "max", "umin", "umax", "and", "or", "xor"] in
  def int_nvvm_redux_sync_#name : Intrinsic<[i32], [i32, i32], Collective>;

// The lane that a shuffle reads, counted within the warp, and whether that is within its bounds.
class ShuffleLanes<string mode, dag own, dag lane, dag clamp> {
  dag Segment = (and (srl clamp, 8), 31);
  dag Within = (xor Segment, 31);
  dag First = (and own, Segment);
  dag Offset = (and lane, 31);
  SDNode Step = !cond(!eq(mode, "up"): sub, !eq(mode, "down"): add, true: xor);
  dag Source = !if(!eq(mode, "idx"), (or First, (and Offset, Within)), (Step own, Offset));
  dag IsValid = (!if(!eq(mode, "up"), icmp_sge, icmp_sle) Source, (or First, (and clamp, Within)));
}

// In NVIDIA's own dialect the mode is the second argument. Numba's becomes a constant only by inlining.
def int_nvvm_shfl_sync_i32 : Intrinsic<[i32, i1], [i32, i32, i32, i32, i32], Collective>;
defvar ShuffleModes = ["idx", "up", "down", "bfly"];
foreach number = !range(ShuffleModes) in {
  defvar mode = ShuffleModes[number];
  defvar shuffle = !cast<SDNode>("shuffle_" # mode);
  defvar is_valid = ShuffleLanes<mode, (lane_id), (i32 $c), (i32 $d)>.IsValid;
  defvar sync = "int_nvvm_shfl_sync_" # mode;
  defm sync#_i32 : NameOf<shuffle, [i32], [i32, i32, i32, i32], Collective>;
  defm sync#_f32 : Alias<[f32], [i32, f32, i32, i32], (bitconvert (shuffle $a, (bitconvert $b), $c, $d)), Collective>;
  foreach type = [i32, f32] in {
    defvar plain = !cast<Intrinsic>(sync # "_" # type);
    defm sync#_#type#p : Alias<[type, i1], [i32, type, i32, i32], (pair (plain $a, $b, $c, $d), is_valid), Collective>;
    defm int_nvvm_shfl_#mode#_#type : Alias<[type], [type, i32, i32], (plain (int_nvvm_activemask), $a, $b, $c), Collective>;
    defm int_nvvm_shfl_#mode#_#type#p : Alias<[type, i1], [type, i32, i32],
      (!cast<Intrinsic>(sync # "_" # type # "p") (int_nvvm_activemask), $a, $b, $c), Collective>;
  }
  def SHUFFLE_MODE_#number : Rewrite<(int_nvvm_shfl_sync_i32 $a, number, $b, $c, $d),
                                     (!cast<Intrinsic>(sync # "_i32p") $a, $b, $c, $d)>, InPhases<["alias"]>;
}
class ByMode<list<dag> choices> {
  dag Choice = (select (icmp_eq $mode, 0), choices[0], (select (icmp_eq $mode, 1), choices[1], (select (icmp_eq $mode, 2), choices[2], choices[3])));
}
defvar EachMode = !foreach(mode, ShuffleModes, ShuffleLanes<mode, (lane_id), (i32 $c), (i32 $d)>);
def SHUFFLE_ANY_MODE : RewriteSteps<(int_nvvm_shfl_sync_i32 $a, $mode, $b, $c, $d), [
  (set $valid, ByMode<!foreach(lanes, EachMode, lanes.IsValid)>.Choice),
  (set $source, (select $valid, ByMode<!foreach(lanes, EachMode, lanes.Source)>.Choice, (lane_id))),
  (pair (shuffle_idx $a, $b, $source, 31), $valid)]>, InPhases<["fallback"]>;

def int_nvvm_vote_sync : Intrinsic<[i32, i1], [i32, i32, i1], Collective>;
defvar VoteModes = ["all", "any", "uni", "ballot"];
foreach number = !range(VoteModes) in {
  defvar mode = VoteModes[number];
  defvar vote = !cast<SDNode>("vote_" # mode);
  defvar isBallot = !eq(mode, "ballot");
  defvar type = !if(isBallot, i32, i1);
  defm int_nvvm_vote_#mode#_sync : NameOf<vote, [type], [i32, i1], Collective>;
  defm int_nvvm_vote_#mode : Alias<[type], [i1], (vote (int_nvvm_activemask), $a), Collective>;
  def VOTE_MODE_#number : Rewrite<(int_nvvm_vote_sync $a, number, $b),
                                  !if(isBallot, (pair (vote $a, $b), undef), (pair undef, (vote $a, $b)))>, InPhases<["alias"]>;
}
def VOTE_ANY_MODE : RewriteSteps<(int_nvvm_vote_sync $a, $mode, $b), [
  (set $ayes, (vote_ballot $a, $b)),
  (set $all, (vote_all $a, $b)),
  (pair $ayes, ByMode<[(COPY $all), (icmp_ne $ayes, 0), (or $all, (icmp_eq $ayes, 0)), (COPY $all)]>.Choice)]>, InPhases<["fallback"]>;

// Memory.
foreach space = ["global", "shared", "const", "local"] in def int_nvvm_isspacep_#space : Intrinsic<[i1], [ptr], Pure>;
foreach space = ["global", "shared", "constant", "local"] in foreach way = [space # "_to_gen", "gen_to_" # space] in
  defm int_nvvm_ptr_#way : AliasOf<addrspacecast, [anyptr], [anyptr]>;

foreach names = [["membar_cta", "block"], ["fence_sc_cluster", "cluster"], ["membar_gl", "device"], ["membar_sys", "system"]] in
  defm int_nvvm_#names[0] : Alias<[], [], (Access<"seq_cst", names[1]> (atomic_fence)), []>;

// The alignment may be left out.
def second_operand : SDNodeXForm<node, "constantOperand(1)">;
foreach name = ["ldg", "ldu"] in foreach sort = ["i", "f", "p"] in
  defm int_nvvm_#name#_global_#sort : Alias<[untyped], [anyptr, vararg],
    (Access<> (Flags<"invariant"> (load (ptr1 (addrspacecast $a)))), (second_operand $root)), [IntrReadMem]>;

// PTX's `atom` is relaxed unless it says otherwise.
multiclass RelaxedAtomic<string operation, string scope> {
  defm "" : Alias<[anyint], [anyptr, T0], (Access<"monotonic", scope> (AtomicNode<operation> $a, $b)), []>;
}
// These name `atom.add`, which flushes f32 denormals in global memory.
multiclass RelaxedSum<string scope> {
  defm "" : Alias<[anyfloat], [anyptr, T0], (Access<"monotonic", scope> (Flags<"mayflush"> (AtomicNode<"fadd"> $a, $b))), []>;
}
defm int_nvvm_atomic_load_add : RelaxedSum<"device">;
defm int_nvvm_atomic_load_inc_32 : Alias<[i32], [anyptr, i32], (Access<"monotonic", "device"> (AtomicNode<"uinc_wrap"> $a, $b)), []>;
defm int_nvvm_atomic_load_dec_32 : Alias<[i32], [anyptr, i32], (Access<"monotonic", "device"> (AtomicNode<"udec_wrap"> $a, $b)), []>;
foreach scopes = [["cta", "block"], ["sys", "system"]] in {
  foreach names = [["add", "add"], ["exch", "xchg"], ["max", "max"], ["min", "min"], ["inc", "uinc_wrap"], ["dec", "udec_wrap"],
                   ["and", "and"], ["or", "or"], ["xor", "xor"]] in
    defm int_nvvm_atomic_#names[0]#_gen_i_#scopes[0] : RelaxedAtomic<names[1], scopes[1]>;
  defm int_nvvm_atomic_add_gen_f_#scopes[0] : RelaxedSum<scopes[1]>;
  defm int_nvvm_atomic_cas_gen_i_#scopes[0]
    : Alias<[anyint], [anyptr, T0, T0], (first_of (Access<"monotonic", scopes[1]> (cmpxchg $a, $b, $c))), []>;
}

def : Advice<["nvvm.tex.", "nvvm.tld4.", "nvvm.texsurf."], "pass a texture object's handle to one of the .unified intrinsics">;
