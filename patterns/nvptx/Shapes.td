// Predicates, and the shapes from which one line makes an instruction in each of its forms.

class SM<int version> : Predicate<"hasSM(" # version # ")", "sm_" # version # " or later">;
class Before<int version> : Predicate<"!hasSM(" # version # ")", "a GPU before sm_" # version>;
def FlushF32 : Predicate<"flushes(32)", "ftz">;
def FlushF16 : Predicate<"flushes(16)", "ftz for half">;
def KeepF32 : Predicate<"!flushes(32)", "ftz to be off">;
def KeepF16 : Predicate<"!flushes(16)", "ftz for half to be off">;

// TSFlags is the first PTX version that has the instruction, as 63 for 6.3, where that is later than its SM's.
class PTX<dag results, dag operands, string text, list<dag> pattern = []> : Instruction {
  // Two lists of predicates, so that a `let` round a definition can add to those that its shape gives it.
  list<Predicate> Needs = [];
  list<Predicate> Mode = [];
  let OutOperandList = results;
  let InOperandList = operands;
  let AsmString = text;
  let Pattern = pattern;
  let Predicates = !listconcat(Mode, Needs);
}

// The operands are $a, $b, $c and $e, and the result is $d. In `form`, an i makes that operand an immediate.
// A `text` without operands gets them in that order.
class Operation<string text, SDPatternOperator operator, Ty result, list<Ty> types, string form = "",
                list<string> names = OperandNames[!range(types)],
                list<bit> isImm = !foreach(i, !range(types), !eq(!substr(form # "rrrr", i, 1), "i")),
                dag source = !dag(operator, !foreach(i, !range(types),
                                                     !dag(types[i].VT, [!if(isImm[i], types[i].Const, node)], [names[i]])), ?)>
    : PTX<!if(!eq(result, Nothing), (outs), (outs result.RC:$d)),
          !dag(ins, !foreach(i, !range(types), !if(isImm[i], types[i].Imm, types[i].RC)), names),
          !if(!ge(!find(text, " "), 0), text, !foldl(text # " $d", names, all, name, all # ", $" # name)) # ";",
          [!if(!eq(result, Nothing), source, (set result.VT:$d, source))]> {
  let Variant = form;
}

multiclass Forms<string text, SDPatternOperator operator, Ty result, list<Ty> types, list<string> forms,
                 list<Predicate> mode = []> {
  let Mode = mode in foreach form = forms in def _#form : Operation<text, operator, result, types, form>;
}

// The forms that PTX allows. A commutative operation reaches `ri` by commuting.
defvar Unary = ["r"];
defvar Commuting = ["rr", "ri"];
defvar Ordered = ["rr", "ri", "ir"];
defvar EitherOrBoth = ["rr", "ri", "ir", "ii"];
defvar MultiplyAdd = ["rrr", "rri", "rir", "rii"];

// An operation whose operands and result have one type.
multiclass Uniform<string text, SDPatternOperator operator, Ty type, list<string> forms> {
  defm "" : Forms<text, operator, type, !listsplat(type, !size(forms[0])), forms>;
}

// `text` has {ftz} where the twin that flushes denormals has `.ftz`. `flushed` is the type whose mode decides.
// Arithmetic on halves takes no immediates, so only the first form is made for them.
multiclass Flushing<string text, SDPatternOperator operator, Ty result, list<Ty> types, list<string> forms,
                    Ty flushed = types[0]> {
  defvar isHalf = !or(!eq(flushed, F16), !eq(flushed, F16x2));
  defvar allowed = !if(isHalf, [forms[0]], forms);
  defvar plain = !subst("{ftz}", "", text);
  if !eq(flushed, F64) then {
    defm "" : Forms<plain, operator, result, types, allowed>;
  } else {
    defm _ftz : Forms<!subst("{ftz}", ".ftz", text), operator, result, types, allowed, [!if(isHalf, FlushF16, FlushF32)]>;
    defm "" : Forms<plain, operator, result, types, allowed, [!if(isHalf, KeepF16, KeepF32)]>;
  }
}

// One of NVVM's intrinsics, named without its `llvm.nvvm.`.
class NVVM<string name, Ty result, list<Ty> types, list<SDNodeProperty> properties = []>
  : SDNode<"llvm.nvvm." # name,
           Signature<!if(!eq(result, Nothing), []<ValueType>, [result.VT]), !foreach(type, types, type.VT)>, properties>;

multiclass Intrinsic<string text, string name, Ty result, list<Ty> types, list<string> forms = Unary,
                     list<SDNodeProperty> properties = []> {
  defm "" : Forms<text, NVVM<name, result, types, properties>, result, types, forms>;
}

// Where a function flushes, NVVM's names without `.ftz` still keep denormals. Elsewhere they have become plain operations.
multiclass Keeping<string name, string instruction, Ty type, int count = 1> {
  defvar operands = !dag(NVVM<name, type, !listsplat(type, count)>, !listsplat(type.VT, count), OperandNames[!range(count)]);
  defvar plain = !cast<Instruction>(instruction # "_" # type.Name # "_" # !substr("rrr", 0, count));
  def "" : Pat<operands, !dag(plain, ?, OperandNames[!range(count)])>;
}
