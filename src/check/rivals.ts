// Finds the rules that can never fire, and the pairs that only their order in the source parts. It reports only what
// holds whatever the hooks compute.

import { describePattern, locationOf } from "../rules/describe.js";
import { compareRanks } from "../rules/patterns.js";
import type { HookCalls, Matching } from "../rules/rule.js";
import type { Finding } from "./findings.js";
import { type Comparer, type Conditions, exhaustive, given, placeOfKey } from "./overlap.js";

/** What is known of one configuration of the target. */
export interface Setting {
  readonly features: Conditions;
  /** Why legalization leaves nothing there that the rule could match, if that is so. */
  readonly excludes?: (rule: Matching) => string | undefined;
}

interface Entry {
  readonly rule: Matching;
  readonly conditions: Conditions;
}

/** `rules` are in their order of priority. */
export function findRivals(
  rules: readonly Matching[],
  calls: HookCalls,
  comparer: Comparer,
  settings: readonly Setting[],
): Finding[] {
  const findings: Finding[] = [];
  const title = (rule: Matching) => `${rule.name} ${describePattern(rule.pattern, calls)}`;
  const report = (kind: Finding["kind"], rule: Matching, what: string, others: readonly Matching[] = [], part = "") => {
    const notes = others.map((other) => ({ message: `${title(other)} ${part}`, location: locationOf(other) }));
    findings.push({ kind, message: `${title(rule)} ${what}`, location: locationOf(rule), notes });
  };
  /** The live rules so far, by the operation at their roots. */
  const groups = new Map<string, Entry[]>();
  for (const rule of rules) {
    const conditions = comparer.conditionsOf(rule);
    const enabled = conditions ? settings.filter(({ features }) => given(conditions, features)) : [];
    const exclusions = enabled.map(({ excludes }) => excludes?.(rule));
    const possible = enabled.filter((_, index) => exclusions[index] === undefined);
    if (!conditions || possible.length === 0) {
      const cause = conditions
        ? (exclusions[0] ?? "no processor has all that it needs")
        : "it needs a test and its opposite";
      report("dead", rule, `can never fire: ${cause}`);
      continue;
    }
    const key = comparer.keyOf(rule);
    const earlier = groups.get(key) ?? [];
    groups.set(key, earlier);
    const shadows = shadowsOf({ rule, conditions }, earlier, comparer, possible);
    if (shadows) {
      report("dead", rule, "can never fire", shadows, "goes first");
      continue;
    }
    const ties = earlier.filter((other) => isTie(other, { rule, conditions }, comparer, possible));
    if (ties.length > 0)
      report(
        "tie",
        rule,
        "loses only by its place in the source",
        ties.map((tie) => tie.rule),
        "has the same rank",
      );
    earlier.push({ rule, conditions });
  }
  return findings;
}

function shadowsOf(
  entry: Entry,
  earlier: readonly Entry[],
  comparer: Comparer,
  settings: readonly Setting[],
): Matching[] | undefined {
  const wider = earlier.filter(({ rule }) => comparer.includes(rule.pattern, entry.rule.pattern));
  const shadows = new Set<Matching>();
  for (const { features } of settings) {
    const known = new Map([...features, ...entry.conditions]);
    const found = exhaustive(
      wider.flatMap(({ rule, conditions }) => {
        const rest = given(conditions, known);
        return rest ? [[rule, rest] as const] : [];
      }),
    );
    if (!found) return undefined;
    for (const rule of found) shadows.add(rule);
  }
  return [...shadows];
}

function isTie(a: Entry, b: Entry, comparer: Comparer, settings: readonly Setting[]): boolean {
  if (compareRanks(a.rule, b.rule) !== 0 || !comparer.meet(a.rule.pattern, b.rule.pattern)) return false;
  // The forms of one pattern are alike by design.
  if (a.rule.name === b.rule.name && (a.rule.commuted || b.rule.commuted)) return false;
  return settings.some(({ features }) => {
    const onlyA = given(a.conditions, new Map([...features, ...b.conditions]));
    const onlyB = given(b.conditions, new Map([...features, ...a.conditions]));
    if (!onlyA || !onlyB || !given(a.conditions, features)) return false;
    // Two different tests of one value may well exclude each other.
    const tested = new Set([...onlyA.keys()].map(placeOfKey));
    return ![...onlyB.keys()].some((key) => tested.has(placeOfKey(key)));
  });
}
