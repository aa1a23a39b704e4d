// The once-per-module pipeline, from IR to assembly: the module's passes, and then each function's, which its target lists.

import type { Intrinsic } from "../ir/core/intrinsics.js";
import type { Func, Module } from "../ir/core/module.js";
import { applyDenormalModes } from "../ir/passes/denormal-modes.js";
import { applyFloatOptions, applyFtz, type FloatOptions, reflectFloats } from "../ir/passes/float-options.js";
import { prepareModule } from "../ir/passes/prepare.js";
import { SIMPLIFY_PASSES, simplifyModule } from "../ir/passes/simplify.js";
import { mistypedCalls } from "../ir/verify/mistyped-calls.js";
import { dispose, nodesToDispose } from "./disposal.js";
import { linkMaths } from "./maths/link.js";
import { runPasses } from "./passes.js";
import { finish } from "./result.js";
import { expandIntrinsics, resolveIntrinsics } from "./rewrite/intrinsics.js";
import { Rewriter } from "./rewrite/rewriter.js";
import type { Backend, CompileResult, ModuleJob, Observer, Passes, Target } from "./target.js";

export interface PipelineOptions extends FloatOptions {
  /** False skips simplification, as `-O0` does. */
  readonly optimize?: boolean;
}

interface Job extends ModuleJob {
  readonly options: PipelineOptions;
  readonly backend: Backend;
}

/** The target's module passes follow these, and simplification follows those. */
const PREPARATION: Passes<Job> = {
  prepare,
  "float-options": ({ module, options }) => applyFloatOptions(module, options),
  "denormal-modes": ({ module, backend }) => applyDenormalModes(module, backend.flushing),
  "expand-intrinsics"({ module, backend, rewriterFor }) {
    for (const fn of module.functions) {
      const rewriter = rewriterFor(fn);
      expandIntrinsics(
        fn,
        rewriter,
        (call) => backend.lowers?.has((call.aux as Intrinsic).name) || rewriter.selects(call),
      );
    }
  },
  "link-maths": ({ module, rewriterFor }) => linkMaths(module, rewriterFor),
};

/** The names of all that a compile for the target runs, in order. */
export function passesOf({ passes }: Target): string[] {
  return [PREPARATION, passes.module, SIMPLIFY_PASSES, { simplify }, passes.function].flatMap(Object.keys);
}

/** It uses the module up. */
export function runPipeline(
  module: Module,
  target: Target,
  options: PipelineOptions,
  observer?: Observer,
): CompileResult {
  const backend = target.open(module);
  const { legality } = backend;
  const rewriterFor = (fn: Func) =>
    new Rewriter(target.kit, backend.subtargetOf(fn), fn, module, legality, observer?.rewrites);
  const optimizes = options.optimize !== false;
  const job: Job = { module, optimizes, legality, observer, rewriterFor, warnings: [], options, backend };
  runPasses({ ...PREPARATION, ...target.passes.module, simplify }, job);
  const mayKeepNodes = observer !== undefined || target.kit.hasUserHooks;
  const functions = module.functions.filter((fn) => fn.blocks.length > 0);
  // An observer hears of one function at a time.
  for (const batch of batchesOf(functions, observer ? 1 : BATCH_FUNCTIONS)) {
    const held = mayKeepNodes ? [] : batch.map(nodesToDispose);
    backend.compileFunctions(job, batch);
    for (let i = 0; i < held.length; i++) dispose(batch[i], held[i]);
  }
  return finish(backend, job.warnings);
}

/** The most in a batch of several functions. With more, it is their data that falls out of the caches. */
const BATCH_NODES = 4096;
const BATCH_FUNCTIONS = 32;

function batchesOf(functions: readonly Func[], longest: number): Func[][] {
  const batches: Func[][] = [];
  let room = 0;
  for (const fn of functions) {
    if (fn.nodeCount >= room || batches[batches.length - 1].length === longest) {
      batches.push([]);
      room = BATCH_NODES;
    }
    batches[batches.length - 1].push(fn);
    room -= fn.nodeCount;
  }
  return batches;
}

function prepare({ module, options, backend, observer, rewriterFor, warnings }: Job): void {
  backend.supply?.();
  applyFtz(module, options);
  prepareModule(module, {
    reflect: (_, key) => reflectFloats(module, options, key) ?? backend.reflect(key),
    passesVariadics: backend.passesVariadics,
    isLinked: backend.isLinked,
    applyAliases: (fn) => resolveIntrinsics(fn, module, rewriterFor(fn)),
  });
  warnings.push(...mistypedCalls(module));
  observer?.prepared?.(module, backend.cpu);
}

function simplify({ module, optimizes, legality, backend, observer, rewriterFor }: Job): void {
  if (!optimizes) return;
  simplifyModule(module, {
    pointerRegisters: legality.pointerRegisters,
    assemblerUnrolls: backend.assemblerUnrolls,
    stepsPointers: backend.stepsPointers,
    anyAlignment: legality.anyAlignment,
    isScalar: legality.hasOneMemory,
    peepholesFor: rewriterFor,
    after: observer?.after && ((pass, fn) => observer.after?.(pass, { module, fn })),
  });
}
