// Every sample kernel, compiled to PTX: the simulator gives its expected results, and ptxas takes it.

import { readFileSync } from "node:fs";
import { devNull } from "node:os";
import { describe, expect, test } from "vitest";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { ptxSimulator } from "../../run/ptx/simulator.js";
import { compile } from "../../src/index.js";
import { nvptx } from "../../targets/nvptx/index.js";
import { nvptxCases } from "../cases.js";
import { needs, runPeer } from "../peers.js";
import { compileVerified } from "../verified.js";

describe.each(nvptxCases)("$name", ({ name, text, launchPath }) => {
  test.each([
    ["sm_90", true],
    ["sm_60", false],
  ])("gives its expected results on %s, simplified: %s", async (cpu, optimize) => {
    const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
    const { assembly, kernels } = compileVerified(text, nvptx({ cpu }), { file: name, optimize });
    const compiled = kernels.find((kernel) => kernel.name === launch.kernel);
    const device = ptxSimulator({ strict: true });
    expect(describeMismatches(await runLaunch(device, device.load(assembly), launch, compiled))).toEqual([]);
  });

  test("assembles", (context) => {
    needs(context, "ptxas");
    runPeer("ptxas", ["-arch=sm_90", "-O0", "-o", devNull, "-"], compile(text, nvptx({ cpu: "sm_90" })).assembly);
  });

  test("compiles the same from a file that Windows saved", () => {
    const saved = `\uFEFF; größe\n${text}`.replace(/^ {2}/gm, "\t").replaceAll("\n", "\r\n");
    expect(compile(saved, nvptx()).assembly).toBe(compile(text, nvptx()).assembly);
  });
});
