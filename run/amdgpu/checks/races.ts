// Tells the checks of a wave's accesses. Machine code doesn't say which plain stores were atomic in the source, nor
// where its fences were. So a wave that reads past the caches, or gets an atomic's old value, is taken to have seen all before.

import { knowing } from "../../checks/order.js";
import type { Watcher } from "../../checks/watcher.js";
import { Manner } from "../../cpu/memory.js";
import type { Access } from "../instructions/addresses.js";
import type { Places } from "../instructions/places.js";
import type { Site } from "../site.js";
import type { Wave } from "../wave.js";
import { keepsBitFields } from "./idle-loads.js";

export class AccessCheck {
  private readonly acquires: boolean;
  /** A plain store may be the other half of it, as when one frees a lock. */
  private readonly isUnwatched: boolean;
  private manner: Manner;
  private hasLookedAhead = false;

  constructor(
    private readonly site: Site,
    private readonly access: Access,
  ) {
    const { reads, writes, returns } = access;
    const isCoherent = ["glc", "scc", "scope"].some((name) => site.number(name) !== 0);
    this.acquires = returns && (writes || isCoherent);
    this.isUnwatched = this.acquires && (!writes || /SWAP|XCHG|CMPST/.test(site.name));
    this.manner = reads && writes ? Manner.Atomic | Manner.Updates : isCoherent ? Manner.Atomic : Manner.Plain;
  }

  /** A wave's lanes run in step, so each instruction's accesses follow all of the last one's. */
  begin(watcher: Watcher, { agent, block }: Wave): void {
    if (!this.hasLookedAhead && this.manner === Manner.Plain && keepsBitFields(this.site, block.image))
      this.manner = Manner.Copies;
    this.hasLookedAhead = true;
    agent.inStepUntil = ++watcher.now;
    if (this.acquires) agent.known = knowing(0, 2 ** 31, -1, watcher.now, [], true);
  }

  lane(watcher: Watcher, wave: Wave, { common, regions, offsets, sizes }: Places, lane: number): void {
    const { agent } = wave;
    const { site, access } = this;
    const region = common ?? regions[lane];
    const offset = offsets[lane];
    const size = common ? access.size : sizes[lane];
    agent.thread = agent.first + lane;
    if (size === 0) return;
    if (region) {
      if (access.writes) wave.stores.record(region.base + offset, size, !access.returns);
      else wave.stores.checkVectorLoad(region.base + offset);
      if (!this.isUnwatched) watcher.access(agent, site.address, region, offset, size, access.writes, this.manner);
      return;
    }
    wave.scratchWritten ??= new Uint8Array(wave.size * wave.layout.scratchBytes);
    if (!watcher.touch(wave.scratchWritten, offset, size, access.writes) && this.manner !== Manner.Copies)
      watcher.unwritten(agent, site.address, `byte ${offset % wave.layout.scratchBytes} of its scratch`);
  }
}

/** For an instruction whose lanes each read another's register. */
export function checkSources(site: Site, wave: Wave, sourceOf: (lane: number) => number): void {
  const { watcher } = wave.block;
  const lanes = wave.activeLanes();
  if (!watcher || lanes.length === wave.size) return;
  const lane = lanes.find((each) => sourceOf(each) >= 0 && !wave.isActive(sourceOf(each)));
  if (lane === undefined) return;
  const does = `reads lane ${sourceOf(lane)}, which has exited, is in another branch, or is past the block's end`;
  watcher.note("absent lane", { thread: wave.agent.first + lane, site: site.address, does });
}

/** Compilers take this reciprocal only to divide integers. */
export function checkDivisor(site: Site, wave: Wave, wordOf: (lane: number) => number): void {
  const lane = wave.block.watcher && wave.activeLanes().find((each) => wordOf(each) << 1 === 0);
  if (lane !== undefined)
    wave.block.watcher?.note("division by zero", {
      thread: wave.agent.first + lane,
      site: site.address,
      does: "has a divisor of 0",
    });
}
