// Where a block is in its cluster, the addresses of the others' shared memory, and the rarer special registers.

class Special<string name, string register = !subst(".", "_", name), list<IntrinsicProperty> properties = Pure, string type = "u32">
  : Call<"read.ptx.sreg." # name, (outs i32:$d), (ins), "mov." # type # " $d, %" # register, properties>;

let Needs = Since<90> in {
  foreach name = ["clusterid", "nclusterid", "cluster.ctaid", "cluster.nctaid"] in foreach axis = [".x", ".y", ".z", ".w"] in
    def : Special<name # axis, !subst(".", "_", name) # axis>;
  foreach name = ["cluster.ctarank", "cluster.nctarank"] in def : Special<name>;
  def : Call<"is_explicit_cluster", (outs i1:$d), (ins), "mov.pred $d, %is_explicit_cluster", Pure>;

  def : Function<"isspacep.shared.cluster", "isspacep.shared::cluster", i1, ptr>;
  def : Function<"getctarank", "getctarank.u64", i32, ptr>;
  def : Function<"getctarank.shared.cluster", "getctarank.shared::cluster.u32", i32, ptr3>;
  def : Call<"mapa", (outs ptr:$d), (ins ptr:$p, i32:$rank), "mapa.u64 $d, $p, $rank", Pure>;
  def : Call<"mapa.shared.cluster", (outs ptr7:$d), (ins ptr3:$p, i32:$rank), "mapa.shared::cluster.u32 $d, $p, $rank", Pure>;
}
let Needs = Since<90, 81> in def : Special<"aggr_smem_size">;

foreach name = ["tid.w", "ntid.w", "ctaid.w", "nctaid.w", "gridid", "total_smem_size"] in def : Special<name, name>;
foreach index = !range(32) in def : Special<"envreg" # index, type = "b32">;
foreach name = ["globaltimer.lo", "pm0", "pm1", "pm2", "pm3"] in def : Special<name, properties = [IntrHasSideEffects]>;
def : Call<"pm.event.mask", (outs), (ins Imm<i16, 0, 0xffff>:$events), "pmevent.mask $events", Collective>;
