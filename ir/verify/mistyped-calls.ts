// Direct calls with other types than their callees are allowed where they needn't run, but may be slips.

import type { CallInfo, Func, Module } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import type { Diagnostic } from "../support/diagnostics.js";
import { once } from "../support/memo.js";

/** A warning for the first such call of each callee. */
export function mistypedCalls({ functions, sources }: Module): Diagnostic[] {
  const first = new Map<string, number>();
  for (const fn of functions) {
    for (const { op, args, aux, at } of fn.nodesWith(Trait.Call))
      if (op === Op.Call && (aux as CallInfo).mayBeMistyped) once(first, (args[0].aux as Func).name, () => at);
  }
  return [...first].map(([name, at]) => sources.warning(`this call's types differ from those of @${name}`, at));
}
