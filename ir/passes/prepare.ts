// What every module goes through, optimised or not. Afterwards blocks are in order, `__nvvm_reflect` is resolved, all
// that is left is needed, no function holds a constant expression, and no variable or alloca is in the generic space.
// Other instructions stay as they were written.

import { orderBlocks } from "../analysis/flow.js";
import type { Func, Module } from "../core/module.js";
import { isControl } from "../link/controls.js";
import { expandConstantExpressions, placeVariables } from "./constant-expressions.js";
import { removeDeadGlobals } from "./dead-globals.js";
import { placeAllocas } from "./place-allocas.js";
import { isQuery, type Reflection, resolveReflection } from "./reflect.js";
import { defineSharedVariables } from "./shared-variables.js";
import { findLifetimes } from "./stack-coloring.js";
import { lowerVariadics } from "./variadics.js";

export interface PrepareOptions {
  readonly reflect: Reflection;
  /** Replaces the intrinsics that are only other names. */
  readonly applyAliases: (fn: Func) => void;
  /** The target's convention passes variable arguments itself. */
  readonly passesVariadics?: boolean;
  /** Nothing more will be defined. */
  readonly isLinked?: boolean;
}

export function prepareModule(module: Module, options: PrepareOptions): void {
  const { reflect, applyAliases, passesVariadics, isLinked } = options;
  const reflects = module.functions.some(isQuery) || module.variables.some(isControl);
  defineSharedVariables(module);
  const moved = placeVariables(module, isLinked);
  // What only a dead arm mentions isn't needed, so each function loses those before its references count.
  removeDeadGlobals(module, (fn) => {
    orderBlocks(fn);
    findLifetimes(fn, module.layout);
    applyAliases(fn);
    lowerVariadics(module, fn, passesVariadics);
    if (reflects) resolveReflection(module, fn, reflect);
    expandConstantExpressions(fn, moved);
    placeAllocas(fn);
  });
  for (const fn of module.functions) if (fn.isVariadic && !passesVariadics) lowerVariadics(module, fn);
}
