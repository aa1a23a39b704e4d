// Finds what legalization may leave, or a user has declared, and no rule takes.

import { spaceOf } from "../../ir/core/access.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import type { Table } from "../automaton/table.js";
import type { Configuration } from "../kit.js";
import { basicsFor } from "../legalize/basics.js";
import { claimFor, probesOf } from "../legalize/claims.js";
import type { Prober } from "../legalize/derive.js";
import type { Claim } from "../legalize/legality.js";
import { findOperator } from "../rules/operators.js";
import { OPEN, type Pattern } from "../rules/rule.js";
import { describeNode, nearestMisses } from "../select/gap.js";
import type { Finding } from "./findings.js";

/** Undefined where a type is open, or more than its types decide whether it is legal. */
export function claimOf(pattern: Pattern): Claim | undefined {
  if (pattern.kind !== "node" || [pattern, ...pattern.args].some(({ type }) => type === OPEN)) return undefined;
  const operands = pattern.args.map(({ type }) => typeNamed(type));
  return claimFor(findOperator(pattern.operator)?.op as Op, typeNamed(pattern.type), operands);
}

export function findGaps(
  table: Table,
  prober: Prober,
  { legality, needs = [], optional = [] }: Configuration,
): Finding[] {
  const offered = table.rules().flatMap(({ pattern }) => claimOf(pattern) ?? []);
  const claims = new Map(
    [...basicsFor(legality.registerTypes), ...offered].map((claim) => [
      `${claim.op} ${claim.type} ${claim.from}`,
      claim,
    ]),
  );
  const legal = [...claims.values()].filter((claim) => legality.covers(claim) && !optional.includes(claim.op));
  return [...legal.flatMap((claim) => probesOf(claim, legality)), ...needs]
    .flatMap((node) => prober.unselected(node))
    .map((node) => {
      const space = hasTrait(node.op, Trait.Access) ? ` in address space ${spaceOf(node.access)}` : "";
      const message = `no rule covers ${describeNode(node)}${space}`;
      return { kind: "gap", message, notes: nearestMisses(table, node, prober.judge) };
    });
}

export function findUnusedIntrinsics(table: Table): Finding[] {
  const roots = [...table.rules(), ...table.rewrites.all()].map(
    ({ pattern }) => pattern.kind === "node" && findOperator(pattern.operator),
  );
  return [...table.intrinsics.values()]
    .filter(({ id }) => !roots.some((root) => root && root.op === Op.Intrinsic && root.detail === id))
    .map(({ name }) => ({ kind: "gap", message: `no rule selects or rewrites ${name}`, notes: [] }));
}
