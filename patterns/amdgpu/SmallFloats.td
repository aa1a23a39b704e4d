// Conversions of 8-bit floats. A source's byte or half is picked by SDWA up to gfx950, and on gfx1200 by op_sel's bits.

let ResultSelect = Fixed<6>, ResultRest = Fixed<0>, TakesSext = false in {
  def FromByte : Shape<f32, [i32]>;
  def FromBytes : Shape<v2f32, [i32]>;
}

def ByteOfSource : Long<"vector", 11> {
  bits<2> src0_sel;
  let First{12...11} = {src0_sel{0}, src0_sel{1}};
}
def SourceByte : Modifier<"decimal", "byte_sel">;
def ResultByte : Choice<"result_byte">;
def Bytes : Source<i32, "sv", true, false>;
def SourceHalf : BitList<"op_sel", [0]>;

class PartConversion<string operation, Numbers opcodes, Format format, dag result, dag inputs, string operands = "$vdst, $src0">
    : Pseudo<!tolower(operation), opcodes, format, result, inputs, operands> {
  let Operation = operation;
  let Suffix = "_e64";
  let Uses = [EXEC];
}

// It replaces a half or a byte of its result.
class ToBytes<string operation, Numbers opcodes, dag sources, Modifier place, string operands = "$vdst, $src0, $src1">
    : PartConversion<operation, opcodes, LongForms_vector.Native, (outs VReg_32:$vdst),
                     !con(sources, (ins VReg_32:$old, place:$op_sel)), operands> {
  let Constraints = "$old = $vdst";
  let Special = "high half";
}

class SignedSource<int index> {
  dag Is = !dag(ins, [FloatModifiers, VSrc_f32], ["src" # index # "_modifiers", "src" # index]);
}

foreach i = 0...1 in {
  defvar type = ["FP8", "BF8"][i];
  defvar one = "V_CVT_F32_" # type;
  defm one : AllForms<VOP1Forms, !tolower(one), FromByte, Opcode<gfx942=!add(84, i), gfx12=!add(108, i)>, [], noLong=FromGFX12>;
  def one#_sel : PartConversion<one, Opcode<gfx12=!add(492, i)>, Format<"VALU", NoEncoding, gfx12=ByteOfSource>,
                                (outs VReg_32:$vdst), (ins VSrc_i32:$src0, SourceByte:$src0_sel)>;

  defvar two = "V_CVT_PK_F32_" # type;
  defm two : VOP1<!tolower(two), FromBytes, Opcode<gfx942=!add(86, i)>>;
  def two#_sdwa : VectorPseudo<two, !tolower(two), Opcode<gfx942=!add(86, i)>, ShortFormsOf<FromBytes, VOP1Forms>.Sdwa, []>;
  def two#_half : Move<!tolower(two), VReg_64, VSrc_i16, Opcode<gfx12=!add(110, i)>> { let Operation = two; }
  def two#_sel : PartConversion<two, Opcode<gfx12=!add(494, i)>, LongForms_vector.Native, (outs VReg_64:$vdst),
                                (ins Bytes:$src0, SourceHalf:$op_sel)>;

  defvar pair = "V_CVT_PK_" # type # "_F32";
  def pair : ToBytes<pair, Opcode<gfx942=!add(674, i), gfx12=!add(873, i)>, !con(SignedSource<0>.Is, SignedSource<1>.Is), OpSel2>;

  // It rounds after adding the random bits of src1.
  defvar dithered = "V_CVT_SR_" # type # "_F32";
  defvar sources = !con(SignedSource<0>.Is, (ins VSrc_i32:$src1));
  def dithered : ToBytes<dithered, Opcode<gfx942=!add(676, i)>, sources, OpSel3>;
  def dithered#_sel : ToBytes<dithered, Opcode<gfx12=!add(875, i)>, sources, ResultByte>;
}
