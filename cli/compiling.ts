// What the commands that compile share: from flags to a target and options, and warnings to standard error.

import { DagselError, fail, formatDiagnostic } from "../ir/diagnostics.js";
import type { Module } from "../ir/module.js";
import type { FloatOptions } from "../ir/passes/float-options.js";
import { type CompileOptions, type Observer, runPipeline } from "../src/compile.js";
import type { CompileResult, Target } from "../src/target.js";
import { nvptx } from "../targets/nvptx/index.js";
import { displayName } from "./files.js";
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

export function targetOf({ cpu, march, mtriple }: TargetFlags): Target {
  const machine = cpu === undefined ? (march ?? mtriple) : undefined;
  if (cpu?.startsWith("gfx") || machine?.startsWith("amdgcn")) {
    throw new WrongCall("IR cannot be compiled for AMDGPU; there are only dagsel asm and dagsel disasm for it");
  }
  if (machine !== undefined && !/^nvptx64\b/.test(machine))
    throw new WrongCall(`cannot compile for '${machine}'; use nvptx64`);
  try {
    return nvptx({ cpu });
  } catch (error) {
    throw error instanceof DagselError ? new WrongCall(error.diagnostics[0].message) : error;
  }
}

export function readJob(
  file: string,
  flags: CompileFlags,
): { module: Module; target: Target; options: CompileOptions } {
  const { cpu, march, mtriple, ftz, fpContract, div, sqrt } = flags;
  const target = targetOf(flags);
  const module = readModule(file, flags.link);
  if (!(cpu ?? march ?? mtriple) && module.triple.startsWith("amdgcn")) {
    fail(
      `${displayName(file)} is for AMDGPU, which IR cannot be compiled for; for PTX, choose a cpu such as --cpu sm_90`,
    );
  }
  return { module, target, options: { optimize: flags.O !== "0", ftz, fpContract, div, sqrt } };
}

export function compileFile(file: string, flags: CompileFlags, observer?: Observer): CompileResult {
  const { module, target, options } = readJob(file, flags);
  const result = runPipeline(module, target, options, observer);
  for (const warning of result.warnings) console.error(formatDiagnostic(warning));
  return result;
}
