// Reads what a rule emits, and tells type inference what each instruction's operands allow.

import type { Dag, Def, Value } from "../tablegen/records.js";
import { failAt, intField, operatorOf, stringField, stringsField } from "./fields.js";
import type { HookRegistry } from "./hook-calls.js";
import type { Inference } from "./inference.js";
import type { InstructionList } from "./instructions.js";
import { inputsOf, type OperandDef, resultsOf, takesRegister, typesOf, valueTypeOf, widthOf } from "./machine.js";
import type { InstructionOutput, Output } from "./rule.js";
import { hasProperty, type Tree, transformOf, walk } from "./tree.js";

const LEAVES = ["const", "global", "alloca"];

type Argument = Dag["args"][number];

export class OutputReader {
  private readonly nodes: [Tree, readonly number[]][];
  /** The names that a `set` has given so far. */
  private readonly temporaries: string[] = [];

  constructor(
    private readonly owner: Def,
    private readonly source: Tree,
    private readonly inference: Inference,
    private readonly hooks: HookRegistry,
    private readonly instructions: InstructionList,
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
    return { kind: "instruction", instruction: this.instructions.indexOf(this.owner, undefined), args };
  }

  /** A `Pattern` emits each of its dags in turn, and the last gives its value. */
  readResults(dags: readonly Dag[]): Output {
    const steps = dags.slice(0, -1).map((dag) => this.readStep(dag));
    const last = this.readRoot(dags.at(-1) ?? failAt(this.owner, "a Pattern needs a result dag"));
    return steps.length === 0 ? last : { kind: "sequence", steps, last };
  }

  /** `(set $a, $b, instruction)`, an instruction whose results nothing reads, or an IR operation for other rules. */
  private readStep(dag: Dag): Output {
    const operator = operatorOf(dag, this.owner);
    if (operator.isA("SDNode")) {
      const paths = dag.args.map(({ name }) => this.find(name ?? "")[1]);
      return { kind: "node", operator: stringField(operator, "Opcode"), paths };
    }
    const inner = operator.name === "set" ? dag.args.at(-1)?.value : dag;
    const def = inner?.kind === "dag" ? operatorOf(inner, this.owner) : undefined;
    if (inner?.kind !== "dag" || !def?.isA("Instruction")) {
      failAt(this.owner, "each dag but the last must be an instruction, an operation or (set $name, instruction)");
    }
    const instruction = this.instruction(def, inner.args);
    const targets = inner === dag ? [] : dag.args.slice(0, -1);
    if (targets.length > resultsOf(def).length) failAt(this.owner, `set names more results than ${def.name} has`);
    return { kind: "set", targets: targets.map((target) => this.target(target)), instruction };
  }

  private target({ value, name = "" }: Argument): Output {
    if (value.kind === "def" && value.def.isA("Register")) return namedRegister(value.def);
    if (!name || this.temporaries.includes(name) || this.nodes.some(([{ names }]) => names.includes(name))) {
      failAt(this.owner, `set needs a register or a new name, which $${name} is not`);
    }
    return { kind: "temporary", index: this.temporaries.push(name) - 1 };
  }

  /** Instructions, or nothing if the result is one of the operands. */
  private readRoot(dag: Dag): Output {
    const operator = operatorOf(dag, this.owner);
    if (operator.isA("Instruction")) {
      this.checkResults(operator);
      return this.instruction(operator, dag.args);
    }
    const { name = "", value } = dag.args[0] ?? {};
    const fixed = value?.kind === "def" && value.def.isA("Register") ? namedRegister(value.def) : undefined;
    if (operator.name !== "COPY" || dag.args.length !== 1 || !(name || fixed)) {
      failAt(this.owner, "a Pat's result must be an instruction, or (COPY $name)");
    }
    if (this.inference.resultsOf(this.source).length !== 1) failAt(this.owner, "COPY needs a pattern with one result");
    return fixed ?? this.temporary(name) ?? this.register(name);
  }

  private checkResults(instruction: Def): void {
    const variables = this.inference.resultsOf(this.source);
    const results = resultsOf(instruction);
    const isSpare = results.length > variables.length && intField(instruction, "OnlyByRule") !== 0;
    const isUnused = results.length === 0 && this.source.tests.some((test) => test.isA("Unused"));
    if (results.length !== variables.length && !isSpare && !isUnused) {
      failAt(this.owner, `the pattern has ${variables.length} results, but ${instruction.name} has ${results.length}`);
    }
    results.slice(0, variables.length).forEach(({ def }, index) => {
      this.inference.bound(variables[index], typesOf(def), ` for the result of ${instruction.name}`);
    });
  }

  private read(value: Value, name: string | undefined, into: OperandDef, transforms: Def[] = []): Output {
    if (value.kind === "int") return this.integer(value.value, into);
    if (value.kind === "def" && value.def.isA("Register")) return namedRegister(value.def);
    if (value.kind !== "dag") {
      if (!name) failAt(this.owner, `the operand for $${into.name} must be a name, a number or a dag`);
      const own = value.kind === "def" && value.def.isA("PatFrags") ? transformOf(value.def) : undefined;
      if (value.kind === "def" && (value.def.isA("ValueType") || value.def.isA("RegisterClass"))) {
        this.bound(this.find(name)[0], value.def, "");
      }
      return this.temporary(name) ?? this.reference(name, own ? [own, ...transforms] : transforms, into);
    }
    const operator = operatorOf(value, this.owner);
    if (operator.isA("Instruction") && transforms.length === 0) {
      this.checkNested(operator, into);
      return this.instruction(operator, value.args);
    }
    const isTransform = operator.isA("SDNodeXForm");
    if (value.args.length !== 1 || !(isTransform || operator.isA("ValueType"))) {
      failAt(this.owner, `${operator.name} cannot stand here in a result`);
    }
    const [inner] = value.args;
    return this.read(inner.value, inner.name, into, isTransform ? [operator, ...transforms] : transforms);
  }

  private checkNested(def: Def, into: OperandDef): void {
    const [first] = resultsOf(def);
    const wanted = takesRegister(into.def) ? typesOf(into.def) : undefined;
    if (!first || !typesOf(first.def)?.some((type) => wanted?.includes(type))) {
      failAt(this.owner, `$${into.name} takes one ${into.def.name}, which ${def.name} does not give`);
    }
  }

  /** An argument goes to the inputs that it names, or else to the next that is not optional. `?` leaves that one out. */
  private instruction(def: Def, args: readonly Argument[]): InstructionOutput {
    const inputs = inputsOf(def);
    const named = args.map((arg) => this.namesIn(arg));
    const plain = inputs.filter(({ name, def }) => intField(def, "Optional") === 0 && !named.flat().includes(name));
    const count = named.filter((names) => names.includes("*")).length;
    if (count !== plain.length) failAt(this.owner, `${def.name} takes ${plain.length} operands, but has ${count}`);
    const given: string[] = [];
    const inputNamed = (name: string) =>
      inputs.find((input) => input.name === name) ?? failAt(this.owner, `${def.name} has no operand $${name}`);
    const outputs = args.flatMap((arg, index): Output[] => {
      const next = named[index].includes("*") ? plain.shift()?.name : undefined;
      if (arg.value.kind === "unset" && !arg.name) return [];
      const into = named[index].map((name) => inputNamed(name.replace("*", next ?? "")));
      given.push(...into.map(({ name }) => name));
      const spread = this.spreading(arg);
      if (!spread) return [this.read(...unwrapped(arg), into[0])];
      given.push(...stringsField(spread, "Notes"));
      const complex = this.hooks.indexOf("complexPatterns", spread, this.owner);
      return [{ kind: "complex", path: this.find(arg.name ?? "")[1], complex }];
    });
    const isWhole = intField(def, "OnlyByRule") === 0 && `${given}` === `${inputs.map(({ name }) => name)}`;
    const instruction = this.instructions.indexOf(def, isWhole ? undefined : given);
    return { kind: "instruction", instruction, args: outputs };
  }

  /** The inputs that an argument is for, with `*` for the next plain one. */
  private namesIn(arg: Argument): string[] {
    const wrapper = wrapperOf(arg);
    if (wrapper) return [stringField(wrapper, "OperandName")];
    const spread = this.spreading(arg);
    return spread ? stringsField(spread, "OperandNames") : ["*"];
  }

  /** The ComplexPattern that an argument stands for, if that names the inputs that it gives. */
  private spreading({ value, name }: Argument): Def | undefined {
    if (value.kind !== "unset" || !name || this.temporaries.includes(name)) return undefined;
    const { shape } = this.find(name)[0];
    return shape.kind === "complex" && stringsField(shape.def, "OperandNames").length > 0 ? shape.def : undefined;
  }

  private integer(value: bigint, into: OperandDef): Output {
    const type = into.def.isA("Operand") && widthOf(into.def) === 1 ? valueTypeOf(into.def) : undefined;
    if (!type) failAt(this.owner, `$${into.name} takes a ${into.def.name}, not the number ${value}`);
    return { kind: "integer", type, value: String(value) };
  }

  private temporary(name: string): Output | undefined {
    const index = this.temporaries.indexOf(name);
    return index < 0 ? undefined : { kind: "temporary", index };
  }

  private reference(name: string, transforms: readonly Def[], into: OperandDef): Output {
    const [tree, path] = this.find(name);
    const { shape } = tree;
    const width = shape.kind === "complex" ? intField(shape.def, "NumOperands") : 1;
    if (width !== widthOf(into.def)) {
      failAt(this.owner, `$${name} gives ${width} operands, but ${into.def.name} takes ${widthOf(into.def)}`);
    }
    if (shape.kind === "complex") {
      return {
        kind: "complex",
        path,
        complex: this.hooks.indexOf("complexPatterns", shape.def, this.owner),
        count: width,
      };
    }
    if (transforms.length === 0) this.bound(tree, into.def, ` for ${into.def.name}`);
    if (transforms.length === 0 && takesRegister(into.def)) return this.register(name);
    if (into.def.isA("RegisterClass")) {
      failAt(this.owner, `a transform of $${name} gives an immediate, not a register`);
    }
    const isLeaf = shape.kind === "node" ? LEAVES.includes(stringField(shape.def, "Opcode")) : shape.kind === "integer";
    if (!isLeaf && transforms.length === 0) {
      failAt(this.owner, `$${name} goes into ${into.def.name}, so the pattern must match it as a constant`);
    }
    const indices = transforms.map((transform) => this.hooks.indexOf("transforms", transform, this.owner));
    const type = transforms.length > 0 && !takesRegister(into.def) ? valueTypeOf(into.def) : undefined;
    return { kind: "immediate", path, transforms: indices, ...(type && { type }) };
  }

  private register(name: string): Output {
    const [tree, path] = this.find(name);
    const foldsEffect = walk(tree).some(
      ([{ shape }]) => shape.kind === "node" && (shape.operation.hasEffects || hasProperty(shape.def, "SDNPHasChain")),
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
}

function namedRegister(def: Def): Output {
  return { kind: "named", name: stringField(def, "AsmName") };
}

function wrapperOf({ value }: Argument): Def | undefined {
  const operator = value.kind === "dag" && value.args.length === 1 ? value.operator : undefined;
  return operator?.kind === "def" && operator.def.isA("With") ? operator.def : undefined;
}

function unwrapped(arg: Argument): [Value, string | undefined] {
  const { value, name } = arg.value.kind === "dag" && wrapperOf(arg) ? arg.value.args[0] : arg;
  return [value, name];
}
