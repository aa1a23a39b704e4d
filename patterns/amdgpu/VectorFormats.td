// The encodings of vector ALU instructions. SDWA and DPP put a marker in src0's place, and the source in one more word.

class VectorFields<string name> : Encoding<name> {
  bits<10> op;
  bits<11> vdst;
  bits<8> sdst;
  bits<11> src0;
  bits<11> src1;
  bits<11> src2;
  bits<3> src0_modifiers;
  bits<3> src1_modifiers;
  bits<3> src2_modifiers;
  bit clamp;
  bits<2> omod;
  bits<4> op_sel;
}

// The first word of VOP1, VOP2 or VOPC, above src0.
class ShortWord<string name> : VectorFields<name> {
  bits<23> Upper = !cond(
    !eq(name, "VOP1"): {0b0111111, vdst{7...0}, op{7...0}},
    !eq(name, "VOP2"): {0, op{5...0}, vdst{7...0}, src1{7...0}},
    !eq(name, "VOPC"): {0b0111110, op{7...0}, src1{7...0}});
  let HalfSelect = "top bit";
}

class Short<string name> : ShortWord<name> {
  bits<32> Inst = {Upper, src0{8...0}};
  let TakesLiteral = true;
}

// From gfx900 on, a source may be scalar, a result scaled, and a comparison's result sent to any register.
class SDWA<string name, bit gfx9, bit anyMask = false> : ShortWord<name> {
  bits<3> dst_sel;
  bits<2> dst_unused;
  bits<3> src0_sel;
  bits<3> src1_sel;
  bits<64> Inst;
  let Inst{39...0} = {src0{7...0}, Upper, 0b011111001};
  let Inst{47...40} = !cond(
    !not(gfx9): {0b00, clamp, dst_unused, dst_sel},
    !ne(name, "VOPC"): {omod, clamp, dst_unused, dst_sel},
    true: {anyMask, sdst{6...0}});
  let Inst{53...48} = {src0_modifiers{1...0}, src0_modifiers{2}, src0_sel};
  let Inst{61...56} = {src1_modifiers{1...0}, src1_modifiers{2}, src1_sel};
  let Inst{55} = !if(gfx9, src0{10}, 0);
  let Inst{63} = !if(gfx9, src1{10}, 0);
}

class LaneFields {
  bits<9> dpp_ctrl;
  bits<4> row_mask;
  bits<4> bank_mask;
  bit bound_ctrl;
  bit fi;
  bits<24> dpp8;
}

class DPP<string name, bit rdna> : ShortWord<name>, LaneFields {
  bits<64> Inst = {row_mask, bank_mask, src1_modifiers{1...0}, src0_modifiers{1...0}, bound_ctrl, !if(rdna, fi, 0), 0,
    dpp_ctrl, src0{7...0}, Upper, 0b011111010};
}

// The marker is 0xe9, or 0xea with fi.
class Dpp8Fields : LaneFields {
  bits<2> dpp8_fi;
  bits<9> Marker = {0b0111010, dpp8_fi};
}

class DPP8<string name> : ShortWord<name>, Dpp8Fields {
  bits<64> Inst = {dpp8, src0{7...0}, Upper, Marker};
}

// A 64-bit form, by what its bits 14 to 0 hold:
//   "vector"   a VGPR, abs and op_sel          "mask"     a scalar register, abs and op_sel
//   "carry"    a VGPR and a scalar (VOP3b)     "exec"     nothing but EXEC's number, abs and op_sel
//   "packed"   VOP3P                           "mixed"    VOP3P, whose neg_lo and neg_hi are written as -x and |x|
class LongWords<string layout, int generation, bit hasOpSel>
    : VectorFields<!if(!or(!eq(layout, "packed"), !eq(layout, "mixed")), "VOP3P", "VOP3")> {
  bits<3> op_sel_hi;
  bits<3> neg_lo;
  bits<3> neg_hi;
  defvar isPacked = !eq(layout, "packed");
  defvar isVOP3P = !or(isPacked, !eq(layout, "mixed"));
  defvar neg = {src2_modifiers{0}, src1_modifiers{0}, src0_modifiers{0}};
  defvar abs = {src2_modifiers{1}, src1_modifiers{1}, src0_modifiers{1}};

  bits<3> Abs = !if(isPacked, neg_hi, abs);
  bits<4> OpSel = !if(hasOpSel, op_sel, 0b0000);
  bits<32> First;
  let First{7...0} = !cond(!eq(layout, "mask"): sdst, !eq(layout, "exec"): 0b01111110, true: vdst{7...0});
  let First{15...8} = !cond(
    !eq(layout, "carry"): {!if(!eq(generation, 6), 0, clamp), sdst{6...0}},
    isVOP3P: {clamp, op_sel_hi{2}, op_sel{2...0}, Abs},
    !eq(generation, 6): {0b0000, clamp, abs},
    true: {clamp, OpSel, abs});
  let First{31...16} = !cond(
    isVOP3P: !if(!lt(generation, 10), {0b110100111, op{6...0}}, {0b110011000, op{6...0}}),
    !eq(generation, 6): {0b110100, op{8...0}, 0},
    true: {0b11010, !ge(generation, 10), op});
  // The second word, above src0.
  bits<23> Upper;
  let Upper{17...0} = {src2{8...0}, src1{8...0}};
  let Upper{19...18} = !if(isVOP3P, op_sel_hi{1...0}, omod);
  let Upper{22...20} = !if(isPacked, neg_lo, neg);
  let HalfSelect = !if(isVOP3P, "", "op_sel");
}

class Long<string layout, int generation, bit hasOpSel = false> : LongWords<layout, generation, hasOpSel> {
  bits<64> Inst = {Upper, src0{8...0}, First};
  let TakesLiteral = !ge(generation, 10);
}

class LongDPP<string layout> : LongWords<layout, 11, true>, LaneFields {
  bits<96> Inst = {row_mask, bank_mask, 0b0000, bound_ctrl, fi, 0, dpp_ctrl, src0{7...0}, Upper, 0b011111010, First};
}

class LongDPP8<string layout> : LongWords<layout, 11, true>, Dpp8Fields {
  bits<96> Inst = {dpp8, src0{7...0}, Upper, Marker, First};
}

// The forms of the instructions that have a 32-bit encoding.
class ShortForms<string name, Numbers promotion> {
  Format E32 = Format<"VALU", Short<name>>;
  Format Sdwa = Format<"VALU", NoEncoding, gfx8=SDWA<name, false>, gfx9=SDWA<name, true>, gfx11=NoEncoding>;
  Format Dpp = Format<"VALU", NoEncoding, gfx8=DPP<name, false>, gfx10=DPP<name, true>>;
  Format Dpp8 = Format<"VALU", NoEncoding, gfx10=DPP8<name>>;
  // What the 64-bit form adds to the opcode, by family.
  list<int> Promotion = promotion.ByFamily;
}

def VOP1Forms : ShortForms<"VOP1", Opcode<0x180, gfx8=0x140, gfx10=0x180>>;
def VOP2Forms : ShortForms<"VOP2", Opcode<0x100>>;
def VOPCForms : ShortForms<"VOPC", Opcode<0>> {
  let Dpp = Format<"VALU", NoEncoding, gfx11=DPP<"VOPC", true>>;
  let Dpp8 = Format<"VALU", NoEncoding, gfx11=DPP8<"VOPC">>;
}
def AnyMaskSDWA : Format<"VALU", NoEncoding, gfx9=SDWA<"VOPC", true, true>, gfx11=NoEncoding>;

class LongForms<string layout> {
  // They differ in who first takes op_sel: an operation with no 32-bit form, one that has lost it, and one that has it.
  Format Native = Format<"VALU", Long<layout, 6>, gfx8=Long<layout, 8>, gfx9=Long<layout, 9, true>, gfx10=Long<layout, 10, true>>;
  Format Widened = Format<"VALU", Long<layout, 6>, gfx8=Long<layout, 8>, gfx10=Long<layout, 10, true>>;
  Format Promoted = Format<"VALU", Long<layout, 6>, gfx8=Long<layout, 8>, gfx10=Long<layout, 10>, gfx11=Long<layout, 11, true>>;
  Format Dpp = Format<"VALU", NoEncoding, gfx11=LongDPP<layout>>;
  Format Dpp8 = Format<"VALU", NoEncoding, gfx11=LongDPP8<layout>>;
}

foreach layout = ["vector", "carry", "mask", "exec", "packed", "mixed"] in def LongForms_#layout : LongForms<layout>;

// VOPD: two instructions in one. Each half sets its own bits. The second result's lowest bit is not stored, since it
// must differ from the first's.
class DualHalf<string name> : VectorFields<name> {
  bits<64> Inst;
  let Inst{31...26} = 0b110010;
  let TakesLiteral = true;
}

def VOPDX : DualHalf<"VOPDX"> {
  let Inst{16...0} = {src1{7...0}, src0{8...0}};
  let Inst{25...22} = op{3...0};
  let Inst{63...56} = vdst{7...0};
}

def VOPDY : DualHalf<"VOPDY"> {
  let Inst{21...17} = op{4...0};
  let Inst{55...32} = {vdst{7...1}, src1{7...0}, src0{8...0}};
}
