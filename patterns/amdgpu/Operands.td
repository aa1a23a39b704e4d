// Operands other than plain register classes: sources, immediates and modifiers.
//
// An encoding picks bits out of an operand's code. A register or constant has this code:
//   7-0  its number among the scalar operands, or in its vector file     9   an accumulation register
//   8    a vector or accumulation register                               10  the opposite of bit 8

// A typed input: a register of some files, or perhaps a constant.
class Source<ValueType type, string files, bit inline, bit literal> : Operand<type>, RegisterFiles<files> {
  let RegTypes = RunOf<"SReg", type.Size>.Class.RegTypes;
  bit TakesInline = inline;
  // If the encoding takes one too.
  bit TakesLiteral = literal;
}

foreach type = [i16, f16, i32, f32, v2i16, v2f16, both_f16, i64, f64, v2f32] in {
  def VSrc_#type : Source<type, "sv", true, true>;
  def VOnly_#type : Source<type, "v", false, false>;
}
foreach type = [i32, i64] in {
  def SSrc_#type : Source<type, "s", true, true>;
  def SInline_#type : Source<type, "s", true, false>;
}
foreach type = [f16, f32] in def SSrc_#type : Source<type, "s", true, true>;
// The constant that follows an instruction which always has one.
foreach type = [i32, f16, f32] in def Literal_#type : Source<type, "", false, true>;
def VOnly_v4i32 : Source<v4i32, "v", false, false>;

// A number among the operands. The encoding fixes its range, and PrintMethod names its syntax in targets/amdgpu.
class Immediate<string syntax, string names = ""> : Operand<i32> {
  let PrintMethod = syntax;
  // The group in Names.td that spells its values or its parts.
  string Names = names;
}

def Decimal : Immediate<"decimal">;
def Hex : Immediate<"hex">;
// A distance in dwords from the next instruction, or a label.
def BranchTarget : Immediate<"branch">;
def WaitCounts : Immediate<"counters", "waitcnt">;
def DependencyCounts : Immediate<"counters", "depctr">;
def Delays : Immediate<"delays", "delay">;
def HardwareRegister : Immediate<"hwreg", "hwreg">;
def Message : Immediate<"sendmsg", "message">;
def IndexedOperands : Immediate<"named", "gpr_idx">;

// What is written round the source $NAME, for an operand called $NAME_modifiers: bit 0 is -x, 1 is |x|, 2 is sext(x).
class SourceModifiers<int allowed> : Operand<i32> {
  let Optional = true;
  int Allowed = allowed;
}

def FloatModifiers : SourceModifiers<0b011>;
def IntModifiers : SourceModifiers<0b100>;

// What follows the operands, in any order. One whose field is not in a family's encoding does not exist there.
class Modifier<string syntax, string keyword, int default = 0, string names = ""> : Immediate<syntax, names> {
  Keyword Spelling = Keyword<keyword>;
  let Optional = true;
  int Default = default;
  bit Required = false;
  bit PrintsDefault = false;
  // For a list in brackets, the lowest bit of each element.
  list<int> Positions = [];
  int ElementBits = 1;
}

class Flag<string keyword> : Modifier<"flag", keyword>;

class Fixed<int value> : Modifier<"decimal", "", value>;

// A flag that is always set, since it tells this instruction from another.
class SetFlag<string keyword> : Modifier<"flag", keyword, 1> {
  let Required = true;
}

class Choice<string names, int default = 0> : Modifier<"named", names, default, names>;

class BitList<string keyword, list<int> positions, int default = 0> : Modifier<"list", keyword, default> {
  let Positions = positions;
}

def Clamp : Flag<"clamp">;
def IntClamp : Flag<"clamp"> { let Spelling = Keyword<gfx8="clamp">; }
def OutputScale : Choice<"omod">;

// The digit is the number of sources. VOP3's op_sel has one more element, for the result.
foreach count = 1...3 in {
  defvar sources = !range(count);
  def OpSel#count : BitList<"op_sel", sources # [3]>;
  def PackedOpSel#count : BitList<"op_sel", sources>;
  def OpSelHi#count : BitList<"op_sel_hi", sources, 0b111>;
  def NegLo#count : BitList<"neg_lo", sources>;
  def NegHi#count : BitList<"neg_hi", sources>;
}
// The third source is the result.
def AccumulatingOpSel : BitList<"op_sel", [0, 1, 3, 3]>;
def MixOpSelHi : BitList<"op_sel_hi", [0, 1, 2]>;

let PrintsDefault = true in {
  def DstSel : Choice<"dst_sel", 6>;
  def WholeDstSel : Choice<"whole_dst_sel", 6>;
  def DstUnused : Choice<"dst_unused", 2>;
  def Src0Sel : Choice<"src0_sel", 6>;
  def Src1Sel : Choice<"src1_sel", 6>;
  def RowMask : Modifier<"hex", "row_mask", 0xf>;
  def BankMask : Modifier<"hex", "bank_mask", 0xf>;
  let Required = true in {
    def DppControl : Choice<"dpp_ctrl", 0xe4>;
    def WideDppControl : Choice<"wide_dpp_ctrl", 0x150>;
    def Dpp8 : BitList<"dpp8", !range(0, 24, 3), 0xfac688> { let ElementBits = 3; }
  }
}
def BoundControl : Choice<"bound_ctrl">;
def FetchInactive : Modifier<"decimal", "fi">;
// DPP8 stores it as 1 for off and 2 for on.
def Dpp8FetchInactive : Choice<"dpp8_fi", 1>;

def Offset : Modifier<"decimal", "offset">;
def Offset0 : Modifier<"decimal", "offset0">;
def Offset1 : Modifier<"decimal", "offset1">;
def AddedOffset : Modifier<"hex", "offset"> { let Required = true; let PrintsDefault = true; }
def Swizzle : Modifier<"swizzle", "offset">;
def GDS : Flag<"gds"> { let Spelling = Keyword<"gds", gfx90a="", gfx12="">; }

// The cache policy. gfx942 renames the bits of vector memory instructions.
defvar GLCKeyword = Keyword<"glc", gfx942="sc0">;
def GLC : Flag<"glc"> { let Spelling = GLCKeyword; }
def ReturnsOld : SetFlag<"glc"> { let Spelling = GLCKeyword; }
def ScalarGLC : Flag<"glc">;
def SLC : Flag<"slc"> { let Spelling = Keyword<"slc", gfx942="nt">; }
def DLC : Flag<"dlc">;
def SystemScope : Flag<"scc"> { let Spelling = Keyword<gfx90a="scc", gfx942="sc1">; }
def FloatAtomicScope : Flag<"scc"> { let Spelling = Keyword<gfx942="sc1">; }
def BufferAtomicDLC : Flag<"dlc"> { let Spelling = Keyword<"dlc", gfx10="", gfx11="dlc">; }

// gfx1200 has a temporal hint and a scope in their place. One of an atomic's hints asks for the old value.
foreach kind = ["Load", "Store", "Scalar", "Atomic"] in def kind#Hint : Choice<"th_" # !tolower(kind)>;
def ReturningHint : Choice<"th_return", 1> { let Required = true; }
def CacheScope : Choice<"scope">;
