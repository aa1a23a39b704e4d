// Conversions. Legalization builds those that aren't here.

// A narrow load fills the rest of its register with zeros.
def loaded : Such<"isLoad", "a value straight from memory">;

foreach narrow = [i8, i16] in {
  defvar mask = !sub(!shl(1, narrow.Size), 1);
  defvar extend = !cast<Instruction>("S_SEXT_I32_I" # narrow.Size);
  foreach wide = [i16, i32] in if !lt(narrow.Size, wide.Size) then {
    def : Pat<(narrow (trunc wide:$a)), (COPY $a)>;
    def : Pat<(wide (anyext narrow:$a)), (COPY $a)>;
    def : Pat<(wide (zext (loaded narrow:$a))), (COPY $a)>;
    def : ScalarPat<(wide (zext narrow:$a)), (S_AND_B32 $a, mask)>;
    def : ScalarPat<(wide (sext narrow:$a)), (extend $a)>;
    def : Pat<(wide (zext narrow:$a)), (V_AND_B32_e64 mask, $a)>;
    def : Pat<(wide (sext narrow:$a)), (V_BFE_I32_e64 $a, 0, narrow.Size)>;
  }
  def : Pat<(i32 (zext (narrow (trunc (fusible (srl i32:$a, i32:$start)))))), (V_BFE_U32_e64 $a, $start, narrow.Size)>;
  def : Pat<(narrow (trunc i64:$a)), (LO $a)>;
  def ANYEXT_#narrow : Pat<(i64 (anyext narrow:$a)), (PAIR $a, 0)>;
  def S_ZEXT_#narrow : ScalarPat<(i64 (zext narrow:$a)), (PAIR (S_AND_B32 $a, mask), 0)>;
  def V_ZEXT_#narrow : Pat<(i64 (zext narrow:$a)), (PAIR (V_AND_B32_e64 mask, $a), 0)>;
  def S_SEXT_#narrow : ScalarRule<(i64 (sext narrow:$a)), [(set $low, (extend $a)), (PAIR $low, (S_ASHR_I32 $low, 31))]>;
  def V_SEXT_#narrow : Pattern<(i64 (sext narrow:$a)), [
    (set $low, (V_BFE_I32_e64 $a, 0, narrow.Size)),
    (PAIR $low, (V_ASHRREV_I32_e64 31, $low))]>;
}

def : Pat<(i32 (trunc i64:$a)), (LO $a)>;

foreach extend = [zext, sext] in def V_#!toupper(extend # "")#_MASKED
  : Pat<(i32 (extend (i8 (trunc (fusible (and i16:$a, Below<i16, 128>:$mask)))))), (V_AND_B32_e64 (Truncate<32> $mask), $a)>;

def ZEXT_i32 : Pat<(i64 (zext_or_anyext i32:$a)), (PAIR $a, 0)>;
def S_SEXT_i32 : ScalarPat<(i64 (sext i32:$a)), (PAIR $a, (S_ASHR_I32 $a, 31))>;
def V_SEXT_i32 : Pat<(i64 (sext i32:$a)), (PAIR $a, (V_ASHRREV_I32_e64 31, $a))>;

foreach from = Words # Pairs in foreach to = Words # Pairs in
  if !and(!ne(from, to), !eq(from.Size, to.Size)) then def : Pat<(to (bitconvert from:$a)), (COPY $a)>;

foreach other = [f16, f64] in {
  defvar widens = !eq(other, f64);
  def : Pat<(other (!if(widens, fpextend, fpround) Modified<f32>:$a)), (E64<"V_CVT_F" # other.Size # "_F32">.Is $a)>;
  def : Pat<(f32 (!if(widens, fpround, fpextend) Modified<other>:$a)), (E64<"V_CVT_F32_F" # other.Size>.Is $a)>;
}

let Predicates = [HasBfloatRounding] in {
  def : Pat<(bf16 (fpround Modified<f32>:$a)), (V_CVT_PK_BF16_F32_e64 $a, 0)>;
  def V_CVT_PK_BF16_both : Pat<(v2bf16 (build_vector2 (bf16 (fpround Modified<f32>:$a)), (bf16 (fpround Modified<f32>:$b)))),
                               (V_CVT_PK_BF16_F32_e64 $a, $b)>;
}
def V_CVT_PK_F16_both : Pat<(v2f16 (build_vector2 (f16 (fpround Modified<f32>:$a)), (f16 (fpround Modified<f32>:$b)))),
                            (V_CVT_PK_F16_F32_e64 $a, $b)>, Requires<[HasPairRounding, KeepsOthers]>;

def : Pat<(f16 (sint_to_fp i16:$a)), (V_CVT_F16_I16_e64 $a)>;
def : Pat<(f16 (uint_to_fp i16:$a)), (V_CVT_F16_U16_e64 $a)>;
def : Pat<(f16 (fpround (f32 (sint_to_fp (Signed<16> i32:$a))))), (V_CVT_F16_I16_e64 $a)>;
def : Pat<(f16 (fpround (f32 (uint_to_fp (Unsigned<16> i32:$a))))), (V_CVT_F16_U16_e64 $a)>;

// A conversion to an integer saturates, and gives 0 for a NaN.
foreach type = [f32, f64] in foreach sign = ["s", "u"] in {
  defvar integer = !if(!eq(sign, "s"), "I32", "U32");
  def : Pat<(type (!cast<SDNode>(sign # "int_to_fp") i32:$a)), (E64<"V_CVT_F" # type.Size # "_" # integer>.Is $a)>;
  foreach ending = ["", "_sat"] in
    def : Pat<(i32 (!cast<SDNode>("fp_to_" # sign # "int" # ending) Modified<type>:$a)),
              (E64<"V_CVT_" # integer # "_F" # type.Size>.Is $a)>;
}
