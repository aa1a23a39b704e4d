// The encodings of scalar instructions.

class ScalarEncoding<string name> : Encoding<name> {
  bits<32> Inst;
  bits<8> op;
  bits<7> sdst;
  bits<8> src0;
  bits<8> src1;
  bits<16> simm16;
}

let TakesLiteral = true in {
  def SOP1Encoding : ScalarEncoding<"SOP1"> { let Inst = {0b101111101, sdst, op, src0}; }
  def SOP2Encoding : ScalarEncoding<"SOP2"> { let Inst = {0b10, op{6...0}, sdst, src1, src0}; }
  def SOPCEncoding : ScalarEncoding<"SOPC"> { let Inst = {0b101111110, op{6...0}, src1, src0}; }
  def SOPKEncoding : ScalarEncoding<"SOPK"> { let Inst = {0b1011, op{4...0}, sdst, simm16}; }
}
// The register is read, not written.
def SOPKReadEncoding : ScalarEncoding<"SOPK"> { let Inst = {0b1011, op{4...0}, src0{6...0}, simm16}; }
def SOPPEncoding : ScalarEncoding<"SOPP"> { let Inst = {0b101111111, op{6...0}, simm16}; }

foreach name = ["SOP1", "SOP2", "SOPC", "SOPK", "SOPKRead", "SOPP"] in
  def name#Format : Format<"SALU", !cast<Encoding>(name # "Encoding")>;

// Scalar memory. An address adds an immediate, a register, or from gfx900 on both, to its base.

class ScalarMemoryFields<string name> : Encoding<name> {
  bits<8> op;
  bits<7> sdata;
  bits<7> sbase;
  bits<7> soffset;
  bits<21> offset;
  bit glc;
  bit dlc;
}

// The offset counts dwords.
class SMRD<bit immediate> : ScalarMemoryFields<"SMRD"> {
  bits<32> Inst;
  let Inst{31...8} = {0b11000, op{4...0}, sdata, sbase{6...1}, immediate};
  let Inst{7...0} = !if(immediate, offset{7...0}, {0, soffset});
}

class SMEM<bits<6> prefix, bit signed> : ScalarMemoryFields<"SMEM"> {
  bits<64> Inst;
  let Inst{12...0} = {sdata, sbase{6...1}};
  let Inst{31...18} = {prefix, op};
  let SignedFields = !if(signed, ["offset"], []);
}

class SMEM_VI<bit immediate, bit register, bit signed> : SMEM<0b110000, signed> {
  let Inst{14} = !and(immediate, register);
  let Inst{17...16} = {immediate, glc};
  let Inst{51...32} = !if(immediate, offset{19...0}, {0b0000000000000, soffset});
  let Inst{52} = !if(!and(immediate, signed), offset{20}, 0);
  let Inst{63...57} = !if(!and(immediate, register), soffset, 0b0000000);
}

class SMEM_RDNA<bit gfx11, bit immediate, bit register, bit signed> : SMEM<0b111101, signed> {
  let Inst{16...13} = !if(gfx11, {0b00, glc, dlc}, {glc, 0, dlc, 0});
  let Inst{51...32} = offset{19...0};
  let Inst{52} = !if(signed, offset{20}, 0);
  let Inst{63...57} = !if(!and(immediate, !not(register)), !if(gfx11, 0b1111100, 0b1111101), soffset);
}

class SMEM_GFX12<bit immediate, bit register, bit signed> : Encoding<"SMEM"> {
  bits<6> op;
  bits<7> sdata;
  bits<7> sbase;
  bits<7> soffset;
  bits<24> offset;
  bits<2> th;
  bits<2> scope;
  bits<64> Inst = {!if(!and(immediate, !not(register)), 0b1111100, soffset), 0, !if(signed, offset{23}, 0), offset{22...0},
    0b1111010, th, scope, 0b00, op, sdata, sbase{6...1}};
  let SignedFields = !if(signed, ["offset"], []);
}

class SMEMFormat<bit immediate, bit register, bit signed> : Format<"SMEM",
  !if(!and(immediate, register), NoEncoding, SMRD<immediate>),
  gfx8=!if(!and(immediate, register), NoEncoding, SMEM_VI<immediate, register, false>),
  gfx9=SMEM_VI<immediate, register, signed>,
  gfx10=SMEM_RDNA<false, immediate, register, signed>,
  gfx11=SMEM_RDNA<true, immediate, register, signed>,
  gfx12=SMEM_GFX12<immediate, register, signed>>;
