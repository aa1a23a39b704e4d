// The rule compiler: each instruction's pattern list and each `Pat` becomes typed rules, sorted best first.

import type { Location } from "../../ir/diagnostics.js";
import type { Type } from "../../ir/types.js";
import type { Dag, Def, Records } from "../tablegen/records.js";
import { dagField, dagsField, defsField, failAt, intField, operatorOf, stringField } from "./fields.js";
import { type HookNames, HookRegistry } from "./hook-calls.js";
import { Inference } from "./inference.js";
import { InstructionList } from "./instructions.js";
import { readRegisterClasses, resultsOf, typesOf } from "./machine.js";
import { typeNamed } from "./operators.js";
import { OutputReader } from "./output.js";
import type { Output, Pattern, Place, Rule, RuleSet } from "./rule.js";
import { commutedForms, MAX_FORMS, type Tree, TreeReader, walk } from "./tree.js";

export function compileRules(records: Records, hooks: HookNames): RuleSet {
  const registerClasses = readRegisterClasses(records);
  const instructions = new InstructionList(records.derivedFrom("Instruction"), registerClasses);
  const universe = [...new Set(registerClasses.flatMap(({ types }) => types))].map(typeNamed);
  const registry = new HookRegistry(hooks);
  const compiler = new RuleCompiler(universe, registry, instructions);
  const rules = [...records.defs.values()].flatMap((def) => compiler.rulesOf(def));
  rules.sort((a, b) => b.complexity - a.complexity || a.cost - b.cost);
  return { registerClasses, instructions: instructions.items, ...registry.calls, rules };
}

class RuleCompiler {
  constructor(
    private readonly universe: readonly Type[],
    private readonly hooks: HookRegistry,
    private readonly instructions: InstructionList,
  ) {}

  rulesOf(def: Def): Rule[] {
    const seen = new Set<string>();
    return sourcesOf(def).flatMap((source) => {
      const forms = commutedForms(source, def);
      if (seen.size + forms.length > MAX_FORMS) failAt(def, `the pattern has more than ${MAX_FORMS} forms`);
      return forms
        .map((form, index) => this.rule(def, form, index > 0))
        .filter(({ pattern }) => {
          // A commuted form that matches just what an earlier one does would never fire.
          const key = matchKey(pattern);
          return !seen.has(key) && seen.add(key);
        });
    });
  }

  private rule(def: Def, source: Tree, commuted: boolean): Rule {
    if (source.shape.kind !== "node") failAt(def, "a pattern must have an operation at its root");
    const inference = new Inference(def, this.universe);
    inference.add(source);
    const reader = new OutputReader(def, source, inference, this.hooks, this.instructions);
    const output = def.isA("Instruction") ? reader.readOwn() : reader.readResults(dagsField(def, "ResultInstrs"));
    inference.solve();
    const last = output.kind === "sequence" ? output.last : output;
    const emitted = last.kind === "instruction" ? this.instructions.items[last.instruction].name : "COPY";
    return {
      name: def.anonymous ? emitted : def.name,
      ...placeOf(def.location),
      madeBy: def.madeBy.map(placeOf),
      pattern: this.pattern(
        def,
        source,
        inference,
        walk(source).flatMap(([{ names }]) => names),
      ),
      output,
      features: defsField(def, "Predicates").map((predicate) => this.hooks.indexOf("features", predicate, def)),
      complexity: complexityOf(source) + intField(def, "AddedComplexity"),
      cost: costOf(output),
      commuted,
    };
  }

  private pattern(def: Def, tree: Tree, inference: Inference, allNames: readonly string[]): Pattern {
    const { shape } = tree;
    const args = tree.args.map((arg) => this.pattern(def, arg, inference, allNames));
    const typed = {
      type: inference.typeOf(tree),
      // A fragment's own name matters only if it stands twice.
      names: tree.names.filter((name) => !name.includes(".") || allNames.indexOf(name) < allNames.lastIndexOf(name)),
      tests: tree.tests.map((fragment) => this.hooks.indexOf("nodeTests", fragment, def)),
    };
    if (shape.kind === "any") return { kind: "any", ...typed };
    if (shape.kind === "integer") return { kind: "integer", ...typed, value: integerIn(def, shape.value, typed.type) };
    return shape.kind === "node"
      ? { kind: "node", ...typed, operator: stringField(shape.def, "Opcode"), args }
      : { kind: "complex", ...typed, complex: this.hooks.indexOf("complexPatterns", shape.def, def) };
  }
}

function sourcesOf(def: Def): Tree[] {
  if (def.isA("Pattern")) return new TreeReader(def).read(dagField(def, "PatternToMatch"));
  return def.isA("Instruction") ? dagsField(def, "Pattern").flatMap((dag) => ownSources(def, dag)) : [];
}

/** `(set $a, $b, source)` names the instruction's results in their order; without results, the dag is the source. */
function ownSources(def: Def, dag: Dag): Tree[] {
  const reader = new TreeReader(def);
  const source = dag.args.at(-1);
  if (operatorOf(dag, def).name !== "set" || !source) return reader.read(dag);
  const targets = dag.args.slice(0, -1);
  const wanted = resultsOf(def)
    .map(({ name }) => `$${name}`)
    .join(", ");
  if (targets.map(({ name }) => `$${name}`).join(", ") !== wanted) {
    failAt(def, `set must name the instruction's results in their order: ${wanted || "it has none"}`);
  }
  const [{ value } = source] = targets;
  const bound = targets.length === 1 && value.kind === "def" ? typesOf(value.def) : undefined;
  return reader
    .read(source.value, source.name)
    .map((tree) => (bound ? { ...tree, bounds: [...tree.bounds, bound] } : tree));
}

function integerIn(def: Def, value: bigint, type: string): string {
  const { bits } = typeNamed(type);
  const signed = BigInt.asIntN(bits, value);
  if (signed !== value && BigInt.asUintN(bits, value) !== value) failAt(def, `${value} does not fit ${type}`);
  return String(signed);
}

function placeOf({ file, line }: Location): Place {
  return { file, line };
}

/** LLVM's weights, so that rules rank as their authors expect: 3 an operation, 5 an exact constant, 1 for any tests. */
function complexityOf({ shape, args, tests }: Tree): number {
  const weights = { any: 0, node: 3, integer: 5 };
  const own = shape.kind === "complex" ? intField(shape.def, "Complexity") : weights[shape.kind];
  return args.reduce((sum, arg) => sum + complexityOf(arg), own + Math.min(tests.length, 1));
}

function costOf(output: Output): number {
  if (output.kind === "sequence") return output.steps.reduce((sum, step) => sum + costOf(step), costOf(output.last));
  if (output.kind === "set") return costOf(output.instruction);
  return output.kind === "instruction" ? output.args.reduce((sum, arg) => sum + costOf(arg), 1) : 0;
}

/** Equal for patterns that differ only in what their names are called. */
function matchKey(pattern: Pattern): string {
  const firstPlaces = new Map<string, number>();
  let place = 0;
  return JSON.stringify(pattern, (key, value) => {
    if (key !== "names") return value;
    const repeats = (value as string[]).flatMap((name) => firstPlaces.get(name) ?? []);
    for (const name of value as string[]) if (!firstPlaces.has(name)) firstPlaces.set(name, place);
    place++;
    return repeats;
  });
}
