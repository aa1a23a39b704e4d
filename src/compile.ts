// The once-per-module pipeline, from IR to assembly.

import { cloneModule } from "../ir/clone.js";
import { linkModules } from "../ir/link.js";
import { linkMaths } from "../ir/maths/link.js";
import type { Func, Module } from "../ir/module.js";
import { applyDenormalModes } from "../ir/passes/denormal-modes.js";
import { applyFloatOptions, applyFtz, type FloatOptions, reflectFloats } from "../ir/passes/float-options.js";
import { prepareModule } from "../ir/passes/prepare.js";
import { simplifyModule } from "../ir/passes/simplify.js";
import { parseModule } from "../ir/text/parser.js";
import { dispose, nodesToDispose } from "./disposal.js";
import { legalize } from "./legalize/legalize.js";
import type { Listener } from "./machine/facts.js";
import type { MachineFunction } from "./machine/machine.js";
import { checkOptions } from "./options.js";
import { finish } from "./result.js";
import { expandIntrinsics, resolveIntrinsics } from "./rewrite/intrinsics.js";
import { lowerByRewrites } from "./rewrite/lower.js";
import { Rewriter, type RewriteWatcher } from "./rewrite/rewriter.js";
import type { SelectionWatcher } from "./select/selection.js";
import type { Backend, CompileResult, ObjectTarget, Target } from "./target.js";

export interface CompileOptions extends FloatOptions {
  /** The name that diagnostics give the text. */
  readonly file?: string;
  /** False skips simplification, as `-O0` does. */
  readonly optimize?: boolean;
  /** Modules from which to bring in what the input uses and doesn't define. */
  readonly link?: readonly (string | Module)[];
}

/** What a trace or a dump adds to a compile. */
export interface Observer {
  readonly watcher?: SelectionWatcher;
  readonly rewrites?: RewriteWatcher;
  /** Sees the module as it was written, less what nothing uses. */
  prepared?(module: Module, backend: Backend): void;
  /** Sees a function's machine IR, and may then hear its instructions printed. */
  selected(machine: MachineFunction): Listener | undefined;
}

/** Compiles IR to assembly. It throws a DagselError for a fault in the input, and leaves a module argument unchanged. */
export function compile(
  input: string | Module,
  target: ObjectTarget,
  options?: CompileOptions,
): Required<CompileResult>;
export function compile(input: string | Module, target: Target, options?: CompileOptions): CompileResult;
export function compile(input: string | Module, target: Target, options: CompileOptions = {}): CompileResult {
  checkOptions(input, target, options);
  return runPipeline(loadModule(input, options), target, options);
}

/** It uses the module up. */
export function runPipeline(
  module: Module,
  target: Target,
  options: CompileOptions,
  observer?: Observer,
): CompileResult {
  const backend = target.open(module);
  const { legality } = backend;
  const rewriterFor = (fn: Func) =>
    new Rewriter(target.kit, backend.subtargetOf(fn), fn, module, legality, observer?.rewrites);
  applyFtz(module, options);
  prepareModule(module, {
    reflect: (_, key) => reflectFloats(module, options, key) ?? backend.reflect(key),
    applyAliases: (fn) => resolveIntrinsics(fn, module, rewriterFor(fn)),
  });
  observer?.prepared?.(module, backend);
  applyFloatOptions(module, options);
  applyDenormalModes(module, backend.flushing);
  for (const fn of module.functions) expandIntrinsics(fn, rewriterFor(fn));
  linkMaths(module, (fn, node) => rewriterFor(fn).hasRuleFor(node));
  backend.prepare?.();
  if (options.optimize ?? true)
    simplifyModule(module, { pointerRegisters: legality.pointerRegisters, peepholesFor: rewriterFor });
  const mayKeepNodes = observer !== undefined || target.kit.hasUserHooks;
  for (const fn of module.functions) {
    if (fn.blocks.length === 0 || backend.compiles?.(fn) === false) continue;
    const held = mayKeepNodes ? undefined : nodesToDispose(fn);
    backend.lowerCalls(fn);
    const rewriter = rewriterFor(fn);
    legalize(fn, module, legality, rewriter);
    (backend.lower ?? lowerByRewrites)(fn, rewriter);
    const machine = backend.select(fn, observer?.watcher);
    backend.emit(machine, observer?.selected(machine));
    machine.release();
    if (held) dispose(fn, held);
  }
  return finish(backend);
}

/** A module that the caller may change, with its libraries linked in. */
export function loadModule(input: string | Module, { file, link = [] }: CompileOptions): Module {
  const module = typeof input === "string" ? parseModule(input, { file }) : cloneModule(input);
  linkModules(
    module,
    link.map((library) => (typeof library === "string" ? parseModule(library, { file: "<library>" }) : library)),
  );
  return module;
}
