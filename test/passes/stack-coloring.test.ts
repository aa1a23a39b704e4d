// Allocas share memory just where their markers keep them apart.

import { expect, test } from "vitest";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { runKernel } from "../interpreter/run-kernel.js";

/** Each word is a step: `+a` starts a's life and writes to it, `-a` adds what it holds to the total and ends it. */
function kernel(steps: string): string {
  const lines = steps.split(" ").map((step, n) => {
    const [sign, name] = step;
    const place = `%at${n} = getelementptr i32, ptr %${name}, i32 %i`;
    if (sign === "+") {
      return `call void @llvm.lifetime.start.p0(ptr %${name})\n${place}\nstore volatile i32 ${name === "a" ? 1 : 10}, ptr %at${n}`;
    }
    if (sign === "-") {
      return `${place}\n%v${n} = load volatile i32, ptr %at${n}\natomicrmw add ptr %p, i32 %v${n} monotonic
        call void @llvm.lifetime.end.p0(ptr %${name})`;
    }
    if (sign === "?")
      return "%either = select i1 %more, ptr %a, ptr %b\ncall void @llvm.lifetime.start.p0(ptr %either)";
    return sign === "(" ? "br i1 %more, label %arm, label %join\narm:" : "br label %join\njoin:";
  });
  return `define ptx_kernel void @k(ptr %p) {
    %a = alloca [8 x i32]
    %b = alloca [16 x i32], align 16
    %i = load i32, ptr %p
    %more = icmp eq i32 %i, 0
    ${lines.join("\n")}
    ret void
  }`;
}

test.each([
  ["+a -a +b -b", 64, 11],
  ["+b -b +a -a +b -b", 64, 21],
  ["+a +b -b -a", 96, 11],
  ["( +a ) +b -b -a", 96, 11],
  ["( +a -a ) +b -b", 64, 11],
  ["+a -a ? +b -b", 96, 11],
])("%s takes %i bytes", async (steps, bytes, total) => {
  const { assembly } = compile(kernel(steps), nvptx({ cpu: "sm_90" }));
  const sizes = [...assembly.matchAll(/^\s*\.local .*\[(\d+)\]/gm)].map(([, size]) => Number(size));
  expect(sizes.reduce((sum, size) => sum + size)).toBe(bytes);
  expect((await runKernel(ptxSimulator(), assembly, [Int32Array.of(0)]))[0][0]).toBe(total);
  expect((await runOnAmdgpu("gfx1100", kernel(steps), [Int32Array.of(0)]))[0][0]).toBe(total);
});

test("large allocas share memory however many small ones come first", () => {
  const life = (name: string) => `call void @llvm.lifetime.start.p0(ptr %${name})
    store volatile i8 1, ptr %${name}\ncall void @llvm.lifetime.end.p0(ptr %${name})`;
  const small = Array.from({ length: 300 }, (_, n) => `s${n}`);
  const text = `define ptx_kernel void @k() {
    ${small.map((name) => `%${name} = alloca i8`).join("\n")}
    %a = alloca [4096 x i8]\n%b = alloca [4096 x i8]
    ${[...small, "a", "b"].map(life).join("\n")}
    ret void
  }`;
  const { assembly } = compile(text, amdgpu({ cpu: "gfx942" }));
  expect(Number(/private_segment_fixed_size (\d+)/.exec(assembly)?.[1])).toBeLessThan(4500);
});

/** `@outer` keeps an array across its two calls of `@inner`, and the kernel one across its two of `@outer`. */
const NESTED = [
  ["internal i32 @inner", "add i32 %x, 1", "add i32 %first, 1"],
  ["internal i32 @outer", "call i32 @inner(i32 %i, i32 20)", "call i32 @inner(i32 %i, i32 %first)"],
  ["internal i32 @top", "call i32 @outer(i32 %i, i32 300)", "call i32 @outer(i32 %i, i32 4000)"],
].map(
  ([head, first, second]) => `define ${head}(i32 %i, i32 %x) alwaysinline {
    %a = alloca [64 x i32]
    %at = getelementptr i32, ptr %a, i32 %i
    store volatile i32 %x, ptr %at
    %first = ${first}
    %second = ${second}
    %kept = load volatile i32, ptr %at
    %both = add i32 %first, %second
    %sum = add i32 %both, %kept
    ret i32 %sum
  }`,
);

test("inlined calls share their memory, unless one is within the other", async () => {
  const text = `${NESTED.join("\n")}
    define ptx_kernel void @k(ptr %p) {
      %i = load i32, ptr %p
      %sum = call i32 @top(i32 %i, i32 50000)
      store i32 %sum, ptr %p
      ret void
    }`;
  const inner = (x: number) => 3 * x + 3;
  const total = 50000 + 4300 + 2 * (inner(20) + inner(inner(20)));
  const { assembly } = compile(text, nvptx({ cpu: "sm_90" }));
  expect(assembly.match(/\.local .*\[256\]/g)).toHaveLength(3);
  expect((await runKernel(ptxSimulator(), assembly, [Int32Array.of(5)]))[0][0]).toBe(total);
  expect(compile(text, amdgpu({ cpu: "gfx1100" })).assembly).toContain("private_segment_fixed_size 768");
  expect((await runOnAmdgpu("gfx1100", text, [Int32Array.of(5)]))[0][0]).toBe(total);
});
