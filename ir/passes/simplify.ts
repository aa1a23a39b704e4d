// The target-free optimiser. It takes a prepared module, and leaves verified IR with blocks in order and no dead code.

import { removeDeadCode } from "../analysis/uses.js";
import type { DataLayout } from "../core/layout.js";
import type { Func, Module } from "../core/module.js";
import { Space, type Type } from "../core/types.js";
import { inferAddressSpaces } from "./address-spaces.js";
import { copyByValues } from "./by-values.js";
import { splitChosenLoads } from "./chosen-loads.js";
import { combine, type Peepholes } from "./combine.js";
import { removeDeadGlobals } from "./dead-globals.js";
import { testDivisibility } from "./divisibility.js";
import { convertIfs } from "./if-conversion.js";
import { Inliner } from "./inline.js";
import { markInvariantLoads } from "./invariant-loads.js";
import { threadJumps } from "./jump-threading.js";
import { type Allowance, allowanceFor, LoopShaper, orientLoops } from "./loops.js";
import { promoteAllocas } from "./promote-allocas.js";
import { shareBases } from "./share-bases.js";
import { simplifyCfg } from "./simplify-cfg.js";
import { shareStackSlots } from "./stack-coloring.js";
import { reduceStrength } from "./strength-reduction.js";
import { type AnyAlignment, vectorizeAccesses } from "./vectorize-accesses.js";

export interface SimplifyOptions {
  /** The integer that holds a pointer, by space. Where that is narrower than the layout's, offsets are computed in it. */
  readonly pointerRegisters?: ReadonlyMap<number, Type>;
  /** Whether what takes the output unrolls loops itself. */
  readonly assemblerUnrolls?: boolean;
  readonly stepsPointers?: boolean;
  readonly anyAlignment?: AnyAlignment;
  /** The target is a CPU: it has one memory and no vectors, and its calls and branches are cheap. */
  readonly isScalar?: boolean;
  readonly peepholesFor: (fn: Func) => Peepholes;
  readonly after?: (pass: string, fn: Func) => void;
}

interface Job extends SimplifyOptions {
  readonly fn: Func;
  readonly layout: DataLayout;
  readonly inliner: Inliner;
  readonly allowance: Allowance;
  readonly hasConstants: boolean;
  peepholes?: Peepholes;
  loops?: LoopShaper;
}

/** One that gives true has changed something that another round could build on. */
export const SIMPLIFY_PASSES = {
  inline: ({ fn, inliner }) => inliner.inlineInto(fn),
  "promote-allocas": ({ fn, layout }) => promoteAllocas(fn, layout),
  "infer-address-spaces": ({ fn, layout, isScalar }) => !isScalar && inferAddressSpaces(fn, layout),
  combine(job) {
    job.peepholes ??= job.peepholesFor(job.fn);
    testDivisibility(job.fn, job.peepholes);
    if (job.peepholes.countsUses) removeDeadCode(job.fn);
    return combine(job.fn, job.layout, job.peepholes, job.pointerRegisters);
  },
  "simplify-cfg": ({ fn }) => simplifyCfg(fn),
  "dead-code": ({ fn }) => removeDeadCode(fn),
  "chosen-loads": ({ fn, layout }) => splitChosenLoads(fn, layout),
  "copy-by-values": ({ fn, layout, isScalar }) => !isScalar && copyByValues(fn, layout),
  "thread-jumps": ({ fn }) => threadJumps(fn),
  "if-conversion": ({ fn, isScalar }) => !isScalar && convertIfs(fn),
  "share-bases": ({ fn, layout, pointerRegisters }) => shareBases(fn, layout, pointerRegisters),
  "reshape-loops": ({ loops }) => loops?.reshape(),
  "inline-for-locals": ({ fn, inliner }) => inliner.inlineForLocals(fn),
  "stack-coloring": ({ fn, layout }) => shareStackSlots(fn, layout),
  "orient-loops": ({ fn, assemblerUnrolls }) => assemblerUnrolls && orientLoops(fn),
  "invariant-loads": ({ fn, hasConstants }) => markInvariantLoads(fn, hasConstants),
  "vectorize-accesses": ({ fn, layout, isScalar, anyAlignment }) =>
    !isScalar && vectorizeAccesses(fn, layout, anyAlignment),
  "reduce-strength": ({ fn, stepsPointers }) => stepsPointers && reduceStrength(fn),
} satisfies Record<string, (job: Job) => unknown>;

function run(pass: keyof typeof SIMPLIFY_PASSES, job: Job): boolean {
  const changed = SIMPLIFY_PASSES[pass](job) === true;
  job.after?.(pass, job.fn);
  return changed;
}

/** Optimised code needs one round. Each further one follows a pointer that was in an alloca, or a level of loops. */
const MAX_ROUNDS = 24;

/** A callee that is inlined for a local's sake may pass that on to another. */
const INLINING_LEVELS = 3;

/** The first of these to change something starts another round. */
const UNCOVERING = [
  "promote-allocas",
  "chosen-loads",
  "copy-by-values",
  "thread-jumps",
  "if-conversion",
  "share-bases",
  "reshape-loops",
] as const;

export function simplifyModule(module: Module, options: SimplifyOptions): void {
  const { layout, variables } = module;
  const inliner = new Inliner(module, undefined, options.isScalar);
  const hasConstants = variables.some(({ isConstant, space }) => isConstant && space === Space.Global);
  const allowance = allowanceFor(module);
  const jobFor = (fn: Func): Job => ({
    fn,
    layout,
    inliner,
    allowance,
    hasConstants,
    ...options,
  });
  // What may be inlined keeps its plain accesses until then. The rest is finished while it is in the processor's cache.
  let inlined = false;
  for (const fn of inliner.order) {
    const job = jobFor(fn);
    if (run("inline", job)) inlined = true;
    runRounds(job);
    for (let level = 0; level < INLINING_LEVELS && run("inline-for-locals", job); level++) {
      inlined = true;
      runRounds(job);
    }
    inliner.offer(fn);
    if (!inliner.ready.has(fn)) finish(job);
  }
  if (inlined) removeDeadGlobals(module);
  for (const fn of module.functions) if (inliner.ready.has(fn)) finish(jobFor(fn));
}

function runRounds(job: Job): void {
  run("promote-allocas", job);
  job.loops ??= new LoopShaper(job.fn, job.layout, job.allowance, job.assemblerUnrolls, job.isScalar);
  for (let round = 1; ; round++) {
    run("infer-address-spaces", job);
    const unfinished = run("combine", job);
    run("simplify-cfg", job);
    run("dead-code", job);
    if (round === MAX_ROUNDS) return;
    if (!(UNCOVERING.some((pass) => run(pass, job)) || unfinished)) return;
  }
}

function finish(job: Job): void {
  run("stack-coloring", job);
  run("orient-loops", job);
  run("invariant-loads", job);
  run("vectorize-accesses", job);
  run("reduce-strength", job);
}
