// The classes of rules from IR to IR, and the operators that only those have. docs/rewrites.md describes them.

// Each dag but the last is (set $name, value), or is there for its effect. The last replaces the source.
class RewriteSteps<dag source, list<dag> results> {
  dag PatternToMatch = source;
  list<dag> Results = results;
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;
  // Without one, it is "expand" for an intrinsic and "simplify" for any other operation.
  list<string> Phases = [];
  // Each must fold to true.
  list<dag> Conditions = [];
}
class Rewrite<dag source, dag result> : RewriteSteps<source, [result]>;

class When<list<dag> conditions> {
  list<dag> Conditions = conditions;
}
class InPhases<list<string> phases> {
  list<string> Phases = phases;
}

// A float, as "1.5", "0x1p-126", "inf" or "nan".
class FP<string text> : SDPatternOperator {
  string Text = text;
}
// One that has another value in f64.
class ByWidth<string single, string double> : FP<single> {
  string Double = double;
}
// The float nearest to a real number: a decimal, pi, sqrtpi, sqrt2, ln2 or ln10, or a quotient of those, as "-2/pi". Each
// later part is the float nearest to what those before it left. It is for f32 and f64.
class Real<string value, int part = 0> : FP<""> {
  string Value = value;
  int Part = part;
}

// A power series, by its first k coefficients, which are reals. Coefficient n + k is coefficient n times the factor and
// times a quotient of products, whose members are written as "2n + 3".
class Series<list<string> first, string factor, list<string> above, list<string> below> {
  list<string> First = first;
  string Factor = factor;
  list<string> Above = above;
  list<string> Below = below;
}
// (Polynomial<…> $x) is nearly the series at centre + $x, between low and high. It has so many coefficients in f32 and in f64.
class Polynomial<Series function, string low, string high, int single, int double, string centre = "0"> : SDPatternOperator {
  Series Function = function;
  string Low = low;
  string High = high;
  int Single = single;
  int Double = double;
  string Centre = centre;
}

// (Flags<"nsw nuw"> operation) gives it those flags. With matched nodes after it, only those that all of them have.
// Beside the IR's own, a load may be "invariant", and an atomic sum "mayflush" denormals.
class Flags<string names> : SDPatternOperator {
  string Names = names;
}
// All the flags that the nodes after the operation have; with none, the root's.
def inherit : Flags<"*">;

// (Access<"seq_cst", "block"> operation) is an access or a fence. An alignment may follow; 0 is the type's own.
class Access<string ordering = "", string scope = "system"> : SDPatternOperator {
  string Ordering = ordering;
  string Scope = scope;
}

// Constants that tell of a value's type: the bits in one lane, and whether the function surely keeps such denormals, or
// surely flushes them.
def bit_width : SDPatternOperator;
def keeps_denormals : SDPatternOperator;
def flushes_denormals : SDPatternOperator;
// And of a float's format: the stored bits of its significand, and its exponent's bias.
def fraction_bits : SDPatternOperator;
def exponent_bias : SDPatternOperator;
// Whether the target has the operation at these types. The operation is not made.
def legal : SDPatternOperator;

// Constants that tell of a value: how many low bits may be set, how many are clear, and how many hold it with its sign.
def active_bits : SDNodeXForm<node, "activeBits">;
def trailing_zeros : SDNodeXForm<node, "trailingZeros">;
def significant_bits : SDNodeXForm<node, "significantBits">;
// The float that is 2 to the power of an integer constant.
def two_to_the : SDNodeXForm<imm, "twoToThe">;

// The operations that legal IR lacks, or that no instruction is.
def undef : SDNode<"undef", SDTypeProfile<1, 0, []>>;
def nothing : SDNode<"undef", SDTypeProfile<0, 0, []>>;
def freeze : SDNode<"freeze", Alike<1, 1, 2>>;
foreach sign = ["s", "u"] in {
  foreach name = ["add", "sub", "shl"] in
    def sign#name#sat : IntNode<sign # name # ".sat", 2, !if(!eq(name, "add"), [SDNPCommutative], [])>;
  foreach name = ["add", "sub", "mul"] in
    def sign#name#o : SDNode<sign # name # ".with.overflow", SDTypeProfile<2, 2,
      [SDTCisInt<0>, SDTCisVT<1, i1>, SDTCisSameAs<2, 0>, SDTCisSameAs<3, 0>]>>;
  def sign#cmp : SDNode<sign # "cmp", SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisInt<1>, SDTCisSameAs<2, 1>]>>;
}
foreach name = ["round", "canonicalize", "exp", "exp2", "exp10", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan",
                "sinpi", "cospi", "asin", "acos", "atan", "sinh", "cosh", "erf"] in def f#name : FloatNode<name, 1>;
foreach name = ["pow", "atan2"] in def f#name : FloatNode<name, 2>;
def frem : FloatNode<"frem", 2>;
def fmuladd : FloatNode<"fmuladd", 3, [SDNPCommutative]>;
foreach name = ["false", "true"] in def fcmp_#name : CompareNode<"fcmp " # name, SDTCisFP<1>>;
class IsFPClass<int mask> : SDNode<"is.fpclass " # mask, SDTypeProfile<1, 1, [SDTCisVT<0, i1>, SDTCisFP<1>]>>;
def ptrtoint : SDNode<"ptrtoint", SDTypeProfile<1, 1, [SDTCisInt<0>, SDTCisVT<1, anyptr>]>>;
def inttoptr : SDNode<"inttoptr", SDTypeProfile<1, 1, [SDTCisVT<0, anyptr>, SDTCisInt<1>]>>;
def addrspacecast : SDNode<"addrspacecast", Signature<[anyptr], [anyptr]>>;

// These stand only in results. The first three extend, truncate or do nothing, as the types ask.
foreach name = ["zext", "sext", "anyext"] in def name#_or_trunc : CastNode<name, [SDTCisInt<0>, SDTCisInt<1>]>;
def ptradd : SDNode<"getelementptr", SDTypeProfile<1, 2, [SDTCisVT<0, anyptr>, SDTCisSameAs<1, 0>, SDTCisInt<2>]>>;
def pair : SDNode<"aggregate", SDTypeProfile<2, 2, [SDTCisSameAs<2, 0>, SDTCisSameAs<3, 1>]>>;
def first_of : SDNode<"extractvalue 0", Alike<1, 1, 2>>;
def second_of : SDNode<"extractvalue 1", SDTypeProfile<1, 1, []>>;
def cmpxchg : SDNode<"cmpxchg", SDTypeProfile<2, 3,
  [SDTCisVT<1, i1>, SDTCisVT<2, anyptr>, SDTCisSameAs<3, 0>, SDTCisSameAs<4, 0>]>, [SDNPHasChain]>;

// The index of the top bit, that bit in every place, and the least positive normal float.
def top_bit : PatFrag<(ops node:$a), (sub (bit_width node:$a), 1)>;
def sign_of : PatFrag<(ops node:$a), (sra node:$a, (top_bit $a))>;
def least_normal : PatFrag<(ops node:$a), (two_to_the (sub 1, (exponent_bias node:$a)))>;
