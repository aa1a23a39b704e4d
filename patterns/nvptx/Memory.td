// Address spaces, loads and stores.

// A register or a symbol, then an offset: [r], [r+i], [s] and [s+i] are all this operand.
class AddressOperand<ValueType type> : Operand<type> {
  let MIOperandInfo = (ops type, i32imm);
  let PrintMethod = "address";
}

class AddressMode<ValueType type, int space> : ComplexPattern<type, 2, "address(" # space # ")"> {
  let AlwaysFits = true;
}

class Space<string name, int number, Ty pointer = I64> {
  string Name = name;
  string Suffix = !if(number, "." # name, "");
  int Number = number;
  Ty Pointer = pointer;
  Operand Address = AddressOperand<pointer.VT>;
  ComplexPattern Mode = AddressMode<pointer.VT, number>;
}

def Generic : Space<"generic", 0>;
def Global : Space<"global", 1>;
def Shared : Space<"shared", 3, I32>;
def Const : Space<"const", 4>;
def Local : Space<"local", 5>;
// Parameters, arguments and results.
def Param : Space<"param", 101>;

// How an access is ordered, and among which threads. targets/nvptx/ordering.ts numbers these in the same order.
def Semantics : Operand<i32> {
  let Spellings = ["", ".volatile"] #
                  !listflatten(!foreach(order, ["", ".relaxed", ".acquire", ".release", ".acq_rel"],
                                        !foreach(scope, [".sys", ".gpu", ".cluster", ".cta"], order # scope)));
}
def semantics : SDNodeXForm<load, "semantics">;

class In<Space space, SDPatternOperator operator, int count>
  : Where<operator, count, "inSpace(" # space.Number # ")", space.Name # " memory", semantics>;

foreach space = [Global, Shared, Const, Local] in {
  defvar cvta = "cvta" # space.Suffix # ".u64";
  defvar to = "cvta.to" # space.Suffix # ".u64";
  if !eq(space.Pointer, I64) then {
    def CVTA_#space.Name : Operation<cvta, In<space, to_generic, 1>, I64, [I64]>;
    def CVTA_TO_#space.Name : Operation<to, In<space, from_generic, 1>, I64, [I64]>;
  } else {
    def CVTA_#space.Name : Operation<cvta, null_frag, I64, [I64]>;
    def CVTA_TO_#space.Name : Operation<to, null_frag, I64, [I64]>;
  }
  defm ISSPACEP_#space.Name : Intrinsic<"isspacep" # space.Suffix, "isspacep" # space.Suffix, I1, [I64]>;
}
let Needs = [SM<70>], TSFlags = 77 in
def CVTA_param : Operation<"cvta.param.u64", In<Param, to_generic, 1>, I64, [I64]>;
def CVTA_shared_i32 : Pat<(In<Shared, to_generic, 1> i32:$a), (CVTA_shared (CVT_u64_u32 $a))>;
def CVTA_TO_shared_i32 : Pat<(In<Shared, from_generic, 1> i64:$a), (CVT_u32_u64 (CVTA_TO_shared $a))>;

// The shared memory of a whole cluster. Its accesses go by generic addresses.
def Cluster : Space<"cluster", 7, I32>;
let Needs = [SM<90>] in {
  def CVTA_cluster : Operation<"cvta.shared::cluster.u64", null_frag, I64, [I64]>;
  def CVTA_TO_cluster : Operation<"cvta.to.shared::cluster.u64", null_frag, I64, [I64]>;
}
let Predicates = [SM<90>] in {
  def CVTA_cluster_i32 : Pat<(In<Cluster, to_generic, 1> i32:$a), (CVTA_cluster (CVT_u64_u32 $a))>;
  def CVTA_TO_cluster_i32 : Pat<(In<Cluster, from_generic, 1> i64:$a), (CVT_u32_u64 (CVTA_TO_cluster $a))>;
}

// What a load or a store moves: one register, or two or four in braces.
class Values<Ty type, int count, string prefix> {
  list<string> Names = !if(!eq(count, 1), [prefix], !foreach(i, !range(count), prefix # i));
  string Text = !if(!eq(count, 1), "$" # prefix, "{$" # !interleave(Names, ", $") # "}");
  string Suffix = !if(!eq(count, 1), "", ".v" # count) # "." # type.Memory;
  string Tag = !if(!eq(count, 1), "", "_v" # count) # "_" # type.Name;
  list<RegisterClass> Registers = !listsplat(type.RC, count);
  list<ValueType> Types = !listsplat(type.VT, count);
}

// No access is wider than 16 bytes, and neighbouring halves travel in pairs.
class Counts<Ty type> {
  list<int> Are = !cond(!or(!eq(type, F16), !eq(type, BF16)): [1], !le(type.Bits, 32): [1, 2, 4], true: [1, 2]);
}

multiclass Loads<Space space, string suffix = space.Suffix, code hook = ""> {
  defvar operands = (ins Semantics:$m, space.Address:$p);
  foreach type = Stored in foreach count = Counts<type>.Are in {
    defvar values = Values<type, count, "d">;
    defvar loaded = In<space, !if(!empty(hook), LoadNode<count>, Where<LoadNode<count>, 1, hook, "memory that the kernel never writes">), 1>;
    def values.Tag : PTX<!dag(outs, values.Registers, values.Names), operands,
                         "ld$m" # suffix # values.Suffix # " " # values.Text # ", [$p];",
                         [!con(!dag(set, values.Types, values.Names), (set (type.VT (loaded:$m space.Mode:$p))))]>;
  }
  // A load fills a wider register with zeros or with the sign.
  defvar loaded = In<space, !if(!empty(hook), load, Where<load, 1, hook, "memory that the kernel never writes">), 1>;
  foreach narrow = StoredInts in foreach wide = Ints in if !lt(narrow.Bits, wide.Bits) then
    foreach sign = ["u", "s"] in
      def _#sign#narrow.Bits#_#wide.Name
        : PTX<(outs wide.RC:$d), operands, "ld$m" # suffix # "." # sign # narrow.Bits # " $d, [$p];",
              [(set wide.VT:$d, (!if(!eq(sign, "s"), sext, zext_or_anyext) (narrow.VT (loaded:$m space.Mode:$p))))]>;
}

multiclass Stores<Space space> {
  defvar place = (ins Semantics:$m, space.Address:$p);
  defvar stored = In<space, store, 2>;
  defvar text = "st$m" # space.Suffix;
  foreach type = Stored in {
    foreach count = Counts<type>.Are in {
      defvar values = Values<type, count, "a">;
      defvar value = !if(!eq(count, 1), (type.VT node:$a), !dag(TupleNode<count>, values.Types, values.Names));
      def values.Tag : PTX<(outs), !con(place, !dag(ins, values.Registers, values.Names)),
                           text # values.Suffix # " [$p], " # values.Text # ";", [(stored:$m value, space.Mode:$p)]>;
    }
    def _#type.Name#_i : PTX<(outs), !con(place, (ins type.Imm:$a)), text # "." # type.Memory # " [$p], $a;",
                             [(stored:$m (type.VT type.Const:$a), space.Mode:$p)]>;
  }
  // A store takes the low bits of a wider register.
  foreach narrow = StoredInts in foreach wide = [I32, I64] in if !lt(narrow.Bits, wide.Bits) then
    def _u#narrow.Bits#_#wide.Name : PTX<(outs), !con(place, (ins wide.RC:$a)), text # "." # narrow.Memory # " [$p], $a;",
                                         [(stored:$m (narrow.VT (trunc wide.VT:$a)), space.Mode:$p)]>;
}

let AddedComplexity = 1 in defm LD_nc : Loads<Global, ".global.nc", "isInvariant">;
foreach space = [Generic, Global, Shared, Const, Local, Param] in {
  defm LD_#space.Name : Loads<space>;
  if !ne(space, Const) then defm ST_#space.Name : Stores<space>;
}
