// Who last wrote and read each part of a region. A cell is a word until some access is to less than that.

import type { Knowledge } from "./order.js";

/** An entry's fields: its thread plus 1, or 0 for none; its time; and its site times 2, plus 1 for an atomic. */
export const FIELDS = 3;

/** A larger region goes unwatched, since its shadow might not be had. */
export const MAX_WATCHED_BYTES = 2 ** 28;

export class Shadow {
  /** A cell has 2^shift bytes. */
  shift = 2;
  writes: Int32Array;
  /**
   * Of the reads that no later one is known to follow, the first and the last. A plain write that an atomic has replaced
   * is kept here too, with its last field inverted.
   */
  firstReads: Int32Array;
  lastReads: Int32Array;
  /** By the offset of an atomic's word, what reading it tells. */
  readonly published = new Map<number, Knowledge>();

  constructor(private readonly bytes: number) {
    // The system gives memory only to the pages of these that are touched.
    this.writes = this.plane();
    this.firstReads = this.plane();
    this.lastReads = this.plane();
  }

  halveCells(): void {
    this.shift--;
    [this.writes, this.firstReads, this.lastReads] = [this.writes, this.firstReads, this.lastReads].map((old) => {
      const halved = this.plane();
      for (let at = 0; at < old.length; at += FIELDS) {
        if (old[at] === 0) continue;
        for (let field = 0; field < 2 * FIELDS; field++) halved[2 * at + field] = old[at + (field % FIELDS)];
      }
      return halved;
    });
  }

  private plane(): Int32Array {
    return new Int32Array(FIELDS * (((this.bytes + 3) & ~3) >> this.shift));
  }
}
