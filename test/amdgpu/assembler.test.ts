// The assembler's syntax and directives, against llvm-mc, and what it says about a fault.

import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DagselError } from "../../ir/support/diagnostics.js";
import { assembleWithListing } from "../../targets/amdgpu/assembler/listing.js";
import { encode } from "../../targets/amdgpu/isa/encode.js";
import { isaOf, PROCESSORS } from "../../targets/amdgpu/isa/isa.js";
import { readCodeObject } from "../../targets/amdgpu/object/read.js";
import { needs } from "../peers.js";
import { hexOf, llvmEncodings, llvmObject } from "./llvm.js";
import { objectOf, parseInstruction } from "./parse.js";

const SPELLINGS: Record<string, string[]> = {
  gfx600: ["s_load_dwordx2 s[0:1], s[2:3], 0xff", "v_add_i32 v0, vcc, v1, v2", "exp mrt0 v0, v1, off, off done vm"],
  gfx900: [
    "v_add_f32 v0, v1, v2",
    "v_add_f32 v0, v1, s2",
    "V_ADD_F32 v0, -abs(v1), neg(v2) clamp mul:2",
    "v_add_f32 v0, -1.0, v2",
    "v_add_f32 v0, 3.14159, v2",
    "v_add_f32 v0, 0x3f800000, v2",
    "v_add_f32 v0, lit(1.0), v2",
    "v_add_f32 v0, 0.15915494, v2",
    "v_add_f16 v0, 0.1, v2",
    "v_add_u16 v0, -100, v2",
    "v_add_f64 v[0:1], [v2, v3], -4.0",
    "v_rcp_f64 v[0:1], 1.5",
    "v_mov_b32 v[1+2], (1 << 4) | 3 * 0b11 - 010",
    "v_mov_b32 v0, shared_base",
    "s_mov_b64 s[0:1], -17",
    "s_mov_b64 ttmp[4:5], flat_scratch",
    "s_movk_i32 s0, -2",
    "s_waitcnt vmcnt(17) & lgkmcnt(0)",
    "s_waitcnt vmcnt_sat(100)",
    "s_waitcnt 0",
    "s_getreg_b32 s0, hwreg(1, 4, 4)",
    "s_branch -3",
    "v_cndmask_b32 v0, v1, v2",
    "v_cmp_eq_u32 v0, v1",
    "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
    "v_add_f32 v0, v1, v2 src1_sel:WORD_1",
    "v_pk_add_f16 v0, v1, v2 op_sel:[1,0] op_sel_hi:[0,1]",
    "global_load_dword v0, v[2:3], off offset:-4096 glc noslc",
    "ds_swizzle_b32 v0, v1 offset:swizzle(QUAD_PERM, 3, 2, 1, 0)",
    "ds_swizzle_b32 v0, v1 offset:swizzle(SWAP, 16)",
    "ds_swizzle_b32 v0, v1 offset:swizzle(REVERSE, 8)",
    "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST, 4, 1)",
    'ds_swizzle_b32 v0, v1 offset:swizzle(BITMASK_PERM, "01pip")',
  ],
  gfx1100: [
    "global_load_dword v0, v1, s[2:3]",
    "v_add_co_ci_u32 v0, vcc_lo, v1, v2, vcc_lo",
    "v_add_co_ci_u32 v0, s4, v1, v2, s5",
    "v_add_co_ci_u32 v0, v1, v2",
    "v_mov_b32 v0, v1 row_shr:1 bound_ctrl:0",
    "v_fma_f32 v0, 0x1234, s1, 0x1234",
    "v_add_f16 v0.h, v1.l, v200.h",
    "v_pk_fmac_f16 v0, 1.0, v1",
    "v_dual_mul_f32 v0, 2.5, v1 :: v_dual_fmaak_f32 v3, v4, v6, 2.5",
    "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)",
    "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)",
  ],
};

test.for(Object.keys(SPELLINGS))("what people write for %s means what it does to llvm-mc", (cpu, context) => {
  needs(context, "llvm-mc-22");
  const [isa, lines] = [isaOf(cpu), SPELLINGS[cpu]];
  const ours = lines.map((line) => [line, hexOf(encode(isa, parseInstruction(isa, line)).words)]);
  expect(ours).toEqual(llvmEncodings(isa, lines).map((bytes, at) => [lines[at], bytes]));
});

function contentsOf(file: Uint8Array) {
  const { sections } = readCodeObject(file, "a");
  const filled = sections.filter(({ size }) => size > 0);
  return Object.fromEntries(filled.map(({ name, size, bytes }) => [name, [size, Buffer.from(bytes).toString("hex")]]));
}

test.for(
  Object.entries({
    labels: 'top: s_nop 0\n1: s_cbranch_scc0 1f\ns_branch 1b\n1: s_branch top\n"a b": s_branch "a b"',
    "later symbols": "s_mov_b32 s0, end-start\nstart: .long count\nend:\ncount = 3",
    assignments: "n = 1\n.set n, n + 1\n.equ m, n * 100\nv_mov_b32 v[n], m\n.long m, -n, ~n, m / 3, m % 7, n < m",
    "a use before two assignments": ".long b\nb = 1\nb = 2\n.long b",
    "register counts":
      "v_mov_b32 v9, s20\n.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr, max(1, 7, 3), or(1, 4)",
    comments: "# a\ns_nop 1 ; b\ns_nop /* c */ 2 // d\n/* e\nf */ s_nop 3",
    integers: ".rodata\n.byte 1, -1, 255\n.short -2\n.long 0xdeadbeef\n.quad -1, 0x8000000000000000",
    floats: ".rodata\n.float 1.5, -0.0, 1e-40, inf\n.double 0.1, -2",
    strings: '.rodata\n.ascii "a;b", "\\t\\0\\x41\\377\\""\n.asciz "é"',
    space: ".data\n.zero 3\n.space 2, 7\n.fill 3, 2, 0x1234\n.bss\n.zero 100",
    alignment:
      "s_endpgm\n.p2align 4\ns_endpgm\n.p2alignl 5, 0xbf9f0000\n.rodata\n.byte 1\n.balign 8, 9\n.byte 2\n.p2align 4,,3",
    sections: '.data\n.byte 1\n.pushsection .rodata,"a"\n.byte 2\n.popsection\n.byte 3\n.text\n.previous\n.byte 4',
  }),
)("%s give llvm-mc's bytes", ([, text], context) => {
  needs(context, "llvm-mc-22");
  const source = `${text.replace(/^\.rodata/, '.section .rodata,"a"')}\n`;
  expect(contentsOf(objectOf("gfx900", source))).toEqual(contentsOf(llvmObject(isaOf("gfx900"), source, false)));
});

test("the listing marks the bytes that wait for an address", () => {
  const text = "top: s_branch top\ns_add_u32 s0, s0, table@rel32@lo+4\n.data\ntable: .long 1";
  expect(assembleWithListing(isaOf("gfx900"), text, "a.s").listing.replace(/ +/g, " ")).toBe(
    "\ts_branch top ; encoding: [0xff,0xff,0x82,0xbf]\n" +
      "\ts_add_u32 s0, s0, table@rel32@lo+4 ; encoding: [0x00,0xff,0x00,0x80,A,A,A,A]\n",
  );
});

const kernel = (settings: string) =>
  `.p2align 8\nk: s_endpgm\n.rodata\n.amdhsa_kernel k\n${settings}\n.amdhsa_next_free_sgpr 1\n.end_amdhsa_kernel`;

/** The caret belongs under what follows the ▸. */
const BAD_INSTRUCTIONS = [
  ["gfx900", "▸v_frob v0", /^no instruction v_frob is known for gfx900$/],
  [
    "gfx900",
    "▸v_fmac_f32 v0, v1, v2",
    /is known for gfx900; this needs gfx908, gfx90a, gfx942, gfx950, gfx1030, gfx1011, gfx1100, gfx1151, or gfx1200/,
  ],
  ["gfx600", "v_add_f32 v0, v1, v2 ▸row_shr:1", /row_shr does not go with this instruction; this needs gfx803/],
  [
    "gfx900",
    "v_add_f32 v0, v1, v2 ▸dpp8:[0,1,2,3,4,5,6,7]",
    /this needs gfx1030, gfx1011, gfx1100, gfx1151, or gfx1200/,
  ],
  ["gfx900", "v_add_f32 v0, v1, v2 row_shr:1 ▸fi:1", /this needs gfx1030, gfx1011, gfx1100, gfx1151, or gfx1200/],
  ["gfx1100", "v_cndmask_b32 v0, v1, v2, ▸vcc", /lane mask in wave32; this needs wave64/],
  ["gfx900", "v_add_f32 v0, v1▸", /too few operands/],
  ["gfx900", "v_mov_b32 v0, v1, ▸v2", /too many operands/],
  ["gfx900", "v_mov_b32 ▸s0, v1", /expected a 32-bit vector register/],
  ["gfx900", "s_mov_b32 s0, ▸v1", /expected a 32-bit scalar register, or a constant/],
  ["gfx900", "v_mov_b32 v0, ▸v256", /the last such register of gfx900 is v255/],
  ["gfx900", "s_mov_b32 ▸s102, 0", /is s101; this needs gfx600, gfx1030, gfx1011, gfx1100, gfx1151, or gfx1200/],
  ["gfx900", "s_mov_b64 ▸s[1:2], 0", /must start at a multiple of 2/],
  ["gfx90a", "v_add_f64 v[0:1], ▸v[3:4], v[6:7]", /must start at a multiple of 2/],
  ["gfx900", "v_add_f32 v0, s1, ▸s2", /constant bus is full.*one scalar register or literal; this needs gfx1030/],
  ["gfx900", "v_cndmask_b32_e32 v0, ▸s1, v2, vcc", /constant bus is full.*and it reads vcc/],
  ["gfx1100", "v_fma_f32 v0, s1, s2, ▸s3", /constant bus is full.*two scalar/],
  ["gfx1100", "v_lshlrev_b64 v[0:1], s1, ▸s[2:3]", /constant bus is full.*one scalar/],
  ["gfx1100", "v_lshlrev_b64 v[0:1], 100, ▸100", /constant bus is full/],
  ["gfx900", "v_fma_f32 v0, v1, ▸100.0, v2", /takes no literal on gfx900/],
  ["gfx1100", "v_fma_f32 v0, 100.0, ▸200.0, v2", /room for one literal/],
  ["gfx900", "s_add_u32 s0, 100, ▸200", /room for one literal/],
  ["gfx900", "v_mov_b32 v0, ▸0x100000000", /does not fit 32 bits/],
  ["gfx900", "v_add_f16 v0, ▸1e6, v1", /beyond the range of f16/],
  ["gfx900", "v_and_b32 v0, ▸|v1|, v2", /takes no \|x\|/],
  ["gfx900", "global_load_dword v0, v[2:3], off offset:▸4096", /offset must be from -4096 to 4095/],
  ["gfx900", "s_waitcnt lgkmcnt(▸16)", /from 0 to 15/],
  ["gfx900", "v_readlane_b32 ▸m0, v1, 0", /m0 cannot be this operand/],
  ["gfx1100", "s_waitcnt_vscnt ▸s0, 0", /expected null; this needs gfx1030/],
  ["gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 ▸v2, v2", /one must be even and the other odd/],
  ["gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, ▸v5", /must differ modulo 4/],
] as const;

const BAD_PROGRAMS = [
  ["gfx900", "▸.frob 1", /unknown directive \.frob/],
  ["gfx900", "a:\n▸a:", /a is already defined/],
  ["gfx900", "s_branch ▸nowhere", /nowhere is not defined/],
  ["gfx900", "s_branch ▸far\n.zero 131072\nfar:", /beyond a branch's reach/],
  ["gfx900", ".byte 1, ▸256", /256 does not fit 8 bits/],
  ["gfx900", ".byte 1\n▸s_nop 0", /must start at a multiple of 4/],
  ["gfx900", ".long 1 ▸/ 0", /division by zero/],
  ["gfx900", "s_nop 0 ▸/* open", /comment does not end/],
  ["gfx900", ".bss\n▸.long 1", /only zeros/],
  ["gfx900", "▸.zero 0x7fffffff", /larger than the limit/],
  ["gfx900", ".rodata\na: .quad ▸a", /must be in a writable section/],
  ["gfx900", '.amdgcn_target ▸"amdgcn-amd-amdhsa--gfx1100"', /this is for gfx1100, not gfx900/],
  ["gfx900", "▸.amdhsa_kernel k", /\.end_amdhsa_kernel is missing/],
  ["gfx900", kernel("▸.amdhsa_next_free_vgpr 257"), /must be from 0 to 256/],
  ["gfx900", kernel("▸.amdhsa_wavefront_size32 1"), /not a kernel setting of gfx900/],
  ["gfx900", kernel("").replace("kernel k", "kernel ▸k"), /next_free_vgpr is missing/],
  ["gfx1100", kernel(".amdhsa_next_free_vgpr 1\n▸.amdhsa_wavefront_size32 0"), /assembled for wave32 \(see --wave\)/],
  ["gfx900", ".amdgpu_metadata\namdhsa.version: ▸1\n.end_amdgpu_metadata", /amdhsa.version must be a list/],
] as const;

function faultsOf(cpu: string, text: string) {
  try {
    objectOf(cpu, text);
  } catch (error) {
    if (error instanceof DagselError) return error.diagnostics;
    throw error;
  }
  return [];
}

describe("a fault", () => {
  test.for([...BAD_INSTRUCTIONS, ...BAD_PROGRAMS])("on %s: %j", ([cpu, marked, message]) => {
    const lines = marked.split("▸")[0].split("\n");
    const location = { line: lines.length, column: lines.at(-1).length + 1 };
    expect(faultsOf(cpu, marked.replace("▸", ""))).toMatchObject([
      { message: expect.stringMatching(message), location },
    ]);
  });

  test("in each of those instructions is one to llvm-mc too", (context) => {
    needs(context, "llvm-mc-22");
    for (const cpu of new Set(BAD_INSTRUCTIONS.map(([cpu]) => cpu))) {
      const lines = BAD_INSTRUCTIONS.filter((row) => row[0] === cpu).map(([, marked]) => marked.replace("▸", ""));
      const answers = llvmEncodings(isaOf(cpu), lines);
      expect(lines.filter((_, at) => !answers[at].startsWith("error"))).toEqual([]);
    }
  });

  test("costs only its own line, and a file of them stops at twenty", () => {
    expect(faultsOf("gfx900", "s_nop\ns_nop 0\r\nv_frob").map(({ location }) => location.line)).toEqual([1, 3]);
    expect(faultsOf("gfx900", "v_frob\n".repeat(1000))).toHaveLength(20);
  });

  test.for(
    [
      `.long ${"(".repeat(1e5)}1`,
      `.long ${"-".repeat(1e5)}x`,
      `.long x${"+x".repeat(1e5)}`,
      "a = b\nb = a\n.long a",
      ".long 1 << 99999999999, x",
    ].map((text) => [text.slice(0, 30), text]),
  )("in a runaway expression is located: %j", ([, text]) => {
    expect(faultsOf("gfx900", text)[0].location.file).toBe("a.s");
  });

  test("in shuffled tokens is located", () => {
    const lines = [...Object.values(SPELLINGS).flat(), ...BAD_PROGRAMS.map(([, text]) => text.replace("▸", ""))];
    const tokens = lines.map((line) => line.match(/[\w.]+|[^\w]/g));
    const edits = fc.array(fc.tuple(fc.nat(), fc.constantFrom("", ...new Set(tokens.flat()))), { maxLength: 3 });
    const holds = (line: string[], changes: [number, string][]) => {
      const text = changes.reduce((all, [at, token]) => all.with(at % all.length, token), line).join("");
      return faultsOf("gfx1100", text).every(({ location }) => location);
    };
    fc.assert(fc.property(fc.constantFrom(...tokens), edits, holds), { seed: 1, numRuns: 2000 });
  });
});

test.for(PROCESSORS)("on %s, no register's name is taken for a symbol", (cpu, context) => {
  needs(context, "llvm-mc-22");
  const isa = isaOf(cpu);
  const names = "lds_direct pops_exiting_wave_id shared_base private_limit vccz execz scc flat_scratch_base_lo".split(
    " ",
  );
  const lines = [
    ...[...names.map((name) => `src_${name}`), ...names.slice(0, -1), "pc", "tba_lo", "null"].map(
      (name) => `v_mov_b32 v0, ${name}`,
    ),
    "v_add_f32_e64 v0, lds_direct, s0",
    "v_add_f32 v0, v1, lds_direct",
    "v_subrev_f32 v0, lds_direct, v1",
    "v_add_f64 v[0:1], lds_direct, v[0:1]",
    "v_mov_b32_sdwa v0, lds_direct",
    "s_mov_b32 s0, lds_direct",
    "s_mov_b64 s[0:1], pops_exiting_wave_id",
  ];
  const ours = lines.map((line) => {
    try {
      return hexOf(encode(isa, parseInstruction(isa, line)).words);
    } catch {
      return "refused";
    }
  });
  expect(ours).toEqual(llvmEncodings(isa, lines).map((text) => text.replace(/^error.*/, "refused")));
});
