// The base of every device that runs on the CPU: its memory, heap, output and limits. A device adds only `load`.

import { type Diagnostic, fail, formatDiagnostic } from "../../ir/support/diagnostics.js";
import { checkOptionNames } from "../../ir/support/option-names.js";
import type { Program } from "../backend.js";
import type { Store } from "../checks/stores.js";
import type { CpuDeviceOptions, Device } from "../device.js";
import { openDevice } from "../open-device.js";
import { Fault, Memory } from "./memory.js";

const DEFAULT_STEP_LIMIT = 200_000_000;
const BUFFER_ALIGNMENT = 256;
const UNNAMED = "a buffer";
const OPTIONS = ["cpu", "print", "stepLimit", "checks", "strict", "warn", "seed", "onProgress", "onStore"];

export interface MachineOptions extends CpuDeviceOptions {
  /** For the command line. It needs the checks. */
  readonly onStore?: (store: Store) => void;
}

export interface Machine {
  readonly memory: Memory;
  readonly options: MachineOptions;
  readonly stepLimit: number;
  /** What it has warned of. */
  readonly warned: Set<string>;
  /** What kernels have from `malloc`: the size at each address, and the total. */
  readonly heap: { readonly sizes: Map<number, number>; used: number };
  print(text: string): void;
  warn(warning: Diagnostic): void;
}

export function openCpuDevice<Code>(
  cpu: string,
  options: CpuDeviceOptions,
  load: (machine: Machine, code: Code, file: string | undefined) => Program,
  ownOptions: readonly string[] = [],
): Device<Code> {
  checkOptionNames("the device", options, [...OPTIONS, ...ownOptions]);
  const { stepLimit = DEFAULT_STEP_LIMIT } = options;
  if (!(stepLimit >= 1)) fail(`the step limit must be at least 1, not ${stepLimit}`);
  if (options.seed !== undefined && !Number.isSafeInteger(options.seed))
    fail(`the seed must be a whole number, not ${options.seed}`);
  if (options.strict && options.checks === false) fail("the option strict needs the checks");
  let unfinishedLine = "";
  const printLines = (text: string) => {
    const lines = text.split("\n");
    lines[0] = unfinishedLine + lines[0];
    unfinishedLine = lines.pop() ?? "";
    for (const line of lines) console.log("%s", line);
  };
  const memory = new Memory();
  const { print = printLines, warn = (warning) => console.warn("%s", formatDiagnostic(warning)) } = options;
  const heap = { sizes: new Map(), used: 0 };
  const machine = { memory, options, stepLimit, warned: new Set<string>(), heap, print, warn };
  return openDevice({
    cpu,
    load: (code, file) => reportingFaults(() => load(machine, code, file)),
    allocate: (size) => reportingFaults(() => memory.allocate(size, BUFFER_ALIGNMENT, UNNAMED)),
    rename: (address, name = UNNAMED) => memory.rename(address, name),
    free: (address) => memory.free(address),
    write: (address, bytes) => memory.bytesAt(address, bytes.length).set(bytes),
    read: (address, into) => into.set(memory.bytesAt(address, into.length)),
    wait() {
      if (unfinishedLine) printLines("\n");
    },
  });
}

function reportingFaults<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof Fault) fail(error.message);
    throw error;
  }
}
