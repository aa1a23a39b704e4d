// The rewrites of patterns/Common.td, for what has no target: the printer and the interpreter.

import { resolveArgs } from "../../ir/analysis/uses.js";
import type { Func, Module, Node } from "../../ir/core/module.js";
import { Trait } from "../../ir/core/ops.js";
import { cloneModule } from "../../ir/edit/clone.js";
import { Table } from "../automaton/table.js";
import { standardHooks } from "../select/hooks.js";
import packed from "./common.generated.js";
import { expandIntrinsics, resolveIntrinsics } from "./intrinsics.js";
import { Rewriter } from "./rewriter.js";

let table: Table | undefined;

export function commonRewriter(fn: Func, module: Module, legality?: Rewriter["legality"]): Rewriter {
  table ??= new Table(packed);
  return new Rewriter({ table, hooks: standardHooks }, undefined, fn, module, legality);
}

/** A copy, unless there is nothing to change. Calls that aren't `kept` are replaced by their meanings too. */
export function withoutAliases(module: Module, kept?: (call: Node) => boolean, rewriterFor = commonRewriter): Module {
  const hasCalls = (fn: Func) => fn.nodesWith(Trait.Intrinsic).some((call) => !kept?.(call));
  if (!module.functions.some(hasCalls)) return module;
  const copy = cloneModule(module);
  for (const fn of copy.functions) {
    resolveIntrinsics(fn, copy, rewriterFor(fn, copy));
    if (kept) expandIntrinsics(fn, rewriterFor(fn, copy), kept, true);
    // The blocks may be in any order.
    for (const { nodes } of fn.blocks) nodes.forEach(resolveArgs);
  }
  return copy;
}
