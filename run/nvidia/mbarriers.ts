// `mbarrier` objects. They are opaque, so each is kept beside its block, by the address of its eight bytes.

import type { Claim } from "../cpu/claims.js";
import { Fault, Manner, Space } from "../cpu/memory.js";
import type { Block, Thread } from "../cpu/threads.js";
import type { Pointer } from "./warp.js";

const MAX_COUNT = 2 ** 20 - 1;

export interface Arrival {
  readonly count: number;
  /** Later phases expect that many fewer. */
  readonly drops: boolean;
  readonly mustNotComplete: boolean;
}

/** What an arrival gives: the parity of its phase, and above that how many arrivals were pending. */
export const pendingCountOf = (state: number) => state >>> 1;

function checked(count: number, least: number, what: string): number {
  if (count >= least && count <= MAX_COUNT) return count;
  throw new Fault(`an mbarrier's ${what} must be from ${least} to ${MAX_COUNT}, and would be ${count}`);
}

class Mbarrier {
  private parity = 0;
  private pending: number;
  private transactions = 0;
  /** The copies that the current phase tracks, and those of completed phases that no thread has seen complete. */
  private tracked: Claim[] = [];
  private unseen: Claim[] = [];

  constructor(private expected: number) {
    this.pending = checked(expected, 1, "count");
  }

  /** Returns the state before. */
  arrive({ count, drops, mustNotComplete }: Arrival): number {
    const state = this.pending * 2 + this.parity;
    this.pending = checked(this.pending - checked(count, 1, "count"), 0, "pending count");
    if (drops) this.expected -= count;
    if (this.advance() && mustNotComplete)
      throw new Fault("an arrival with .noComplete completes the mbarrier's phase");
    return state;
  }

  expect(bytes: number): void {
    this.transactions = checked(this.transactions + bytes, -MAX_COUNT, "transaction count");
  }

  complete(bytes: number): void {
    this.expect(-bytes);
    this.advance();
  }

  track(claims: readonly Claim[]): void {
    for (const claim of claims) this.tracked.push(claim);
  }

  /** Whether a phase is over, given an arrival's state or just its parity. */
  test(thread: Thread, state: number): boolean {
    const isOver = (state & 1) !== this.parity;
    thread.hasPolled("an mbarrier's phase", isOver);
    if (isOver) for (const claim of this.unseen.splice(0)) thread.block.claims.release(claim);
    return isOver;
  }

  private advance(): boolean {
    if (this.pending > 0 || this.transactions !== 0) return false;
    this.parity ^= 1;
    this.pending = this.expected;
    this.unseen = this.unseen.concat(this.tracked);
    this.tracked = [];
    return true;
  }
}

const MBARRIERS = new WeakMap<Block, Map<number, Mbarrier>>();

function locate({ memory, block }: Thread, { space, address }: Pointer): [Map<number, Mbarrier>, number] {
  // Each operation on it orders accesses, as an atomic with acquire and release does.
  memory.access(space, address, 8, 8, true, Manner.Atomic | Manner.Releases | Manner.Updates | Manner.Copies);
  if ((space === Space.Generic ? memory.spaceOf(address) : space) !== Space.Shared)
    throw new Fault("an mbarrier must be in shared memory");
  const all = MBARRIERS.get(block) ?? new Map();
  MBARRIERS.set(block, all);
  return [all, address >>> 0];
}

export function initializeMbarrier(thread: Thread, pointer: Pointer, count: number): void {
  const [all, offset] = locate(thread, pointer);
  all.set(offset, new Mbarrier(count));
}

export function invalidateMbarrier(thread: Thread, pointer: Pointer): void {
  mbarrierAt(thread, pointer);
  const [all, offset] = locate(thread, pointer);
  all.delete(offset);
}

export function mbarrierAt(thread: Thread, pointer: Pointer): Mbarrier {
  const [all, offset] = locate(thread, pointer);
  const found = all.get(offset);
  if (!found) throw new Fault("there is no mbarrier here: it was never initialised, or has been invalidated");
  return found;
}
