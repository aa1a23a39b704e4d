// Threads and the ways they wait for each other. A live thread is running, in its block's ready queue, or held by
// exactly one barrier or warp meeting. Nobody waits for a thread that has exited, except at a counted barrier.

import { once } from "../../ir/support/memo.js";
import type { Site } from "../../ir/support/sources.js";
import type { Shape, Triple } from "../backend.js";
import { Agent, pooled, Team } from "../checks/order.js";
import type { Watcher } from "../checks/watcher.js";
import { type AfterBarrier, Barrier } from "./barrier.js";
import { Claims } from "./claims.js";
import { Convergence } from "./convergence.js";
import type { Run } from "./launch.js";
import type { Machine } from "./machine.js";
import { type BlockRegions, Fault, type Manner, type Region, ThreadMemory } from "./memory.js";
import { lowestLane } from "./shuffle.js";

export const WARP_SIZE = 32;
const BARRIER_NAMES = Array.from({ length: 16 }, (_, id) => `barrier ${id}`);
const POLLS_PER_SLICE = 8;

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
  readonly agent: Agent;
  /** Steps left in this time slice. A block of code may overdraw it. */
  fuel = 0;
  /** Its slice has ended early. */
  hasStopped = false;
  pc = 0;
  /** The instruction that ran last, which a branch leaves behind `pc`. */
  started = -1;
  /** What this thread waits for, in words. */
  waitsFor: string | undefined;
  /** What it found not yet to have happened, if that ended its last slice. */
  pollsFor: string | undefined;
  afterBarrier: AfterBarrier | undefined;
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
    this.memory = new ThreadMemory(block.machine.memory, block.regions, block.claims, block.watcher && this);
    this.agent = new Agent(block.team, block.team.first + index);
  }

  /** Runs blocks of code while there is fuel. May throw a Fault. */
  abstract run(): void;

  /** In the text, of the instruction that was started last. */
  abstract get position(): number;

  /** How far it has come. Of two places, the earlier has the lower number where they first differ. */
  get place(): readonly number[] {
    return [this.position];
  }

  abstract siteOf(position: number): Site;

  site(): Site {
    return this.siteOf(this.position);
  }

  observe(region: Region, offset: number, size: number, writes: boolean, manner: Manner): void {
    this.block.watcher?.access(this.agent, this.position, region, offset, size, writes, manner);
  }

  fence(): void {
    this.block.watcher?.fence(this.agent);
  }

  dividesByZero(): void {
    this.block.watcher?.note("division by zero", this.deed("has a divisor of 0"));
  }

  /** Call it once the lanes of a shuffle or a vote have met. `source` is the lane that a shuffle reads. */
  checkMask(mask: number, members: number, source = -1): void {
    const { watcher, threads } = this.block;
    const lanes = (mask & ~members) | (source >= 0 && !((members >> source) & 1) ? 1 << source : 0);
    const absent = source >= 0 && (lanes >> source) & 1 ? source : lowestLane(lanes);
    if (lanes !== 0) {
      const why = !((mask >> absent) & 1)
        ? "is not in the mask"
        : threads[this.index - this.lane + absent]
          ? "has exited"
          : "is past the block's end";
      watcher?.note(
        "absent lane",
        this.deed(`${absent === source ? "reads" : "has in its mask"} lane ${absent}, which ${why}`),
      );
    }
    const first = threads[this.index - this.lane + lowestLane(members)];
    if (watcher && first.position !== this.position)
      watcher.note(
        "absent lane",
        this.deed(`has in its mask lane ${first.lane}, which is in another branch`),
        first.deed("is here, and AMD's GPUs run one branch at a time"),
      );
  }

  private deed(does: string) {
    return { thread: this.agent.thread, site: this.position, does };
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
    this.suspend(BARRIER_NAMES[id]);
    this.afterBarrier = after;
    this.block.barrier(id, count).arrive(this, vote, true);
  }

  arriveAtBarrier(id: number, count: number): void {
    this.block.barrier(id, count).arrive(this, false, false);
  }

  /** Waits until the live lanes of `mask` have come with the same operation name and mask, then shares the values. */
  meetWarp<T>(operation: string, mask: number, value: T, after?: AfterMeeting<T>): void {
    if (!((mask >>> this.lane) & 1))
      throw new Fault(`lane ${this.lane} is not in its own member mask 0x${(mask >>> 0).toString(16)}`);
    this.suspend(`the rest of its warp at ${operation}`);
    this.warp.join(operation, mask | 0, this, value, after);
  }

  /** For operations without a mask: meets the lanes that come to the same place. */
  meetConverged<T>(value: T, after: AfterMeeting<T>): void {
    const membersOf = (values: readonly T[]) => values.reduce((mask, _, lane) => mask | (1 << lane), 0);
    this.meetAmong(WARP_SIZE, value, (values) => after(values, membersOf(values)));
  }

  /** The same among so many lanes, which are one warp or two. Lanes that don't come leave holes among the values. */
  meetAmong<T>(lanes: number, value: T, after: (values: readonly T[], lane: number) => void): void {
    const lane = this.index % lanes;
    this.suspend("the rest of its warp");
    this.block
      .convergenceOf(this.index - lane, lanes)
      .join(this.place, lane, value, { thread: this, after: (values) => after(values, lane) });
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

  endSlice(): void {
    this.block.steps -= this.fuel;
    this.fuel = 0;
    this.hasStopped = true;
  }
}

export function unflatten(index: number, [width, height]: Triple): Triple {
  return [index % width, Math.floor(index / width) % height, Math.floor(index / (width * height))];
}

/** What the lanes do together comes after all that each did, and before all that each will. */
function resumeTogether<W extends { readonly thread: Thread }>(
  waiters: readonly W[],
  finish: (waiter: W) => void,
): void {
  const { watcher, team } = waiters[0].thread.block;
  if (watcher) {
    const agents = waiters.map(({ thread }) => thread.agent);
    const known = pooled(team, agents, watcher.now + 1);
    for (const agent of agents) agent.known = known;
  }
  for (const waiter of waiters) {
    finish(waiter);
    waiter.thread.wake();
  }
  if (watcher) watcher.now++;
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
    resumeTogether(meeting.waiters, ({ after }) => after?.(meeting.values as never[], meeting.members));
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
  readonly convergences = new Map<number, Convergence<Thread>>();
  private readonly barriers: (Barrier | undefined)[] = [];
  readonly machine: Machine;
  readonly watcher: Watcher | undefined;
  readonly team: Team;

  /** `first` counts the threads of the blocks before it. */
  constructor(
    readonly run: Run,
    readonly shape: Shape,
    readonly id: Triple,
    first: number,
    readonly regions: BlockRegions,
  ) {
    const [x, y, z] = shape.block;
    this.machine = run.machine;
    this.watcher = run.watcher;
    this.team = new Team(first, x * y * z);
    for (let left = x * y * z; left > 0; left -= WARP_SIZE) this.warps.push(new Warp(Math.min(left, WARP_SIZE)));
    this.liveWarps = this.warps.length;
  }

  convergenceOf(first: number, lanes: number): Convergence<Thread> {
    const make = () =>
      new Convergence<Thread>(this.warps.slice(first / WARP_SIZE, (first + lanes) / WARP_SIZE), resumeTogether);
    return once(this.convergences, first + lanes / WARP_SIZE, make);
  }

  barrier(id: number, count: number | undefined): Barrier {
    const known = this.barriers[id];
    if (known && count === undefined && known.count === undefined) return known;
    if (!BARRIER_NAMES[id]) throw new Fault(`there is no barrier ${id}: they go from 0 to 15`);
    if (count !== undefined && (count <= 0 || count % WARP_SIZE !== 0))
      throw new Fault(`a barrier's thread count must be a positive multiple of ${WARP_SIZE}, not ${count}`);
    const barrier = known ?? new Barrier(this);
    this.barriers[id] = barrier;
    barrier.count = count && count / WARP_SIZE;
    return barrier;
  }

  leave({ warp, lane, index }: Thread): void {
    warp.leave(lane);
    if (this.convergences.size > 0) for (const convergence of this.convergences.values()) convergence.closeComplete();
    if (warp.live === 0) this.liveWarps--;
    for (const barrier of this.barriers) barrier?.update(index >> 5);
  }
}
