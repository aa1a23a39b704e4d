// llc's code shows that the wave simulator computes rightly, and that its checks are neither too strict nor too lax.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { amdgpuSimulator } from "../../run/amdgpu/simulator.js";
import { parseLaunchFile } from "../../run/launch/launch-file.js";
import { describeMismatches } from "../../run/launch/report.js";
import { runLaunch } from "../../run/launch/run-launch.js";
import { objectOf } from "../amdgpu/parse.js";
import { cases } from "../cases.js";
import { inScratchFolder, needs, runPeer } from "../peers.js";

const CPUS = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100"];
const kernels = cases.filter(({ name }) => name.endsWith(".amdgcn.ll"));

function llc(text: string, cpu: string, ...flags: string[]): string {
  const portable = text.replace(/"target-(cpu|features)"="[^"]*"/g, "");
  return runPeer("llc-22", ["-mtriple=amdgcn-amd-amdhsa", `-mcpu=${cpu}`, ...flags], portable);
}

async function mismatchesOf(object: Uint8Array, launchPath: string): Promise<string[]> {
  const device = amdgpuSimulator();
  const launch = parseLaunchFile(readFileSync(launchPath, "utf8"), launchPath);
  return describeMismatches(await runLaunch(device, device.load(object), launch));
}

test.for(kernels.map((kernel, index) => ({ ...kernel, cpu: CPUS[index % CPUS.length] })))(
  "$name gives its expected results on $cpu",
  async ({ text, launchPath, cpu }, context) => {
    needs(context, "llc-22", "ld.lld-22");
    const object = inScratchFolder((folder) => {
      const [unlinked, linked] = ["k.o", "k.hsaco"].map((name) => join(folder, name));
      llc(text, cpu, "-filetype=obj", "-o", unlinked);
      runPeer("ld.lld-22", ["-shared", unlinked, "-o", linked]);
      return readFileSync(linked);
    });
    expect(await mismatchesOf(object, launchPath)).toEqual([]);
  },
);

// In these kernels each such instruction is needed on a path that the launch takes.
test.for([
  ...CPUS.map((cpu) => ["saxpy", cpu, "s_waitcnt", "may be in flight"]),
  ["conversions", "gfx900", "s_nop", "wait state"],
  ["quadratic_f64", "gfx942", "s_nop", "wait state"],
  ["quadratic_f64", "gfx1100", "s_waitcnt_depctr", "too soon after"],
])("%s on %s trips a check without any one %s", async ([kernel, cpu, mnemonic, error], context) => {
  needs(context, "llc-22");
  const { text, launchPath } = kernels.find(({ name }) => name === `${kernel}.amdgcn.ll`);
  const lines = llc(text, cpu).split("\n");
  const run = (kept: string[]) => mismatchesOf(objectOf(cpu, kept.join("\n")), launchPath);
  expect(await run(lines)).toEqual([]);
  const places = [...lines.keys()].filter((at) => lines[at].startsWith(`\t${mnemonic} `));
  expect(places).not.toEqual([]);
  for (const at of places) await expect(run(lines.toSpliced(at, 1))).rejects.toThrow(error);
});
