// RISC-V's 32-bit base instructions, with multiplication and division.

// ---- Registers and calls ----

// What is above a narrow value may be anything, but an i1 is 0 or 1.
def GPR : RegisterClass<[i32, i16, i8, i1], 32>;
def : Representation<i1, (i32 (zext $a)), (icmp_ne i32:$r, 0)>;

// The allocator leaves these alone. t6 is for offsets and jumps that no one instruction reaches.
foreach name = ["zero", "gp", "tp", "t6"] in def !toupper(name) : Register<name>;
def : FixedValue<"zero", (i32 0)>;

def ILP32 : CallingConv {
  let Arguments = RegisterUnits<"GPR", !range(10, 18)>;                 // a0 to a7
  let Results = RegisterUnits<"GPR", [10, 11]>;
  let CalleeSaved = [RegisterUnits<"GPR", [8, 9] # !range(18, 28)>];    // s0 to s11
  let Duties = [RegisterDuty<"return address", "GPR", 1>, RegisterDuty<"stack pointer", "GPR", 2>,
                RegisterDuty<"callee", "GPR", 6>, RegisterDuty<"frame pointer", "GPR", 8>];
  let MostWords = 2;
  let AlignsWideValues = true;
  let VariadicsAsWords = true;
}

defm : MemoryLibcalls;
defm : SoftDivision<i64>;
foreach type = [f32, f64, f128] in {
  defm : SoftFloat<type>;
#ifdef LIBM
  defm : MathsLibcalls<type>;
#endif
}

// ---- Formats ----

class Inst<dag results, dag inputs, string text, list<dag> pattern = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let AsmString = text;
  let Pattern = pattern;
  // An operand fills the field of its name.
  bits<5> rd;
  bits<5> rs1;
  bits<5> rs2;
  bits<32> imm;
}

class R<bits<7> funct7, bits<3> funct3, dag inputs, string text, list<dag> pattern = []> : Inst<(outs GPR:$rd), inputs, text, pattern> {
  bits<32> Inst = { funct7, rs2, rs1, funct3, rd, 0b0110011 };
}
class I<bits<3> funct3, dag inputs, string text, list<dag> pattern = [], bits<7> opcode = 0b0010011>
    : Inst<(outs GPR:$rd), inputs, text, pattern> {
  bits<32> Inst = { imm{11...0}, rs1, funct3, rd, opcode };
}
class S<bits<3> funct3, dag inputs, string text, list<dag> pattern = []> : Inst<(outs), inputs, text, pattern> {
  bits<32> Inst = { imm{11...5}, rs2, rs1, funct3, imm{4...0}, 0b0100011 };
}
class B<bits<3> funct3, dag inputs, string text> : Inst<(outs), inputs, text> {
  bits<32> Inst = { imm{12}, imm{10...5}, rs2, rs1, funct3, imm{4...1}, imm{11}, 0b1100011 };
}
class U<string text> : Inst<(outs GPR:$rd), (ins i32imm:$imm), text>, Rematerializable {
  bits<32> Inst = { imm{19...0}, rd, 0b0110111 };
}

// ---- Immediates ----

defvar simm12 = FitsSigned<i32, 12>;
defvar shamt = Below<i32, 32>;

class Means<string name, dag value> : SDNodeXForm<imm, name>, TransformMeans<name, value>;
class ImmWhere<string name, dag truth> : ImmLeaf<i32, name>, TestMeans<name, truth>;

// The low 12 bits are signed, so the high 20 round to the nearest.
def high_of : PatFrag<(ops node:$a), (srl (add node:$a, 0x800), 12)>;
def low_of : PatFrag<(ops node:$a), (sra (shl node:$a, 20), 20)>;
def hi20 : Means<"hi20", (high_of (i32 (sext $n)))>;
def lo12 : Means<"lo12", (low_of (i32 (sext $n)))>;
def upper : ImmWhere<"upper", (icmp_eq (low_of $n), 0)>;

// ---- Arithmetic ----

class RR<string name, bits<7> funct7, bits<3> funct3, SDPatternOperator operation, ValueType result = i32>
  : R<funct7, funct3, (ins GPR:$rs1, GPR:$rs2), name # " $rd, $rs1, $rs2", [(set result:$rd, (operation i32:$rs1, i32:$rs2))]>;
class RI<string name, bits<3> funct3, SDPatternOperator operation, ValueType result = i32, SDPatternOperator range = simm12>
  : I<funct3, (ins GPR:$rs1, i32imm:$imm), name # " $rd, $rs1, $imm", [(set result:$rd, (operation i32:$rs1, range:$imm))]>;

def ADD    : RR<"add",    0,  0, add>;
def SUB    : RR<"sub",    32, 0, sub>;
def SLT    : RR<"slt",    0,  2, icmp_slt, i1>;
def SLTU   : RR<"sltu",   0,  3, icmp_ult, i1>;
def XOR    : RR<"xor",    0,  4, xor>;
def OR     : RR<"or",     0,  6, or>;
def AND    : RR<"and",    0,  7, and>;
def MUL    : RR<"mul",    1,  0, mul>;
def MULH   : RR<"mulh",   1,  1, mulhs>;
def MULHU  : RR<"mulhu",  1,  3, mulhu>;
def DIV    : RR<"div",    1,  4, sdiv>;
def DIVU   : RR<"divu",   1,  5, udiv>;
def REM    : RR<"rem",    1,  6, srem>;
def REMU   : RR<"remu",   1,  7, urem>;

def ADDI   : RI<"addi",  0, add>, Rematerializable;
def SLTI   : RI<"slti",  2, icmp_slt, i1>;
def SLTIU  : RI<"sltiu", 3, icmp_ult, i1>;
def XORI   : RI<"xori",  4, xor>;
def ORI    : RI<"ori",   6, or>;
def ANDI   : RI<"andi",  7, and>;

// A shift reads only five bits of its amount.
multiclass Shift<string name, bits<7> funct7, bits<3> funct3, SDNode operation> {
  def "" : RR<name, funct7, funct3, operation>;
  def I : RI<name # "i", funct3, operation, i32, shamt> { let Inst{31...25} = funct7; }
  def : Semantics<!cast<Instruction>(NAME), [(set i32:$rd, (operation i32:$rs1, (and i32:$rs2, 31)))]>;
  def : Pat<(operation i32:$a, (and i32:$b, 31)), (!cast<Instruction>(NAME) $a, $b)>;
}
defm SLL : Shift<"sll", 0,  1, shl>;
defm SRL : Shift<"srl", 0,  5, srl>;
defm SRA : Shift<"sra", 32, 5, sra>;

def : Pat<(sub i32:$a, ImmWhere<"negatable", (from_to $n, -2047, 2048)>:$n), (ADDI $a, (negated $n))>;

// A mask that is too wide for an immediate takes two shifts.
def wide_mask : ImmWhere<"wideMask", (and (icmp_sgt $n, 2047), (icmp_eq (and $n, (add $n, 1)), 0))>;
def zeros_above : Means<"zerosAbove", (ctlz $n)>;
def : Pat<(and i32:$a, wide_mask:$n), (SRLI (SLLI $a, (zeros_above $n)), (zeros_above $n))>;

// ---- Constants and addresses ----

def LI : I<0, (ins i32imm:$imm), "li $rd, $imm", [(set i32:$rd, simm12:$imm)]>, Rematerializable { let rs1 = 0; }
def LUI : U<"lui $rd, $imm">;
def : Semantics<LUI, [(set i32:$rd, (shl i32:$imm, 12))]> { let Conditions = [(icmp_ult i32:$imm, 0x100000)]; }

foreach type = [i1, i8, i16, i32] in def : Pat<(type 0), (COPY ZERO)>;
def : Pat<(i1 -1), (LI 1)>;
def : Pat<(i8 imm:$n), (LI (lo12 $n))>;
def : Pat<(i16 FitsSigned<i16, 12>:$n), (LI (lo12 $n))>;
def : Pat<(i32 upper:$n), (LUI (hi20 $n))>;
foreach type = [i16, i32] in def : Pat<(type imm:$n), (ADDI (LUI (hi20 $n)), (lo12 $n))>;

// The linker cuts a symbol's address in the same way.
def LUI_hi : U<"lui $rd, %hi($imm)">;
def ADDI_lo : I<0, (ins GPR:$rs1, i32imm:$imm), "addi $rd, $rs1, %lo($imm)">, Rematerializable;
defvar PlusLow = (add i32:$rs1, (low_of i32:$imm));
def : Semantics<LUI_hi, [(set i32:$rd, (shl (high_of i32:$imm), 12))]>;
def : Semantics<ADDI_lo, [(set i32:$rd, PlusLow)]>;
def : Pat<(i32 globaladdr:$g), (ADDI_lo (LUI_hi $g), $g)>;

def ADDI_sp : I<0, (ins i32imm:$imm), "addi $rd, sp, $imm", [(set i32:$rd, frameindex:$imm)]> { let rs1 = 2; }

// ---- Narrow values ----

foreach narrow = [i8, i16] in foreach wide = [i16, i32] in if !lt(narrow.Size, wide.Size) then {
  defvar spare = !sub(32, narrow.Size);
  def : Pat<(narrow (trunc wide:$a)), (COPY $a)>;
  def : Pat<(wide (anyext narrow:$a)), (COPY $a)>;
  def : Pat<(wide (zext narrow:$a)), !if(!eq(narrow, i8), (ANDI $a, 255), (SRLI (SLLI $a, spare), spare))>;
  def : Pat<(wide (sext narrow:$a)), (SRAI (SLLI $a, spare), spare)>;
}
foreach wide = [i8, i16, i32] in {
  def : Pat<(i1 (trunc wide:$a)), (ANDI $a, 1)>;
  def : Pat<(wide (zext_or_anyext i1:$a)), (COPY $a)>;
  def : Pat<(wide (sext i1:$a)), (SUB ZERO, $a)>;
}
foreach name = ["and", "or", "xor"] in
  def : Pat<(!cast<SDNode>(name) i1:$a, i1:$b), (!cast<Instruction>(!toupper(name)) $a, $b)>;
def : Pat<(not i1:$a), (XORI $a, 1)>;

// ---- Memory ----

def memory : Operand<i32> {
  let MIOperandInfo = (ops GPR:$rs1, i32imm:$imm);
  let PrintMethod = "memory";
}
def address : ComplexPattern<i32, 2, "address", 1>;
def : ComplexMeans<"address", (ops i32:$base, i32:$offset), (add $base, $offset)>;

// Each access has a second form, in which a global's low bits are the offset.
multiclass Load<string name, bits<3> funct3, ValueType type, SDPatternOperator extend = zext> {
  defvar read = PatFrag<(ops node:$p), !if(!eq(type, i32), (i32 (load node:$p)), (i32 (extend (type (load node:$p)))))>;
  def "" : I<funct3, (ins memory:$p), name # " $rd, $p", [(set i32:$rd, (read address:$p))], 0b0000011>;
  def _lo : I<funct3, (ins GPR:$rs1, i32imm:$imm), name # " $rd, %lo($imm)($rs1)", [], 0b0000011>;
  defvar low = !cast<Instruction>(NAME # "_lo");
  def : Semantics<low, [(set i32:$rd, (read PlusLow))]>;
  def : Pat<(read (i32 globaladdr:$g)), (low (LUI_hi $g), $g)>;
}
defm LB  : Load<"lb",  0, i8, sext>;
defm LH  : Load<"lh",  1, i16, sext>;
defm LW  : Load<"lw",  2, i32>;
defm LBU : Load<"lbu", 4, i8>;
defm LHU : Load<"lhu", 5, i16>;
def : Pat<(i8 (load address:$p)), (LBU $p)>;
def : Pat<(i16 (load address:$p)), (LHU $p)>;
def : Pat<(i8 (load (i32 globaladdr:$g))), (LBU_lo (LUI_hi $g), $g)>;
def : Pat<(i16 (load (i32 globaladdr:$g))), (LHU_lo (LUI_hi $g), $g)>;

multiclass Store<string name, bits<3> funct3, ValueType type> {
  def "" : S<funct3, (ins GPR:$rs2, memory:$p), name # " $rs2, $p", [(store type:$rs2, address:$p)]>;
  def _lo : S<funct3, (ins GPR:$rs2, GPR:$rs1, i32imm:$imm), name # " $rs2, %lo($imm)($rs1)">;
  defvar low = !cast<Instruction>(NAME # "_lo");
  def : Semantics<low, [(store type:$rs2, PlusLow)]>;
  def : Pat<(store type:$a, (i32 globaladdr:$g)), (low $a, (LUI_hi $g), $g)>;
}
defm SB : Store<"sb", 0, i8>;
defm SH : Store<"sh", 1, i16>;
defm SW : Store<"sw", 2, i32>;

// ---- Comparisons ----

def : Pat<(icmp_sgt i32:$a, i32:$b), (SLT $b, $a)>;
def : Pat<(icmp_ugt i32:$a, i32:$b), (SLTU $b, $a)>;
def : Pat<(icmp_sge i32:$a, i32:$b), (XORI (SLT $a, $b), 1)>;
def : Pat<(icmp_uge i32:$a, i32:$b), (XORI (SLTU $a, $b), 1)>;
def : Pat<(icmp_sle i32:$a, i32:$b), (XORI (SLT $b, $a), 1)>;
def : Pat<(icmp_ule i32:$a, i32:$b), (XORI (SLTU $b, $a), 1)>;
foreach type = [i8, i16, i32] in {
  def : Pat<(type (sext (icmp_slt i32:$a, 0))), (SRAI $a, 31)>;
  def : Pat<(type (sext (icmp_sgt i32:$a, -1))), (XORI (SRAI $a, 31), -1)>;
}

// Equal values differ in no bit.
multiclass Equality<dag operands, dag difference> {
  def : Pat<!setdagop(operands, icmp_eq), (SLTIU difference, 1)>;
  def : Pat<!setdagop(operands, icmp_ne), (SLTU ZERO, difference)>;
}
defm : Equality<(? i32:$a, i32:$b), (XOR $a, $b)>;
defm : Equality<(? i32:$a, simm12:$n), (XORI $a, $n)>;
defm : Equality<(? i32:$a, 0), (i32 $a)>;

// ---- Control flow ----

// There is no conditional move, so dagsel makes a branch of each select.
multiclass Branch<string name, bits<3> funct3, string opposite, SDNode holds, SDNode holdsSwapped = holds> {
  def "" : B<funct3, (ins GPR:$rs1, GPR:$rs2, label:$imm), name # " $rs1, $rs2, $imm">, ConditionalBranch<opposite, 4096>;
  defvar branch = !cast<Instruction>(NAME);
  def : Semantics<branch, [(brcond (holds i32:$rs1, i32:$rs2))]>;
  def : Pat<(brcond (holds i32:$a, i32:$b)), (branch $a, $b, taken)>;
  if !ne(holds, holdsSwapped) then def : Pat<(brcond (holdsSwapped i32:$a, i32:$b)), (branch $b, $a, taken)>;
}
defm BEQ  : Branch<"beq",  0, "BNE",  icmp_eq>;
defm BNE  : Branch<"bne",  1, "BEQ",  icmp_ne>;
defm BLT  : Branch<"blt",  4, "BGE",  icmp_slt, icmp_sgt>;
defm BGE  : Branch<"bge",  5, "BLT",  icmp_sge, icmp_sle>;
defm BLTU : Branch<"bltu", 6, "BGEU", icmp_ult, icmp_ugt>;
defm BGEU : Branch<"bgeu", 7, "BLTU", icmp_uge, icmp_ule>;
def : Pat<(brcond i1:$c), (BNE $c, ZERO, taken)>;
def : Pat<(brcond (icmp_sgt i32:$a, -1)), (BGE $a, ZERO, taken)>;
def : Pat<(brcond (icmp_slt i32:$a, 1)), (BGE ZERO, $a, taken)>;

def FENCE : Inst<(outs), (ins), "fence rw, rw", [(atomic_fence)]> { bits<32> Inst = 0x0330000f; }
def UNIMP : Inst<(outs), (ins), "unimp", [(trap)]> { bits<32> Inst = 0xc0001073; }

// No rule chooses the rest. target.mjs spells them, and they are here for their sizes and their bytes.
def MV : I<0, (ins GPR:$rs1), "mv $rd, $rs1"> { let imm = 0; }
def JALR : Inst<(outs), (ins GPR:$rs1), "jalr $rs1"> { bits<32> Inst = { 0b000000000000, rs1, 0b000, 0b00001, 0b1100111 }; }
def RET : Inst<(outs), (ins), "ret"> { bits<32> Inst = 0x00008067; }
def J : Inst<(outs), (ins label:$imm), "j $imm"> {
  bits<32> Inst = { imm{20}, imm{10...1}, imm{11}, imm{19...12}, 0b00000, 0b1101111 };
}
// These reach any address: auipc into a register, then jalr from it.
class Far<string text, bits<5> through, bits<5> link> : Inst<(outs), (ins label:$imm), text> {
  bits<64> Inst = { imm{11...0}, through, 0b000, link, 0b1100111, imm{31...12}, through, 0b0010111 };
}
def CALL : Far<"call $imm", 1, 1>;
def TAIL : Far<"tail $imm", 6, 0>;
def JUMP : Far<"jump $imm, t6", 31, 0>;
