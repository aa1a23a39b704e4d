// A toy machine of 32-bit registers. What is above a narrow value may be anything, but an i1 is 0 or 1.

def GPR : RegisterClass<[i32, i16, i8, i1], 32>;
def ZERO : Register<"zero">;
def SP : Register<"sp">;

class Inst<dag results, dag inputs, string text, list<dag> pattern = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = text;
  let Pattern = pattern;
}

defvar Narrow = [i8, i16];
defvar Small = FitsSigned<i32, 12>;

// Each operation has a form with two registers, and one with a 12-bit immediate.
multiclass Alu<string name, SDPatternOperator operator, ValueType result = i32> {
  def rr : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), name # " $d, $a, $b", [(set result:$d, (operator i32:$a, i32:$b))]>;
  def ri : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$b), name # " $d, $a, $b", [(set result:$d, (operator i32:$a, Small:$b))]>;
}

foreach name = ["add", "sub", "mul", "and", "or", "xor", "shl", "srl", "sra"] in
  defm !toupper(name) : Alu<name, !cast<SDNode>(name)>;
foreach name = ["eq", "ne", "slt", "ult", "sge", "uge"] in
  defm !toupper(name) : Alu<name, !cast<SDNode>("icmp_" # name), i1>;

foreach pair = [["sgt", "SLT"], ["ugt", "ULT"], ["sle", "SGE"], ["ule", "UGE"]] in
  def : Pat<(!cast<SDNode>("icmp_" # pair[0]) i32:$a, i32:$b), (!cast<Instruction>(pair[1] # "rr") $b, $a)>;
foreach name = ["and", "or", "xor"] in
  def : Pat<(!cast<SDNode>(name) i1:$a, i1:$b), (!cast<Instruction>(!toupper(name) # "rr") $a, $b)>;

// Only a machine that has a divider gets these. On the others, legalization writes a loop.
def HasDivider : Predicate<"hasDivider", "a divider">;
let Predicates = [HasDivider] in foreach name = ["udiv", "urem", "sdiv", "srem"] in
  defm !toupper(name) : Alu<name, !cast<SDNode>(name)>;

def SEL : Inst<(outs GPR:$d), (ins GPR:$c, GPR:$a, GPR:$b), "sel $d, $c, $a, $b", [(set i32:$d, (select i1:$c, i32:$a, i32:$b))]>;

// Constants and addresses.
foreach type = Narrow # [i32] in
  def LI#type.Size : Inst<(outs GPR:$d), (ins !cast<Operand>(type # "imm"):$n), "li $d, $n", [(set type:$d, imm:$n)]>;
def : Pat<(i1 0), (LI32 0)>;
def : Pat<(i1 -1), (LI32 1)>;
def : Pat<(i32 globaladdr:$symbol), (LI32 $symbol)>;
def : Pat<(i32 frameindex:$offset), (ADDri SP, $offset)>;

foreach narrow = Narrow in foreach wide = [i16, i32] in if !lt(narrow.Size, wide.Size) then {
  def : Pat<(narrow (trunc wide:$a)), (COPY $a)>;
  def : Pat<(wide (zext narrow:$a)), (SRLri (SHLri $a, !sub(32, narrow.Size)), !sub(32, narrow.Size))>;
}

// Memory is reached at a register plus an offset.
def memory : Operand<i32> {
  let MIOperandInfo = (ops GPR, i32imm);
  let PrintMethod = "memory";
}
def address : ComplexPattern<i32, 2, "address">;

foreach type = Narrow # [i32] in {
  def LD#type.Size : Inst<(outs GPR:$d), (ins memory:$p), "ld" # type.Size # " $d, $p", [(set type:$d, (load address:$p))]>;
  def ST#type.Size : Inst<(outs), (ins GPR:$a, memory:$p), "st" # type.Size # " $a, $p", [(store type:$a, address:$p)]>;
}
foreach type = Narrow in def : Pat<(i32 (zext (type (load address:$p)))), (!cast<Instruction>("LD" # type.Size) $p)>;

// A branch compares two registers.
foreach name = ["eq", "ne", "slt", "ult"] in {
  def B#!toupper(name) : Inst<(outs), (ins GPR:$a, GPR:$b, label:$to), "b" # name # " $a, $b, $to">;
  def : Pat<(brcond (!cast<SDNode>("icmp_" # name) i32:$a, i32:$b)), (!cast<Instruction>("B" # !toupper(name)) $a, $b, taken)>;
}
def : Pat<(brcond i1:$c), (BNE $c, ZERO, taken)>;
