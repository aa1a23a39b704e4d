// Selection. It needs legal IR with exact use counts, and walks it backwards: a node is selected only if it has an effect
// or some instruction already chosen reads it from a register. It leaves machine IR, with phis only for a target that
// allocates registers.

import { hasEffects } from "../../ir/analysis/effects.js";
import { isConstant } from "../../ir/core/constants.js";
import { type Func, makeNode, type Node, Variable } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import { Kind, type Type, voidType } from "../../ir/core/types.js";
import { mapList, withItem } from "../../ir/support/lists.js";
import { once } from "../../ir/support/memo.js";
import { NOWHERE, type Sources } from "../../ir/support/sources.js";
import { intTable } from "../../ir/support/tables.js";
import { NO_RULE } from "../automaton/steps.js";
import type { Table } from "../automaton/table.js";
import type { InstrInfo } from "../machine/info.js";
import {
  type MachineBlock,
  MachineFunction,
  type Origin,
  type Referent,
  registerOf,
  UNSET,
} from "../machine/machine.js";
import { type Instr, isRegister, type Operand, type Register } from "../machine/operand.js";
import { eliminatePhis } from "../machine/phis.js";
import { COPY, DONE, NO_INSTRUCTION, READY } from "../machine/pseudos.js";
import type { Pattern, RegisterClass } from "../rules/rule.js";
import { describeGap, nearestMisses, rulesAtWork } from "./gap.js";
import type { Part, Site } from "./hooks.js";
import { type BoundHooks, FunctionJudge, immediate } from "./judge.js";
import { Act, type Action } from "./plan.js";
import type { Isa, Selection, SelectionWatcher } from "./selection.js";

/** Of rules that are applied for other rules. */
const MAX_DEPTH = 32;

export function selectFunction<S>(
  fn: Func,
  isa: Isa<S>,
  subtarget: S,
  sources: Sources,
  watcher: SelectionWatcher | undefined,
): MachineFunction {
  return new Selector(fn, isa, subtarget, sources, watcher).run();
}

class Selector<S> implements Selection, Site {
  /** The node that is being selected. */
  root: Node;
  readonly machine: MachineFunction;
  private readonly table: Table;
  private readonly hooks: BoundHooks<S>;
  private readonly judge: FunctionJudge<S>;
  /** The register that holds a node's value, where that isn't its own; otherwise -1. */
  private readonly aliases: Int32Array;
  private hasAliases = false;
  /** Nodes with effects that a user's rule has taken in. */
  private readonly absorbed = new Set<Node>();
  private readonly tuples = new Map<Node, Register>();
  private readonly keepsConstants: boolean;
  /** The registers of the addresses that are made once, and the instructions that set them. */
  private readonly kept = new Map<Variable, Map<string, Register>>();
  private readonly prologue: Instr[] = [];
  /** What the steps of the rule that is being applied have set. */
  private temporaries: Register[] = [];
  /** The operands of the instructions that are being made, the innermost last. */
  private readonly stack: Operand[] = [];
  /** The instruction that copies each register class. */
  private readonly copies: (InstrInfo | undefined)[] = [];
  private out: Instr[] = [];
  private origin: Origin | undefined = undefined;
  private depth = 0;
  private readonly heldForSteps: number;
  /** Where in `out` the steps that must stay together start, while they are made; otherwise -1. */
  private stepsStart = -1;
  /** The rule that is being applied at each depth. */
  private readonly applying = new Array<number>(MAX_DEPTH + 2).fill(NO_RULE);

  constructor(
    fn: Func,
    private readonly isa: Isa<S>,
    private readonly subtarget: S,
    private readonly sources: Sources,
    private readonly watcher: SelectionWatcher | undefined,
  ) {
    this.table = isa.table;
    this.hooks = isa.hooks;
    this.machine = new MachineFunction(fn, isa.table.registerClasses, sources);
    this.judge = new FunctionJudge(fn, isa.hooks, subtarget);
    this.aliases = intTable(fn.nodeCount, -1);
    this.root = fn.blocks[0].terminator;
    this.keepsConstants = "classFor" in isa.registers && isa.registers.keepsConstants;
    this.heldForSteps = ("classFor" in isa.registers && isa.registers.heldForSteps) || 0;
  }

  run(): MachineFunction {
    const { blocks } = this.machine;
    // A phi may read what a later block computes, so phis make their demands first.
    for (const block of blocks) this.collectPhis(block);
    for (let id = blocks.length - 1; id >= 0; id--) this.selectBlock(blocks[id]);
    if (this.prologue.length > 0) blocks[0].body = this.prologue.concat(blocks[0].body);
    this.machine.at = NOWHERE;
    if (this.hasAliases) this.replaceAliases();
    const { registers } = this.isa;
    if (!("copy" in registers)) return this.machine;
    eliminatePhis(this.machine, (into, to, from, phi) => {
      this.out = into;
      this.root = phi;
      if (!isRegister(from)) this.applyBestRule(this.machine.node(from), to);
      else this.emit(this.copyFor(this.machine.classOf(to), registers.copy), [to, from], "phi");
    });
    return this.machine;
  }

  register(node: Node): Register {
    if (!isConstant(node)) {
      this.judge.demanded[node.id] = 1;
      return registerOf(node);
    }
    const { registers } = this.isa;
    const variable = node.aux;
    const isKept = variable instanceof Variable && "copy" in registers && registers.keepsAddressOf?.(variable);
    // Within one block the assembler finds the copies itself.
    return isKept && this.machine.blocks.length > 1 ? this.keptAddress(variable, node) : this.makeConstant(node);
  }

  private keptAddress(variable: Variable, node: Node): Register {
    const byOffset = once(this.kept, variable, () => new Map<string, Register>());
    return once(byOffset, `${node.imm} ${node.type.bits}`, () => {
      const [out, at] = [this.out, this.machine.at];
      [this.out, this.machine.at] = [this.prologue, NOWHERE];
      const register = this.makeConstant(node);
      [this.out, this.machine.at] = [out, at];
      return register;
    });
  }

  /** Most are made again at each use, which costs less than keeping them in registers. */
  private makeConstant(node: Node): Register {
    const register = this.machine.newRegister(UNSET);
    const { root, origin } = this;
    const start = this.out.length;
    this.applyWithin(node, register);
    if (this.stepsStart >= 0) {
      const made = this.out.splice(start);
      this.out.splice(this.stepsStart, 0, ...made);
      this.stepsStart += made.length;
    }
    this.root = root;
    this.origin = origin;
    return register;
  }

  operand(node: Node): Referent {
    return this.keepsConstants && isConstant(node) && node.op !== Op.Global ? node : this.register(node);
  }

  applyRule(node: Node): void {
    const { root, origin, temporaries } = this;
    this.temporaries = [];
    this.applyWithin(node, registerOf(node));
    this.root = root;
    this.origin = origin;
    this.temporaries = temporaries;
  }

  results(node: Node): Register[] {
    if (node.type.kind === Kind.Struct) return this.tupleRegisters(node);
    if (node.type === voidType) return [];
    const { registers } = this.isa;
    const result = registerOf(node);
    this.machine.setClass(result, "classFor" in registers ? registers.classFor(node) : this.classFor(node.type));
    return [result];
  }

  block(id: number): MachineBlock | undefined {
    return this.machine.blocks[id];
  }

  emit(instruction: string | InstrInfo, operands: Referent[], purpose: string): void {
    const info = typeof instruction === "string" ? this.infoNamed(instruction) : instruction;
    const origin = this.watcher && { cause: purpose, covers: [this.root], lost: [] };
    const { machine } = this;
    const instr = machine.makeBlank(info, operands.length, origin);
    for (let i = 0; i < operands.length; i++) machine.setOperand(instr, i, machine.operandFor(operands[i]));
    this.out.push(instr);
  }

  cover(node: Node): void {
    this.origin?.covers.push(node);
  }

  fail(message: string): never {
    this.sources.fail(message, this.root.at, rulesAtWork(this.table, this.applying.slice(0, this.depth + 1)));
  }

  private infoNamed(name: string): InstrInfo {
    return this.isa.plans.info(this.table.instructionNamed(name));
  }

  private copyFor(registerClass: number, name: (registerClass: RegisterClass) => string): InstrInfo {
    this.copies[registerClass] ??= this.infoNamed(name(this.table.registerClasses[registerClass]));
    return this.copies[registerClass];
  }

  private collectPhis(block: MachineBlock): void {
    const { nodes } = block.source;
    for (let n = 0; nodes[n].op === Op.Phi; n++) {
      const node = nodes[n];
      const args = new Array<Operand>(node.args.length);
      for (let i = 0; i < args.length; i++)
        args[i] = isConstant(node.args[i]) ? this.machine.operandFor(node.args[i]) : this.register(node.args[i]);
      block.phis = withItem(block.phis, { node, result: this.results(node)[0], args });
    }
  }

  private selectBlock(block: MachineBlock): void {
    const { nodes } = block.source;
    const { demanded } = this.judge;
    for (let i = nodes.length - 1; i >= 0 && nodes[i].op !== Op.Phi; i--) {
      const node = nodes[i];
      if (demanded[node.id] === 0 && (!hasEffects(node) || this.absorbed.has(node))) continue;
      this.out = hasTrait(node.op, Trait.Terminator) ? block.exits : block.body;
      const start = this.out.length;
      this.selectNode(node);
      reverseFrom(this.out, start);
    }
    block.body.reverse();
    block.exits.reverse();
  }

  private selectNode(node: Node): void {
    this.root = node;
    this.machine.at = node.at;
    this.applying[0] = NO_RULE;
    const byHand = this.isa.byHand[node.op];
    if (byHand) byHand(node, this, this.subtarget);
    else if (node.op !== Op.ExtractValue) this.applyBestRule(node, registerOf(node));
    else {
      this.judge.demanded[node.args[0].id] = 1;
      this.aliases[node.id] = this.tupleStart(node.args[0]) + (node.aux as number[])[0];
      this.hasAliases = true;
    }
  }

  private applyWithin(node: Node, result: Register): void {
    if (++this.depth > MAX_DEPTH) this.fail("the rule for this needs itself, by a step or by a constant in a register");
    this.applyBestRule(node, result);
    this.depth--;
  }

  private applyBestRule(node: Node, result: Register): void {
    const index = this.table.matcher.match(node, this.judge);
    this.applying[this.depth] = index;
    if (index === NO_RULE) this.failToMatch(node);
    const { pattern, absorbs, steps, last } = this.isa.plans.of(index);
    this.origin = this.watcher === undefined ? undefined : this.originOf(index, node, this.watcher);
    if (absorbs || node !== this.root || this.origin !== undefined) this.takeIn(pattern, node);
    this.root = node;
    const staysTogether = steps.length > 0 && this.heldForSteps > 0 && this.stepsStart < 0 && !isConstant(node);
    if (staysTogether) this.stepsStart = this.out.length;
    for (let i = 0; i < steps.length; i++) this.takeStep(steps[i]);
    if (last.act === Act.Instruction) this.takeLastStep(last, node, result);
    else this.passOn(last, node, result);
    if (staysTogether) this.readySteps();
  }

  private readySteps(): void {
    const { machine } = this;
    const steps = this.out.slice(this.stepsStart);
    const results = steps.flatMap((step) => machine.operands(step).slice(0, machine.info(step).resultCount));
    const inputs = steps
      .flatMap((step) => machine.operands(step))
      .filter((it) => isRegister(it) && !results.includes(it));
    const held = [...new Set(inputs)].slice(0, this.heldForSteps);
    this.out.splice(this.stepsStart, 0, machine.make(READY, held));
    this.out.push(machine.make(DONE, []));
    this.stepsStart = -1;
  }

  private takeLastStep(last: Action, node: Node, result: Register): void {
    const { stack } = this;
    const start = stack.length;
    if (node.type.kind === Kind.Struct) for (const register of this.results(node)) stack.push(register);
    else if (node.type !== voidType) stack.push(result);
    this.emitInstruction(last, start);
  }

  private failToMatch(node: Node): never {
    const { table, judge } = this;
    const notes = [...rulesAtWork(table, this.applying.slice(0, this.depth)), ...nearestMisses(table, node, judge)];
    this.sources.fail(describeGap(table, node, judge), this.root.at, notes);
  }

  private originOf(rule: number, node: Node, watcher: SelectionWatcher): Origin {
    // A constant has no place in the source, so its instruction is put down to the user that needs it.
    const covers = isConstant(node) ? [node, this.root] : [];
    return { cause: rule, covers, lost: watcher.chose(rule, node, this.judge) };
  }

  /** For a rule whose result is one of its operands. */
  private passOn(operand: Action, node: Node, result: Register): void {
    this.addOperands(operand);
    const value = this.stack.pop() as Operand;
    if (!isRegister(value)) {
      // A constant has no register of its own.
      const own = isConstant(node) ? result : this.results(node)[0];
      if (isConstant(node)) this.machine.setClass(own, this.classFor(node.type));
      this.out.push(this.machine.make(COPY, [own, value], this.origin));
      return;
    }
    this.aliases[result] = value;
    this.hasAliases = true;
    if (this.origin) this.out.push(this.machine.make(NO_INSTRUCTION, [], this.origin));
  }

  private takeStep(step: Action): void {
    if (step.act === Act.Node) {
      const { id, at, block } = this.root;
      const args = mapList(step.args, ({ path }) => this.nodeAt(path));
      const node = makeNode(id, step.index, voidType, args, at);
      node.block = block;
      this.applyRule(node);
      return;
    }
    const start = this.stack.length;
    for (const target of step.targets) {
      if (target.act === Act.Temporary) this.temporaries[target.index] = this.machine.newRegister(UNSET);
      this.addOperands(target);
    }
    this.emitInstruction(step, start);
  }

  private takeIn(pattern: Pattern, node: Node): void {
    if (pattern.kind !== "node" || isConstant(node)) return;
    this.cover(node);
    if (node !== this.root && hasEffects(node)) {
      this.absorbed.add(node);
      // It is the access that may fault, and that takes the time.
      this.machine.at = node.at;
    }
    for (let i = 0; i < pattern.args.length; i++) this.takeIn(pattern.args[i], node.args[i]);
  }

  /** From `start` on, the stack has where its first results go. Registers take the classes that the instruction gives them. */
  private emitInstruction({ info, firstClass, args }: Action, start: number): void {
    const { stack } = this;
    const { resultCount } = info;
    if (resultCount === 0 && stack.length > start) stack.pop();
    for (let i = 0; i < resultCount; i++) {
      if (start + i === stack.length) stack.push(this.machine.newRegister(UNSET));
      const result = stack[start + i];
      if (isRegister(result)) this.machine.setClass(result, i === 0 ? firstClass : info.operands[i].registerClass);
    }
    for (let i = 0; i < args.length; i++) {
      // Most operands are these, and a call costs more than they do.
      if (args[i].act === Act.Register) stack.push(this.operandFor(this.nodeAt(args[i].path)));
      else this.addOperands(args[i]);
    }
    const { machine } = this;
    const instr = machine.makeBlank(info, stack.length - start, this.origin);
    for (let i = stack.length - start - 1; i >= 0; i--) machine.setOperand(instr, i, stack.pop() as Operand);
    this.out.push(instr);
  }

  private addOperands(action: Action): void {
    const into = this.stack;
    const node = this.nodeAt(action.path);
    switch (action.act) {
      case Act.Register:
        into.push(this.operandFor(node));
        return;
      case Act.Complex: {
        const parts = this.hooks.complexPatterns[action.index].partsOf(node, this.subtarget, this);
        for (let i = 0; i < parts.length; i++) into.push(this.operandOfPart(parts[i]));
        const count = parts.length;
        if (count !== (action.count ?? count)) {
          const { hook } = this.table.calls.complexPatterns[action.index];
          this.fail(`the hook ${hook} gave ${count} operands, where its ComplexPattern has ${action.count}`);
        }
        return;
      }
      case Act.Immediate: {
        const { transforms, type } = action;
        let value = node;
        for (let i = 0; i < transforms.length; i++) {
          const transform = this.hooks.transforms[transforms[i]];
          value = transform(value, this.subtarget, i === transforms.length - 1 ? type : undefined);
        }
        into.push(this.machine.operandFor(value));
        return;
      }
      case Act.Instruction: {
        const result = this.machine.newRegister(UNSET);
        this.emitInstruction(action, into.push(result) - 1);
        into.push(result);
        return;
      }
      default:
        into.push(
          action.act === Act.Temporary ? this.temporaries[action.index] : this.machine.operandFor(action.fixed),
        );
    }
  }

  private operandFor(node: Node): Operand {
    return isConstant(node) ? this.machine.operandFor(this.operand(node)) : this.register(node);
  }

  private operandOfPart(part: Part): Operand {
    if (typeof part !== "object") return this.machine.operandFor(typeof part === "string" ? part : immediate(part));
    return "itself" in part ? this.machine.operandFor(part.itself) : this.operandFor(part);
  }

  private nodeAt(path: readonly number[]): Node {
    let node = this.root;
    for (let i = 0; i < path.length; i++) node = node.args[path[i]];
    return node;
  }

  private tupleRegisters(node: Node): Register[] {
    return mapList(node.type.fields, (_, index) => (this.tupleStart(node) + index) as Register);
  }

  /** The first of the neighbouring registers that hold a node's several results. */
  private tupleStart(node: Node): Register {
    let start = this.tuples.get(node);
    if (start === undefined) {
      start = this.machine.registerCount as Register;
      for (const field of node.type.fields) this.machine.newRegister(this.classFor(field));
      this.tuples.set(node, start);
    }
    return start;
  }

  /** The class for a value that no rule defines: the first that holds its type. */
  private classFor(type: Type): number {
    return this.isa.classes.get(type) ?? this.fail(`no register class holds ${type}`);
  }

  private replaceAliases(): void {
    const { machine } = this;
    for (const { phis } of machine.blocks) {
      for (const { args } of phis) for (let i = 0; i < args.length; i++) args[i] = this.followAliases(args[i]);
    }
    for (let register = 0; register < this.aliases.length; register++) this.followAliases(register as Register);
    machine.replaceRegisters(this.aliases);
  }

  private followAliases(first: Operand): Operand {
    const { aliases } = this;
    if (!isRegister(first) || first >= aliases.length || aliases[first] < 0) return first;
    let register: number = first;
    while (register < aliases.length && aliases[register] >= 0) register = aliases[register];
    aliases[first] = register;
    return register as Register;
  }
}

function reverseFrom<T>(list: T[], start: number): void {
  for (let low = start, high = list.length - 1; low < high; low++, high--) {
    const item = list[low];
    list[low] = list[high];
    list[high] = item;
  }
}
