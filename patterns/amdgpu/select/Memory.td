// Addresses, loads and stores. Neighbouring accesses have been merged into ones of v2i32, v3i32 and so on.

// s_getpc_b64, and a sum with the distance to the symbol.
def PC_RELATIVE : Pseudoinstruction<(outs SReg_64:$sdst), (ins i64imm:$symbol)> { list<Register> Defs = [SCC]; }
def : Pat<(i64 globaladdr:$symbol), (PC_RELATIVE $symbol)>;

class In<int space, string name> : Such<"inSpace(" # space # ")", name # " memory">;
def generic : In<0, "generic">;
def shared : In<3, "shared">;
def private : In<5, "private">;
def global : Such<"inGlobal", "global or constant memory">;

// A generic address is a global one, or an offset into one of two apertures. gfx803 has those in its hidden arguments.
def : Pat<(i64 (global (to_generic i64:$a))), (COPY $a)>;
def : Pat<(i32 (from_generic i64:$a)), (LO $a)>;
let Predicates = [HasApertureRegisters] in {
  def SHARED_TO_GENERIC : Pat<(i64 (shared (to_generic i32:$a))), (PAIR $a, (HI (S_MOV_B64 SHARED_BASE)))>;
  def PRIVATE_TO_GENERIC : Pat<(i64 (private (to_generic i32:$a))), (PAIR $a, (HI (S_MOV_B64 PRIVATE_BASE)))>;
}

// It notes the access itself too, for the memory model.
class Address<ValueType type, string hook, list<string> operands, string description = "">
    : ComplexPattern<type, !add(!size(operands), 1), hook, !if(!empty(description), 3, 6)> {
  let OperandNames = operands;
  let Notes = ["access"];
  let AlwaysFits = !empty(description);
  let Description = description;
}

// One way to reach a space: the instructions' names are the prefix, the operation, and the suffix.
class Mode<Such space, string prefix, string suffix, Address address, list<Predicate> predicates = []> {
  Such Space = space;
  string Prefix = prefix;
  string Suffix = suffix;
  Address Operands = address;
  list<Predicate> Predicates = predicates;
}

def BufferScratch : Lacks<HasArchitectedScratch>;

defvar Descriptor = ["srsrc", "soffset", "offset"];
defvar FlatAddress = Address<i64, "flat", ["vaddr", "offset"]>;
defvar SharedModes = [
  Mode<generic, "FLAT_", "", FlatAddress>,
  Mode<global, "FLAT_", "", FlatAddress, [LacksGlobalInstructions]>,
  Mode<global, "GLOBAL_", "", Address<i64, "global", ["vaddr", "offset"]>, [HasGlobalInstructions]>,
  Mode<global, "GLOBAL_", "_SADDR", Address<i64, "scalarBased", ["saddr", "vaddr", "offset"],
                                            "a scalar base, with at most an unsigned 32-bit offset">, [HasGlobalInstructions]>,
];
defvar VectorModes = SharedModes # [
  Mode<private, "SCRATCH_", "", Address<i32, "scratch", ["vaddr", "offset"]>, [HasArchitectedScratch]>,
  Mode<private, "SCRATCH_", "_ST", Address<i32, "fixedScratch", ["offset"], "a small constant address">, [HasArchitectedScratch]>,
  Mode<private, "BUFFER_", "_OFFEN", Address<i32, "buffer", ["vaddr"] # Descriptor>, [BufferScratch]>,
  Mode<private, "BUFFER_", "_OFFSET", Address<i32, "fixedBuffer", Descriptor, "a small constant address">, [BufferScratch]>,
];
def SharedAddress : Address<i32, "shared", ["addr", "offset"]>;

// The instructions of one size, in vector memory and in LDS.
class Width<list<ValueType> types, string load, string store, string read, string write> {
  list<ValueType> Types = types;
  string Load = "LOAD_" # load;
  string Store = "STORE_" # store;
  Instruction Read = !cast<Instruction>("DS_READ_" # read);
  Instruction Write = !cast<Instruction>("DS_WRITE_" # write);
}

defvar Widths = [
  Width<[i8], "UBYTE", "BYTE", "U8", "B8">,
  Width<[i16, f16, bf16], "USHORT", "SHORT", "U16", "B16">,
  Width<[i32, f32, v2i16, v2f16, v2bf16], "DWORD", "DWORD", "B32", "B32">,
  Width<[i64, f64, v2i32, v2f32], "DWORDX2", "DWORDX2", "B64", "B64">,
  Width<[v3i32], "DWORDX3", "DWORDX3", "B96", "B96">,
  Width<[v4i32], "DWORDX4", "DWORDX4", "B128", "B128">,
];

class Spelled<Mode mode, string operation> {
  Instruction Is = !cast<Instruction>(mode.Prefix # operation # mode.Suffix);
}

foreach width = Widths in foreach type = width.Types in {
  // A scratch buffer interleaves the lanes' words, so it is reached a word at a time. gfx803 has no packed types.
  defvar modes = !filter(mode, VectorModes, !and(
    !or(!ne(mode.Prefix, "BUFFER_"), !le(type.Size, 32)),
    !or(!empty(!filter(needed, mode.Predicates, !eq(needed, LacksGlobalInstructions))), !and(!ne(type, v2i16), !ne(type, v2f16), !ne(type, v2bf16), !ne(type, v2f32)))));
  foreach mode = modes in let Predicates = mode.Predicates in {
    def : Pat<(type (mode.Space (load mode.Operands:$p))), (Spelled<mode, width.Load>.Is $p)>;
    def : Pat<(mode.Space (store type:$a, mode.Operands:$p)), (Spelled<mode, width.Store>.Is $p, $a)>;
  }
  if !ne(type, v3i32) then {
    def : Pat<(type (shared (load SharedAddress:$p))), (width.Read $p)>;
    def : Pat<(shared (store type:$a, SharedAddress:$p)), (width.Write $p, $a)>;
  }
}

foreach narrow = [i8, i16] in foreach wide = [i16, i32] in if !lt(narrow.Size, wide.Size) then {
  foreach mode = VectorModes in let Predicates = mode.Predicates in
    def : Pat<(wide (sext (narrow (mode.Space (load mode.Operands:$p))))),
              (Spelled<mode, !if(!eq(narrow, i8), "LOAD_SBYTE", "LOAD_SSHORT")>.Is $p)>;
  def : Pat<(wide (sext (narrow (shared (load SharedAddress:$p))))), (!cast<Instruction>("DS_READ_I" # narrow.Size) $p)>;
}

// LDS can be reached at two offsets from one address.
def two_places : Such<"isPaired", "two accesses that were merged">;
class TwoAddresses<int bytes> : Address<i32, "twoPlaces(" # bytes # ")", ["addr", "offset0", "offset1"]>;
let AddedComplexity = 1 in {
  def : Pat<(v2i32 (two_places (load TwoAddresses<4>:$p))), (DS_READ2_B32 $p)>;
  def : Pat<(v4i32 (two_places (load TwoAddresses<8>:$p))), (DS_READ2_B64 $p)>;
  def : Pat<(two_places (store v2i32:$a, TwoAddresses<4>:$p)), (DS_WRITE2_B32 $p, (LO $a), (HI $a))>;
}

// The scalar cache doesn't see vector stores.
def unwritten : Such<"isUnwritten", "memory that the kernel has not written">;
def ScalarAddress : Address<i64, "scalar", ["sbase", "offset"]>;
foreach type = [i32, f32, v2i16, v2f16, v2bf16, i64, f64, v2f32, v2i32, v4i32, v8i32, v16i32] in {
  defvar name = "S_LOAD_DWORD" # !if(!eq(type.Size, 32), "", "X" # !div(type.Size, 32)) # "_IMM";
  def : ScalarPat<(type (unwritten (load ScalarAddress:$p))), (!cast<Instruction>(name) $p)>;
}
