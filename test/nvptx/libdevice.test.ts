// A kernel calls NVIDIA's maths library through `link`. LIBDEVICE names its bitcode.

import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { lacks } from "../peers.js";

const path = process.env.LIBDEVICE ?? "/usr/local/cuda/nvvm/libdevice/libdevice.10.bc";

const KERNEL = `declare float @__nv_sinf(float)
declare double @__nv_exp(double)
define ptx_kernel void @k(ptr %floats, ptr %doubles) {
  %i = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %p = getelementptr float, ptr %floats, i32 %i
  %q = getelementptr double, ptr %doubles, i32 %i
  %x = load float, ptr %p
  %y = load double, ptr %q
  %sine = call float @__nv_sinf(float %x)
  %power = call double @__nv_exp(double %y)
  store float %sine, ptr %p
  store double %power, ptr %q
  ret void
}`;

test.for([false, true])("__nv_sinf and __nv_exp give the right values, ftz: %s", async (ftz, context) => {
  if (!existsSync(path)) lacks(context, "libdevice");
  const link = [readFileSync(path)];
  const { assembly, warnings } = compile(KERNEL, nvptx({ cpu: "sm_90" }), { link, ftz });
  expect(warnings).toEqual([]);
  const floats = Float32Array.of(0, 0.5, -3, 100, 1e6, 3e30);
  const doubles = Float64Array.of(0, 1, -2.5, 30, 700, -700);
  const [sines, powers] = await runKernel(ptxSimulator(), assembly, [floats, doubles], { block: floats.length });
  for (const [i, x] of floats.entries()) expect(sines[i]).toBeCloseTo(Math.sin(x), 6);
  for (const [i, y] of doubles.entries()) expect(powers[i] / Math.exp(y)).toBeCloseTo(1, 14);
});
