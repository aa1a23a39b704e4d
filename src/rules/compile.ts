// The rule compiler: each instruction's pattern list and each `Pat` becomes typed rules, sorted best first.
// src/rewrite does the same for each `Rewrite`, with the same readers and inference.

import { DagselError } from "../../ir/support/diagnostics.js";
import type { Table } from "../automaton/table.js";
import { rewritesIn } from "../rewrite/compile.js";
import type { TargetRules } from "../rewrite/rewrite.js";
import type { Def, Records } from "../tablegen/records.js";
import type { Dialect, Mode } from "./dialect.js";
import { failAt, intField } from "./fields.js";
import type { HookNames } from "./hook-calls.js";
import { Inference } from "./inference.js";
import { OwnDialect } from "./own-dialect.js";
import { compareRanks, complexityOf, matchKey, patternOf, placeOf } from "./patterns.js";
import type { Rule } from "./rule.js";
import { MAX_FORMS, type Tree } from "./tree.js";

/** For records written against patterns/Target.td. Without `hooks`, they may name any.
 * With `base`, the rules and rewrites are only the new ones, and all else goes on from its lists. */
export function compileRules(records: Records, hooks?: HookNames, base?: Table): TargetRules {
  const dialect = new OwnDialect(records, hooks, base);
  const rules = rulesIn(records, dialect);
  const rewrites = rewritesIn(records, dialect, dialect.hooks);
  const { registerClasses, instructions, intrinsics } = dialect;
  return { registerClasses, instructions: instructions.items, ...dialect.hooks.calls, rules, rewrites, intrinsics };
}

export function rulesIn(records: Records, dialect: Dialect): Rule[] {
  const rules = records.all.flatMap((def, index) => {
    const forms = new RuleCompiler(dialect, def).rules();
    return def.anonymous ? forms.map((rule) => ({ ...rule, anonymous: index })) : forms;
  });
  return rules.sort(compareRanks);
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
    return {
      name: def.anonymous ? name : def.name,
      ...placeOf(def.location),
      madeBy: def.madeBy.map(placeOf),
      pattern: patternOf(source, def, {
        typeOf: (tree) => inference.typeOf(tree),
        bitsOf: (tree) => inference.bitsOf(tree),
        hookIndex: (kind, hook) => dialect.hookIndex(kind, hook, def),
      }),
      features: dialect.predicatesOf(def).map((predicate) => dialect.hookIndex("features", predicate, def)),
      complexity: complexityOf(source) + intField(def, "AddedComplexity"),
      ...emission,
      commuted,
    };
  }
}
