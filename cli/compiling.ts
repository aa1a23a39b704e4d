// What the commands that compile share: from flags to a target and options, and warnings to standard error.

import type { Module } from "../ir/core/module.js";
import type { FloatOptions } from "../ir/passes/float-options.js";
import { formatDiagnostic } from "../ir/support/diagnostics.js";
import { type PipelineOptions, runPipeline } from "../src/pipeline.js";
import type { CompileResult, Observer, Target } from "../src/target.js";
import { readModule } from "./modules.js";
import { namesTarget, type TargetFlags, targetOf } from "./targets.js";

export interface CompileFlags extends TargetFlags, FloatOptions {
  readonly O?: string;
  readonly link?: string[];
}

export interface Job {
  readonly module: Module;
  readonly target: Target;
  readonly options: PipelineOptions;
}

export async function readJob(file: string, flags: CompileFlags): Promise<Job> {
  const { ftz, fpContract, div, sqrt } = flags;
  const named = namesTarget(flags) ? await targetOf(flags) : undefined;
  const module = readModule(file, flags.link);
  const target = named ?? (await targetOf(flags, module.triple));
  return { module, target, options: { optimize: flags.O !== "0", ftz, fpContract, div, sqrt } };
}

export function runJob({ module, target, options }: Job, observer?: Observer): CompileResult {
  const result = runPipeline(module, target, options, observer);
  for (const warning of result.warnings) console.error(formatDiagnostic(warning));
  return result;
}
