// How the values of immediates and modifiers are spelled.

// Of several names for one value, the first is printed.
class Name<string group, string text, int value, list<Family> families = AllFamilies> {
  string Group = group;
  string Text = text;
  int Value = value;
  list<Family> Families = families;
}

// Names for 0, 1, 2 and so on.
multiclass Enumeration<string group, string prefix, list<string> texts> {
  foreach value = !range(texts) in def : Name<group, prefix # texts[value], value>;
}

// One part of a packed immediate, written name(value). The group with its own name, if any, spells its values.
class Counter<string group, string name, list<int> positions, list<Family> families> {
  string Group = group;
  string Text = name;
  // Least significant first.
  list<int> Positions = positions;
  list<Family> Families = families;
}

def : Counter<"waitcnt", "vmcnt", !range(4), [SI, VI]>;
def : Counter<"waitcnt", "vmcnt", !range(4) # [14, 15], GFX9ToGFX10>;
def : Counter<"waitcnt", "vmcnt", !range(10, 16), FromGFX11>;
def : Counter<"waitcnt", "expcnt", !range(4, 7), UpToGFX10>;
def : Counter<"waitcnt", "expcnt", !range(3), FromGFX11>;
def : Counter<"waitcnt", "lgkmcnt", !range(8, 12), UpToGFX9>;
def : Counter<"waitcnt", "lgkmcnt", !range(8, 14), AnyGFX10>;
def : Counter<"waitcnt", "lgkmcnt", !range(4, 10), FromGFX11>;

def : Counter<"depctr", "depctr_hold_cnt", [7], Descendants<[GFX10], [GFX101]>.Families>;
def : Counter<"depctr", "depctr_sa_sdst", [0], RDNA>;
def : Counter<"depctr", "depctr_va_vdst", !range(12, 16), RDNA>;
def : Counter<"depctr", "depctr_va_sdst", !range(9, 12), RDNA>;
def : Counter<"depctr", "depctr_va_ssrc", [8], RDNA>;
def : Counter<"depctr", "depctr_va_vcc", [1], RDNA>;
def : Counter<"depctr", "depctr_vm_vsrc", !range(2, 5), RDNA>;

def : Counter<"delay", "instid0", !range(4), FromGFX11>;
def : Counter<"delay", "instskip", !range(4, 7), FromGFX11>;
def : Counter<"delay", "instid1", !range(7, 11), FromGFX11>;
foreach group = ["instid0", "instid1"] in
  defm : Enumeration<group, "", ["NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1",
    "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"]>;
defm : Enumeration<"instskip", "", ["SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"]>;

// gfx1200 prints a longer name, and takes both.
multiclass WaveRegister<string name, int id, list<Family> families = AllFamilies> {
  def : Name<"hwreg", "HW_REG_WAVE_" # name, id, FromGFX12>;
  def : Name<"hwreg", "HW_REG_" # name, id, families>;
}
defm : WaveRegister<"MODE", 1>;
defm : WaveRegister<"STATUS", 2>;
def : Name<"hwreg", "HW_REG_TRAPSTS", 3, UpToGFX11>;
def : Name<"hwreg", "HW_REG_HW_ID", 4, UpToGFX9>;
defm : WaveRegister<"GPR_ALLOC", 5>;
defm : WaveRegister<"LDS_ALLOC", 6>;
def : Name<"hwreg", "HW_REG_IB_STS", 7>;
def : Name<"hwreg", "HW_REG_SH_MEM_BASES", 15, Descendants<[GFX9], [GFX12]>.Families>;
def : Name<"hwreg", "HW_REG_TBA_LO", 16, GFX9ToGFX10>;
def : Name<"hwreg", "HW_REG_TBA_HI", 17, GFX9ToGFX10>;
def : Name<"hwreg", "HW_REG_TMA_LO", 18, GFX9ToGFX10>;
def : Name<"hwreg", "HW_REG_TMA_HI", 19, GFX9ToGFX10>;
def : Name<"hwreg", "HW_REG_XCC_ID", 20, FromGFX940>;
defvar GFX10ToGFX11 = Descendants<[GFX10], [GFX12]>.Families;
def : Name<"hwreg", "HW_REG_FLAT_SCR_LO", 20, GFX10ToGFX11>;
def : Name<"hwreg", "HW_REG_FLAT_SCR_HI", 21, GFX10ToGFX11>;
defm : WaveRegister<"HW_ID1", 23, RDNA>;
defm : WaveRegister<"HW_ID2", 24, RDNA>;
def : Name<"hwreg", "HW_REG_SHADER_CYCLES", 29, Descendants<[GFX10], [GFX101, GFX12]>.Families>;
def : Name<"hwreg", "HW_REG_SHADER_CYCLES_LO", 29, FromGFX12>;
def : Name<"hwreg", "HW_REG_SHADER_CYCLES_HI", 30, FromGFX12>;

def : Name<"message", "MSG_INTERRUPT", 1>;
def : Name<"message", "MSG_DEALLOC_VGPRS", 3, FromGFX11>;
def : Name<"message", "MSG_SAVEWAVE", 4, Descendants<[VI], [GFX11]>.Families>;
def : Name<"message", "MSG_STALL_WAVE_GEN", 5, Descendants<[GFX9], [GFX12]>.Families>;
def : Name<"message", "MSG_HALT_WAVES", 6, Descendants<[GFX9], [GFX12]>.Families>;
def : Name<"message", "MSG_GET_DOORBELL", 10, GFX9ToGFX10>;
def : Name<"message", "MSG_GET_DDID", 11, AnyGFX10>;
defvar Requests = ["GET_DOORBELL", "GET_DDID", "GET_TMA", "GET_REALTIME", "SAVE_WAVE", "GET_TBA", "GET_TBA_TO_PC"];
foreach i = !range(Requests) in def : Name<"message", !strconcat("MSG_RTN_", Requests[i]), !add(128, i), FromGFX11>;

defm : Enumeration<"scope", "scope:SCOPE_", ["CU", "SE", "DEV", "SYS"]>;
defm : Enumeration<"th_load", "th:TH_LOAD_", ["RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT"]>;
defm : Enumeration<"th_scalar", "th:TH_LOAD_", ["RT", "NT", "HT", "LU"]>;
defm : Enumeration<"th_store", "th:TH_STORE_", ["RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"]>;
// At the system's scope the fourth hint means another thing, and isa/print.ts gives it this name.
foreach group = ["th_load", "th_scalar"] in def : Name<group, "th:TH_LOAD_BYPASS", 3>;
def : Name<"th_store", "th:TH_STORE_BYPASS", 3>;
foreach i = 0...3 in def : Name<"th_atomic", "th:TH_ATOMIC_" # ["RT", "NT", "CASCADE_RT", "CASCADE_NT"][i], !mul(i, 2)>;
def : Name<"th_return", "th:TH_ATOMIC_RETURN", 1>;
def : Name<"th_return", "th:TH_ATOMIC_RT_RETURN", 1>;
def : Name<"th_return", "th:TH_ATOMIC_NT_RETURN", 3>;
foreach byte = 0...3 in def : Name<"result_byte", "byte_sel:" # byte, !mul(byte, 4)>;

defvar Indexable = ["SRC0", "SRC1", "SRC2", "DST"];
foreach mask = 0...15 in {
  defvar chosen = !filter(i, !range(4), !ne(!and(mask, !shl(1, i)), 0));
  def : Name<"gpr_idx", "gpr_idx(" # !interleave(!foreach(i, chosen, Indexable[i]), ",") # ")", mask>;
}

defm : Enumeration<"omod", "", ["mul:1", "mul:2", "mul:4", "div:2"]>;
def : Name<"omod", "div:1", 0>;

foreach group = ["dst_sel", "src0_sel", "src1_sel"] in
  defm : Enumeration<group, group # ":", ["BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"]>;
def : Name<"whole_dst_sel", "dst_sel:DWORD", 6>;
defm : Enumeration<"dst_unused", "dst_unused:UNUSED_", ["PAD", "SEXT", "PRESERVE"]>;

def : Name<"dpp8_fi", "fi:0", 1>;
def : Name<"dpp8_fi", "fi:1", 2>;

// Before gfx1100 both spellings set the bit.
def : Name<"bound_ctrl", "bound_ctrl:1", 1>;
def : Name<"bound_ctrl", "bound_ctrl:0", 1, UpToGFX10>;
def : Name<"bound_ctrl", "bound_ctrl:0", 0, FromGFX11>;

foreach value = 0...255 in
  def : Name<"dpp_ctrl", "quad_perm:[" # !interleave(!foreach(at, [0, 2, 4, 6], !and(!srl(value, at), 3)), ",") # "]", value>;
foreach lanes = 1...15 in {
  def : Name<"dpp_ctrl", "row_shl:" # lanes, !add(0x100, lanes)>;
  def : Name<"dpp_ctrl", "row_shr:" # lanes, !add(0x110, lanes)>;
  def : Name<"dpp_ctrl", "row_ror:" # lanes, !add(0x120, lanes)>;
}
def : Name<"dpp_ctrl", "wave_shl:1", 0x130, VIToGFX9>;
def : Name<"dpp_ctrl", "wave_rol:1", 0x134, VIToGFX9>;
def : Name<"dpp_ctrl", "wave_shr:1", 0x138, VIToGFX9>;
def : Name<"dpp_ctrl", "wave_ror:1", 0x13c, VIToGFX9>;
def : Name<"dpp_ctrl", "row_mirror", 0x140>;
def : Name<"dpp_ctrl", "row_half_mirror", 0x141>;
def : Name<"dpp_ctrl", "row_bcast:15", 0x142, VIToGFX9>;
def : Name<"dpp_ctrl", "row_bcast:31", 0x143, VIToGFX9>;
foreach lane = 0...15 in {
  foreach group = ["dpp_ctrl", "wide_dpp_ctrl"] in def : Name<group, "row_newbcast:" # lane, !add(0x150, lane), CDNA>;
  def : Name<"dpp_ctrl", "row_share:" # lane, !add(0x150, lane), RDNA>;
  def : Name<"dpp_ctrl", "row_xmask:" # lane, !add(0x160, lane), RDNA>;
}
