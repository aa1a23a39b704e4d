// How intrinsics' names are read, held against LLVM's own list of them.

import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { findBySuffixedName } from "../../ir/core/intrinsics.js";
import { findRecipe } from "../../ir/text/intrinsics.js";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter } from "../../run/interpreter/index.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { lacks } from "../peers.js";

const kernel = (line: string) => `define ptx_kernel void @k(ptr %p) {
  %a = load float, ptr %p
  ${line}
  store float %r, ptr %p
  ret void
}`;

test.for([
  ["exp2.float", "exp2.f32"],
  ["exp2", "exp2.f32"],
  ["fabs.f64", "fabs.f32"],
  ["nearbyint.Float32", "nearbyint.f32"],
  ["amdgcn.rsq.float", "amdgcn.rsq.f32"],
])("llvm.%s goes by the call's types", ([name, own]) => {
  const [text, wanted] = [name, own].map((each) => compile(kernel(`%r = call float @llvm.${each}(float %a)`), nvptx()));
  expect(text.assembly).toBe(wanted.assembly);
});

test("no name of LLVM's is read as a shorter one with a suffix", (context) => {
  const path = "/usr/include/llvm-22/llvm/IR/IntrinsicImpl.inc";
  if (!existsSync(path)) lacks(context, "llvm-22-dev");
  const names = new Set(readFileSync(path, "utf8").match(/(?<=")llvm\.[\w.]+/g));
  expect(names.size).toBeGreaterThan(5000);
  const known = (name: string) => !findRecipe(name).isUnknown;
  const mistaken = [...names].filter((name) => {
    const { read, isUnknown } = findRecipe(name);
    // One with a record or an op of its own is still known with any number of types after it.
    if (!read || isUnknown || known(`${name}.i8.i8.i8.i8`)) return false;
    return findBySuffixedName(name, (stem) => (stem !== name && known(stem) ? { overloads: Infinity } : undefined));
  });
  expect(mistaken).toEqual([]);
});

test("debugtrap is each target's stop for a debugger, and the thread goes on after it", async () => {
  const text = kernel("call void @llvm.debugtrap()\n%r = fneg float %a");
  const [ptx, gfx] = [compile(text, nvptx()), compile(text, amdgpu({ cpu: "gfx1100" }))];
  expect(ptx.assembly.match(/brkpt|trap/g)).toEqual(["brkpt"]);
  expect(gfx.assembly.match(/s_trap \w+/g)).toEqual(["s_trap 3"]);
  const runs = [
    [interpreter(), text],
    [ptxSimulator(), ptx.assembly],
    [amdgpuSimulator({ cpu: "gfx1100" }), gfx.object()],
  ];
  for (const [device, code] of runs) expect((await runKernel(device, code, [Float32Array.of(2)]))[0][0]).toBe(-2);
});
