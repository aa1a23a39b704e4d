// tcgen05: the tensor cores that have a memory of their own, which is address space 6.

class Tcgen<string name, dag params, string text, dag results = (outs)>
    : Call<"tcgen05." # name, results, params, "tcgen05." # text, Collective> {
  let Needs = Only<DataCentreBlackwell>;
}

foreach when = ["before", "after"] in def : Tcgen<"fence." # when # ".thread.sync", (ins), "fence::" # when # "_thread_sync">;
foreach access = ["ld", "st"] in def : Tcgen<"wait." # access, (ins), "wait::" # access # ".sync.aligned">;

// One block does these, or a pair.
foreach blocks = [1, 2] in {
  defvar name = ".cg" # blocks;
  defvar group = ".cta_group::" # blocks;
  foreach space = ["", ".shared"] in {
    defvar pointer = !if(!empty(space), ptr, ptr3);
    def : Tcgen<"alloc" # space # name, (ins pointer:$p, i32:$columns),
                "alloc" # group # ".sync.aligned" # !if(!empty(space), "", ".shared::cta") # ".b32 [$p], $columns">;
    defvar commit = "commit" # group # ".mbarrier::arrive::one" # !if(!empty(space), "", ".shared::cluster");
    def : Tcgen<"commit" # space # name, (ins pointer:$barrier), commit # ".b64 [$barrier]">;
    def : Tcgen<"commit.mc" # space # name, (ins pointer:$barrier, i16:$mask), commit # ".multicast::cluster.b64 [$barrier], $mask">;
  }
  def : Tcgen<"dealloc" # name, (ins ptr6:$p, i32:$columns), "dealloc" # group # ".sync.aligned.b32 $p, $columns">;
  def : Tcgen<"relinq.alloc.permit" # name, (ins), "relinquish_alloc_permit" # group # ".sync.aligned">;
  let Needs = Only<["100a", "101a", "103a", "110a"]> in def : Tcgen<"shift.down" # name, (ins ptr6:$p), "shift" # group # ".down [$p]">;
  foreach shape = [Word<"128x256b">, Word<"128x128b">, Word<"4x256b">, Word<"32x128b_warpx4", "32x128b.warpx4">] #
                  !foreach(warps, ["01_23", "02_13"], Word<"64x128b_warpx2_" # warps, "64x128b.warpx2::" # warps>) in
    foreach packing = ["", ".b4x16_p64", ".b6x16_p32"] in
      def : Tcgen<"cp." # shape.Name # packing # name, (ins ptr6:$to, i64:$from),
                  "cp" # group # "." # shape.Text # !if(!empty(packing), "", ".b8x16") # packing # " [$to], $from">;
}

// Loads and stores of up to 128 registers. `each` is how many one repeat takes.
multiclass Accesses<string shape, int each, bit isSplit = false> {
  defvar split = !if(isSplit, (ins Imm<i64, 0, 0x7fffffff>:$half), (ins));
  defvar address = !if(isSplit, "[$p], $half", "[$p]");
  foreach repeats = [1, 2, 4, 8, 16, 32, 64, 128] in if !le(!mul(repeats, each), 128) then {
    defvar form = shape # ".x" # repeats;
    defvar values = !if(!eq(!mul(repeats, each), 1), Many<i32, 1>, Lanes<i32, !mul(repeats, each)>);
    def : Tcgen<"ld." # form, !con((ins ptr6:$p), split, (ins Flag:$packs)),
                "ld.sync.aligned." # form # "$packs(|.pack::16b).b32 {$d}, " # address, (outs values:$d)>;
    def : Tcgen<"st." # form, !con((ins ptr6:$p), split, (ins values:$a, Flag:$unpacks)),
                "st.sync.aligned." # form # "$unpacks(|.unpack::16b).b32 " # address # ", {$a}">;
  }
}
defm : Accesses<"32x32b", 1>;
defm : Accesses<"16x32bx2", 1, true>;
defm : Accesses<"16x64b", 1>;
defm : Accesses<"16x128b", 2>;
defm : Accesses<"16x256b", 4>;

// Products. A is in tensor memory, or a descriptor says where it is in shared memory, as one always does for B.
def AnyKind : GrownImm<i32, 3, 3, Only<["100a", "101a", "110a"]>>;
def Blocks : Imm<i32, 1, 2>;
defvar Kinds = "$kind(.kind::f16|.kind::tf32|.kind::f8f6f4|.kind::i8)";
defvar Group = "$group(.cta_group::1|.cta_group::2)";
defvar Uses = "$use(::discard|::lastuse|::fill|::use)";

foreach sparse = ["", ".sp"] in foreach source = [".shared", ".tensor"] in {
  defvar isSparse = !not(!empty(sparse));
  defvar inTensor = !eq(source, ".tensor");
  defvar params = (ins ptr6:$d, !if(inTensor, ptr6, i64):$a, i64:$b, i32:$descriptor, i1:$adds, Many<ptr6, isSparse>:$metadata);
  defvar operands = " [$d], " # !if(inTensor, "[$a]", "$a") # ", $b" # !if(isSparse, ", [$metadata]", "") # ", $descriptor";

  // With `blocks`, a mask for each names lanes of D to leave alone.
  foreach scales = [false, true] in foreach blocks = [0, 1, 2] in foreach shift = !if(inTensor, ["", ".ashift"], [""]) in
    let Needs = Only<!if(scales, ["100a", "100f", "103a", "103f"], DataCentreBlackwell)> in
      def : Tcgen<"mma" # sparse # source # !if(scales, ".scale_d", "") # !if(blocks, ".disable_output_lane.cg" # blocks, "") # shift,
                  !con(params, !if(scales, (ins Imm<i64, 0, 15>:$scale), (ins)), !if(blocks, (ins Lanes<i32, !mul(blocks, 4)>:$lanes), (ins)),
                       (ins !if(scales, Imm<i32, 0, 1>, AnyKind):$kind), !if(blocks, (ins), (ins Blocks:$group)),
                       (ins Imm<i32, 0, !if(!empty(shift), 3, 1)>:$use)),
                  !strconcat("mma", sparse, !if(blocks, ".cta_group::" # blocks, Group), Kinds, shift, ".collector::a", Uses, operands,
                             !if(blocks, ", {$lanes}", ""), ", $adds", !if(scales, ", $scale", ""))>;

  foreach form = [["mxf8f6f4", ""], ["mxf8f6f4", ".block32"], ["mxf4", ""], ["mxf4", ".block32"], ["mxf4nvf4", ".block16"],
                  ["mxf4nvf4", ".block32"]] in
    let Needs = Only<!if(!and(isSparse, !ne(form[0], "mxf8f6f4")), ["100a", "101a", "103a", "110a"], DataCentreBlackwell), 88> in
      def : Tcgen<"mma" # sparse # source # "." # form[0] # ".block_scale" # form[1],
                  !con(params, (ins ptr6:$scaleA, ptr6:$scaleB, Blocks:$group, Imm<i32, 0, 3>:$use)),
                  !strconcat("mma", sparse, Group, ".kind::", form[0], ".block_scale", form[1], ".collector::a", Uses, operands,
                             ", [$scaleA], [$scaleB], $adds")>;

  // The weights, B, stay in one of four buffers.
  foreach masks = [false, true] in
    def : Tcgen<"mma.ws" # sparse # source # !if(masks, ".zero_col_mask", ""),
                !con(params, (ins Many<i64, masks>:$zeros, AnyKind:$kind, Imm<i32, 0, 3>:$buffer, Imm<i32, 0, 3>:$use)),
                !strconcat("mma.ws", sparse, ".cta_group::1", Kinds, ".collector::$buffer(b0|b1|b2|b3)", Uses, operands, ", $adds",
                           !if(masks, ", $zeros", ""))>;
}
