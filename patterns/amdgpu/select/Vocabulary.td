// What the rules are written with. A rule gives an instruction any register or constant as a source, and picks its
// 64-bit form. The copies that banks and the constant bus need come afterwards, and so do the short forms.

// These have names because a rule's name may include its predicates'.
def LacksCarrylessAdd : Lacks<HasCarrylessAdd>;
def LacksCmpStore : Lacks<HasCmpStore>;
def LacksDenormMode : Lacks<HasDenormMode>;
def LacksFlushingMinMax : Lacks<HasFlushingMinMax>;
def LacksFullRangeSine : Lacks<HasFullRangeSine>;
def LacksGlobalInstructions : Lacks<HasGlobalInstructions>;
def LacksHalfKeepingMad : Lacks<HasHalfKeepingMad>;
def LacksIeeeMode : Lacks<HasIeeeMode>;
def LacksQueuelessTrap : Lacks<HasQueuelessTrap>;
def LacksSplitBarrier : Lacks<HasSplitBarrier>;
def LacksTrapBug : Lacks<HasTrapBug>;
def LacksWideScalars : Lacks<HasWideScalars>;

// For a user's rule that is meant for certain processors. The rules here ask for what they need from Features.td.
def OnVI : On<[VI]>;
def OnGFX9 : On<FromGFX9, "gfx900 or later">;
def OnGCN : On<VIToGFX9, "gfx942 or earlier">;
def OnCDNA : On<CDNA>;
def OnGFX940 : On<FromGFX940>;
def OnRDNA : On<RDNA>;
def OnGFX10 : On<AnyGFX10>;
def OnGFX11 : On<FromGFX11>;
def BeforeGFX11 : On<UpToGFX10, "gfx1030 or earlier">;
def ArchitectedScratch : On<HasArchitectedScratch.Families>;

def Wave32 : Predicate<"isWave(32)", "waves of 32 lanes">;
def Wave64 : Predicate<"isWave(64)", "waves of 64 lanes">;
def Keeps32 : Predicate<"!flushes", "f32 denormals to be kept">;
def Flushes : Predicate<"flushes", "f32 denormals to be flushed">;
def FlushesOthers : Predicate<"flushesOthers", "f16 and f64 denormals to be flushed">;
def KeepsOthers : Predicate<"!flushesOthers", "f16 and f64 denormals to be kept">;

def scalar : Such<"isScalar", "operands that are uniform and in scalar registers">;
def vector : Such<"!isScalar", "a value in vector registers">;
// Folding any other value would compute it twice, or take it from the scalar unit.
def fusible : Such<"isFusible", "a single use, and a value in vector registers">;

// A rule for the scalar unit goes before every rule for the vector unit.
class ScalarRule<dag source, list<dag> results> : Pattern<(scalar source), results> {
  let AddedComplexity = 100;
}
class ScalarPat<dag source, dag result> : ScalarRule<source, [result]>;

class E64<string operation> {
  Instruction Is = !cast<Instruction>(operation # "_e64");
}

// A float source with its -x and |x| folded in, and the same negated.
class Modified<ValueType type, bit negates = false> : ComplexPattern<type, 2, "modified(" # !cast<int>(negates) # ")", 0> {
  let OperandNames = ["*_modifiers", "*"];
  let AlwaysFits = true;
}
class Negated<ValueType type> : Modified<type, true>;

// The halves of a register pair, and a tuple of two parts. They become copies, and mostly nothing.
class Pseudoinstruction<dag results, dag inputs> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let OnlyByRule = true;
}

def LO : Pseudoinstruction<(outs SReg_32:$part), (ins VSrc_i64:$tuple)>;
def HI : Pseudoinstruction<(outs SReg_32:$part), (ins VSrc_i64:$tuple)>;
def PAIR : Pseudoinstruction<(outs SReg_64:$tuple), (ins VSrc_i32:$low, VSrc_i32:$high)>;
def PAIR_64 : Pseudoinstruction<(outs SReg_128:$tuple), (ins VSrc_i64:$low, VSrc_i64:$high)>;

// Sets SCC to a uniform condition, as a branch and a scalar choice need.
def test : SDNode<"condbr", Signature<[], [i1]>>;

// The types that one register holds, less i1, and those that take two.
defvar Words = [i8, i16, i32, f16, f32, v2i16, v2f16, bf16, v2bf16];
defvar Pairs = [i64, f64, v2f32];

def contractible_product : OneUse<Contractible<fmul>>;
def multiply_add : PatFrags<(ops node:$a, node:$b, node:$c), [
  (fma node:$a, node:$b, node:$c), (Contractible<fadd> (contractible_product node:$a, node:$b), node:$c)]>;
