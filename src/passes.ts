// How a list of passes runs, and the function passes that every target's list has.

import type { Func, Module } from "../ir/core/module.js";
import type { Legality } from "./legalize/legality.js";
import { legalize } from "./legalize/legalize.js";
import type { MachineFunction } from "./machine/machine.js";
import { lowerByRewrites } from "./rewrite/lower.js";
import type { Rewriter } from "./rewrite/rewriter.js";
import type { ModuleJob, Observer, Passes, Subject } from "./target.js";

export function runPasses<Job extends Subject & { readonly observer?: Observer }>(passes: Passes<Job>, job: Job): void {
  for (const name in passes) {
    passes[name](job);
    job.observer?.after?.(name, job);
  }
}

/**
 * Takes all the functions through one pass before the next, so that its code stays in the processor's caches. No pass may
 * depend on what a later one did to another function.
 */
export function runTogether<Job extends FunctionJob>(passes: Passes<Job>, jobs: readonly Job[]): void {
  for (const name in passes) {
    const pass = passes[name];
    for (let i = 0; i < jobs.length; i++) {
      pass(jobs[i]);
      jobs[i].observer?.after?.(name, jobs[i]);
    }
  }
  for (let i = jobs.length - 1; i >= 0; i--) jobs[i].machine.release();
}

/** What a function's passes work on. `own` is what the target keeps for the whole module. */
export class FunctionJob<Own = unknown> implements Subject {
  readonly module: Module;
  readonly legality: Legality;
  readonly observer: Observer | undefined;
  readonly rewriter: Rewriter;
  /** From selection on. */
  machine!: MachineFunction;

  constructor(
    { module, legality, observer, rewriterFor }: ModuleJob,
    readonly fn: Func,
    readonly own: Own,
  ) {
    this.module = module;
    this.legality = legality;
    this.observer = observer;
    this.rewriter = rewriterFor(fn);
  }

  run(passes: Passes<this>): void {
    runTogether(passes, [this]);
  }
}

export const legalizePass = ({ fn, module, legality, rewriter }: FunctionJob) =>
  legalize(fn, module, legality, rewriter);

export const lowerPass = ({ fn, rewriter }: FunctionJob) => lowerByRewrites(fn, rewriter);
