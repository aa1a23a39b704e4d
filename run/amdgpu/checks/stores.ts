// Stores that a later load would not be sure to see on hardware, though here every store takes effect at once.
// An address below 2^32 is in LDS, and any other is global. Stores are remembered by the word.

import { Fault } from "../../cpu/memory.js";
import type { Counters } from "./counters.js";

const FIRST_GLOBAL_WORD = 2 ** 30;

export class BlockStores {
  /** The global words that were written before the last barrier. */
  readonly written = new Set<number>();
  /** The words whose stores were still in flight at the last barrier, and the wave of each. */
  readonly inFlight = new Map<number, number>();
}

export class WaveStores {
  /** Since the last barrier: each word's last store, as its counter numbers it. */
  private readonly recent = new Map<number, number>();
  /** Those before the barrier that it is at, and whether each is in flight. */
  private readonly signalled = new Map<number, boolean>();

  constructor(
    private readonly block: BlockStores,
    private readonly wave: number,
    private readonly counters: Counters,
  ) {}

  /** An atomic that returns a value is not counted as a store, and needs no wait of that kind. */
  record(address: number, size: number, isCounted: boolean): void {
    const first = Math.floor(address / 4);
    const number = isCounted ? this.counterOf(first).issued : 0;
    for (let word = first; word * 4 < address + size; word++) this.recent.set(word, number);
  }

  /** Other waves may go on from here, so what counts is what has finished by now. */
  signalBarrier(): void {
    const { counters } = this;
    // Up to gfx942 a block's waves share one cache, which keeps their global accesses in order.
    const ordersGlobal = counters.vs === counters.vm;
    for (const [word, number] of this.recent) {
      const isOrdered = word >= FIRST_GLOBAL_WORD && ordersGlobal;
      this.signalled.set(word, number > this.counterOf(word).done && !isOrdered);
    }
    this.recent.clear();
  }

  /** No barrier waits for a wave that has ended, so the next one shows all that it stored. */
  end(): void {
    for (const word of this.recent.keys()) this.signalled.set(word, false);
    this.recent.clear();
  }

  /** Call it for every wave of the block, after clearing the block's `inFlight`. */
  passBarrier(): void {
    for (const [word, isInFlight] of this.signalled) {
      if (word >= FIRST_GLOBAL_WORD) this.block.written.add(word);
      if (isInFlight) this.block.inFlight.set(word, this.wave);
    }
    this.signalled.clear();
  }

  checkVectorLoad(address: number): void {
    const { inFlight } = this.block;
    if (inFlight.size === 0) return;
    const word = Math.floor(address / 4);
    const writer = inFlight.get(word) ?? this.wave;
    if (writer === this.wave) return;
    const counter = this.counterOf(word).name;
    throw new Fault(`reads what wave ${writer} stored before a barrier with no wait for ${counter} in between`);
  }

  checkScalarLoad(address: number, size: number): void {
    for (let word = Math.floor(address / 4); word * 4 < address + size; word++) {
      if (this.recent.has(word) || this.block.written.has(word))
        throw new Fault("reads what a vector store has written, which the scalar cache does not see");
    }
  }

  invalidateScalarCache(): void {
    this.block.written.clear();
    for (const word of this.recent.keys()) if (word >= FIRST_GLOBAL_WORD) this.recent.delete(word);
  }

  private counterOf(word: number) {
    return word >= FIRST_GLOBAL_WORD ? this.counters.vs : this.counters.lgkm;
  }
}
