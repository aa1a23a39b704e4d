// What is legal follows from a target's rules: an operation is legal at a type if they take it with any operands.
// Each answer comes from the automaton, when it is first asked for.

import { withSpace } from "../../ir/core/access.js";
import { Func, likeness, Module, type Node, probe } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { voidType } from "../../ir/core/types.js";
import { NO_RULE } from "../automaton/steps.js";
import { CleanupEmitter } from "../rewrite/lower.js";
import { Phase } from "../rewrite/rewrite.js";
import { Rewriter, type Rules } from "../rewrite/rewriter.js";
import { basicsFor, isBasic } from "./basics.js";
import { probesOf } from "./claims.js";
import type { Legality, Machine } from "./legality.js";

export class Prober {
  readonly judge: Rewriter;

  constructor(
    private readonly rules: Rules,
    subtarget: unknown,
  ) {
    this.judge = new Rewriter(rules, subtarget, new Func("", voidType), new Module());
  }

  selects(node: Node): boolean {
    return this.rules.table.matcher.match(node, this.judge) !== NO_RULE;
  }

  /** What no rule selects, of the node or else of what the phase "lower" makes of it. */
  unselected(node: Node): Node[] {
    const { judge } = this;
    if (judge.match(Phase.Lower, node) === NO_RULE) return this.selects(node) ? [] : [node];
    const fn = new Func("", voidType);
    fn.addBlock();
    const params = node.args.map(({ type }) => fn.addParam(type));
    judge.apply(Phase.Lower, new CleanupEmitter(fn, judge), likeness(node, node.type, params));
    return fn.blocks[0].nodes.filter((made) => !this.selects(made));
  }
}

export function deriveLegality(machine: Machine, rules: Rules, subtarget: unknown): Legality {
  const prober = new Prober(rules, subtarget);
  const basics = basicsFor(machine.registerTypes);
  const takes = (node: Node) => prober.selects(node) || prober.unselected(node).length === 0;
  return {
    ...machine,
    // Nothing could stand in for a basic one, so its lack is left for selection to report.
    covers: (claim) =>
      (isBasic(claim, basics) && !machine.library?.has(claim)) || probesOf(claim, machine).every(takes),
    hasAtomic(node, type, space) {
      const address = machine.pointerRegisters.get(space);
      if (!address || machine.allowsAtomic?.(node, type, space) === false) return false;
      const plain = probe(node.op, type, node.op === Op.CmpXchg ? [address, type, type] : [address, type], node.imm);
      return prober.selects(Object.assign(plain, { access: withSpace(node.access, space), flags: node.flags }));
    },
  };
}
