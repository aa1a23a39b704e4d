// Scalar memory instructions.

defvar ScalarPolicy = (ins ScalarGLC:$glc, DLC:$dlc, ScalarHint:$th, CacheScope:$scope);

// The base is an address, or a buffer's descriptor; only the first takes a negative offset.
multiclass ScalarLoad<string mnemonic, RegisterClass base, int size, Numbers opcodes, list<Since> renames = []> {
  defvar result = (outs RunOf<"SLoaded", size>.Class:$sdata);
  defvar signed = !eq(base, SReg_64);
  let Operation = NAME, mayLoad = true in {
    let Variant = "IMM" in
    def _IMM : Pseudo<mnemonic, opcodes, SMEMFormat<true, false, signed>, result,
      !con((ins base:$sbase, Hex:$offset), ScalarPolicy), "$sdata, $sbase, $offset", renames>;
    let Variant = "SGPR" in
    def _SGPR : Pseudo<mnemonic, opcodes, SMEMFormat<false, true, signed>, result,
      !con((ins base:$sbase, SReg_32:$soffset), ScalarPolicy), "$sdata, $sbase, $soffset", renames>;
    let Variant = "SGPR_IMM" in
    def _SGPR_IMM : Pseudo<mnemonic, opcodes, SMEMFormat<true, true, signed>, result,
      !con((ins base:$sbase, SReg_32:$soffset, AddedOffset:$offset), ScalarPolicy), "$sdata, $sbase, $soffset", renames>;
  }
}

defm S_LOAD_DWORD : ScalarLoad<"s_load_dword", SReg_64, 32, Opcode<0>, [Gfx11<"s_load_b32">]>;
defm S_LOAD_DWORDX2 : ScalarLoad<"s_load_dwordx2", SReg_64, 64, Opcode<1>, [Gfx11<"s_load_b64">]>;
defm S_LOAD_DWORDX4 : ScalarLoad<"s_load_dwordx4", SReg_64, 128, Opcode<2>, [Gfx11<"s_load_b128">]>;
defm S_LOAD_DWORDX8 : ScalarLoad<"s_load_dwordx8", SReg_64, 256, Opcode<3>, [Gfx11<"s_load_b256">]>;
defm S_LOAD_DWORDX16 : ScalarLoad<"s_load_dwordx16", SReg_64, 512, Opcode<4>, [Gfx11<"s_load_b512">]>;

defm S_BUFFER_LOAD_DWORD : ScalarLoad<"s_buffer_load_dword", SReg_128, 32, Opcode<8, gfx12=16>, [Gfx11<"s_buffer_load_b32">]>;
defm S_BUFFER_LOAD_DWORDX2 : ScalarLoad<"s_buffer_load_dwordx2", SReg_128, 64, Opcode<9, gfx12=17>, [Gfx11<"s_buffer_load_b64">]>;
defm S_BUFFER_LOAD_DWORDX4 : ScalarLoad<"s_buffer_load_dwordx4", SReg_128, 128, Opcode<10, gfx12=18>, [Gfx11<"s_buffer_load_b128">]>;
defm S_BUFFER_LOAD_DWORDX8 : ScalarLoad<"s_buffer_load_dwordx8", SReg_128, 256, Opcode<11, gfx12=19>, [Gfx11<"s_buffer_load_b256">]>;
defm S_BUFFER_LOAD_DWORDX16 : ScalarLoad<"s_buffer_load_dwordx16", SReg_128, 512, Opcode<12, gfx12=20>,
  [Gfx11<"s_buffer_load_b512">]>;

defm S_LOAD_DWORDX3 : ScalarLoad<"s_load_b96", SReg_64, 96, Opcode<gfx12=5>>;
defm S_BUFFER_LOAD_DWORDX3 : ScalarLoad<"s_buffer_load_b96", SReg_128, 96, Opcode<gfx12=21>>;
foreach i = 0...3 in {
  defvar type = ["i8", "u8", "i16", "u16"][i];
  defm S_LOAD_#!toupper(type) : ScalarLoad<"s_load_" # type, SReg_64, 32, Opcode<gfx12=!add(8, i)>>;
  defm S_BUFFER_LOAD_#!toupper(type) : ScalarLoad<"s_buffer_load_" # type, SReg_128, 32, Opcode<gfx12=!add(24, i)>>;
}

defvar NoAddress = SMEMFormat<false, false, false>;

class ScalarCache<string mnemonic, Numbers opcodes> : Pseudo<mnemonic, opcodes, NoAddress, (outs), (ins), "">;

def S_DCACHE_INV : ScalarCache<"s_dcache_inv", Opcode<31, gfx8=32, gfx11=33>>;
def S_DCACHE_INV_VOL : ScalarCache<"s_dcache_inv_vol", Opcode<gfx8=34, gfx10=Gone>>;
def S_DCACHE_WB : ScalarCache<"s_dcache_wb", Opcode<gfx8=33, gfx10=Gone, gfx101=33>>;
def S_DCACHE_WB_VOL : ScalarCache<"s_dcache_wb_vol", Opcode<gfx8=35, gfx10=Gone>>;
def S_GL1_INV : ScalarCache<"s_gl1_inv", Opcode<gfx10=31, gfx11=32, gfx12=Gone>>;

class Clock<string mnemonic, Numbers opcodes>
    : Pseudo<mnemonic, opcodes, NoAddress, (outs SLoaded_64:$sdata), (ins), "$sdata">;

def S_MEMTIME : Clock<"s_memtime", Opcode<30, gfx8=36, gfx11=Gone>>;
def S_MEMREALTIME : Clock<"s_memrealtime", Opcode<gfx8=37, gfx11=Gone>>;
