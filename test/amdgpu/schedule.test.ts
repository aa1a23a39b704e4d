// What hides latencies: the scheduler, code motion out of loops, delays, and the way that values spill.

import { expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { insertDelays } from "../../targets/amdgpu/late/delays.js";
import { checkedAmdgpu, crampedAmdgpu } from "./checked.js";
import { codeOf, linesOf } from "./late.js";
import { repeated, runOnAmdgpu } from "./run.js";

const kernel = (body: string, attributes = "") => `@lds = addrspace(3) global [64 x i32] undef
define amdgpu_kernel void @k(ptr addrspace(1) %p, ptr addrspace(1) %q, i32 %u) ${attributes} {
entry:
  %t = call i32 @llvm.amdgcn.workitem.id.x()
  %a = getelementptr i32, ptr addrspace(1) %p, i32 %t
  %b = getelementptr i32, ptr addrspace(1) %q, i32 %t
  %s = getelementptr i32, ptr addrspace(3) @lds, i32 %t
  %far = getelementptr i8, ptr addrspace(1) %a, i32 64
  %near = getelementptr i8, ptr addrspace(1) %a, i32 2
  ${body}
  ret void
}`;
const assemblyOf = (text: string, cpu = "gfx1100") => compile(text, checkedAmdgpu({ cpu })).assembly;
const mnemonics = (text: string, pattern: RegExp, cpu?: string) =>
  [...assemblyOf(text, cpu).matchAll(/^\t(\w+)/gm)].map(([, name]) => name).filter((name) => pattern.test(name));
const vgprsOf = (assembly: string) => Number(/next_free_vgpr (\d+)/.exec(assembly)?.[1]);

test.each([
  ["store i32 %x, ptr addrspace(1) %far", "", true],
  ["store i32 %x, ptr addrspace(3) %s", "", true],
  ["store i32 %x, ptr addrspace(1) %b", ", !invariant.load !{}", true],
  ["store i32 %x, ptr addrspace(1) %b", "", false],
  ["store i32 %x, ptr addrspace(1) %near, align 2", "", false],
  ["store volatile i32 %x, ptr addrspace(3) %s", "", false],
  ["%old = atomicrmw add ptr addrspace(3) %s, i32 %x monotonic", "", false],
  ['store i32 %x, ptr addrspace(3) %s\nfence syncscope("wavefront") acq_rel', "", false],
  ["store i32 %x, ptr addrspace(3) %s\ncall void @llvm.amdgcn.s.barrier()", "", false],
])("whether a load passes `%s`%s is %s", (between, mark, passes) => {
  const text = kernel(`%x = mul i32 %t, %u
    ${between}
    %y = load i32, ptr addrspace(1) %a${mark}
    store i32 %y, ptr addrspace(1) %q`);
  expect(mnemonics(text, /^(global|ds)_/)[0] === "global_load_b32").toBe(passes);
});

test.each(["gfx900", "gfx942", "gfx1100"])("on %s, independent loads are all issued before the first wait", (cpu) => {
  const loads = repeated(
    6,
    (i) => `%i${i} = mul i32 %t, ${1000003 + 2 * i}
    %p${i} = getelementptr i32, ptr addrspace(1) %p, i32 %i${i}
    %x${i} = load i32, ptr addrspace(1) %p${i}
    %s${i + 1} = xor i32 %x${i}, ${i === 0 ? "%t" : `%s${i}`}`,
  );
  const assembly = assemblyOf(kernel(`${loads}\nstore i32 %s6, ptr addrspace(1) %b`), cpu);
  expect(assembly.split("vmcnt")[0].match(/global_load/g)).toHaveLength(6);
});

const chain = (name: string, operation: string) =>
  `%${name}0 = uitofp i32 %t to float\n${repeated(4, (i) => `%${name}${i + 1} = ${operation} float %${name}${i}, 3.0`)}`;
const TWO_CHAINS = kernel(`${chain("m", "fmul")}\n${chain("n", "fadd")}
  store float %m4, ptr addrspace(1) %a
  store float %n4, ptr addrspace(1) %b`);

test("chains are interleaved only where a dependent instruction would stall", () => {
  const order = (cpu: string) =>
    [...assemblyOf(TWO_CHAINS, cpu).matchAll(/v_(?:dual_)?(mul|add)_f32/g)].map(([, name]) => name[0]).join("");
  expect(order("gfx1100")).toMatch(/^(ma|am){4}$/);
  expect(order("gfx942")).toBe("mmmmaaaa");
});

test("nothing enters the steps of a division that keep denormals in a kernel that flushes them", () => {
  const body = `${chain("m", "fadd")}
    %f = bitcast i32 %t to float
    %d = fdiv float %f, %m1
    store float %d, ptr addrspace(1) %a
    store float %m4, ptr addrspace(1) %b`;
  const text = kernel(body.replace("%m1 = fadd", "%m1 = fmul"), '"denormal-fp-math-f32"="preserve-sign"');
  const [, inside] = assemblyOf(text).split("s_denorm_mode");
  expect(inside).toMatch(/v_fma/);
  expect(inside).not.toMatch(/add_f32/);
});

const MANY_LOADS = kernel(
  `${repeated(
    200,
    (i) => `%p${i} = getelementptr i8, ptr addrspace(1) %a, i32 ${16 * i}
  %x${i} = load float, ptr addrspace(1) %p${i}
  %s${i + 1} = fadd float %x${i}, ${i === 0 ? "1.0" : `%s${i}`}`,
  )}\nstore float %s200, ptr addrspace(1) %b`,
);

test.each([
  ["gfx900", 32],
  ["gfx942", 64],
  ["gfx1100", 96],
])("on %s, loads are hoisted until they fill %i VGPRs", (cpu, budget) => {
  const vgprs = vgprsOf(assemblyOf(MANY_LOADS, cpu));
  expect(vgprs).toBeLessThanOrEqual(budget);
  expect(vgprs).toBeGreaterThan(budget - 8);
});

const TYPES = `
!0 = !{!"Simple C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"any pointer", !1, i64 0}
!5 = !{!"p1 int", !4, i64 0}
!6 = !{!"pair", !2, i64 0, !3, i64 4}
!7 = !{!"Other TBAA"}
!8 = !{!"omnipotent char", !7, i64 0}
!9 = !{!"float", !8, i64 0}
!10 = !{!"its own parent", !10, i64 0}`;
const tag = (type: number) => `!{!${type}, !${type}, i64 0}`;

test.each([
  ["an int and a float", "%b", tag(2), tag(3), true],
  ["an int and a struct's float", "%b", tag(2), "!{!6, !3, i64 4}", true],
  ["an int and a struct's int", "%b", tag(2), "!{!6, !2, i64 0}", false],
  ["a char and a float", "%b", tag(1), tag(3), false],
  ["two kinds of pointer", "%b", tag(4), tag(5), false],
  ["another language's types", "%b", tag(2), tag(9), false],
  ["an int and a cycle", "%b", tag(2), tag(10), false],
  ["an int and a float in one buffer", "%p", tag(2), tag(3), false],
])("!tbaa of %s", (_, address, stored, loaded, passes) => {
  const text = kernel(`%x = mul i32 %t, %u
    store i32 %x, ptr addrspace(1) ${address}, !tbaa ${stored}
    %y = load i32, ptr addrspace(1) %a, !tbaa ${loaded}
    store i32 %y, ptr addrspace(3) %s`);
  expect(mnemonics(text + TYPES, /^global_/)[0] === "global_load_b32").toBe(passes);
});

test("a load passes a store through a noalias parameter", () => {
  const text = kernel(`%x = mul i32 %t, %u
    store i32 %x, ptr addrspace(1) %b
    %y = load i32, ptr addrspace(1) %a
    store i32 %y, ptr addrspace(1) %far`);
  expect(mnemonics(text.replace("%q,", "noalias %q,"), /^global_/)[0]).toBe("global_load_b32");
});

test("a merged store of two types is passed by neither", () => {
  const text = kernel(`%x = mul i32 %t, %u
    %next = getelementptr i8, ptr addrspace(1) %b, i32 4
    store i32 %x, ptr addrspace(1) %b, !tbaa ${tag(2)}
    store i32 %t, ptr addrspace(1) %next, !tbaa ${tag(3)}
    %y = load i32, ptr addrspace(1) %a, !tbaa ${tag(3)}
    store i32 %y, ptr addrspace(3) %s`);
  expect(mnemonics(text + TYPES, /^global_/)).toEqual(["global_store_b64", "global_load_b32"]);
});

test.each(["gfx900", "gfx1100"])("on %s, a divisor's reciprocal is computed before the loop", async (cpu) => {
  const text = kernel(`br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %j, %loop ]
    %x = phi i32 [ 1, %entry ], [ %r, %loop ]
    %m = mul i32 %x, 77
    %r = urem i32 %m, %u
    %j = add i32 %i, 1
    %more = icmp ule i32 %j, %t
    br i1 %more, label %loop, label %done
  done:
    store i32 %r, ptr addrspace(1) %a`);
  const [before, loop] = assemblyOf(text, cpu).split(/^\.L\d.*/m);
  expect(before).toContain("v_rcp");
  expect(loop).not.toContain("v_rcp");
  const [out] = await runOnAmdgpu(cpu, text, [new Int32Array(8), new Int32Array(1), 1009], { block: 8 });
  expect([...out]).toEqual(Array.from(out, (_, t) => Number(77n ** BigInt(t + 1) % 1009n)));
});

test.each([
  ["v_mov_b32 v0, 1; v_mov_b32 v1, 1; v_not_b32 v2, v0", ["instid0(VALU_DEP_2)"]],
  ["v_rcp_f32 v0, v9; v_mov_b32 v1, 1; v_not_b32 v2, v0", ["instid0(TRANS32_DEP_1)"]],
  [
    "v_mov_b32 v0, 1; v_not_b32 v1, v0; s_nop 0; v_not_b32 v2, v1",
    ["instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1)"],
  ],
  [`v_mov_b32 v0, 1; ${"v_mov_b32 v1, 1; ".repeat(4)}v_not_b32 v2, v0`, []],
  ["v_mov_b32 v0, 1; ds_store_b32 v1, v1; v_not_b32 v2, v0", []],
])("the delays of %s", (text, delays) => {
  const code = codeOf(isaOf("gfx1100"), [...text.split("; "), "s_endpgm"]);
  insertDelays(code);
  expect(linesOf(code).flatMap((line) => /^s_delay_alu (.*)/.exec(line)?.[1] ?? [])).toEqual(delays);
});

test("only gfx1100 has delays", () => {
  expect(["gfx1030", "gfx1100"].map((cpu) => assemblyOf(TWO_CHAINS, cpu).includes("s_delay_alu"))).toEqual([
    false,
    true,
  ]);
});

/** All its loads are live at once. */
const crowded = (count: number, threads: number) =>
  kernel(
    `${repeated(count, (i) => `%x${i} = load volatile i32, ptr addrspace(1) %a`)}
    ${repeated(count, (i) => `%y${i} = add i32 %x${i}, ${i + 1}\n%p${i} = getelementptr i32, ptr addrspace(1) %q, i32 ${i}\nstore volatile i32 %y${i}, ptr addrspace(1) %p${i}`)}`,
    `"amdgpu-flat-work-group-size"="1,${threads}"`,
  );

test("reloads share their waits", () => {
  const assembly = assemblyOf(crowded(300, 1024));
  const runs = assembly.match(/(\tscratch_load.*\n)+/g) ?? [];
  const words = [...assembly.matchAll(/scratch_load_b(\d+)/g)].reduce((sum, [, bits]) => sum + Number(bits) / 32, 0);
  expect(words).toBeGreaterThan(8 * runs.length);
});

test.each(["gfx942", "gfx1100", "gfx1200"])("doubles are spilled and reloaded whole on %s", async (cpu) => {
  const all = Array.from({ length: 150 }, (_, n) => n);
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %p) {
    %t = call i32 @llvm.amdgcn.workitem.id.x()
    %own = getelementptr [150 x double], ptr addrspace(1) %p, i32 %t
    ${all.map((n) => `%a${n} = getelementptr double, ptr addrspace(1) %own, i32 ${n}`).join("\n")}
    ${all.map((n) => `%v${n} = load volatile double, ptr addrspace(1) %a${n}`).join("\n")}
    ${all.map((n) => `%w${n} = fadd double %v${(n * 7 + 149) % 150}, 0.5  store volatile double %w${n}, ptr addrspace(1) %a${n}`).join("\n")}
    ret void
  }`;
  const { assembly } = compile(text, checkedAmdgpu({ cpu }));
  const count = (pattern: RegExp) => assembly.match(pattern)?.length ?? 0;
  // Where one unit is wanted, half of a double may still go alone.
  expect(count(/scratch_load_(b64|dwordx2)/g)).toBeGreaterThan(20 * count(/scratch_\w+_(b32|dword) /g));
  const given = Float64Array.from({ length: 300 }, (_, i) => i / 3);
  const [got] = await runOnAmdgpu(cpu, text, [given], { block: 2 });
  expect(got).toEqual(given.map((_, i) => given[i - (i % 150) + ((i * 7 + 149) % 150)] + 0.5));
});

test.each([
  ["gfx90a", 300, false],
  ["gfx942", 300, false],
  ["gfx942", 560, true],
])("on %s, %i values spill to AGPRs before scratch", async (cpu, count, needsScratch) => {
  const text = crowded(count, 256);
  const assembly = assemblyOf(text, cpu);
  expect(assembly).toMatch(/v_accvgpr_write.*v_accvgpr_read.*agpr_count: [1-9]/s);
  expect(/private_segment_fixed_size [1-9]/.test(assembly)).toBe(needsScratch);
  const [, out] = await runOnAmdgpu(cpu, text, [Int32Array.of(1000), new Int32Array(count), 0], { block: 1 });
  expect([...out]).toEqual(Array.from(out, (_, i) => 1001 + i));
});

/** Each turn gives every sum what `next` says. */
const summing = (count: number, next: (i: number) => string) =>
  kernel(`br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %j, %loop ]
    ${repeated(count, (i) => `%x${i} = phi i32 [ ${i}, %entry ], [ %y${i}, %loop ]`)}
    %v = load volatile i32, ptr addrspace(1) %a
    ${repeated(count, (i) => `%y${i} = ${next(i)}`)}
    %j = add i32 %i, 1
    %more = icmp ult i32 %j, %u
    br i1 %more, label %loop, label %done
  done:
    ${repeated(count, (i) => `%p${i} = getelementptr i32, ptr addrspace(1) %q, i32 ${i}\nstore volatile i32 %y${i}, ptr addrspace(1) %p${i}`)}`);

test("a spilled sum stays in one slot, and each turn loads and stores it once", () => {
  const text = summing(30, (i) => `add i32 %x${i}, %v`);
  const { assembly } = compile(text, crampedAmdgpu({ cpu: "gfx1100" }));
  expect(Number(/private_segment_fixed_size (\d+)/.exec(assembly)?.[1])).toBeLessThanOrEqual(4 * 32);
  // Before the loop, in it, and on the way out.
  expect(assembly.match(/scratch_store/g)?.length).toBeLessThan(2 * 30);
});

test("spilled values that read each other's last turn keep slots apart", async () => {
  const count = 300;
  const text = summing(count, (i) => `add i32 %x${(i + count - 1) % count}, ${i % 2 ? "%v" : `%x${i}`}`);
  let sums = Array.from({ length: count }, (_, i) => i);
  for (let turn = 0; turn < 3; turn++) sums = sums.map((own, i, all) => all.at(i - 1) + (i % 2 ? 1000 : own));
  const [, out] = await runOnAmdgpu("gfx1100", text, [Int32Array.of(1000), new Int32Array(count), 3], { block: 1 });
  expect([...out]).toEqual(sums);
});

test("an addend that is a factor too is overwritten in place", () => {
  const text = kernel(`%x = load float, ptr addrspace(1) %a
    %y = load float, ptr addrspace(1) %b
    %z = call float @llvm.fma.f32(float %x, float %y, float %x)
    store float %z, ptr addrspace(1) %a`);
  expect(mnemonics(text, /^v_(dual_)?(mov|fma)/)).toEqual(["v_fmac_f32_e32"]);
});

const BARRIER = "call void @llvm.amdgcn.s.barrier()";
const STORE = "store i32 %t, ptr addrspace(1) %b";
const LOAD = `%x = load i32, ptr addrspace(1) %p, !tbaa ${tag(2)}\nstore i32 %x, ptr addrspace(3) %s`;
const either = (one: string, other: string) => `%low = icmp ult i32 %t, 64
  br i1 %low, label %one, label %other
one:\n${one}\nbr label %after
other:\n${other}\nbr label %after
after:`;
const looping = (body: string) => `br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %j, %loop ]\n${body}
  %j = add i32 %i, 1
  %more = icmp ult i32 %j, %u
  br i1 %more, label %loop, label %done
done:`;

test.each([
  ["after a barrier that no store comes before", `${BARRIER}\n${LOAD}\n${STORE}`, true],
  ["after a store of another type", `store float 1.0, ptr addrspace(1) %b, !tbaa ${tag(3)}\n${LOAD}`, true],
  ["after a store", `${STORE}\n${LOAD}`, false],
  ["after a fence for the device", `fence syncscope("agent") acquire\n${LOAD}`, false],
  ["before a store, in a loop", looping(`${BARRIER}\n${LOAD}\n${STORE}`), false],
  [
    "after a barrier that another wave meets after its store",
    either(`${BARRIER}\n${LOAD}`, `${STORE}\n${BARRIER}`),
    false,
  ],
  ["after a barrier, where another wave stores and ends", either(`${BARRIER}\n${LOAD}`, STORE), false],
  [
    "after a barrier that another wave meets in inline assembly",
    either(`${BARRIER}\n${LOAD}`, `${STORE}\ncall void asm sideeffect "s_barrier", "~{memory}"()`),
    false,
  ],
  ["after a barrier that only some waves meet", `${either(BARRIER, "")}\n${BARRIER}\n${LOAD}\n${STORE}`, false],
])("whether a uniform load %s is scalar", (_, body, isScalar) => {
  expect(mnemonics(kernel(body) + TYPES, /^global_load/)).toHaveLength(isScalar ? 0 : 1);
});

test("logic on a vector of bytes is done a word at a time", () => {
  const text = kernel(`%x = load <16 x i8>, ptr addrspace(1) %a
    %y = xor <16 x i8> %x, splat (i8 90)
    %z = and <16 x i8> %y, splat (i8 127)
    store <16 x i8> %z, ptr addrspace(1) %b`);
  expect(mnemonics(text, /^v_(xor|and|bfe|perm|lshr)/, "gfx942")).toHaveLength(8);
});

test("a constant that loses its register is made again, and never stored", () => {
  const text = kernel(`store volatile i32 123456, ptr addrspace(1) %a
    ${repeated(12, (i) => `%x${i} = load volatile i32, ptr addrspace(1) %a`)}
    ${repeated(12, (i) => `store volatile i32 %x${i}, ptr addrspace(1) %a`)}
    store volatile i32 123456, ptr addrspace(1) %a`);
  const { assembly } = compile(text, crampedAmdgpu({ cpu: "gfx942" }));
  expect(assembly.match(/v_mov_b32_e32 v\d+, 0x1e240/g)).toHaveLength(2);
});

/** The code before a loop and in it. Each turn stores the sum of an earlier load and `addend` at %at. */
function aroundStoringLoop(addend: string, lines = ""): string[] {
  const text = kernel(`%x = load i32, ptr addrspace(1) %a
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %j, %loop ]
    %at = getelementptr i32, ptr addrspace(1) %b, i32 %i
    ${lines}
    %y = add i32 %x, ${addend}
    store i32 %y, ptr addrspace(1) %at
    %j = add i32 %i, 1
    %more = icmp ult i32 %j, %u
    br i1 %more, label %loop, label %done
  done:`);
  return assemblyOf(text, "gfx942").split(/^\.L\d.*/m);
}

test("a loop that stores waits for an earlier load before it starts, where one counter has both", () => {
  const [before, loop] = aroundStoringLoop("%i");
  expect(before).toContain("vmcnt(0)");
  expect(loop).not.toContain("vmcnt");
});

test("a loop that loads before it reads an earlier load starts without waiting", () => {
  const [before, loop] = aroundStoringLoop("%old", "%old = load i32, ptr addrspace(1) %at");
  expect(before).toContain("global_load");
  expect(before).not.toContain("vmcnt");
  expect(loop).toContain("vmcnt(0)");
});

test("a vector of bytes goes round a loop as words", () => {
  const text = kernel(`%x = load <16 x i8>, ptr addrspace(1) %a
    br label %loop
  loop:
    %i = phi i32 [ 0, %entry ], [ %j, %loop ]
    %sum = phi <16 x i8> [ %x, %entry ], [ %next, %loop ]
    %from = getelementptr <16 x i8>, ptr addrspace(1) %a, i32 %i
    %y = load <16 x i8>, ptr addrspace(1) %from
    %next = xor <16 x i8> %sum, %y
    %j = add i32 %i, 1
    %more = icmp ult i32 %j, %u
    br i1 %more, label %loop, label %done
  done:
    store <16 x i8> %next, ptr addrspace(1) %b`);
  expect(mnemonics(text, /^v_(xor|bfe|perm|lshr)/, "gfx942")).toHaveLength(4);
});

test.each([
  [
    "a copy of 72 bytes",
    "call void @llvm.memcpy(ptr addrspace(1) align 4 %b, ptr addrspace(1) align 4 %a, i64 72, i1 0)",
    5,
  ],
  ["an unaligned word of LDS", "%x = load i32, ptr addrspace(3) %s, align 1\nstore i32 %x, ptr addrspace(1) %b", 1],
])("%s takes few loads and no loop", (_, body, loads) => {
  expect(mnemonics(kernel(body), /^(global_load|ds_load|s_cbranch)/)).toHaveLength(loads);
});

test("nothing is reloaded early across a call, which would only lose it again", () => {
  const calls = 300;
  const text = `${kernel(`${repeated(calls, (i) => `%x${i} = load volatile i32, ptr addrspace(1) %a`)}
    ${repeated(calls, (i) => `%y${i} = mul i32 %x${i}, %t\ncall void @f(i32 %y${i})`)}`)}
    define weak void @f(i32 %x) noinline { ret void }`;
  expect(mnemonics(text, /^scratch_load/).length).toBeLessThanOrEqual(calls);
});
