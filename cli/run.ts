// `dagsel run`: one launch of a kernel, on the device that --on names.

import { DagselError, fail } from "../ir/diagnostics.js";
import type { CpuDeviceOptions, Device } from "../run/device.js";
import type { InterpreterOptions } from "../run/interpreter/index.js";
import { type LaunchFile, parseLaunchFile } from "../run/launch/launch-file.js";
import { describeMismatches, formatJson, formatTable } from "../run/launch/report.js";
import { type LaunchResult, runLaunch } from "../run/launch/run-launch.js";
import { displayName, readText, writeOutput } from "./files.js";

interface RunFlags {
  readonly on: "ir" | "sim" | "gpu";
  readonly cpu?: string;
  readonly json?: boolean;
  readonly stepLimit?: number;
}

export async function run(file: string, launchPath: string, flags: RunFlags): Promise<void> {
  const launch = parseLaunchFile(readText(launchPath), displayName(launchPath));
  const result = await runOnDevice(file, launch, flags);
  writeOutput(undefined, flags.json ? formatJson(result) : formatTable(result));
  const mismatches = describeMismatches(result);
  if (mismatches.length > 0) throw new DagselError(mismatches.map((message) => ({ severity: "error", message })));
}

async function runOnDevice(file: string, launch: LaunchFile, flags: RunFlags): Promise<LaunchResult> {
  if (flags.on === "gpu") {
    const device = await (await import("../run/cuda/gpu.js")).cudaDevice();
    const work = () => runPtx(device, file, launch);
    return flags.json ? (await import("../run/cuda/native-output.js")).withNativeOutputOnStderr(work) : work();
  }
  // With --json, standard output holds nothing else.
  const printed = flags.json ? process.stderr : process.stdout;
  let lineIsOpen = false;
  const options: CpuDeviceOptions = {
    stepLimit: flags.stepLimit,
    print(text) {
      printed.write(text);
      if (text) lineIsOpen = !text.endsWith("\n");
    },
  };
  try {
    if (flags.on === "ir") return await interpret(file, launch, { ...options, cpu: flags.cpu });
    return await runPtx((await import("../run/ptx/simulator.js")).ptxSimulator(options), file, launch);
  } finally {
    if (lineIsOpen) printed.write("\n");
  }
}

async function interpret(file: string, launch: LaunchFile, options: InterpreterOptions): Promise<LaunchResult> {
  if (file.endsWith(".ptx")) fail("the interpreter runs only IR; use --on sim for PTX");
  const device = (await import("../run/interpreter/index.js")).interpreter(options);
  return runLaunch(device, device.load(readText(file), { file: displayName(file) }), launch);
}

async function runPtx(device: Device, file: string, launch: LaunchFile): Promise<LaunchResult> {
  const module = device.load(readText(file), { file: displayName(file) });
  return runLaunch(device, module, launch);
}
