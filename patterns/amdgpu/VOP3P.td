// Packed and mixed-precision operations.

multiclass PackedForms<string mnemonic, Shape shape, LongForms formats, string sourceModifiers, dag modifiers,
                       Numbers opcodes, bit hasDpp, list<Since> renames = []> {
  defvar lanes = VectorOperands<shape, true, LaneSources, sourceModifiers, true>;
  def "" : VectorPseudo<NAME, mnemonic, opcodes,
    Form<"", "_e64", formats.Native, VectorOperands<shape, true, AnySources, sourceModifiers>, modifiers>, renames>;
  if hasDpp then {
    def _dpp : VectorPseudo<NAME, mnemonic, opcodes,
      Form<"e64_dpp", "_e64_dpp", formats.Dpp, lanes, !con(modifiers, DppModifiers<shape>.Inputs)>, []>;
    def _dpp8 : VectorPseudo<NAME, mnemonic, opcodes,
      Form<"e64_dpp8", "_e64_dpp", formats.Dpp8, lanes, !con(modifiers, Dpp8Modifiers)>, []>;
  }
}

// op_sel picks the half of each source that feeds the result's low half, and op_sel_hi the one that feeds its high half.
class PackedModifiers<int count> {
  dag Selects = (ins !cast<Modifier>("PackedOpSel" # count):$op_sel, !cast<Modifier>("OpSelHi" # count):$op_sel_hi);
  dag Negations = (ins !cast<Modifier>("NegLo" # count):$neg_lo, !cast<Modifier>("NegHi" # count):$neg_hi);
}

def DotOpSel : BitList<"op_sel", [0, 1, 2]> { let Spelling = Keyword<"op_sel", gfx942="">; }
def DotOpSelHi : BitList<"op_sel_hi", [0, 1, 2], 0b111> { let Spelling = Keyword<"op_sel_hi", gfx942="">; }

multiclass VOP3P<string mnemonic, Shape shape, Numbers opcodes, list<Since> renames = [], bit hasDpp = false> {
  defvar modifiers = PackedModifiers<!size(shape.Sources)>;
  defvar isDot = !ne(shape.Result, shape.Sources[0]);
  defvar selects = !if(isDot, (ins DotOpSel:$op_sel, DotOpSelHi:$op_sel_hi), modifiers.Selects);
  defm "" : PackedForms<mnemonic, shape, LongForms_packed, "none",
    !con(selects, !if(shape.Floats[0], modifiers.Negations, (ins)), (ins Clamp:$clamp)), opcodes, hasDpp, renames>;
}

foreach type = [v2i16, v2f16, v2f32] in
  foreach count = 2...3 in def !toupper(!cast<string>(type)) # "_" # count : Shape<type, !listsplat(type, count)>;

defm V_PK_ADD_I16 : VOP3P<"v_pk_add_i16", V2I16_2, Opcode<gfx9=2>>;
defm V_PK_ADD_U16 : VOP3P<"v_pk_add_u16", V2I16_2, Opcode<gfx9=10>>;
defm V_PK_SUB_I16 : VOP3P<"v_pk_sub_i16", V2I16_2, Opcode<gfx9=3>>;
defm V_PK_SUB_U16 : VOP3P<"v_pk_sub_u16", V2I16_2, Opcode<gfx9=11>>;
defm V_PK_MUL_LO_U16 : VOP3P<"v_pk_mul_lo_u16", V2I16_2, Opcode<gfx9=1>>;
defm V_PK_LSHLREV_B16 : VOP3P<"v_pk_lshlrev_b16", V2I16_2, Opcode<gfx9=4>>;
defm V_PK_LSHRREV_B16 : VOP3P<"v_pk_lshrrev_b16", V2I16_2, Opcode<gfx9=5>>;
defm V_PK_ASHRREV_I16 : VOP3P<"v_pk_ashrrev_i16", V2I16_2, Opcode<gfx9=6>>;
defm V_PK_MIN_I16 : VOP3P<"v_pk_min_i16", V2I16_2, Opcode<gfx9=8>>;
defm V_PK_MIN_U16 : VOP3P<"v_pk_min_u16", V2I16_2, Opcode<gfx9=13>>;
defm V_PK_MAX_I16 : VOP3P<"v_pk_max_i16", V2I16_2, Opcode<gfx9=7>>;
defm V_PK_MAX_U16 : VOP3P<"v_pk_max_u16", V2I16_2, Opcode<gfx9=12>>;
defm V_PK_MAD_I16 : VOP3P<"v_pk_mad_i16", V2I16_3, Opcode<gfx9=0>>;
defm V_PK_MAD_U16 : VOP3P<"v_pk_mad_u16", V2I16_3, Opcode<gfx9=9>>;

defm V_PK_ADD_F16 : VOP3P<"v_pk_add_f16", V2F16_2, Opcode<gfx9=15>>;
defm V_PK_MUL_F16 : VOP3P<"v_pk_mul_f16", V2F16_2, Opcode<gfx9=16>>;
defm V_PK_MIN_F16 : VOP3P<"v_pk_min_f16", V2F16_2, Opcode<gfx9=17, gfx12=27>, [Gfx12<"v_pk_min_num_f16">]>;
defm V_PK_MAX_F16 : VOP3P<"v_pk_max_f16", V2F16_2, Opcode<gfx9=18, gfx12=28>, [Gfx12<"v_pk_max_num_f16">]>;
defm V_PK_FMA_F16 : VOP3P<"v_pk_fma_f16", V2F16_3, Opcode<gfx9=14>>;
defm V_PK_MINIMUM_F16 : VOP3P<"v_pk_minimum_f16", V2F16_2, Opcode<gfx12=29>>;
defm V_PK_MAXIMUM_F16 : VOP3P<"v_pk_maximum_f16", V2F16_2, Opcode<gfx12=30>>;
defm V_PK_MINIMUM3_F16 : VOP3P<"v_pk_minimum3_f16", V2F16_3, Opcode<gfx950=27>>;
defm V_PK_MAXIMUM3_F16 : VOP3P<"v_pk_maximum3_f16", V2F16_3, Opcode<gfx950=28>>;

defm V_PK_ADD_F32 : VOP3P<"v_pk_add_f32", V2F32_2, Opcode<gfx90a=50>>;
defm V_PK_MUL_F32 : VOP3P<"v_pk_mul_f32", V2F32_2, Opcode<gfx90a=49>>;
defm V_PK_MOV_B32 : VOP3P<"v_pk_mov_b32", V2F32_2, Opcode<gfx90a=51>>;
defm V_PK_FMA_F32 : VOP3P<"v_pk_fma_f32", V2F32_3, Opcode<gfx90a=48>>;

defm V_DOT2_F32_F16 : VOP3P<"v_dot2_f32_f16", Shape<f32, [v2f16, v2f16, f32]>, Opcode<gfx908=35, gfx10=19>, hasDpp=true>;
defm V_DOT2_I32_I16 : VOP3P<"v_dot2_i32_i16", Shape<i32, [v2i16, v2i16, i32]>, Opcode<gfx908=38, gfx10=20, gfx11=Gone>>;
defm V_DOT2_U32_U16 : VOP3P<"v_dot2_u32_u16", Shape<i32, [v2i16, v2i16, i32]>, Opcode<gfx908=39, gfx10=21, gfx11=Gone>>;

// Dot products of bytes and nibbles have no halves to choose. For _iu, neg_lo says which sources are signed.
def AllHigh : Fixed<0b111>;

multiclass Dot<string mnemonic, dag signs, Numbers opcodes>
    : PackedForms<mnemonic, I32_3, LongForms_packed, "none", !con((ins AllHigh:$op_sel_hi), signs, (ins Clamp:$clamp)),
                  opcodes, false>;

defm V_DOT4_I32_I8 : Dot<"v_dot4_i32_i8", (ins), Opcode<gfx908=40, gfx10=22, gfx11=Gone>>;
defm V_DOT4_U32_U8 : Dot<"v_dot4_u32_u8", (ins), Opcode<gfx908=41, gfx10=23>>;
defm V_DOT8_I32_I4 : Dot<"v_dot8_i32_i4", (ins), Opcode<gfx908=42, gfx10=24, gfx11=Gone>>;
defm V_DOT8_U32_U4 : Dot<"v_dot8_u32_u4", (ins), Opcode<gfx908=43, gfx10=25>>;
defm V_DOT4_I32_IU8 : Dot<"v_dot4_i32_iu8", (ins NegLo3:$neg_lo), Opcode<gfx11=22>>;
defm V_DOT8_I32_IU4 : Dot<"v_dot8_i32_iu4", (ins NegLo3:$neg_lo), Opcode<gfx11=24>>;

// Each source is an f32, or with op_sel_hi the f16 half that op_sel picks. mixlo and mixhi write one half and keep the other.
multiclass Mix<string mnemonic, Numbers opcodes>
    : PackedForms<mnemonic, Shape<f32, [f16, f16, f16]>, LongForms_mixed, "float",
                  (ins PackedOpSel3:$op_sel, MixOpSelHi:$op_sel_hi, Clamp:$clamp), opcodes, true>;

defm V_MAD_MIX_F32 : Mix<"v_mad_mix_f32", Opcode<gfx9=32, gfx908=Gone, gfx10=Gone>>;
defm V_MAD_MIXLO_F16 : Mix<"v_mad_mixlo_f16", Opcode<gfx9=33, gfx908=Gone, gfx10=Gone>>;
let Special = "high half" in defm V_MAD_MIXHI_F16 : Mix<"v_mad_mixhi_f16", Opcode<gfx9=34, gfx908=Gone, gfx10=Gone>>;
defm V_FMA_MIX_F32 : Mix<"v_fma_mix_f32", Opcode<gfx908=32, gfx10=32>>;
defm V_FMA_MIXLO_F16 : Mix<"v_fma_mixlo_f16", Opcode<gfx908=33, gfx10=33>>;
let Special = "high half" in defm V_FMA_MIXHI_F16 : Mix<"v_fma_mixhi_f16", Opcode<gfx908=34, gfx10=34>>;

class AccumulatorMove<string mnemonic, RegisterClass to, DAGOperand from, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, LongForms_packed.Native, (outs to:$vdst), (ins from:$src0, AllHigh:$op_sel_hi), "$vdst, $src0"> {
  let Uses = [EXEC];
}

def V_ACCVGPR_READ_B32 : AccumulatorMove<"v_accvgpr_read_b32", VReg_32, AReg_32, Opcode<gfx90a=88>>;
def V_ACCVGPR_WRITE_B32 : AccumulatorMove<"v_accvgpr_write_b32", AReg_32, VSrc_i32, Opcode<gfx90a=89>>;
