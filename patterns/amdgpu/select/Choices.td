// Comparisons and choices. Every i1 is a lane mask, uniform or not, and means something only in the active lanes.

multiclass MaskRules<string size> {
  defvar and_ = !cast<Instruction>("S_AND_" # size);
  def : Pat<(and i1:$a, i1:$b), (and_ $a, $b)>;
  def : Pat<(or i1:$a, i1:$b), (!cast<Instruction>("S_OR_" # size) $a, $b)>;
  def : Pat<(xor i1:$a, i1:$b), (!cast<Instruction>("S_XOR_" # size) $a, $b)>;
  def : Pat<(and i1:$a, (not i1:$b)), (!cast<Instruction>("S_ANDN2_" # size) $a, $b)>;
  def : Pat<(or i1:$a, (not i1:$b)), (!cast<Instruction>("S_ORN2_" # size) $a, $b)>;
  def : Pat<(test i1:$a), (and_ $a, EXEC)>;
}
let Predicates = [Wave32] in defm : MaskRules<"B32">;
let Predicates = [Wave64] in defm : MaskRules<"B64">;

// A scalar comparison sets SCC. It is made again for each branch and scalar choice, and is a mask only for other users.
multiclass ScalarCompare<SDPatternOperator operator, ValueType type, string name> {
  defvar compare = (!cast<Instruction>("S_CMP_" # name) $a, $b);
  def : Pat<(test (scalar (operator type:$a, type:$b))), compare>;
  def _mask32 : ScalarRule<(operator type:$a, type:$b), [compare, (S_CSELECT_B32 -1, 0)]>, Requires<[Wave32]>;
  def _mask64 : ScalarRule<(operator type:$a, type:$b), [compare, (S_CSELECT_B64 -1, 0)]>, Requires<[Wave64]>;
}

foreach condition = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] in {
  defvar operator = !cast<SDNode>("icmp_" # condition);
  defvar isEquality = !eq(!size(condition), 2);
  defvar name = !toupper(!if(isEquality, condition, !substr(condition, 1))) # !if(!eq(!substr(condition, 0, 1), "s"), "_I", "_U");
  defvar scalarName = !subst("NE", "LG", name);
  defm S_CMP_#scalarName#"32" : ScalarCompare<operator, i32, scalarName # 32>;
  if isEquality then defm S_CMP_#scalarName#"64" : ScalarCompare<operator, i64, scalarName # 64>;
  foreach type = [i16, i32, i64] in def : Pat<(operator type:$a, type:$b), (E64<"V_CMP_" # name # type.Size>.Is $a, $b)>;
}

def is_fpclass : SDNode<"is.fpclass", SDTypeProfile<1, 1, [SDTCisVT<0, i1>, SDTCisFP<1>]>>;
def classes : SDNodeXForm<is_fpclass, "detail">;

foreach type = [f16, f32, f64] in {
  defvar source = Modified<type>;
  foreach pair = [["oeq", "EQ"], ["one", "LG"], ["olt", "LT"], ["ole", "LE"], ["ogt", "GT"], ["oge", "GE"], ["ord", "O"],
                  ["uno", "U"], ["ueq", "NLG"], ["une", "NEQ"], ["ult", "NGE"], ["ule", "NGT"], ["ugt", "NLE"], ["uge", "NLT"]] in
    def : Pat<(!cast<SDNode>("fcmp_" # pair[0]) source:$a, source:$b), (E64<"V_CMP_" # pair[1] # "_F" # type.Size>.Is $a, $b)>;
  def : Pat<(is_fpclass:$test source:$a), (E64<"V_CMP_CLASS_F" # type.Size>.Is $a, (classes $test))>;
}

// v_cndmask_b32 takes the value for false first.
foreach type = Words in {
  def : ScalarRule<(select i1:$c, type:$a, type:$b), [(test $c), (S_CSELECT_B32 $a, $b)]>;
  if !ne(type, f32) then def : Pat<(select i1:$c, type:$a, type:$b), (V_CNDMASK_B32_e64 $b, $a, $c)>;
}
def : Pat<(select i1:$c, Modified<f32>:$a, Modified<f32>:$b), (V_CNDMASK_B32_e64 $b, $a, $c)>;
foreach type = Pairs in {
  def : ScalarRule<(select i1:$c, type:$a, type:$b), [(test $c), (S_CSELECT_B64 $a, $b)]>;
  def V_CNDMASK_#type : Pat<(select i1:$c, type:$a, type:$b),
    (PAIR (V_CNDMASK_B32_e64 (LO $b), (LO $a), $c), (V_CNDMASK_B32_e64 (HI $b), (HI $a), $c))>;
}
// Where the two agree in one word, only the other is chosen.
def V_CNDMASK_low : Pat<(select i1:$c, (Unsigned<32> i64:$a), (Unsigned<32> i64:$b)), (PAIR (V_CNDMASK_B32_e64 (LO $b), (LO $a), $c), 0)>;
defvar FlippedHigh = (V_XOR_B32_e64 0x80000000, (HI $a));
def V_NEGATE_IF : Pat<(select i1:$c, (fusible (fneg f64:$a)), $a), (PAIR (LO $a), (V_CNDMASK_B32_e64 (HI $a), FlippedHigh, $c))>;
def V_NEGATE_UNLESS : Pat<(select i1:$c, f64:$a, (fusible (fneg $a))), (PAIR (LO $a), (V_CNDMASK_B32_e64 FlippedHigh, (HI $a), $c))>;
