// Bytes and halves of a word, read in place.

def byte_start : SDNodeXForm<imm, "byteField">;
def ShortShift : Below<i32, 25>;
def : ScalarPat<(i32 (sext (i8 (trunc (srl i32:$a, ShortShift:$n))))), (S_BFE_I32 $a, (byte_start $n))>;
def : ScalarPat<(i32 (zext (i8 (trunc (srl i32:$a, ShortShift:$n))))), (S_BFE_U32 $a, (byte_start $n))>;
def : Pat<(i32 (sext (i8 (trunc (fusible (srl i32:$a, ShortShift:$n)))))), (V_BFE_I32_e64 $a, $n, 8)>;
def : Pat<(i32 (sext (i16 (trunc (srl i32:$a, 16))))), (V_ASHRREV_I32_e64 16, $a)>;

def low_byte : PatFrags<(ops node:$a), [(and node:$a, 255), (zext (i8 (trunc node:$a)))]>;
def : Pat<(f32 (uint_to_fp (i32 (low_byte i32:$a)))), (V_CVT_F32_UBYTE0_e64 $a)>;
foreach byte = 1...3 in
  def : Pat<(f32 (uint_to_fp (i32 (low_byte (srl i32:$a, !mul(byte, 8)))))), (E64<"V_CVT_F32_UBYTE" # byte>.Is $a)>;
def : Pat<(f32 (uint_to_fp (srl i32:$a, 24))), (V_CVT_F32_UBYTE3_e64 $a)>;

// SDWA is twice as long, so it is worth while only where it saves an instruction.
class Field<bit mayBeWhole> : ComplexPattern<i32, 3, "field(" # !cast<int>(mayBeWhole) # ")", !if(mayBeWhole, 0, 1)> {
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
}
