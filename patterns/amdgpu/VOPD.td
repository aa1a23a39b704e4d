// Dual issue, from gfx1100 on in wave32: "v_dual_a ... :: v_dual_b ...". Each operation is a pseudo for the first place (_X),
// if it may stand there, and one for the second (_Y).

def FirstHalf : Format<"VALU", NoEncoding, gfx11=VOPDX>;
def SecondHalf : Format<"VALU", NoEncoding, gfx11=VOPDY>;

multiclass Dual<string mnemonic, int opcode, ValueType type, dag inputs, string operands> {
  defvar opcodes = Opcode<gfx11=opcode>;
  let Operation = NAME, ResultType = type, OnlyWave = 32 in {
    if !lt(opcode, 16) then
      def _X : Pseudo<mnemonic, opcodes, FirstHalf, (outs VReg_32:$vdst), inputs, operands> { let Variant = "X"; }
    def _Y : Pseudo<mnemonic, opcodes, SecondHalf, (outs VReg_32:$vdst), inputs, operands> { let Variant = "Y"; }
  }
}

multiclass DualOf<string mnemonic, int opcode, Shape shape> {
  defvar operands = VectorOperands<shape, false, ["VSrc", "VOnly"], "none">;
  let Constraints = operands.Tie, Uses = operands.Uses in
    defm "" : Dual<mnemonic, opcode, shape.Result, operands.Inputs, !subst(", vcc", "", operands.Text)>;
}

let Special = "commutative" in defm V_DUAL_FMAC_F32 : DualOf<"v_dual_fmac_f32", 0, Accumulating<f32, [f32, f32]>>;
let Uses = [EXEC] in {
  defm V_DUAL_FMAAK_F32 : Dual<"v_dual_fmaak_f32", 1, f32, WithConstant<f32, false>.Inputs, WithConstant<f32, false>.Text>;
  defm V_DUAL_FMAMK_F32 : Dual<"v_dual_fmamk_f32", 2, f32, WithConstant<f32, true>.Inputs, WithConstant<f32, true>.Text>;
}
let Special = "commutative" in defm V_DUAL_MUL_F32 : DualOf<"v_dual_mul_f32", 3, F32_2>;
let Special = "commutative" in defm V_DUAL_ADD_F32 : DualOf<"v_dual_add_f32", 4, F32_2>;
defm V_DUAL_SUB_F32 : DualOf<"v_dual_sub_f32", 5, F32_2>;
defm V_DUAL_SUBREV_F32 : DualOf<"v_dual_subrev_f32", 6, F32_2>;
defm V_DUAL_MUL_LEGACY_F32 : DualOf<"v_dual_mul_dx9_zero_f32", 7, F32_2>;
defm V_DUAL_MOV_B32 : DualOf<"v_dual_mov_b32", 8, I32_1>;
defm V_DUAL_CNDMASK_B32 : DualOf<"v_dual_cndmask_b32", 9, Selecting>;
let Renames = [Gfx12<"v_dual_max_num_f32">] in defm V_DUAL_MAX_F32 : DualOf<"v_dual_max_f32", 10, F32_2>;
let Renames = [Gfx12<"v_dual_min_num_f32">] in defm V_DUAL_MIN_F32 : DualOf<"v_dual_min_f32", 11, F32_2>;
defm V_DUAL_DOT2C_F32_F16 : DualOf<"v_dual_dot2acc_f32_f16", 12, Accumulating<f32, [v2f16, v2f16]>>;
let Special = "commutative" in defm V_DUAL_ADD_U32 : DualOf<"v_dual_add_nc_u32", 16, I32_2>;
defm V_DUAL_LSHLREV_B32 : DualOf<"v_dual_lshlrev_b32", 17, I32_2>;
let Special = "commutative" in defm V_DUAL_AND_B32 : DualOf<"v_dual_and_b32", 18, I32_2>;
