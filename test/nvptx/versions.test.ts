// With no `target-features`, inline assembly gets the lowest `.version` at which ptxas takes it.

import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { needs } from "../peers.js";

const REGISTERS = ".reg .pred p; .reg .b16 h; .reg .b32 r, s; .reg .f32 f; .reg .b64 d;";

test.for([
  ["75", "shfl.sync.bfly.b32 r, r, 1, 31, -1; // not ld.shared::cta", 63],
  ["75", "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [s];", 65],
  ["75", "tanh.approx.f32 f, f;", 70],
  ["80", "cp.async.cg.shared.global [r], [d], 16;", 70],
  ["80", "mbarrier.test_wait.parity.shared.b64 p, [r], s;", 71],
  ["80", "cvt.f32.bf16 f, h;", 71],
  ["86", "min.xorsign.abs.f32 f, f, f;", 72],
  ["75", "stacksave.u64 d;", 73],
  ["80", "ld.global.L1::evict_last.b32 r, [d];", 74],
  ["80", "createpolicy.fractional.L2::evict_last.b64 d, 1.0;", 74],
  ["80", "cp.async.cg.shared.global [r], [d], 16, p;", 75],
  ["75", "fence.proxy.alias;", 75],
  ["75", "bmsk.clamp.b32 r, r, s;", 76],
  ["75", "isspacep.param p, d;", 77],
  ["80", "st.shared::cta.b32 [r], s;", 78],
  ["75", "movmatrix.sync.aligned.m8n8.trans.b16 r, s;", 78],
  ["90", "elect.sync r|p, -1;", 80],
  ["90", "mbarrier.arrive.expect_tx.shared.b64 _, [r], 16;", 80],
  ["90", "barrier.cluster.arrive.relaxed;", 80],
  ["90", "fence.proxy.async;", 80],
  ["90", "add.s16x2 r, r, s;", 80],
  ["90", "cp.async.bulk.commit_group;", 80],
  ["89", "cvt.rn.satfinite.e4m3x2.f32 h, f, f;", 81],
  ["90", "red.global.add.v2.f32 [d], {f, f};", 81],
  ["90", "multimem.st.global.b32 [d], r;", 81],
  ["75", "ld.mmio.relaxed.sys.global.b32 r, [d];", 82],
  ["75", "lop3.or.b32 r|p, r, r, s, 1, p;", 82],
  ["75", ".reg .b128 q; ld.global.b128 q, [d];", 83],
  ["90a", "tensormap.replace.tile.rank.global.b1024.b32 [d], 1;", 83],
  ["89", "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {f,f,f,f}, {r,r,r,r}, {s,s}, {f,f,f,f};", 84],
  [
    "80",
    "mma.sp::ordered_metadata.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {r,r}, {r,r}, {s,s}, {r,r}, s, 0;",
    85,
  ],
  ["90", "fence.acquire.sync_restrict::shared::cluster.cluster;", 86],
  ["90", "cp.async.bulk.shared::cta.global.mbarrier::complete_tx::bytes [r], [d], 16, [s];", 86],
  ["89", "mma.sync.aligned.m16n8k16.row.col.f32.e4m3.e4m3.f32 {f,f,f,f}, {r,r}, {s}, {f,f,f,f};", 87],
  ["100a", "cvt.rs.f16x2.f32 r, f, f, s;", 87],
  ["100", "ld.global.v4.b64 {d,d,d,d}, [d];", 88],
  ["100", "max.f32 f, f, f, f;", 88],
])("on sm_%s, %s", ([sm, statement, version], context) => {
  const text = `define ptx_kernel void @k() {
    call void asm sideeffect "{ ${REGISTERS} ${statement}\\0A}", ""()
    ret void
  }`;
  const { assembly } = compile(text, nvptx({ cpu: `sm_${sm}` }));
  const spelled = (number) => `.version ${(number / 10).toFixed(1)}`;
  expect.soft(assembly).toContain(spelled(version));
  needs(context, "ptxas");
  const errors = (input: string) =>
    spawnSync("ptxas", [`-arch=sm_${sm}`, "-O0", "-o", devNull, "-"], { input, encoding: "utf8" }).stderr;
  expect(errors(assembly)).not.toContain("error");
  expect(errors(assembly.replace(/\.version .*/, spelled(Number(version) - 1)))).toMatch(/version|ISA/);
});
