// What is uniform goes back to the scalar unit after the steps that only the vector unit has.

import { describe, expect, test } from "vitest";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { runOnAmdgpu } from "./run.js";

/** The threads from 5 on store %r, found from %a and %b, so the first lane is not among those that run. */
const kernel = (type: string, lines: string) => `
define amdgpu_kernel void @k(ptr addrspace(1) %out, ${type} %a, ${type} %b) {
  %thread = call i32 @llvm.amdgcn.workitem.id.x()
  %runs = icmp uge i32 %thread, 5
  br i1 %runs, label %work, label %done
work:
  ${lines}
  %p = getelementptr ${type}, ptr addrspace(1) %out, i32 %thread
  store ${type} %r, ptr addrspace(1) %p
  br label %done
done:
  ret void
}`;
const assemblyOf = (text: string) => compile(text, amdgpu({ cpu: "gfx1100" })).assembly;

const PAIRS = [
  [1000n, 7n],
  [-1000n, 7n],
  [1000n, -7n],
  [-3n, -1000n],
  [0x7fff_ffffn, 1n],
  [0xffff_fffen, 3n],
  [0x1234_5678_9abc_def0n, 0x1_0000_0001n],
  [-0x1234_5678_9abc_def0n, 77n],
];

describe.each(["gfx803", "gfx942", "gfx1100"])("on %s", (cpu) => {
  test.each(["udiv", "urem", "sdiv", "srem"])("a uniform %s, and what follows from it, is exact", async (op) => {
    for (const bits of [32, 64]) {
      const text = kernel(`i${bits}`, `%q = ${op} i${bits} %a, %b\n%m = mul i${bits} %q, %a\n%r = add i${bits} %m, %q`);
      const [array, spell] = bits === 32 ? [Uint32Array, Number] : [BigUint64Array, BigInt];
      for (const pair of PAIRS) {
        const [a, b] = pair.map((value) => (op[0] === "s" ? BigInt.asIntN : BigInt.asUintN)(bits, value));
        const q = op.endsWith("div") ? a / b : a % b;
        const [got] = await runOnAmdgpu(cpu, text, [new array(8), spell(a), spell(b)], { block: 8 });
        expect([...got.slice(4)].map(BigInt)).toEqual([0n, ...Array(3).fill(BigInt.asUintN(bits, q * a + q))]);
      }
    }
  });
});

test("a uniform division reads one lane, and multiplies on the scalar unit", () => {
  const assembly = assemblyOf(kernel("i32", "%q = udiv i32 %a, %b\n%r = mul i32 %q, %a"));
  expect(assembly.match(/v_readfirstlane|v_mul_(lo|hi)/g)).toEqual(["v_readfirstlane"]);
});

test("a 64-bit quotient is scalar again where its two ways meet", () => {
  const assembly = assemblyOf(kernel("i64", "%q = sdiv i64 %a, %b\n%r = mul i64 %q, %q"));
  expect(assembly.slice(assembly.lastIndexOf("v_readfirstlane"))).not.toMatch(/v_(mul|mad_u64)/);
});

test("a division of a constant that isn't small has no way for small operands", () => {
  const reciprocals = (lines: string) => assemblyOf(kernel("i64", lines)).match(/v_rcp/g);
  expect(reciprocals("%r = sdiv i64 1000, %b")).toHaveLength(2);
  expect(reciprocals("%r = sdiv i64 -1000, %b")).toHaveLength(1);
});

test("a choice between two arguments' addresses needs no vector load", async () => {
  const text = `define amdgpu_kernel void @k(ptr addrspace(1) %out, i32 %which) {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %isFirst = icmp eq i32 %which, 0
  %offset = select i1 %isFirst, i64 12, i64 14
  %p = getelementptr i8, ptr addrspace(4) %hidden, i64 %offset
  %size = load i16, ptr addrspace(4) %p
  %r = zext i16 %size to i32
  store i32 %r, ptr addrspace(1) %out
  ret void
}`;
  expect(assemblyOf(text)).not.toContain("global_load");
  const sizeAlong = async (axis) =>
    (await runOnAmdgpu("gfx1100", text, [new Uint32Array(1), axis], { block: [5, 3] }))[0][0];
  expect([await sizeAlong(0), await sizeAlong(1)]).toEqual([5, 3]);
});

test("an index that two shifts extend is one multiply-add", () => {
  const lines = `%wide = zext i32 %thread to i64
  %id = add i64 %a, %wide
  %up = shl i64 %id, 32
  %bytes = ashr exact i64 %up, 29
  %q = getelementptr i8, ptr addrspace(1) %out, i64 %bytes
  %r = load i64, ptr addrspace(1) %q`;
  expect(assemblyOf(kernel("i64", lines)).match(/v_(mad_i64|ashr|add_co)/g)).toEqual(["v_mad_i64"]);
});

test.each(["gfx803", "gfx942", "gfx1100"])("on %s, what a uniform byte indexes is a scalar load", async (cpu) => {
  const lines = `%at = getelementptr i8, ptr addrspace(1) %out, i32 %a
  %byte = load i8, ptr addrspace(1) %at
  %index = zext i8 %byte to i32
  %q = getelementptr i32, ptr addrspace(1) %out, i32 %index
  %r = load i32, ptr addrspace(1) %q`;
  const text = kernel("i32", lines);
  expect(compile(text, amdgpu({ cpu })).assembly.match(/(global|flat)_load/g)).toHaveLength(1);
  const [got] = await runOnAmdgpu(cpu, text, [Uint32Array.of(0x0300, 0, 0, 77, 0, 0, 0, 0), 1, 0], { block: 8 });
  expect([...got.slice(4)]).toEqual([0, 77, 77, 77]);
});
