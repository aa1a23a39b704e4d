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

// These types travel whole in a bank's registers while those last, and then as words.
class PassIn<list<ValueType> types, RegisterUnits arguments, RegisterUnits results = arguments> {
  list<ValueType> Types = types;
  RegisterUnits Arguments = arguments;
  RegisterUnits Results = results;
}

class CallingConv {
  // What a register, or a slot on the stack, carries. A wider value takes several, lowest first.
  ValueType Word = i32;
  // Two 16-bit lanes of a vector share a word. Any other lane has its own.
  bit PacksHalves = false;
  // Further arguments go on the stack. A result that needs more is stored through a hidden first argument.
  RegisterUnits Arguments;
  RegisterUnits Results;
  list<PassIn> ByType = [];
  // A call may change every other register.
  list<RegisterUnits> CalleeSaved = [];
  list<RegisterDuty> Duties = [];
  int StackAlignment = 16;
  // The copy of a byval argument lies among the stack's arguments. Otherwise the caller keeps it, and passes its address.
  bit ByValOnStack = false;
  // A value of several words keeps its type's alignment on the stack, and as a variable argument among the registers too.
  bit AlignsWideValues = false;
  // Variable arguments travel as words after the others, and a va_list points to the next. Otherwise the caller lays them
  // out in its frame, and passes that address.
  bit VariadicsAsWords = false;
  // Unless it is 0, a scalar or a vector of more words is passed as the address of a copy.
  int MostWords = 0;
  // What a call itself pushes, between the arguments and the callee's frame.
  int PushedBytes = 0;
}

#endif
