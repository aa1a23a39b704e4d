// Rules as text, in the notation of the `.td` files.

import { match } from "ts-pattern";
import type { Location } from "../../ir/support/diagnostics.js";
import type { HookCalls, Instruction, Matching, Output, Pattern, Place, Rule } from "./rule.js";
import { OPEN } from "./rule.js";

export function describePattern(pattern: Pattern, calls: HookCalls): string {
  const tests = pattern.tests.map((test) => `<${calls.nodeTests[test].record}>`).join("");
  const names = pattern.names.map((name) => `:$${name.replace(/^\d+\./, "")}`).join("");
  if (pattern.kind === "any")
    return pattern.type === OPEN && !tests ? names.slice(1) || "?" : `${pattern.type}${tests}${names}`;
  if (pattern.kind === "integer") return `${pattern.value}${names}`;
  if (pattern.kind === "complex") return `${calls.complexPatterns[pattern.complex].record}${names}`;
  const head = `${pattern.operator}${pattern.type === "void" || pattern.type === OPEN ? "" : `.${pattern.type}`}${tests}${names}`;
  if (pattern.args.length === 0) return head;
  return `(${head} ${pattern.args.map((arg) => describePattern(arg, calls)).join(", ")})`;
}

/** The line to edit comes first: the outermost `defm`, then each one inside it, and last the `def`. */
export function placesOf({ file, line, madeBy }: Matching): Place[] {
  return [{ file, line }, ...madeBy].reverse();
}

export function locationOf(rule: Matching): Location {
  return { ...placesOf(rule)[0], column: 1 };
}

/** What `dagsel rules` tells of a rule. */
export function describeRule(rule: Rule, calls: HookCalls, instruction: (index: number) => Instruction) {
  const operand = (path: readonly number[]) => {
    const { names } = path.reduce((at, index) => (at.kind === "node" ? at.args[index] : at), rule.pattern);
    return `$${names.find((name) => !name.includes(".")) ?? path.join(".")}`;
  };
  const spell = (output: Output): string =>
    match(output)
      .with({ kind: "instruction" }, ({ instruction: index, args }) => {
        return `(${[instruction(index).name, args.map(spell).join(", ")].join(" ").trimEnd()})`;
      })
      .with({ kind: "integer" }, ({ value }) => value)
      .with({ kind: "immediate" }, ({ path, transforms }) =>
        transforms.reduce((text, index) => `(${calls.transforms[index].record} ${text})`, operand(path)),
      )
      .with({ kind: "register" }, { kind: "complex" }, ({ path }) => operand(path))
      .with({ kind: "text" }, ({ text }) => text)
      .with({ kind: "named" }, ({ name }) => name)
      .with({ kind: "temporary" }, ({ index }) => `%${index}`)
      .with({ kind: "sequence" }, ({ steps, last }) => [...steps, last].map(spell).join("; "))
      .with({ kind: "set" }, ({ targets, instruction: made }) => {
        return targets.length > 0 ? `${targets.map(spell).join(", ")} = ${spell(made)}` : spell(made);
      })
      .with({ kind: "node" }, ({ operator, paths }) => `(${operator} ${paths.map(operand).join(", ")})`)
      .exhaustive();
  const { name, complexity, cost, commuted } = rule;
  const [place, ...via] = placesOf(rule);
  const requires = rule.features.map((index) => calls.features[index].description);
  const pattern = describePattern(rule.pattern, calls);
  return { name, ...place, via, pattern, output: spell(rule.output), requires, complexity, cost, commuted };
}
