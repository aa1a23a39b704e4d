// What a family is written with.

// The first processor, and the first PTX version where that is later than the processor's own: 78 is 7.8.
class Since<int sm, int version = 0> {
  int SM = sm;
  int Version = version;
  list<string> Processors = [];
}
// What later processors don't inherit.
class Only<list<string> processors, int version = 0> : Since<0, version> {
  let Processors = !foreach(name, processors, "sm_" # name);
}
defvar DataCentreBlackwell = ["100a", "100f", "101a", "101f", "103a", "103f", "110a", "110f"];
defvar ConsumerBlackwell = ["120a", "120f", "121a", "121f"];
defvar Blackwell = DataCentreBlackwell # ConsumerBlackwell;

// Several results or arguments of one type, under one name.
class Many<ValueType type, int count> {
  ValueType Type = type;
  int Count = count;
}
// An argument that must be a constant within these bounds.
class Imm<ValueType type, int least, int most, int step = 1> : Many<type, 1> {
  int Least = least;
  int Most = most;
  int Step = step;
}
// One whose values from `newer` on need more than the instruction does.
class GrownImm<ValueType type, int most, int newer, Since needs> : Imm<type, 0, most> {
  int Newer = newer;
  Since Needs = needs;
}
def Flag : Imm<i1, 0, 1>;
// An overloaded type, with those that PTX has the instruction for.
class OneOf<ValueType wildcard, list<ValueType> types> : Many<wildcard, 1> {
  list<ValueType> Types = types;
}
// In place of a vector that no register holds, which is passed by its lanes.
class Lanes<ValueType lane, int count> : Many<lane, 1> {
  int Length = count;
}
def v4i8 : ValueType<32>;

// llvm.nvvm.`name`. In the text, $a is a value's registers, parted by commas; an i128 has two. [$a] is an address, which takes
// in a constant offset. $a(x|y) is x for an Imm's least value or a OneOf's first type, y for the next, and so on.
class Call<string name, dag results, dag params, string text, list<IntrinsicProperty> properties = []> {
  string LLVMName = "llvm.nvvm." # name;
  dag OutOperandList = results;
  dag InOperandList = params;
  string AsmString = text # ";";
  list<IntrinsicProperty> IntrProperties = properties;
  Since Needs = Since<60>;
}

defvar Pure = [IntrNoMem];
defvar Collective = [IntrConvergent];

// It computes $d from operands of one type.
class Function<string name, string mnemonic, ValueType result, ValueType type, int count = 1>
  : Call<name, (outs result:$d), (ins Many<type, count>:$a), mnemonic # " $d, $a", Pure>;

// It has no operands, and is there for its effect.
class Command<string name, string text = name> : Call<name, (outs), (ins), text, Collective>;

// Statements that use %t, a register of a type that no class has.
class WithScratch<string type, list<string> statements> {
  string Text = "{ .reg ." # type # " %t;\n\t" # !interleave(statements, ";\n\t") # "; }";
}

// A part of an intrinsic's name, and of its instruction's.
class Word<string name, string text = name> {
  string Name = name;
  string Text = text;
}
