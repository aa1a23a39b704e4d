// The wave simulator on hand-written code. The values are worked out from the ISA.

import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { runWave, waveKernel } from "./wave.js";

/** A processor, a body, and what it leaves in v4 and on. */
const VALUES: [string, string, ...number[]][] = [
  ["gfx900", "s_add_u32 s6, -1, 2; s_addc_u32 s7, 5, 0; v_mov_b32 v4, s6; v_mov_b32 v5, s7", 1, 6],
  ["gfx900", "s_add_i32 s6, 0x7fffffff, 1; s_cselect_b32 s6, 7, 8; v_mov_b32 v4, s6", 7],
  ["gfx900", "s_movk_i32 s6, 0xf80; s_bfe_i32 s6, s6, 0x80004; v_mov_b32 v4, s6", -8],
  ["gfx900", "s_flbit_i32_b32 s6, 0; s_ff1_i32_b64 s7, 48; v_mov_b32 v4, s6; v_mov_b32 v5, s7", -1, 4],
  ["gfx900", "v_mov_b32 v1, -1; v_add_co_u32 v4, vcc, 2, v1; v_addc_co_u32 v5, vcc, 3, v0, vcc", 1, 4],
  ["gfx900", "v_mov_b32 v1, 0x1800000; v_mul_i32_i24 v4, 2, v1; v_mul_hi_u32 v5, -1, -1", -(2 ** 24), -2],
  ["gfx900", "v_mad_i64_i32 v[4:5], vcc, -3, 4, 1; v_sub_u32 v6, 1, 2 clamp", -11, -1, 0],
  ["gfx900", "v_mov_b32 v1, 0x8002; v_mov_b32 v2, 0x0c080d01; v_perm_b32 v4, 0, v1, v2", 0x00ffff80],
  ["gfx900", "v_mov_b32 v1, 0x8000; v_add_u32_sdwa v4, sext(v1), v0 src0_sel:BYTE_1", -128],
  ["gfx900", "v_mov_b32 v1, 0x10002; v_pk_add_u16 v4, v1, v1 op_sel:[1,0] op_sel_hi:[0,0]", 0x40003],
  ["gfx900", "v_mov_b32 v4, -1; v_add_u16 v4, 1, v0", 1],
  ["gfx1030", "v_mov_b32 v4, -1; v_add_nc_u16 v4, 1, v0", 0xffff0001],
  ["gfx900", "v_cvt_i32_f32 v4, 0x7fc00000; v_cvt_u32_f32 v5, -1.0; v_cvt_i32_f32 v6, 1e10", 0, 0, 0x7fffffff],
  ["gfx900", "v_max_f32 v4, 0x7f800001, v0; v_max_f32 v5, 0x7fc00000, v0", 0x7fc00001, 0],
  ["gfx900", "v_fma_f32 v4, neg(2.0), abs(-4.0), 1.0; v_add_f32 v5, 1.0, 1.0 clamp", 0xc0e00000, 0x3f800000],
  ["gfx900", "v_cvt_pkrtz_f16_f32 v4, 4.0, 0.5 clamp; v_cvt_pkrtz_f16_f32 v5, -1.0, 2.0 clamp", 0x38003c00, 0x3c000000],
  ["gfx900", "v_add_f32 v4, 1, v0; v_mad_f32 v5, 1, 1.0, v0", 1, 0],
  ["gfx900", "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0; v_add_f32 v4, 1, v0", 0],
  ["gfx900", "v_fract_f64 v[4:5], 0x3ff80000", 0, 0x3fe00000],
  ["gfx1100", "v_mov_b32 v4, 1; v_mov_b32 v5, 2; v_dual_mov_b32 v4, v5 :: v_dual_mov_b32 v5, v4", 2, 1],
  [
    "gfx900",
    `v_mov_b32 v1, 3; ds_write_b32 v0, v1; ds_inc_rtn_u32 v4, v0, v1; ds_read_b32 v5, v0; s_waitcnt lgkmcnt(0)`,
    3,
    0,
  ],
];

test.each(VALUES)("%s: %s", async (cpu, body, ...values) => {
  const [words] = await runWave(cpu, body);
  expect(words.slice(0, values.length)).toEqual(values.map((value) => value | 0));
});

/** What v4 is in each of 64 threads. */
const LANES: [string, string, (thread: number) => number][] = [
  ["gfx900", "v_mov_b32 v4, -1; s_nop 1; v_mov_b32_dpp v4, v0 row_shr:2", (t) => (t % 16 < 2 ? -1 : t - 2)],
  ["gfx1100", "v_mov_b32_dpp v4, v0 row_xmask:5", (t) => t ^ 5],
  ["gfx900", "ds_swizzle_b32 v4, v0 offset:swizzle(SWAP,16); s_waitcnt lgkmcnt(0)", (t) => t ^ 16],
  ["gfx900", "v_mov_b32 v1, 160; ds_bpermute_b32 v4, v1, v0; s_waitcnt lgkmcnt(0)", () => 40],
  ["gfx1100", "v_mov_b32 v1, 160; ds_bpermute_b32 v4, v1, v0; s_waitcnt lgkmcnt(0)", (t) => (t & 32) + 8],
  ["gfx900", "v_mbcnt_lo_u32_b32 v4, -1, 0; v_mbcnt_hi_u32_b32 v4, 1, v4", (t) => Math.min(t, 33)],
  [
    "gfx900",
    `v_mov_b32 v4, -1; v_cmp_lt_u32 vcc, 40, v0; s_and_saveexec_b64 s[6:7], vcc
    v_readfirstlane_b32 s8, v0; v_mov_b32 v4, s8; s_mov_b64 exec, s[6:7]`,
    (t) => (t > 40 ? 41 : -1),
  ],
];

test.each(LANES)("%s: %s", async (cpu, body, expected) => {
  const threads = await runWave(cpu, body, { block: 64 });
  expect(threads.map(([v4]) => v4)).toEqual(threads.map((_, thread) => expected(thread)));
});

const LOAD = "flat_load_dword v4, v[10:11]";
const OWN_CELL = "v_lshlrev_b32 v1, 2, v0; v_xor_b32 v2, 256, v1";

/** Each body is right with what is in braces, and without it gives the error. */
const REMEDIES: [string, string, string][] = [
  ["gfx900", "s_load_dword s6, s[4:5], 0; {s_waitcnt lgkmcnt(0)}; v_mov_b32 v4, s6", "reads s6 while"],
  ["gfx900", `${LOAD}; s_waitcnt vmcnt(0); {s_waitcnt lgkmcnt(0)}`, "a wait for lgkmcnt(0)"],
  ["gfx803", `${LOAD}; {s_waitcnt vmcnt(0)}; v_mov_b32 v4, 0`, "overwrites v4 while"],
  [
    "gfx900",
    "s_load_dword s6, s[4:5], 0; s_load_dword s7, s[4:5], 4; s_waitcnt lgkmcnt(1); {s_waitcnt 0}; s_mov_b32 s8, s6",
    "a wait for lgkmcnt(0)",
  ],
  [
    "gfx1100",
    "global_load_b32 v4, v[10:11], off; global_load_b32 v1, v[10:11], off; s_waitcnt vmcnt(2); {s_waitcnt vmcnt(1)}",
    "a wait for vmcnt(1)",
  ],
  [
    "gfx1030",
    `${OWN_CELL}; ds_write_b32 v1, v0; {s_waitcnt lgkmcnt(0)}; s_barrier; ds_read_b32 v4, v2; s_waitcnt 0`,
    "before a barrier with no wait for lgkmcnt",
  ],
  [
    "gfx900",
    `v_cmp_gt_u32 vcc, 64, v0; s_cbranch_vccnz wait; v_mov_b32 v1, 0; global_store_dword v1, v1, s[4:5]; s_endpgm
     wait:; s_barrier; {s_dcache_inv}; s_load_dword s6, s[4:5], 0; s_waitcnt 0`,
    "the scalar cache does not see",
  ],
  ["gfx900", "v_mov_b32 v1, 0; s_nop 0; {s_nop 0}; v_mov_b32_dpp v4, v1 row_shr:1", "needs 2 wait states"],
  ["gfx900", "v_cmp_eq_u32 vcc, 0, v0; {s_nop 3}; v_div_fmas_f32 v4, 1.0, 1.0, 1.0", "needs 4 wait states"],
  ["gfx942", "v_cmp_eq_u32 vcc, 0, v0; {s_nop 1}; v_cndmask_b32 v4, 0, v0, vcc", "needs 2 wait states"],
  [
    "gfx1100",
    "v_mov_b32 v1, 0; v_rcp_f16 v1.h, v0.l; v_add_f16 v2.l, v1.l, v1.l; {s_waitcnt_depctr 0xfff}; v_add_f16 v4.l, v1.h, v1.l",
    "needs s_waitcnt_depctr",
  ],
  ["gfx1100", "v_rcp_f32 v1, v0; {s_waitcnt_depctr 0xfff}; v_mov_b32 v4, v1", "needs s_waitcnt_depctr"],
  ["gfx90a", "s_mov_b32 vcc_lo, 0; {s_mov_b64 vcc, vcc}; s_cbranch_vccz 0", "may test a stale flag"],
  ["gfx900", `s_load_dword s6, s[4:5], 0; {s_nop 0}; s_load_dword s4, s[0:1], 0`, "XNACK may replay"],
  ["gfx803", `${OWN_CELL}; {s_mov_b32 m0, -1}; ds_write_b32 v1, v0`, "past the bound of 0 in m0"],
];

test.each(REMEDIES)("%s: %s", async (cpu, body, error) => {
  await runWave(cpu, body.replace(/[{}]/g, ""), { block: 128 });
  await expect(runWave(cpu, body.replace(/{.*}/, ""), { block: 128 })).rejects.toThrow(error);
});

test.each([
  ["gfx900", "v_mov_b32 v16, 0", "uses v16, but the kernel's descriptor asks for 16 VGPRs"],
  ["gfx900", "s_mov_b32 s24, 0", "asks for 24 SGPRs"],
  ["gfx1100", "v_mad_u64_u32 v[4:5], null, v5, v0, 0", "has v5 as a source and a result"],
  ["gfx900", "global_store_dword v[10:11], v0, off offset:16", "lane 0 of wave 0 of block (0,0,0) at 0x"],
  ["gfx900", "global_store_dword v[2:3], v0, off", "in no live allocation"],
  ["gfx900", "ds_write_b32 v0, v0 offset:1024", "out-of-bounds 4-byte write at offset 1024 of the block's LDS"],
  ["gfx1100", "scratch_store_b32 v0, v0, off", "the lane's 0 bytes of scratch"],
  ["gfx900", "global_store_dword v[10:11], v0, off; s_load_dword s6, s[4:5], 0", "the scalar cache does not see"],
  ["gfx900", "s_setpc_b64 s[4:5]", "jumps to an address that has no code"],
  ["gfx900", "s_trap 2", "the kernel traps"],
  ["gfx900", "again:; s_branch again", "step limit"],
  ["gfx900", ".long 0xffffffff", "starts no instruction of gfx900"],
  ["gfx900", "ds_gws_sema_v gds", "the simulator does not run ds_gws_sema_v"],
])("%s: %s is a fault", async (cpu, body, error) => {
  await expect(runWave(cpu, body)).rejects.toThrow(error);
});

test("the arguments may be read up to a multiple of 16 bytes", async () => {
  const read = (offset) => runWave("gfx900", `s_load_dword s6, s[0:1], ${offset}; s_waitcnt lgkmcnt(0)`);
  await read(12);
  await expect(read(16)).rejects.toThrow("at offset 16 of the kernel's arguments");
});

test("registers and LDS start as garbage, and the descriptor sets the float mode", async () => {
  const body = "v_mov_b32 v5, s17; ds_read_b32 v6, v0; v_add_f32 v7, 1, v0; s_waitcnt lgkmcnt(0)";
  const [words] = await runWave("gfx900", body, { settings: ".amdhsa_float_denorm_mode_32 0" });
  expect(words.map((word) => word === 0)).toEqual([false, false, false, true]);
});

describe("loading refuses", () => {
  const object = waveKernel("gfx900", "");
  test.each([
    ["text", "s_endpgm", undefined, "a code object's bytes"],
    ["a file that is cut short", object.subarray(0, 200), undefined, "k.hsaco"],
    ["another processor's code", object, "gfx1100", "is for gfx900, not gfx1100"],
    ["an unknown processor", object, "gfx600", "has no model of gfx600"],
  ])("%s", (_, code: Uint8Array, cpu, error) => {
    expect(() => amdgpuSimulator({ cpu }).load(code, { file: "k.hsaco" })).toThrow(error);
  });
});
