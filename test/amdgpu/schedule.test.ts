// What the scheduler moves, and what it leaves in order.

import { expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { checkedAmdgpu } from "./checked.js";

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
const repeated = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => line(i)).join("\n");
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
