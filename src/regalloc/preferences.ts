// Coalescing, by choosing for each value the unit that will save a copy: beside the rest of its tuple, or where the phi
// or copy that it flows into will be. Nothing here can make an allocation wrong.

import { intTable } from "../../ir/support/tables.js";
import type { Liveness } from "./liveness.js";
import { NONE, type References, StepKind, type Tuple } from "./references.js";
import { FREE, type RegisterFile } from "./register-file.js";

/** How far ahead a value is followed through phis and copies. */
const MAX_HOPS = 4;

export class Preferences {
  /** By value: the unit that it last had, or is planned to have. */
  private readonly home: Int32Array;
  /** By value: the one that it becomes when it dies, and the reverse for a copy. */
  private readonly heir: Int32Array;
  private readonly source: Int32Array;
  /** By value: the last step that sets it or, for a phi, one of its arguments. */
  private readonly due: Int32Array;

  constructor(
    private readonly references: References,
    private readonly liveness: Liveness,
    private readonly file: RegisterFile,
  ) {
    const { valueCount, sections, values, inputsAt, resultsAt, kinds, stepCount, ties } = references;
    const { start, isLast } = liveness;
    this.home = intTable(valueCount, NONE);
    this.heir = intTable(valueCount, NONE);
    this.source = intTable(valueCount, NONE);
    this.due = intTable(valueCount);
    this.due.set(start);
    const { heir, source, due } = this;
    for (let step = 0; step < stepCount; step++) {
      if (kinds[step] !== StepKind.Copy) continue;
      for (let at = inputsAt[step], result = resultsAt[step]; at < resultsAt[step]; at++, result++) {
        if (!isLast[at]) continue;
        heir[values[at]] = values[result];
        source[values[result]] = values[at];
      }
    }
    for (const [at, unit] of references.pins) if (isLast[at]) this.home[values[at]] = unit;
    for (const [result, input] of ties) heir[values[input]] = values[result];
    for (const { phis, incoming } of sections) {
      for (let i = 0; i < phis.length; i++) {
        let latest = NONE;
        for (const { args, from } of incoming) {
          const arg = args[i];
          latest = Math.max(latest, arg < 0 ? sections[from].end : Math.min(due[arg], start[arg]));
          // An edge round a loop matters most, and is met last only if nothing else has taken the value.
          if (arg >= 0 && arg !== phis[i] && heir[arg] === NONE) heir[arg] = phis[i];
        }
        due[phis[i]] = latest;
      }
    }
  }

  /**
   * A free unit that saves a copy, or NONE. `handy` is one that would save a copy now. A tuple of up to `width` values
   * is left for the caller to place.
   */
  choose(value: number, handy: number, width: number): number {
    const { file, home, heir } = this;
    const { tupleOf } = this.references;
    let member = NONE;
    for (let next = value, hops = 0; next !== NONE && hops < MAX_HOPS; next = heir[next], hops++) {
      if (tupleOf[next] !== undefined) {
        const unit = this.besideMates(next);
        if (unit !== NONE) return unit;
        if (member === NONE) member = next;
      }
      const unit = home[next];
      if (unit !== NONE && file.isFree(unit, true) && (member === NONE || this.hasRoom(member, unit, value)))
        return unit;
    }
    if (handy !== NONE && file.isFree(handy, true) && !file.isClaimed(handy, value)) {
      if (member === NONE || this.hasRoom(member, handy, value)) return handy;
    }
    return member !== NONE && (tupleOf[member] as Tuple).width > width ? this.plan(member, value) : NONE;
  }

  /** Whether it is marked, or soon becomes a value that is. */
  leadsTo(value: number, marks: Uint8Array): boolean {
    for (let next = value, hops = 0; next !== NONE && hops < MAX_HOPS; next = this.heir[next], hops++)
      if (marks[next]) return true;
    return false;
  }

  /** Hears where a value has been put, and keeps room there for those that should join it. */
  settle(value: number, unit: number): void {
    const { home, heir } = this;
    const { tupleOf, indexInTuple } = this.references;
    for (let next = value, hops = 0; next !== NONE && hops < MAX_HOPS; next = heir[next], hops++) {
      if (next !== value && home[next] !== NONE) return;
      this.claim(next, unit);
      const tuple = tupleOf[next];
      const base = unit - indexInTuple[next];
      if (tuple === undefined || !this.isWindow(base, tuple)) continue;
      for (let i = 0; i < tuple.width; i++) {
        const mate = tuple.values[i];
        if (mate !== next && this.liveness.start[mate] >= this.file.now) this.claim(mate, base + i);
      }
    }
  }

  private claim(value: number, unit: number): void {
    const { claimedAt, now } = this.file;
    const due = this.due[value];
    this.home[value] = unit;
    if (due > now && (claimedAt[unit] <= now || due < claimedAt[unit])) claimedAt[unit] = due;
  }

  private besideMates(member: number): number {
    const { place } = this.file;
    const tuple = this.references.tupleOf[member] as Tuple;
    const index = this.references.indexInTuple[member];
    for (let i = 0; i < tuple.width; i++) {
      const mate = tuple.values[i];
      const unit = place[mate] === NONE && this.source[mate] !== NONE ? place[this.source[mate]] : place[mate];
      if (i === index || unit === NONE || !this.isWindow(unit - i, tuple)) continue;
      if (this.file.isFree(unit - i + index, true)) return unit - i + index;
    }
    return NONE;
  }

  private plan(member: number, value: number): number {
    const { file } = this;
    const tuple = this.references.tupleOf[member] as Tuple;
    const index = this.references.indexInTuple[member];
    let claimed = NONE;
    for (let base = 0; base + tuple.width <= file.limit; base += tuple.alignment) {
      const unit = base + index;
      if (!file.isFree(unit, true) || !this.hasRoom(member, unit, value)) continue;
      if (!this.isClaimed(tuple, base)) return unit;
      if (claimed === NONE) claimed = unit;
    }
    return claimed;
  }

  private isClaimed({ values, width }: Tuple, base: number): boolean {
    for (let i = 0; i < width; i++) if (this.file.isClaimed(base + i, values[i])) return true;
    return false;
  }

  private isWindow(base: number, { width, alignment }: Tuple): boolean {
    return base >= 0 && base % alignment === 0 && base + width <= this.file.limit;
  }

  /** With `member` at the unit, the rest of its tuple's units will be free when they are wanted. */
  private hasRoom(member: number, unit: number, value: number): boolean {
    const { holder, now } = this.file;
    const { start, end } = this.liveness;
    const tuple = this.references.tupleOf[member] as Tuple;
    const base = unit - this.references.indexInTuple[member];
    if (!this.isWindow(base, tuple)) return false;
    for (let i = 0; i < tuple.width; i++) {
      const mate = tuple.values[i];
      const other = holder[base + i];
      if (other === FREE || other === mate) continue;
      if (other < 0 || (this.heir[other] !== mate && end[other] > (member === value ? start[mate] : now))) return false;
    }
    return true;
  }
}
