// Special registers, barriers, and what the threads of a warp do together.

class Read<string register, SDPatternOperator operator, Ty type = I32>
  : Operation<"mov." # type.Memory # " $d, %" # register, operator, type, []>;

foreach names = [["tid", "thread_id"], ["ctaid", "block_id"], ["ntid", "block_dim"], ["nctaid", "grid_dim"]] in
  foreach axis = ["x", "y", "z"] in
    def READ_#names[0]#_#axis : Read<names[0] # "." # axis, !cast<SDNode>(names[1] # "_" # axis)>;
def READ_laneid : Read<"laneid", lane_id>;

class Special<string name, list<SDNodeProperty> properties = [], Ty type = I32>
  : Read<!subst(".", "_", name), NVVM<"read.ptx.sreg." # name, type, [], properties>, type>;

def READ_warpsize : Operation<"mov.u32 $d, WARP_SZ", NVVM<"read.ptx.sreg.warpsize", I32, []>, I32, []>;
foreach name = ["nwarpid", "nsmid", "dynamic_smem_size"] in def READ_#name : Special<name>;
foreach test = ["eq", "le", "lt", "ge", "gt"] in def READ_lanemask_#test : Special<"lanemask." # test>;
foreach name = ["warpid", "smid", "clock"] in def READ_#name : Special<name, [SDNPHasChain]>;
foreach name = ["clock64", "globaltimer"] in def READ_#name : Special<name, [SDNPHasChain], I64>;

multiclass Effect<string text, string name, Ty result, list<Ty> types, list<string> forms = ["r", "i"]> {
  defm "" : Intrinsic<text, name, result, types, forms, [SDNPHasChain]>;
}

def BAR_SYNC_0 : PTX<(outs), (ins), "bar.sync 0;", [(barrier)]>;

// `bar` is for threads that all reach the same instruction; `barrier` doesn't ask that.
multiclass Barriers<string text, string aligned> {
  defm _SYNC : Effect<text # ".sync $a", "barrier.cta.sync" # aligned # ".all", Nothing, [I32]>;
  defm _SYNC_COUNT : Effect<text # ".sync $a, $b", "barrier.cta.sync" # aligned # ".count", Nothing, [I32, I32], EitherOrBoth>;
  defm _ARRIVE : Effect<text # ".arrive $a, $b", "barrier.cta.arrive" # aligned # ".count", Nothing, [I32, I32], EitherOrBoth>;
}
defm BAR : Barriers<"bar", ".aligned">;
defm BAR_POPC : Effect<"bar.red.popc.u32", "barrier.cta.red.popc.aligned.all", I32, [I32, I1]>;
foreach name = ["and", "or"] in
  defm BAR_#!toupper(name) : Effect<"bar.red." # name # ".pred", "barrier.cta.red." # name # ".aligned.all", I1, [I32, I1]>;

// A shuffle's forms are those of its lane, its clamp and its member mask.
class Shuffled<string mode> : PatFrag<(ops node:$a, node:$b, node:$c, node:$e),
                                      (!cast<SDNode>("shuffle_" # mode) node:$e, node:$a, node:$b, node:$c)>;
defvar ShuffleForms = !listflatten(!foreach(form, EitherOrBoth, ["r" # form # "r", "r" # form # "i"]));

let TSFlags = 60 in {
  defm BARRIER : Barriers<"barrier", "">;
  defm BAR_WARP : Effect<"bar.warp.sync $a", "bar.warp.sync", Nothing, [I32]>;
  foreach mode = ["idx", "up", "down", "bfly"] in
    defm SHFL_#mode : Uniform<"shfl.sync." # mode # ".b32", Shuffled<mode>, I32, ShuffleForms>;
  foreach mode = ["all", "any", "uni"] in
    defm VOTE_#mode : Forms<"vote.sync." # mode # ".pred $d, $b, $a", !cast<SDNode>("vote_" # mode), I1, [I32, I1], ["r", "i"]>;
  defm VOTE_ballot : Forms<"vote.sync.ballot.b32 $d, $b, $a", vote_ballot, I32, [I32, I1], ["r", "i"]>;
}

let TSFlags = 62 in def ACTIVEMASK : Operation<"activemask.b32", NVVM<"activemask", I32, [], [SDNPHasChain]>, I32, []>;

let Needs = [SM<70>] in {
  foreach type = [I32, I64] in
    defm MATCH_ANY_#type.Name
      : Effect<"match.any.sync.b" # type.Bits # " $d, $b, $a", "match.any.sync." # type.Name, I32, [I32, type], ["rr", "ir"]>;
  let TSFlags = 63 in defm NANOSLEEP : Effect<"nanosleep.u32 $a", "nanosleep", Nothing, [I32]>;
}

let Needs = [SM<80>] in
  foreach names = [["add", "add.s32"], ["min", "min.s32"], ["max", "max.s32"], ["umin", "min.u32"], ["umax", "max.u32"],
                   ["and", "and.b32"], ["or", "or.b32"], ["xor", "xor.b32"]] in
    defm REDUX_#names[0] : Effect<"redux.sync." # names[1], "redux.sync." # names[0], I32, [I32, I32], Commuting>;
