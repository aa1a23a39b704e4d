// The seven families. Every list "by family" in these files has one entry for each, in this order.

class Family<string processor, int generation, int machine> {
  string Processor = processor;
  int Generation = generation;
  // Its number in an ELF header's flags.
  int ElfMachine = machine;
  int SGPRs = !cond(!eq(generation, 6): 104, !lt(generation, 10): 102, true: 106);
  // The operand number of ttmp0. The trap handler's registers end at 123.
  int FirstTrapRegister = !if(!lt(generation, 9), 112, 108);
  // How many scalar registers and literals one vector instruction may read.
  int ConstantBusLimit = !if(!lt(generation, 10), 1, 2);
  bit HasWave32 = !ge(generation, 10);
  // 1/(2 pi) is an inline constant.
  bit HasInverseTwoPi = !ge(generation, 8);
  // A 16-bit operand names one half of a register: v0.l or v0.h.
  bit HasHalves = !ge(generation, 11);
  // Accumulation registers, and with them vector tuples that start at even numbers.
  bit HasAGPRs = false;
  // The hardware sets scratch memory up by itself.
  bit HasArchitectedScratch = !ge(generation, 11);
  // What a target name may switch on or off, as in gfx90a:xnack-.
  list<string> TargetFeatures = [];
}

def SI : Family<"gfx600", 6, 0x20>;
def VI : Family<"gfx803", 8, 0x2a>;
def GFX9 : Family<"gfx900", 9, 0x2c> { let TargetFeatures = ["xnack"]; }
let HasAGPRs = true, TargetFeatures = ["sramecc", "xnack"] in {
  def GFX90A : Family<"gfx90a", 9, 0x3f>;
  def GFX940 : Family<"gfx942", 9, 0x4c> { let HasArchitectedScratch = true; }
}
def GFX10 : Family<"gfx1030", 10, 0x36>;
def GFX11 : Family<"gfx1100", 11, 0x41>;

defvar AllFamilies = [SI, VI, GFX9, GFX90A, GFX940, GFX10, GFX11];
defvar FamilyIndices = !range(AllFamilies);

defvar CDNA = [GFX90A, GFX940];
defvar RDNA = [GFX10, GFX11];
defvar AnyGFX9 = [GFX9] # CDNA;
defvar FromGFX9 = AnyGFX9 # RDNA;
defvar FromVI = [VI] # FromGFX9;
defvar VIToGFX9 = [VI] # AnyGFX9;
defvar UpToGFX9 = [SI] # VIToGFX9;
defvar UpToGFX10 = UpToGFX9 # [GFX10];
