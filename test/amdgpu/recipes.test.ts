// Each intrinsic that is one instruction gives the same in our code, in llc's and in the interpreter.

import { describe, expect, test } from "vitest";
import { parseModule } from "../../ir/text/parser.js";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { interpreter } from "../../run/interpreter/index.js";
import { amdgpu } from "../../targets/amdgpu/index.js";
import { isaOf } from "../../targets/amdgpu/isa/isa.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";
import { expecting } from "../warnings.js";
import { HEAD } from "./callers.js";
import { llvmObject, targetFlags } from "./llvm.js";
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

const SOME_STAY_OUT = expecting("absent lane");
const differing = (a, b) => Object.keys(b).filter((name) => a[name] !== b[name]);
const textOf = (kernels) => HEAD + kernels.map(({ text }) => text).join("");

// The later ones take only what they do in another way.
describe.each([
  ["gfx942", 64, /./, 200],
  ["gfx1100", 32, /./, 200],
  ["gfx950", 64, /fp8|bf8|bitop|swap|mfma.*(x16x[36]|x32x16_b?f16|x32x32|f64)/, 40],
  ["gfx1100", 64, /wmma/, 15],
  ["gfx1200", 32, /wmma|fp8|bf8|fmed3|_var_/, 35],
  ["gfx1200", 64, /wmma|permute/, 20],
] as const)("on %s in waves of %d", (cpu, waveSize, wanted, least) => {
  const isa = isaOf(cpu, waveSize);
  const kernels = recipeKernels(cpu, waveSize).filter(({ name }) => wanted.test(name));
  const compiled = compileVerified(textOf(kernels), amdgpu({ cpu, waveSize }));
  const ours = resultsOf(amdgpuSimulator({ cpu, ...SOME_STAY_OUT }), compiled.object(), kernels, isa.waveSize);

  test("the interpreter agrees", async () => {
    expect(kernels.length).toBeGreaterThan(least);
    // The f32 approximations are rules, which test/rules checks within their error.
    const run = kernels.filter(({ name }) => !/swap|div_(scale|fmas)|(rsq|sqrt|log|sin|cos)_f32/.test(name));
    const interpreted = await resultsOf(interpreter({ cpu, waveSize }), parseModule(textOf(run)), run, isa.waveSize);
    expect(differing(await ours, interpreted)).toEqual([]);
  });

  test("llc agrees", async (context) => {
    needs(context, "llc-22", "llvm-mc-22", "ld.lld-22");
    const run = kernels.filter(({ name }) => !NOT_LLC.test(name));
    const assembly = runPeer("llc-22", ["-O1", ...targetFlags(isa, false).slice(1)], textOf(run));
    const theirs = await resultsOf(
      amdgpuSimulator({ cpu, ...SOME_STAY_OUT }),
      llvmObject(isa, assembly),
      run,
      isa.waveSize,
    );
    expect(differing(await ours, theirs)).toEqual([]);
  });

  test("LLVM's passes add no wait", (context) => {
    needs(context, "llc-22", "llvm-mc-22");
    expect(additions(cpu, [compiled.assembly], waveSize)).toEqual([]);
  });
});

/** It has these only at some types, and our f32 sine goes by way of radians. */
const NOT_LLC = /(sin|cos)_f32|wave_reduce_.*_(f16|f64|i64)|(dpp8?|permlane\w*)_(v\w+|i8)_|mov_dpp_f64/;
