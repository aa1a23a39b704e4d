// Tells a listener of each store to global memory, with its bytes, once it has been made.

import type { Region } from "../cpu/memory.js";

export interface Store {
  /** Threads are numbered through the whole grid. */
  readonly thread: number;
  /** In the text, or on AMDGPU in the code. */
  readonly site: number;
  readonly address: number;
  readonly bytes: Uint8Array;
}

export class StoreLog {
  private pending: Store | undefined;

  constructor(private readonly listener: (store: Store) => void) {}

  /** An access is heard of before it is made, and is over when the next begins. */
  begin(thread: number, site: number, region: Region, offset: number, size: number): void {
    this.end();
    this.pending = { thread, site, address: region.base + offset, bytes: region.bytes.subarray(offset, offset + size) };
  }

  end(): void {
    if (this.pending) this.listener(this.pending);
    this.pending = undefined;
  }
}
