// The rule compiler: each instruction's pattern list and each `Pat` becomes typed rules, sorted best first.

import { DagselError, type Location } from "../../ir/diagnostics.js";
import type { Def, Records } from "../tablegen/records.js";
import type { Dialect, Mode } from "./dialect.js";
import { failAt, intField } from "./fields.js";
import type { HookNames } from "./hook-calls.js";
import { Inference } from "./inference.js";
import { OwnDialect } from "./own-dialect.js";
import type { Pattern, Place, Rule, RuleSet } from "./rule.js";
import { MAX_FORMS, type Tree, walk } from "./tree.js";

/** For records written against patterns/Target.td. Without `hooks`, they may name any. */
export function compileRules(records: Records, hooks?: HookNames): RuleSet {
  const dialect = new OwnDialect(records, hooks);
  const rules = rulesIn(records, dialect);
  const { registerClasses, instructions } = dialect;
  return { registerClasses, instructions: instructions.items, ...dialect.hooks.calls, rules };
}

export function rulesIn(records: Records, dialect: Dialect): Rule[] {
  const rules = [...records.defs.values()].flatMap((def, index) => {
    const forms = new RuleCompiler(dialect, def).rules();
    return def.anonymous ? forms.map((rule) => ({ ...rule, anonymous: index })) : forms;
  });
  return rules.sort(compareRanks);
}

/** Negative if the first is better, and 0 if only source order parts them. */
export function compareRanks(a: Rule, b: Rule): number {
  return b.complexity - a.complexity || a.cost - b.cost || (a.size ?? 0) - (b.size ?? 0);
}

class RuleCompiler {
  constructor(
    private readonly dialect: Dialect,
    private readonly def: Def,
  ) {}

  rules(): Rule[] {
    const { dialect, def } = this;
    const seen = new Set<string>();
    return dialect.sourcesOf(def).flatMap((source) => {
      const forms = dialect.formsOf(source, def);
      if (seen.size + forms.length > MAX_FORMS) failAt(def, `the pattern has more than ${MAX_FORMS} forms`);
      return forms
        .flatMap((form, index) => this.inEachMode(form, index > 0))
        .filter((rule) => {
          // A commuted form that matches just what an earlier one does would never fire.
          const key = matchKey(rule);
          return !seen.has(key) && seen.add(key);
        });
    });
  }

  /** A pattern needs to be well typed in only one mode, and is one rule if it is the same in all. */
  private inEachMode(source: Tree, commuted: boolean): Rule[] {
    const { dialect, def } = this;
    const faults: DagselError[] = [];
    const typed = dialect.modes.flatMap((mode) => {
      try {
        return { mode, rule: this.rule(source, commuted, mode) };
      } catch (error) {
        if (!(error instanceof DagselError)) throw error;
        faults.push(error);
        return [];
      }
    });
    if (typed.length === 0) throw faults[0];
    const [{ rule: first }, ...others] = typed;
    if (faults.length === 0 && others.every(({ rule }) => matchKey(rule) === matchKey(first))) return [first];
    return typed.map(({ rule, mode: { predicate } }) =>
      predicate ? { ...rule, features: [...rule.features, dialect.hookIndex("features", predicate, def)] } : rule,
    );
  }

  private rule(source: Tree, commuted: boolean, mode: Mode): Rule {
    const { dialect, def } = this;
    const inference = new Inference(def, mode.types);
    inference.add(source);
    const { name, ...emission } = dialect.emissionOf(def, source, inference);
    inference.solve();
    const allNames = walk(source).flatMap(([{ names }]) => names);
    return {
      name: def.anonymous ? name : def.name,
      ...placeOf(def.location),
      madeBy: def.madeBy.map(placeOf),
      pattern: this.pattern(source, inference, allNames),
      features: dialect.predicatesOf(def).map((predicate) => dialect.hookIndex("features", predicate, def)),
      complexity: complexityOf(source) + intField(def, "AddedComplexity"),
      ...emission,
      commuted,
    };
  }

  private pattern(tree: Tree, inference: Inference, allNames: readonly string[]): Pattern {
    const { dialect, def } = this;
    const { shape } = tree;
    const args = tree.args.map((arg) => this.pattern(arg, inference, allNames));
    const typed = {
      type: inference.typeOf(tree),
      // A fragment's own name matters only if it stands twice.
      names: tree.names.filter((name) => !name.includes(".") || allNames.indexOf(name) < allNames.lastIndexOf(name)),
      tests: tree.tests.map((fragment) => dialect.hookIndex("nodeTests", fragment, def)),
    };
    if (shape.kind === "any") return { kind: "any", ...typed };
    if (shape.kind === "node") return { kind: "node", ...typed, operator: shape.operation.name, args };
    if (shape.kind === "complex") {
      return { kind: "complex", ...typed, complex: dialect.hookIndex("complexPatterns", shape.def, def) };
    }
    const bits = Math.max(...inference.resultsOf(tree)[0].candidates.map((type) => type.bits));
    const signed = BigInt.asIntN(bits, shape.value);
    if (signed !== shape.value && BigInt.asUintN(bits, shape.value) !== shape.value) {
      failAt(def, `${shape.value} does not fit ${typed.type}`);
    }
    return { kind: "integer", ...typed, value: String(signed) };
  }
}

function placeOf({ file, line }: Location): Place {
  return { file, line };
}

/** LLVM's weights, so that rules rank as their authors expect: 3 an operation, 5 an exact constant, 1 for any tests. */
function complexityOf({ shape, args, tests }: Tree): number {
  // What is no value, such as a condition code, counts for nothing even with a test.
  if (shape.kind === "node" && shape.operation.weight === 0) return 0;
  const weights = { any: 0, integer: 5 };
  const own =
    shape.kind === "node" ? shape.operation.weight : shape.kind === "complex" ? shape.weight : weights[shape.kind];
  return args.reduce((sum, arg) => sum + complexityOf(arg), own + Math.min(tests.length, 1));
}

/** Equal for rules that match the same, and differ only in what their names are called. */
export function matchKey({ pattern, features }: Rule): string {
  const firstPlaces = new Map<string, number>();
  let place = 0;
  return JSON.stringify([pattern, features], (key, value) => {
    if (key !== "names") return value;
    const repeats = (value as string[]).flatMap((name) => firstPlaces.get(name) ?? []);
    for (const name of value as string[]) if (!firstPlaces.has(name)) firstPlaces.set(name, place);
    place++;
    return repeats;
  });
}
