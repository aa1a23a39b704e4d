// Asynchronous copies, with their bulk and tensor forms, tensor maps, and hints for the caches.

def Pending : Imm<i32, 0, 0x7fffffff>;

let Needs = Since<80> in {
  foreach form = [["ca", "4"], ["ca", "8"], ["ca", "16"], ["cg", "16"]] in {
    defvar copy = "cp.async." # form[0] # ".shared.global";
    defvar text = copy # " [$to], [$from], " # form[1];
    def : Call<copy # "." # form[1], (outs), (ins ptr3:$to, ptr1:$from), text>;
    // It reads only `size` bytes, and writes zeros after them.
    def : Call<copy # "." # form[1] # ".s", (outs), (ins ptr3:$to, ptr1:$from, i32:$size), text # ", $size">;
  }
  def : Command<"cp.async.commit.group", "cp.async.commit_group">;
  def : Command<"cp.async.wait.all", "cp.async.wait_all">;
  def : Call<"cp.async.wait.group", (outs), (ins Pending:$n), "cp.async.wait_group $n">;
  foreach counting = ["", ".noinc"] in foreach space = ["", ".shared"] in {
    defvar name = "cp.async.mbarrier.arrive" # counting # space;
    def : Call<name, (outs), (ins !if(!empty(space), ptr, ptr3):$barrier), name # ".b64 [$barrier]", Collective>;
  }
}

// A flag says whether the mask, or the cache policy, counts.
defvar Multicast = "$multicasts(|.multicast::cluster)";
defvar Mask = "$multicasts(|, $mask)";
defvar Hinted = "$hinted(|.L2::cache_hint)";
defvar Policy = "$hinted(|, $policy)";
defvar Hint = (ins i64:$policy, Flag:$hinted);
defvar MaskAndHint = (ins i16:$mask, i64:$policy, Flag:$multicasts, Flag:$hinted);
defvar Completes = ".mbarrier::complete_tx::bytes";

class Bulk<string name, dag params, string text> : Call<"cp.async.bulk." # name, (outs), params, "cp.async.bulk." # text>;

defvar Signalled = " [$to], [$from], $size, [$barrier]";
let Needs = Since<90, 80> in {
  def : Bulk<"commit.group", (ins), "commit_group">;
  foreach sort = ["", ".read"] in def : Bulk<"wait.group" # sort, (ins Pending:$n), "wait_group" # sort # " $n">;
  def : Bulk<"global.to.shared.cluster", !con((ins ptr7:$to, ptr3:$barrier, ptr1:$from, i32:$size), MaskAndHint),
             !strconcat("shared::cluster.global", Completes, Multicast, Hinted, Signalled, Mask, Policy)>;
  def : Bulk<"shared.cta.to.cluster", (ins ptr7:$to, ptr3:$barrier, ptr3:$from, i32:$size),
             !strconcat("shared::cluster.shared::cta", Completes, Signalled)>;
  def : Bulk<"shared.cta.to.global", !con((ins ptr1:$to, ptr3:$from, i32:$size), Hint),
             !strconcat("global.shared::cta.bulk_group", Hinted, " [$to], [$from], $size", Policy)>;
  def : Bulk<"prefetch.L2", !con((ins ptr1:$from, i32:$size), Hint), !strconcat("prefetch.L2.global", Hinted, " [$from], $size", Policy)>;
}
let Needs = Since<90, 86> in
  def : Bulk<"global.to.shared.cta", !con((ins ptr3:$to, ptr3:$barrier, ptr1:$from, i32:$size), Hint),
             !strconcat("shared::cta.global", Completes, Hinted, Signalled, Policy)>;
let Needs = Since<100> in {
  def : Bulk<"shared.cta.to.global.bytemask", !con((ins ptr1:$to, ptr3:$from, i32:$size), Hint, (ins i16:$bytes)),
             !strconcat("global.shared::cta.bulk_group", Hinted, ".cp_mask [$to], [$from], $size", Policy, ", $bytes")>;
  // The spaces keep the address in a register: ptxas 13.0 takes no symbol here.
  foreach space = [Word<"">, Word<".shared.cta", ".shared::cta">] in
    def : Call<"st.bulk" # space.Name, (outs), (ins !if(!empty(space.Name), ptr, ptr3):$to, i64:$size, Imm<i64, 0, 0>:$value),
               "st.bulk" # space.Text # " [ $to ], $size, $value">;
}

// How a box of a tensor is named: by its coordinates, and by the offsets of im2col.
class Box<string name, string text, int rank, int offsets = 0, int coordinates = rank> {
  string Name = "." # name # "." # rank # "d";
  string Rank = "tensor." # rank # "d";
  string Mode = "." # text;
  dag Operands = (ins ptr:$map, Many<i32, coordinates>:$at, Many<i16, offsets>:$offsets);
  string Offsets = !if(offsets, ", {$offsets}", "");
}
defvar Tiles = !foreach(rank, !range(1, 6), Box<"tile", "tile", rank>);
defvar ImageRanks = [3, 4, 5];

def PairOfBlocks : GrownImm<i32, 2, 1, Only<DataCentreBlackwell>>;
multiclass TensorLoads<Box box, Since toCluster, Since toBlock, Since toCache = toCluster> {
  defvar operands = " [$to], [$map, {$at}], [$barrier]" # box.Offsets;
  let Needs = toCluster in
    def : Bulk<"tensor.g2s" # box.Name, !con((ins ptr7:$to, ptr3:$barrier), box.Operands, MaskAndHint, (ins PairOfBlocks:$group)),
               !strconcat(box.Rank, ".shared::cluster.global", box.Mode, Completes, Multicast, Hinted,
                          "$group(|.cta_group::1|.cta_group::2)", operands, Mask, Policy)>;
  let Needs = toBlock in
    def : Bulk<"tensor.g2s.cta" # box.Name, !con((ins ptr3:$to, ptr3:$barrier), box.Operands, Hint),
               !strconcat(box.Rank, ".shared::cta.global", box.Mode, Completes, Hinted, operands, Policy)>;
  let Needs = toCache in
    def : Bulk<"tensor.prefetch" # box.Name, !con(box.Operands, Hint),
               !strconcat("prefetch.", box.Rank, ".L2.global", box.Mode, Hinted, " [$map, {$at}]", box.Offsets, Policy)>;
}
foreach box = Tiles # !foreach(rank, ImageRanks, Box<"im2col", "im2col", rank, !sub(rank, 2)>) in
  defm : TensorLoads<box, Since<90, 80>, Since<90, 86>>;
foreach box = [Box<"tile.gather4", "tile::gather4", 2, 0, 5>] # !foreach(rank, ImageRanks, Box<"im2col.w", "im2col::w", rank, 2>) in
  defm : TensorLoads<box, Only<DataCentreBlackwell>, Since<100>>;
foreach rank = ImageRanks in
  defm : TensorLoads<Box<"im2col.w.128", "im2col::w::128", rank, 2>, Only<DataCentreBlackwell>, Only<DataCentreBlackwell>>;

class TensorStore<string name, string mnemonic, Box box, string operation = "">
  : Call<"cp.async.bulk.tensor." # name # operation # box.Name, (outs), !con((ins ptr3:$from), box.Operands, Hint),
         !strconcat(mnemonic, box.Rank, ".global.shared::cta", operation, box.Mode, ".bulk_group", Hinted, " [$map, {$at}], [$from]", Policy)>;
let Needs = Since<90, 80> in foreach box = Tiles # !foreach(rank, ImageRanks, Box<"im2col", "im2col_no_offs", rank>) in {
  def : TensorStore<"s2g", "cp.async.bulk.", box>;
  foreach operation = [".add", ".min", ".max", ".inc", ".dec", ".and", ".or", ".xor"] in
    def : TensorStore<"reduce", "cp.reduce.async.bulk.", box, operation>;
}
let Needs = Only<DataCentreBlackwell> in def : TensorStore<"s2g", "cp.async.bulk.", Box<"tile.scatter4", "tile::scatter4", 2, 0, 5>>;

// A field of a tensor map.
class Replace<string part, dag params, int width = 32>
  : Call<"tensormap.replace." # !subst("_", ".", part), (outs), !con((ins OneOf<anyptr, [ptr1, ptr3]>:$map), params),
         "tensormap.replace.tile." # part # "$map(.global|.shared::cta).b1024.b" # width # " [$map], " #
           !if(!eq(!size(params), 2), "$axis, ", "") # "$value">;
def Axis : Imm<i32, 0, 4>;
let Needs = Only<["90a"] # Blackwell, 83> in {
  def : Replace<"global_address", (ins i64:$value), 64>;
  def : Replace<"global_stride", (ins Axis:$axis, i64:$value), 64>;
  def : Replace<"rank", (ins i32:$value)>;
  foreach part = ["box_dim", "global_dim", "element_stride"] in def : Replace<part, (ins Axis:$axis, i32:$value)>;
  def : Replace<"elemtype", (ins GrownImm<i32, 15, 13, Only<Blackwell, 87>>:$value)>;
  def : Replace<"interleave_layout", (ins Imm<i32, 0, 2>:$value)>;
  def : Replace<"swizzle_mode", (ins GrownImm<i32, 4, 4, Only<["103a"]>>:$value)>;
  def : Replace<"fill_mode", (ins Imm<i32, 0, 1>:$value)>;
}
let Needs = Only<Blackwell> in def : Replace<"swizzle_atomicity", (ins Imm<i32, 0, 3>:$value)>;

// Caches.
class Prefetch<string name, ValueType pointer, string text = name> : Call<name, (outs), (ins pointer:$p), text # " [$p]", [IntrReadMem]>;
foreach level = [".L1", ".L2"] in {
  def : Prefetch<"prefetch" # level, ptr>;
  def : Prefetch<"prefetch.global" # level, ptr1>;
  def : Prefetch<"prefetch.local" # level, ptr5>;
}
def : Prefetch<"prefetchu.L1", ptr>;
let Needs = Since<80, 74> in {
  foreach priority = ["last", "normal"] in
    def : Prefetch<"prefetch.global.L2.evict." # priority, ptr1, "prefetch.global.L2::evict_" # priority>;
  foreach space = ["", ".global"] in {
    defvar line = (ins !if(!empty(space), ptr, ptr1):$p, Imm<i64, 128, 128>:$size);
    def : Call<"applypriority" # space # ".L2.evict.normal", (outs), line, "applypriority" # space # ".L2::evict_normal [$p], $size">;
    def : Call<"discard" # space # ".L2", (outs), line, "discard" # space # ".L2 [$p], $size">;
  }
}
let Needs = Since<90, 80> in
  def : Call<"prefetch.tensormap", (outs), (ins OneOf<anyptr, [ptr, ptr4]>:$map), "prefetch$map(|.const).tensormap [$map]", [IntrReadMem]>;
