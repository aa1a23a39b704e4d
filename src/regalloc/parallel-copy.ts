// Turns moves that happen at once into instructions, one unit at a time. No unit need be free.

import { sameValue } from "../../ir/core/constants.js";
import { isNode } from "../../ir/core/module.js";
import { intTable } from "../../ir/support/tables.js";
import type { InstrInfo } from "../machine/info.js";
import type { MachineFunction, Origin } from "../machine/machine.js";
import { type Instr, integer, type Operand, type Register } from "../machine/operand.js";
import { COPY, EXTRACT, RELOAD, SPILL, SWAP } from "../machine/pseudos.js";
import type { Bank } from "./bank.js";
import type { Foreign } from "./references.js";

/** A location is a unit, or past the units a slot, or for a source the complement of an index into `foreign`. */
export interface Move {
  readonly to: number;
  from: number;
}

export class Copier {
  /** How many slots there are, with those that it has taken for itself. */
  slots: number;
  private out: Instr[] = [];
  private origin: Origin | undefined = undefined;
  /** By class and unit. */
  private readonly placed: (Int32Array | undefined)[];
  /** By unit, and all zero between copies: how many waiting moves read it. */
  private readonly readers: Int32Array;

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
    private readonly foreign: readonly Foreign[],
    private readonly firstSpareSlot: number,
  ) {
    this.slots = firstSpareSlot;
    this.readers = intTable(bank.size);
    this.placed = new Array(bank.shapes.length);
  }

  /** The one register that stands for this place. */
  register(registerClass: number, unit: number): Register {
    let registers = this.placed[registerClass];
    if (registers === undefined) {
      registers = intTable(this.bank.size, -1);
      this.placed[registerClass] = registers;
    }
    if (registers[unit] < 0) registers[unit] = this.fn.newRegister(registerClass, unit);
    return registers[unit] as Register;
  }

  append(out: Instr[], moves: readonly Move[], origin?: Origin): void {
    this.out = out;
    this.origin = origin;
    if (moves.length !== 1) this.moveAll(moves);
    else if (moves[0].to < this.bank.size) this.load(moves[0].to, moves[0].from);
    else if (this.isUnit(moves[0].from)) this.store(moves[0].to, moves[0].from);
    else this.moveAll(moves);
  }

  private moveAll(moves: readonly Move[]): void {
    const { size } = this.bank;
    if (moves.some(({ to }) => to >= size)) this.fillSlots(moves);
    this.permute(moves.filter(({ to, from }) => to < size && this.isUnit(from)));
    for (const { to, from } of moves) if (to < size && !this.isUnit(from)) this.load(to, from);
  }

  private isUnit(location: number): boolean {
    return location >= 0 && location < this.bank.size;
  }

  private permute(moves: Move[]): void {
    const { readers } = this;
    for (const { from } of moves) readers[from]++;
    let waiting = moves;
    while (waiting.length > 0) {
      const count = waiting.length;
      waiting = waiting.filter(({ to, from }) => {
        if (readers[to] > 0) return true;
        this.load(to, from);
        readers[from]--;
        return false;
      });
      if (waiting.length === count) break;
    }
    // Only cycles are left, in which each unit has just one reader.
    for (const move of waiting) {
      const { to, from } = move;
      readers[to] = 0;
      if (to === from) continue;
      this.emit(SWAP, [this.unit(to), this.unit(from)]);
      move.from = to;
      for (const other of waiting) if (other !== move && other.from === to) other.from = from;
    }
  }

  /** What doesn't come from a unit goes through a borrowed one. Slots that are both read and written are saved first. */
  private fillSlots(moves: readonly Move[]): void {
    const { size, reserved } = this.bank;
    const stores = moves.filter(({ to }) => to >= size);
    const written = new Set(stores.map(({ to }) => to));
    const endangered = moves.filter(({ from }) => written.has(from));
    const indirect = stores.filter(({ from }) => !this.isUnit(from));
    if (endangered.length + indirect.length > 0) {
      let borrowed = 0;
      while (reserved?.includes(borrowed)) borrowed++;
      const parked = size + this.firstSpareSlot;
      this.slots = Math.max(this.slots, this.firstSpareSlot + 1 + endangered.length);
      this.store(parked, borrowed);
      endangered.forEach((move, index) => {
        this.load(borrowed, move.from);
        move.from = parked + 1 + index;
        this.store(move.from, borrowed);
      });
      for (const [index, { to, from }] of indirect.entries()) {
        if (index === 0 || !this.isSame(from, indirect[index - 1].from)) this.load(borrowed, from);
        this.store(to, borrowed);
      }
      this.load(borrowed, parked);
    }
    for (const { to, from } of stores) if (this.isUnit(from)) this.store(to, from);
  }

  /** One constant has a location for each of its uses. */
  private isSame(one: number, other: number): boolean {
    const [a, b] = [one, other].map((location) => (location < 0 ? this.foreign[~location] : undefined));
    if (!a || !b) return one === other;
    const [first, second] = [this.fn.referent(a.operand), this.fn.referent(b.operand)];
    return a.offset === b.offset && (isNode(first) && isNode(second) ? sameValue(first, second) : first === second);
  }

  private load(unit: number, from: number): void {
    const to = this.unit(unit);
    const outside = from < 0 ? this.foreign[~from] : undefined;
    if (from >= this.bank.size) this.emit(RELOAD, [to, integer(from - this.bank.size)]);
    else if (from >= 0) this.emit(COPY, [to, this.unit(from)]);
    else if (outside?.isWhole) this.emit(COPY, [to, outside.operand]);
    else if (outside) this.emit(EXTRACT, [to, outside.operand, integer(outside.offset)]);
  }

  private store(to: number, unit: number): void {
    this.emit(SPILL, [this.unit(unit), integer(to - this.bank.size)]);
  }

  private unit(unit: number): Register {
    return this.register(this.bank.unitClass, unit);
  }

  private emit(info: InstrInfo, operands: Operand[]): void {
    this.out.push(this.fn.make(info, operands, this.origin));
  }
}
