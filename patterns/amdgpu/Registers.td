// Registers. A numbered one is s0, v0, a0 or ttmp0, or a run of them such as v[2:5]; the others are named here.

foreach count = [2, 3, 4, 8, 16, 32] in def v#count#i32 : ValueType<!mul(count, 32)>;
foreach count = [2, 4, 16, 32] in def v#count#f32 : ValueType<!mul(count, 32)>;

// As v2f16, but an inline float fills both halves.
def both_f16 : ValueType<32>;

// A scalar register with a name. `number` is its place in the scalar file, the same in every family.
class Register<string name, int number, int dwords = 1, list<Family> families = AllFamilies> {
  string AsmName = name;
  list<string> AltNames = [];
  int Number = number;
  // What encodes it.
  Numbers Code = Opcode<number>;
  // 0 if it can be read at any width.
  int Dwords = dwords;
  list<Family> Families = families;
}

multiclass RegisterPair<string name, int number, list<Family> families = AllFamilies> {
  def "" : Register<name, number, 2, families>;
  def _LO : Register<name # "_lo", number, 1, families>;
  def _HI : Register<name # "_hi", !add(number, 1), 1, families>;
}

defm FLAT_SCRATCH : RegisterPair<"flat_scratch", 102, VIToGFX9>;
defm XNACK_MASK : RegisterPair<"xnack_mask", 104, AnyGFX9>;
defm VCC : RegisterPair<"vcc", 106>;
defm TBA : RegisterPair<"tba", 108, [SI, VI]>;
defm TMA : RegisterPair<"tma", 110, [SI, VI]>;
defm EXEC : RegisterPair<"exec", 126>;
def M0 : Register<"m0", 124> { let Code = Opcode<124, gfx11=125>; }
def NULL : Register<"null", 125, 0, RDNA> { let Code = Opcode<125, gfx11=124>; }

class ReadOnlyRegister<string name, int number, list<Family> families = AllFamilies>
    : Register<"src_" # name, number, 0, families> {
  let AltNames = [name];
}

def SHARED_BASE : ReadOnlyRegister<"shared_base", 235, FromGFX9>;
def SHARED_LIMIT : ReadOnlyRegister<"shared_limit", 236, FromGFX9>;
def PRIVATE_BASE : ReadOnlyRegister<"private_base", 237, FromGFX9>;
def PRIVATE_LIMIT : ReadOnlyRegister<"private_limit", 238, FromGFX9>;
def POPS_EXITING_WAVE_ID : ReadOnlyRegister<"pops_exiting_wave_id", 239, GFX9ToGFX10>;
def VCCZ : ReadOnlyRegister<"vccz", 251, UpToGFX10>;
def EXECZ : ReadOnlyRegister<"execz", 252, UpToGFX10>;
def SCC : ReadOnlyRegister<"scc", 253>;
// A word of LDS, at the address in M0. It is no scalar, and isa/check.ts says where it may stand.
def LDS_DIRECT : ReadOnlyRegister<"lds_direct", 254, Descendants<[SI], [GFX90A, GFX11]>.Families>;
// No family here has these, but they are not symbols.
def FLAT_SCRATCH_BASE_LO : Register<"src_flat_scratch_base_lo", 230, 0, []>;
def FLAT_SCRATCH_BASE_HI : Register<"src_flat_scratch_base_hi", 231, 0, []>;
def PC : Register<"pc", 232, 0, []>;

// The registers that an operand may be. A scalar pair starts at an even number and a longer run at a multiple of 4.
class RegisterFiles<string files> {
  // Letters of "sva": scalar, vector, accumulation.
  string Files = files;
  list<Register> Excluded = [];
  // The families on which it can only be null.
  list<Family> OnlyNull = [];
}

class RegisterRun<string files, int size, list<ValueType> types>
    : RegisterClass<types, size, !substr(files, 0, 1)>, RegisterFiles<files>;

multiclass RegisterRuns<string files> {
  def _32 : RegisterRun<files, 32, [i32, f32, i1, i8, i16, f16, v2i16, v2f16, bf16, v2bf16]>;
  def _64 : RegisterRun<files, 64, [i64, f64, i1, v2i32, v2f32]>;
  def _96 : RegisterRun<files, 96, [v3i32]>;
  def _128 : RegisterRun<files, 128, [v4i32, v4f32]>;
  def _256 : RegisterRun<files, 256, [v8i32]>;
  def _512 : RegisterRun<files, 512, [v16i32, v16f32]>;
  def _1024 : RegisterRun<files, 1024, [v32i32, v32f32]>;
}

defm SReg : RegisterRuns<"s">;
defm VReg : RegisterRuns<"v">;
// For the addresses of images.
foreach size = [192, 224, 288] in def VReg_#size : RegisterRun<"v", size, []>;
def AReg_32 : RegisterRun<"a", 32, [i32, f32]>;
// What memory and matrix instructions move: vector registers, or accumulation registers where the family has them.
defm VAReg : RegisterRuns<"va">;
// What a scalar load may write.
let Excluded = [M0, EXEC, EXEC_LO, EXEC_HI] in defm SLoaded : RegisterRuns<"s">;
// What a lane may be read into.
def SLane_32 : RegisterRun<"s", 32, SReg_32.RegTypes> { let Excluded = [M0]; }
// What a wait adds to its count.
def SCount_32 : RegisterRun<"s", 32, [i32]> { let OnlyNull = HasNullOnlyWaits.Families; }
// A scalar offset into scratch. The code of exec_hi means that there is none.
let Excluded = [EXEC_HI] in def SScratch_32 : RegisterRun<"s", 32, [i32]>;

// One bit a lane: a pair in wave64 and one register in wave32.
def LaneMask : RegisterRun<"s", 64, [i1]> { bit IsLaneMask = true; }
// For a form whose text, with VCC, would mean another.
def OtherLaneMask : RegisterRun<"s", 64, [i1]> { bit IsLaneMask = true; let Excluded = [VCC]; }

// The class of one of the families above, such as "VReg", that holds so many bits.
class RunOf<string prefix, int size> {
  RegisterClass Class = !cast<RegisterClass>(prefix # "_" # !if(!lt(size, 32), 32, size));
}
