// What defineTarget reads before a machine's own patterns: the shared vocabulary, fixed registers, and branches.

#ifndef DAGSEL_MACHINE_TD
#define DAGSEL_MACHINE_TD

include "Common.td"

// One that the allocator doesn't hand out, such as a stack pointer. A Pat's result may name it.
class Register<string name> {
  string AsmName = name;
}

// A rule for a conditional branch emits one instruction that has `taken` as a label.
def brcond : SDNode<"condbr", Signature<[], [i1]>>;
def label : Operand<untyped>;
def taken : Register<"%taken">;

#endif
