// Where the lanes' accesses of one instruction go.

import type { Region } from "../../cpu/memory.js";

const NO_VIEW: DataView = new DataView(new ArrayBuffer(0));

/** By lane. */
export class Places {
  readonly offsets = new Int32Array(64);
  /** If all lanes reach all their bytes in this, only `offsets` is filled. */
  common: Region | undefined;
  readonly views = new Array<DataView>(64).fill(NO_VIEW);
  /** Undefined for scratch. */
  readonly regions = new Array<Region | undefined>(64).fill(undefined);
  /** How many bytes are reached: fewer than the access has where a buffer's range check drops some. */
  readonly sizes = new Int32Array(64);

  set(lane: number, view: DataView, region: Region | undefined, offset: number, size: number): void {
    this.views[lane] = view;
    this.regions[lane] = region;
    this.offsets[lane] = offset;
    this.sizes[lane] = size;
  }

  /** Checks the lanes at once, which succeeds if each `start + row[lane]` is aligned and in one variable of the region. */
  setAll(
    lanes: readonly number[],
    region: Region,
    start: number,
    row: Int32Array,
    size: number,
    align: number,
  ): boolean {
    const { offsets } = this;
    let [least, most, bits] = [0x7fffffff, 0, 0];
    for (let at = 0; at < lanes.length; at++) {
      const word = row[lanes[at]];
      const offset = (start + word) | 0;
      offsets[lanes[at]] = offset;
      if (offset < least) least = offset;
      if (offset > most) most = offset;
      bits |= offset | (word & -0x80000000);
    }
    if (bits >= 0 && (bits & (align - 1)) === 0 && region.holds(least, most + size)) this.common = region;
    return this.common !== undefined;
  }
}
