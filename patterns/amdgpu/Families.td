// The families of processors. Each is its parent, but for what is stated to change with it:
//
//   gfx6 ── gfx8 ── gfx9 ─┬─ gfx908 ── gfx90a ── gfx942 ── gfx950
//                         └─ gfx10 ─┬─ gfx11 ── gfx115 ── gfx12
//                                   └─ gfx101
//
// A new one takes a def, a place in AllFamilies, and a parameter in each of the three classes at the end. Each is named
// for one processor, and Members.td has the others.

class Family<string processor, int machine> {
  string Processor = processor;
  // Its number in an ELF header's flags.
  int ElfMachine = machine;
  list<Family> Ancestors = [];
  // What assembly reads as .amdgcn.gfx_generation_number. Nothing else depends on it: see Features.td.
  int Generation;
  int SGPRs;
  // The operand number of ttmp0. The trap handler's registers end at 123.
  int FirstTrapRegister;
  // The VGPRs that one SIMD has for each lane of its smallest wave, and how many a wave takes at a time.
  int VGPRFile;
  int VGPRGranule;
  // The most that a block may have.
  int LDSBytes;
  // The bytes of LDS that there are for each thread when a compute unit has all the waves that it can hold.
  int LDSPerThread;
  // How many scalar registers and literals one vector instruction may read.
  int ConstantBusLimit;
  // The width of a global instruction's signed offset.
  int GlobalOffsetBits;
  // How much of M0 an interrupt takes to the host.
  int InterruptBits;
  // If the instruction cache reads ahead, what follows the code: a power of 2 to align to, a count, and a harmless word.
  list<int> Padding = [];
  // What a target name may switch on or off, as in gfx90a:xnack-.
  list<string> TargetFeatures = [];
}

class Successor<Family parent, string processor, int machine> : Family<processor, machine> {
  let Ancestors = parent.Ancestors # [parent];
  let Generation = parent.Generation;
  let SGPRs = parent.SGPRs;
  let FirstTrapRegister = parent.FirstTrapRegister;
  let VGPRFile = parent.VGPRFile;
  let VGPRGranule = parent.VGPRGranule;
  let LDSBytes = parent.LDSBytes;
  let LDSPerThread = parent.LDSPerThread;
  let ConstantBusLimit = parent.ConstantBusLimit;
  let GlobalOffsetBits = parent.GlobalOffsetBits;
  let InterruptBits = parent.InterruptBits;
  let Padding = parent.Padding;
  let TargetFeatures = parent.TargetFeatures;
}

defvar NopWord = 0xbf800000;
defvar CodeEndWord = 0xbf9f0000;

def SI : Family<"gfx600", 0x20> {
  let Generation = 6;
  let SGPRs = 104;
  let FirstTrapRegister = 112;
  let VGPRFile = 256;
  let VGPRGranule = 4;
  let LDSBytes = 65536;
  let LDSPerThread = 25;
  let ConstantBusLimit = 1;
  let GlobalOffsetBits = 13;
  let InterruptBits = 8;
}
def VI : Successor<SI, "gfx803", 0x2a> {
  let Generation = 8;
  let SGPRs = 102;
}
def GFX9 : Successor<VI, "gfx900", 0x2c> {
  let Generation = 9;
  let FirstTrapRegister = 108;
  let InterruptBits = 24;
  let TargetFeatures = ["xnack"];
}
def GFX908 : Successor<GFX9, "gfx908", 0x30> { let TargetFeatures = ["sramecc", "xnack"]; }
def GFX90A : Successor<GFX908, "gfx90a", 0x3f> {
  let VGPRFile = 512;
  let VGPRGranule = 8;
  let LDSPerThread = 32;
  let Padding = [6, 256, NopWord];
}
def GFX940 : Successor<GFX90A, "gfx942", 0x4c>;
def GFX950 : Successor<GFX940, "gfx950", 0x4f> {
  let LDSBytes = 163840;
  let LDSPerThread = 80;
}
def GFX10 : Successor<GFX9, "gfx1030", 0x36> {
  let Generation = 10;
  let SGPRs = 106;
  let VGPRFile = 1024;
  let VGPRGranule = 16;
  let LDSPerThread = 64;
  let ConstantBusLimit = 2;
  let GlobalOffsetBits = 12;
  let InterruptBits = 23;
  let Padding = [6, 48, CodeEndWord];
  let TargetFeatures = [];
}
// It came before gfx1030, but is shorter to state as a change of that.
def GFX101 : Successor<GFX10, "gfx1011", 0x34> {
  let VGPRGranule = 8;
  let TargetFeatures = ["xnack"];
}
def GFX11 : Successor<GFX10, "gfx1100", 0x41> {
  let Generation = 11;
  let VGPRFile = 1536;
  let VGPRGranule = 24;
  let GlobalOffsetBits = 13;
  let InterruptBits = 24;
  let Padding = [7, 96, CodeEndWord];
}
def GFX115 : Successor<GFX11, "gfx1151", 0x4a>;
def GFX12 : Successor<GFX115, "gfx1200", 0x48> {
  let Generation = 12;
  let GlobalOffsetBits = 24;
}

// Oldest first. What is computed "by family" has an entry for each, in this order.
defvar AllFamilies = [SI, VI, GFX9, GFX908, GFX90A, GFX940, GFX950, GFX10, GFX101, GFX11, GFX115, GFX12];
defvar FamilyIndices = !range(AllFamilies);

// Whether a family is one of some others, or descends from one.
class Descends<Family family, list<Family> from> {
  bit Result = !foldl(0, family.Ancestors # [family], found, own, !or(found, !size(!filter(f, from, !eq(f, own)))));
}

// The families from some on, up to but without some others.
class Descendants<list<Family> from, list<Family> until = []> {
  list<Family> Families = !filter(f, AllFamilies, !and(Descends<f, from>.Result, !not(Descends<f, until>.Result)));
}

defvar FromVI = Descendants<[VI]>.Families;
defvar FromGFX9 = Descendants<[GFX9]>.Families;
defvar CDNA = Descendants<[GFX90A]>.Families;
defvar FromGFX940 = Descendants<[GFX940]>.Families;
defvar RDNA = Descendants<[GFX10]>.Families;
defvar FromGFX11 = Descendants<[GFX11]>.Families;
defvar FromGFX12 = Descendants<[GFX12]>.Families;
defvar AnyGFX9 = Descendants<[GFX9], [GFX10]>.Families;
defvar AnyGFX10 = Descendants<[GFX10], [GFX11]>.Families;
defvar GFX9ToGFX10 = Descendants<[GFX9], [GFX11]>.Families;
defvar VIToGFX9 = Descendants<[VI], [GFX10]>.Families;
defvar UpToGFX9 = Descendants<[SI], [GFX10]>.Families;
defvar UpToGFX10 = Descendants<[SI], [GFX11]>.Families;
defvar UpToGFX11 = Descendants<[SI], [GFX12]>.Families;

// What is stated only where it changes. Opcode<3, gfx8=1, gfx11=Gone> is 3 on gfx6, is 1 on gfx8 and all that follow
// it, and does not exist on gfx11. Opcode<gfx9=52> does not exist before gfx9.

defvar Gone = -1;

class Numbers<list<int> numbers> {
  list<int> ByFamily = numbers;
}

class Opcode<int gfx6 = Gone, int gfx8 = gfx6, int gfx9 = gfx8, int gfx908 = gfx9,
             int gfx90a = gfx908, int gfx942 = gfx90a, int gfx950 = gfx942,
             int gfx10 = gfx9, int gfx101 = gfx10, int gfx11 = gfx10, int gfx115 = gfx11, int gfx12 = gfx115>
    : Numbers<[gfx6, gfx8, gfx9, gfx908, gfx90a, gfx942, gfx950, gfx10, gfx101, gfx11, gfx115, gfx12]>;

// Where it is empty, the modifier cannot be written, and keeps its default.
class Keyword<string gfx6 = "", string gfx8 = gfx6, string gfx9 = gfx8, string gfx908 = gfx9,
              string gfx90a = gfx908, string gfx942 = gfx90a, string gfx950 = gfx942,
              string gfx10 = gfx9, string gfx101 = gfx10, string gfx11 = gfx10, string gfx115 = gfx11, string gfx12 = gfx115> {
  list<string> ByFamily = [gfx6, gfx8, gfx9, gfx908, gfx90a, gfx942, gfx950, gfx10, gfx101, gfx11, gfx115, gfx12];
}

class Encoding;

// The unit is SALU, SMEM, VALU, LDS, VMEM, FLAT or EXPORT.
class Format<string unit, Encoding gfx6, Encoding gfx8 = gfx6, Encoding gfx9 = gfx8, Encoding gfx908 = gfx9,
             Encoding gfx90a = gfx908, Encoding gfx942 = gfx90a, Encoding gfx950 = gfx942,
             Encoding gfx10 = gfx9, Encoding gfx101 = gfx10, Encoding gfx11 = gfx10, Encoding gfx115 = gfx11, Encoding gfx12 = gfx115> {
  string Unit = unit;
  list<Encoding> Encodings = [gfx6, gfx8, gfx9, gfx908, gfx90a, gfx942, gfx950, gfx10, gfx101, gfx11, gfx115, gfx12];
}
