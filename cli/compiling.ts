// What the commands that compile share: from flags to a target and options, and warnings to standard error.

import { DagselError, formatDiagnostic } from "../ir/diagnostics.js";
import type { Module } from "../ir/module.js";
import type { FloatOptions } from "../ir/passes/float-options.js";
import { type CompileOptions, type Observer, runPipeline } from "../src/compile.js";
import type { CompileResult, Target } from "../src/target.js";
import { readModule } from "./modules.js";
import { WrongCall } from "./wrong-call.js";

export interface TargetFlags {
  readonly cpu?: string;
  readonly march?: string;
  readonly mtriple?: string;
}

export interface CompileFlags extends TargetFlags, FloatOptions {
  readonly O?: string;
  readonly link?: string[];
}

/** Only the one that is wanted is loaded. `triple` is the module's, which decides if no flag does. */
export async function targetOf({ cpu, march, mtriple }: TargetFlags, triple = ""): Promise<Target> {
  const machine = cpu === undefined ? (march ?? mtriple) : undefined;
  if (machine !== undefined && !/^(nvptx64|amdgcn)\b/.test(machine)) {
    throw new WrongCall(`cannot compile for '${machine}'; use nvptx64 or amdgcn`);
  }
  const isAmd = cpu?.startsWith("gfx") ?? (machine ?? triple).startsWith("amdgcn");
  const make = isAmd
    ? (await import("../targets/amdgpu/index.js")).amdgpu
    : (await import("../targets/nvptx/index.js")).nvptx;
  try {
    return make({ cpu });
  } catch (error) {
    throw error instanceof DagselError ? new WrongCall(error.diagnostics[0].message) : error;
  }
}

export interface Job {
  readonly module: Module;
  readonly target: Target;
  readonly options: CompileOptions;
}

export async function readJob(file: string, flags: CompileFlags): Promise<Job> {
  const { cpu, march, mtriple, ftz, fpContract, div, sqrt } = flags;
  const named = (cpu ?? march ?? mtriple) === undefined ? undefined : await targetOf(flags);
  const module = readModule(file, flags.link);
  const target = named ?? (await targetOf(flags, module.triple));
  return { module, target, options: { optimize: flags.O !== "0", ftz, fpContract, div, sqrt } };
}

export function runJob({ module, target, options }: Job, observer?: Observer): CompileResult {
  const result = runPipeline(module, target, options, observer);
  for (const warning of result.warnings) console.error(formatDiagnostic(warning));
  return result;
}
