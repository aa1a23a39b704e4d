// Waits, wait states and clauses. In each example, the lines that start with + are the ones that must be added.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Op } from "../../ir/core/ops.js";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { assemble } from "../../targets/amdgpu/assembler/assemble.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import { Trait } from "../../targets/amdgpu/late/instr.js";
import { memorySequence } from "../../targets/amdgpu/late/memory-model.js";
import { writeCodeObject } from "../../targets/amdgpu/object/write.js";
import { needs } from "../peers.js";
import { CPUS, expectEdits, finished, splitKernel } from "./late.js";
import { llcAssembly } from "./llvm.js";

const load = (to: number) => `global_load_dword v${to}, v[20:21], off`;
const STORE = "global_store_dword v[20:21], v22, off";
const SCALAR_LOAD = "s_load_dword s4, s[0:1], 0x0";
const use = (register: string) => `v_mov_b32 v30, ${register}`;

test.each([
  [
    "later loads stay in flight",
    "gfx900",
    `${load(0)}; ${load(1)}; +s_waitcnt vmcnt(1); ${use("v0")}; +s_waitcnt vmcnt(0); ${use("v1")}`,
  ],
  [
    "one wait serves earlier loads",
    "gfx900",
    `${load(0)}; ${load(1)}; +s_waitcnt vmcnt(0); ${use("v1")}; ${use("v0")}`,
  ],
  ["overwriting waits too", "gfx900", `${load(0)}; +s_waitcnt vmcnt(0); v_mov_b32 v0, 0`],
  ["but not by a later load", "gfx900", `${load(0)}; ${load(0)}`],
  ["part of a tuple", "gfx900", `global_load_dwordx4 v[0:3], v[20:21], off; +s_waitcnt vmcnt(0); ${use("v3")}`],
  ["stores count", "gfx900", `${load(0)}; s_nop 0; ${STORE}; +s_waitcnt vmcnt(1); ${use("v0")}`],
  ["stores count apart", "gfx1030", `${load(0)}; ${STORE}; +s_waitcnt vmcnt(0); ${use("v0")}`],
  ["LDS is in order", "gfx900", `ds_read_b32 v0, v9; ds_bpermute_b32 v1, v9, v8; +s_waitcnt lgkmcnt(1); ${use("v0")}`],
  ["scalar loads are not", "gfx900", `ds_read_b32 v0, v9; ${SCALAR_LOAD}; +s_waitcnt lgkmcnt(0); ${use("v0")}`],
  [
    "flat counts in both",
    "gfx900",
    `flat_load_dword v0, v[8:9]; ${load(1)}; +s_waitcnt vmcnt(0) lgkmcnt(0); ${use("v0")}`,
  ],
  [
    "flat keeps its turn",
    "gfx1030",
    `flat_load_dword v0, v[8:9]; ${load(1)}; +s_waitcnt vmcnt(1) lgkmcnt(0); ${use("v0")}`,
  ],
  [
    "a count fits its field",
    "gfx900",
    `ds_read_b32 v0, v9; ${"ds_write_b32 v9, v9; ".repeat(20)}+s_waitcnt lgkmcnt(14); ${use("v0")}`,
  ],
  [
    "an implied read",
    "gfx900",
    "s_load_dwordx2 vcc, s[0:1], 0x0; +s_waitcnt lgkmcnt(0); v_cndmask_b32 v0, v1, v2, vcc",
  ],
  [
    "either half of a pair",
    "gfx1100",
    `${load(0)}; +s_waitcnt vmcnt(0); v_dual_mov_b32 v2, v3 :: v_dual_mov_b32 v5, v0`,
  ],
  ["the worst path", "gfx900", `${load(0)}; s_cbranch_scc0 a; ${load(1)}; a:; +s_waitcnt vmcnt(0); ${use("v0")}`],
  ["a back edge", "gfx900", `a:; +s_waitcnt vmcnt(1); ${use("v0")}; ${load(0)}; ${load(1)}; s_cbranch_scc0 a`],
  [
    "an idle wait goes",
    "gfx1030",
    `-s_waitcnt vmcnt(0) lgkmcnt(0); -s_waitcnt_vscnt null, 0; ${STORE}; s_waitcnt_vscnt null, 0`,
  ],
  [
    "waits merge",
    "gfx900",
    `${load(0)}; ${SCALAR_LOAD}; -s_waitcnt vmcnt(0); +s_waitcnt vmcnt(0) lgkmcnt(0); ${use("s4")}`,
  ],
  ["a replayed run keeps its address", "gfx900", `${load(0)}; +s_nop 0; ${load(20)}`],
  ["also a scalar one", "gfx942", `${SCALAR_LOAD}; +s_nop 0; s_load_dwordx2 s[0:1], s[2:3], 0x0`],
  ["and stores nothing after a load", "gfx90a", `${load(0)}; +s_nop 0; ${STORE}`],
  ["no replay, no break", "gfx803", `${SCALAR_LOAD}; s_load_dwordx2 s[0:1], s[2:3], 0x0`],
  [
    "loads of a kind are a clause",
    "gfx1100",
    `+s_clause 2; ${load(0)}; ${load(1)}; ${load(2)}; ${SCALAR_LOAD}; ${STORE}`,
  ],
  ["a wait ends a clause", "gfx1030", `${load(20)}; +s_waitcnt vmcnt(0); +s_clause 1; ${load(0)}; ${load(1)}`],
  [
    "a long clause is split",
    "gfx1030",
    `+s_clause 31; ${`${load(0)}; `.repeat(32)}+s_clause 1; ${load(1)}; ${load(2)}`,
  ],
])("%s, on %s", (_, cpu, example) => expectEdits(cpu, example));

test("a store waits for a scalar load of memory that may change", () => {
  expectEdits("gfx900", `${SCALAR_LOAD}; ${STORE}`);
  expectEdits("gfx900", `${SCALAR_LOAD}; +s_waitcnt lgkmcnt(0); ${STORE}`, (traits) => traits);
});

test("flat loads of global memory keep their turn", () => {
  const example = `flat_load_dword v0, v[8:9]; flat_load_dword v1, v[8:9]; +s_waitcnt vmcnt(1); ${use("v0")}`;
  expectEdits("gfx803", example, (traits) => (traits & Trait.Flat ? traits ^ Trait.Flat ^ Trait.Vmem : traits));
});

const DPP = "v_mov_b32 v0, v1 row_shr:1";
const WRITES_EXEC = "v_cmpx_eq_u32 vcc, v8, v9";

describe.each([
  ["v_readfirstlane_b32 s4, v8", "buffer_load_dword v0, off, s[0:3], s4", [5, 5, 5, 5]],
  ["v_readfirstlane_b32 s4, v8", "s_load_dword s0, s[4:5], 0x0", [0, 0, 0, 0]],
  ["v_readfirstlane_b32 s4, v8", "v_readlane_b32 s0, v1, s4", [4, 4, 4, 4]],
  ["v_cmp_eq_u32 vcc, v8, v9", "v_div_fmas_f32 v0, v1, v2, v3", [4, 4, 4, 4]],
  ["v_mov_b32 v1, 0", DPP, [2, 2, 2, 2]],
  [WRITES_EXEC, DPP, [5, 5, 5, 5]],
  ["flat_store_dwordx3 v[8:9], v[0:2]", "v_mov_b32 v2, 0", [1, 1, 1, 2]],
  ["flat_store_dwordx2 v[8:9], v[0:1]", "v_mov_b32 v1, 0", [0, 0, 0, 0]],
  ["s_setreg_b32 hwreg(1), s0", "s_getreg_b32 s1, hwreg(1)", [2, 2, 2, 2]],
  ["s_setreg_b32 hwreg(1), s0", "s_getreg_b32 s1, hwreg(2)", [0, 0, 0, 0]],
  ["s_mov_b32 m0, 0", "s_movrels_b32 s0, s1", [0, 1, 1, 1]],
  ["s_mov_b32 m0, 0", "s_sendmsg 1", [1, 1, 1, 1]],
  ["v_cmp_eq_u32 vcc, v8, v9", "v_cndmask_b32 v0, v1, v2, vcc", [0, 0, 0, 2]],
  ["v_mov_b32 v1, 0", "v_readfirstlane_b32 s0, v1", [0, 0, 0, 1]],
  [WRITES_EXEC, "v_readfirstlane_b32 s0, v1", [0, 0, 0, 4]],
  ["v_rcp_f32 v1, v2", use("v1"), [0, 0, 0, 1]],
  ["v_rcp_f32 v1, v2", "v_sqrt_f32 v0, v1", [0, 0, 0, 0]],
  ["v_mov_b32 v1, v2 dst_sel:WORD_1", use("v1"), [0, 0, 0, 1]],
])("%s, then %s", (first, second, gaps) => {
  test.each(gaps.map((gap, at) => [CPUS[at], gap] as const))("on %s needs %d wait states", (cpu, gap) => {
    const nop = (states: number) => (states > 0 ? `+s_nop ${states - 1}; ` : "");
    expectEdits(cpu, `${first}; ${nop(gap)}${second}`);
    expectEdits(cpu, `${first}; s_mov_b32 s9, 0; ${nop(gap - 1)}${second}`);
    expectEdits(cpu, `${first}; s_cbranch_scc0 a; s_nop 7; a:; ${nop(gap - 1)}${second}`);
    const loop = finished(cpu, ["a:", second, "s_nop 7", first, "s_cbranch_scc0 a", "s_endpgm"]);
    // A wait counts as a state too.
    const given = loop[1].startsWith("s_waitcnt") ? 2 : 1;
    expect(loop[given].startsWith("s_nop") ? Number(loop[given].slice(6)) + 1 : 0).toBe(Math.max(gap - given, 0));
  });
});

test("gfx942 waits after a packed operation", () => {
  const packed = "v_pk_mul_f16 v1, v2, v3";
  expectEdits("gfx942", `${packed}; +s_nop 0; ${use("v1")}`);
  expectEdits("gfx942", `${packed} op_sel_hi:[0,1]; ${use("v1")}`);
  expectEdits("gfx90a", `${packed}; ${use("v1")}`);
});

const RCP = "v_rcp_f32 v1, v2";
const DRAIN = "+s_waitcnt_depctr depctr_va_vdst(0)";
const others = (count: number) => "v_mov_b32 v9, 0; ".repeat(count);
const SWAPS = "+v_swap_b32 v2, v6; +v_swap_b32 v3, v7";

test.each([
  ["gfx1100", `${RCP}; ${others(5)}s_nop 7; ${DRAIN}; ${use("v1")}; ${use("v1")}`],
  ["gfx1100", `${RCP}; ${others(6)}${use("v1")}`],
  ["gfx1100", `${RCP}; v_rcp_f32 v3, v2; v_rcp_f32 v4, v2; ${use("v1")}; ${DRAIN}; ${use("v3")}`],
  ["gfx1100", `${RCP}; ${STORE}; ${use("v1")}`],
  ["gfx1030", `${RCP}; ${use("v1")}; v_cmpx_eq_u32 v8, v9; ${DPP}`],
  ["gfx1100", "v_cmpx_eq_u32 v8, v9; v_nop; +v_mov_b32 v1, v1; v_permlane16_b32 v0, v1, s0, s1"],
  ["gfx900", "a:; s_mov_b32 vcc_lo, 0; s_mov_b32 vcc_hi, 0; s_nop 7; +s_mov_b64 vcc, vcc; s_cbranch_vccz a"],
  ["gfx900", "a:; s_mov_b32 vcc_lo, 0; s_and_b64 vcc, vcc, exec; s_cbranch_vccz a"],
  ["gfx90a", `${SWAPS}; -v_lshlrev_b64 v[0:1], v7, v[4:5]; +v_lshlrev_b64 v[0:1], v3, v[4:5]; ${SWAPS}`],
  ["gfx90a", "v_lshlrev_b64 v[0:1], v7, v[8:9]"],
])("on %s: %s", (cpu, example) => expectEdits(cpu, example));

test.each([
  [
    "scalar loads and LDS count apart",
    "s_load_b32 s0, s[0:1], 0x0; ds_load_b32 v0, v1; ds_load_b32 v2, v1; +s_wait_dscnt 0x1; v_not_b32 v3, v0; +s_wait_kmcnt 0x0; s_not_b32 s1, s0",
  ],
  [
    "two counts share a wait",
    "global_load_b32 v0, v1, s[0:1]; ds_load_b32 v2, v1; ds_load_b32 v3, v1; +s_wait_loadcnt_dscnt 0x1; v_or_b32 v0, v0, v2",
  ],
  [
    "loads may deliver out of turn",
    "global_load_b32 v0, v1, s[0:1]; +s_wait_loadcnt 0x0; global_load_b32 v0, v2, s[0:1]",
  ],
  ["an idle wait goes", "-s_wait_storecnt 0x0; global_store_b32 v0, v1, s[0:1]; s_wait_storecnt 0x0"],
  ["an SGPR that no vector instruction has read is safe", "s_mov_b32 s0, 1; v_not_b32 v0, s0"],
  ["its pair is then unsafe", "v_not_b32 v0, s0; s_mov_b32 s1, 1; +s_wait_alu depctr_sa_sdst(0); s_not_b32 s2, s1"],
  [
    "so is vcc",
    "v_not_b32 v0, vcc_lo; v_cmp_eq_u32 vcc_lo, v0, v1; +s_wait_alu depctr_va_vcc(0); v_cndmask_b32 v0, v1, v2, vcc_lo",
  ],
])("on gfx1200 %s", (_, example) => expectEdits("gfx1200", example));

test.each([
  "v_mov_b32 v1, 0; +s_nop 1; v_permlane32_swap_b32 v0, v1",
  "v_mfma_f32_16x16x32_f16 v[0:3], v[4:7], v[8:11], 0; +s_nop 7; v_mov_b32 v4, v0",
])("on gfx950: %s", (example) => expectEdits("gfx950", example));

const KERNELS = ["quadratic_f64", "warp_reduce", "spmv_csr"];

describe.for(CPUS.slice(0, -1).map((cpu, at) => [KERNELS[at % 3], cpu]))("llc's %s for %s", ([name, cpu]) => {
  test("gets as many wait states as llc gave it, and with its waits made afresh passes the simulator", async (context) => {
    needs(context, "llc-22");
    const isa = isaOf(cpu);
    const { head, lines, tail } = splitKernel(llcAssembly(cpu, `kernels/${name}`));
    const padding = (code: string[]) => code.filter((line) => /^s_(nop|waitcnt_depctr)/.test(line));
    const bare = lines.filter((line) => !/^s_(nop|waitcnt_depctr|clause)/.test(line));
    expect(padding(finished(cpu, bare))).toEqual(padding(lines));

    const run = async (code: string[]) => {
      const device = amdgpuSimulator();
      const path = `test/cases/kernels/${name}.launch.json`;
      const object = writeCodeObject(assemble(isa, `${head}${code.join("\n")}\n${tail}`, "a.s"));
      return describeMismatches(
        await runLaunch(device, device.load(object), parseLaunchFile(readFileSync(path, "utf8"), path)),
      );
    };
    const { before } = memorySequence(isa, { op: Op.Barrier, access: 0, flags: 0, imm: 0 });
    const waitless = bare
      .filter((line) => !line.startsWith("s_waitcnt"))
      .flatMap((line) => (line === "s_barrier" ? [...before.map((each) => printInstruction(isa, each)), line] : line));
    await expect(run(waitless)).rejects.toThrow(/needs/);
    expect(await run(finished(cpu, waitless))).toEqual([]);
  });
});

test.each([
  [
    "gfx1100",
    "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[8:15], 0; +v_nop; v_wmma_f16_16x16x16_f16 v[16:23], v[0:7], v[8:15], 0",
  ],
  [
    "gfx1200",
    "v_wmma_f16_16x16x16_f16 v[0:3], v[4:7], v[4:7], 0; +v_nop; v_wmma_f16_16x16x16_f16 v[8:11], v[4:7], v[0:3], 0",
  ],
])("on %s a product's factor is not the result just before", (cpu, example) => expectEdits(cpu, example));

test.each([
  "global_load_dword v0, v1, s[0:1]; +s_waitcnt_depctr depctr_vm_vsrc(0); s_mov_b32 s0, 0; s_mov_b32 s1, 0",
  "s_load_dword s4, s[0:1], 0x0; +s_mov_b32 null, 0; v_readfirstlane_b32 s0, v0",
  "s_mov_b32 s0, exec_lo; +s_waitcnt_depctr depctr_sa_sdst(0); v_cmpx_eq_u32 v0, v1",
  "ds_write_b32 v0, v1; s_cbranch_scc0 end; +s_waitcnt_vscnt null, 0; global_store_dword v0, v1, s[0:1]; end:",
  `s_cbranch_scc0 end; +s_nop 0; ${"v_not_b32 v0, v0; ".repeat(63)}end:`,
])("on gfx1010: %#", (example) => expectEdits("gfx1010", example));
