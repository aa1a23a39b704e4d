// Each intrinsic that is one instruction gives the same in our code, in llc's and in the interpreter.

import { describe, expect, test } from "vitest";
import { parseModule } from "../../ir/text/parser.js";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter } from "../../run/interpreter/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";
import { HEAD } from "./callers.js";
import { llvmObject } from "./llvm.js";
import { additions } from "./mir.js";
import { recipeKernels, SLOT } from "./recipes.js";

/** At every width of float these are ordinary numbers, of either sign. */
const INPUT = Uint16Array.from(
  { length: 8 * 32 * SLOT },
  (_, i) => 0x3c00 | ((Math.imul(i + 1, 0x9e3779b1) >>> 16) & 0x837f),
);

async function resultsOf(device, code, kernels, block: number): Promise<Record<string, string>> {
  const [module, input] = [device.load(code), device.buffer(INPUT)];
  const results = {};
  for (const { name } of kernels) {
    const output = device.buffer(new Uint32Array(16 * SLOT));
    module.launch(name, { grid: 1, block }, [input, output]);
    results[name] = (await output.read()).filter(Boolean).join();
  }
  device.close();
  return results;
}

const differing = (a, b) => Object.keys(b).filter((name) => a[name] !== b[name]);
const textOf = (kernels) => HEAD + kernels.map(({ text }) => text).join("");

describe.each(["gfx942", "gfx1100"])("on %s", (cpu) => {
  const isa = isaOf(cpu);
  const kernels = recipeKernels(cpu);
  const compiled = compileVerified(textOf(kernels), amdgpu({ cpu }));
  const ours = resultsOf(amdgpuSimulator({ cpu }), compiled.object(), kernels, isa.waveSize);

  test("the interpreter agrees", async () => {
    expect(kernels.length).toBeGreaterThan(200);
    // The f32 approximations are rules, which test/rules checks within their error.
    const run = kernels.filter(({ name }) => !/div_(scale|fmas)|(rsq|sqrt|log|sin|cos)_f32/.test(name));
    const interpreted = await resultsOf(interpreter({ cpu }), parseModule(textOf(run)), run, isa.waveSize);
    expect(differing(await ours, interpreted)).toEqual([]);
  });

  test("llc agrees", async (context) => {
    needs(context, "llc-22", "llvm-mc-22", "ld.lld-22");
    const run = kernels.filter(({ name }) => !NOT_LLC.test(name));
    const assembly = runPeer("llc-22", ["-O1", `-mcpu=${cpu}`], textOf(run));
    const theirs = await resultsOf(amdgpuSimulator({ cpu }), llvmObject(isa, assembly), run, isa.waveSize);
    expect(differing(await ours, theirs)).toEqual([]);
  });

  test("LLVM's passes add no wait", (context) => {
    needs(context, "llc-22", "llvm-mc-22");
    expect(additions(cpu, [compiled.assembly])).toEqual([]);
  });
});

/** It has these only at some types, and our f32 sine goes by way of radians. */
const NOT_LLC = /(sin|cos)_f32|wave_reduce_.*_(f16|f64|i64)|(dpp8?|permlane\w*)_(v\w+|i8)_|mov_dpp_f64/;
