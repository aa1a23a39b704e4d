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

/** `targets` keeps those that earlier files needed, by triple. */
export async function readJob(file: string, flags: CompileFlags, targets = new Map<string, Target>()): Promise<Job> {
  const { ftz, fpContract, div, sqrt } = flags;
  const targetFor = async (triple = "") => {
    const target = targets.get(triple) ?? (await targetOf(flags, triple));
    targets.set(triple, target);
    return target;
  };
  const named = namesTarget(flags) ? await targetFor() : undefined;
  const module = await readModule(file, flags.link);
  const target = named ?? (await targetFor(module.triple));
  return { module, target, options: { optimize: flags.O !== "0", ftz, fpContract, div, sqrt } };
}

export function runJob({ module, target, options }: Job, observer?: Observer): CompileResult {
  const result = runPipeline(module, target, options, observer);
  for (const warning of result.warnings) console.error(formatDiagnostic(warning));
  return result;
}
