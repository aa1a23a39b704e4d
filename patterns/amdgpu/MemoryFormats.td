// The encodings of vector memory instructions. `acc` says that the data are in accumulation registers.

class CacheFields {
  bit glc;
  bit slc;
  bit dlc;
  bit scc;
  bit acc;
  bits<3> th;
  bits<2> scope;
}

// A DS instruction has one 16-bit offset, or two of 8 bits that count elements.
class DS<bit paired, bit takesAcc, bit isBounded> : Encoding<"DS"> {
  bits<8> op;
  bits<8> vdst;
  bits<8> addr;
  bits<8> data0;
  bits<8> data1;
  bits<16> offset;
  bits<8> offset0;
  bits<8> offset1;
  bit gds;
  bit acc;
  bits<64> Inst;
  let Inst{15...0} = !if(paired, {offset1, offset0}, offset);
  let Inst{25...16} = !if(takesAcc, {acc, op, gds}, {op, gds, 0});
  let Inst{63...26} = {vdst, data1, data0, addr, 0b110110};
  // It bounds the address.
  let Uses = !if(isBounded, [M0], []);
}

class DSFormat<bit paired> : Format<"LDS", DS<paired, false, true>, gfx8=DS<paired, true, true>,
  gfx9=DS<paired, true, false>, gfx10=DS<paired, false, false>>;

class BufferFields<string name, bits<6> prefix> : Encoding<name>, CacheFields {
  bits<8> op;
  bits<8> vdata;
  bits<8> vaddr;
  bits<7> srsrc;
  bits<8> soffset;
  bits<12> offset;
  bit offen;
  bit idxen;
  bit addr64;
  bits<64> Inst;
  let Inst{14...0} = {glc, idxen, offen, offset};
  let Inst{52...26} = {srsrc{6...2}, vdata, vaddr, prefix};
  let Inst{63...56} = soffset;
}

class MUBUF : BufferFields<"MUBUF", 0b111000> {
  let Inst{25...18} = op;
}

def MUBUF_SI : MUBUF { let Inst{15} = addr64; let Inst{54} = slc; }
def MUBUF_VI : MUBUF { let Inst{15} = scc; let Inst{17} = slc; let Inst{55} = acc; }
def MUBUF_GFX10 : MUBUF { let Inst{15} = dlc; let Inst{54} = slc; }
def MUBUF_GFX11 : MUBUF { let Inst{13...12} = {dlc, slc}; let Inst{55...54} = {idxen, offen}; }

// The scalar offset can only be a register. Of the offset's 24 bits the top one must be 0.
def VBUFFER : Encoding<"VBUFFER">, CacheFields {
  bits<8> op;
  bits<8> vdata;
  bits<8> vaddr;
  bits<7> srsrc;
  bits<7> soffset;
  bits<23> offset;
  bit offen;
  bit idxen;
  bits<96> Inst = {0, offset, vaddr, idxen, offen, 0b0000001, th, scope, 0b00, srsrc, 0, vdata, 0b1100010000, op, 0b0000000, soffset};
}

def MUBUFFormat : Format<"VMEM", MUBUF_SI, gfx8=MUBUF_VI, gfx10=MUBUF_GFX10, gfx11=MUBUF_GFX11, gfx12=VBUFFER>;

// What a flat, global or scratch address is made of.
class Segment<string name, bits<2> number, bit vector, bit scalar> {
  string Name = name;
  bits<2> Number = number;
  bit HasVector = vector;
  bit HasScalar = scalar;
  bit IsFlat = !eq(name, "FLAT");
  // The bit that says a scratch address has a VGPR.
  bit VectorEnable = !and(!eq(name, "SCRATCH"), vector);
}

class FLAT<Segment segment> : Encoding<segment.Name>, CacheFields {
  bits<7> op;
  bits<8> vdst;
  bits<8> vdata;
  bits<8> vaddr;
  bits<7> saddr;
  bits<13> offset;
  bits<64> Inst;
  let Inst{24...18} = op;
  let Inst{47...26} = {vdata, vaddr, 0b110111};
  let Inst{63...56} = vdst;
  let SignedFields = !if(segment.IsFlat, [], ["offset"]);
}

class FLAT_VI<Segment segment> : FLAT<segment> {
  let Inst{17...16} = {slc, glc};
}

class FLAT_GFX9<Segment segment, bit gfx940> : FLAT_VI<segment> {
  let Inst{12...0} = !if(segment.IsFlat, {0, offset{11...0}}, offset);
  let Inst{13} = !and(gfx940, segment.VectorEnable);
  let Inst{15...14} = segment.Number;
  let Inst{25} = scc;
  let Inst{54...48} = !cond(segment.HasScalar: saddr, segment.IsFlat: 0b0000000, true: 0b1111111);
  let Inst{55} = acc;
}

class FLAT_GFX10<Segment segment> : FLAT_VI<segment> {
  let Inst{12...0} = {dlc, !if(segment.IsFlat, 0, offset{11}), offset{10...0}};
  let Inst{15...14} = segment.Number;
  let Inst{54...48} = !cond(segment.HasScalar: saddr, segment.HasVector: 0b1111101, true: 0b1111111);
}

class FLAT_GFX11<Segment segment> : FLAT<segment> {
  let Inst{15...0} = {slc, glc, dlc, !if(segment.IsFlat, 0, offset{12}), offset{11...0}};
  let Inst{17...16} = segment.Number;
  let Inst{54...48} = !if(segment.HasScalar, saddr, 0b1111100);
  let Inst{55} = segment.VectorEnable;
}

class VFLAT<Segment segment> : Encoding<"V" # segment.Name>, CacheFields {
  bits<8> op;
  bits<8> vdst;
  bits<8> vdata;
  bits<8> vaddr;
  bits<7> saddr;
  bits<24> offset;
  bits<96> Inst;
  let Inst{6...0} = !if(segment.HasScalar, saddr, 0b1111100);
  let Inst{39...14} = {vdst, 0b111011, segment.Number, 0b00, op};
  let Inst{62...49} = {vdata, th, scope, segment.VectorEnable};
  let Inst{95...64} = {offset, vaddr};
  let SignedFields = ["offset"];
}

class FLATFormat<Segment segment> : Format<!if(segment.IsFlat, "FLAT", "VMEM"), NoEncoding, gfx8=FLAT_VI<segment>,
  gfx9=FLAT_GFX9<segment, false>, gfx942=FLAT_GFX9<segment, true>, gfx10=FLAT_GFX10<segment>, gfx11=FLAT_GFX11<segment>,
  gfx12=VFLAT<segment>>;
