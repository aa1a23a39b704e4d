// An instruction is a pseudo: its operands are stated once, and each family that has it gives it an opcode, a mnemonic
// and an encoding. That triple is the real instruction.

// Where the bits go. A subclass has `bits<32>`, `bits<64>` or `bits<96> Inst`, built from `op` and from fields named
// like the operands. Bits that nothing sets are 0.
class Encoding<string name> {
  string FormatName = name;
  // A 32-bit constant may follow.
  bit TakesLiteral = false;
  // The fields that hold signed numbers.
  list<string> SignedFields = [];
  // What the instruction reads in this encoding alone.
  list<Register> Uses = [];
  // On a family with halves, what picks the high one: "top bit" of the register's number, or "op_sel".
  string HalfSelect = "";
}

def NoEncoding : Encoding<"">;

// The mnemonic from some family on. A family with HasOldMnemonics still takes the one before.
class Since<Family family, string mnemonic> {
  Family From = family;
  string Mnemonic = mnemonic;
}

class Gfx11<string mnemonic> : Since<GFX11, mnemonic>;
class Gfx12<string mnemonic> : Since<GFX12, mnemonic>;

// `operands` is the text after the mnemonic, less the modifiers, which follow in the order of `inputs`. In it, `vcc`
// is `vcc_lo` in wave32. An input that is neither in the text nor a modifier must be tied to a result.
class Pseudo<string mnemonic, Numbers opcodes, Format format, dag results, dag inputs, string operands,
             list<Since> renames = []> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let OnlyByRule = true;
  string Mnemonic = mnemonic;
  // What tells this form from the operation's others, such as _e64.
  string Suffix = "";
  string OperandText = operands;
  let AsmString = Mnemonic # Suffix # !if(!empty(OperandText), "", " ") # OperandText;
  list<Since> Renames = renames;
  list<int> Opcodes = opcodes.ByFamily;
  // They have the operation, but not this form of it.
  list<Family> Lacking = [];
  list<Encoding> Encodings = format.Encodings;
  string Unit = format.Unit;

  // What all the forms of one operation share.
  string Operation = NAME;
  // The first result's type, where its register class leaves that open.
  ValueType ResultType = untyped;
  // What it reads and writes without naming it. VCC and EXEC stand for their low halves in wave32.
  list<Register> Uses = [];
  list<Register> Defs = [];
  bit mayLoad = false;
  bit mayStore = false;
  bit isBranch = false;
  // If not 0, it exists only in waves of that size.
  int OnlyWave = 0;
  // What sets it apart for wait counts, hazards and latency, if anything, such as "lane read" or "transcendental".
  string Special = "";
  // If not 0, it replaces the family's limit.
  int ConstantBusLimit = 0;
  // Registers that, as its last source, do not count against the limit.
  list<Register> OffTheBus = [];
}
