// Rewrites as text, in the notation of the `.td` files.

import { FLAG_NAMES } from "../../ir/core/flags.js";
import { describePattern, placesOf } from "../rules/describe.js";
import type { HookCalls } from "../rules/rule.js";
import { type Formula, PHASE_NAMES, type Rewrite, type Term } from "./rewrite.js";

/** A value that is used twice is named where it first stands. */
export function describeFormula({ terms, result }: Formula, calls: HookCalls): string {
  const argsOf = (term: Term) => ("args" in term ? term.args : []);
  const uses = terms.flatMap(argsOf);
  const names = new Map<number, string>();
  const spell = (index: number): string => {
    const term = terms[index];
    if (term.kind === "matched") return term.name;
    if ("value" in term) return term.value;
    if (term.kind === "query") return `(${term.query} ${term.name})`;
    if (term.kind === "legal") return `(legal ${term.operator})`;
    if (names.has(index)) return names.get(index) as string;
    const name = uses.indexOf(index) < uses.lastIndexOf(index) && term.args.length > 0 ? `$t${names.size}` : "";
    if (name) names.set(index, name);
    const head =
      term.kind === "operation"
        ? term.operator + flagsOf(term)
        : term.kind === "transform"
          ? calls.transforms[term.transform].record
          : term.kind;
    return `(${[head + (name && `:${name}`), term.args.map(spell).join(", ")].join(" ").trimEnd()})`;
  };
  return spell(result);
}

function flagsOf({ flags }: Term & { kind: "operation" }): string {
  const fixed = flags.reduce((all, [mask, paths]) => (paths.length === 0 ? all | mask : all), 0);
  return Object.keys(FLAG_NAMES)
    .map((name) => (fixed & FLAG_NAMES[name] ? `<${name}>` : ""))
    .join("");
}

/** In the order in which they are tested, as words that can follow "needs". */
export function guardsOf({ checks, conditions }: Rewrite, calls: HookCalls): string[] {
  return [...checks.map(({ description }) => description), ...conditions.map((each) => describeFormula(each, calls))];
}

/** What `dagsel rules` tells of a rewrite. */
export function describeRewrite(rewrite: Rewrite, calls: HookCalls) {
  const { name, complexity, cost, commuted } = rewrite;
  const [place, ...via] = placesOf(rewrite);
  const requires = [...rewrite.features.map((index) => calls.features[index].description), ...guardsOf(rewrite, calls)];
  const [pattern, output] = [describePattern(rewrite.pattern, calls), describeFormula(rewrite.formula, calls)];
  const phases = rewrite.phases.map((phase) => PHASE_NAMES[phase]);
  return { name, ...place, via, pattern, output, requires, complexity, cost, commuted, phases };
}
