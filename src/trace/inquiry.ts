// Answers "why didn't my rule fire here?", for each line of IR that has the operation at the root of one of the rules in question.

import type { Node } from "../../ir/core/module.js";
import { once } from "../../ir/support/memo.js";
import type { Judge } from "../automaton/match.js";
import { type Failure, firstFailure, hasRootOperator } from "../automaton/naive.js";
import { NO_RULE } from "../automaton/steps.js";
import type { Table } from "../automaton/table.js";
import { guardsOf } from "../rewrite/describe.js";
import type { Phase, Rewrite } from "../rewrite/rewrite.js";
import type { Rewriter } from "../rewrite/rewriter.js";
import { describePattern, placesOf } from "../rules/describe.js";
import { operatorName } from "../rules/operators.js";
import { picking, type Wanted } from "../rules/picking.js";
import type { Matching } from "../rules/rule.js";
import type { TraceAnswer, TraceRewrite } from "./format.js";

/** Of several tries at one line, the one that got furthest counts. */
type Try = Partial<Failure> & { readonly progress: number };

const FIRED = { progress: Infinity };
/** Further than any failure of its own. */
const MATCHED = Number.MAX_VALUE;

const placed = (rule: Matching) => `${rule.name} (${placesOf(rule)[0].file}:${placesOf(rule)[0].line})`;

export class Inquiry {
  private readonly rules: (readonly [number, Matching])[];
  private readonly rewrites: (readonly [number, Rewrite])[];
  /** By position, and then by the rule's name and place. A rule has no try where it could not be tried. */
  private readonly tries = new Map<number, Map<string, [Matching, Try | undefined]>>();
  /** By position, the rule that took it as an inner node. */
  private readonly folded = new Map<number, string>();

  constructor(
    private readonly table: Table,
    only: readonly Wanted[],
  ) {
    const [rules, rewrites] = [table.rules(), table.rewrites.all()];
    const isPicked = picking([...rules, ...rewrites], only);
    this.rules = [...rules.entries()].filter(([, rule]) => isPicked(rule));
    this.rewrites = [...rewrites.entries()].filter(([, rewrite]) => isPicked(rewrite));
  }

  /** For each instruction as it is written, before anything can take it away. */
  meet(node: Node): void {
    for (const [, rule] of [...this.rules, ...this.rewrites])
      if (hasRootOperator(rule, node)) this.note(node, rule, undefined);
  }

  chose(chosen: number, node: Node, judge: Judge): void {
    const winner = this.table.rule(chosen);
    for (const [index, rule] of this.rules) {
      if (!hasRootOperator(rule, node)) continue;
      this.note(node, rule, index === chosen ? FIRED : (this.failure(rule, node, judge) ?? outranked(rule, winner)));
    }
  }

  fold(node: Node, rule: string): void {
    this.folded.set(node.at, rule);
  }

  tried(phase: Phase, chosen: number, node: Node, rewriter: Rewriter): void {
    for (const [index, rewrite] of this.rewrites) {
      if (!rewrite.phases.includes(phase) || !hasRootOperator(rewrite, node)) continue;
      const unmet = () => guardsOf(rewrite, this.table.calls)[rewriter.firstUnmet(index, node)];
      const failure = index === chosen ? FIRED : this.failure(rewrite, node, rewriter);
      if (failure) this.note(node, rewrite, failure);
      else if (unmet() || chosen === NO_RULE)
        this.note(node, rewrite, { reason: `it needs ${unmet()}`, progress: MATCHED / 2 });
      else this.note(node, rewrite, outranked(rewrite, this.table.rewrites.at(chosen)));
    }
  }

  /** `applied` has the rewrites of that line. */
  answersAt(position: number, applied: readonly TraceRewrite[] = []): TraceAnswer[] {
    const [first] = applied;
    const inner = this.folded.get(position);
    const untried = first
      ? `${first.name} (${first.file}:${first.line}) rewrote it first`
      : inner
        ? `${inner} covers it as part of a larger pattern`
        : "a pass folded, merged, split or removed it first; --print-after all shows which";
    return Array.from(this.tries.get(position)?.values() ?? [], ([rule, tried]) => {
      const [place, ...via] = placesOf(rule);
      const described = { name: rule.name, ...place, via, pattern: describePattern(rule.pattern, this.table.calls) };
      if (tried === FIRED) return { rule: described };
      const after =
        first && tried?.reason && tried.progress < MATCHED && !("phases" in rule)
          ? `, after ${first.name} rewrote the line`
          : "";
      return { rule: described, reason: tried ? `${tried.reason}${after}` : untried };
    });
  }

  private failure(rule: Matching, node: Node, judge: Judge): Try | undefined {
    const failure = firstFailure(rule, node, judge, this.table.calls);
    if (!failure) return undefined;
    const isOfRoot = !failure.reason.startsWith("operand");
    const reason = isOfRoot
      ? `${failure.progress === 0 ? `the ${operatorName(node)} ` : "it "}${failure.reason}`
      : failure.reason;
    return { reason, progress: Math.min(failure.progress, MATCHED / 2) };
  }

  private note({ at }: Node, rule: Matching, tried: Try | undefined): void {
    const tries = once(this.tries, at, () => new Map<string, [Matching, Try | undefined]>());
    const known = tries.get(placed(rule));
    if (!known || (tried?.progress ?? -1) > (known[1]?.progress ?? -1)) tries.set(placed(rule), [rule, tried]);
  }
}

function outranked(rule: Matching, winner: Matching): Try {
  const why =
    winner.complexity > rule.complexity
      ? `its complexity is ${winner.complexity}, against ${rule.complexity}`
      : winner.cost < rule.cost
        ? `it emits ${winner.cost}, against ${rule.cost}`
        : "it comes first";
  return { reason: `it matches, but ${placed(winner)} wins: ${why}`, progress: MATCHED };
}
