// Functions that stand in for operations which no rule covers, on a machine of your own.

#ifndef DAGSEL_LIBCALLS_TD
#define DAGSEL_LIBCALLS_TD

// It takes the operation's operands, and gives its result. A conversion is from another type. A float that a Libcall names
// needs no register, and is then carried as its bits.
class Libcall<string symbol, SDNode operation, ValueType type = untyped, ValueType from = type> {
  string Symbol = symbol;
  SDNode Operation = operation;
  ValueType Type = type;
  ValueType From = from;
}
// It gives a word, which passes the test against 0 if the comparison holds. The negation needs no record, nor do one and ueq.
class ComparingLibcall<string symbol, SDNode comparison, ValueType type, SDNode test> : Libcall<symbol, comparison, type> {
  SDNode Test = test;
}

// Only libcalls compute with it.
def f128 : ValueType<128>;

foreach name = ["memcpy", "memmove", "memset"] in def name : SDNode<name, SDTypeProfile<0, 3, []>, [SDNPHasChain]>;

// The rest are the names that libgcc, compiler-rt and C's library have. Each is asked for as `defm : SoftFloat<f32>;`.

multiclass MemoryLibcalls {
  foreach operation = [memcpy, memmove, memset] in def : Libcall<operation.Opcode, operation>;
}

class MachineMode<ValueType type> {
  string Name = !cond(!eq(type, i16): "hi", !eq(type, i32): "si", !eq(type, i64): "di",
                      !eq(type, f16): "hf", !eq(type, f32): "sf", !eq(type, f64): "df", !eq(type, f128): "tf");
  // Of a maths function.
  string Suffix = !cond(!eq(type, f32): "f", !eq(type, f128): "l", true: "");
}

multiclass SoftDivision<ValueType type> {
  foreach pair = [["div", "sdiv"], ["udiv", "udiv"], ["mod", "srem"], ["umod", "urem"]] in
    def : Libcall<"__" # pair[0] # MachineMode<type>.Name # "3", !cast<SDNode>(pair[1]), type>;
}

multiclass SoftFloat<ValueType type> {
  defvar mode = MachineMode<type>.Name;
  foreach name = ["add", "sub", "mul", "div"] in def : Libcall<"__" # name # mode # "3", !cast<SDNode>("f" # name), type>;
  foreach pair = [["eq", "eq"], ["lt", "slt"], ["le", "sle"], ["gt", "sgt"], ["ge", "sge"]] in
    def : ComparingLibcall<"__" # pair[0] # mode # "2", !cast<SDNode>("fcmp_o" # pair[0]), type, !cast<SDNode>("icmp_" # pair[1])>;
  def : ComparingLibcall<"__unord" # mode # "2", fcmp_uno, type, icmp_ne>;
  foreach integer = [i32, i64] in {
    defvar other = MachineMode<integer>.Name;
    def : Libcall<"__fix" # mode # other, fp_to_sint, integer, type>;
    def : Libcall<"__fixuns" # mode # other, fp_to_uint, integer, type>;
    def : Libcall<"__float" # other # mode, sint_to_fp, type, integer>;
    def : Libcall<"__floatun" # other # mode, uint_to_fp, type, integer>;
  }
  foreach narrow = [f16, f32, f64] in if !lt(narrow.Size, type.Size) then {
    def : Libcall<"__trunc" # mode # MachineMode<narrow>.Name # "2", fpround, narrow, type>;
    if !or(!ne(narrow, f16), !eq(type, f32)) then
      def : Libcall<"__extend" # MachineMode<narrow>.Name # mode # "2", fpextend, type, narrow>;
  }
  def : Libcall<"sqrt" # MachineMode<type>.Suffix, fsqrt, type>;
  def : Libcall<"fma" # MachineMode<type>.Suffix, fma, type>;
}

// Without these, dagsel writes the functions itself.
multiclass MathsLibcalls<ValueType type> {
  defvar suffix = MachineMode<type>.Suffix;
  foreach name = ["floor", "ceil", "trunc", "rint", "round", "exp", "exp2", "log", "log2", "log10", "pow", "sin", "cos", "tan",
                  "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"] in
    def : Libcall<name # suffix, !cast<SDNode>("f" # name), type>;
  def : Libcall<"fmod" # suffix, frem, type>;
  // C's may give either zero, which dagsel's own expansions don't.
  if !eq(type, f128) then foreach name = ["min", "max"] in def : Libcall<"f" # name # suffix, !cast<SDNode>("f" # name # "num"), type>;
}

#endif
