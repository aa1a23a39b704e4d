// What lanes and waves do together. The IR's warp is a group of 32 lanes, so a wave of 64 has two.

class Builtin<string name, list<SDNodeProperty> properties = []>
  : SDNode<"llvm.amdgcn." # name, Signature<[i32], [i32, i32]>, properties>;

def : Pat<(Builtin<"mbcnt.lo"> $mask, $start), (V_MBCNT_LO_U32_B32_e64 $mask, $start)>;
def : Pat<(Builtin<"mbcnt.hi"> $mask, $start), (V_MBCNT_HI_U32_B32_e64 $mask, $start)>;
def : Pat<(Builtin<"ds.bpermute", [SDNPHasChain]> $address, $a), (DS_BPERMUTE_B32 $address, $a)>;
def : Pat<(Builtin<"readlane.i32", [SDNPHasChain]> $a, $lane), (V_READLANE_B32 $a, $lane)>;
def : Pat<(SDNode<"llvm.amdgcn.readfirstlane.i32", Signature<[i32], [i32]>, [SDNPHasChain]> $a), (V_READFIRSTLANE_B32 $a)>;

class WaveBallot<ValueType type> : SDNode<"llvm.amdgcn.ballot." # type, Signature<[type], [i1]>, [SDNPHasChain]>;
def WAVE32_BALLOT_32 : Pat<(WaveBallot<i32> $c), (S_AND_B32 $c, EXEC)>, Requires<[Wave32]>;
def WAVE32_BALLOT_64 : Pat<(WaveBallot<i64> $c), (PAIR (S_AND_B32 $c, EXEC), 0)>, Requires<[Wave32]>;
def WAVE64_BALLOT_32 : Pat<(WaveBallot<i32> $c), (LO (S_AND_B64 $c, EXEC))>, Requires<[Wave64]>;
def WAVE64_BALLOT_64 : Pat<(WaveBallot<i64> $c), (S_AND_B64 $c, EXEC)>, Requires<[Wave64]>;

// The shuffles whose lanes follow a fixed pattern; the others have become ds.bpermute. Only DPP needs no trip through LDS.
def quad_xor : SDNodeXForm<imm, "quadXor">;
def row_xor : SDNodeXForm<imm, "plus(352)">;
def swizzle_xor : SDNodeXForm<imm, "swizzleXor">;
def swizzle_lane : SDNodeXForm<imm, "swizzleLane">;

class DppShuffle<int lanes, SDNodeXForm control>
  : Pat<(shuffle_bfly $members, $a, Below<i32, lanes>:$n, 31),
        (V_MOV_B32_dpp ?, $a, (With<"dpp_ctrl"> (control $n)), (With<"bound_ctrl"> 1))>;
def : DppShuffle<4, quad_xor>;
def : DppShuffle<16, row_xor>, Requires<[HasRowXmask]>;
def : Pat<(shuffle_bfly $members, $a, imm:$n, 31), (DS_SWIZZLE_B32 $a, (With<"offset"> (swizzle_xor $n)))>;
def : Pat<(shuffle_idx $members, $a, imm:$n, 31), (DS_SWIZZLE_B32 $a, (With<"offset"> (swizzle_lane $n)))>;

def BALLOT_32 : Pat<(vote_ballot $members, $c), (V_AND_B32_e64 (S_AND_B32 $c, EXEC), $members)>, Requires<[Wave32]>;
def BALLOT_64 : Pattern<(vote_ballot $members, $c), [
  (set $lane, (V_MBCNT_HI_U32_B32_e64 -1, (V_MBCNT_LO_U32_B32_e64 -1, 0))),
  (set $votes, (V_LSHRREV_B64_e64 (V_AND_B32_e64 32, $lane), (S_AND_B64 $c, EXEC))),
  (V_AND_B32_e64 $members, (LO $votes))]>, Requires<[Wave64]>;

def : Pat<(barrier), (S_BARRIER)>, Requires<[LacksSplitBarrier]>;
def SPLIT_BARRIER : Pattern<(barrier), [(S_BARRIER_SIGNAL -1), (S_BARRIER_WAIT 0xffff)]>, Requires<[HasSplitBarrier]>;

// gfx803's trap handler wants the queue's address in s[0:1]. The wave ends there, so nothing that was in them is missed.
def TRAP_ARGUMENT : Register<"trap argument", 0, 2>;
def TRAP_WITH_QUEUE : Pattern<(SDNode<"trap", Signature<[], [i64]>, [SDNPHasChain]> $queue),
                              [(set TRAP_ARGUMENT, (S_MOV_B64 $queue)), (S_TRAP 2)]>, Requires<[LacksQueuelessTrap]>;

// Where gfx1100 ignores s_trap, the wave interrupts the host with its queue's doorbell and the abort bit, and halts.
def : Pat<(trap), (S_TRAP 2)>, Requires<[HasQueuelessTrap, LacksTrapBug]>;
def TRAP_OR_HALT : Pattern<(trap), [
  (S_TRAP 2),
  (set M0, (S_OR_B32 (S_AND_B32 (S_SENDMSG_RTN_B32 128), 0x3ff), 0x400)),
  (S_SENDMSG 1),
  (S_SETHALT 5)]>, Requires<[HasTrapBug]>;
def : Pat<(int_debugtrap), (S_TRAP 3)>;
