// Asks a table's automaton which operations its rules cover.

import { spaceOf } from "../../ir/access.js";
import type { Node } from "../../ir/module.js";
import { Op } from "../../ir/ops.js";
import { typeNamed } from "../../ir/type-names.js";
import type { Judge } from "../automaton/match.js";
import { NO_RULE } from "../automaton/steps.js";
import type { Table } from "../automaton/table.js";
import type { Legality } from "../legalize/legality.js";
import { findOperator } from "../rules/operators.js";
import type { Pattern } from "../rules/rule.js";
import { describeNode, nearestMisses } from "../select/gap.js";
import type { Hooks } from "../select/hooks.js";
import { BoundHooks } from "../select/judge.js";
import { atomicProbes, type Claim, claimFor, claimsOf, probesOf } from "./claims.js";
import type { Finding } from "./findings.js";

/** A target as it is for one processor, in one mode. */
export interface Configuration<S = unknown> {
  readonly name: string;
  readonly subtarget: S;
  readonly legality: Legality;
  /** The legal operations that the target itself expands before selection. */
  readonly expands?: readonly Op[];
  /** What else rules must cover. */
  readonly needs?: readonly Node[];
}

export function claimOf(pattern: Pattern): Claim | undefined {
  if (pattern.kind !== "node") return undefined;
  const operands = pattern.args.map(({ type }) => typeNamed(type));
  return claimFor(findOperator(pattern.operator)?.op as Op, typeNamed(pattern.type), operands);
}

export class Prober<S> {
  readonly judge: Judge;

  constructor(
    private readonly table: Table,
    hooks: Hooks<S>,
    private readonly configuration: Configuration<S>,
  ) {
    const { features, nodeTests, complexPatterns } = new BoundHooks(table.calls, hooks);
    const { subtarget } = configuration;
    this.judge = {
      hasFeature: (feature) => features[feature](subtarget),
      passes: (test, node) => nodeTests[test](node),
      fitsComplex: (complex, node) => complexPatterns[complex].fits(node, subtarget),
      canMove: () => true,
    };
  }

  covers(claim: Claim): boolean {
    return probesOf(claim, this.configuration.legality).every((node) => this.matches(node));
  }

  gaps(): Finding[] {
    const { legality, expands = [], needs = [] } = this.configuration;
    const claims = claimsOf(legality).filter(({ op }) => !expands.includes(op));
    const nodes = [...claims.flatMap((claim) => probesOf(claim, legality)), ...atomicProbes(legality), ...needs];
    return nodes
      .filter((node) => !this.matches(node))
      .map((node) => {
        const space = node.op >= Op.Load && node.op <= Op.CmpXchg ? ` in address space ${spaceOf(node.access)}` : "";
        const message = `no rule covers ${describeNode(node)}${space}`;
        return { kind: "gap", message, notes: nearestMisses(this.table, node, this.judge) };
      });
  }

  matches(node: Node): boolean {
    return this.table.matcher.match(node, this.judge) !== NO_RULE;
  }
}
