// Floats on the scalar unit, and the transcendentals that the vector unit computes for it. A half fills its register's
// low bits, and clears the others.

foreach i = 0...3 in {
  defvar name = ["ceil", "floor", "trunc", "rndne"][i];
  def S_#!toupper(name)#_F32 : SOP1<"s_" # name # "_f32", f32, f32, Opcode<gfx115=!add(96, i)>>;
  def S_#!toupper(name)#_F16 : SOP1<"s_" # name # "_f16", f16, f16, Opcode<gfx115=!add(107, i)>>;
}
def S_CVT_F32_I32 : SOP1<"s_cvt_f32_i32", f32, i32, Opcode<gfx115=100>>;
def S_CVT_F32_U32 : SOP1<"s_cvt_f32_u32", f32, i32, Opcode<gfx115=101>>;
def S_CVT_I32_F32 : SOP1<"s_cvt_i32_f32", i32, f32, Opcode<gfx115=102>>;
def S_CVT_U32_F32 : SOP1<"s_cvt_u32_f32", i32, f32, Opcode<gfx115=103>>;
def S_CVT_F16_F32 : SOP1<"s_cvt_f16_f32", f16, f32, Opcode<gfx115=104>>;
def S_CVT_F32_F16 : SOP1<"s_cvt_f32_f16", f32, f16, Opcode<gfx115=105>>;
def S_CVT_HI_F32_F16 : SOP1<"s_cvt_hi_f32_f16", f32, i32, Opcode<gfx115=106>>;
def S_CVT_PKRTZ_F16_F32 : SOP2<"s_cvt_pk_rtz_f16_f32", i32, f32, f32, Opcode<gfx115=72>>;

// The opcodes are those of the sum, the multiply-add, the minimum and the first comparison.
multiclass ScalarFloats<ValueType type, int sum, int fmac, int minimum, int compare> {
  defvar ending = "_f" # type.Size;
  foreach i = 0...4 in {
    defvar name = ["add", "sub", "min", "max", "mul"][i];
    defvar renames = !if(!or(!eq(i, 2), !eq(i, 3)), [Gfx12<"s_" # name # "_num" # ending>], []<Since>);
    def S_#!toupper(name)#_#NAME : SOP2<"s_" # name # ending, type, type, type, Opcode<gfx115=!add(sum, i)>, renames>;
  }
  def S_FMAC_#NAME : SOP2<"s_fmac" # ending, type, type, type, Opcode<gfx115=fmac>> {
    let InOperandList = (ins ScalarSource<type>.Any:$src0, ScalarSource<type>.Any:$src1, SReg_32:$src2);
    let Constraints = "$src2 = $sdst";
  }
  def S_MINIMUM_#NAME : SOP2<"s_minimum" # ending, type, type, type, Opcode<gfx12=minimum>>;
  def S_MAXIMUM_#NAME : SOP2<"s_maximum" # ending, type, type, type, Opcode<gfx12=!add(minimum, 1)>>;
  defvar conditions = ["lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt", "nle", "neq", "nlt"];
  foreach i = !range(conditions) in
    def S_CMP_#!toupper(conditions[i])#_#NAME : SOPC<"s_cmp_" # conditions[i] # ending, type, type, Opcode<gfx115=!add(compare, i)>>;
}
defm F32 : ScalarFloats<f32, 64, 71, 79, 65>;
defm F16 : ScalarFloats<f16, 73, 78, 81, 81>;

def S_FMAAK_F32 : Pseudo<"s_fmaak_f32", Opcode<gfx115=69>, SOP2Format, (outs SReg_32:$sdst),
  (ins SSrc_f32:$src0, SSrc_f32:$src1, Literal_f32:$imm), "$sdst, $src0, $src1, $imm">;
def S_FMAMK_F32 : Pseudo<"s_fmamk_f32", Opcode<gfx115=70>, SOP2Format, (outs SReg_32:$sdst),
  (ins SSrc_f32:$src0, Literal_f32:$imm, SSrc_f32:$src1), "$sdst, $src0, $imm, $src1">;

foreach i = 0...4 in foreach half = 0...1 in {
  defvar type = [f32, f16][half];
  defvar name = "v_s_" # ["exp", "log", "rcp", "rsq", "sqrt"][i] # "_f" # type.Size;
  def !toupper(name) : Pseudo<name, Opcode<gfx12=!add(640, !mul(i, 2), half)>, LongForms_vector.Native, (outs SLoaded_32:$vdst),
      (ins FloatModifiers:$src0_modifiers, ScalarSource<type>.Any:$src0, Clamp:$clamp, OutputScale:$omod), "$vdst, $src0"> {
    let Suffix = "_e64";
    let Special = "transcendental";
  }
}
