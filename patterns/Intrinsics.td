// The classes that declare an intrinsic. The properties have LLVM's names.

// Overloaded types, each of which may be a vector. `untyped` is any type at all.
foreach name = ["anyint", "anyfloat", "anyptr"] in def name : ValueType<0>;
// The overloaded type with that index, counting the results' first.
class MatchType<int number> : ValueType<0> {
  int Number = number;
}
// As the last parameter: any further arguments, which no rule sees.
def vararg : ValueType<0>;
// Pointers, by address space. A Pat sees the integer that holds one.
foreach space = ["", "1", "3", "4", "5", "6", "7"] in def ptr#space : ValueType<0>;

class IntrinsicProperty;
// With none of these three, it may read and write any memory.
foreach name = ["NoMem", "ReadMem", "WriteMem"] in def Intr#name : IntrinsicProperty;
// It stays, and keeps its place among loads and stores.
foreach name = ["HasSideEffects", "NoReturn"] in def Intr#name : IntrinsicProperty;
// The set of threads that reach it must not change.
def IntrConvergent : IntrinsicProperty;
// Its value may differ between threads that give it the same arguments.
def IntrDivergent : IntrinsicProperty;
// Its value is one for the whole wave, whatever its arguments are.
def IntrUniform : IntrinsicProperty;
// It is arithmetic, to which all NaNs are alike, and its float arguments and results keep their denormals, whatever the
// function's mode. So does a half that it gives as bits.
def IntrKeepsDenormals : IntrinsicProperty;
def IntrKeepsHalfDenormals : IntrinsicProperty;
// Its float arguments and result are flushed as the function's mode says.
def IntrFollowsMode : IntrinsicProperty;
// The first two arguments may be swapped.
def Commutative : IntrinsicProperty;
// Hints, which change nothing here.
foreach name = ["ArgMemOnly", "InaccessibleMemOnly", "Speculatable", "WillReturn", "NoCallback", "NoFree", "NoSync"] in
  def Intr#name : IntrinsicProperty;

class ArgIndex<int index> {
  int Value = index;
}
// That argument must be a constant.
class ImmArg<ArgIndex index> : IntrinsicProperty {
  int ArgNo = index.Value;
}

// int_acme_scale declares llvm.acme.scale. A name with an underscore of its own must be given.
class Intrinsic<list<ValueType> results, list<ValueType> params = [], list<IntrinsicProperty> properties = [],
                string name = ""> : SDPatternOperator {
  list<ValueType> RetTypes = results;
  list<ValueType> ParamTypes = params;
  list<IntrinsicProperty> IntrProperties = properties;
  string LLVMName = name;
}
