// Matrix multiply-adds across a wave: D = A * B + C.

// C and D are in the same file. On gfx942, an f64 instruction has the signs of its sources in blgp's place.
class MAI<bit negates> : VectorFields<"VOP3P"> {
  bit acc;
  bits<3> cbsz;
  bits<4> abid;
  bits<3> blgp;
  bits<3> neg;
  bits<64> Inst = {!if(negates, neg, blgp), src1{9}, src0{9}, src2{8...0}, src1{8...0}, src0{8...0}, 0b110100111, op{6...0},
    acc, abid, cbsz, vdst{7...0}};
}

foreach name = ["cbsz", "abid", "blgp"] in def !toupper(name) : Modifier<"decimal", name>;
def SourceSigns : BitList<"neg", [0, 1, 2]>;
class MAIFormat<bit isF64> : Format<"VALU", !foreach(family, AllFamilies, MAI<!and(isF64, !eq(family, GFX940))>)>;
foreach type = [f64, v4f32, v8i32, v16f32, v32f32] in
  def Addend_#type.Size : Source<type, "va", true, false>;

// The sizes are those of C and D, and of A and B. gfx942 spells the blocks of most in their names.
class MFMA<string mnemonic, int sum, int factor, list<int> opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, MAIFormat<!ge(!find(mnemonic, "f64"), 0)>, (outs RunOf<"VAReg", sum>.Class:$vdst),
             (ins RunOf<"VAReg", factor>.Class:$src0, RunOf<"VAReg", factor>.Class:$src1, !cast<Source>("Addend_" # sum):$src2,
                  CBSZ:$cbsz, ABID:$abid, BLGP:$blgp, SourceSigns:$neg), "$vdst, $src0, $src1, $src2", renames> {
  let Uses = [EXEC];
}

def V_MFMA_F32_16X16X8_XF32 : MFMA<"v_mfma_f32_16x16x8_xf32", 128, 64, [__, __, __, __, 62, __, __]>;
def V_MFMA_F32_32X32X4_XF32 : MFMA<"v_mfma_f32_32x32x4_xf32", 512, 64, [__, __, __, __, 63, __, __]>;
def V_MFMA_F32_32X32X1F32 : MFMA<"v_mfma_f32_32x32x1f32", 1024, 32, [__, __, __, 64, 64, __, __],
  [Since<GFX940, "v_mfma_f32_32x32x1_2b_f32">]>;
def V_MFMA_F32_16X16X1F32 : MFMA<"v_mfma_f32_16x16x1f32", 512, 32, [__, __, __, 65, 65, __, __],
  [Since<GFX940, "v_mfma_f32_16x16x1_4b_f32">]>;
def V_MFMA_F32_4X4X1F32 : MFMA<"v_mfma_f32_4x4x1f32", 128, 32, [__, __, __, 66, 66, __, __],
  [Since<GFX940, "v_mfma_f32_4x4x1_16b_f32">]>;
def V_MFMA_F32_32X32X2F32 : MFMA<"v_mfma_f32_32x32x2f32", 512, 32, [__, __, __, 68, 68, __, __],
  [Since<GFX940, "v_mfma_f32_32x32x2_f32">]>;
def V_MFMA_F32_16X16X4F32 : MFMA<"v_mfma_f32_16x16x4f32", 128, 32, [__, __, __, 69, 69, __, __],
  [Since<GFX940, "v_mfma_f32_16x16x4_f32">]>;
def V_MFMA_F32_32X32X4F16 : MFMA<"v_mfma_f32_32x32x4f16", 1024, 64, [__, __, __, 72, 72, __, __],
  [Since<GFX940, "v_mfma_f32_32x32x4_2b_f16">]>;
def V_MFMA_F32_16X16X4F16 : MFMA<"v_mfma_f32_16x16x4f16", 512, 64, [__, __, __, 73, 73, __, __],
  [Since<GFX940, "v_mfma_f32_16x16x4_4b_f16">]>;
def V_MFMA_F32_4X4X4F16 : MFMA<"v_mfma_f32_4x4x4f16", 128, 64, [__, __, __, 74, 74, __, __],
  [Since<GFX940, "v_mfma_f32_4x4x4_16b_f16">]>;
def V_MFMA_F32_32X32X8F16 : MFMA<"v_mfma_f32_32x32x8f16", 512, 64, [__, __, __, 76, 76, __, __],
  [Since<GFX940, "v_mfma_f32_32x32x8_f16">]>;
def V_MFMA_F32_16X16X16F16 : MFMA<"v_mfma_f32_16x16x16f16", 128, 64, [__, __, __, 77, 77, __, __],
  [Since<GFX940, "v_mfma_f32_16x16x16_f16">]>;
def V_MFMA_I32_32X32X4I8 : MFMA<"v_mfma_i32_32x32x4i8", 1024, 32, [__, __, __, 80, 80, __, __],
  [Since<GFX940, "v_mfma_i32_32x32x4_2b_i8">]>;
def V_MFMA_I32_16X16X4I8 : MFMA<"v_mfma_i32_16x16x4i8", 512, 32, [__, __, __, 81, 81, __, __],
  [Since<GFX940, "v_mfma_i32_16x16x4_4b_i8">]>;
def V_MFMA_I32_4X4X4I8 : MFMA<"v_mfma_i32_4x4x4i8", 128, 32, [__, __, __, 82, 82, __, __],
  [Since<GFX940, "v_mfma_i32_4x4x4_16b_i8">]>;
def V_MFMA_I32_32X32X8I8 : MFMA<"v_mfma_i32_32x32x8i8", 512, 32, [__, __, __, 84, __, __, __]>;
def V_MFMA_I32_16X16X16I8 : MFMA<"v_mfma_i32_16x16x16i8", 128, 32, [__, __, __, 85, __, __, __]>;
def V_MFMA_I32_32X32X16_I8 : MFMA<"v_mfma_i32_32x32x16_i8", 512, 64, [__, __, __, __, 86, __, __]>;
def V_MFMA_I32_16X16X32_I8 : MFMA<"v_mfma_i32_16x16x32_i8", 128, 64, [__, __, __, __, 87, __, __]>;
def V_MFMA_F32_32X32X4BF16_1K : MFMA<"v_mfma_f32_32x32x4bf16_1k", 1024, 64, [__, __, __, 99, 93, __, __],
  [Since<GFX940, "v_mfma_f32_32x32x4_2b_bf16">]>;
def V_MFMA_F32_16X16X4BF16_1K : MFMA<"v_mfma_f32_16x16x4bf16_1k", 512, 64, [__, __, __, 100, 94, __, __],
  [Since<GFX940, "v_mfma_f32_16x16x4_4b_bf16">]>;
def V_MFMA_F32_4X4X4BF16_1K : MFMA<"v_mfma_f32_4x4x4bf16_1k", 128, 64, [__, __, __, 101, 95, __, __],
  [Since<GFX940, "v_mfma_f32_4x4x4_16b_bf16">]>;
def V_MFMA_F32_32X32X8BF16_1K : MFMA<"v_mfma_f32_32x32x8bf16_1k", 512, 64, [__, __, __, 102, 96, __, __],
  [Since<GFX940, "v_mfma_f32_32x32x8_bf16">]>;
def V_MFMA_F32_16X16X16BF16_1K : MFMA<"v_mfma_f32_16x16x16bf16_1k", 128, 64, [__, __, __, 103, 97, __, __],
  [Since<GFX940, "v_mfma_f32_16x16x16_bf16">]>;
def V_MFMA_F32_32X32X2BF16 : MFMA<"v_mfma_f32_32x32x2bf16", 1024, 32, [__, __, __, 104, __, __, __]>;
def V_MFMA_F32_16X16X2BF16 : MFMA<"v_mfma_f32_16x16x2bf16", 512, 32, [__, __, __, 105, __, __, __]>;
def V_MFMA_F32_4X4X2BF16 : MFMA<"v_mfma_f32_4x4x2bf16", 128, 32, [__, __, __, 107, __, __, __]>;
def V_MFMA_F32_32X32X4BF16 : MFMA<"v_mfma_f32_32x32x4bf16", 512, 32, [__, __, __, 108, __, __, __]>;
def V_MFMA_F32_16X16X8BF16 : MFMA<"v_mfma_f32_16x16x8bf16", 128, 32, [__, __, __, 109, __, __, __]>;
def V_MFMA_F64_16X16X4F64 : MFMA<"v_mfma_f64_16x16x4f64", 256, 64, [__, __, __, 110, 110, __, __],
  [Since<GFX940, "v_mfma_f64_16x16x4_f64">]>;
def V_MFMA_F64_4X4X4F64 : MFMA<"v_mfma_f64_4x4x4f64", 64, 64, [__, __, __, 111, 111, __, __],
  [Since<GFX940, "v_mfma_f64_4x4x4_4b_f64">]>;
def V_MFMA_F32_16X16X32_BF8_BF8 : MFMA<"v_mfma_f32_16x16x32_bf8_bf8", 128, 64, [__, __, __, __, 112, __, __]>;
def V_MFMA_F32_16X16X32_BF8_FP8 : MFMA<"v_mfma_f32_16x16x32_bf8_fp8", 128, 64, [__, __, __, __, 113, __, __]>;
def V_MFMA_F32_16X16X32_FP8_BF8 : MFMA<"v_mfma_f32_16x16x32_fp8_bf8", 128, 64, [__, __, __, __, 114, __, __]>;
def V_MFMA_F32_16X16X32_FP8_FP8 : MFMA<"v_mfma_f32_16x16x32_fp8_fp8", 128, 64, [__, __, __, __, 115, __, __]>;
def V_MFMA_F32_32X32X16_BF8_BF8 : MFMA<"v_mfma_f32_32x32x16_bf8_bf8", 512, 64, [__, __, __, __, 116, __, __]>;
def V_MFMA_F32_32X32X16_BF8_FP8 : MFMA<"v_mfma_f32_32x32x16_bf8_fp8", 512, 64, [__, __, __, __, 117, __, __]>;
def V_MFMA_F32_32X32X16_FP8_BF8 : MFMA<"v_mfma_f32_32x32x16_fp8_bf8", 512, 64, [__, __, __, __, 118, __, __]>;
def V_MFMA_F32_32X32X16_FP8_FP8 : MFMA<"v_mfma_f32_32x32x16_fp8_fp8", 512, 64, [__, __, __, __, 119, __, __]>;

// The sizes are those of wave32. For _iu, neg_lo says which factors are signed.
class WMMA<string mnemonic, int factor, dag modifiers, int opcode>
    : Pseudo<mnemonic, [__, __, __, __, __, __, opcode], LongForms_packed.Native, (outs VReg_256:$vdst),
             !con((ins RunOf<"VReg", factor>.Class:$src0, RunOf<"VReg", factor>.Class:$src1, Addend_256:$src2,
                       AllHigh:$op_sel_hi), modifiers), "$vdst, $src0, $src1, $src2"> {
  let Uses = [EXEC];
  let OnlyWave32 = true;
}

defvar Negations = PackedModifiers<3>.Negations;
defvar Signs = (ins NegLo3:$neg_lo, Clamp:$clamp);

def V_WMMA_F32_16X16X16_F16 : WMMA<"v_wmma_f32_16x16x16_f16", 256, Negations, 64>;
def V_WMMA_F32_16X16X16_BF16 : WMMA<"v_wmma_f32_16x16x16_bf16", 256, Negations, 65>;
def V_WMMA_F16_16X16X16_F16 : WMMA<"v_wmma_f16_16x16x16_f16", 256, !con((ins PackedOpSel3:$op_sel), Negations), 66>;
def V_WMMA_BF16_16X16X16_BF16 : WMMA<"v_wmma_bf16_16x16x16_bf16", 256, !con((ins PackedOpSel3:$op_sel), Negations), 67>;
def V_WMMA_I32_16X16X16_IU8 : WMMA<"v_wmma_i32_16x16x16_iu8", 128, Signs, 68>;
def V_WMMA_I32_16X16X16_IU4 : WMMA<"v_wmma_i32_16x16x16_iu4", 64, Signs, 69>;
