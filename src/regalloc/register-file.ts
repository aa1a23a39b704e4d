// What each unit holds at one point of the walk, and the ways to make room: moving, growing, and last of all spilling.
// A value that is spilled anywhere is stored where it is set, so to spill it is only to forget its place.

import { byteTable, intTable } from "../../ir/support/tables.js";
import { type Bank, type Shape, SLOW_STEPS } from "./bank.js";
import type { Liveness } from "./liveness.js";
import { NEVER, NextUses } from "./next-use.js";
import { NONE, type References } from "./references.js";

export const FREE = -1;
const RESERVED = -2;

/** What a choice of units costs, where a copy is 4. */
const COST = { copy: 4, claimed: 3, breakingTuple: 4, growth: 10, ampleGrowth: 1, waiting: 200 };
const IMPOSSIBLE = 1 << 28;
/** A value that is wanted within so many steps is better moved than spilled. */
const SOON = 32;

export class RegisterFile {
  /** The step that is being served. */
  now = 0;
  isInLoop = false;
  /** By unit. */
  readonly holder: Int32Array;
  /** By value; NONE if it is dead or only in memory. */
  readonly place: Int32Array;
  readonly spilled = new Set<number>();
  /** By value, the same. */
  readonly isSpilled: Uint8Array;
  private readonly isConstant: Uint8Array;
  /** The units from here up are kept out of use for as long as possible. */
  limit = 0;
  /** One more than the highest unit that has been used. */
  used = 0;
  /** By unit: a step at which some value would like to have it. */
  readonly claimedAt: Int32Array;
  /** These hold for the step whose number they have. A locked unit stays as it is; a dying one may take only a result. */
  readonly locked: Int32Array;
  readonly dying: Int32Array;
  /** By value: the step reads it, so it may move but not spill. */
  readonly needed: Int32Array;
  /** By value: a slow instruction has set it, and nothing has read it yet. */
  readonly inFlight: Uint8Array;
  /** By value: the step at which a loop's next turn takes it over, in memory. */
  readonly storedAt: Int32Array;
  /** Each value that has moved since `takeMoves`, with where it was. */
  private readonly moved = new Map<number, number>();
  /** No unit below it is free. */
  private firstFree = 0;
  private knownUses: NextUses | undefined = undefined;

  constructor(
    private readonly bank: Bank,
    private readonly references: References,
    private readonly liveness: Liveness,
  ) {
    const { size, reserved = [], granule = 1 } = bank;
    this.holder = intTable(size, FREE);
    this.claimedAt = intTable(size, NONE);
    this.locked = intTable(size, NONE);
    this.dying = intTable(size, NONE);
    for (const unit of reserved) this.holder[unit] = RESERVED;
    this.place = intTable(references.valueCount, NONE);
    this.isSpilled = byteTable(references.valueCount);
    this.isConstant = byteTable(references.valueCount);
    for (const value of references.constants.keys()) this.isConstant[value] = 1;
    this.needed = intTable(references.valueCount, NONE);
    this.inFlight = byteTable(references.valueCount);
    this.storedAt = intTable(references.valueCount);
    const pressure = liveness.pressure.reduce((most, count) => Math.max(most, count));
    this.limit = bank.frugal ? Math.min(size, Math.ceil((pressure + reserved.length) / granule) * granule) : size;
  }

  get nextUses(): NextUses {
    this.knownUses ??= new NextUses(this.references);
    return this.knownUses;
  }

  put(value: number, unit: number): void {
    this.holder[unit] = value;
    this.place[value] = unit;
    if (unit >= this.used) this.used = unit + 1;
    if (unit >= this.limit) this.limit = unit + 1;
  }

  release(value: number): void {
    const unit = this.place[value];
    if (unit === NONE) return;
    this.holder[unit] = FREE;
    this.place[value] = NONE;
    if (unit < this.firstFree) this.firstFree = unit;
  }

  clear(): void {
    const { holder } = this;
    for (let unit = 0; unit < this.used; unit++) if (holder[unit] >= 0) this.release(holder[unit]);
  }

  spill(value: number): void {
    this.spilled.add(value);
    this.isSpilled[value] = 1;
    this.release(value);
  }

  isFree(unit: number, forResult: boolean): boolean {
    const { now } = this;
    return this.holder[unit] === FREE && this.locked[unit] !== now && (forResult || this.dying[unit] !== now);
  }

  /** Another value would like the unit before this one is done with it. */
  isClaimed(unit: number, value: number): boolean {
    return this.claimedAt[unit] > this.now && this.claimedAt[unit] < this.liveness.end[value];
  }

  /** NONE if the value may wait in memory, and is the best one to do so. */
  findUnit(value: number, forResult: boolean, maySpill: boolean): number {
    let claimed = NONE;
    const { holder, limit } = this;
    while (this.firstFree < holder.length && holder[this.firstFree] !== FREE) this.firstFree++;
    for (let unit = this.firstFree; unit < holder.length && (unit < limit || claimed === NONE); unit++) {
      if (holder[unit] !== FREE || !this.isFree(unit, forResult)) continue;
      if (!this.isClaimed(unit, value)) return unit;
      if (claimed === NONE) claimed = unit;
    }
    return claimed !== NONE ? claimed : this.spillFurthest(maySpill ? value : NONE);
  }

  /** A free unit that outlives calls, beside the rest of the value's tuple if that may be; or NONE. */
  findPreserved(value: number, forResult: boolean): number {
    const { preserved, size } = this.bank;
    const fits = (unit: number) => unit < size && preserved?.[unit] === 1 && this.isFree(unit, forResult);
    const tuple = this.references.tupleOf[value];
    const index = this.references.indexInTuple[value];
    for (let base = 0; tuple && base < size; base += tuple.alignment) {
      if (fits(base + index) && tuple.values.every((mate, i) => fits(base + i) || this.place[mate] === base + i))
        return base + index;
    }
    for (let unit = 0; unit < size; unit++) if (fits(unit)) return unit;
    return NONE;
  }

  /** Moves a value out of the way of a call, or else spills it. A constant is sooner made again. */
  shelter(value: number): void {
    this.lift(value);
    const unit = this.isConstant[value] || this.isSpilled[value] ? NONE : this.findPreserved(value, false);
    if (unit === NONE) this.spill(value);
    else this.put(value, unit);
  }

  /** Brings a value in from memory. */
  reload(value: number, unit: number): void {
    this.lift(value);
    this.put(value, unit);
  }

  /** Makes the values at these references neighbours, wherever that costs least, and locks them there. */
  gather(values: ArrayLike<number>, at: number, shape: Shape): void {
    const { width } = shape;
    const base = this.findWindow(values, at, shape);
    for (let i = 0; i < width; i++) this.lift(values[at + i]);
    this.vacate(base, width);
    for (let i = 0; i < width; i++) this.put(values[at + i], base + i);
  }

  /** The first of the units where these values can be put at the least cost. */
  findWindow(values: ArrayLike<number>, at: number, { width, alignment }: Shape): number {
    const { holder, place, locked, now, limit } = this;
    let best = NONE;
    let least = IMPOSSIBLE;
    const ample = this.isInLoop ? Math.max(this.bank.ample ?? 0, limit) : limit;
    for (let base = 0; base + width <= this.bank.size && least > 0; base += alignment) {
      let cost = COST.growth * Math.max(0, base + width - ample) + COST.ampleGrowth * Math.max(0, base + width - limit);
      if (cost >= least) break;
      for (let i = 0; i < width && cost < least; i++) {
        const unit = base + i;
        const value = values[at + i];
        const other = holder[unit];
        if (other === RESERVED || locked[unit] === now) cost = IMPOSSIBLE;
        else if (other === value) continue;
        else if (other !== FREE) cost += this.costToEvict(other);
        if (place[value] !== NONE) cost += COST.copy;
        if (this.isClaimed(unit, value)) cost += COST.claimed;
      }
      if (cost >= least) continue;
      best = base;
      least = cost;
    }
    if (best === NONE) this.refuseInstruction();
    return best;
  }

  private refuseInstruction(): never {
    return this.liveness.refuse(`has an instruction whose operands don't fit in its ${this.bank.size} registers`);
  }

  private costToEvict(value: number): number {
    return COST.copy + (this.references.tupleOf[value] ? COST.breakingTuple : 0) + COST.waiting * this.inFlight[value];
  }

  /** Locks the units, and moves out what they hold. */
  vacate(base: number, width: number): void {
    for (let unit = base; unit < base + width; unit++) this.locked[unit] = this.now;
    for (let unit = base; unit < base + width; unit++) {
      const value = this.holder[unit];
      if (value === FREE) continue;
      this.lift(value);
      const to = this.findUnit(value, false, this.needed[value] !== this.now);
      if (to === NONE) this.spill(value);
      else this.put(value, to);
    }
  }

  /** What has moved since it was last asked, as one parallel copy: a value, where it goes, where it was, and so on. */
  takeMoves(): number[] | undefined {
    return this.moved.size === 0 ? undefined : this.listMoves();
  }

  private listMoves(): number[] {
    const moves: number[] = [];
    for (const [value, from] of this.moved) {
      const to = this.place[value];
      if (to !== NONE && to !== from) moves.push(value, to, from);
    }
    this.moved.clear();
    return moves;
  }

  private lift(value: number): void {
    if (!this.moved.has(value)) this.moved.set(value, this.place[value]);
    this.release(value);
  }

  /** Gives the unit that it frees, or NONE if `rival` is wanted later than any. */
  private spillFurthest(rival: number): number {
    const { holder } = this;
    let best = NONE;
    let furthest = rival === NONE ? -1 : this.nextUses.distance(rival, this.now);
    for (let unit = 0; unit < holder.length; unit++) {
      const distance = this.easeOfSpilling(unit);
      if (distance <= furthest) continue;
      best = unit;
      furthest = distance;
    }
    if (best !== NONE) this.spill(holder[best]);
    else if (rival === NONE) this.refuseInstruction();
    return best;
  }

  /** How far off the next use of the unit's value is, weighted by what a spill would cost; -1 if it can't go. */
  private easeOfSpilling(unit: number): number {
    const { now } = this;
    const value = this.holder[unit];
    if (value < 0 || this.locked[unit] === now || this.needed[value] === now) return -1;
    let distance = this.nextUses.distance(value, now);
    // One that is in memory already costs no store, a constant no load either, and one that is bound there nothing.
    if (now + distance === this.storedAt[value]) distance = NEVER;
    else distance *= this.isConstant[value] ? 4 : 1 + this.isSpilled[value];
    // One that is on its way would have to be waited for.
    return this.inFlight[value] && now - this.liveness.start[value] < SLOW_STEPS ? distance >> 3 : distance;
  }

  /** Where something must be spilled anyway, to spill neighbours saves moving others aside. Gives their first unit, or NONE. */
  makeRoom(shape: Shape, forResult: boolean): number {
    if (this.spilled.size === 0) return NONE;
    let free = 0;
    for (let unit = 0; unit < this.holder.length && free < shape.width; unit++) if (this.holder[unit] === FREE) free++;
    return free < shape.width ? this.clearWindow(shape, SOON, forResult) : NONE;
  }

  /** Frees neighbouring units by spilling only values that are further off than `nearest`. Gives the first, or NONE. */
  clearWindow({ width, alignment }: Shape, nearest: number, forResult: boolean): number {
    let best = NONE;
    let furthest = nearest;
    for (let base = 0; base + width <= this.bank.size && furthest < Infinity; base += alignment) {
      let distance = Infinity;
      for (let unit = base; unit < base + width && distance > furthest; unit++)
        if (!this.isFree(unit, forResult)) distance = Math.min(distance, this.easeOfSpilling(unit));
      if (distance <= furthest) continue;
      best = base;
      furthest = distance;
    }
    for (let i = 0; best !== NONE && i < width; i++) if (this.holder[best + i] >= 0) this.spill(this.holder[best + i]);
    return best;
  }
}
