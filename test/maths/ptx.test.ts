// The library keeps its promises through the optimiser and the selector, under each float option.

import { describe, expect, test } from "vitest";
import { ptxSimulator } from "../../run/index.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { runKernel } from "../interpreter/run-kernel.js";
import { inScratchFolder, needs, runPeer } from "../peers.js";
import { NAMES } from "./arguments.js";
import { BOUNDS, worstError, wrongCases } from "./checks.js";
import { kernelFor, type Runner } from "./evaluate.js";

const target = nvptx({ cpu: "sm_90" });
const SAMPLES = 250;

function simulated(options): Runner {
  return (text, args, grid) => runKernel(ptxSimulator(), compile(text, target, options).assembly, args, { grid });
}

describe.each(NAMES)("%s", (name) => {
  describe.each([32, 64])("f%i", (bits) => {
    test.each([{}, { optimize: false }, { fpContract: "fast" }])("with %j", async (options) => {
      const { error, at } = await worstError(simulated(options), name, bits, SAMPLES);
      expect(error, `at ${at}`).toBeLessThanOrEqual(BOUNDS[name]);
      expect(await wrongCases(simulated(options), name, bits)).toEqual([]);
    });

    test("with flushing and approximate division", async () => {
      const run = simulated({ ftz: true, div: "approx", fpContract: "fast" });
      const { error, at } = await worstError(run, name, bits, SAMPLES, bits === 32);
      expect(error, `at ${at}`).toBeLessThanOrEqual(BOUNDS[name]);
    });
  });

  test("in f32 uses no f64", () => {
    expect(compile(kernelFor(name, "float"), target).assembly).not.toContain(".f64");
  });
});

test("ptxas takes the whole library", (context) => {
  needs(context, "ptxas");
  const kernels = NAMES.flatMap((name) =>
    ["half", "float", "double"].map((type) => kernelFor(name, type).replace("@k", `@${name}_${type}`)),
  );
  const { assembly } = compile(kernels.join("\n"), target);
  inScratchFolder((folder) => runPeer("ptxas", ["-arch=sm_90", "-o", `${folder}/out`, "-"], assembly));
});
