// How to read records that are written against patterns/Target.td. Their rules can select code.

import { Kind } from "../../ir/types.js";
import type { Dag, Def, Records } from "../tablegen/records.js";
import type { Dialect, Emission, Mode } from "./dialect.js";
import { dagField, dagsField, defField, defsField, failAt, intField, operatorOf, stringField } from "./fields.js";
import { type HookKind, type HookNames, HookRegistry } from "./hook-calls.js";
import type { Inference, TypeSystem, ValueType } from "./inference.js";
import { InstructionList } from "./instructions.js";
import { readRegisterClasses, resultsOf, typesOf } from "./machine.js";
import { findOperator, typeName, typeNamed } from "./operators.js";
import { OutputReader } from "./output.js";
import type { Output, RegisterClass } from "./rule.js";
import { commutedForms, leaf, type Operation, readOperation, type Tree, TreeReader } from "./tree.js";

export class OwnDialect implements Dialect {
  readonly registerClasses: readonly RegisterClass[];
  readonly instructions: InstructionList;
  readonly hooks: HookRegistry;
  readonly modes: readonly Mode[];
  readonly typesOf = typesOf;
  readonly formsOf = (source: Tree, def: Def) => commutedForms(source, def);

  constructor(records: Records, hooks: HookNames | undefined) {
    this.registerClasses = readRegisterClasses(records);
    this.instructions = new InstructionList(records.derivedFrom("Instruction"), this.registerClasses);
    this.hooks = new HookRegistry(hooks);
    this.modes = [{ types: typesIn(this.registerClasses) }];
  }

  operationOf(def: Def): Operation | undefined {
    if (!def.isA("SDNode")) return undefined;
    const opcode = stringField(def, "Opcode");
    if (!findOperator(opcode)) failAt(def, `the IR has no operation "${opcode}"`);
    return readOperation(def, opcode);
  }

  leafOf(def: Def): Tree | undefined {
    if (def.isA("ComplexPattern")) {
      return leaf({ kind: "complex", def, weight: intField(def, "Complexity") }, typesOf(defField(def, "Ty")));
    }
    return def.isA("ValueType") || def.isA("DAGOperand") ? leaf({ kind: "any" }, typesOf(def)) : undefined;
  }

  hasTest(fragment: Def): boolean {
    return stringField(fragment, "PredicateCode") !== "";
  }

  sourcesOf(def: Def): Tree[] {
    if (def.isA("Pattern")) return new TreeReader(def, this).read(dagField(def, "PatternToMatch"));
    return def.isA("Instruction") ? dagsField(def, "Pattern").flatMap((dag) => this.ownSources(def, dag)) : [];
  }

  predicatesOf(def: Def): Def[] {
    return defsField(def, "Predicates");
  }

  hookIndex(kind: HookKind, hook: Def, user: Def): number {
    return this.hooks.indexOf(kind, hook, user);
  }

  emissionOf(def: Def, source: Tree, inference: Inference): Emission {
    const { kind } = source.shape;
    if (kind !== "node" && kind !== "integer") failAt(def, "a pattern must have an operation or a number at its root");
    const reader = new OutputReader(def, source, inference, this.hooks, this.instructions);
    const output = def.isA("Instruction") ? reader.readOwn() : reader.readResults(dagsField(def, "ResultInstrs"));
    const last = output.kind === "sequence" ? output.last : output;
    const name = last.kind === "instruction" ? this.instructions.items[last.instruction].name : "COPY";
    return { output, name, cost: costOf(output) };
  }

  /** `(set $a, $b, source)` names the instruction's results in their order; without results, the dag is the source. */
  private ownSources(def: Def, dag: Dag): Tree[] {
    const reader = new TreeReader(def, this);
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
}

function typesIn(classes: readonly RegisterClass[]): TypeSystem {
  const legal = [...new Set(classes.flatMap(({ types }) => types))].map(valueType);
  const named = (name: string) =>
    name === "untyped" ? legal : [legal.find((type) => type.name === name) ?? valueType(name)];
  return { all: legal, legal, named };
}

function valueType(name: string): ValueType {
  const { scalar, bits, length } = typeNamed(name);
  return { name, kind: scalar.kind === Kind.Int ? "integer" : "float", bits, lanes: length, lane: typeName(scalar) };
}

function costOf(output: Output): number {
  if (output.kind === "sequence") return output.steps.reduce((sum, step) => sum + costOf(step), costOf(output.last));
  if (output.kind === "set") return costOf(output.instruction);
  return output.kind === "instruction" ? output.args.reduce((sum, arg) => sum + costOf(arg), 1) : 0;
}
