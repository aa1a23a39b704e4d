// Atomic operations and fences. Legalization turns what is missing here into loops round a compare-and-swap.

defvar AtomicSpaces = [Generic, Global, Shared];

// `suffix` is the operation and the type, as in add.u32. Each letter of a form is one operand after the address.
multiclass Atomic<string suffix, SDPatternOperator operator, Ty type, list<string> forms = ["r", "i"]> {
  foreach space = AtomicSpaces in foreach form = forms in {
    defvar indices = !range(!size(form));
    defvar names = OperandNames[indices];
    defvar isImm = !foreach(i, indices, !eq(!substr(form, i, 1), "i"));
    defvar inSpace = In<space, operator, !add(!size(form), 1)>;
    defvar values = !dag(inSpace, !foreach(i, indices, !if(isImm[i], type.Const, node)), names);
    def _#space.Name#_#type.Name#_#form
      : PTX<(outs type.RC:$d),
            !con((ins Semantics:$m, space.Address:$p), !dag(ins, !foreach(i, indices, !if(isImm[i], type.Imm, type.RC)), names)),
            "atom$m" # space.Suffix # "." # suffix # " $d, [$p], $" # !interleave(names, ", $") # ";",
            [(set type.VT:$d, !con((inSpace space.Mode:$p), values):$m)]>;
  }
}

multiclass IntAtomic<string text, string operation, list<Ty> types = [I32, I64]> {
  foreach type = types in defm "" : Atomic<text # type.Bits, AtomicNode<operation>, type>;
}

defm ATOM_EXCH : IntAtomic<"exch.b", "xchg">;
defm ATOM_ADD : IntAtomic<"add.u", "add">;
defm ATOM_AND : IntAtomic<"and.b", "and">;
defm ATOM_OR : IntAtomic<"or.b", "or">;
defm ATOM_XOR : IntAtomic<"xor.b", "xor">;
defm ATOM_MAX_S : IntAtomic<"max.s", "max">;
defm ATOM_MIN_S : IntAtomic<"min.s", "min">;
defm ATOM_MAX_U : IntAtomic<"max.u", "umax">;
defm ATOM_MIN_U : IntAtomic<"min.u", "umin">;
defm ATOM_INC : IntAtomic<"inc.u", "uinc_wrap", [I32]>;
defm ATOM_DEC : IntAtomic<"dec.u", "udec_wrap", [I32]>;
foreach type = [I32, I64] in defm ATOM_CAS : Atomic<"cas.b" # type.Bits, atomic_cmp_swap, type, EitherOrBoth>;
foreach type = [F32, F64] in defm ATOM_ADD : Atomic<"add." # type.Math, AtomicNode<"fadd">, type>;
let Needs = [SM<70>], TSFlags = 63 in defm ATOM_ADD : Atomic<"add.noftz.f16", AtomicNode<"fadd">, F16, Unary>;
let TSFlags = 62 in defm ATOM_ADD : Atomic<"add.noftz.f16x2", AtomicNode<"fadd">, F16x2, Unary>;

foreach space = AtomicSpaces in foreach type = [I32, I64] in {
  defvar name = space.Name # "_" # type.Name;
  defvar subtract = In<space, AtomicNode<"sub">, 2>;
  def ATOM_SUB_#name#_r
    : Pat<(subtract:$m space.Mode:$p, type.VT:$a),
          (!cast<Instruction>("ATOM_ADD_" # name # "_r") (semantics $m), $p, (!cast<Instruction>("NEG_" # type.Name # "_r") $a))>;
  def ATOM_SUB_#name#_i
    : Pat<(subtract:$m space.Mode:$p, (type.VT imm:$a)),
          (!cast<Instruction>("ATOM_ADD_" # name # "_i") (semantics $m), $p, (negated $a))>;
}

class ScopeOperand<list<string> spellings> : Operand<i32> {
  let Spellings = spellings;
}
def fence_scope : SDNodeXForm<atomic_fence, "scope">;

class Fence<string text, list<string> scopes, code hook = "", string description = "">
  : PTX<(outs), (ins ScopeOperand<scopes>:$m), text # ".$m;",
        [(Where<atomic_fence, 0, hook, description, fence_scope>:$m)]>;

let Needs = [SM<70>] in {
  def FENCE_SC : Fence<"fence.sc", ["sys", "gpu", "cluster", "cta"], "isSequential", "the seq_cst ordering">;
  def FENCE_ACQ_REL : Fence<"fence.acq_rel", ["sys", "gpu", "cluster", "cta"]>;
}
let Needs = [Before<70>] in def MEMBAR : Fence<"membar", ["sys", "gl", "gl", "cta"]>;
