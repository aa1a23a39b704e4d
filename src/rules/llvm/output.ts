// What one of LLVM's patterns emits. Nothing here can emit it, so it is read only for its text, its cost, its
// transforms, and the types of its results, which may settle the source's.

import type { Dag, Def, Value } from "../../tablegen/records.js";
import type { Emission } from "../dialect.js";
import { dagField, dagsField, defsField, intField, operatorOf } from "../fields.js";
import type { Inference } from "../inference.js";
import { type Tree, transformOf, walk } from "../tree.js";
import type { CodeRegistry } from "./hooks.js";
import type { RegisterTypes } from "./registers.js";
import { typesOf } from "./types.js";

type Argument = Dag["args"][number];
type Bounds = (readonly string[] | undefined)[];

/** What LLVM counts for an instruction that C++ replaces later. */
const CUSTOM_INSERTER_COST = 10;

export class LlvmOutput {
  private cost = 0;
  private size = 0;
  private name = "COPY";

  constructor(
    private readonly owner: Def,
    private readonly source: Tree,
    private readonly inference: Inference,
    private readonly hooks: CodeRegistry,
    private readonly registers: RegisterTypes,
  ) {}

  /** An instruction's own pattern emits that instruction. */
  readOwn(): Emission {
    const { owner } = this;
    const [dag] = dagsField(owner, "Pattern");
    const targets = operatorOf(dag, owner).name === "set" ? dag.args.slice(0, -1) : [];
    this.bound(targets.map(({ value }) => this.typesOfLeaf(value)));
    this.bound(this.resultsOf(owner));
    this.count(owner);
    const inputs = dagField(owner, "InOperandList").args.map(({ name }) => `$${name}`);
    return this.finish(`(${[owner.name, inputs.join(", ")].join(" ").trimEnd()})`);
  }

  readResults(dags: readonly Dag[]): Emission {
    const text = dags.map((dag) => this.spell({ value: dag, name: undefined })).join("; ");
    if (dags.length > 0) this.boundBy({ value: dags[0], name: undefined });
    return this.finish(text);
  }

  private finish(text: string): Emission {
    for (const [{ transform }] of walk(this.source)) if (transform) this.hooks.indexOf("transforms", transform);
    const { name, cost, size } = this;
    return { output: { kind: "text", text }, name, cost, size };
  }

  private count(instruction: Def): void {
    this.cost += 1 + CUSTOM_INSERTER_COST * intField(instruction, "usesCustomInserter");
    this.size += intField(instruction, "CodeSize");
    this.name = instruction.name;
  }

  private spell({ value, name }: Argument): string {
    const def = value.kind === "dag" ? operatorOf(value, this.owner) : value.kind === "def" ? value.def : undefined;
    const transform = def?.isA("PatFrags") ? transformOf(def) : def?.isA("SDNodeXForm") ? def : undefined;
    if (transform) this.hooks.indexOf("transforms", transform);
    // The fragment is shown by its name, but its instructions count.
    if (def?.isA("PatFrags")) for (const body of dagsField(def, "Fragments")) this.spell({ value: body, name });
    if (value.kind === "dag" && def) {
      const args = value.args.map((arg) => this.spell(arg)).join(", ");
      if (def.isA("Instruction")) this.count(def);
      return `(${`${def.name} ${args}`.trimEnd()})`;
    }
    if (name !== undefined) return `$${name}`;
    if (value.kind === "bits") return `0b${value.bits.toReversed().join("")}`;
    return def?.name ?? (value.kind === "int" ? String(value.value) : "?");
  }

  private boundBy({ value, name }: Argument): void {
    if (value.kind !== "dag") {
      // A register class at the root only renames a register, and so may change its type.
      if (value.kind === "def" && value.def.isA("DAGOperand")) return;
      const [named] = walk(this.source).find(([{ names }]) => name !== undefined && names.includes(name)) ?? [];
      const [result] = this.inference.resultsOf(this.source);
      if (named && result) this.inference.equate(result, this.inference.resultsOf(named)[0]);
      return;
    }
    const operator = operatorOf(value, this.owner);
    if (operator.isA("ValueType")) this.bound([typesOf(operator)]);
    if (operator.isA("Instruction")) this.bound(this.resultsOf(operator));
    const [inner] = operator.isA("PatFrags")
      ? dagsField(operator, "Fragments").map((body) => ({ value: body, name: undefined }))
      : value.args;
    const keepsType = operator.isA("ValueType") || operator.isA("PatFrags") || operator.name === "INSERT_SUBREG";
    if (inner && keepsType) this.boundBy(inner);
  }

  /** An instruction's first implicit def is one more result, if that has just one type. */
  private resultsOf(instruction: Def): Bounds {
    const results = dagField(instruction, "OutOperandList").args.filter(
      ({ value }) => value.kind !== "def" || !value.def.isA("OperandWithDefaultOps"),
    );
    const [implicit] = defsField(instruction, "Defs");
    const types = implicit && this.registers.typesOf(implicit);
    return [...results.map(({ value }) => this.typesOfLeaf(value)), types?.length === 1 ? types : undefined];
  }

  private typesOfLeaf(value: Value): readonly string[] | undefined {
    if (value.kind === "dag") return this.typesOfLeaf(value.operator);
    if (value.kind !== "def") return undefined;
    return value.def.isA("Register") ? this.registers.typesOf(value.def) : typesOf(value.def);
  }

  private bound(bounds: Bounds): void {
    this.inference.resultsOf(this.source).forEach((variable, index) => {
      this.inference.bound(variable, bounds[index], " for what the rule emits");
    });
  }
}
