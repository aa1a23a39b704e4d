// Records the rewrites that a compile applies, by the position of the instruction that each was applied to.

import type { Node } from "../../ir/core/module.js";
import { once } from "../../ir/support/memo.js";
import { type Failure, firstFailure, isRival } from "../automaton/naive.js";
import { NO_RULE } from "../automaton/steps.js";
import type { Table } from "../automaton/table.js";
import { describeRewrite, guardsOf } from "../rewrite/describe.js";
import { PHASE_NAMES, type Phase, type Rewrite } from "../rewrite/rewrite.js";
import type { Rewriter, RewriteWatcher } from "../rewrite/rewriter.js";
import type { TraceLine, TraceRewrite } from "./format.js";
import type { Inquiry } from "./inquiry.js";

export class RewriteLog implements RewriteWatcher {
  /** By position, then by name, in the order of their first use there. */
  readonly applied = new Map<number, Map<string, TraceRewrite>>();
  private readonly missed = new Map<number, Map<string, Failure & { rule: TraceRewrite }>>();
  private readonly described = new Map<string, TraceRewrite>();
  private readonly rewrites: readonly Rewrite[];

  constructor(
    private readonly table: Table,
    readonly why: boolean,
    private readonly inquiry?: Inquiry,
  ) {
    this.rewrites = why ? table.rewrites.all() : [];
  }

  tried(phase: Phase, chosen: number, node: Node, rewriter: Rewriter): void {
    this.inquiry?.tried(phase, chosen, node, rewriter);
    if (chosen !== NO_RULE) {
      const rule = this.describe(chosen, phase);
      once(this.applied, node.at, () => new Map()).set(rule.name, rule);
    }
    // Where none is applied, only a user's own are of interest.
    for (const [index, rewrite] of this.rewrites.entries()) {
      const counts = chosen === NO_RULE ? rewrite.isUsers : index < chosen;
      if (!counts || !rewrite.phases.includes(phase) || !isRival(rewrite, node)) continue;
      const failure = firstFailure(rewrite, node, rewriter, this.table.calls) ?? {
        reason: `needs ${guardsOf(rewrite, this.table.calls)[rewriter.firstUnmet(index, node)]}`,
        progress: Infinity,
      };
      const misses = once(this.missed, node.at, () => new Map());
      if (failure.progress > (misses.get(rewrite.name)?.progress ?? -1))
        misses.set(rewrite.name, { ...failure, rule: this.describe(index, phase) });
    }
  }

  /** What a line of the trace says of them. */
  at(position: number): Pick<TraceLine, "rewrites" | "lost"> {
    const applied = this.applied.get(position);
    const misses = [...(this.missed.get(position)?.values() ?? [])].filter(({ rule }) => !applied?.has(rule.name));
    const lost = misses.map(({ rule, reason }) => ({ rule, reason }));
    return { ...(applied && { rewrites: [...applied.values()] }), ...(lost.length > 0 && { lost }) };
  }

  private describe(index: number, phase: Phase): TraceRewrite {
    return once(this.described, `${index} ${phase}`, () => {
      const rewrite = this.table.rewrites.at(index);
      const { name, file, line, via, pattern, output } = describeRewrite(rewrite, this.table.calls);
      return { name, file, line, pattern, via, result: output, phase: PHASE_NAMES[phase], bundled: !rewrite.isUsers };
    });
  }
}
