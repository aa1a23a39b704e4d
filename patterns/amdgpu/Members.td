// The other processors of each family. One has its family's opcodes and rules, but for what is stated here.

class Member<Family family, string processor, int machine> {
  Family Of = family;
  string Processor = processor;
  int ElfMachine = machine;
  int VGPRFile = family.VGPRFile;
  int VGPRGranule = family.VGPRGranule;
  // No rule may ask for these, since rules know only the family.
  list<Feature> Without = [];
  // How the names of the operations that it lacks start. No rule may pick one.
  list<string> Missing = [];
  list<string> TargetFeatures = family.TargetFeatures;
}

def : Member<GFX9, "gfx902", 0x2d>;
def : Member<GFX9, "gfx909", 0x31>;
def : Member<GFX9, "gfx90c", 0x32>;

defvar AccumulatingDots = ["V_DOT2C_", "V_DOT4C_", "V_DOT8C_", "V_PK_FMAC_"];
def : Member<GFX908, "gfx906", 0x2f> { let Missing = AccumulatingDots; }
def : Member<GFX908, "gfx904", 0x2e> {
  let Missing = ["V_DOT", "V_PK_FMAC_", "V_FMAC_F32", "V_XNOR_"];
  let TargetFeatures = ["xnack"];
}

def : Member<GFX101, "gfx1012", 0x35>;
let Missing = ["V_DOT"] in {
  def : Member<GFX101, "gfx1010", 0x33>;
  def : Member<GFX101, "gfx1013", 0x42>;
}

def : Member<GFX10, "gfx1031", 0x37>;
def : Member<GFX10, "gfx1032", 0x38>;
def : Member<GFX10, "gfx1033", 0x39>;
def : Member<GFX10, "gfx1034", 0x3e>;
def : Member<GFX10, "gfx1035", 0x3d>;
def : Member<GFX10, "gfx1036", 0x45>;

def : Member<GFX11, "gfx1101", 0x46> { let Without = [HasUserSgprBug]; }
let VGPRFile = 1024, VGPRGranule = 16 in {
  def : Member<GFX11, "gfx1102", 0x47>;
  def : Member<GFX11, "gfx1103", 0x44> { let Without = [HasUserSgprBug]; }
  def : Member<GFX115, "gfx1150", 0x43>;
  def : Member<GFX115, "gfx1152", 0x55>;
  def : Member<GFX115, "gfx1153", 0x58>;
}

def : Member<GFX12, "gfx1201", 0x4e>;
