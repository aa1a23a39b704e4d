// What the hardware table doesn't cover. The values are worked out from the ISA.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { nvptxCases } from "../cases.js";
import { inScratchFolder, needs, runPeer } from "../peers.js";
import { kernel, simulate } from "./kernel.js";

const PAIR = "mov.b64 {r0, r1}, d0;";
const FLAG = "selp.b32 r0, 1, 0, p;";
const DECLARATIONS = `
.extern .func (.param .b64 r) malloc(.param .b64 n);
.extern .func free(.param .b64 a);
.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
.func (.reg .b32 y) sum(.reg .b32 n) {
  .local .align 4 .b8 kept[4]; .reg .pred p; .reg .b32 m;
  st.local.b32 [kept], n; mov.b32 y, 0; setp.eq.b32 p, n, 0; @p ret;
  sub.s32 m, n, 1; call (y), sum, (m); ld.local.b32 m, [kept]; add.s32 y, y, m; ret;
}
.func (.param .b32 y) second(.param .align 4 .b8 s[8]) {
  .reg .b64 a; .reg .b32 v; mov.b64 a, s; ld.local.b32 v, [a+4]; st.param.b32 [y], v; ret;
}
.global .u32 table[2][2] = {{1}, {3, 4}};
.const .f32 half = 0.5;
.global .u64 pointers[3] = {generic(table)+12, generic(half), second};
.global .align 8 .u8 masked[8] = {${[0, 1, 2, 3, 4, 5, 6, 7].map((n) => `0xFF${"00".repeat(n)}(generic(table)+8)`)}};
.global .u8 format[7] = {37, 100, 32, 37, 103, 10, 0};
.shared .align 4 .b8 cell[8];
.extern .shared .align 4 .b8 dynamic[];`;

/** A body that leaves its results in r0 and on. */
const VALUES: [string, ...number[]][] = [
  ["add.cc.u32 r0, -1, 2; addc.cc.u32 r1, -1, 0; addc.u32 r2, 5, 0;", 1, 0, 6],
  [`sub.cc.u64 d1, 0, 1; subc.u64 d0, 0x100000000, 0; ${PAIR}`, -1, 0],
  ["mad.lo.cc.u32 r0, -1, -1, -1; madc.hi.u32 r1, -1, -1, 0;", 0, -1],
  [
    "mul24.hi.s32 r0, 0x800000, 0x10000; sad.s32 r1, -3, 4, 10; dp4a.s32.u32 r2, 0xff02, 0xff03, 1;",
    -(2 ** 23),
    17,
    -248,
  ],
  [`bfi.b32 r2, 0xab, -1, 28, 8; bfi.b64 d0, 0xabcd, 0, 24, 12; ${PAIR}`, 0xcd000000, 0xb, 0xbfffffff],
  [
    "lop3.b32 r0, 0xf0, 0xcc, 0xaa, 0x96; bfind.shiftamt.u32 r1, 1; prmt.b32.b4e r2, 0x03020100, 0x07060504, 1;",
    0x96,
    31,
    0x06070001,
  ],
  [
    "add.rp.f32 r0, 0f3F800000, 0f00000001; div.rz.f32 r1, 1.0, 3.0; sqrt.rp.f32 r2, 2.0;",
    0x3f800001,
    0x3eaaaaaa,
    0x3fb504f4,
  ],
  ["sub.rm.f32 r0, 1.0, 1.0; mul.sat.f32 r1, 2.0, 3.0; mul.ftz.f32 r2, 0f00800000, 0.5;", 0x80000000, 0x3f800000, 0],
  [
    "cvt.rn.f16x2.f32 r0, 1.0, 2.0; fma.rn.f16x2 r1, r0, r0, r0; set.gt.u32.f16x2 r2, r1, r0;",
    0x3c004000,
    0x40004600,
    -1,
  ],
  ["set.lt.f32.s32 r0, -1, 0; slct.b32.s32 r1, 1, 2, -1; cvt.sat.s8.s32 r2, -300;", 0x3f800000, 2, -128],
  [`setp.lt.s32 p|q, 1, 0; setp.eq.and.s32 p, 1, 1, !q; ${FLAG}`, 0],
  [`testp.subnormal.f32 p, 0f00000001; ${FLAG} mov.f32 r1, 0f7F800001;`, 1, 0x7f800001],
  [`mov.b64 {h0, h1, h2, h3}, 0x0004000300020001; mov.b64 d0, {h3, h2, h1, h0}; ${PAIR}`, 0x30004, 0x10002],
  [`st.u8 [out], 0x80; ld.global.s8 d0, [out]; ${PAIR}`, -128, -1],
  [
    "mov.u32 r3, cell; st.shared.b32 [r3+4], 7; cvta.shared.u64 d0, cell; ld.b32 r0, [d0+4]; isspacep.shared p, d0; selp.b32 r1, 1, 0, p;",
    7,
    1,
  ],
  ["st.shared.b32 [dynamic+4], 9; ld.shared.b32 r0, [dynamic+4]; mov.u32 r1, %dynamic_smem_size;", 9, 8],
  [
    "atom.dec.u32 r0, [out], 5; atom.inc.u32 r1, [out], 5; atom.cas.b32 r2, [out], 0, 8; atom.exch.b32 r3, [out], 1;",
    0,
    5,
    0,
    8,
  ],
  ["red.global.add.f32 [out], 0f00000001; fence.acq_rel.gpu; ld.acquire.gpu.b32 r0, [out];", 0],
  [
    "ld.global.u64 d0, [pointers]; ld.b32 r0, [d0]; ld.global.u64 d0, [pointers+8]; ld.b32 r1, [d0]; ld.global.u64 d0, [masked]; ld.b32 r2, [d0];",
    4,
    0x3f000000,
    3,
  ],
  ["call (r0), sum, (100);", 5050],
  [
    `{ .param .align 4 .b8 a[8]; .param .b32 y; st.param.b32 [a], 1; st.param.b32 [a+4], 2; ld.global.u64 d0, [pointers+16];
    proto: .callprototype (.param .b32 _) _ (.param .align 4 .b8 _[8]); call (y), d0, (a), proto; ld.param.b32 r0, [y]; }`,
    2,
  ],
  ["mov.b64 d1, 4; call (d0), malloc, (d1); st.b32 [d0], 6; ld.b32 r0, [d0]; call free, (d0);", 6],
  ["mov.b32 r0, 1; { .reg .b32 r0; mov.b32 r0, 2; L: } { bra L; trap; L: }", 1],
  ["list: .branchtargets A, B; mov.b32 r0, 1; brx.idx r0, list; A: trap; B: mov.b32 r0, 4;", 4],
];

const storing = (body: string, count: number) =>
  kernel(body + Array.from({ length: count }, (_, n) => ` st.b32 [out+${4 * n}], r${n};`).join(""), DECLARATIONS);

test.for(VALUES)("%s", async ([body, ...want]) => {
  const words = await simulate(storing(body, want.length), { sharedBytes: 8 });
  expect(words.slice(0, want.length)).toEqual(want.map((word) => word >>> 0));
});

/** A body, and what it leaves in r0 of each of 64 threads. */
const TOGETHER: [string, (thread: number) => number][] = [
  ["setp.lt.u32 p, t, 5; bar.red.popc.u32 r0, 0, !p;", () => 59],
  ["mov.b32 r0, 0; setp.ge.u32 p, t, 40; @p exit; bar.sync 0; mov.b32 r0, 1;", (t) => Number(t < 40)],
  [
    "setp.ge.u32 p, t, 32; @p st.shared.b32 [cell], 3; @p bar.arrive 1, 64; @!p bar.sync 1, 64; ld.shared.b32 r0, [cell];",
    () => 3,
  ],
  ["shfl.sync.up.b32 r0|p, t, 1, 0x1800, -1;", (t) => (t % 8 ? t - 1 : t)],
  ["setp.lt.u32 p, t, 35; vote.sync.ballot.b32 r0, p, -1;", (t) => (t < 32 ? -1 : 7)],
  ["and.b32 r1, t, 1; match.any.sync.b32 r0, r1, -1;", (t) => 0x55555555 << (t & 1)],
  ["redux.sync.add.u32 r0, t, -1;", (t) => (t < 32 ? 496 : 1520)],
  [
    "and.b32 r1, t, 1; setp.eq.b32 p, r1, 0; mov.b32 r0, 0; @p activemask.b32 r0; bar.warp.sync -1;",
    (t) => (t & 1 ? 0 : 0x55555555),
  ],
  // Turns go from the last thread to the first.
  [
    "sub.s32 r1, 63, t; W: ld.volatile.b32 r0, [base+4]; setp.ne.b32 p, r0, r1; @p bra W; red.add.u32 [base+4], 1;",
    (t) => 63 - t,
  ],
];

test.for(TOGETHER)("%s", async ([body, want]) => {
  const words = await simulate(storing(body, 1), { block: 64 });
  expect(words.filter((_, at) => at % 4 === 0)).toEqual(Array.from({ length: 64 }, (_, t) => want(t) >>> 0));
});

test("ptxas takes the PTX of these tests", (context) => {
  needs(context, "ptxas");
  const entries = [...VALUES, ...TOGETHER].map(([body], n) => kernel(body).replace(/[\s\S]*entry k/, `.entry k${n}`));
  inScratchFolder((folder) =>
    runPeer("ptxas", [
      "-arch=sm_90",
      "-O0",
      "-o",
      `${folder}/o`,
      "--input-as-string",
      kernel("", DECLARATIONS) + entries.join("\n"),
    ]),
  );
});

test("a block can wait for later ones", async () => {
  const body = "red.add.u32 [base], 1; W: ld.volatile.b32 r0, [base]; setp.lt.u32 p, r0, 20; @p bra W;";
  expect((await simulate(kernel(body), { grid: 10, block: 2 }))[0]).toBe(20);
});

test("vprintf reaches the callback", async () => {
  const printed = [];
  const body = `.local .align 8 .b8 list[16]; st.local.b32 [list], -7; st.local.f64 [list+8], 2.5;
    cvta.global.u64 d0, format; cvta.local.u64 d1, list; call (r0), vprintf, (d0, d1);`;
  expect((await simulate(storing(body, 1), { print: (text) => printed.push(text) }))[0]).toBe(2);
  expect(printed).toEqual(["-7 2.5\n"]);
});

test.for([
  [
    "ld.b32 r0, [out+16];",
    "thread (1,0,0) of block (0,0,0): out-of-bounds 4-byte read at offset 32 of the buffer in argument 0",
  ],
  ["st.shared.b32 [cell+-4], 0;", "out-of-bounds 4-byte write at offset -4 of 'cell'"],
  ["ld.b32 r0, [out+2];", "misaligned 4-byte read"],
  ["mov.b64 d0, 0; ld.b32 r0, [d0];", "through a null pointer"],
  ["cvta.shared.u64 d0, cell; ld.global.b32 r0, [d0];", "is a generic pointer to shared memory"],
  ["cvta.const.u64 d0, half; st.b32 [d0], 0;", "read-only constant memory"],
  ["bar.sync t;", "deadlock: thread (0,0,0) of block (0,0,0) waits for barrier 0"],
  ["L: bra L;", "step limit of 100000"],
  ["shfl.sync.idx.b32 r0, t, 0, 31, 1;", "lane 1 is not in its own member mask"],
  ["trap;", "trap"],
  ["frob.b32 r0, r1;", "unknown or unsupported instruction 'frob.b32'"],
  ["add.frob.s32 r0, r1, r2;", ".frob is unknown"],
  ["add.s32 r0, r1, d0;", "'d0' is a .b64 register"],
  ["add.s32 r0, r1, r9;", "'r9' is not declared"],
  ["add.s32 r0, r1 r2;", "expected ',' or ';', found 'r2'"],
  ["call (r0), sum, (d0);", "'sum' takes arguments of (4) bytes, not (8)"],
])("%s is a located error", async ([body, message]) => {
  const error = await simulate(kernel(body, DECLARATIONS), { block: 2, stepLimit: 100000 }).catch((thrown) => thrown);
  expect(error.diagnostics[0].message).toContain(message);
  expect(error.diagnostics[0].location.lineText).toContain(body);
});

test("elect picks one member, and tells the others which", async () => {
  const body = "setp.lt.u32 q, t, 2; @q exit; elect.sync r0|p, 12; selp.u32 r1, 1, 0, p; st.v2.b32 [out], {r0, r1};";
  expect((await simulate(kernel(body), { block: 4 })).slice(8)).toEqual([2, 1, 0, 0, 2, 0, 0, 0]);
});

test("endless recursion overflows the stack", async () => {
  await expect(simulate(kernel("call (r0), sum, (-1);", DECLARATIONS))).rejects.toThrow("the stack overflows");
});

describe("llc's PTX gives the expected results", () => {
  const miscompiled = /^(widening_multiply_constants|i1_float_conversions|selected_shared_null)\./;
  const refused = /^(clang_23|cyclic_initializers)\./;
  test.for(nvptxCases.filter(({ name }) => !miscompiled.test(name) && !refused.test(name)))(
    "$name",
    async ({ text, launchPath }, context) => {
      needs(context, "llc-22");
      const portable = text.replace(/"target-(cpu|features)"="[^"]*"/g, "");
      const ptx = runPeer("llc-22", ["-mtriple=nvptx64-nvidia-cuda", "-mcpu=sm_90"], portable);
      const device = ptxSimulator();
      const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
      expect(describeMismatches(await runLaunch(device, device.load(ptx), launch))).toEqual([]);
    },
  );
});
