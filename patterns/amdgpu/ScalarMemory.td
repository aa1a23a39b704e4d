// Scalar memory instructions.

defvar ScalarPolicy = (ins ScalarGLC:$glc, DLC:$dlc);

// The base is an address, or a buffer's descriptor; only the first takes a negative offset.
multiclass ScalarLoad<string mnemonic, RegisterClass base, int size, list<int> opcodes, list<Since> renames> {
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

defm S_LOAD_DWORD : ScalarLoad<"s_load_dword", SReg_64, 32, [0, 0, 0, 0, 0, 0, 0], [Gfx11<"s_load_b32">]>;
defm S_LOAD_DWORDX2 : ScalarLoad<"s_load_dwordx2", SReg_64, 64, [1, 1, 1, 1, 1, 1, 1], [Gfx11<"s_load_b64">]>;
defm S_LOAD_DWORDX4 : ScalarLoad<"s_load_dwordx4", SReg_64, 128, [2, 2, 2, 2, 2, 2, 2], [Gfx11<"s_load_b128">]>;
defm S_LOAD_DWORDX8 : ScalarLoad<"s_load_dwordx8", SReg_64, 256, [3, 3, 3, 3, 3, 3, 3], [Gfx11<"s_load_b256">]>;
defm S_LOAD_DWORDX16 : ScalarLoad<"s_load_dwordx16", SReg_64, 512, [4, 4, 4, 4, 4, 4, 4], [Gfx11<"s_load_b512">]>;

defm S_BUFFER_LOAD_DWORD : ScalarLoad<"s_buffer_load_dword", SReg_128, 32, [8, 8, 8, 8, 8, 8, 8],
  [Gfx11<"s_buffer_load_b32">]>;
defm S_BUFFER_LOAD_DWORDX2 : ScalarLoad<"s_buffer_load_dwordx2", SReg_128, 64, [9, 9, 9, 9, 9, 9, 9],
  [Gfx11<"s_buffer_load_b64">]>;
defm S_BUFFER_LOAD_DWORDX4 : ScalarLoad<"s_buffer_load_dwordx4", SReg_128, 128, [10, 10, 10, 10, 10, 10, 10],
  [Gfx11<"s_buffer_load_b128">]>;
defm S_BUFFER_LOAD_DWORDX8 : ScalarLoad<"s_buffer_load_dwordx8", SReg_128, 256, [11, 11, 11, 11, 11, 11, 11],
  [Gfx11<"s_buffer_load_b256">]>;
defm S_BUFFER_LOAD_DWORDX16 : ScalarLoad<"s_buffer_load_dwordx16", SReg_128, 512, [12, 12, 12, 12, 12, 12, 12],
  [Gfx11<"s_buffer_load_b512">]>;

defvar NoAddress = SMEMFormat<false, false, false>;

class ScalarCache<string mnemonic, list<int> opcodes> : Pseudo<mnemonic, opcodes, NoAddress, (outs), (ins), "">;

def S_DCACHE_INV : ScalarCache<"s_dcache_inv", [31, 32, 32, 32, 32, 32, 33]>;
def S_DCACHE_INV_VOL : ScalarCache<"s_dcache_inv_vol", [__, 34, 34, 34, 34, __, __]>;
def S_DCACHE_WB : ScalarCache<"s_dcache_wb", [__, 33, 33, 33, 33, __, __]>;
def S_DCACHE_WB_VOL : ScalarCache<"s_dcache_wb_vol", [__, 35, 35, 35, 35, __, __]>;
def S_GL1_INV : ScalarCache<"s_gl1_inv", [__, __, __, __, __, 31, 32]>;

class Clock<string mnemonic, list<int> opcodes>
    : Pseudo<mnemonic, opcodes, NoAddress, (outs SLoaded_64:$sdata), (ins), "$sdata">;

def S_MEMTIME : Clock<"s_memtime", [30, 36, 36, 36, 36, 36, __]>;
def S_MEMREALTIME : Clock<"s_memrealtime", [__, 37, 37, 37, 37, 37, __]>;
