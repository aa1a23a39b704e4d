// Threads and the ways they wait for each other. A live thread is running, in its block's ready queue, or held by
// exactly one barrier or warp meeting. Nobody waits for a thread that has exited, except at a counted barrier.

import type { Location } from "../../ir/support/diagnostics.js";
import { once } from "../../ir/support/memo.js";
import type { Shape, Triple } from "../backend.js";
import { Claims } from "./claims.js";
import { Convergence } from "./convergence.js";
import type { Machine } from "./machine.js";
import { type BlockRegions, Fault, ThreadMemory } from "./memory.js";

export const WARP_SIZE = 32;
const BARRIER_COUNT = 16;
const POLLS_PER_SLICE = 8;

/** Is told how many threads took part, and how many of them voted true. */
export type AfterBarrier = (votes: number, threads: number) => void;
/** Is given each member's value by lane, and the mask of the members. */
export type AfterMeeting<T> = (values: readonly T[], members: number) => void;

/** Of a thread that need not be the one running. */
export class ThreadFault extends Fault {
  constructor(
    readonly thread: Thread,
    message: string,
  ) {
    super(message);
  }
}

/** The callbacks run before the thread does, and only store results. */
export abstract class Thread {
  readonly id: Triple;
  readonly lane: number;
  readonly warp: Warp;
  readonly memory: ThreadMemory;
  /** Steps left in this time slice. Waiting and exiting set it to 0. */
  fuel = 0;
  /** What this thread waits for, in words. */
  waitsFor: string | undefined;
  /** What it found not yet to have happened, if that ended its last slice. */
  pollsFor: string | undefined;
  exited = false;
  private polls = 0;

  /** `index` counts the block's threads, x fastest. */
  constructor(
    readonly block: Block,
    readonly index: number,
  ) {
    this.id = unflatten(index, block.shape.block);
    this.lane = index % WARP_SIZE;
    this.warp = block.warps[Math.floor(index / WARP_SIZE)];
    this.memory = new ThreadMemory(block.machine.memory, block.regions, block.claims);
  }

  /** `while (this.fuel > 0) { this.fuel--; one instruction }`. May throw a Fault. */
  abstract run(): void;

  /** Of the instruction that was started last. It is worked out only if the result is called. */
  abstract rememberLocation(): () => Location | undefined;

  location(): Location | undefined {
    return this.rememberLocation()();
  }

  exit(): void {
    this.exited = true;
    this.endSlice();
    this.block.leave(this);
  }

  /** Call at atomics, volatile loads and sleeps: a thread that does many of them may be spinning, and gives way. */
  poll(): void {
    if (++this.polls % POLLS_PER_SLICE === 0) this.endSlice();
  }

  /** Call with the outcome of a test that a thread repeats until others have acted. */
  hasPolled(reason: string, succeeded: boolean): void {
    if (succeeded) this.block.pollSucceeded = true;
    else {
      this.pollsFor = reason;
      this.endSlice();
    }
  }

  /** Waits for `count` threads, or without a count for the whole block. */
  waitAtBarrier(id: number, count?: number, vote = false, after?: AfterBarrier): void {
    this.suspend(`barrier ${id}`);
    this.block.barrier(id, count).arrive(this, vote, { thread: this, after });
  }

  arriveAtBarrier(id: number, count: number): void {
    this.block.barrier(id, count).arrive(this, false, undefined);
  }

  /** Waits until the live lanes of `mask` have come with the same operation name and mask, then shares the values. */
  meetWarp<T>(operation: string, mask: number, value: T, after?: AfterMeeting<T>): void {
    if (!((mask >>> this.lane) & 1))
      throw new Fault(`lane ${this.lane} is not in its own member mask 0x${(mask >>> 0).toString(16)}`);
    this.suspend(`the rest of its warp at ${operation}`);
    this.warp.join(operation, mask | 0, this, value, after);
  }

  /** For operations without a mask: meets the lanes that come to the same `site`, a number that rises in program order. */
  meetConverged<T>(site: number, value: T, after: AfterMeeting<T>): void {
    const membersOf = (values: readonly T[]) => values.reduce((mask, _, lane) => mask | (1 << lane), 0);
    this.meetAmong(WARP_SIZE, site, value, (values) => after(values, membersOf(values)));
  }

  /** The same among so many lanes, which are one warp or two. Lanes that don't come leave holes among the values. */
  meetAmong<T>(lanes: number, site: number, value: T, after: (values: readonly T[], lane: number) => void): void {
    const lane = this.index % lanes;
    this.suspend("the rest of its warp");
    this.block
      .convergenceOf(this.index - lane, lanes)
      .join(site, lane, value, { thread: this, after: (values) => after(values, lane) });
  }

  wake(): void {
    this.waitsFor = undefined;
    this.warp.running++;
    this.block.ready.push(this);
  }

  private suspend(reason: string): void {
    this.waitsFor = reason;
    this.warp.running--;
    this.endSlice();
  }

  private endSlice(): void {
    this.block.steps -= this.fuel;
    this.fuel = 0;
  }
}

export function unflatten(index: number, [width, height]: Triple): Triple {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}

interface Meeting {
  /** An operation's name. */
  readonly key: string;
  readonly mask: number;
  members: number;
  readonly values: unknown[];
  readonly waiters: { thread: Thread; after: AfterMeeting<never> | undefined }[];
}

class Warp {
  /** The mask of the lanes that have not exited. */
  live: number;
  private readonly meetings: Meeting[] = [];

  /** `running` counts the lanes that neither wait nor have exited. */
  constructor(public running: number) {
    this.live = (-1 >>> (WARP_SIZE - running)) | 0;
  }

  join<T>(key: string, mask: number, thread: Thread, value: T, after: AfterMeeting<T> | undefined): void {
    let meeting = this.meetings.find((open) => open.key === key && open.mask === mask);
    if (!meeting) {
      meeting = { key, mask, members: 0, values: new Array(WARP_SIZE), waiters: [] };
      this.meetings.push(meeting);
    }
    meeting.members |= 1 << thread.lane;
    meeting.values[thread.lane] = value;
    meeting.waiters.push({ thread, after });
    if (this.isComplete(meeting)) this.close(meeting);
  }

  leave(lane: number): void {
    this.live &= ~(1 << lane);
    this.running--;
    if (this.meetings.length > 0) for (const done of this.meetings.filter((m) => this.isComplete(m))) this.close(done);
  }

  private isComplete({ mask, members }: Meeting): boolean {
    return members === (mask & this.live);
  }

  private close(meeting: Meeting): void {
    this.meetings.splice(this.meetings.indexOf(meeting), 1);
    for (const { thread, after } of meeting.waiters) {
      after?.(meeting.values as never[], meeting.members);
      thread.wake();
    }
  }
}

interface Waiter {
  readonly thread: Thread;
  readonly after: AfterBarrier | undefined;
}

interface Arrival {
  lanes: number;
  votes: number;
  threads: number;
  readonly waiters: Waiter[];
}

/** As on hardware, it counts whole warps: one arrives when all its live lanes have, and counts as 32 threads. */
class Barrier {
  count: number | undefined;
  private readonly gathering = new Map<Warp, Arrival>();
  private arrived: Arrival[] = [];

  constructor(private readonly block: Block) {}

  arrive({ warp, lane }: Thread, vote: boolean, waiter: Waiter | undefined): void {
    let arrival = this.gathering.get(warp);
    if (!arrival) {
      arrival = { lanes: 0, votes: 0, threads: 0, waiters: [] };
      this.gathering.set(warp, arrival);
    }
    arrival.lanes |= 1 << lane;
    arrival.threads++;
    if (vote) arrival.votes++;
    if (waiter) arrival.waiters.push(waiter);
    this.update(warp);
  }

  update(warp: Warp): void {
    const arrival = this.gathering.get(warp);
    if (arrival && (warp.live & ~arrival.lanes) === 0) {
      this.gathering.delete(warp);
      this.arrived.push(arrival);
    }
    const { arrived, count } = this;
    if (arrived.length === 0 || arrived.length < (count === undefined ? this.block.liveWarps : count / WARP_SIZE))
      return;
    this.arrived = [];
    const votes = arrived.reduce((sum, each) => sum + each.votes, 0);
    const threads = arrived.reduce((sum, each) => sum + each.threads, 0);
    for (const { waiters } of arrived)
      for (const { thread, after } of waiters) {
        after?.(votes, threads);
        thread.wake();
      }
  }
}

export class Block {
  readonly threads: Thread[] = [];
  readonly warps: Warp[] = [];
  readonly claims = new Claims();
  ready: Thread[] = [];
  liveWarps: number;
  /** In this round. */
  pollSucceeded = false;
  /** Counts each slice in full when it starts; a thread that stops early gives the rest back. */
  steps = 0;
  /** By the first thread, plus the count of warps. */
  readonly convergences = new Map<number, Convergence>();
  private readonly barriers = new Map<number, Barrier>();

  constructor(
    readonly machine: Machine,
    readonly shape: Shape,
    readonly id: Triple,
    readonly regions: BlockRegions,
  ) {
    const [x, y, z] = shape.block;
    for (let left = x * y * z; left > 0; left -= WARP_SIZE) this.warps.push(new Warp(Math.min(left, WARP_SIZE)));
    this.liveWarps = this.warps.length;
  }

  convergenceOf(first: number, lanes: number): Convergence {
    const make = () => new Convergence(this.warps.slice(first / WARP_SIZE, (first + lanes) / WARP_SIZE));
    return once(this.convergences, first + lanes / WARP_SIZE, make);
  }

  barrier(id: number, count: number | undefined): Barrier {
    if (id < 0 || id >= BARRIER_COUNT) throw new Fault(`there is no barrier ${id}: they go from 0 to 15`);
    if (count !== undefined && (count <= 0 || count % WARP_SIZE !== 0))
      throw new Fault(`a barrier's thread count must be a positive multiple of ${WARP_SIZE}, not ${count}`);
    const barrier = this.barriers.get(id) ?? new Barrier(this);
    this.barriers.set(id, barrier);
    barrier.count = count;
    return barrier;
  }

  leave({ warp, lane }: Thread): void {
    warp.leave(lane);
    for (const convergence of this.convergences.values()) convergence.closeComplete();
    if (warp.live === 0) this.liveWarps--;
    for (const barrier of this.barriers.values()) barrier.update(warp);
  }
}
