// Every sample kernel, whichever vendor it was written for: the simulator gives its expected results, and llvm-mc takes it.

import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { CPUS, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { cases } from "../cases.js";
import { needs } from "../peers.js";
import { compileVerified } from "../verified.js";
import { checkedAmdgpu, crampedAmdgpu } from "./checked.js";
import { llvmObject } from "./llvm.js";

// These have inline PTX.
const REFUSED = ["zig_release.ll", "one_byte_vector_asm.ll"];
const compilable = cases.filter(({ name }) => !REFUSED.includes(name));

describe.each(compilable.map((each, index) => ({ ...each, index })))("$name", ({ name, text, launchPath, index }) => {
  const [cpu, otherCpu] = [index, index + 3].map((at) => CPUS[at % CPUS.length]);
  const check = async (on: string, object: Uint8Array, kernels) => {
    const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
    const device = amdgpuSimulator({ cpu: on, strict: true });
    const compiled = kernels.find((kernel) => kernel.name === launch.kernel);
    expect(describeMismatches(await runLaunch(device, device.load(object), launch, compiled))).toEqual([]);
  };

  test(`gives its expected results on ${otherCpu}, unsimplified and with few registers`, async () => {
    const { object, kernels } = compileVerified(text, crampedAmdgpu({ cpu: otherCpu }), {
      file: name,
      optimize: false,
    });
    await check(otherCpu, object(), kernels);
  });

  test(`gives them on ${cpu}, as llvm-mc assembles it`, async (context) => {
    needs(context, "llvm-mc-22");
    const { assembly, kernels } = compileVerified(text, checkedAmdgpu({ cpu }), { file: name });
    await check(cpu, llvmObject(isaOf(cpu), assembly), kernels);
  });
});
