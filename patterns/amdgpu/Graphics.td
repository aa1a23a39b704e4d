// The graphics formats but for images, with a few instructions each. But for typed buffers, only gfx600 and gfx803 have them here.

class Graphics<string unit, Encoding si, Encoding vi> : Format<unit, si, gfx8=vi, gfx9=NoEncoding>;

class Both<int opcode> : Opcode<opcode, gfx9=Gone>;

// Typed buffers: the instruction gives the data's format.

class MTBUF : BufferFields<"MTBUF", 0b111010> {
  bits<7> format;
  let Inst{18...15} = op{3...0};
  let Inst{25...19} = format;
  let Inst{54} = slc;
}

def MTBUF_SI : MTBUF { let Inst{18...15} = {op{2...0}, addr64}; }
def MTBUF_VI : MTBUF { let Inst{53} = scc; let Inst{55} = acc; }
def MTBUF_GFX10 : MTBUF { let Inst{18...15} = {op{2...0}, dlc}; }
def MTBUF_GFX11 : MTBUF { let Inst{13...12} = {dlc, slc}; let Inst{55...54} = {idxen, offen}; }

// From gfx1030 on, one number stands for both of these.
defvar DataFormats = ["INVALID", "8", "16", "8_8", "32", "16_16", "10_11_11", "11_11_10", "10_10_10_2", "2_10_10_10",
  "8_8_8_8", "32_32", "16_16_16_16", "32_32_32", "32_32_32_32", "RESERVED_15"];
defvar NumberFormats = ["UNORM", "SNORM", "USCALED", "SSCALED", "UINT", "SINT", "", "FLOAT"];
foreach d = !range(DataFormats) in
  foreach n = [0, 1, 2, 3, 4, 5, 7] in {
    defvar value = !add(d, !shl(n, 4));
    defvar data = !strconcat("BUF_DATA_FORMAT_", DataFormats[d]);
    defvar number = !strconcat("BUF_NUM_FORMAT_", NumberFormats[n]);
    if !eq(n, 0) then def : Name<"format", "format:[" # data # "]", value, Lacks<HasRangeModes>.Families>;
    if !eq(d, 1) then def : Name<"format", "format:[" # number # "]", value, Lacks<HasRangeModes>.Families>;
    def : Name<"format", "format:[" # data # "," # number # "]", value, Lacks<HasRangeModes>.Families>;
  }
foreach value = 0...127 in def : Name<"format", "format:" # value, value>;
def DataFormat : Choice<"format", 1>;

defvar MTBUFFormat = Format<"VMEM", MTBUF_SI, gfx8=MTBUF_VI, gfx10=MTBUF_GFX10, gfx11=MTBUF_GFX11, gfx12=NoEncoding>;
foreach i = 0...3 in {
  defvar channels = !substr("xyzw", 0, !add(i, 1));
  defvar data = Data<!mul(!add(i, 1), 32)>.Class;
  let mayLoad = true in
    defm TBUFFER_LOAD_FORMAT_#!toupper(channels) : BufferAccess<"tbuffer_load_format_" # channels, (outs data:$vdata), (ins),
      CachePolicy, Opcode<i, gfx12=Gone>, [], MTBUFFormat, (ins DataFormat:$format)>;
  let mayStore = true in
    defm TBUFFER_STORE_FORMAT_#!toupper(channels) : BufferAccess<"tbuffer_store_format_" # channels, (outs), (ins data:$vdata),
      CachePolicy, Opcode<!add(i, 4), gfx12=Gone>, [], MTBUFFormat, (ins DataFormat:$format)>;
}

// Interpolation of a pixel's attributes.

class VINTRP<bits<6> prefix> : Encoding<"VINTRP"> {
  bits<2> op;
  bits<8> vdst;
  bits<8> src0;
  bits<8> attribute;
  bits<32> Inst = {prefix, vdst, op, attribute, src0};
}

foreach i = 0...32 in
  foreach channel = 0...3 in def : Name<"attribute", "attr" # i # "." # !substr("xyzw", channel, 1), !add(!mul(i, 4), channel)>;
defm : Enumeration<"parameter", "", ["p10", "p20", "p0"]>;
def Attribute : Immediate<"named", "attribute">;
def Parameter : Immediate<"named", "parameter">;

class Interpolate<string mnemonic, int opcode, dag inputs>
    : Pseudo<mnemonic, Both<opcode>, Graphics<"VALU", VINTRP<0b110010>, VINTRP<0b110101>>, (outs VReg_32:$vdst),
             !con(inputs, (ins Attribute:$attribute)), "$vdst, $src0, $attribute"> {
  let Suffix = "_e32";
  let ResultType = f32;
  let Uses = [EXEC, M0];
}

def V_INTERP_P1_F32 : Interpolate<"v_interp_p1_f32", 0, (ins VOnly_f32:$src0)>;
def V_INTERP_P2_F32 : Interpolate<"v_interp_p2_f32", 1, (ins VReg_32:$old, VOnly_f32:$src0)> {
  let Constraints = "$old = $vdst";
}
def V_INTERP_MOV_F32 : Interpolate<"v_interp_mov_f32", 2, (ins Parameter:$src0)>;

// Exports. The opcode is the mask of the channels that are not `off`. With compr, a register holds two channels.

class EXP<bits<6> prefix> : Encoding<"EXP"> {
  bits<4> op;
  bits<6> target;
  bits<8> src0;
  bits<8> src1;
  bits<8> src2;
  bits<8> src3;
  bit compr;
  bit done;
  bit vm;
  bits<64> Inst = {src3, src2, src1, src0, prefix, 0b0000000000000, vm, done, compr, target, op};
}

foreach i = 0...7 in def : Name<"target", "mrt" # i, i>;
def : Name<"target", "mrtz", 8>;
def : Name<"target", "null", 9>;
foreach i = 0...3 in def : Name<"target", "pos" # i, !add(12, i)>;
foreach i = 0...31 in def : Name<"target", "param" # i, !add(32, i)>;
def ExportTarget : Immediate<"named", "target">;
def Done : Flag<"done">;
def ValidMask : Flag<"vm">;
def Compressed : SetFlag<"compr">;

class Export<int mask, bit compressed>
    : Pseudo<"exp", Both<mask>, Graphics<"EXPORT", EXP<0b111110>, EXP<0b110001>>, (outs), (ins), ""> {
  defvar sources = !foreach(i, !range(4), !if(!and(mask, !shl(1, i)), "src" # !if(compressed, !div(i, 2), i), ""));
  defvar names = !filter(name, ["src0", "src1", "src2", "src3"], !not(!empty(!filter(source, sources, !eq(source, name)))));
  let InOperandList = !con((ins ExportTarget:$target), !dag(ins, !listsplat(VReg_32, !size(names)), names), (ins Done:$done),
    !if(compressed, (ins Compressed:$compr), (ins)), (ins ValidMask:$vm));
  let OperandText = "$target " # !interleave(!foreach(source, sources, !if(!empty(source), "off", "$" # source)), ", ");
  let Operation = "EXP";
  let Uses = [EXEC];
}

foreach mask = 0...15 in def EXP_#mask : Export<mask, false>;
foreach mask = [0b0011, 0b1100, 0b1111] in def EXP_COMPR_#!cast<int>(mask) : Export<mask, true>;
