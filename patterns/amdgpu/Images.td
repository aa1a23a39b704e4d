// Images. The data have one register for each bit of dmask (_V1 to _V4), or with d16 for each two. The length of the
// address (_A1 to _A9) is not encoded: it follows from dim, or before gfx1011 from the image's descriptor.

class ImageFields<string name> : Encoding<name>, CacheFields {
  bits<8> op;
  bits<8> vdata;
  bits<7> srsrc;
  bits<7> ssamp;
  bits<4> dmask;
  bits<3> dim;
  bit unorm;
  bit d16;
}

class MIMG : ImageFields<"MIMG"> {
  bits<8> vaddr;
  bit r128;
  bit da;
  bits<64> Inst;
  let Inst{11...8} = dmask;
  let Inst{52...26} = {srsrc{6...2}, vdata, vaddr, 0b111100};
}

class EarlyMIMG : MIMG {
  let Inst{13...12} = {glc, unorm};
  let Inst{25...18} = {slc, op{6...0}};
  let Inst{57...53} = ssamp{6...2};
}

def MIMG_SI : EarlyMIMG { let Inst{15...14} = {r128, da}; }
def MIMG_VI : EarlyMIMG { let Inst{15...14} = {r128, da}; let Inst{63} = d16; }
def MIMG_GFX9 : EarlyMIMG { let Inst{14} = da; let Inst{63} = d16; }
def MIMG_GFX10 : EarlyMIMG { let Inst{7...3} = {dlc, 0, dim}; let Inst{63} = d16; }
def MIMG_GFX11 : MIMG {
  let Inst{7...2} = {unorm, 0b00, dim};
  let Inst{25...12} = {op, d16, 0b00, glc, dlc, slc};
  let Inst{62...58} = ssamp{6...2};
}

// On gfx1200 the address has four fields. The last holds all that the others leave.
class VIMAGE<bit samples> : ImageFields<!if(samples, "VSAMPLE", "VIMAGE")> {
  bits<8> vaddr0;
  bits<8> vaddr1;
  bits<8> vaddr2;
  bits<8> vaddr3;
  bits<96> Inst;
  let Inst{5...0} = {d16, 0b00, dim};
  let Inst{13} = !if(samples, unorm, 0);
  let Inst{31...14} = {!if(samples, 0b111001, 0b110100), dmask, op};
  let Inst{47...32} = {srsrc, 0, vdata};
  let Inst{54...50} = {th, scope};
  let Inst{61...55} = !if(samples, ssamp, 0b0000000);
  let Inst{95...64} = {vaddr3, vaddr2, vaddr1, vaddr0};
}

class ImageFormat<bit samples> : Format<"VMEM", MIMG_SI, gfx8=MIMG_VI, gfx9=MIMG_GFX9, gfx942=NoEncoding,
  gfx10=MIMG_GFX10, gfx11=MIMG_GFX11, gfx12=VIMAGE<samples>>;

def ChannelMask : Modifier<"channels", "dmask">;
foreach name = ["unorm", "r128", "da", "d16"] in def !toupper(name) : Flag<name>;

// A gather gives one channel of four texels.
foreach mask = [1, 2, 4, 8] in def : Name<"gathered", "dmask:" # mask, mask>;
let Required = true in def GatheredChannel : Choice<"gathered", 1>;

// The shapes, as `dim` numbers them, with the words of their coordinates and of their gradients.
defvar ShapeNames = ["1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY"];
defvar Coordinates = [1, 2, 3, 3, 2, 3];
defvar WithLevel = !foreach(words, Coordinates, !add(words, 1));
defvar WithGradients = [3, 6, 9, 7, 4, 7];

class Shapes<list<int> words, int length> {
  list<int> Numbers = !filter(dim, !range(words), !eq(words[dim], length));
  string Group = "dim" # !interleave(Numbers, "");
}
class Dimension<Shapes shapes> : Choice<shapes.Group, !if(!empty(shapes.Numbers), 0, !head(shapes.Numbers))> { let Required = true; }
foreach dims = [[0], [1], [2], [4], [1, 4], [3, 5], [2, 3, 5]] in
  foreach dim = dims in def : Name<"dim" # !interleave(dims, ""), !strconcat("dim:SQ_RSRC_IMG_", ShapeNames[dim]), dim>;

// `kind` is load, store, sample or gather. `words` has the length of each shape's address, and `lengths` all that there are.
multiclass Image<string mnemonic, string kind, Numbers opcodes, list<int> words, list<int> lengths = [1, 2, 3, 4]> {
  defvar stores = !eq(kind, "store");
  defvar gathers = !eq(kind, "gather");
  defvar samples = !or(gathers, !eq(kind, "sample"));
  foreach channels = !if(gathers, [4], [1, 2, 3, 4]) in
    foreach length = lengths in {
      defvar data = RunOf<"VReg", !mul(channels, 32)>.Class;
      defvar results = !if(stores, (outs), (outs data:$vdata));
      defvar stored = !if(stores, (ins data:$vdata), (ins));
      defvar shapes = Shapes<words, length>;
      defvar rest = !con((ins SReg_256:$srsrc), !if(samples, (ins SReg_128:$ssamp), (ins)),
        !if(gathers, (ins GatheredChannel:$dmask), (ins ChannelMask:$dmask)),
        (ins Dimension<shapes>:$dim, UNORM:$unorm), !if(stores, StorePolicy, LoadPolicy), (ins R128:$r128, DA:$da),
        !if(gathers, (ins), (ins D16:$d16)));
      defvar restText = !if(samples, ", $srsrc, $ssamp", ", $srsrc");
      defvar fields = !foreach(i, !range(!if(!lt(length, 4), length, 4)), "vaddr" # i);
      defvar parts = !foreach(i, !range(fields), RunOf<"VReg", !if(!lt(i, 3), 32, !mul(!sub(length, 3), 32))>.Class);
      defvar listed = !interleave(!foreach(each, fields, "$" # each), ", ");
      let Operation = NAME, Uses = [EXEC], mayLoad = !not(stores), mayStore = stores, Special = !if(samples, "sample", "image") in {
        let Lacking = !if(!empty(shapes.Numbers), RDNA, FromGFX12) in
          def _V#channels#_A#length : Pseudo<mnemonic, opcodes, ImageFormat<samples>, results,
            !con(stored, (ins RunOf<"VReg", !mul(length, 32)>.Class:$vaddr), rest), "$vdata, $vaddr" # restText>;
        if !not(!empty(shapes.Numbers)) then
          let Lacking = UpToGFX11 in
            def _V#channels#_A#length#_PARTS : Pseudo<mnemonic, opcodes, ImageFormat<samples>, results,
              !con(stored, !dag(ins, parts, fields), rest), "$vdata, " # !if(!eq(length, 1), listed, "[" # listed # "]") # restText>;
      }
    }
}

defm IMAGE_LOAD : Image<"image_load", "load", Opcode<0>, Coordinates>;
defm IMAGE_LOAD_MIP : Image<"image_load_mip", "load", Opcode<1>, WithLevel>;
defm IMAGE_STORE : Image<"image_store", "store", Opcode<8, gfx11=6>, Coordinates>;
defm IMAGE_STORE_MIP : Image<"image_store_mip", "store", Opcode<9, gfx11=7>, WithLevel>;
defm IMAGE_SAMPLE : Image<"image_sample", "sample", Opcode<32, gfx11=27>, Coordinates>;
defm IMAGE_SAMPLE_D : Image<"image_sample_d", "sample", Opcode<34, gfx90a=Gone, gfx11=28>, WithGradients, [3, 4, 6, 7, 9]>;
defm IMAGE_SAMPLE_L : Image<"image_sample_l", "sample", Opcode<36, gfx90a=Gone, gfx11=29>, WithLevel>;
defm IMAGE_SAMPLE_LZ : Image<"image_sample_lz", "sample", Opcode<39, gfx90a=Gone, gfx11=31>, Coordinates, [1, 2, 3]>;
defm IMAGE_GATHER4_LZ : Image<"image_gather4_lz", "gather", Opcode<71, gfx90a=Gone, gfx11=50>, Coordinates, [2, 3]>;
