// `cp.async` and `cp.async.bulk`. A copy is made at once, and claims its destination until a thread has waited for it,
// so that a missing wait is a fault and not a lucky result. Copies may overlap each other.

import type { Claim } from "../cpu/claims.js";
import { Fault, Space } from "../cpu/memory.js";
import type { Thread } from "../cpu/threads.js";
import { mbarrierAt } from "./mbarriers.js";
import type { Pointer } from "./warp.js";

const BULK_UNIT = 16;

/** A thread's copies that it hasn't waited for. */
class Groups {
  /** Oldest first; the last is not yet committed. */
  groups: Claim[][] = [[]];
  /** How many of them have read their sources. */
  private read = 0;

  constructor(private readonly thread: Thread) {}

  add(claims: readonly Claim[]): void {
    this.groups[this.groups.length - 1].push(...claims);
  }

  commit(): void {
    this.groups.push([]);
  }

  waitForAll(): void {
    this.commit();
    this.wait(0);
  }

  /** Until at most `left` committed groups are pending, or with `onlySources`, still have their sources to read. */
  wait(left: number, onlySources = false): void {
    const done = Math.max(this.groups.length - 1 - left, 0);
    const groups = onlySources ? this.groups.slice(this.read, done) : this.groups.splice(0, done);
    this.read = onlySources ? Math.max(this.read, done) : Math.max(this.read - done, 0);
    for (const claim of groups.flat()) if (!onlySources || claim.isSource) this.thread.block.claims.release(claim);
  }
}

const PLAIN = new WeakMap<Thread, Groups>();
const BULK = new WeakMap<Thread, Groups>();

/** Bulk copies have groups of their own. */
export function groupsOf(thread: Thread, bulk: boolean): Groups {
  const all = bulk ? BULK : PLAIN;
  const groups = all.get(thread) ?? new Groups(thread);
  all.set(thread, groups);
  return groups;
}

/** `mask` has a bit for each byte of every 16, and those past `sourceSize` become zeros. */
function copy(thread: Thread, to: Pointer, from: Pointer, size: number, sourceSize: number, mask = 0xffff): Claim[] {
  const { memory, block } = thread;
  const align = Math.min(size, BULK_UNIT);
  const source = sourceSize > 0 ? memory.access(from.space, from.address, sourceSize, align, false) : undefined;
  const target = memory.accessUnclaimed(to.space, to.address, size, align);
  for (let byte = 0; byte < size; byte++) {
    const value = source && byte < sourceSize ? source.getUint8((from.address >>> 0) + byte) : 0;
    if ((mask >> (byte % BULK_UNIT)) & 1) target.setUint8((to.address >>> 0) + byte, value);
  }
  const { position } = thread;
  const describe = () => {
    const line = thread.siteOf(position).location?.line;
    return `the asynchronous copy that thread (${thread.id.join(",")}) began${line ? ` on line ${line}` : ""}`;
  };
  const claim = ({ space, address }: Pointer, isSource: boolean): Claim => {
    const start = memory.windowBase(space) + address;
    return { start, end: start + size, isSource, describe };
  };
  const claims = from.space === Space.Shared ? [claim(to, false), claim(from, true)] : [claim(to, false)];
  for (const each of claims) block.claims.add(each);
  return claims;
}

export function copyAsync(thread: Thread, to: Pointer, from: Pointer, size: number, sourceSize: number): void {
  if (sourceSize > size) throw new Fault(`a copy of ${size} bytes can't read ${sourceSize}`);
  groupsOf(thread, false).add(copy(thread, to, from, size, sourceSize));
}

/** It completes through the mbarrier at `completion`, or without one in a group. */
export function copyBulk(
  thread: Thread,
  to: Pointer,
  from: Pointer,
  size: number,
  completion?: Pointer,
  mask?: number,
): void {
  if (size % BULK_UNIT !== 0) throw new Fault(`a bulk copy's size must be a multiple of ${BULK_UNIT}, not ${size}`);
  const claims = size > 0 ? copy(thread, to, from, size, size, mask) : [];
  const mbarrier = completion && mbarrierAt(thread, completion);
  if (mbarrier) {
    mbarrier.track(claims);
    mbarrier.complete(size);
  } else groupsOf(thread, true).add(claims);
}

/** `cp.async.mbarrier.arrive`. Only with `.noinc` does the arrival count, as the other form first adds one to be pending. */
export function arriveAfterCopies(thread: Thread, pointer: Pointer, counts: boolean): void {
  const mbarrier = mbarrierAt(thread, pointer);
  const own = groupsOf(thread, false);
  own.groups = own.groups.map((group) => group.filter((claim) => thread.block.claims.holds(claim)));
  mbarrier.track(own.groups.flat());
  if (counts) mbarrier.arrive({ count: 1, drops: false, mustNotComplete: false });
}
