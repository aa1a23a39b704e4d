// Says why no rule took a node: what the plainest rule for its kind needs, or that there is none.

import type { Node } from "../../ir/module.js";
import type { Judge } from "../automaton/match.js";
import { firstFailure, isRival } from "../automaton/naive.js";
import type { Table } from "../automaton/table.js";
import { operatorName, typeName } from "../rules/operators.js";

export function describeGap(table: Table, node: Node, judge: Judge): string {
  const operands = node.args.map(({ type }) => typeName(type)).join(", ");
  const subject = `${operatorName(node.op, node.imm)} (${operands}) to ${typeName(node.type)}`;
  const plainest = table.rules().findLast((rule) => isRival(rule, node));
  if (!plainest) return `this target has no instruction for ${subject}`;
  return `${subject} cannot use the rule ${plainest.name}: ${firstFailure(plainest, node, judge, table.calls)?.reason}`;
}
