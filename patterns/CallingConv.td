// How functions call each other, as data. docs/calling-conventions.md tells what the engine makes of it.

#ifndef DAGSEL_CALLING_CONV_TD
#define DAGSEL_CALLING_CONV_TD

// Some registers of one bank, by their numbers.
class RegisterUnits<string bank, list<int> units> {
  string Bank = bank;
  list<int> Units = units;
}

// A register, or a run of them, that has a duty of its own, such as holding the return address.
class RegisterDuty<string name, string bank, int unit, int width = 1> {
  string Name = name;
  string Bank = bank;
  int Unit = unit;
  int Width = width;
}

class CallingConv {
  // What a register, or a slot on the stack, carries. A wider value takes several, lowest first.
  ValueType Word = i32;
  // Two 16-bit lanes of a vector share a word. Any other lane has its own.
  bit PacksHalves = false;
  // Further arguments go on the stack. A result that needs more is stored through a hidden first argument.
  RegisterUnits Arguments;
  RegisterUnits Results;
  // A call may change every other register.
  list<RegisterUnits> CalleeSaved = [];
  list<RegisterDuty> Duties = [];
  int StackAlignment = 16;
  // The copy of a byval argument lies among the stack's arguments. Otherwise the caller keeps it, and passes its address.
  bit ByValOnStack = false;
}

#endif
