// Names that tell each of a table's records from the others, though an anonymous `Pat` is called after its instruction.

import { memoized } from "../../ir/support/memo.js";
import type { Table } from "../automaton/table.js";
import { describePattern } from "../rules/describe.js";
import type { Rule } from "../rules/rule.js";

/** By the rule's index. An anonymous record that shares its name also has its pattern and predicates in it. */
export const distinctNames = memoized((table: Table): readonly string[] => {
  const rules = table.rules();
  // For each name, the first form of each record that has it.
  const bearers = new Map<string, Map<Rule["anonymous"], Rule>>();
  for (const rule of [...rules.filter(({ commuted }) => !commuted), ...rules]) {
    const records = bearers.get(rule.name) ?? new Map<Rule["anonymous"], Rule>();
    if (!records.has(rule.anonymous)) bearers.set(rule.name, records.set(rule.anonymous, rule));
  }
  return rules.map(({ name, anonymous }) => {
    const records = bearers.get(name) as Map<Rule["anonymous"], Rule>;
    if (anonymous === undefined || records.size === 1) return name;
    const { pattern, features } = records.get(anonymous) as Rule;
    const needs = features.map((index) => table.calls.features[index].record).join(", ");
    return `${name} for ${describePattern(pattern, table.calls)}${needs && ` if ${needs}`}`;
  });
}, new WeakMap());
