// `dagsel run`: one launch of a kernel, on the device that --on names.

import { DagselError, fail } from "../ir/diagnostics.js";
import type { CpuDeviceOptions, Device } from "../run/device.js";
import { type LaunchFile, parseLaunchFile } from "../run/launch/launch-file.js";
import { describeMismatches, formatJson, formatTable } from "../run/launch/report.js";
import { type LaunchResult, runLaunch } from "../run/launch/run-launch.js";
import type { CompileFlags } from "./compiling.js";
import { displayName, readText, writeOutput } from "./files.js";

interface RunFlags extends CompileFlags {
  readonly on: "ir" | "sim" | "gpu";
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
    const work = () => runPtx(device, file, launch, { ...flags, cpu: flags.cpu ?? device.cpu });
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
    if (flags.on === "ir") return await interpret(file, launch, flags, options);
    return await runPtx((await import("../run/ptx/simulator.js")).ptxSimulator(options), file, launch, flags);
  } finally {
    if (lineIsOpen) printed.write("\n");
  }
}

async function interpret(file: string, launch: LaunchFile, flags: RunFlags, options: CpuDeviceOptions) {
  if (file.endsWith(".ptx")) fail("the interpreter runs only IR; use --on sim for PTX");
  const module = (await import("./modules.js")).readModule(file, flags.link);
  const device = (await import("../run/interpreter/index.js")).interpreter({ ...options, cpu: flags.cpu });
  return runLaunch(device, device.load(module), launch);
}

async function runPtx(device: Device, file: string, launch: LaunchFile, flags: RunFlags): Promise<LaunchResult> {
  if (file.endsWith(".ptx")) return runLaunch(device, device.load(readText(file), { file }), launch);
  const { assembly, kernels } = (await import("./compiling.js")).compileFile(file, flags);
  const symbol = kernels.find(({ name }) => name === launch.kernel)?.symbol;
  return runLaunch(device, device.load(assembly, { file: `<PTX of ${displayName(file)}>` }), launch, symbol);
}
