// What a rule's instructions compute, as IR. An instruction means what its Semantics says, or else what its own pattern does.

import { constant, FALSE, floatConstant, undef } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { typeNamed } from "../../ir/core/type-names.js";
import { i1, i64, intType, Kind, type Type, voidType } from "../../ir/core/types.js";
import { memoized, once } from "../../ir/support/memo.js";
import type { Table } from "../../src/automaton/table.js";
import { nodeAt } from "../../src/rewrite/plan.js";
import { type Binding, DagReader } from "../../src/rules/dag-values.js";
import { dagsField, defField, defsField, intField, operatorOf, stringField } from "../../src/rules/fields.js";
import { inputsOf, resultsOf } from "../../src/rules/machine.js";
import { findOperator, type Operator } from "../../src/rules/operators.js";
import type { Instruction, InstructionOutput, Output, Pattern, Rule } from "../../src/rules/rule.js";
import type { Def } from "../../src/tablegen/records.js";
import { Unstated } from "../meaning/scene.js";
import type { Instance } from "./instance.js";
import type { Matched } from "./patterns.js";

/** It is made only if a meaning reads it. */
type Operand = () => Node;

/** The instruction whose own pattern a rule is, if it is one. */
export function ownerOf(table: Table, { output, name, anonymous }: Rule): Instruction | undefined {
  const instruction = output.kind === "instruction" ? table.instruction(output.instruction) : undefined;
  return instruction?.name === name && anonymous === undefined ? instruction : undefined;
}

const isInvariant = ({ op, flags }: Node) => op === Op.Load && (flags & Flag.Invariant) !== 0;

const sizeOf = (pattern: Pattern): number =>
  pattern.kind === "node" ? pattern.args.reduce((sum, arg) => sum + sizeOf(arg), 1 + pattern.tests.length) : 0;

/** By an instruction's name, the simplest of its own rules. */
const ownRules = memoized((table: Table) => {
  const own = table.rules().filter((rule) => ownerOf(table, rule) && !rule.commuted);
  return new Map(own.sort((a, b) => sizeOf(b.pattern) - sizeOf(a.pattern)).map((rule) => [rule.name, rule]));
}, new WeakMap());

export class Machine {
  private readonly table: Table;
  private readonly temporaries: Node[] = [];
  private readonly registers = new Map<Node, Node>();

  constructor(
    private readonly instance: Instance,
    private readonly matched: Matched,
  ) {
    this.table = instance.subject.kit.table;
  }

  /** The registers that hold its results. */
  run(output: Output): Node[] {
    const { instance, matched } = this;
    switch (output.kind) {
      case "sequence":
        for (const step of output.steps) this.run(step);
        return this.run(output.last);
      case "instruction":
        return this.execute(output);
      case "set":
        for (const [index, value] of this.execute(output.instruction).entries()) {
          const target = output.targets[index];
          if (target?.kind === "temporary") this.temporaries[target.index] = value;
          else if (target?.kind === "named") instance.registers.set(target.name, () => value);
        }
        return [];
      case "node": {
        const register = this.branchRegister();
        if (output.operator !== "condbr" || !register)
          throw new Unstated(`its step ${output.operator} has no stated meaning`);
        instance.registers.set(register, () => nodeAt(matched.root, output.paths[0]));
        return [];
      }
      default:
        return this.operandsOf(output).map((operand) => operand());
    }
  }

  branchRegister(): string | undefined {
    const def = this.instance.stated("BranchesOn", "").at(-1);
    return def && stringField(def, "Register");
  }

  private operandsOf(output: Output): Operand[] {
    const { instance, matched } = this;
    const now = (value: Node) => () => value;
    switch (output.kind) {
      case "register":
        return [now(once(this.registers, nodeAt(matched.root, output.path), (value) => instance.held(value)))];
      case "immediate": {
        const { path, transforms, type } = output;
        const last = transforms.length - 1;
        return [
          () =>
            transforms.reduce(
              (value, index, at) => instance.transform(index, value, at === last ? type : undefined),
              nodeAt(matched.root, path),
            ),
        ];
      }
      case "complex":
        return (matched.parts.get(`${output.path}`) ?? []).map(now);
      case "integer": {
        const type = typeNamed(output.type);
        return [now(constant(type.kind === Kind.Vector ? intType(type.bits) : type, BigInt(output.value)))];
      }
      case "named":
        return [() => instance.registerNamed(output.name)];
      case "temporary":
        return [now(this.temporaries[output.index])];
      default:
        return [now(this.run(output)[0])];
    }
  }

  private execute({ instruction: index, args }: InstructionOutput): Node[] {
    const { instance } = this;
    const instruction = this.table.instruction(index);
    const inputs = instruction.operands.slice(instruction.resultCount);
    const given = new Map<string, readonly Operand[]>();
    for (const [place, arg] of args.entries()) {
      const operands = this.operandsOf(arg);
      if (arg.kind !== "complex" || arg.count !== undefined) {
        given.set(inputs.shift()?.name as string, operands);
        continue;
      }
      // Its parts go to inputs of their own. Those that its meaning leaves out are notes for the target's passes.
      const count = args.slice(place + 1).some(({ kind }) => kind === "complex")
        ? operands.length
        : inputs.length - (args.length - 1 - place);
      for (const [at, { name }] of inputs.splice(0, count).entries()) if (operands[at]) given.set(name, [operands[at]]);
    }
    const semantics = instance.stated("Semantics", instruction.name).at(-1);
    if (semantics) return this.bySemantics(semantics, given);
    const own = ownRules(this.table).get(instruction.name);
    if (!own) throw new Unstated(`${instruction.name} has neither a pattern nor a Semantics`);
    return this.byPattern(own, given);
  }

  private clobber(record: Def): void {
    const { instance } = this;
    for (const name of defsField(record, "Defs").map((each) => stringField(each, "AsmName")))
      instance.registers.set(name, () =>
        instance.arbitrary(name, `nothing states what ${record.name} leaves in ${name}`),
      );
  }

  /** An operand that a meaning doesn't read must be a label, or what it is when left out. */
  private checkUnread(record: Def, meaning: string, input: string, operand: Operand): void {
    const def = inputsOf(record).find(({ name }) => name === input)?.def;
    if (def?.name === "label") return;
    const { op, imm, aux } = operand();
    if (op === Op.Const && imm === (def ? intField(def, "Default") : 0) && aux === undefined) return;
    throw new Unstated(`the ${meaning} of ${record.name} does not say what $${input} does`);
  }

  private bySemantics(def: Def, given: ReadonlyMap<string, readonly Operand[]>): Node[] {
    const { instance } = this;
    const record = defField(def, "Subject");
    const values = new Map<string, Binding>(inputsOf(record).map((input) => [input.name, 0n]));
    const unread = new Map<string, Operand>();
    for (const [input, parts] of given) {
      for (const [index, part] of parts.entries()) unread.set(parts.length > 1 ? `${input}${index}` : input, part);
    }
    const lookUp = (input: string) => {
      const operand = unread.get(input);
      if (unread.delete(input)) values.set(input, (operand as Operand)());
      return values.get(input);
    };
    const reader = new DagReader(instance.emit, def, lookUp, instance);
    // What it writes shows only after all its steps.
    const written = new Map<string, Operand>();
    for (const step of dagsField(def, "Steps")) {
      const [target, source] = step.args;
      if (operatorOf(step, def).name !== "set") reader.value(step);
      else {
        const stated = target.value.kind === "def" ? target.value.def : undefined;
        const value = reader.value(source, stated?.isA("ValueType") ? typeNamed(stated.name) : undefined);
        if (stated?.isA("Register")) written.set(stringField(stated, "AsmName"), () => value);
        else values.set(target.name ?? "", value);
      }
    }
    for (const condition of dagsField(def, "Conditions"))
      instance.obligations.set(reader.value(condition, i1), `a condition of ${record.name}'s Semantics`);
    for (const [input, operand] of unread) this.checkUnread(record, "Semantics", input, operand);
    this.clobber(record);
    for (const [register, value] of written) instance.registers.set(register, value);
    return resultsOf(record).map((result) => {
      const value = values.get(result.name);
      return typeof value === "object" ? instance.held(value) : undef(i64);
    });
  }

  /** The pattern, with the instruction's operands for its leaves. What it tests, the rule must see to. */
  private byPattern(own: Rule, given: ReadonlyMap<string, readonly Operand[]>): Node[] {
    const { instance } = this;
    const { emit, subject } = instance;
    const output = own.output as InstructionOutput;
    const { name, operands, resultCount } = this.table.instruction(output.instruction);
    const record = subject.statements.instruction(name);
    const leaves = output.args.map((arg, index) => {
      const input = operands[resultCount + index].name;
      return { arg, input, parts: given.get(input) ?? [] };
    });
    for (const [input, parts] of given) {
      if (leaves.some((leaf) => leaf.input === input)) continue;
      for (const part of parts) this.checkUnread(record, "pattern", input, part);
    }
    const named = new Map<string, Node>();
    const owe = (truth: Node | undefined) =>
      truth && instance.obligations.set(truth, `a test in the pattern of ${name}`);
    const make = (pattern: Pattern, path: readonly number[]): Node => {
      const type = typeNamed(pattern.type);
      const leaf = leaves.find(({ arg }) => "path" in arg && `${arg.path}` === `${path}`);
      const operator = pattern.kind === "node" ? (findOperator(pattern.operator) as Operator) : undefined;
      if (leaf?.arg.kind === "complex") return this.reassembled(leaf.arg.complex, leaf.parts, type, name);
      if (leaf?.arg.kind === "register") return instance.view(leaf.parts[0](), type);
      if (leaf?.arg.kind === "immediate" && (pattern.kind !== "node" || pattern.args.length === 0))
        return this.immediate(leaf.arg.transforms, leaf.parts[0](), type, name);
      if (pattern.kind === "integer") return constant(type, BigInt(pattern.value));
      if (pattern.kind !== "node" || !operator)
        throw new Unstated(`the pattern of ${name} has a leaf that is no operand of it`);
      if (operator.op === Op.Const) return this.onlyConstant(pattern, type, name);
      const args = pattern.args.map((arg, index) => visit(arg, [...path, index]));
      const node = emit.make(operator.op, type, args, operator.detail ?? 0);
      if (operator.op === Op.Intrinsic) node.aux = instance.intrinsic(node.imm);
      return node;
    };
    const visit = (pattern: Pattern, path: readonly number[]): Node => {
      const node = pattern.names.map((each) => named.get(each)).find((each) => each) ?? make(pattern, path);
      for (const each of pattern.names) named.set(each, node);
      for (const test of pattern.tests) {
        const asked = instance.flagOf(test);
        if (asked && !asked.negated && node.block && pattern.kind === "node") node.flags |= asked.flag;
        // No other flag is about more than the node's own value.
        if (asked?.flag === Flag.Invariant && !asked.negated && !this.matched.operations.some(isInvariant)) owe(FALSE);
        owe(instance.truthOf(test, node));
      }
      return node;
    };
    // It flushes or not as its predicates say, whatever mode the rule that emits it is for.
    const holds = ({ subtarget }: { subtarget: unknown }) =>
      own.features.every((index) => subject.statements.holds(this.table.calls.features[index], subtarget));
    const { mode } = [instance.setting, ...subject.settings].find(holds) ?? instance.setting;
    const [value, nodes] = instance.record(() => visit(own.pattern, []), mode);
    emit.block.nodes.push(...nodes);
    this.clobber(record);
    if (value.type === voidType) return [];
    const results =
      value.type.kind === Kind.Struct ? value.type.fields.map((_, index) => emit.extractValue(value, index)) : [value];
    return results.map((result) => instance.held(result));
  }

  /** The constant that a pattern would have matched to give this operand. */
  private immediate(transforms: readonly number[], operand: Node, type: Type, name: string): Node {
    const { instance } = this;
    const isInteger = operand.type.kind === Kind.Int && type.kind === Kind.Int;
    const guess = isInteger ? instance.emit.resize(operand, type, Op.SExt) : instance.view(operand, type);
    const back = transforms.reduce((value, index) => instance.transform(index, value, undefined), guess);
    if (transforms.length === 0) return guess;
    if (transforms.some((index) => this.table.calls.transforms[index].hook !== "truncate"))
      instance.gaps.push(`the pattern of ${name} transforms an immediate, so it needs a Semantics`);
    instance.obligations.set(instance.same(operand, back), `the transform in the pattern of ${name}`);
    return guess;
  }

  /** A constant that is no operand, and that only a test describes. */
  private onlyConstant({ tests }: Pattern, type: Type, name: string): Node {
    const call = tests.map((index) => this.table.calls.nodeTests[index]).find(({ hook }) => hook === "isFloat");
    if (!call) throw new Unstated(`the pattern of ${name} has a constant that is no operand of it`);
    return floatConstant(type, call.argument);
  }

  private reassembled(complex: number, parts: readonly Operand[], type: Type, name: string): Node {
    const { instance } = this;
    const [value, conditions] = instance.putTogether(complex, type, (own, index) => instance.view(parts[index](), own));
    for (const condition of conditions)
      instance.obligations.set(condition, `a ComplexPattern's condition in the pattern of ${name}`);
    return value;
  }
}
