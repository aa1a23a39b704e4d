// Instructions that a whole warp runs as one, on its lanes' registers and addresses.

import { Fault, type Space } from "../cpu/memory.js";
import { type Thread, ThreadFault, WARP_SIZE } from "../cpu/threads.js";

/** An address as an instruction gives it. */
export interface Pointer {
  readonly space: Space;
  readonly address: number;
}

/** What one thread brings. */
export interface Lane {
  readonly thread: Thread;
  readonly instruction: WarpInstruction;
  /** The source registers, as 32-bit words. */
  readonly words: Int32Array;
  readonly pointer?: Pointer;
  /** In elements. */
  readonly stride?: number;
}

/** One for each place in the program. */
export interface WarpInstruction {
  readonly name: string;
  /** How many words each lane gets. */
  readonly resultWords: number;
  /** `results` has each lane's words in turn. */
  run(lanes: readonly Lane[], results: DataView): void;
}

const resultsOf = new WeakMap<readonly Lane[], Int32Array>();

/** Waits for all 32 lanes. The instruction runs once, when the last has come, so its accesses follow every lane's earlier ones. */
export function runWithWarp(lane: Lane, give: (words: Int32Array) => void): void {
  const { thread, instruction } = lane;
  const { name, resultWords } = instruction;
  thread.meetWarp(name, -1, lane, (lanes, members) => {
    if (members !== -1)
      throw new ThreadFault(thread, `${name} needs all ${WARP_SIZE} lanes of the warp, and some are gone`);
    let results = resultsOf.get(lanes);
    if (!results) {
      if (lanes.some((other) => other.instruction !== instruction))
        throw new ThreadFault(thread, `the warp's lanes have come to different ${name} instructions`);
      results = new Int32Array(WARP_SIZE * resultWords);
      instruction.run(lanes, new DataView(results.buffer));
      resultsOf.set(lanes, results);
    }
    give(results.subarray(thread.lane * resultWords, (thread.lane + 1) * resultWords));
  });
}

/** A fault in the work is that lane's, though another thread is running. */
export function onBehalfOf<T>({ thread }: Lane, work: (thread: Thread) => T): T {
  try {
    return work(thread);
  } catch (error) {
    throw error instanceof Fault ? new ThreadFault(thread, error.message) : error;
  }
}

/** The lanes' words one after another, from each one's `first` on. */
export function gather(lanes: readonly Lane[], first: number, count: number): DataView {
  const all = new Int32Array(WARP_SIZE * count);
  for (let at = 0; at < all.length; at++) all[at] = lanes[Math.floor(at / count)].words[first + (at % count)];
  return new DataView(all.buffer);
}
