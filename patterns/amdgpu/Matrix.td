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
class MAIFormat<bit isF64> : Format<"VALU", MAI<false>, gfx942=MAI<isF64>>;
foreach type = [f64, v4f32, v8i32, v16f32, v32f32] in
  def Addend_#type.Size : Source<type, "va", true, false>;

// How long a product takes follows from its side, and from whether it is of doubles, or one block of a narrow type.
class MatrixKind<string mnemonic, int sum> {
  defvar side = !cond(!ge(!find(mnemonic, "_32x"), 0): 32, !ge(!find(mnemonic, "_16x"), 0): 16, true: 4);
  defvar isOneBlock = !eq(!mul(sum, 2), !mul(side, side));
  defvar isFull = !or(!ge(!find(mnemonic, "2f32"), 0), !ge(!find(mnemonic, "4f32"), 0));
  string Text = "matrix " # side # !cond(!ge(!find(mnemonic, "f64"), 0): " double", !and(isOneBlock, !not(isFull)): " narrow", true: "");
}

// The sizes are those of C and D, and of A and B. gfx942 spells the blocks of most in their names.
class MFMA<string mnemonic, int sum, int factor, Numbers opcodes, list<Since> renames = []>
    : Pseudo<mnemonic, opcodes, MAIFormat<!ge(!find(mnemonic, "f64"), 0)>, (outs RunOf<"VAReg", sum>.Class:$vdst),
             (ins RunOf<"VAReg", factor>.Class:$src0, RunOf<"VAReg", factor>.Class:$src1, !cast<Source>("Addend_" # sum):$src2,
                  CBSZ:$cbsz, ABID:$abid, BLGP:$blgp, SourceSigns:$neg), "$vdst, $src0, $src1, $src2", renames> {
  let Special = MatrixKind<mnemonic, sum>.Text;
  let Uses = [EXEC];
}

def V_MFMA_F32_16X16X8_XF32 : MFMA<"v_mfma_f32_16x16x8_xf32", 128, 64, Opcode<gfx942=62, gfx950=Gone>>;
def V_MFMA_F32_32X32X4_XF32 : MFMA<"v_mfma_f32_32x32x4_xf32", 512, 64, Opcode<gfx942=63, gfx950=Gone>>;
def V_MFMA_F32_32X32X1F32 : MFMA<"v_mfma_f32_32x32x1f32", 1024, 32, Opcode<gfx90a=64>,
  [Since<GFX940, "v_mfma_f32_32x32x1_2b_f32">]>;
def V_MFMA_F32_16X16X1F32 : MFMA<"v_mfma_f32_16x16x1f32", 512, 32, Opcode<gfx90a=65>,
  [Since<GFX940, "v_mfma_f32_16x16x1_4b_f32">]>;
def V_MFMA_F32_4X4X1F32 : MFMA<"v_mfma_f32_4x4x1f32", 128, 32, Opcode<gfx90a=66>,
  [Since<GFX940, "v_mfma_f32_4x4x1_16b_f32">]>;
def V_MFMA_F32_32X32X2F32 : MFMA<"v_mfma_f32_32x32x2f32", 512, 32, Opcode<gfx90a=68>,
  [Since<GFX940, "v_mfma_f32_32x32x2_f32">]>;
def V_MFMA_F32_16X16X4F32 : MFMA<"v_mfma_f32_16x16x4f32", 128, 32, Opcode<gfx90a=69>,
  [Since<GFX940, "v_mfma_f32_16x16x4_f32">]>;
def V_MFMA_F32_32X32X4F16 : MFMA<"v_mfma_f32_32x32x4f16", 1024, 64, Opcode<gfx90a=72>,
  [Since<GFX940, "v_mfma_f32_32x32x4_2b_f16">]>;
def V_MFMA_F32_16X16X4F16 : MFMA<"v_mfma_f32_16x16x4f16", 512, 64, Opcode<gfx90a=73>,
  [Since<GFX940, "v_mfma_f32_16x16x4_4b_f16">]>;
def V_MFMA_F32_4X4X4F16 : MFMA<"v_mfma_f32_4x4x4f16", 128, 64, Opcode<gfx90a=74>,
  [Since<GFX940, "v_mfma_f32_4x4x4_16b_f16">]>;
def V_MFMA_F32_32X32X8F16 : MFMA<"v_mfma_f32_32x32x8f16", 512, 64, Opcode<gfx90a=76>,
  [Since<GFX940, "v_mfma_f32_32x32x8_f16">]>;
def V_MFMA_F32_16X16X16F16 : MFMA<"v_mfma_f32_16x16x16f16", 128, 64, Opcode<gfx90a=77>,
  [Since<GFX940, "v_mfma_f32_16x16x16_f16">]>;
def V_MFMA_I32_32X32X4I8 : MFMA<"v_mfma_i32_32x32x4i8", 1024, 32, Opcode<gfx90a=80>,
  [Since<GFX940, "v_mfma_i32_32x32x4_2b_i8">]>;
def V_MFMA_I32_16X16X4I8 : MFMA<"v_mfma_i32_16x16x4i8", 512, 32, Opcode<gfx90a=81>,
  [Since<GFX940, "v_mfma_i32_16x16x4_4b_i8">]>;
def V_MFMA_I32_4X4X4I8 : MFMA<"v_mfma_i32_4x4x4i8", 128, 32, Opcode<gfx90a=82>, [Since<GFX940, "v_mfma_i32_4x4x4_16b_i8">]>;
def V_MFMA_I32_32X32X8I8 : MFMA<"v_mfma_i32_32x32x8i8", 512, 32, Opcode<gfx90a=84, gfx942=Gone>>;
def V_MFMA_I32_16X16X16I8 : MFMA<"v_mfma_i32_16x16x16i8", 128, 32, Opcode<gfx90a=85, gfx942=Gone>>;
def V_MFMA_I32_32X32X16_I8 : MFMA<"v_mfma_i32_32x32x16_i8", 512, 64, Opcode<gfx942=86>>;
def V_MFMA_I32_16X16X32_I8 : MFMA<"v_mfma_i32_16x16x32_i8", 128, 64, Opcode<gfx942=87>>;
def V_MFMA_F32_32X32X4BF16_1K : MFMA<"v_mfma_f32_32x32x4bf16_1k", 1024, 64, Opcode<gfx90a=99, gfx942=93>,
  [Since<GFX940, "v_mfma_f32_32x32x4_2b_bf16">]>;
def V_MFMA_F32_16X16X4BF16_1K : MFMA<"v_mfma_f32_16x16x4bf16_1k", 512, 64, Opcode<gfx90a=100, gfx942=94>,
  [Since<GFX940, "v_mfma_f32_16x16x4_4b_bf16">]>;
def V_MFMA_F32_4X4X4BF16_1K : MFMA<"v_mfma_f32_4x4x4bf16_1k", 128, 64, Opcode<gfx90a=101, gfx942=95>,
  [Since<GFX940, "v_mfma_f32_4x4x4_16b_bf16">]>;
def V_MFMA_F32_32X32X8BF16_1K : MFMA<"v_mfma_f32_32x32x8bf16_1k", 512, 64, Opcode<gfx90a=102, gfx942=96>,
  [Since<GFX940, "v_mfma_f32_32x32x8_bf16">]>;
def V_MFMA_F32_16X16X16BF16_1K : MFMA<"v_mfma_f32_16x16x16bf16_1k", 128, 64, Opcode<gfx90a=103, gfx942=97>,
  [Since<GFX940, "v_mfma_f32_16x16x16_bf16">]>;
def V_MFMA_F32_32X32X2BF16 : MFMA<"v_mfma_f32_32x32x2bf16", 1024, 32, Opcode<gfx90a=104, gfx942=Gone>>;
def V_MFMA_F32_16X16X2BF16 : MFMA<"v_mfma_f32_16x16x2bf16", 512, 32, Opcode<gfx90a=105, gfx942=Gone>>;
def V_MFMA_F32_4X4X2BF16 : MFMA<"v_mfma_f32_4x4x2bf16", 128, 32, Opcode<gfx90a=107, gfx942=Gone>>;
def V_MFMA_F32_32X32X4BF16 : MFMA<"v_mfma_f32_32x32x4bf16", 512, 32, Opcode<gfx90a=108, gfx942=Gone>>;
def V_MFMA_F32_16X16X8BF16 : MFMA<"v_mfma_f32_16x16x8bf16", 128, 32, Opcode<gfx90a=109, gfx942=Gone>>;
def V_MFMA_F64_16X16X4F64 : MFMA<"v_mfma_f64_16x16x4f64", 256, 64, Opcode<gfx90a=110>,
  [Since<GFX940, "v_mfma_f64_16x16x4_f64">]>;
def V_MFMA_F64_4X4X4F64 : MFMA<"v_mfma_f64_4x4x4f64", 64, 64, Opcode<gfx90a=111>,
  [Since<GFX940, "v_mfma_f64_4x4x4_4b_f64">]>;
def V_MFMA_F32_16X16X32_BF8_BF8 : MFMA<"v_mfma_f32_16x16x32_bf8_bf8", 128, 64, Opcode<gfx942=112>>;
def V_MFMA_F32_16X16X32_BF8_FP8 : MFMA<"v_mfma_f32_16x16x32_bf8_fp8", 128, 64, Opcode<gfx942=113>>;
def V_MFMA_F32_16X16X32_FP8_BF8 : MFMA<"v_mfma_f32_16x16x32_fp8_bf8", 128, 64, Opcode<gfx942=114>>;
def V_MFMA_F32_16X16X32_FP8_FP8 : MFMA<"v_mfma_f32_16x16x32_fp8_fp8", 128, 64, Opcode<gfx942=115>>;
def V_MFMA_F32_32X32X16_BF8_BF8 : MFMA<"v_mfma_f32_32x32x16_bf8_bf8", 512, 64, Opcode<gfx942=116>>;
def V_MFMA_F32_32X32X16_BF8_FP8 : MFMA<"v_mfma_f32_32x32x16_bf8_fp8", 512, 64, Opcode<gfx942=117>>;
def V_MFMA_F32_32X32X16_FP8_BF8 : MFMA<"v_mfma_f32_32x32x16_fp8_bf8", 512, 64, Opcode<gfx942=118>>;
def V_MFMA_F32_32X32X16_FP8_FP8 : MFMA<"v_mfma_f32_32x32x16_fp8_fp8", 512, 64, Opcode<gfx942=119>>;
def V_MFMA_F32_16X16X32_F16 : MFMA<"v_mfma_f32_16x16x32_f16", 128, 128, Opcode<gfx950=84>>;
def V_MFMA_F32_32X32X16_F16 : MFMA<"v_mfma_f32_32x32x16_f16", 512, 128, Opcode<gfx950=85>>;
def V_MFMA_F32_16X16X32_BF16 : MFMA<"v_mfma_f32_16x16x32_bf16", 128, 128, Opcode<gfx950=53>>;
def V_MFMA_F32_32X32X16_BF16 : MFMA<"v_mfma_f32_32x32x16_bf16", 512, 128, Opcode<gfx950=55>>;
def V_MFMA_I32_16X16X64_I8 : MFMA<"v_mfma_i32_16x16x64_i8", 128, 128, Opcode<gfx950=54>>;
def V_MFMA_I32_32X32X32_I8 : MFMA<"v_mfma_i32_32x32x32_i8", 512, 128, Opcode<gfx950=56>>;

// The left factor is sparse, and src2 says where its elements are. The result is the addend too.
class SMFMAC<string shape, int sum, int opcode>
    : Pseudo<"v_smfmac_" # shape, Opcode<gfx942=opcode>, MAIFormat<false>, (outs RunOf<"VAReg", sum>.Class:$vdst),
             (ins VAReg_64:$src0, VAReg_128:$src1, VReg_32:$src2, RunOf<"VAReg", sum>.Class:$old, CBSZ:$cbsz, ABID:$abid),
             "$vdst, $src0, $src1, $src2"> {
  let Constraints = "$old = $vdst";
  let Special = MatrixKind<Mnemonic, sum>.Text;
  let Uses = [EXEC];
}
multiclass SparseShapes<string sum, string type, int depth, int small, int large> {
  foreach side = [16, 32] in {
    defvar shape = sum # "_" # side # "x" # side # "x" # !div(!mul(depth, 16), side) # "_" # type;
    def _#!toupper(shape) : SMFMAC<shape, !div(!mul(side, side), 2), !if(!eq(side, 16), small, large)>;
  }
}
defm V_SMFMAC : SparseShapes<"f32", "f16", 32, 98, 100>;
defm V_SMFMAC : SparseShapes<"f32", "bf16", 32, 102, 104>;
defm V_SMFMAC : SparseShapes<"i32", "i8", 64, 106, 108>;
foreach i = 0...3 in
  defm V_SMFMAC : SparseShapes<"f32", ["bf8_bf8", "bf8_fp8", "fp8_bf8", "fp8_fp8"][i], 64, !add(120, i), !add(124, i)>;

// For _iu, neg_lo says which factors are signed.
class WMMA<string operation, Numbers opcodes, int wave, int sum, int factor, dag modifiers>
    : Pseudo<!tolower(operation), opcodes, LongForms_packed.Native, (outs RunOf<"VReg", sum>.Class:$vdst),
             !con((ins RunOf<"VReg", factor>.Class:$src0, RunOf<"VReg", factor>.Class:$src1, !cast<Source>("Addend_" # sum):$src2,
                       AllHigh:$op_sel_hi), modifiers), "$vdst, $src0, $src1, $src2"> {
  let Operation = operation;
  let Uses = [EXEC];
  let Special = "matrix 16";
  let OnlyWave = wave;
}

// On gfx1100 each row of 16 lanes has all of both factors, and each element of the sum has a register. The size is that of
// a factor's row.
multiclass WholeFactors<int opcode, int row, dag modifiers> {
  def "" : WMMA<NAME, Opcode<gfx11=opcode, gfx12=Gone>, 32, 256, row, modifiers>;
  def _w64 : WMMA<NAME, Opcode<gfx11=opcode, gfx12=Gone>, 64, 128, row, modifiers>;
}

// On gfx1200 the lanes share them out, and halves are packed.
multiclass SplitFactors<int opcode, int row, int element, dag modifiers> {
  def _split : WMMA<NAME, Opcode<gfx12=opcode>, 32, !mul(element, 8), !div(row, 2), modifiers>;
  def _split_w64 : WMMA<NAME, Opcode<gfx12=opcode>, 64, !mul(element, 4), !div(row, 4), modifiers>;
}

defvar Negations = PackedModifiers<3>.Negations;
defvar Signs = (ins NegLo3:$neg_lo, Clamp:$clamp);

multiclass WaveProduct<int opcode, int row, int element, dag modifiers> {
  defm "" : WholeFactors<opcode, row, !con(!if(!eq(element, 16), (ins PackedOpSel3:$op_sel), (ins)), modifiers)>;
  defm "" : SplitFactors<opcode, row, element, modifiers>;
}

defm V_WMMA_F32_16X16X16_F16 : WaveProduct<64, 256, 32, Negations>;
defm V_WMMA_F32_16X16X16_BF16 : WaveProduct<65, 256, 32, Negations>;
defm V_WMMA_F16_16X16X16_F16 : WaveProduct<66, 256, 16, Negations>;
defm V_WMMA_BF16_16X16X16_BF16 : WaveProduct<67, 256, 16, Negations>;
defm V_WMMA_I32_16X16X16_IU8 : WaveProduct<68, 128, 32, Signs>;
defm V_WMMA_I32_16X16X16_IU4 : WaveProduct<69, 64, 32, Signs>;
defvar SmallPairs = ["FP8_FP8", "FP8_BF8", "BF8_FP8", "BF8_BF8"];
foreach i = !range(SmallPairs) in
  defm !strconcat("V_WMMA_F32_16X16X16_", SmallPairs[i]) : SplitFactors<!add(70, i), 128, 32, (ins)>;
defm V_WMMA_I32_16X16X32_IU4 : SplitFactors<74, 128, 32, Signs>;
