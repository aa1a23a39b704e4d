// `dagsel run`: one launch of a kernel, on the device that --on names.

import { DagselError, fail, formatDiagnostic } from "../ir/support/diagnostics.js";
import type { MachineOptions } from "../run/cpu/machine.js";
import type { Runner } from "../run/launch/first-difference.js";
import { type LaunchFile, parseLaunchFile } from "../run/launch/launch-file.js";
import { describeMismatches, formatJson, formatTable } from "../run/launch/report.js";
import { type LaunchResult, runLaunch } from "../run/launch/run-launch.js";
import type { Kernel } from "../src/target.js";
import type { CompileFlags } from "./compiling.js";
import { displayName, readBytes, readText, standardOutput, writeOutput } from "./files.js";
import { showProgress } from "./progress.js";
import { waveSizeIn } from "./targets.js";
import { WrongCall } from "./wrong-call.js";

interface RunFlags extends CompileFlags {
  readonly on: "ir" | "sim" | "gpu";
  readonly json?: boolean;
  readonly stepLimit?: number;
  readonly executed?: string;
  readonly compare?: boolean;
  readonly strict?: boolean;
  readonly checks: boolean;
  readonly seed?: number;
}

const ONLY_WAVES = "--executed is for AMDGPU code in the simulator";

/** Milliseconds before a run first says how far it is, and between those times. */
const [PATIENCE, INTERVAL] = [1000, 100];

const isPtx = (file: string) => /\.ptx$/i.test(file);
const isCodeObject = (file: string) => /\.(hsaco|co|s?o)$/i.test(file);

export async function run(file: string, launchPath: string, flags: RunFlags): Promise<void> {
  if (flags.executed !== undefined && flags.on !== "sim") throw new WrongCall(ONLY_WAVES);
  if (flags.compare && (flags.on !== "sim" || isPtx(file) || isCodeObject(file) || file === "-"))
    throw new WrongCall("--compare takes a file of IR, and runs it in both the interpreter and the simulator");
  if (flags.strict && !flags.checks) throw new WrongCall("--strict needs the checks");
  if (flags.on === "gpu" && (flags.strict || flags.seed !== undefined))
    throw new WrongCall("--strict and --seed are for the CPU devices");
  const launch = parseLaunchFile(readText(launchPath), displayName(launchPath));
  const result = await (flags.compare ? compare : flags.on === "gpu" ? onGpu : onCpu)(file, launch, flags);
  writeOutput(undefined, flags.json ? formatJson(result) : formatTable(result));
  const mismatches = describeMismatches(result);
  if (mismatches.length > 0) throw new DagselError(mismatches.map((message) => ({ severity: "error", message })));
}

async function onGpu(file: string, launch: LaunchFile, flags: RunFlags): Promise<LaunchResult> {
  if (isCodeObject(file) || flags.cpu?.startsWith("gfx")) fail("--on gpu is for NVIDIA GPUs; use --on sim for AMDGPU");
  const device = await (await import("../run/cuda/gpu.js")).cudaDevice();
  const work = async () => {
    const { code, name, kernel } = await machineCode(file, launch, { ...flags, cpu: flags.cpu ?? device.cpu });
    return runLaunch(device, device.load(code as string, { file: name }), launch, kernel);
  };
  return flags.json ? (await import("../run/cuda/native-output.js")).withNativeOutputOnStderr(work) : work();
}

async function onCpu(
  file: string,
  launch: LaunchFile,
  flags: RunFlags,
  overrides?: MachineOptions,
): Promise<LaunchResult> {
  // With --json, standard output holds nothing else.
  const printed = flags.json ? process.stderr : standardOutput();
  let lineIsOpen = false;
  let [due, isShown] = [performance.now() + PATIENCE, false];
  const hide = () => {
    if (isShown) showProgress("");
    isShown = false;
  };
  const { stepLimit, checks, strict, seed } = flags;
  const options: MachineOptions = {
    ...{ stepLimit, checks, strict, seed },
    print(text) {
      hide();
      printed.write(text);
      if (text) lineIsOpen = !text.endsWith("\n");
    },
    warn(warning) {
      hide();
      console.error(formatDiagnostic(warning));
    },
    onProgress(ended, blocks) {
      if (!process.stderr.isTTY || lineIsOpen || performance.now() < due) return;
      [due, isShown] = [performance.now() + INTERVAL, true];
      showProgress(`${ended} of ${blocks} blocks`);
    },
    ...overrides,
  };
  try {
    return await (flags.on === "ir" ? interpret : simulate)(file, launch, flags, options);
  } finally {
    hide();
    if (lineIsOpen) printed.write("\n");
  }
}

/** The kernel prints once, from the compiled code. Only a difference makes the two run again, with their stores followed. */
async function compare(file: string, launch: LaunchFile, flags: RunFlags): Promise<LaunchResult> {
  const { firstDifference, unequalArguments } = await import("../run/launch/first-difference.js");
  const sides = [{ ...flags, on: "ir" as const }, flags];
  const quiet = { print() {}, warn() {}, strict: false };
  const results = [
    await onCpu(file, launch, sides[0], { print() {} }),
    await onCpu(file, launch, flags, { checks: false, strict: false }),
  ];
  const unequal = unequalArguments(results[0], results[1]);
  if (unequal.length === 0) return results[1];
  // Where the IR disagrees with itself in another order of threads, a difference proves nothing.
  const reordered = await onCpu(file, launch, sides[0], { ...quiet, checks: false, seed: (flags.seed ?? 0) + 1 });
  const varying = unequalArguments(results[0], reordered);
  const otherValues = unequalArguments(results[0], results[1], true);
  const steady = unequal.filter((index) => !varying.includes(index));
  const compared = steady.length > 0 ? steady : unequal.filter((index) => otherValues.includes(index));
  if (compared.length === 0) {
    for (const index of unequal) {
      const message = `argument ${index} depends on the order of the threads; the compiled code gives its values in other places`;
      console.error(formatDiagnostic({ severity: "warning", message }));
    }
    return results[1];
  }
  const runners = sides.map(
    (side): Runner =>
      (onStore) =>
        onCpu(file, launch, side, { ...quiet, checks: true, onStore }),
  );
  const difference = await firstDifference(results, runners, compared);
  if (!difference) return results[1];
  const job = await (await import("./compiling.js")).readJob(file, flags);
  throw new DagselError([
    (await import("./compare.js")).describeDifference(job, launch, difference, steady.length === 0),
  ]);
}

async function interpret(file: string, launch: LaunchFile, flags: RunFlags, options: MachineOptions) {
  if (isPtx(file) || isCodeObject(file)) fail("the interpreter runs only IR; use --on sim for PTX and code objects");
  const module = await (await import("./modules.js")).readModule(file, flags.link);
  const hasOwnRules = (flags.target ?? flags.patterns ?? flags.without) !== undefined;
  const target = hasOwnRules ? await (await import("./targets.js")).targetOf(flags, module.triple) : undefined;
  const device = (await import("../run/interpreter/index.js")).interpreter({
    ...options,
    cpu: flags.cpu,
    waveSize: waveSizeIn(flags),
    target,
  });
  return runLaunch(device, device.load(module), launch);
}

async function simulate(file: string, launch: LaunchFile, flags: RunFlags, options: MachineOptions) {
  const { code, name, kernel } = await machineCode(file, launch, flags);
  if (typeof code === "string") {
    if (flags.executed !== undefined) throw new WrongCall(ONLY_WAVES);
    const device = (await import("../run/ptx/simulator.js")).ptxSimulator(options);
    return runLaunch(device, device.load(code, { file: name }), launch, kernel);
  }
  const lines: string[] = [];
  const executed = flags.executed === undefined ? undefined : (line: string) => void lines.push(`${line}\n`);
  const device = (await import("../run/amdgpu/simulator.js")).amdgpuSimulator({ ...options, cpu: flags.cpu, executed });
  const loaded = device.load(code, { file: name });
  try {
    return await runLaunch(device, loaded, launch, kernel);
  } finally {
    // What led up to a fault is worth as much.
    if (executed) writeOutput(flags.executed, lines.join(""));
  }
}

/** PTX text or a code object's bytes, what to call it in errors, and the kernel as the IR had it. */
async function machineCode(
  file: string,
  launch: LaunchFile,
  flags: RunFlags,
): Promise<{ code: string | Uint8Array; name: string; kernel?: Kernel }> {
  if (isPtx(file)) return { code: readText(file), name: file };
  if (isCodeObject(file)) return { code: readBytes(file), name: file };
  const { readJob, runJob } = await import("./compiling.js");
  const result = runJob(await readJob(file, flags));
  return {
    code: result.object?.() ?? result.assembly,
    name: `<${result.object ? "code object" : "PTX"} of ${displayName(file)}>`,
    kernel: result.kernels.find(({ name }) => name === launch.kernel),
  };
}
