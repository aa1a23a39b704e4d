// How many registers a kernel needs at each point, before allocation. As in the allocator, a wide register is a run of
// values, and copying, building or splitting one only gives them new names. A value is taken to live from where it is
// set to its last use, as the blocks are ordered, or to the end of a loop that uses it.

import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { intTable } from "../../../ir/support/tables.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import { type Instr, isRegister, isText, type Operand, type Register } from "../../../src/machine/operand.js";
import { COPY, EXTRACT, REG_SEQUENCE } from "../../../src/machine/pseudos.js";
import { IntList } from "../../../src/machine/storage.js";
import { dwordsOf, isVectorClass } from "../classes.js";
import type { Flow } from "../flow/shape.js";

export const SCALAR = 0;
export const VECTOR = 1;
export const NONE = -1;

/** A block has a position for its phis, one for each instruction of its body, and one for its exits and edges. */
export class Pressure {
  /** By block, and one more. */
  readonly blockStart: Int32Array;
  /** By position, and one more: where its values start in `reads`, and the first value that it sets. */
  readonly readsAt: Int32Array;
  readonly setsAt: Int32Array;
  readonly reads = new IntList();
  /** By value: its bank, where it is set, and where it dies. */
  readonly bank = new IntList();
  readonly start = new IntList();
  readonly end = new IntList();
  /** By register: the position that sets it. */
  readonly setAt: Int32Array;
  /** By twice a position, plus a bank: how many more values live after it than before. */
  readonly change: Int32Array;
  /** Likewise, how many live after it. */
  readonly level: Int32Array;
  /** By twice a block, plus a bank: the most that live at once. */
  readonly peak: Int32Array;
  /** A register's values are in `runs`, from `runOf[register]` on. No run starts at 0. */
  private readonly runs = new IntList();
  private readonly runOf: Int32Array;
  /** By a loop's header: its last position. */
  private readonly loopEnd: Int32Array;
  private block = 0;
  private position = 0;

  constructor(
    private readonly fn: MachineFunction,
    private readonly flow: Flow,
  ) {
    const { blocks } = fn;
    this.blockStart = intTable(blocks.length + 1);
    this.loopEnd = intTable(blocks.length);
    const { blockStart, loopEnd } = this;
    for (const { id, body, succs } of blocks) {
      blockStart[id + 1] = blockStart[id] + body.length + 2;
      for (const succ of succs) if (succ.id <= id) loopEnd[succ.id] = blockStart[id + 1] - 1;
    }
    const positions = blockStart[blocks.length];
    this.readsAt = intTable(positions + 1);
    this.setsAt = intTable(positions + 1);
    this.change = intTable(2 * positions);
    this.level = intTable(2 * positions);
    this.peak = intTable(2 * blocks.length);
    this.setAt = intTable(fn.registerCount);
    this.runOf = intTable(fn.registerCount);
    this.runs.push(NONE);
    this.number();
    this.count();
  }

  /** Nothing may read it afterwards. */
  release(): void {
    for (const list of [this.runs, this.end, this.start, this.bank, this.reads]) list.release();
  }

  valueIn(register: Register, unit: number): number {
    return this.runs.items[this.runOf[register] + unit];
  }

  widthOf(register: Register): number {
    return dwordsOf(this.fn.classOf(register));
  }

  /** The most values of a bank that live at once. */
  most(bank: number): number {
    let most = 0;
    for (let block = 0; block < this.fn.blocks.length; block++) most = Math.max(most, this.peak[2 * block + bank]);
    return most;
  }

  private number(): void {
    const { fn } = this;
    for (const { register } of fn.inputs) this.define(register);
    for (const { id, phis, body, exits } of fn.blocks) {
      this.block = id;
      for (const { result } of phis) this.define(result);
      for (let i = 0; i < body.length; i++) {
        this.advance();
        this.add(body[i]);
      }
      this.advance();
      for (let i = 0; i < exits.length; i++) this.add(exits[i]);
      this.advance();
    }
    // What a phi takes is read at the end of a predecessor.
    for (const { phis, preds } of fn.blocks) {
      for (let i = 0; phis.length > 0 && i < preds.length; i++) {
        this.block = preds[i].id;
        this.position = this.blockStart[this.block + 1] - 1;
        for (const { args } of phis) this.read(args[i]);
      }
    }
  }

  private count(): void {
    const { change, blockStart, level, peak } = this;
    const [bank, start, end] = [this.bank.items, this.start.items, this.end.items];
    for (let value = 0; value < this.bank.length; value++) {
      change[2 * start[value] + bank[value]]++;
      change[2 * end[value] + bank[value]]--;
    }
    for (let which = SCALAR; which <= VECTOR; which++) {
      for (let block = 0, live = 0; block + 1 < blockStart.length; block++) {
        let most = 0;
        for (let at = blockStart[block]; at < blockStart[block + 1]; at++) {
          live += change[2 * at + which];
          level[2 * at + which] = live;
          if (live > most) most = live;
        }
        peak[2 * block + which] = most;
      }
    }
  }

  private advance(): void {
    this.position++;
    this.readsAt[this.position] = this.reads.length;
    this.setsAt[this.position] = this.bank.length;
  }

  private add(instr: Instr): void {
    const { fn } = this;
    const info = fn.info(instr);
    const count = fn.operandCount(instr);
    if (info === COPY || info === EXTRACT || info === REG_SEQUENCE) {
      const result = fn.operand(instr, 0) as Register;
      this.runOf[result] = this.runs.length;
      this.setAt[result] = this.position;
      if (info === REG_SEQUENCE) {
        for (let i = 1; i < count; i++)
          this.rename(result, fn.operand(instr, i), 0, this.wordsIn(fn.operand(instr, i)));
      } else {
        const offset = info === EXTRACT ? fn.imm(fn.operand(instr, 2)) : 0;
        this.rename(result, fn.operand(instr, 1), offset, this.widthOf(result));
      }
      return;
    }
    for (let i = info.resultCount; i < count; i++) this.read(fn.operand(instr, i));
    for (let i = 0; i < info.resultCount; i++) {
      const result = fn.operand(instr, i);
      if (isRegister(result)) this.define(result);
    }
  }

  private wordsIn(part: Operand): number {
    if (isRegister(part)) return this.widthOf(part);
    return isText(part) ? 1 : Math.ceil(this.fn.node(part).type.bits / 32) || 1;
  }

  /** Only what comes from outside the result's bank is a new value. */
  private rename(result: Register, source: Operand, offset: number, words: number): void {
    const bank = this.bankOf(result);
    for (let i = 0; i < words; i++) {
      const value = isRegister(source) ? this.valueIn(source, offset + i) : NONE;
      const isKept = value !== NONE && this.bank.items[value] === bank;
      if (!isKept && value !== NONE) this.use(value);
      this.runs.push(isKept ? value : this.newValue(bank));
    }
  }

  private read(operand: Operand): void {
    if (!isRegister(operand)) return;
    for (let i = this.widthOf(operand) - 1; i >= 0; i--) this.use(this.valueIn(operand, i));
  }

  private use(value: number): void {
    const { blockStart, block } = this;
    const start = this.start.items[value];
    let last = this.position;
    if (start < blockStart[block]) {
      const { loopOf, outer } = this.flow;
      for (let loop = loopOf[block]; loop !== NO_LOOP && start < blockStart[loop]; loop = outer[loop])
        last = this.loopEnd[loop];
    }
    if (last > this.end.items[value]) this.end.items[value] = last;
    this.reads.push(value);
  }

  private define(register: Register): void {
    const bank = this.bankOf(register);
    this.runOf[register] = this.runs.length;
    this.setAt[register] = this.position;
    for (let i = this.widthOf(register); i > 0; i--) this.runs.push(this.newValue(bank));
  }

  private newValue(bank: number): number {
    this.start.push(this.position);
    this.end.push(this.position);
    return this.bank.push(bank);
  }

  private bankOf(register: Register): number {
    return isVectorClass(this.fn.classOf(register)) ? VECTOR : SCALAR;
  }
}
