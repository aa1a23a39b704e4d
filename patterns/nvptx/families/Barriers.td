// How threads, blocks and grids wait for each other: mbarrier, fences, and the collectives that have no operation in the IR.

class Mbarrier<string name, string mnemonic, dag results, dag params, string operands>
  : Call<"mbarrier." # name, results, params, "mbarrier." # mnemonic # ".b64 " # operands, Collective>;

defvar Arrivals = [Word<"arrive">, Word<"arrive.drop", "arrive_drop">];

let Needs = Since<80> in {
  foreach space = ["", ".shared"] in {
    defvar pointer = !if(!empty(space), ptr, ptr3);
    def : Mbarrier<"init" # space, "init" # space, (outs), (ins pointer:$p, i32:$count), "[$p], $count">;
    def : Mbarrier<"inval" # space, "inval" # space, (outs), (ins pointer:$p), "[$p]">;
    def : Mbarrier<"test.wait" # space, "test_wait" # space, (outs i1:$d), (ins pointer:$p, i64:$state), "$d, [$p], $state">;
    foreach arrival = Arrivals in {
      def : Mbarrier<arrival.Name # space, arrival.Text # space, (outs i64:$state), (ins pointer:$p), "$state, [$p]">;
      def : Mbarrier<arrival.Name # ".noComplete" # space, arrival.Text # ".noComplete" # space, (outs i64:$state),
                     (ins pointer:$p, i32:$count), "$state, [$p], $count">;
    }
  }
  def : Function<"mbarrier.pending.count", "mbarrier.pending_count.b64", i32, i64>;
}

// With a scope. Within a block, to release or to acquire is the default, which older PTX can't spell out.
foreach scope = [".cta", ".cluster"] in foreach relaxed = ["", ".relaxed"] in {
  defvar isDefault = !and(!empty(relaxed), !eq(scope, ".cta"));
  defvar version = !if(!empty(relaxed), 80, 86);
  foreach space = [".cta", ".cluster"] in {
    defvar isOwn = !eq(space, ".cta");
    defvar place = ".scope" # scope # ".space" # space;
    defvar memory = !if(isOwn, ".shared", ".shared::cluster");
    defvar params = (ins !if(isOwn, ptr3, ptr7):$p, i32:$count);
    defvar order = !if(isDefault, "", !if(!empty(relaxed), ".release", relaxed) # scope);
    // Another block's barrier gives no state.
    foreach arrival = Arrivals in foreach bytes = [Word<"">, Word<".expect.tx", ".expect_tx">] in
      let Needs = Since<90, !if(!and(isDefault, isOwn, !empty(bytes.Name)), 0, version)> in
        def : Mbarrier<arrival.Name # bytes.Name # relaxed # place, arrival.Text # bytes.Text # order # memory,
                       (outs Many<i64, isOwn>:$state), params, !if(isOwn, "$state", "_") # ", [$p], $count">;
    if !empty(relaxed) then foreach name = ["expect", "complete"] in let Needs = Since<90, 80> in
      def : Mbarrier<name # ".tx" # place, name # "_tx.relaxed" # scope # memory, (outs), params, "[$p], $count">;
  }

  defvar order = !if(isDefault, "", !if(!empty(relaxed), ".acquire", relaxed) # scope);
  foreach wait = [["test", ""], ["try", ""], ["try", ".tl"]] in foreach parity = ["", ".parity"] in {
    defvar isTimed = !not(!empty(wait[1]));
    let Needs = !cond(!not(isDefault): Since<90, version>, !eq(wait[0], "try"): Since<90>, true: Since<80, !if(!empty(parity), 0, 71)>) in
      def : Mbarrier<wait[0] # ".wait" # parity # wait[1] # relaxed # ".scope" # scope # ".space.cta",
                     wait[0] # "_wait" # parity # order # ".shared", (outs i1:$d),
                     (ins ptr3:$p, !if(!empty(parity), i64, i32):$phase, Many<i32, isTimed>:$time),
                     "$d, [$p], $phase" # !if(isTimed, ", $time", "")>;
  }
}

// Fences.
let Needs = Since<70, 75> in def : Command<"fence.proxy.alias">;
let Needs = Since<90, 80> in {
  def : Command<"fence.mbarrier_init.release.cluster">;
  foreach space = ["", ".global", ".shared_cta", ".shared_cluster"] in
    def : Command<"fence.proxy.async" # space, "fence.proxy.async" # !subst("_", "::", space)>;
}
let Needs = Since<90, 83> in foreach scope = ["cta", "cluster", "gpu", "sys"] in {
  def : Command<"fence.proxy.tensormap_generic.release." # scope, "fence.proxy.tensormap::generic.release." # scope>;
  def : Call<"fence.proxy.tensormap_generic.acquire." # scope, (outs), (ins ptr:$map, Imm<i32, 128, 128>:$size),
             "fence.proxy.tensormap::generic.acquire." # scope # " [$map], $size">;
}
let Needs = Since<90, 86> in foreach proxy = ["", ".proxy.async_generic"] in foreach way = [[".acquire", "cluster"], [".release", "cta"]] in
  def : Command<"fence" # proxy # way[0] # ".sync_restrict.space." # way[1] # ".scope.cluster",
                "fence" # !subst("_", "::", proxy) # way[0] # ".sync_restrict::shared::" # way[1] # ".cluster">;

// Barriers of a block that also reduce a predicate. The one for all its threads, aligned, has a rule.
foreach name = ["popc", "and", "or"] in foreach form = [".all", ".count", ".aligned.count"] in {
  defvar isSum = !eq(name, "popc");
  defvar isAligned = !eq(form, ".aligned.count");
  let Needs = Since<60, !if(isAligned, 0, 60)> in
    def : Call<"barrier.cta.red." # name # form, (outs !if(isSum, i32, i1):$d), (ins Many<i32, !if(!eq(form, ".all"), 1, 2)>:$a, i1:$p),
               !if(isAligned, "bar", "barrier") # ".red." # name # !if(isSum, ".u32", ".pred") # " $d, $a, $p", Collective>;
}

// Clusters and grids.
foreach aligned = ["", ".aligned"] in {
  let Needs = Since<90> in foreach name = ["arrive", "wait"] in def : Command<"barrier.cluster." # name # aligned>;
  let Needs = Since<90, 80> in def : Command<"barrier.cluster.arrive.relaxed" # aligned>;
}
let Needs = Since<90> in {
  def : Command<"griddepcontrol.wait">;
  def : Command<"griddepcontrol.launch.dependents", "griddepcontrol.launch_dependents">;
}

class Cancel<string name, string text>
  : Call<"clusterlaunchcontrol.try_cancel.async" # name # ".shared", (outs), (ins ptr3:$answer, ptr3:$barrier),
         !strconcat("clusterlaunchcontrol.try_cancel.async.shared::cta", Completes, text, ".b128 [$answer], [$barrier]")>;
class Cancelled<string name, string text, ValueType type>
  : Call<"clusterlaunchcontrol.query_cancel." # name, (outs type:$d), (ins i128:$answer), "", Pure> {
  let AsmString = WithScratch<"b128", ["mov.b128 %t, {$answer}", "clusterlaunchcontrol.query_cancel." # text # ".b128 $d, %t"]>.Text;
}
let Needs = Only<Blackwell> in def : Cancel<".multicast", ".multicast::cluster::all">;
let Needs = Since<100> in {
  def : Cancel<"", "">;
  def : Cancelled<"is_canceled", "is_canceled.pred", i1>;
  foreach axis = ["x", "y", "z"] in def : Cancelled<"get_first_ctaid." # axis, "get_first_ctaid::" # axis # ".b32", i32>;
}

// Warps. NVIDIA's own dialect has no `p` in the name.
let Needs = Since<70> in foreach type = [i32, i64] in foreach ending = ["p", ""] in
  def : Call<"match.all.sync." # type # ending, (outs i32:$d, i1:$p), (ins i32:$mask, type:$a),
             "match.all.sync.b" # type.Size # " $d|$p, $a, $mask", Collective>;
let Needs = Since<90, 80> in def : Call<"elect.sync", (outs i32:$d, i1:$p), (ins i32:$mask), "elect.sync $d|$p, $mask", Collective>;
let Needs = Only<["100a", "100f", "103a", "103f"]> in
  foreach name = ["min", "max"] in foreach form = ["", ".abs", ".NaN", ".abs.NaN"] in
    def : Call<"redux.sync.f" # name # form, (outs f32:$d), (ins f32:$a, i32:$mask),
               "redux.sync." # name # form # ".f32 $d, $a, $mask", Collective>;
let Needs = Only<["90a"] # Blackwell> in foreach way = ["inc", "dec"] in {
  defvar name = "setmaxnreg." # way # ".sync.aligned.u32";
  def : Call<name, (outs), (ins Imm<i32, 24, 256, 8>:$count), name # " $count", Collective>;
}
