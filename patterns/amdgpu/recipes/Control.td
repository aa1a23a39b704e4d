// Instructions that steer the wave, or tell of it. Each keeps its place.

defvar Stays = [IntrHasSideEffects];
class Steers<string name, dag inputs = (ins)> : Is<"s." # name, "S_" # !toupper(!subst(".", "_", name)), (outs), inputs, Stays>;

foreach name = ["setprio", "nop"] in def : Steers<name, (ins Imm<i16>:$simm16)>;
foreach name = ["waitcnt", "incperflevel", "decperflevel", "sethalt", "sleep"] in def : Steers<name, (ins Imm<i32>:$simm16)>;
foreach name = ["inv", "inv.vol", "wb", "wb.vol"] in def : Steers<"dcache." # name>;
foreach name = ["wbinvl1", "wbinvl1.vol"] in def : Is<"buffer." # name, "BUFFER_" # !toupper(!subst(".", "_", name)), (outs), (ins), Stays>;
def : Steers<"ttracedata.imm", (ins Imm<i16>:$simm16)>;
def : Is<"endpgm", "S_ENDPGM", (outs), (ins), [IntrNoReturn]>;
foreach name = ["load", "store", "ds", "km", "exp", "sample", "bvh"] in def : Steers<"wait." # name # "cnt", (ins Imm<i16>:$simm16)>;
// Each half of a barrier orders memory as its side of a whole one does.
def : Is<"s.barrier.signal", "S_BARRIER_SIGNAL", (outs), (ins i32:$src0), [IntrConvergent]>;
def : Is<"s.barrier.wait", "S_BARRIER_WAIT", (outs), (ins Imm<i16>:$simm16), [IntrConvergent]>;
def : Is<"s.setreg", "S_SETREG_B32", (outs), (ins Imm<i32>:$simm16, i32:$src0), Stays>;

defvar Tells = [IntrHasSideEffects, IntrUniform];
def : Is<"s.getreg", "S_GETREG_B32", (outs i32), (ins Imm<i32>:$simm16), Tells>;
def : Is<"s.getpc", "S_GETPC_B64", (outs i64), (ins), Tells>;
foreach name = ["memtime", "memrealtime"] in def : Is<"s." # name, "S_" # !toupper(name), (outs i64), (ins), Tells>;
def : Is<"s.sendmsg.rtn", "S_SENDMSG_RTN_B%", (outs anyint), (ins Imm<i32>:$src0), Tells>;

foreach name = ["sendmsg", "sendmsghalt"] in def : Assembled<"s." # name, ["s_" # name # " $0"], (outs), (ins Imm<i32>:$i, i32:$m0)>;
def : Assembled<"s.ttracedata", ["s_ttracedata"], (outs), (ins i32:$m0)>;

// Where s_memtime is gone, what is left counts cycles in 20 bits. Each text sets two words.
defvar Cycles = ["s_memtime $0", "s_mov_b32 ${0:H}, 0\ns_getreg_b32 ${0:L}, hwreg(29, 0, 20)"];
let LLVMName = "llvm.nvvm.read.ptx.sreg.clock64" in def : Assembled<"", Cycles, (outs i64:$s), (ins)>;
let LLVMName = "llvm.readsteadycounter" in
def : Assembled<"", ["s_memrealtime $0", "s_sendmsg_rtn_b64 $0, sendmsg(MSG_RTN_GET_REALTIME)"], (outs i64:$s), (ins)>;

// A counter in LDS, which moves by the number of active lanes.
foreach name = ["append", "consume"] in
  def : Assembled<"ds." # name, ["ds_" # name # " $0"], (outs i32:$v), (ins anyptr:$m0, Imm<i1>:$i), [IntrConvergent]>;

// The barriers and semaphores of a whole grid. The last argument says which, and a wait must follow at once. From
// gfx90a on, the data must be in an even register, as the first of a pair is.
class GridSync<string name, dag data = (ins)> : Assembled<"ds.gws." # name,
  ["s_lshl_b32 m0, $" # !size(data) # ", 16\nds_gws_" # !subst(".", "_", name) # !if(!empty(data), "", " ${0:L}") # " gds"],
  (outs), !con(data, (ins i32:$s)), [IntrConvergent]>;
foreach name = ["init", "barrier", "sema.br"] in def : GridSync<name, (ins i32:$even)>;
foreach name = ["sema.v", "sema.p", "sema.release.all"] in def : GridSync<name>;
