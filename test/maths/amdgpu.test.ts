// The maths library keeps its bounds when it is compiled for AMDGPU.

import { describe, expect, test } from "vitest";
import { runOnAmdgpu } from "../amdgpu/run.js";
import { BOUNDS, worstError, wrongCases } from "./checks.js";

const SAMPLES = 100;

describe.each(Object.keys(BOUNDS))("%s", (name) => {
  test.each([
    ["gfx1100", 32],
    ["gfx900", 64],
  ])("on %s in f%i", async (cpu, bits) => {
    const run = (text, args, grid) => runOnAmdgpu(cpu, text, args, { grid });
    const { error, at } = await worstError(run, name, bits, SAMPLES);
    expect(error, `at ${at}`).toBeLessThanOrEqual(BOUNDS[name]);
    expect(await wrongCases(run, name, bits)).toEqual([]);
  });
});
