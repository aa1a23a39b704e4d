// What lanes and waves do together. The IR's warp is a group of 32 lanes, so a wave of 64 has two.

class Builtin<string name, list<SDNodeProperty> properties = []>
  : SDNode<"llvm.amdgcn." # name, Signature<[i32], [i32, i32]>, properties>;

def : Pat<(Builtin<"mbcnt.lo"> $mask, $start), (V_MBCNT_LO_U32_B32_e64 $mask, $start)>;
def : Pat<(Builtin<"mbcnt.hi"> $mask, $start), (V_MBCNT_HI_U32_B32_e64 $mask, $start)>;
def : Pat<(Builtin<"ds.bpermute", [SDNPHasChain]> $address, $a), (DS_BPERMUTE_B32 $address, $a)>;

// The shuffles whose lanes follow a fixed pattern; the others have become ds.bpermute. Only DPP needs no trip through LDS.
def quad_xor : SDNodeXForm<imm, "quadXor">;
def row_xor : SDNodeXForm<imm, "plus(352)">;
def swizzle_xor : SDNodeXForm<imm, "swizzleXor">;
def swizzle_lane : SDNodeXForm<imm, "swizzleLane">;

class DppShuffle<int lanes, SDNodeXForm control>
  : Pat<(shuffle_bfly $members, $a, Below<i32, lanes>:$n, 31),
        (V_MOV_B32_dpp ?, $a, (With<"dpp_ctrl"> (control $n)), (With<"bound_ctrl"> 1))>;
def : DppShuffle<4, quad_xor>;
def : DppShuffle<16, row_xor>, Requires<[OnRDNA]>;
def : Pat<(shuffle_bfly $members, $a, imm:$n, 31), (DS_SWIZZLE_B32 $a, (With<"offset"> (swizzle_xor $n)))>;
def : Pat<(shuffle_idx $members, $a, imm:$n, 31), (DS_SWIZZLE_B32 $a, (With<"offset"> (swizzle_lane $n)))>;

def BALLOT_32 : Pat<(vote_ballot $members, $c), (V_AND_B32_e64 (S_AND_B32 $c, EXEC), $members)>, Requires<[Wave32]>;
def BALLOT_64 : Pattern<(vote_ballot $members, $c), [
  (set $lane, (V_MBCNT_HI_U32_B32_e64 -1, (V_MBCNT_LO_U32_B32_e64 -1, 0))),
  (set $votes, (V_LSHRREV_B64_e64 (V_AND_B32_e64 32, $lane), (S_AND_B64 $c, EXEC))),
  (V_AND_B32_e64 $members, (LO $votes))]>, Requires<[Wave64]>;

def : Pat<(barrier), (S_BARRIER)>;

// Where gfx1100 ignores s_trap, the wave interrupts the host with its queue's doorbell and the abort bit, and halts.
def : Pat<(trap), (S_TRAP 2)>, Requires<[BeforeGFX11]>;
def TRAP_OR_HALT : Pattern<(trap), [
  (S_TRAP 2),
  (set M0, (S_OR_B32 (S_AND_B32 (S_SENDMSG_RTN_B32 128), 0x3ff), 0x400)),
  (S_SENDMSG 1),
  (S_SETHALT 5)]>, Requires<[OnGFX11]>;
