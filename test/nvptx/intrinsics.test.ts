// The intrinsics that are each one instruction. A run takes a sample of each family; with DAGSEL_EVERY_INTRINSIC=1 it takes all.

import { spawnSync } from "node:child_process";
import { devNull } from "node:os";
import { describe, expect, test } from "vitest";
import { familyMemberNames } from "../../ir/core/families.js";
import { familyNameOf } from "../../ir/core/family-records.js";
import { bundledIntrinsics } from "../../ir/core/intrinsics.js";
import { compile } from "../../src/compile.js";
import { extendTarget } from "../../src/custom/extend.js";
import { cpuNamed } from "../../targets/nvptx/cpus.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { needs, runPeer } from "../peers.js";
import { everyCall, moduleOf, workOf } from "./family-calls.js";

const ONE_IN = process.env.DAGSEL_EVERY_INTRINSIC ? 1 : 23;
const ptx = (text: string, cpu: string) => compile(text, nvptx({ cpu })).assembly;

/** By the first processor and version that have them. Each such group has some of each family. */
const groups = new Map();
const counts = new Map();
for (const call of everyCall()) {
  const key = `${call.cpus.join(" ")}, PTX ${call.version / 10}`;
  const kind = `${key} ${familyNameOf(call.name)}`;
  counts.set(kind, (counts.get(kind) ?? 0) + 1);
  if ((counts.get(kind) - 1) % ONE_IN === 0) groups.set(key, [...(groups.get(key) ?? []), call]);
}

const AS_LLC_SPELLS: [RegExp, string][] = [
  // The order of these modifiers is free, and so are spaces.
  [/^(add\S*)\.ftz\.sat/, "$1.sat.ftz"],
  [/(\.collector::a::\w+)\.ashift/, ".ashift$1"],
  [/\[ (\S+) \]/, "[$1]"],
  // llc names shared memory even for a generic address, and gives it a pointer's width where we hold it in 32 bits.
  [/(arrive::one)\.shared::cluster/, "$1"],
  [/^((?:mapa|getctarank)\.shared::cluster)\.u64/, "$1.u32"],
];
const normal = (work: string) => AS_LLC_SPELLS.reduce((text, [from, to]) => text.replace(from, to), work);

/** The kernels that ptxas objects to. Version 13 calls sm_101 sm_110, and makes no code for what is older than sm_75. */
function refused(calls, assembly: string, cpu: string) {
  const arch = cpuNamed(cpu).sm < 75 ? "sm_75" : cpu;
  const done = spawnSync("ptxas", [`-arch=${arch}`, "-O0", "-o", devNull, "-"], { input: assembly, encoding: "utf8" });
  const lines = assembly.split("\n");
  const faults = [...done.stderr.matchAll(/line (\d+); (?:error|fatal) *: (.*)/g)].map(([, line, message]) => {
    const heading = lines.slice(0, Number(line)).findLast((each) => each.includes(".entry"));
    return [calls[/k(\d+)/.exec(heading)?.[1]]?.title, message];
  });
  return new Map(done.status === 0 || faults.length > 0 ? faults : [["all", done.stderr]]);
}

describe.each([...groups])("%s", (_, calls) => {
  const [{ cpus, version }] = calls;
  const text = moduleOf(calls);

  test("llc writes the same instructions with the same operands", (context) => {
    needs(context, "llc-22");
    // For some, llc asks for a later processor than PTX does.
    const cpu = cpuNamed(cpus[0]).sm < 90 ? "sm_90" : cpus[0];
    const flags = ["-mtriple=nvptx64-nvidia-cuda", `-mcpu=${cpu}`, "-mattr=+ptx88", "-O1"];
    const titled = (assembly: string) => workOf(assembly).map((work, i) => `${calls[i].title}: ${normal(work)}`);
    const inLlvmsDialect = text.replace(/match\.all\.sync\.i\d+\b/g, "$&p");
    expect(titled(ptx(text, cpus[0]))).toEqual(titled(runPeer("llc-22", flags, inLlvmsDialect)));
  });

  test.for(ONE_IN > 1 ? [...new Set([cpus[0], cpus.at(-1)])] : cpus.filter((cpu) => !cpu.startsWith("sm_101")))(
    "ptxas takes them for %s",
    (cpu, context) => {
      needs(context, "ptxas");
      const assembly = ptx(moduleOf(calls, cpu === cpus.at(-1)), cpu);
      expect(assembly).toContain(`.version ${(Math.max(version, cpuNamed(cpu).firstVersion) / 10).toFixed(1)}\n`);
      expect([...refused(calls, assembly, cpu)]).toEqual([]);
    },
  );
});

test("no name is also one that rules select", () => {
  const names = new Set(familyMemberNames());
  expect(bundledIntrinsics().filter(({ name }) => names.has(name))).toEqual([]);
});

const kernel = (body: string, params = "") => `define ptx_kernel void @k(${params}) {\n${body}\nret void\n}`;
const TENSOR_COPY = (group: number) =>
  `call void @llvm.nvvm.cp.async.bulk.tensor.g2s.tile.1d(ptr addrspace(7) null, ptr addrspace(3) null, ptr null, i32 0, i16 0, i64 0, i1 0, i1 0, i32 ${group})`;

test.each([
  [
    "sm_75",
    "call void @llvm.nvvm.cp.async.wait.all()",
    "'@llvm.nvvm.cp.async.wait.all' needs sm_80 or later, and the cpu is sm_75",
  ],
  ["sm_100a", "call void @llvm.nvvm.wgmma.fence.sync.aligned()", "needs sm_90a, and the cpu is sm_100a"],
  [
    "sm_100",
    "call void @llvm.nvvm.tcgen05.wait.ld()",
    "needs sm_100a, sm_100f, sm_101a, sm_101f, sm_103a, sm_103f, sm_110a or sm_110f",
  ],
  ["sm_90a", TENSOR_COPY(1), "with 1 as its argument 9 needs sm_100a"],
  ["sm_100a", TENSOR_COPY(3), "needs 0 to 2 as its argument 9, not 3"],
  ["sm_90a", "call void @llvm.nvvm.setmaxnreg.inc.sync.aligned.u32(i32 100)", "needs a multiple of 8 from 24 to 256"],
  ["sm_80", "call void @llvm.nvvm.cp.async.wait.group(i32 %n)", "needs a constant as its argument 1"],
  [
    "sm_80",
    "call i32 @llvm.nvvm.ldmatrix.sync.aligned.m8n8.x1.b16.p1(ptr addrspace(1) null)",
    "is for ptr or ptr addrspace(3), not ptr addrspace(1)",
  ],
  ["sm_100a", "store i32 0, ptr addrspace(6) %t", "address space 6 is tensor memory"],
  ["sm_80", "store i32 0, ptr addrspace(7) %c", "sm_90 or later"],
])("%s refuses %s", (cpu, body, message) => {
  const text = kernel(body, "i32 %n, ptr addrspace(6) %t, ptr addrspace(7) %c");
  expect(() => ptx(text, cpu)).toThrow(message);
  expect(() => ptx(text, cpu)).toThrow(/:2:\d+/);
});

test("an address takes in its symbol and offset, and a load doesn't pass the wait for a copy", () => {
  const body = `
    %to = getelementptr i8, ptr addrspace(3) @tile, i32 16
    %from = getelementptr i8, ptr addrspace(1) %p, i32 32
    store i32 1, ptr addrspace(3) %to
    call void @llvm.nvvm.cp.async.cg.shared.global.16(ptr addrspace(3) %to, ptr addrspace(1) %from)
    call void @llvm.nvvm.cp.async.wait.all()
    %x = load i32, ptr addrspace(3) %to
    store i32 %x, ptr addrspace(1) %p`;
  expect(
    ptx(
      `@tile = addrspace(3) global [64 x i8] undef, align 16\n${kernel(body, "ptr addrspace(1) noalias %p")}`,
      "sm_80",
    ),
  ).toMatch(
    /st\.shared.*\s+cp\.async\.cg\.shared\.global \[tile\+16\], \[%rd\d\+32\], 16;\s+cp\.async\.wait_all;\s+ld\.shared/,
  );
});

test("another block's shared memory is reached by its generic address, and may be this block's own", (context) => {
  const body = `
    %other = call ptr addrspace(7) @llvm.nvvm.mapa.shared.cluster(ptr addrspace(3) @cell, i32 %rank)
    store i32 1, ptr addrspace(3) @cell
    %old = atomicrmw add ptr addrspace(7) %other, i32 2 monotonic
    store i32 %old, ptr addrspace(7) %other
    %x = load i32, ptr addrspace(3) @cell
    store i32 %x, ptr addrspace(1) %p`;
  const assembly = ptx(
    `@cell = addrspace(3) global i32 undef\n${kernel(body, "ptr addrspace(1) %p, i32 %rank")}`,
    "sm_90",
  );
  expect(assembly).toMatch(
    /mapa\.shared::cluster\.u32.*cvta\.shared::cluster.*atom\.relaxed\.sys\.add.*st\.u32.*ld\.shared/s,
  );
  needs(context, "ptxas");
  expect([...refused([], assembly, "sm_90")]).toEqual([]);
});

test("a user's rule comes before the family's instruction", () => {
  const patterns = `
    def int_nvvm_bmsk_wrap : Intrinsic<[i32], [i32, i32], [IntrNoMem]>;
    def : Pat<(int_nvvm_bmsk_wrap i32:$a, i32:$b), (ADD_i32_rr $a, $b)>;`;
  const text = kernel("%x = call i32 @llvm.nvvm.bmsk.wrap(i32 %a, i32 %a)\nstore i32 %x, ptr %p", "ptr %p, i32 %a");
  expect(ptx(text, "sm_90")).toContain("bmsk.wrap.b32");
  expect(compile(text, extendTarget(nvptx({ cpu: "sm_90" }), { patterns })).assembly).toContain("add.s32");
});
