// What the instructions that reach memory do: the address, the spaces that it may be in, and the value.

def in_space : PatFrag<(ops node:$space), (icmp_eq (access_space), $space)>;
defvar InGlobal = (or (in_space 1), (in_space 4));

// One way to reach memory, and what its instructions call their results.
class Way<string prefix, string suffix, dag address, list<dag> conditions, string result = "vdst"> {
  string Prefix = prefix;
  string Suffix = suffix;
  dag Address = address;
  list<dag> Conditions = conditions;
  string Result = result;
}
defvar SignedOffset = (sext i32:$offset);
// The ranges are the widest of any family's.
defvar FlatWays = [
  Way<"FLAT_", "", (add i64:$vaddr, SignedOffset), [(or (in_space 0), InGlobal), (from_to i32:$offset, 0, 8388607)]>,
  Way<"GLOBAL_", "", (add i64:$vaddr, SignedOffset), [InGlobal, (from_to i32:$offset, -8388608, 8388607)]>,
  Way<"GLOBAL_", "_SADDR", (add (add i64:$saddr, (zext i32:$vaddr)), SignedOffset), [InGlobal, (from_to i32:$offset, -8388608, 8388607)]>];
defvar InScratch = [(in_space 5), (from_to i32:$offset, 0, 4095)];
defvar ScratchWays = [Way<"SCRATCH_", "", (add i32:$vaddr, SignedOffset), InScratch>, Way<"SCRATCH_", "_ST", (COPY i32:$offset), InScratch>];
// The buffer is taken to be the wave's scratch.
defvar InBuffer = InScratch # [(icmp_eq i32:$srsrc, i32:$srsrc)];
defvar BufferWays = [Way<"BUFFER_", "_OFFEN", (add (add i32:$vaddr, i32:$soffset), SignedOffset), InBuffer, "vdata">,
                     Way<"BUFFER_", "_OFFSET", (add i32:$soffset, SignedOffset), InBuffer, "vdata">];
def LdsWay : Way<"DS_", "", (add i32:$addr, SignedOffset), [(in_space 3), (from_to i32:$offset, 0, 0xffff)]>;

class Reaches<Way way, string operation, dag step> : Does<way.Prefix # operation # way.Suffix, [step]>, When<way.Conditions>;
class Returns<Way way, string operation, dag value> : Reaches<way, operation, !dag(set, [?, value], [way.Result, ?])>;

class Size<ValueType type, string load, string store, string read, string write> {
  ValueType Type = type;
  string Load = load;
  string Store = store;
  string Read = read;
  string Write = write;
}
foreach size = [Size<i8, "UBYTE", "BYTE", "U8", "B8">, Size<i16, "USHORT", "SHORT", "U16", "B16">,
                Size<i32, "DWORD", "DWORD", "B32", "B32">, Size<i64, "DWORDX2", "DWORDX2", "B64", "B64">,
                Size<v3i32, "DWORDX3", "DWORDX3", "B96", "B96">, Size<v4i32, "DWORDX4", "DWORDX4", "B128", "B128">] in {
  defvar type = size.Type;
  defvar isNarrow = !lt(type.Size, 32);
  foreach way = FlatWays # ScratchWays # BufferWays # [LdsWay] in {
    defvar isLds = !eq(way, LdsWay);
    defvar value = (type (load way.Address));
    defvar name = !if(isLds, "READ_" # size.Read, "LOAD_" # size.Load);
    def : Returns<way, name, !if(isNarrow, (i32 (zext value)), value)>;
    if isNarrow then def : Returns<way, !subst("_U", !if(isLds, "_I", "_S"), name), (i32 (sext value))>;
    def : Reaches<way, !if(isLds, "WRITE_" # size.Write, "STORE_" # size.Store),
                  (store !if(isLds, (COPY type:$data0), (COPY type:$vdata)), way.Address)>;
  }
}
def ScalarWay : Way<"S_", "_IMM", (add i64:$sbase, SignedOffset), [(from_to i32:$offset, 0, 0xfffff)], "sdata">;
foreach type = [i32, v2i32, v4i32, v8i32, v16i32] in
  def : Returns<ScalarWay, "LOAD_DWORD" # !if(!eq(type, i32), "", "X" # !div(type.Size, 32)), (type (load ScalarWay.Address))>;

// Each atomic has a form that gives the old value, and one that doesn't.
multiclass Updates<string operation, ValueType type, string name, list<Way> ways = FlatWays> {
  foreach way = ways in {
    defvar update = (AtomicNode<operation> way.Address, type:$vdata);
    def : Returns<way, "ATOMIC_" # name # "_RTN", update>;
    def : Reaches<way, "ATOMIC_" # name, update>;
  }
}
multiclass LdsUpdates<string operation, ValueType type, string name> {
  defvar update = (AtomicNode<operation> LdsWay.Address, type:$data0);
  def : Returns<LdsWay, !subst("_", "_RTN_", name), update>;
  if !ne(operation, "xchg") then def : Reaches<LdsWay, name, update>;
}
foreach type = [i32, i64] in {
  defvar wide = !if(!eq(type, i64), "_X2", "");
  foreach names = [["xchg", "SWAP", "WRXCHG_B"], ["add", "ADD", "ADD_U"], ["sub", "SUB", "SUB_U"], ["and", "AND", "AND_B"],
                   ["or", "OR", "OR_B"], ["xor", "XOR", "XOR_B"], ["min", "SMIN", "MIN_I"], ["max", "SMAX", "MAX_I"],
                   ["umin", "UMIN", "MIN_U"], ["umax", "UMAX", "MAX_U"], ["uinc_wrap", "INC", "INC_U"], ["udec_wrap", "DEC", "DEC_U"]] in {
    defm : Updates<names[0], type, names[1] # wide>;
    defm : LdsUpdates<names[0], type, names[2] # type.Size>;
  }
  // The new value is the lower, and the one to compare with the higher.
  defvar both = !if(!eq(type, i64), i128, i64);
  foreach way = FlatWays in
    def : Returns<way, "ATOMIC_CMPSWAP" # wide # "_RTN", (atomic_cmp_swap way.Address, (BitsOf<type.Size, type> both:$vdata), type:$vdata)>;
  def : Returns<LdsWay, "CMPST_RTN_B" # type.Size, (atomic_cmp_swap LdsWay.Address, type:$data0, type:$data1)>;
  def : Returns<LdsWay, "CMPSTORE_RTN_B" # type.Size, (atomic_cmp_swap LdsWay.Address, type:$data1, type:$data0)>;
}
