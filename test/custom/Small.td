// A small machine, written against LLVM's Target.td.

include "llvm/Target/Target.td"

let Namespace = "Small" in foreach i = 0...3 in def R#i : Register<"r" # i>;
def GPR : RegisterClass<"Small", [i32], 32, (sequence "R%u", 0, 3)>;

class Inst<dag results, dag inputs, list<dag> pattern> : Instruction {
  let Namespace = "Small";
  let OutOperandList = results;
  let InOperandList = inputs;
  let Pattern = pattern;
}

def HasMad : Predicate<"Subtarget->hasMad()">;
def tiny : ImmLeaf<i32, [{ return isInt<8>(Imm); }]>;
def halved : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(N->getSExtValue() / 2, SDLoc(N), MVT::i32); }]>;
def address : ComplexPattern<i32, 1, "selectAddress">;
def doubled : PatFrag<(ops node:$a), (shl (i8 node:$a), (i32 1))>;

def ADD : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b), [(set GPR:$d, (add GPR:$a, GPR:$b))]>;
def ADDI : Inst<(outs GPR:$d), (ins GPR:$a, i32imm:$n), [(set GPR:$d, (add GPR:$a, tiny:$n))]>;
def MAD : Inst<(outs GPR:$d), (ins GPR:$a, GPR:$b, GPR:$c), [(set GPR:$d, (add (mul GPR:$a, GPR:$b), GPR:$c))]>,
          Requires<[HasMad]>;
def LOAD : Inst<(outs GPR:$d), (ins GPR:$p), [(set GPR:$d, (load address:$p))]>;
def : Pat<(doubled GPR:$a), (ADD $a, $a)>;
def : Pat<(sub GPR:$a, imm:$n), (ADDI $a, (halved $n))>;
def SLOW_ADD : Pat<(add GPR:$a, GPR:$b), (ADDI (ADD $a, $b), 0)>;
