// Turns moves that happen at once into instructions, one unit at a time. No unit need be free.

import { constant } from "../../ir/constants.js";
import { i32 } from "../../ir/types.js";
import { type MachineFunction, MachineInstr, type Operand, type Origin } from "../machine/machine.js";
import { COPY, EXTRACT, RELOAD, SPILL, SWAP } from "../machine/pseudos.js";
import type { Instruction } from "../rules/rule.js";
import type { Bank } from "./bank.js";
import type { Foreign } from "./listing.js";

/** A location is a unit, or past the units a slot, or for a source the complement of an index into `foreign`. */
export interface Move {
  readonly to: number;
  from: number;
}

export class Copier {
  /** How many slots there are, with those that it has taken for itself. */
  slots: number;
  private out: MachineInstr[] = [];
  private origin: Origin | undefined = undefined;
  /** By class and unit. */
  private readonly placed: (number[] | undefined)[] = [];
  /** By unit, and all zero between copies: how many waiting moves read it. */
  private readonly readers: number[];

  constructor(
    private readonly fn: MachineFunction,
    private readonly bank: Bank,
    private readonly foreign: readonly Foreign[],
    private readonly firstSpareSlot: number,
  ) {
    this.slots = firstSpareSlot;
    this.readers = new Array<number>(bank.size).fill(0);
  }

  /** The one register that stands for this place. */
  register(registerClass: number, unit: number): number {
    let registers = this.placed[registerClass];
    if (registers === undefined) {
      registers = new Array<number>(this.bank.size).fill(-1);
      this.placed[registerClass] = registers;
    }
    if (registers[unit] < 0) registers[unit] = this.fn.placedRegister(registerClass, unit);
    return registers[unit];
  }

  append(out: MachineInstr[], moves: readonly Move[], origin?: Origin): void {
    const { size } = this.bank;
    this.out = out;
    this.origin = origin;
    if (moves.length === 1 && moves[0].to < size) {
      this.load(moves[0].to, moves[0].from);
      return;
    }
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
      for (const { to, from } of indirect) {
        this.load(borrowed, from);
        this.store(to, borrowed);
      }
      this.load(borrowed, parked);
    }
    for (const { to, from } of stores) if (this.isUnit(from)) this.store(to, from);
  }

  private load(unit: number, from: number): void {
    const to = this.unit(unit);
    const outside = from < 0 ? this.foreign[~from] : undefined;
    if (from >= this.bank.size) this.emit(RELOAD, [to, constant(i32, from - this.bank.size)]);
    else if (from >= 0) this.emit(COPY, [to, this.unit(from)]);
    else if (outside?.isWhole) this.emit(COPY, [to, outside.operand]);
    else if (outside) this.emit(EXTRACT, [to, outside.operand, constant(i32, outside.offset)]);
  }

  private store(to: number, unit: number): void {
    this.emit(SPILL, [this.unit(unit), constant(i32, to - this.bank.size)]);
  }

  private unit(unit: number): number {
    return this.register(this.bank.unitClass, unit);
  }

  private emit(info: Instruction, operands: Operand[]): void {
    this.out.push(new MachineInstr(info, operands, this.origin));
  }
}
