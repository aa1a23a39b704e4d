// The target-free optimiser. It takes a prepared module, and leaves verified IR with blocks in order and no dead code.

import type { Func, Module } from "../module.js";
import { Space, type Type } from "../types.js";
import { removeDeadCode } from "../uses.js";
import { inferAddressSpaces } from "./address-spaces.js";
import { combine, type Peepholes } from "./combine.js";
import { removeDeadGlobals } from "./dead-globals.js";
import { convertIfs } from "./if-conversion.js";
import { Inliner } from "./inline.js";
import { markInvariantLoads } from "./invariant-loads.js";
import { LoopShaper, orientLoops } from "./loops.js";
import { promoteAllocas } from "./promote-allocas.js";
import { simplifyCfg } from "./simplify-cfg.js";
import { vectorizeAccesses } from "./vectorize-accesses.js";

export interface SimplifyOptions {
  /** The integer that holds a pointer, by space. Where that is narrower than the layout's, offsets are computed in it. */
  readonly pointerRegisters?: ReadonlyMap<number, Type>;
  readonly peepholesFor: (fn: Func) => Peepholes;
}

/** Optimised code needs one round. Each further one follows a pointer that was in an alloca, or a level of loops. */
const MAX_ROUNDS = 12;

export function simplifyModule(module: Module, options: SimplifyOptions): void {
  const inliner = new Inliner(module);
  const hasConstants = module.variables.some(({ isConstant, space }) => isConstant && space === Space.Global);
  const finish = (fn: Func) => {
    orientLoops(fn);
    markInvariantLoads(fn, hasConstants);
    vectorizeAccesses(fn, module.layout);
  };
  // What may be inlined keeps its plain accesses until then. The rest is finished while it is in the processor's cache.
  let inlined = false;
  for (const fn of inliner.order) {
    if (inliner.inlineInto(fn)) inlined = true;
    simplifyFunction(module, fn, options);
    inliner.offer(fn);
    if (!inliner.ready.has(fn)) finish(fn);
  }
  if (inlined) removeDeadGlobals(module);
  for (const fn of module.functions) if (inliner.ready.has(fn)) finish(fn);
}

function simplifyFunction({ layout }: Module, fn: Func, { pointerRegisters, peepholesFor }: SimplifyOptions): void {
  const peepholes = peepholesFor(fn);
  promoteAllocas(fn, layout);
  const loops = new LoopShaper(fn, layout);
  for (let round = 1; ; round++) {
    inferAddressSpaces(fn, layout);
    if (peepholes.countsUses) removeDeadCode(fn);
    const unfinished = combine(fn, layout, peepholes, pointerRegisters);
    simplifyCfg(fn);
    removeDeadCode(fn);
    if (round === MAX_ROUNDS) return;
    if (!(promoteAllocas(fn, layout) || convertIfs(fn) || loops.reshape() || unfinished)) return;
  }
}
