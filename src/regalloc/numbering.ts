// Numbers the values of one bank, and finds where each is read and written. references.ts says what comes of it.

import { Op } from "../../ir/core/ops.js";
import { EMPTY, tabulate, withItem } from "../../ir/support/lists.js";
import { byteTable, intTable } from "../../ir/support/tables.js";
import { CALL } from "../calls/instructions.js";
import type { InstrInfo } from "../machine/info.js";
import { type MachineBlock, type MachineFunction, UNSET } from "../machine/machine.js";
import { type Instr, isNode, isRegister, isText, type Operand, type Register } from "../machine/operand.js";
import { COPY, EXTRACT, REG_SEQUENCE, UNDEFINED } from "../machine/pseudos.js";
import { IntList } from "../machine/storage.js";
import type { Bank, Shape } from "./bank.js";
import {
  CONTINUED,
  detailOf,
  type Edge,
  type Foreign,
  NONE,
  operandOf,
  type References,
  Section,
  StepKind,
  TIED,
  type Tuple,
  widthOf,
} from "./references.js";

/** An input that must share a result's register, and the run of the copy that stands for it. */
interface Tie {
  readonly input: number;
  readonly result: number;
  readonly run: number;
}

const NO_TIES: Tie[] = EMPTY;

export class Numbering {
  private readonly sections: Section[] = [];
  private edgeCount = 0;
  private readonly instructions = new IntList();
  private readonly kinds = new IntList();
  private readonly bystanders = new IntList();
  private readonly bystandersAt = new IntList();
  private readonly inputsAt = new IntList();
  private readonly resultsAt = new IntList();
  private readonly values = new IntList();
  private readonly details = new IntList();
  private readonly indexInTuple = new IntList();
  /** A register's values are in `runs`, from `runOf[register]` on. No run starts at 0. */
  private readonly runs = new IntList();
  /** The copy that is being gathered: a source, its result, and so on. */
  private readonly copies = new IntList();

  private readonly ties = new Map<number, number>();
  private readonly pins = new Map<number, number>();
  private readonly calls: number[] = [];
  private readonly constants = new Map<number, number>();
  private readonly foreign: Foreign[] = [undefined];
  private readonly tupleOf: (Tuple | undefined)[] = [];
  private readonly runOf: Int32Array;
  /** By register; 0 unless it is to be placed. */
  private readonly widths: Uint8Array;
  /** Registers and their old runs. The copies that one block makes of them are no use to the next. */
  private readonly borrowed: number[] = [];
  private firstRunOfBlock = 0;

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
  ) {
    this.runs.push(NONE);
    this.runOf = intTable(fn.registerCount);
    this.widths = byteTable(fn.registerCount);
    const byClass = byteTable(bank.shapes.length);
    for (let i = 0; i < byClass.length; i++) byClass[i] = bank.shapes[i]?.width ?? 0;
    for (let register = 0 as Register; register < fn.registerCount; register++) {
      const registerClass = fn.classOf(register);
      if (registerClass !== UNSET && fn.placeOf(register) === UNSET) this.widths[register] = byClass[registerClass];
    }
  }

  run(): References {
    const { fn, sections, ties, foreign, tupleOf } = this;
    const inputs: References["inputs"][number][] = [];
    for (const { register, place } of fn.inputs) {
      for (let i = 0; i < this.widths[register]; i++)
        inputs.push({ value: this.define(register, i), place: place + i });
    }
    for (const block of fn.blocks) this.addBlock(block);
    this.inputsAt.push(this.values.length);
    for (const block of fn.blocks) {
      this.addEdges(block);
      for (let n = 0; n < block.phis.length; n++) this.keepTogether(block.phis[n].result);
    }
    return {
      sections,
      edgeCount: this.edgeCount,
      stepCount: this.kinds.length,
      referenceCount: this.values.length,
      valueCount: tupleOf.length,
      instructions: this.instructions.items,
      kinds: this.kinds.items,
      bystanders: this.bystanders.items,
      bystandersAt: this.bystandersAt.items,
      inputsAt: this.inputsAt.items,
      resultsAt: this.resultsAt.items,
      values: this.values.items,
      details: this.details.items,
      ties,
      pins: this.pins,
      calls: this.calls,
      foreign,
      constants: this.constants,
      tupleOf,
      indexInTuple: this.indexInTuple.items,
      inputs,
    };
  }

  /** Nothing may read the references afterwards. */
  release(): void {
    const { copies, runs, indexInTuple, details, values, resultsAt, inputsAt } = this;
    for (const list of [copies, runs, indexInTuple, details, values, resultsAt, inputsAt]) list.release();
    for (const list of [this.bystandersAt, this.bystanders, this.kinds, this.instructions]) list.release();
  }

  /** 0 unless it is a register that is to be placed. */
  private ownWidth(operand: Operand): number {
    return isRegister(operand) ? this.widths[operand] : 0;
  }

  private shapeOf(register: Register): Shape {
    return this.bank.shapes[this.fn.classOf(register)] as Shape;
  }

  private addBlock({ phis, body, exits }: MachineBlock): void {
    const { kinds, borrowed } = this;
    const section = new Section();
    this.sections.push(section);
    this.firstRunOfBlock = this.runs.length;
    section.start = kinds.length;
    this.addCopies(NONE);
    for (let n = 0; n < phis.length; n++) {
      const { result } = phis[n];
      for (let i = 0; i < this.widths[result]; i++) section.phis = withItem(section.phis, this.define(result, i));
    }
    for (let i = 0; i < body.length; i++) {
      if (this.isBystander(body[i])) this.bystanders.push(body[i]);
      else this.add(body[i]);
    }
    section.bystanders = this.bystanders.length;
    section.exits = kinds.length;
    for (let i = 0; i < exits.length; i++) this.add(exits[i]);
    section.end = kinds.length;
    while (borrowed.length > 0) this.runOf[borrowed.pop() as number] = borrowed.pop() as number;
  }

  private addEdges({ id, phis, preds }: MachineBlock): void {
    const section = this.sections[id];
    for (let index = 0; index < preds.length; index++) {
      let units: number[] = EMPTY;
      for (let n = 0; n < phis.length; n++) {
        const width = this.widths[phis[n].result];
        for (let i = 0; i < width; i++) units = withItem(units, this.unitOf(phis[n].args[index], i, width === 1));
      }
      const edge: Edge = { id: this.edgeCount++, from: preds[index].id, to: id, args: units };
      const before = this.sections[edge.from];
      section.incoming = withItem(section.incoming, edge);
      before.outgoing = withItem(before.outgoing, edge);
    }
  }

  private isBystander(instr: Instr): boolean {
    const { fn } = this;
    for (let i = 0, count = fn.operandCount(instr); i < count; i++)
      if (this.ownWidth(fn.operand(instr, i)) > 0) return false;
    return !fn.info(instr).pins;
  }

  private add(instr: Instr): void {
    const info = this.fn.info(instr);
    const renames = info === COPY || info === EXTRACT || info === REG_SEQUENCE || info === UNDEFINED;
    if (renames && this.ownWidth(this.fn.operand(instr, 0)) > 0) this.addRenaming(instr, info);
    else if (info.pins) this.addPinned(instr, info);
    else this.addPlain(instr, info, info.hasTies ? this.copyTied(instr, info) : NO_TIES);
  }

  private addPinned(instr: Instr, { id, resultCount, pins }: InstrInfo): void {
    const { fn } = this;
    if (id === CALL.id) this.calls.push(this.kinds.length);
    this.addStep(instr, id === CALL.id ? StepKind.Call : StepKind.Pinned);
    const pin = (index: number) => {
      const register = fn.operand(instr, index) as Register;
      const place = pins?.[index];
      if (!place || this.ownWidth(register) === 0) return;
      if (index < resultCount) this.define(register, 0);
      for (let i = 0; i < place.width; i++) this.pins.set(this.values.length + i, place.unit + i);
      this.refer(index, register, this.runFor(register));
    };
    for (let i = resultCount; i < fn.operandCount(instr); i++) pin(i);
    this.resultsAt.push(this.values.length);
    for (let i = 0; i < resultCount; i++) pin(i);
  }

  /** Only what comes from outside the bank, or from or to a variable, needs a copy. */
  private addRenaming(instr: Instr, info: InstrInfo): void {
    const { fn } = this;
    const result = fn.operand(instr, 0) as Register;
    const width = this.widths[result];
    if (fn.isVariable(result)) this.define(result, 0);
    else this.runOf[result] = this.runs.length;
    if (info === REG_SEQUENCE) {
      for (let index = 1, unit = 0; index < fn.operandCount(instr); index++) {
        const part = fn.operand(instr, index);
        const units = this.unitsIn(part);
        for (let i = 0; i < units; i++) this.rename(result, unit++, part, this.unitOf(part, i, units === 1));
      }
    } else if (info === UNDEFINED) {
      for (let i = 0; i < width; i++) this.rename(result, i, result, ~0);
    } else {
      const source = fn.operand(instr, 1);
      const offset = info === EXTRACT ? fn.imm(fn.operand(instr, 2)) : 0;
      const isWhole = info === COPY && width === 1;
      for (let i = 0; i < width; i++) this.rename(result, i, source, this.unitOf(source, offset + i, isWhole));
    }
    if (this.copies.length > 0 || fn.origin(instr)) this.addCopies(instr);
  }

  /** Gives the result's next unit a value of the source's. */
  private rename(result: Register, unit: number, source: Operand, value: number): void {
    const { fn, runs } = this;
    if (fn.isVariable(result)) this.copy(value, this.valueIn(result, unit));
    else if (value >= 0 && !fn.isVariable(source as Register)) runs.push(value);
    else {
      const copy = this.copy(value, this.newValue());
      runs.push(copy);
      if (isNode(source) && value < ~0) this.constants.set(copy, value);
    }
  }

  private addPlain(instr: Instr, { resultCount, earlyClobber }: InstrInfo, tied: readonly Tie[]): void {
    const { fn, values, details } = this;
    const count = fn.operandCount(instr);
    let inputsAt = values.length;
    for (let i = resultCount; i < count; i++) {
      const tie = tied.length > 0 ? this.tieFor(instr, tied, i) : undefined;
      const register = fn.operand(instr, tie ? tie.result : i) as Register;
      const width = this.ownWidth(register);
      if (width === 0) continue;
      if (width > 1 && !tie && this.formTuple(register)) {
        // Its copies are a step of their own, which must come first.
        values.length = details.length = inputsAt;
        this.addCopies(NONE);
        inputsAt = values.length;
        i = resultCount - 1;
      } else this.refer(i, register, tie ? tie.run : this.runFor(register));
    }
    this.addStep(instr, earlyClobber ? StepKind.EarlyClobber : StepKind.Plain, inputsAt);
    this.resultsAt.push(values.length);
    for (let i = 0; i < resultCount; i++) {
      const register = fn.operand(instr, i) as Register;
      if (this.ownWidth(register) === 0) continue;
      const at = values.length;
      this.define(register, 0);
      this.refer(i, register, this.runOf[register]);
      for (let n = 0; n < tied.length; n++) if (tied[n].result === i) this.tie(at, tied[n].input, inputsAt);
    }
  }

  /** The instruction overwrites a copy of each tied input, which costs nothing if the original dies here. */
  private copyTied(instr: Instr, { operands, resultCount }: InstrInfo): readonly Tie[] {
    const { fn, runs } = this;
    let tied: Tie[] = NO_TIES;
    for (let i = resultCount, at = i; i < operands.length; at += operands[i++].width) {
      const { tiedTo } = operands[i];
      const width = tiedTo === undefined ? 0 : this.ownWidth(fn.operand(instr, tiedTo));
      if (tiedTo === undefined || width === 0) continue;
      tied = withItem(tied, { input: at, result: tiedTo, run: runs.length });
      let to: number[] = EMPTY;
      for (let unit = 0; unit < width; unit++) {
        to = withItem(to, this.copy(this.unitOf(fn.operand(instr, at), unit, width === 1), this.newValue()));
        runs.push(to[unit]);
      }
      this.addCopies(NONE);
      if (width > 1) this.bind(to, this.shapeOf(fn.operand(instr, tiedTo) as Register));
    }
    return tied;
  }

  /** An input that names a tied one's register reads the copy too, or the original would have to outlive it. */
  private tieFor(instr: Instr, ties: readonly Tie[], operand: number): Tie | undefined {
    const { fn } = this;
    for (const tie of ties) if (tie.input === operand) return tie;
    const register = fn.operand(instr, operand) as Register;
    if (fn.info(instr).earlyClobber || this.ownWidth(register) === 0) return undefined;
    for (const tie of ties) {
      const result = fn.operand(instr, tie.result) as Register;
      if (fn.operand(instr, tie.input) === register && fn.classOf(result) === fn.classOf(register)) return tie;
    }
    return undefined;
  }

  /** Ties a result's reference to that of an operand, which is looked for from `first` on. */
  private tie(result: number, operand: number, first: number): void {
    const { items } = this.details;
    let at = first;
    while (widthOf(items[at]) === 0 || operandOf(items[at]) !== operand) at++;
    this.ties.set(result, at);
    items[result] |= TIED;
  }

  /** Says whether it has gathered any copies for that. */
  private formTuple(register: Register): boolean {
    const { runs, tupleOf } = this;
    const shape = this.shapeOf(register);
    const run = this.runFor(register);
    if (this.isTuple(run, shape)) return false;
    let values: number[] = EMPTY;
    for (let i = 0; i < shape.width; i++) {
      const value = runs.items[run + i];
      const isTaken = tupleOf[value] !== undefined || values.includes(value);
      values = withItem(values, isTaken ? this.copy(value, this.newValue()) : value);
    }
    this.bind(values, shape);
    if (this.copies.length === 0) return false;
    if (run < this.firstRunOfBlock) this.borrowed.push(run, register);
    this.runOf[register] = runs.length;
    for (let i = 0; i < values.length; i++) runs.push(values[i]);
    return true;
  }

  /** A wide phi that only other phis and copies read is best placed as the values that come to it and from it are. */
  private keepTogether(register: Register): void {
    const width = this.widths[register];
    if (width < 2) return;
    const values = tabulate(width, (unit) => this.valueIn(register, unit));
    if (values.every((value) => this.tupleOf[value] === undefined)) this.bind(values, this.shapeOf(register));
  }

  /** A whole tuple, or a part such that any two parts are nested or apart. */
  private isTuple(run: number, { width, alignment }: Shape): boolean {
    const runs = this.runs.items;
    const tuple = this.tupleOf[runs[run]];
    const index = this.indexInTuple.items[runs[run]];
    if (tuple === undefined || index + width > tuple.width) return false;
    if (width < tuple.width && (index % width !== 0 || (width & (width - 1)) !== 0)) return false;
    for (let i = 1; i < width; i++) if (tuple.values[index + i] !== runs[run + i]) return false;
    return tuple.alignment % alignment === 0 && index % alignment === 0;
  }

  private bind(values: readonly number[], { width, alignment }: Shape): void {
    const tuple = { width, alignment, values };
    for (let i = 0; i < width; i++) {
      this.tupleOf[values[i]] = tuple;
      this.indexInTuple.items[values[i]] = i;
    }
  }

  /** Adds to the copy that is being gathered, and gives `to`. */
  private copy(from: number, to: number): number {
    this.copies.push(from);
    this.copies.push(to);
    return to;
  }

  /** Makes a step of what has been gathered. */
  private addCopies(instr: number): void {
    const { items, length } = this.copies;
    const detail = detailOf(0, this.bank.unitClass, 1);
    this.addStep(instr, StepKind.Copy);
    for (let i = 0; i < length; i += 2) this.addReference(items[i], detail);
    this.resultsAt.push(this.values.length);
    for (let i = 1; i < length; i += 2) this.addReference(items[i], detail);
    this.copies.length = 0;
  }

  private addStep(instr: number, kind: StepKind, inputsAt = this.values.length): void {
    this.instructions.push(instr);
    this.kinds.push(kind);
    this.bystandersAt.push(this.bystanders.length);
    this.inputsAt.push(inputsAt);
  }

  private refer(operand: number, register: Register, run: number): void {
    const width = this.widths[register];
    this.addReference(this.runs.items[run], detailOf(operand, this.fn.classOf(register), width));
    for (let i = 1; i < width; i++) this.addReference(this.runs.items[run + i], CONTINUED);
  }

  private addReference(value: number, detail: number): void {
    this.values.push(value);
    this.details.push(detail);
  }

  private unitOf(operand: Operand, offset: number, isWhole: boolean): number {
    if (this.ownWidth(operand) > 0) return this.valueIn(operand as Register, offset);
    if (isNode(operand) && this.fn.node(operand).op === Op.Undef) return ~0;
    return ~(this.foreign.push({ operand, offset, isWhole }) - 1);
  }

  private unitsIn(part: Operand): number {
    const { fn } = this;
    if (this.ownWidth(part) > 0) return this.ownWidth(part);
    if (isText(part)) return 1;
    const bits = isRegister(part) ? fn.registerClasses[fn.classOf(part)].bits : fn.node(part).type.bits;
    return Math.ceil(bits / fn.registerClasses[this.bank.unitClass].bits) || 1;
  }

  private valueIn(register: Register, unit: number): number {
    return this.runs.items[this.runFor(register) + unit];
  }

  private runFor(register: Register): number {
    const run = this.runOf[register];
    if (run === 0) throw new Error(`register %${register} is read before anything sets it`);
    return run;
  }

  /** Gives the value of one of its units. A variable keeps the values that it was first given. */
  private define(register: Register, unit: number): number {
    const { runs, runOf } = this;
    if (runOf[register] === 0) {
      runOf[register] = runs.length;
      for (let i = 0; i < this.widths[register]; i++) runs.push(this.newValue());
    }
    return runs.items[runOf[register] + unit];
  }

  private newValue(): number {
    this.tupleOf.push(undefined);
    return this.indexInTuple.push(0);
  }
}
