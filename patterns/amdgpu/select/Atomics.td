// Atomic updates. targets/amdgpu/late/memory-model.ts adds what their orderings need.

multiclass Update<string operation, ValueType type, string name, string ds> {
  defvar operator = AtomicNode<operation>;
  defvar unused = Unused<operator, 2>;
  defvar wide = !if(!eq(type, i64), "_X2", "");
  foreach mode = SharedModes in let Predicates = mode.Predicates in {
    def : Pat<(mode.Space (operator mode.Operands:$p, type:$a)), (Spelled<mode, "ATOMIC_" # name # wide # "_RTN">.Is $p, $a)>;
    let AddedComplexity = 1 in
      def : Pat<(mode.Space (unused mode.Operands:$p, type:$a)), (Spelled<mode, "ATOMIC_" # name # wide>.Is $p, $a)>;
  }
  def : Pat<(shared (operator SharedAddress:$p, type:$a)), (!cast<Instruction>("DS_" # !subst("_", "_RTN_", ds) # type.Size) $p, $a)>;
  if !ne(operation, "xchg") then let AddedComplexity = 1 in
    def : Pat<(shared (unused SharedAddress:$p, type:$a)), (!cast<Instruction>("DS_" # ds # type.Size) $p, $a)>;
}

foreach type = [i32, i64] in {
  defm : Update<"xchg", type, "SWAP", "WRXCHG_B">;
  defm : Update<"add", type, "ADD", "ADD_U">;
  defm : Update<"sub", type, "SUB", "SUB_U">;
  defm : Update<"and", type, "AND", "AND_B">;
  defm : Update<"or", type, "OR", "OR_B">;
  defm : Update<"xor", type, "XOR", "XOR_B">;
  defm : Update<"min", type, "SMIN", "MIN_I">;
  defm : Update<"max", type, "SMAX", "MAX_I">;
  defm : Update<"umin", type, "UMIN", "MIN_U">;
  defm : Update<"umax", type, "UMAX", "MAX_U">;
  defm : Update<"uinc_wrap", type, "INC", "INC_U">;
  defm : Update<"udec_wrap", type, "DEC", "DEC_U">;

  defvar isWide = !eq(type, i64);
  foreach mode = SharedModes in let Predicates = mode.Predicates in
    def : Pat<(mode.Space (atomic_cmp_swap mode.Operands:$p, type:$old, type:$new)),
              (Spelled<mode, !if(isWide, "ATOMIC_CMPSWAP_X2_RTN", "ATOMIC_CMPSWAP_RTN")>.Is $p, (!if(isWide, PAIR_64, PAIR) $new, $old))>;
  defvar exchange = (shared (atomic_cmp_swap SharedAddress:$p, type:$old, type:$new));
  def : Pat<exchange, (!cast<Instruction>("DS_CMPST_RTN_B" # type.Size) $p, $old, $new)>, Requires<[LacksCmpStore]>;
  def : Pat<exchange, (!cast<Instruction>("DS_CMPSTORE_RTN_B" # type.Size) $p, $new, $old)>, Requires<[HasCmpStore]>;
}

multiclass SharedSum<ValueType type, Instruction returning, Instruction plain> {
  defvar sum = AtomicNode<"fadd">;
  def : Pat<(shared (sum SharedAddress:$p, type:$a)), (returning $p, $a)>;
  let AddedComplexity = 1 in def : Pat<(shared (Unused<sum, 2> SharedAddress:$p, type:$a)), (plain $p, $a)>;
}
defm : SharedSum<f32, DS_ADD_RTN_F32, DS_ADD_F32>;
let Predicates = [HasPairSums] in {
  defm : SharedSum<v2f16, DS_PK_ADD_RTN_F16, DS_PK_ADD_F16>;
  defm : SharedSum<v2bf16, DS_PK_ADD_RTN_BF16, DS_PK_ADD_BF16>;
}

// targets/amdgpu/atomics.ts says when one of these may be used. A family that has any has GLOBAL instructions.
multiclass FloatUpdate<string operation, ValueType type, string name, Predicate where, list<Mode> modes = SharedModes[0, 2, 3]> {
  defvar operator = AtomicNode<operation>;
  foreach mode = modes in let Predicates = [where] in {
    def : Pat<(mode.Space (operator mode.Operands:$p, type:$a)), (Spelled<mode, "ATOMIC_" # name # "_RTN">.Is $p, $a)>;
    let AddedComplexity = 1 in
      def : Pat<(mode.Space (Unused<operator, 2> mode.Operands:$p, type:$a)), (Spelled<mode, "ATOMIC_" # name>.Is $p, $a)>;
  }
}

defm : FloatUpdate<"fadd", f32, "ADD_F32", HasFloatSum, SharedModes[2, 3]>;
defm : FloatUpdate<"fadd", f32, "ADD_F32", HasFlatFloatSum, [SharedModes[0]]>;
defm : FloatUpdate<"fadd", v2f16, "PK_ADD_F16", HasHalfPairSum, SharedModes[2, 3]>;
defm : FloatUpdate<"fadd", v2f16, "PK_ADD_F16", HasPairSums, [SharedModes[0]]>;
defm : FloatUpdate<"fadd", v2bf16, "PK_ADD_BF16", HasPairSums>;
defm : FloatUpdate<"fadd", f64, "ADD_F64", HasDoubleAtomics>;
foreach extreme = ["min", "max"] in {
  defm : FloatUpdate<"f" # extreme, f64, !toupper(extreme) # "_F64", HasDoubleAtomics>;
  defm : FloatUpdate<"f" # extreme, f32, "F" # !toupper(extreme), HasFloatExtremes>;
  defm : FloatUpdate<"f" # extreme, f64, "F" # !toupper(extreme) # "_X2", HasDoubleExtremes>;
}
