// The operations of legal IR, as patterns name them, with the types that each allows.

// Results are numbered first, then operands.
class SDTypeConstraint<int operand> {
  int OperandNum = operand;
}
class SDTypeRelation<int operand, int other> : SDTypeConstraint<operand> {
  int OtherOperandNum = other;
}
class SDTCisVT<int operand, ValueType type> : SDTypeConstraint<operand> {
  ValueType VT = type;
}
class SDTCisInt<int operand> : SDTypeConstraint<operand>;
class SDTCisPtrTy<int operand> : SDTypeConstraint<operand>;
class SDTCisFP<int operand> : SDTypeConstraint<operand>;
class SDTCisVec<int operand> : SDTypeConstraint<operand>;
class SDTCisSameAs<int operand, int other> : SDTypeRelation<operand, other>;
class SDTCisSameSizeAs<int operand, int other> : SDTypeRelation<operand, other>;
class SDTCisSameNumEltsAs<int operand, int other> : SDTypeRelation<operand, other>;
class SDTCisOpSmallerThanOp<int operand, int other> : SDTypeRelation<operand, other>;
class SDTCisEltOfVec<int operand, int other> : SDTypeRelation<operand, other>;

class SDTypeProfile<int results, int operands, list<SDTypeConstraint> constraints> {
  int NumResults = results;
  int NumOperands = operands;
  list<SDTypeConstraint> Constraints = constraints;
}

class SDNodeProperty;
// The first two operands may be swapped.
def SDNPCommutative : SDNodeProperty;
// It reads or changes memory, or has another effect.
def SDNPHasChain : SDNodeProperty;

class SDPatternOperator;
def set;
// Any value.
def node : SDPatternOperator;
// A pattern that holds this is dropped.
def null_frag : SDPatternOperator;

// The opcode is the IR's name for the operation: "add", "icmp slt", "llvm.nvvm.prmt".
class SDNode<string opcode, SDTypeProfile profile, list<SDNodeProperty> properties = []> : SDPatternOperator {
  string Opcode = opcode;
  SDTypeProfile TypeProfile = profile;
  list<SDNodeProperty> Properties = properties;
}

// The first `alike` results and operands have one type.
class Alike<int results, int operands, int alike, list<SDTypeConstraint> more = []>
  : SDTypeProfile<results, operands, !listconcat(more, !foreach(i, !range(1, alike), SDTCisSameAs<i, 0>))>;

class Signature<list<ValueType> results, list<ValueType> operands, list<ValueType> all = results # operands>
  : SDTypeProfile<!size(results), !size(operands), !foreach(i, !range(all), SDTCisVT<i, all[i]>)>;

class IntNode<string opcode, int operands, list<SDNodeProperty> properties = []>
  : SDNode<opcode, Alike<1, operands, !add(operands, 1), [SDTCisInt<0>]>, properties>;
class FloatNode<string opcode, int operands, list<SDNodeProperty> properties = []>
  : SDNode<opcode, Alike<1, operands, !add(operands, 1), [SDTCisFP<0>]>, properties>;
class CastNode<string opcode, list<SDTypeConstraint> constraints>
  : SDNode<opcode, SDTypeProfile<1, 1, constraints # [SDTCisSameNumEltsAs<0, 1>]>>;

// Leaves.
def imm : IntNode<"const", 0>;
def fpimm : FloatNode<"const", 0>;
def globaladdr : IntNode<"global", 0>;
def frameindex : IntNode<"alloca", 0>;

// Integers.
foreach name = ["add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax", "mulhs", "mulhu"] in
  def name : IntNode<name, 2, [SDNPCommutative]>;
foreach name = ["sub", "sdiv", "udiv", "srem", "urem", "shl"] in def name : IntNode<name, 2>;
foreach name = ["abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap"] in def name : IntNode<name, 1>;
foreach name = ["fshl", "fshr"] in def name : IntNode<name, 3>;
def srl : IntNode<"lshr", 2>;
def sra : IntNode<"ashr", 2>;

// The words of one wide integer, lowest first, then those of another.
class PartsNode<string opcode, int words> : SDNode<opcode, Alike<words, !mul(words, 2), !mul(words, 3), [SDTCisInt<0>]>>;

// Floats.
foreach name = ["fadd", "fmul"] in def name : FloatNode<name, 2, [SDNPCommutative]>;
foreach name = ["minnum", "maxnum", "minimum", "maximum"] in def f#name : FloatNode<name, 2, [SDNPCommutative]>;
foreach name = ["fsub", "fdiv"] in def name : FloatNode<name, 2>;
foreach name = ["fneg", "fabs", "ftrunc"] in def name : FloatNode<name, 1>;
foreach name = ["sqrt", "floor", "ceil", "rint", "tanh"] in def f#name : FloatNode<name, 1>;
foreach name = ["exp2", "log2", "sin", "cos", "sqrt", "rsqrt"] in def f#name#_approx : FloatNode<name # ".approx", 1>;
def fma : FloatNode<"fma", 3, [SDNPCommutative]>;
def fcopysign : FloatNode<"copysign", 2>;

// Conversions.
foreach name = ["zext", "sext", "anyext"] in
  def name : CastNode<name, [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def trunc : CastNode<"trunc", [SDTCisInt<0>, SDTCisInt<1>, SDTCisOpSmallerThanOp<0, 1>]>;
def fpextend : CastNode<"fpext", [SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<1, 0>]>;
def fpround : CastNode<"fptrunc", [SDTCisFP<0>, SDTCisFP<1>, SDTCisOpSmallerThanOp<0, 1>]>;
foreach sign = ["si", "ui"] in {
  def fp_to_#sign#nt : CastNode<"fpto" # sign, [SDTCisInt<0>, SDTCisFP<1>]>;
  def fp_to_#sign#nt_sat : CastNode<"fpto" # sign # ".sat", [SDTCisInt<0>, SDTCisFP<1>]>;
  def sign#nt_to_fp : CastNode<sign # "tofp", [SDTCisFP<0>, SDTCisInt<1>]>;
}
def bitconvert : SDNode<"bitcast", SDTypeProfile<1, 1, [SDTCisSameSizeAs<0, 1>]>>;
foreach name = ["to_generic", "from_generic"] in
  def name : CastNode<"addrspacecast " # name, [SDTCisPtrTy<0>, SDTCisPtrTy<1>]>;

// Choices: icmp_slt, fcmp_oeq and so on.
class CompareNode<string opcode, SDTypeConstraint kind>
  : SDNode<opcode, SDTypeProfile<1, 2, [SDTCisVT<0, i1>, kind, SDTCisSameAs<2, 1>]>>;
foreach name = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] in
  def icmp_#name : CompareNode<"icmp " # name, SDTCisInt<1>>;
foreach name = ["oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une", "ult", "ule", "ugt", "uge", "ord", "uno"] in
  def fcmp_#name : CompareNode<"fcmp " # name, SDTCisFP<1>>;
def select : SDNode<"select", SDTypeProfile<1, 3, [SDTCisVT<1, i1>, SDTCisSameAs<2, 0>, SDTCisSameAs<3, 0>]>>;

// Vectors that fit one register.
def build_vector2 : SDNode<"aggregate", SDTypeProfile<1, 2, [SDTCisEltOfVec<1, 0>, SDTCisSameAs<2, 1>]>>;
def extractelt : SDNode<"extractelement", SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisVT<2, i32>]>>;

// Memory. A load may give several neighbouring values, and a store may take a tuple of them.
class LoadNode<int count> : SDNode<"load", Alike<count, 1, count, [SDTCisPtrTy<count>]>, [SDNPHasChain]>;
class TupleNode<int count> : SDNode<"aggregate", Alike<count, count, !mul(count, 2)>>;
def load : LoadNode<1>;
def store : SDNode<"store", SDTypeProfile<0, 2, [SDTCisPtrTy<1>]>, [SDNPHasChain]>;
class AtomicNode<string operation>
  : SDNode<"atomicrmw " # operation, SDTypeProfile<1, 2, [SDTCisPtrTy<1>, SDTCisSameAs<2, 0>]>, [SDNPHasChain]>;
def atomic_cmp_swap
  : SDNode<"cmpxchg", SDTypeProfile<1, 3, [SDTCisPtrTy<1>, SDTCisSameAs<2, 0>, SDTCisSameAs<3, 0>]>, [SDNPHasChain]>;
def atomic_fence : SDNode<"fence", Signature<[], []>, [SDNPHasChain]>;

// What every GPU has: thread_id_x, shuffle_down, vote_any and so on.
foreach name = ["thread.id", "block.id", "block.dim", "grid.dim"] in foreach axis = ["x", "y", "z"] in
  def !subst(".", "_", name)#_#axis : SDNode<name # " " # axis, Signature<[i32], []>>;
def lane_id : SDNode<"lane.id", Signature<[i32], []>>;
foreach name = ["barrier", "trap"] in def name : SDNode<name, Signature<[], []>, [SDNPHasChain]>;
// The member mask, the value, the lane and the clamp.
foreach mode = ["idx", "up", "down", "bfly"] in
  def shuffle_#mode : SDNode<"shuffle " # mode, Signature<[i32], [i32, i32, i32, i32]>, [SDNPHasChain]>;
foreach mode = ["all", "any", "uni", "ballot"] in
  def vote_#mode : SDNode<"vote " # mode, Signature<[!if(!eq(mode, "ballot"), i32, i1)], [i32, i1]>, [SDNPHasChain]>;
