// What users' selection tests call. Nothing that these give depends on where a line stands in a file.

import { fail } from "../../ir/support/diagnostics.js";
import type { CompileOptions } from "../compile.js";
import { checkTarget, type Input, isInput } from "../options.js";
import type { Target } from "../target.js";
import { distinctNames } from "./distinct-names.js";
import type { Trace } from "./format.js";
import type { Narrowing } from "./narrow.js";
import { RuleBook } from "./rules.js";
import { traceAsText } from "./text.js";
import { type TraceOptions, trace, traceWith } from "./trace.js";

export interface SelectedRule {
  readonly rule: string;
  /** That of the last instruction that the rule made. */
  readonly variant: string;
}

/** One entry for each choice that a rule made, in the order of the code. */
export function selectedRules(input: Input, target: Target, options?: CompileOptions): SelectedRule[] {
  return choicesIn(trace(input, target, options));
}

function choicesIn({ functions }: Trace): SelectedRule[] {
  const choices = new Map<number, SelectedRule>();
  for (const { blocks } of functions) {
    for (const { choice, rule, variant } of blocks.flatMap(({ instructions }) => instructions)) {
      choices.delete(choice);
      if (rule) choices.set(choice, { rule: rule.name, variant });
    }
  }
  return [...choices.values()];
}

export interface RewriteOption {
  /** Count the bundled rewrites too. One's own always count. */
  readonly rewrites?: boolean;
}

/** The trace as text, without files and lines. */
export function traceSnapshot(
  input: Input,
  target: Target,
  { rewrites = false, ...options }: TraceOptions & RewriteOption = {},
): string {
  return traceAsText(trace(input, target, options), false, rewrites);
}

export interface CoverageCase {
  readonly input: Input;
  /** Each replaces the one that the whole call was given. */
  readonly target?: Target;
  readonly options?: CompileOptions;
}

export interface RuleCoverage {
  /** How often each rule was chosen, for those that were. */
  readonly selected: Readonly<Record<string, number>>;
  /** The names of the target's other rules, sorted. */
  readonly missed: readonly string[];
}

export function ruleCoverage(
  inputs: Iterable<Input | CoverageCase>,
  target: Target,
  { rewrites = false, ...options }: CompileOptions & Narrowing & RewriteOption = {},
): RuleCoverage {
  if (isInput(inputs)) fail("ruleCoverage takes a list of inputs, not one text");
  const counts = new Map<string, number>();
  for (const item of inputs) {
    const one: CoverageCase = isInput(item) ? { input: item } : item;
    const { target: own = target, options: ownOptions = options } = one;
    checkTarget(own);
    const rules = new RuleBook(own.table, (index) => distinctNames(own.table)[index]);
    const { trace: traced, applied } = traceWith(rules, one.input, own, ownOptions);
    const rewritten = applied.filter(({ bundled }) => rewrites || !bundled).map(({ name }) => name);
    for (const name of [...choicesIn(traced).map(({ rule }) => rule), ...rewritten])
      counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  const counted = target.table.rewrites.all().filter(({ isUsers }) => rewrites || isUsers);
  const names = new Set([...distinctNames(target.table), ...counted.map(({ name }) => name)]);
  return { selected: Object.fromEntries(counts), missed: [...names].filter((name) => !counts.has(name)).sort() };
}
