// Reads what a rule emits, and tells type inference what each instruction's operands allow.

import type { Def, Value } from "../tablegen/records.js";
import { failAt, intField, operatorOf, stringField } from "./fields.js";
import type { HookRegistry } from "./hook-calls.js";
import type { Inference } from "./inference.js";
import { inputsOf, type OperandDef, resultsOf, typesOf, widthOf } from "./machine.js";
import type { Output } from "./rule.js";
import { hasProperty, type Tree, transformOf, walk } from "./tree.js";

const LEAVES = ["const", "global", "alloca"];

export class OutputReader {
  private readonly nodes: [Tree, readonly number[]][];

  constructor(
    private readonly owner: Def,
    private readonly source: Tree,
    private readonly inference: Inference,
    private readonly hooks: HookRegistry,
    private readonly instructions: ReadonlyMap<Def, number>,
  ) {
    this.nodes = walk(source);
  }

  /** An instruction's own pattern emits that instruction, with each input taken by its name. */
  readOwn(): Output {
    const args = inputsOf(this.owner).map((input) => {
      const { transform } = this.find(input.name)[0];
      return this.reference(input.name, transform ? [transform] : [], input);
    });
    this.checkResults(this.owner);
    return { kind: "instruction", instruction: this.indexOf(this.owner), args };
  }

  /** A `Pat` emits instructions, or nothing if its result is one of its operands. */
  readRoot(value: Value): Output {
    if (value.kind !== "dag") failAt(this.owner, "a Pat's result must be a dag");
    const operator = operatorOf(value, this.owner);
    if (operator.isA("Instruction")) {
      this.checkResults(operator);
      return this.read(value, undefined, { name: "", def: resultsOf(operator)[0]?.def ?? operator });
    }
    const name = value.args[0]?.name;
    if (operator.name !== "COPY" || value.args.length !== 1 || !name) {
      failAt(this.owner, "a Pat's result must be an instruction, or (COPY $name)");
    }
    if (this.inference.resultsOf(this.source).length !== 1) failAt(this.owner, "COPY needs a pattern with one result");
    return this.register(name);
  }

  private checkResults(instruction: Def): void {
    const variables = this.inference.resultsOf(this.source);
    const results = resultsOf(instruction);
    if (results.length !== variables.length) {
      failAt(this.owner, `the pattern has ${variables.length} results, but ${instruction.name} has ${results.length}`);
    }
    results.forEach(({ def }, index) => {
      this.inference.bound(variables[index], typesOf(def), ` for the result of ${instruction.name}`);
    });
  }

  private read(value: Value, name: string | undefined, into: OperandDef, transforms: Def[] = []): Output {
    if (value.kind === "int") return this.integer(value.value, into);
    if (value.kind !== "dag") {
      if (!name) failAt(this.owner, `the operand for $${into.name} must be a name, a number or a dag`);
      const own = value.kind === "def" && value.def.isA("PatFrags") ? transformOf(value.def) : undefined;
      if (value.kind === "def" && (value.def.isA("ValueType") || value.def.isA("RegisterClass"))) {
        this.bound(this.find(name)[0], value.def, "");
      }
      return this.reference(name, own ? [own, ...transforms] : transforms, into);
    }
    const operator = operatorOf(value, this.owner);
    if (operator.isA("Instruction") && transforms.length === 0) return this.instruction(operator, value.args, into);
    const isTransform = operator.isA("SDNodeXForm");
    if (value.args.length !== 1 || !(isTransform || operator.isA("ValueType"))) {
      failAt(this.owner, `${operator.name} cannot stand here in a result`);
    }
    const [inner] = value.args;
    return this.read(inner.value, inner.name, into, isTransform ? [operator, ...transforms] : transforms);
  }

  private instruction(def: Def, args: readonly { value: Value; name: string | undefined }[], into: OperandDef): Output {
    const inputs = inputsOf(def);
    if (args.length !== inputs.length) {
      failAt(this.owner, `${def.name} takes ${inputs.length} operands, but has ${args.length}`);
    }
    const results = resultsOf(def);
    if (into.name && (results.length !== 1 || results[0].def !== into.def)) {
      failAt(this.owner, `$${into.name} takes one ${into.def.name}, which ${def.name} does not give`);
    }
    const outputs = args.map(({ value, name }, index) => this.read(value, name, inputs[index]));
    return { kind: "instruction", instruction: this.indexOf(def), args: outputs };
  }

  private integer(value: bigint, into: OperandDef): Output {
    const type = into.def.isA("Operand") && widthOf(into.def) === 1 ? typesOf(into.def)?.[0] : undefined;
    if (!type) failAt(this.owner, `$${into.name} takes a ${into.def.name}, not the number ${value}`);
    return { kind: "integer", type, value: String(value) };
  }

  private reference(name: string, transforms: readonly Def[], into: OperandDef): Output {
    const [tree, path] = this.find(name);
    const { shape } = tree;
    const width = shape.kind === "complex" ? intField(shape.def, "NumOperands") : 1;
    if (width !== widthOf(into.def)) {
      failAt(this.owner, `$${name} gives ${width} operands, but ${into.def.name} takes ${widthOf(into.def)}`);
    }
    if (shape.kind === "complex") {
      return { kind: "complex", path, complex: this.hooks.indexOf("complexPatterns", shape.def, this.owner) };
    }
    if (transforms.length === 0) this.bound(tree, into.def, ` for ${into.def.name}`);
    if (into.def.isA("RegisterClass")) {
      if (transforms.length > 0) failAt(this.owner, `a transform of $${name} gives an immediate, not a register`);
      return this.register(name);
    }
    const isLeaf = shape.kind === "node" ? LEAVES.includes(stringField(shape.def, "Opcode")) : shape.kind === "integer";
    if (!isLeaf && transforms.length === 0) {
      failAt(this.owner, `$${name} goes into ${into.def.name}, so the pattern must match it as a constant`);
    }
    const indices = transforms.map((transform) => this.hooks.indexOf("transforms", transform, this.owner));
    return { kind: "immediate", path, transforms: indices };
  }

  private register(name: string): Output {
    const [tree, path] = this.find(name);
    const foldsEffect = walk(tree).some(
      ([{ shape }]) => shape.kind === "node" && hasProperty(shape.def, "SDNPHasChain"),
    );
    if (path.length === 0 || foldsEffect || this.inference.resultsOf(tree).length !== 1) {
      failAt(this.owner, `$${name} is computed by this rule, so it cannot be one of its inputs`);
    }
    return { kind: "register", path };
  }

  private bound(tree: Tree, by: Def, reason: string): void {
    for (const variable of this.inference.resultsOf(tree)) this.inference.bound(variable, typesOf(by), reason);
  }

  private find(name: string): [Tree, readonly number[]] {
    const found = this.nodes.filter(([{ names }]) => names.includes(name));
    // Where a name stands twice, one place may say more of it than the other.
    return (
      found.find(([{ shape }]) => shape.kind !== "any") ?? found[0] ?? failAt(this.owner, `the pattern has no $${name}`)
    );
  }

  private indexOf(instruction: Def): number {
    return (
      this.instructions.get(instruction) ?? failAt(this.owner, `${instruction.name} is not a finished instruction`)
    );
  }
}
