// Each `Rewrite` becomes rules for the automaton, one for each form of its pattern, sorted best first.

import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { dagField, dagsField, defsField, failAt, intField, stringsField } from "../rules/fields.js";
import type { HookRegistry } from "../rules/hook-calls.js";
import type { TypeSystem } from "../rules/inference.js";
import { findOperator, isOrderedOperation } from "../rules/operators.js";
import { compareRanks, complexityOf, matchKey, patternOf, placeOf } from "../rules/patterns.js";
import { commutedForms, MAX_FORMS, type Tree, TreeReader, type Vocabulary, walk } from "../rules/tree.js";
import type { Def, Records } from "../tablegen/records.js";
import { FormulaReader, FormulaTrees, floatValues } from "./formulas.js";
import { type Formula, PHASE_NAMES, Phase, type Rewrite } from "./rewrite.js";
import { isConstantLeaf, RewriteTyping } from "./typing.js";
import { operatorKind, RewriteVocabulary, rewriteTypesIn } from "./vocabulary.js";

/** These put a commutative operation's constant on the right first, and may neither take nor make an effect. */
const CANONICAL = [Phase.Simplify, Phase.Cleanup];
/** Their `imm` or `aux` says more than a pattern can. */
const ONLY_IN_RESULTS = /^(extractvalue|getelementptr)/;

export function rewritesIn(
  records: Records,
  operations: Pick<Vocabulary, "operationOf">,
  hooks: HookRegistry,
): Rewrite[] {
  const [vocabulary, types] = [new RewriteVocabulary(operations), rewriteTypesIn(records.everyLayer)];
  return records
    .derivedFrom("RewriteSteps")
    .flatMap((def) => new RewriteCompiler(def, vocabulary, types, hooks).rewrites())
    .sort(compareRanks);
}

const hasConstantOnLeft = (source: Tree) =>
  walk(source).some(
    ([{ shape, args }]) =>
      shape.kind === "node" && shape.operation.commutes && isConstantLeaf(args[0]) && !isConstantLeaf(args[1]),
  );

class RewriteCompiler {
  private readonly reader: TreeReader;

  constructor(
    private readonly def: Def,
    vocabulary: Vocabulary,
    private readonly types: TypeSystem,
    private readonly hooks: HookRegistry,
  ) {
    this.reader = new TreeReader(def, vocabulary);
  }

  rewrites(): Rewrite[] {
    const { def } = this;
    const seen = new Set<string>();
    const forms = this.reader.read(dagField(def, "PatternToMatch")).flatMap((source) => {
      const phases = this.phasesOf(source);
      const isCanonical = phases.every((phase) => CANONICAL.includes(phase));
      const orders = commutedForms(source, def).filter((form) => !(isCanonical && hasConstantOnLeft(form)));
      return orders.map((form, index) => ({ form, phases, commuted: index > 0 }));
    });
    if (forms.length > MAX_FORMS) failAt(def, `the pattern has more than ${MAX_FORMS} forms`);
    return forms
      .map(({ form, phases, commuted }) => this.rewrite(form, phases, commuted))
      .filter((rewrite) => {
        // Where a test tells the operands apart, a commuted form may take what the first did not.
        const key = matchKey(rewrite) + JSON.stringify([rewrite.checks.map(({ types }) => types), rewrite.conditions]);
        return !seen.has(key) && seen.add(key);
      });
  }

  private phasesOf(source: Tree): Phase[] {
    const { def } = this;
    const { shape } = source;
    if (shape.kind !== "node" || isConstantLeaf(source)) failAt(def, "a rewrite must have an operation at its root");
    const isCall = shape.operation.name.startsWith("llvm.");
    const phases = stringsField(def, "Phases").map((name): Phase => {
      const phase = PHASE_NAMES.indexOf(name);
      return phase < 0 ? failAt(def, `there is no phase "${name}"; there are ${PHASE_NAMES.join(", ")}`) : phase;
    });
    if (phases.includes(Phase.Alias) && !isCall) failAt(def, "only an intrinsic can have an alias");
    if (phases.includes(Phase.Library) && !hasTrait(findOperator(shape.operation.name)?.op ?? Op.Const, Trait.Maths))
      failAt(def, "only a function of the maths library can have a rewrite of the phase library");
    return phases.length > 0 ? phases : [isCall ? Phase.Expand : Phase.Simplify];
  }

  private checkSource(source: Tree): void {
    for (const [{ shape }, path] of walk(source)) {
      if (shape.kind !== "node" || shape.def.isA("FP")) continue;
      if (operatorKind(shape.def) || ONLY_IN_RESULTS.test(shape.operation.name))
        failAt(this.def, `${shape.def.name} cannot stand in a source pattern`);
      if (path.length > 0 && isOrderedOperation(shape.operation))
        failAt(this.def, `${shape.def.name} has effects, so it can stand only at a rewrite's root`);
      if (/^(load|store|atomicrmw|cmpxchg|fence|condbr)/.test(shape.operation.name))
        failAt(this.def, "a rewrite cannot replace an access or a branch");
    }
  }

  private rewrite(written: Tree, phases: Phase[], commuted: boolean): Rewrite {
    const { def, hooks } = this;
    this.checkSource(written);
    const hasRoot = walk(written).some(([{ names }]) => names.includes("root"));
    const source = hasRoot ? written : { ...written, names: [...written.names, "root"] };
    const trees = new FormulaTrees(def, this.reader, dagsField(def, "Results"), dagsField(def, "Conditions"));
    const result = trees.steps.at(-1) as Tree;
    const typing = new RewriteTyping(def, this.types, source, trees.all, result, trees.conditions);
    const reader = new FormulaReader(def, source, trees, typing, hooks);
    const conditions = [...floatTests(source), ...trees.conditions.map((tree) => reader.read([tree]))];
    const formula = reader.read(trees.steps);
    reader.valueOf(result);
    const hasEffects =
      reader.hasEffects || (source.shape.kind === "node" && isOrderedOperation(source.shape.operation));
    const pure = phases.find((phase) => CANONICAL.includes(phase));
    if (hasEffects && pure !== undefined)
      failAt(def, `a rewrite of the phase ${PHASE_NAMES[pure]} cannot take or make an operation with effects`);
    if (reader.asksLegality && phases.includes(Phase.Lower))
      failAt(def, "what is legal follows from the rewrites of the phase lower, so they cannot ask");
    const pattern = patternOf(source, def, {
      typeOf: (tree) => typing.testOf(tree),
      bitsOf: (tree) => typing.bitsOf(tree),
      hookIndex: (kind, hook) => hooks.indexOf(kind, hook, def),
    });
    return {
      name: def.anonymous ? `${pattern.kind === "node" && pattern.operator}@${def.location.line}` : def.name,
      ...placeOf(def.location),
      madeBy: def.madeBy.map(placeOf),
      pattern: { ...pattern, names: pattern.names.filter((name) => hasRoot || name !== "root") },
      features: defsField(def, "Predicates").map((predicate) => hooks.indexOf("features", predicate, def)),
      complexity: complexityOf(source) + intField(def, "AddedComplexity"),
      cost: 0,
      commuted,
      phases,
      checks: typing.checks,
      conditions,
      formula,
    };
  }
}

/** A float in a pattern is any constant, with the condition that its bits are those. */
function floatTests(source: Tree): Formula[] {
  return walk(source).flatMap(([{ shape }, path]): Formula[] => {
    if (shape.kind !== "node" || !shape.def.isA("FP")) return [];
    const types = [{ path }];
    const terms: Formula["terms"] = [
      { kind: "matched", path, name: `operand ${path.join(".")}`, types },
      { kind: "float", ...floatValues(shape.def, shape.def), types },
      { kind: "operation", operator: "icmp eq", args: [0, 1], flags: [], types: ["i1"] },
    ];
    return [{ terms, result: 2 }];
  });
}
