// What every target includes: the classes that describe a machine, and those that patterns are written with.
// Class and field names are LLVM's. Where LLVM would hold C++, a field here names a TypeScript hook, as
// "name", "name(3)" or "!name".

#ifndef DAGSEL_TARGET_TD
#define DAGSEL_TARGET_TD

// The IR type with the def's own name.
class ValueType<int size> {
  int Size = size;
}

foreach size = [1, 8, 16, 32, 64, 128] in def i#size : ValueType<size>;
foreach size = [16, 32, 64] in def f#size : ValueType<size>;
def v2i16 : ValueType<32>;
def v2f16 : ValueType<32>;
def bf16 : ValueType<16>;
def v2bf16 : ValueType<32>;
def untyped : ValueType<0>;

// What may stand in an instruction's operand lists.
class DAGOperand;

class RegisterClass<list<ValueType> types, int size, string prefix = ""> : DAGOperand {
  list<ValueType> RegTypes = types;
  int Size = size;
  // What the names of its virtual registers start with.
  string Prefix = prefix;
}

def ops;
def ins;
def outs;

// An immediate, a symbol, or whatever a ComplexPattern gives.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  // One entry for each machine operand, if it stands for several.
  dag MIOperandInfo = (ops);
  string PrintMethod = "";
  // With these it is a modifier: its value picks the text that is printed.
  list<string> Spellings = [];
  // With these it also takes a register that holds one of them.
  list<ValueType> RegTypes = [];
  // A Pat gives it only by name.
  bit Optional = false;
}

// In a Pat's result, (With<"clamp"> 1) is for the input of that name.
class With<string name> {
  string OperandName = name;
}

foreach type = [i1, i8, i16, i32, i64, f16, f32, f64, v2f16, bf16, v2bf16] in def type#imm : Operand<type>;

// A fact about the function that is being compiled, such as its processor.
class Predicate<string hook, string description = ""> {
  string CondString = hook;
  // Follows "needs" in a trace.
  string Description = description;
}

class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

class Instruction {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  // $name or ${name} prints an operand, and $$ a dollar sign.
  string AsmString = "";
  // Each entry is a rule that selects this instruction.
  list<dag> Pattern = [];
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  // Parted by commas: "$input = $result" puts the two in one register, and "@earlyclobber $result" keeps the results
  // out of the inputs' registers.
  string Constraints = "";
  // What a trace calls this form. If it is empty, the trace spells it from the operands.
  string Variant = "";
  // The target's own number for it.
  int TSFlags = 0;
  // The target never picks it by hand and prints it by itself, so the table needs it only as rules emit it. A rule may
  // then leave its later results unread.
  bit OnlyByRule = false;
}

// It emits each result in turn, and the last gives the value. An earlier one may be (set $a, $b, instruction), which
// names that instruction's results, or an IR operation with no result, for which the best rule is applied in turn.
class Pattern<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> ResultInstrs = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
}

class Pat<dag source, dag result> : Pattern<source, [result]>;

// (COPY $a) as a Pat's result: the value is already in $a's register.
def COPY;

include "Nodes.td"
include "Fragments.td"
include "Intrinsics.td"
include "Rewrites.td"
include "Semantics.td"

#endif
