// AMD's intrinsics that say which instruction they want. Like NVVM's families they are no rules of the automaton: a name
// finds its record, and the records that share their first word are read only when a module calls one. A processor has
// the intrinsic if it has the instruction.

include "Target.td"

def ptr8 : ValueType<0>;
class Lanes<ValueType lane, int count> {
  ValueType Type = lane;
  int Length = count;
}
// An argument that must be a constant. It is shifted into the number of its name, which several may share.
class Imm<ValueType type, int shift = 0> {
  ValueType Type = type;
  int Shift = shift;
}
defvar T0 = MatchType<0>;

// llvm.amdgcn.`name`. Each argument has the name of the operand that it gives, or $unused. The manner says what
// targets/amdgpu/intrinsics makes of the instruction's name and of the arguments. A `%` in that name is the width of the
// first overloaded type, and of names with `|` between them the first that the processor has is taken. An intrinsic that
// patterns/intrinsics declares may have a recipe too, for the types at which no rule takes it.
class Recipe<string manner, string name, string instruction, dag results, dag inputs, list<IntrinsicProperty> properties> {
  string Manner = manner;
  string LLVMName = "llvm.amdgcn." # name;
  string Instruction = instruction;
  dag OutOperandList = results;
  dag InOperandList = inputs;
  list<IntrinsicProperty> IntrProperties = properties;
  // Numbers that no argument gives, or bits that they always have.
  dag Fixed = (ins);
  // The result may share no register with a source, but for one that it is tied to.
  bit EarlyClobber = false;
}
// Just that instruction.
class Is<string name, string instruction, dag results, dag inputs, list<IntrinsicProperty> properties = [IntrNoMem]>
    : Recipe<"plain", name, instruction, results, inputs, properties>;

// Some lines of inline assembly, for an instruction that reads a register which is no operand. Each argument is named for
// its constraint. Of several texts, the first is taken whose last instruction the processor has.
class Assembled<string name, list<string> texts, dag results, dag inputs, list<IntrinsicProperty> properties = [IntrHasSideEffects]>
    : Recipe<"assembly", name, !interleave(texts, "|"), results, inputs, properties>;

defvar AcrossLanes = [IntrNoMem, IntrConvergent];

include "amdgpu/recipes/Buffers.td"
include "amdgpu/recipes/Images.td"
include "amdgpu/recipes/Lanes.td"
include "amdgpu/recipes/Matrices.td"
include "amdgpu/recipes/Numbers.td"
include "amdgpu/recipes/Control.td"
