// Instructions that steer the wave, or tell of it. Each keeps its place.

defvar Stays = [IntrHasSideEffects];
class Steers<string name, dag inputs = (ins)> : Is<"s." # name, "S_" # !toupper(!subst(".", "_", name)), (outs), inputs, Stays>;

foreach name = ["setprio", "nop"] in def : Steers<name, (ins Imm<i16>:$simm16)>;
foreach name = ["waitcnt", "incperflevel", "decperflevel", "sethalt"] in def : Steers<name, (ins Imm<i32>:$simm16)>;
foreach name = ["inv", "inv.vol", "wb", "wb.vol"] in def : Steers<"dcache." # name>;
foreach name = ["wbinvl1", "wbinvl1.vol"] in def : Is<"buffer." # name, "BUFFER_" # !toupper(!subst(".", "_", name)), (outs), (ins), Stays>;
def : Is<"s.setreg", "S_SETREG_B32", (outs), (ins Imm<i32>:$simm16, i32:$src0), Stays>;

defvar Tells = [IntrHasSideEffects, IntrUniform];
def : Is<"s.getreg", "S_GETREG_B32", (outs i32), (ins Imm<i32>:$simm16), Tells>;
def : Is<"s.getpc", "S_GETPC_B64", (outs i64), (ins), Tells>;
foreach name = ["memtime", "memrealtime"] in def : Is<"s." # name, "S_" # !toupper(name), (outs i64), (ins), Tells>;
