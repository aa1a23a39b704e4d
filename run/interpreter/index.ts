// The IR interpreter as a device. It is the IR's reference meaning, so it shares nothing with folding or legalization.
// It runs legal IR too, and never changes a module.

import { fail } from "../../ir/diagnostics.js";
import { Module } from "../../ir/module.js";
import { parseModule } from "../../ir/text/parser.js";
import { openCpuDevice } from "../cpu/machine.js";
import type { CpuDeviceOptions, Device } from "../device.js";
import { loadProgram, type Probes } from "./program.js";

export interface InterpreterOptions extends CpuDeviceOptions {
  /** The GPU that `__nvvm_reflect` describes; `sm_90` by default. */
  readonly cpu?: string;
}

export function interpreter(options: InterpreterOptions = {}): Device<string | Module> {
  return probedInterpreter({}, options);
}

/** For the project's tests; the package doesn't export it. */
export function probedInterpreter(probes: Probes, options: InterpreterOptions = {}): Device<string | Module> {
  const { cpu = "sm_90" } = options;
  return openCpuDevice(cpu, options, (machine, code: string | Module, file) => {
    const module = typeof code === "string" ? parseModule(code, { file }) : code;
    if (!(module instanceof Module)) fail("the interpreter loads IR text or a Module");
    return loadProgram(machine, module, cpu, probes);
  });
}
