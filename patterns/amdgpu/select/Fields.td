// Bytes and halves of a word, read in place.

def byte_start : SDNodeXForm<imm, "byteField">;
def ShortShift : Below<i32, 25>;
def : ScalarPat<(i32 (sext (i8 (trunc (srl i32:$a, ShortShift:$n))))), (S_BFE_I32 $a, (byte_start $n))>;
def : ScalarPat<(i32 (zext (i8 (trunc (srl i32:$a, ShortShift:$n))))), (S_BFE_U32 $a, (byte_start $n))>;
def : Pat<(i32 (sext (i8 (trunc (fusible (srl i32:$a, ShortShift:$n)))))), (V_BFE_I32_e64 $a, $n, 8)>;
def : Pat<(i32 (sext (i16 (trunc (srl i32:$a, 16))))), (V_ASHRREV_I32_e64 16, $a)>;

def V_ZEXT_BYTE_16 : Pat<(i16 (zext (i8 (trunc (fusible (srl i32:$a, ShortShift:$n)))))), (V_BFE_U32_e64 $a, $n, 8)>;
def V_SEXT_BYTE_16 : Pat<(i16 (sext (i8 (trunc (fusible (srl i32:$a, ShortShift:$n)))))), (V_BFE_I32_e64 $a, $n, 8)>;

// Bytes are put together with no masks or shifts.
def Permuted : ComplexPattern<i32, 3, "permuted", 20> {
  let RootOpcode = "or";
  let OperandNames = ["src1", "src0", "src2"];
  let Description = "the bytes of two words, put together by three operations or more";
}
def V_PERMUTE_BYTES : Pat<(i32 Permuted:$a), (V_PERM_B32_e64 $a)>;

class WidenedByte<int index> {
  defvar shifted = (vector (srl i32:$a, !mul(index, 8)));
  dag Is = !cond(!eq(index, 0): (i16 (zext (i8 (trunc i32:$a)))), !eq(index, 3): (i16 (trunc shifted)), true: (i16 (zext (i8 (trunc shifted)))));
}
foreach low = [0, 2] in
  def V_WIDEN_BYTES_#low : Pat<(v2i16 (build_vector2 WidenedByte<low>.Is, WidenedByte<!add(low, 1)>.Is)),
                               (V_PERM_B32_e64 0, $a, !add(0x0c010c00, !mul(low, 0x10001)))>, Requires<[HasPackedMath]>;

def low_byte : PatFrags<(ops node:$a), [(and node:$a, 255), (zext (i8 (trunc node:$a)))]>;
def : Pat<(f32 (uint_to_fp (i32 (low_byte i32:$a)))), (V_CVT_F32_UBYTE0_e64 $a)>;
foreach byte = 1...3 in
  def : Pat<(f32 (uint_to_fp (i32 (low_byte (srl i32:$a, !mul(byte, 8)))))), (E64<"V_CVT_F32_UBYTE" # byte>.Is $a)>;
def : Pat<(f32 (uint_to_fp (srl i32:$a, 24))), (V_CVT_F32_UBYTE3_e64 $a)>;

// SDWA is twice as long, so it is worth while only where it saves an instruction.
class Field<bit mayBeWhole, ValueType type = i32>
  : ComplexPattern<type, 3, !if(!eq(type, i32), "field(", "shortField(") # !cast<int>(mayBeWhole) # ")", !if(mayBeWhole, 0, 1)> {
  let OperandNames = ["*_modifiers", "*", "*_sel"];
  let AlwaysFits = mayBeWhole;
  let Description = !if(mayBeWhole, "", "a byte or a half of a word, with a single use");
}
defvar lone_field = (vector Field<false>:$a);
defvar any_field = (i32 Field<true>:$b);
// The result fills its register, so nothing of the old value need be kept.
defvar whole = (With<"dst_unused"> 0);
let Predicates = [HasFieldSources] in {
  def : Pat<(add lone_field, any_field), (V_ADD_U32_sdwa $a, $b, whole)>;
  def : Pat<(sub lone_field, any_field), (V_SUB_U32_sdwa $a, $b, whole)>;
  def : Pat<(sub any_field, lone_field), (V_SUB_U32_sdwa $b, $a, whole)>;
  foreach pair = [["or", "OR_B32"], ["xor", "XOR_B32"], ["smin", "MIN_I32"], ["smax", "MAX_I32"], ["umin", "MIN_U32"], ["umax", "MAX_U32"]] in
    def : Pat<(!cast<SDNode>(pair[0]) lone_field, any_field), (!cast<Instruction>("V_" # pair[1] # "_sdwa") $a, $b, whole)>;
  def : Pat<(mul (Unsigned<24> lone_field), (Unsigned<24> any_field)), (V_MUL_U32_U24_sdwa $a, $b, whole)>;
  def : Pat<(mul (Signed<24> lone_field), (Signed<24> any_field)), (V_MUL_I32_I24_sdwa $a, $b, whole)>;
  def : Pat<(f32 (sint_to_fp lone_field)), (V_CVT_F32_I32_sdwa $a, whole)>;

  // The low half of these results depends only on the low halves of their sources.
  defvar lone_byte = (vector Field<false, i16>:$a);
  defvar any_byte = (i16 Field<true, i16>:$b);
  def V_ADD_BYTES_16 : Pat<(add lone_byte, any_byte), (V_ADD_U32_sdwa $a, $b, whole)>;
  def V_SUB_BYTES_16 : Pat<(sub lone_byte, any_byte), (V_SUB_U32_sdwa $a, $b, whole)>;
  def V_SUBREV_BYTES_16 : Pat<(sub any_byte, lone_byte), (V_SUB_U32_sdwa $b, $a, whole)>;
  def V_MUL_BYTES_16 : Pat<(mul lone_byte, any_byte), (V_MUL_U32_U24_sdwa $a, $b, whole)>;
}
