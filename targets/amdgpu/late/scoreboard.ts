// What is still in flight at a point in the code, on the worst path there. Wait counts and hazards both ask this: each
// track of the board has a clock, and a register that is marked in it grows older as that clock ticks.

import { byteTable, intTable } from "../../../ir/support/tables.js";
import type { Instr } from "../../../src/machine/operand.js";
import type { BasicBlock, Code } from "./code.js";
import { endOf, rolesOf, SLOTS, startOf } from "./instr.js";

/** The age of what is not marked. */
export const NEVER = 1 << 20;

/** Above every horizon. */
const AGES = 64;
/** No block takes a clock from here past 32 bits. */
const LATEST_TIME = 1 << 24;

export interface Track {
  /** Between blocks, no mark is remembered as older than this. */
  readonly horizon: number;
  /** A mark that old is forgotten. */
  readonly expires: boolean;
}

/** Each is a track, a slot and an age. */
type Marks = readonly number[];

const NO_MARKS: Marks = [];

/** One serves kernel after kernel. */
export class Scoreboard {
  private readonly clocks: Int32Array;
  /** A mark is live if its time is past its track's floor. */
  private readonly floors: Int32Array;
  private readonly latest: Int32Array;
  private readonly times: Int32Array;
  private readonly isListed: Uint8Array;
  private readonly listed: number[] = [];

  constructor(private readonly tracks: readonly Track[]) {
    this.clocks = new Int32Array(tracks.length);
    this.floors = new Int32Array(tracks.length);
    this.latest = new Int32Array(tracks.length);
    this.times = new Int32Array(tracks.length * SLOTS);
    this.isListed = new Uint8Array(tracks.length * SLOTS);
  }

  tick(track: number, ticks: number): void {
    this.clocks[track] += ticks;
  }

  mark(track: number, slot: number, age = 0): void {
    const key = track * SLOTS + slot;
    const time = this.clocks[track] - age;
    if (time > this.times[key]) this.times[key] = time;
    if (time > this.latest[track]) this.latest[track] = time;
    if (this.isListed[key]) return;
    this.isListed[key] = 1;
    this.listed.push(key);
  }

  unmark(track: number, slot: number): void {
    this.times[track * SLOTS + slot] = 0;
  }

  /** Marks the registers that an instruction touches in any of some roles. */
  markRuns(track: number, code: Code, instr: Instr, roles: number): void {
    for (let at = code.runsStart(instr), end = code.runsEnd(instr); at < end; at++) {
      const run = code.operand(instr, at);
      if (rolesOf(run) & roles) for (let slot = startOf(run); slot < endOf(run); slot++) this.mark(track, slot);
    }
  }

  age(track: number, slot: number): number {
    return this.ageAt(track, this.times[track * SLOTS + slot]);
  }

  /** The age of the track's youngest mark. */
  youngest(track: number): number {
    return this.ageAt(track, this.latest[track]);
  }

  /** The least age among the registers that an instruction touches in any of some roles. */
  ageOfRuns(track: number, code: Code, instr: Instr, roles: number): number {
    let time = 0;
    for (let at = code.runsStart(instr), end = code.runsEnd(instr); at < end; at++) {
      const run = code.operand(instr, at);
      if (!(rolesOf(run) & roles)) continue;
      for (let slot = startOf(run); slot < endOf(run); slot++) time = Math.max(time, this.times[track * SLOTS + slot]);
    }
    return this.ageAt(track, time);
  }

  private ageAt(track: number, time: number): number {
    return time > this.floors[track] ? this.clocks[track] - time : NEVER;
  }

  /** Forgets the marks that are at least so old. */
  retire(track: number, age: number): void {
    this.floors[track] = Math.max(this.floors[track], this.clocks[track] - age);
    if (age === 0) this.clocks[track]++;
  }

  /**
   * Replaces each block's instructions by what `rewrite` makes of them, given the board as any path may leave it there.
   * `order` is a flow order. What leaves a block only ever grows, so that the sweeps end even though a remedy clears marks.
   */
  solve(order: readonly BasicBlock[], rewrite: (block: BasicBlock) => Instr[]): void {
    let size = 0;
    for (const { index } of order) size = Math.max(size, index + 1);
    // Each block's incoming edges, as a linked list. Edge 2i is block i's `next`, and 2i + 1 its `taken`.
    const firstEdge = intTable(size, -1);
    const nextEdge = intTable(2 * size);
    const link = (edge: number, to: BasicBlock | undefined) => {
      if (!to) return;
      nextEdge[edge] = firstEdge[to.index];
      firstEdge[to.index] = edge;
    };
    for (const { index, next, taken } of order) {
      link(2 * index, next);
      link(2 * index + 1, taken);
    }
    const leaving = new Array<Marks>(size).fill(NO_MARKS);
    const results = new Array<Instr[]>(size);
    const isStale = byteTable(size).fill(1);

    for (let again = true; again; ) {
      again = false;
      for (const block of order) {
        const { index, next, taken } = block;
        if (!isStale[index]) continue;
        isStale[index] = 0;
        this.clear();
        for (let edge = firstEdge[index]; edge >= 0; edge = nextEdge[edge]) this.absorb(leaving[edge >> 1]);
        results[index] = rewrite(block);
        if (!next && !taken) continue;
        const marks = this.union(this.save(), leaving[index]);
        if (weightOf(marks) === weightOf(leaving[index])) continue;
        leaving[index] = marks;
        if (next) isStale[next.index] = 1;
        if (taken) isStale[taken.index] = 1;
        again = true;
      }
    }
    for (const block of order) block.instrs = results[block.index];
  }

  private clear(): void {
    while (this.listed.length > 0) this.isListed[this.listed.pop() as number] = 0;
    for (let track = 0; track < this.tracks.length; track++) {
      if (this.clocks[track] > LATEST_TIME) this.rewind(track);
      this.floors[track] = this.clocks[track];
      this.clocks[track] += AGES;
    }
  }

  private rewind(track: number): void {
    this.clocks[track] = this.latest[track] = 0;
    this.times.fill(0, track * SLOTS, (track + 1) * SLOTS);
  }

  private absorb(marks: Marks): void {
    for (const mark of marks) {
      const key = (mark / AGES) | 0;
      this.mark((key / SLOTS) | 0, key % SLOTS, mark % AGES);
    }
  }

  private union(a: Marks, b: Marks): Marks {
    if (b.length === 0) return a;
    this.clear();
    this.absorb(a);
    this.absorb(b);
    return this.save();
  }

  private save(): Marks {
    if (this.listed.length === 0) return NO_MARKS;
    const marks: number[] = [];
    for (const key of this.listed) {
      const track = (key / SLOTS) | 0;
      const age = this.ageAt(track, this.times[key]);
      const { horizon, expires } = this.tracks[track];
      if (age < (expires ? horizon : NEVER)) marks.push(key * AGES + Math.min(age, horizon));
    }
    return marks;
  }
}

/** Grows with each mark that is added or made younger. */
function weightOf(marks: Marks): number {
  let weight = 0;
  for (const mark of marks) weight += AGES - (mark % AGES);
  return weight;
}
