// A function as the allocator sees it: steps that read and write values, each one unit wide. A wide register is a run of
// values, so its parts live, die and spill apart, and copying, building or splitting it only gives values new names.
// Values that an instruction reads side by side form a tuple. None is in two tuples: the second gets a copy.

import { withItem } from "../../ir/lists.js";
import type { Node } from "../../ir/module.js";
import { Op } from "../../ir/ops.js";
import { intTable } from "../../ir/tables.js";
import type { MachineBlock, MachineFunction, MachineInstr, Operand } from "../machine/machine.js";
import { COPY, EXTRACT, REG_SEQUENCE, UNDEFINED } from "../machine/pseudos.js";
import type { Bank, Shape } from "./bank.js";

export const NONE = -1;

export interface Tuple extends Shape {
  readonly values: readonly number[];
}

/** One unit of a constant, or of a register that is not this bank's to place. Undefined if anything will do. */
export type Foreign = { readonly operand: Operand; readonly offset: number; readonly isWhole: boolean } | undefined;

export interface Edge {
  /** Dense, so that what is known of edges can be arrays. */
  readonly id: number;
  readonly from: number;
  readonly to: number;
  /** Parallel to the phis of `to`. */
  readonly args: readonly number[];
}

export class Section {
  /** Its steps. The first has no instruction, and stands for the phis. */
  start = 0;
  exits = 0;
  end = 0;
  phis: number[] = [];
  /** Parallel to the block's predecessors. */
  incoming: Edge[] = [];
  outgoing: Edge[] = [];
}

export class Listing {
  /** By block. */
  readonly sections: Section[];
  edgeCount = 0;
  /** By step. A copy has as many inputs as results, and moves them all at once. */
  readonly instructions: (MachineInstr | undefined)[] = [];
  readonly isCopy: boolean[] = [];
  /** A step's references are its inputs, then its results, up to the next step's inputs. */
  readonly inputsAt: number[] = [];
  readonly resultsAt: number[] = [];
  /** By reference. What a copy or a phi takes from `foreign` is the complement of its index there. */
  readonly values: number[] = [];
  /** For the first reference of each operand, its index and class; otherwise NONE. */
  readonly operandAt: number[] = [];
  readonly classAt: number[] = [];
  /** From a result's first reference to that of the input whose place it must take. */
  readonly ties = new Map<number, number>();
  readonly foreign: Foreign[] = [undefined];
  /** By value. */
  readonly tupleOf: (Tuple | undefined)[] = [];
  readonly indexInTuple: number[] = [];
  readonly inputs: { readonly value: number; readonly place: number }[] = [];

  /** A register's values are in `runs`, from `runOf[register]` on. No run starts at 0. */
  private readonly runs: number[] = [NONE];
  private readonly runOf: Int32Array;
  /** Registers and their old runs. The copies that one block makes of them are no use to the next. */
  private readonly borrowed: number[] = [];
  private firstRunOfBlock = 0;

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
  ) {
    this.runOf = intTable(fn.classOf.length);
    this.sections = fn.blocks.map(() => new Section());
    for (const { register, place } of fn.inputs) {
      const width = this.shapeOf(register)?.width ?? 0;
      const run = width > 0 ? this.define(register, width) : 0;
      for (let i = 0; i < width; i++) this.inputs.push({ value: this.runs[run + i], place: place + i });
    }
    for (const block of fn.blocks) this.addBlock(block);
    this.inputsAt.push(this.values.length);
    for (const block of fn.blocks) this.addEdges(block);
  }

  get valueCount(): number {
    return this.tupleOf.length;
  }

  /** Undefined unless it is a register that is to be placed. */
  shapeOf(operand: Operand): Shape | undefined {
    const { fn } = this;
    if (typeof operand !== "number") return undefined;
    const shape = this.bank.shapes[fn.classOf[operand]];
    return shape !== undefined && fn.placeOf[operand] === undefined ? shape : undefined;
  }

  private addBlock({ id, phis, body, exits }: MachineBlock): void {
    const { instructions, borrowed } = this;
    const section = this.sections[id];
    this.firstRunOfBlock = this.runs.length;
    section.start = instructions.length;
    this.addCopies(undefined, [], []);
    for (const { result } of phis) {
      const width = this.shapeOf(result)?.width ?? 0;
      const run = width > 0 ? this.define(result, width) : 0;
      for (let i = 0; i < width; i++) section.phis = withItem(section.phis, this.runs[run + i]);
    }
    for (let i = 0; i < body.length; i++) this.add(body[i]);
    section.exits = instructions.length;
    for (let i = 0; i < exits.length; i++) this.add(exits[i]);
    section.end = instructions.length;
    while (borrowed.length > 0) this.runOf[borrowed.pop() as number] = borrowed.pop() as number;
  }

  private addEdges({ id, phis, preds }: MachineBlock): void {
    const section = this.sections[id];
    for (let index = 0; index < preds.length; index++) {
      let units: number[] = [];
      for (const { result, args } of phis) {
        const width = this.shapeOf(result)?.width ?? 0;
        for (let i = 0; i < width; i++) units = withItem(units, this.unitOf(args[index], i, width === 1));
      }
      const edge: Edge = { id: this.edgeCount++, from: preds[index].id, to: id, args: units };
      const before = this.sections[edge.from];
      section.incoming = withItem(section.incoming, edge);
      before.outgoing = withItem(before.outgoing, edge);
    }
  }

  private add(instruction: MachineInstr): void {
    const { info, operands } = instruction;
    const renames = info === COPY || info === EXTRACT || info === REG_SEQUENCE || info === UNDEFINED;
    const shape = renames ? this.shapeOf(operands[0]) : undefined;
    if (shape) this.addRenaming(instruction, shape.width);
    else this.addPlain(instruction);
  }

  /** Only what comes from outside the bank, or from or to a variable, needs a copy. */
  private addRenaming(instruction: MachineInstr, width: number): void {
    const { info, operands, origin } = instruction;
    const { variables } = this.fn;
    const result = operands[0] as number;
    const from: number[] = [];
    const to: number[] = [];
    const isVariable = variables.has(result);
    const run = isVariable ? this.define(result, width) : this.runs.length;
    const take = (source: Operand, offset: number, isWhole: boolean) => {
      const value = this.unitOf(source, offset, isWhole);
      if (isVariable) to.push(this.runs[run + to.length]);
      else if (value >= 0 && !variables.has(source as number)) return void this.runs.push(value);
      else to.push(this.runs[this.newRun(1)]);
      from.push(value);
    };
    if (info === REG_SEQUENCE) {
      for (let part = 1; part < operands.length; part++) {
        const units = this.widthOf(operands[part]);
        for (let i = 0; i < units; i++) take(operands[part], i, units === 1);
      }
    } else {
      const offset = info === EXTRACT ? (operands[2] as Node).imm : 0;
      for (let i = 0; i < width; i++) take(operands[1], offset + i, info === COPY && width === 1);
    }
    this.runOf[result] = run;
    if (to.length > 0 || origin) this.addCopies(instruction, from, to);
  }

  private addPlain(instruction: MachineInstr): void {
    const { info, operands } = instruction;
    const { values } = this;
    let tied: Map<number, [result: number, run: number]> | undefined;
    for (let i = info.resultCount, at = i; i < info.operands.length; at += info.operands[i++].width) {
      const { tiedTo } = info.operands[i];
      const shape = tiedTo === undefined ? undefined : this.shapeOf(operands[tiedTo]);
      if (tiedTo === undefined || !shape) continue;
      tied ??= new Map();
      tied.set(at, [tiedTo, this.copyForTie(operands[at], shape)]);
    }
    for (let i = info.resultCount; i < operands.length; i++) {
      const shape = this.shapeOf(operands[i]);
      if (shape !== undefined && shape.width > 1 && !tied?.has(i)) this.formTuple(operands[i] as number, shape);
    }

    this.instructions.push(instruction);
    this.isCopy.push(false);
    const inputsAt = values.length;
    this.inputsAt.push(inputsAt);
    for (let i = info.resultCount; i < operands.length; i++) {
      const tie = tied?.get(i);
      const register = operands[tie ? tie[0] : i] as number;
      const shape = this.shapeOf(register);
      if (shape !== undefined) this.refer(i, register, tie ? tie[1] : this.runFor(register), shape.width);
    }
    this.resultsAt.push(values.length);
    for (let i = 0; i < info.resultCount; i++) {
      const register = operands[i] as number;
      const shape = this.shapeOf(register);
      if (shape === undefined) continue;
      if (tied)
        for (const [at, [to]] of tied) if (to === i) this.ties.set(values.length, this.operandAt.indexOf(at, inputsAt));
      this.refer(i, register, this.define(register, shape.width), shape.width);
    }
  }

  /** The instruction overwrites a copy, which costs nothing if the original dies here. */
  private copyForTie(source: Operand, shape: Shape): number {
    const { width } = shape;
    const run = this.newRun(width);
    const to = this.runs.slice(run);
    const from = to.map((_, i) => this.unitOf(source, i, width === 1));
    this.addCopies(undefined, from, to);
    if (width > 1) this.bind(to, shape);
    return run;
  }

  private formTuple(register: number, shape: Shape): void {
    const { runs, tupleOf } = this;
    const run = this.runFor(register);
    if (this.isTuple(run, shape)) return;
    const values: number[] = [];
    const from: number[] = [];
    const to: number[] = [];
    for (let i = 0; i < shape.width; i++) {
      let value = runs[run + i];
      if (tupleOf[value] !== undefined || values.includes(value)) {
        from.push(value);
        value = this.newValue();
        to.push(value);
      }
      values.push(value);
    }
    this.bind(values, shape);
    if (to.length === 0) return;
    this.addCopies(undefined, from, to);
    if (run < this.firstRunOfBlock) this.borrowed.push(run, register);
    this.runOf[register] = runs.length;
    runs.push(...values);
  }

  /** A whole tuple, or a part such that any two parts are nested or apart. */
  private isTuple(run: number, { width, alignment }: Shape): boolean {
    const { runs } = this;
    const tuple = this.tupleOf[runs[run]];
    const index = this.indexInTuple[runs[run]];
    if (tuple === undefined || index + width > tuple.width) return false;
    if (width < tuple.width && (index % width !== 0 || (width & (width - 1)) !== 0)) return false;
    for (let i = 1; i < width; i++) if (tuple.values[index + i] !== runs[run + i]) return false;
    return tuple.alignment % alignment === 0 && index % alignment === 0;
  }

  private bind(values: readonly number[], { width, alignment }: Shape): void {
    const tuple = { width, alignment, values };
    for (let i = 0; i < width; i++) {
      this.tupleOf[values[i]] = tuple;
      this.indexInTuple[values[i]] = i;
    }
  }

  private addCopies(instruction: MachineInstr | undefined, from: readonly number[], to: readonly number[]): void {
    this.instructions.push(instruction);
    this.isCopy.push(true);
    this.inputsAt.push(this.values.length);
    for (const value of from) this.addReference(value, NONE, this.bank.unitClass);
    this.resultsAt.push(this.values.length);
    for (const value of to) this.addReference(value, NONE, this.bank.unitClass);
  }

  private refer(operand: number, register: number, run: number, width: number): void {
    this.addReference(this.runs[run], operand, this.fn.classOf[register]);
    for (let i = 1; i < width; i++) this.addReference(this.runs[run + i], NONE, NONE);
  }

  private addReference(value: number, operand: number, registerClass: number): void {
    this.values.push(value);
    this.operandAt.push(operand);
    this.classAt.push(registerClass);
  }

  private unitOf(operand: Operand | undefined, offset: number, isWhole: boolean): number {
    if (operand === undefined || (operand as Node).op === Op.Undef) return ~0;
    if (this.shapeOf(operand)) return this.runs[this.runFor(operand as number) + offset];
    return ~(this.foreign.push({ operand, offset, isWhole }) - 1);
  }

  private widthOf(part: Operand): number {
    const { registerClasses, classOf } = this.fn;
    if (typeof part === "string") return 1;
    const bits = typeof part === "number" ? registerClasses[classOf[part]].bits : (part as Node).type.bits;
    return this.shapeOf(part)?.width ?? (Math.ceil(bits / registerClasses[this.bank.unitClass].bits) || 1);
  }

  private runFor(register: number): number {
    const run = this.runOf[register];
    if (run === 0) throw new Error(`register %${register} is read before anything sets it`);
    return run;
  }

  /** A variable keeps the values that it was first given. */
  private define(register: number, width: number): number {
    this.runOf[register] ||= this.newRun(width);
    return this.runOf[register];
  }

  private newRun(width: number): number {
    for (let i = 0; i < width; i++) this.runs.push(this.newValue());
    return this.runs.length - width;
  }

  private newValue(): number {
    this.indexInTuple.push(0);
    return this.tupleOf.push(undefined) - 1;
  }
}
