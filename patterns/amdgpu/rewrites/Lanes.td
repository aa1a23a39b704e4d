// What the threads of a warp do together. The IR's warp is a group of 32 lanes, so a wave of 64 has two.

defvar LowPlace = (int_amdgcn_mbcnt_lo -1, 0);

multiclass InWave<int size, dag place, Predicate predicate> {
  defvar lane = !if(!eq(size, 32), (COPY $place), (and $place, 31));
  let Phases = ["expand"], Predicates = [predicate] in {
    def _SIZE : Rewrite<(int_amdgcn_wavefrontsize), (COPY size)>;
    def _LANE_ID : RewriteSteps<(lane_id), [(set $place, place), lane]>;

    // A Pat takes a shuffle whose lanes follow a fixed pattern. The others go through LDS.
    foreach mode = ShuffleModes in {
      defvar shuffle = !cast<SDNode>("shuffle_" # mode);
      defvar lanes = ShuffleLanes<mode, lane, (i32 $n), (i32 $clamp)>;
      defvar source = !if(!eq(mode, "idx"), (or (and $place, (or lanes.Segment, !sub(size, 32))), (and lanes.Offset, lanes.Within)),
                          (lanes.Step $place, lanes.Offset));
      def _SHUFFLE_#!toupper(mode) : RewriteSteps<(shuffle $members, $a, $n, $clamp), [
        (set $place, place),
        (int_amdgcn_ds_bpermute (shl (select lanes.IsValid, source, $place), 2), $a)]>;
      // Over the whole warp these two never pass a bound.
      if !or(!eq(mode, "idx"), !eq(mode, "bfly")) then
        def _SHUFFLE_#!toupper(mode)#_WHOLE : RewriteSteps<(shuffle $members, $a, $n, 31:$clamp), [
          (set $place, place),
          (int_amdgcn_ds_bpermute (shl source, 2), $a)]>;
    }
  }
}
defm WAVE32 : InWave<32, LowPlace, Wave32>;
defm WAVE64 : InWave<64, (int_amdgcn_mbcnt_hi -1, LowPlace), Wave64>;

def nobody : PatFrag<(ops node:$members, node:$c), (icmp_eq (vote_ballot node:$members, node:$c), 0)>;
let Phases = ["expand"] in {
  def VOTE_ANY_BY_BALLOT : Rewrite<(vote_any $members, $c), (icmp_ne (vote_ballot $members, $c), 0)>;
  def VOTE_ALL_BY_BALLOT : Rewrite<(vote_all $members, $c), (nobody $members, (not $c))>;
  def VOTE_UNI_BY_BALLOT : Rewrite<(vote_uni $members, $c), (or (nobody $members, (not $c)), (nobody $members, $c))>;
}

def WARP_SIZE : Rewrite<(int_nvvm_read_ptx_sreg_warpsize), (COPY 32)>;
def ACTIVE_MASK : Rewrite<(int_nvvm_activemask), (vote_ballot -1, -1)>;
def LANEMASK_EQ : Rewrite<(int_nvvm_read_ptx_sreg_lanemask_eq), (shl 1, (lane_id))>;
def LANEMASK_GE : Rewrite<(int_nvvm_read_ptx_sreg_lanemask_ge), (shl -1, (lane_id))>;
def LANEMASK_GT : Rewrite<(int_nvvm_read_ptx_sreg_lanemask_gt), (shl -2, (lane_id))>;
def LANEMASK_LT : Rewrite<(int_nvvm_read_ptx_sreg_lanemask_lt), (not (shl -1, (lane_id)))>;
def LANEMASK_LE : Rewrite<(int_nvvm_read_ptx_sreg_lanemask_le), (not (shl -2, (lane_id)))>;

// A wave's lanes are in step, so it is enough that no access moves past these.
defvar InStep = (Access<"acq_rel", "thread"> (atomic_fence));
def WARP_SYNC : Rewrite<(int_nvvm_bar_warp_sync $members), InStep>;
def WAVE_BARRIER : Rewrite<(int_amdgcn_wave_barrier), InStep>;

// The high half of a generic address says which memory it is in.
def aperture_of : PatFrag<(ops node:$a), (i32 (trunc (srl (i64 (ptrtoint node:$a)), 32)))>;
foreach space = [["shared", "ptr3"], ["local", "ptr5"]] in
  def IS_#!toupper(space[0]) : Rewrite<(!cast<Intrinsic>("int_nvvm_isspacep_" # space[0]) $a),
    (icmp_eq (aperture_of $a), (aperture_of (ptr (addrspacecast (!cast<ValueType>(space[1]) (inttoptr (i32 4)))))))>;
def CLOCK : Rewrite<(int_nvvm_read_ptx_sreg_clock), (trunc (int_nvvm_read_ptx_sreg_clock64))>;
