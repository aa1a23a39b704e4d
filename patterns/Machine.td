// What defineTarget reads before a machine's own patterns: the shared vocabulary, fixed registers, branches, and calls.

#ifndef DAGSEL_MACHINE_TD
#define DAGSEL_MACHINE_TD

include "Common.td"
include "CallingConv.td"
include "Libcalls.td"

// One that the allocator doesn't hand out, such as a stack pointer. A Pat's result may name it.
class Register<string name> {
  string AsmName = name;
}

// A rule for a conditional branch emits one instruction that has `taken` as a label.
def brcond : SDNode<"condbr", Signature<[], [i1]>>;
def label : Operand<untyped>;
def taken : Register<"%taken">;

// An instruction may have these classes too.

// It changes or reads fixed registers that it doesn't name. Nothing comes between the steps of a Pattern that has one.
class Implicit<list<Register> defs, list<Register> uses = []> {
  list<Register> Defs = defs;
  list<Register> Uses = uses;
}
// The name of the instruction that branches just when it doesn't; and its label must be under so many bytes away, if not 0.
class ConditionalBranch<string opposite, int reach = 0> {
  string Opposite = opposite;
  int Reach = reach;
}
// Its one result depends on its operands alone, so a constant that it makes may serve several uses.
class Rematerializable;

#endif
