// One of a block's barriers. As on hardware, it counts whole warps: one arrives when all its live lanes have.

import { type Agent, passBarrier, pooled, type Team } from "../checks/order.js";
import type { Watcher } from "../checks/watcher.js";
import { countOnes } from "./bits.js";
import { lowestLane } from "./shuffle.js";

/** Is told how many threads took part, and how many of them voted true. */
export type AfterBarrier = (votes: number, threads: number) => void;

interface Member {
  readonly index: number;
  readonly agent: Agent;
  afterBarrier: AfterBarrier | undefined;
  wake(): void;
}

interface Members {
  readonly threads: readonly Member[];
  readonly warps: readonly { readonly live: number }[];
  readonly liveWarps: number;
  readonly watcher: Watcher | undefined;
  readonly team: Team;
}

/** Masks of a warp's lanes. */
interface Arrival {
  readonly warp: number;
  came: number;
  waiting: number;
  votes: number;
}

export class Barrier {
  /** Of warps. Without it, the barrier is for all that are live. */
  count: number | undefined;
  private readonly gathering: (Arrival | undefined)[];
  private arrived: Arrival[] = [];

  constructor(private readonly block: Members) {
    this.gathering = block.warps.map(() => undefined);
  }

  arrive({ index }: Member, vote: boolean, waits: boolean): void {
    const warp = index >> 5;
    const arrival = this.gathering[warp] ?? { warp, came: 0, waiting: 0, votes: 0 };
    this.gathering[warp] = arrival;
    arrival.came |= 1 << index;
    if (waits) arrival.waiting |= 1 << index;
    if (vote) arrival.votes |= 1 << index;
    this.update(warp);
  }

  /** Call it too when one of the warp's threads exits. */
  update(warp: number): void {
    const arrival = this.gathering[warp];
    if (arrival && (this.block.warps[warp].live & ~arrival.came) === 0) {
      this.gathering[warp] = undefined;
      this.arrived.push(arrival);
    }
    if (this.arrived.length > 0 && this.arrived.length >= (this.count ?? this.block.liveWarps)) this.open();
  }

  private open(): void {
    const { watcher, team, liveWarps } = this.block;
    if (watcher) {
      const agents = this.threadsIn("came").map(({ agent }) => agent);
      const known = this.arrived.length < liveWarps ? pooled(team, agents, ++watcher.now) : undefined;
      if (known) for (const { agent } of this.threadsIn("waiting")) agent.known = known;
      else passBarrier(team, agents, ++watcher.now);
    }
    const total = (field: keyof Arrival) => this.arrived.reduce((sum, each) => sum + countOnes(each[field]), 0);
    const [votes, threads] = [total("votes"), total("came")];
    const { arrived } = this;
    this.arrived = [];
    for (const { warp, waiting } of arrived) {
      for (let left = waiting; left !== 0; left &= left - 1) {
        const thread = this.block.threads[32 * warp + lowestLane(left)];
        thread.afterBarrier?.(votes, threads);
        thread.wake();
      }
    }
  }

  private threadsIn(field: "came" | "waiting"): Member[] {
    const found: Member[] = [];
    for (const arrival of this.arrived)
      for (let left = arrival[field]; left !== 0; left &= left - 1)
        found.push(this.block.threads[32 * arrival.warp + lowestLane(left)]);
    return found;
  }
}
