// The way that a wave takes through a laid-out function: always to the earliest block that any lane may be waiting for
// (Moll and Hack's partial linearization). A uniform branch stays a branch unless it would jump over waiting lanes.

import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func } from "../../../ir/core/module.js";
import { byteTable, intTable } from "../../../ir/support/tables.js";
import type { Layout } from "./layout.js";

/** A stop is the start of a block, the end of a divergent loop, or, past all of those, the end of the program. */
export const startOf = (block: number): number => 2 * block;
export const endOf = (latch: number): number => 2 * latch + 1;

function isDivergent({ terminator }: Block): boolean {
  return (terminator.flags & Flag.Divergent) !== 0;
}

export class Route {
  /** For each stop, the first one after it that lanes may be waiting for when the wave gets there. */
  readonly waiting: Int32Array;
  /** The blocks that lanes may have to wait for. Every other block is entered straight from a predecessor. */
  readonly gated: Uint8Array;
  /** How many loops it found to be divergent that were not known to be. Unless that is 0, it must be planned again. */
  surprises = 0;
  /** For each stop, all that lanes may be waiting for, as a skew heap. Entry 0 is the empty heap. */
  private readonly heaps: Int32Array;
  private readonly stops = [0];
  private readonly left = [0];
  private readonly right = [0];

  constructor(
    fn: Func,
    private readonly layout: Layout,
    /** By header, the loops that lanes may leave at different times. */
    private readonly divergentLoops: Uint8Array,
  ) {
    const count = fn.blocks.length;
    this.waiting = intTable(startOf(count));
    this.heaps = intTable(startOf(count) + 1);
    this.gated = byteTable(count + 1);
  }

  /** Takes the blocks in order. Whether one is gated is known before its turn. */
  pass(block: Block): void {
    const { id, succs } = block;
    const { loopOf, outer, last } = this.layout;
    if (this.divergentLoops[id]) this.wait(startOf(id), endOf(last[id]));
    const waiting = this.settle(startOf(id));
    const divergent = succs.length > 1 && isDivergent(block);
    for (const succ of succs) {
      if (succ.id <= id) continue;
      for (let loop = loopOf[id]; loop !== NO_LOOP && succ.id > last[loop]; loop = outer[loop]) {
        if (this.divergentLoops[loop] || !(divergent || waiting <= endOf(last[loop]))) continue;
        this.divergentLoops[loop] = 1;
        this.surprises++;
      }
      this.wait(startOf(succ.id), waiting);
    }
    if (divergent && succs[0].id > id && succs[1].id > id) this.wait(startOf(succs[0].id), startOf(succs[1].id));
    this.settle(endOf(id));
  }

  /** Lanes may be bound for both stops, so those bound for the later one wait while the wave is at the earlier. */
  private wait(a: number, b: number): void {
    const [first, second] = a < b ? [a, b] : [b, a];
    if (first === second || second === this.waiting.length) return;
    if (second % 2 === 0) this.gated[second / 2] = 1;
    this.left.push(0);
    this.right.push(0);
    this.heaps[first] = this.meld(this.heaps[first], this.stops.push(second) - 1);
  }

  /** The wave will get to the first stop that is waited for, so the others need only be known there. */
  private settle(stop: number): number {
    let heap = this.heaps[stop];
    const first = heap === 0 ? this.waiting.length : this.stops[heap];
    while (heap !== 0 && this.stops[heap] === first) heap = this.meld(this.left[heap], this.right[heap]);
    this.heaps[first] = this.meld(this.heaps[first], heap);
    this.waiting[stop] = first;
    return first;
  }

  private meld(one: number, other: number): number {
    const { stops, left, right } = this;
    // The empty heap's left child holds the root meanwhile.
    let parent = 0;
    let a = one;
    let b = other;
    while (a !== 0 && b !== 0) {
      const least = stops[a] <= stops[b] ? a : b;
      b = a + b - least;
      a = right[least];
      right[least] = left[least];
      left[parent] = least;
      parent = least;
    }
    left[parent] = a + b;
    return left[0];
  }
}
