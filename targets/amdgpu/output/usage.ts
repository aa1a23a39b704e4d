// What a kernel needs to run: the most registers of any function that it may call, and its deepest stack.

import type { CallGraph } from "../../../ir/analysis/call-graph.js";
import type { Func } from "../../../ir/core/module.js";

export interface Usage {
  readonly sgprs: number;
  readonly vgprs: number;
  readonly scratchBytes: number;
  /** Recursion or an alloca may take more than that. The runtime then gives the stack its own limit. */
  readonly hasDynamicStack: boolean;
}

/** Version 4 can't say that a stack is dynamic, and asks for this much more, as LLVM does. */
const ASSUMED_STACK_BYTES = 16 * 1024;

export function totalUsage(
  kernel: Func,
  graph: CallGraph | undefined,
  own: ReadonlyMap<Func, Usage>,
  version: number,
): Usage {
  const usageOf = (fn: Func) => own.get(fn) as Usage;
  const all = [...(graph?.reachedFrom([kernel]) ?? [kernel])].map(usageOf);
  const { weight, recurs } = graph?.deepest(kernel, (fn) => usageOf(fn).scratchBytes) ?? {
    weight: usageOf(kernel).scratchBytes,
    recurs: false,
  };
  const isDynamic = recurs || all.some(({ hasDynamicStack }) => hasDynamicStack);
  return {
    sgprs: all.reduce((most, { sgprs }) => Math.max(most, sgprs), 0),
    vgprs: all.reduce((most, { vgprs }) => Math.max(most, vgprs), 0),
    scratchBytes: weight + (isDynamic && version < 5 ? ASSUMED_STACK_BYTES : 0),
    hasDynamicStack: isDynamic && version >= 5,
  };
}
