// Watches one launch's accesses for races, and for reads of what nothing wrote. It may miss a race, but two accesses
// that it reports have nothing to order them.

import { Manner, type Region, Space } from "../cpu/memory.js";
import { type Deed, Findings } from "./findings.js";
import { type Agent, joined, knows } from "./order.js";
import { FIELDS, MAX_WATCHED_BYTES, Shadow } from "./shadow.js";
import type { StoreLog } from "./stores.js";

/** A write that conflicts with an earlier access. It is no race if it leaves the bytes as they were. */
interface Suspect {
  readonly region: Region;
  readonly offset: number;
  readonly before: Uint8Array;
  report(): void;
}

export class Watcher {
  readonly findings = new Findings();
  now = 1;
  private readonly suspects: Suspect[] = [];
  /** The writes that have been in a race. One report of each is enough, and keeps a racy kernel quick. */
  private readonly racyWrites = new Set<number>();
  private readonly globals: Region[] = [];

  constructor(private readonly log?: StoreLog) {}

  /** Call it before the access is made. */
  access(
    agent: Agent,
    site: number,
    region: Region,
    offset: number,
    size: number,
    writes: boolean,
    manner: Manner,
  ): void {
    if (this.suspects.length > 0) this.settle();
    if (manner & Manner.Speculates) return;
    if (writes && region.space === Space.Global) this.log?.begin(agent.thread, site, region, offset, size);
    if (region.space === Space.Local) {
      if (!this.touch(region.written, offset, size, writes) && !(manner & Manner.Copies))
        this.unwritten(agent, site, region.describe(offset));
      return;
    }
    const shadow = region.shadow ?? this.shadowOf(region);
    if (!shadow) return;
    while ((offset | size) & ((1 << shadow.shift) - 1)) shadow.halveCells();
    const [first, end] = [(offset >> shadow.shift) * FIELDS, ((offset + size) >> shadow.shift) * FIELDS];
    const mark = 2 * site + (manner & Manner.Atomic);
    if (manner & Manner.Atomic) this.synchronise(agent, shadow, offset, writes, manner);
    if (region.space === Space.Shared && (!writes || manner & Manner.Updates) && shadow.writes[first] === 0) {
      const isUnwritten = !(manner & Manner.Copies) && shadow.writes.subarray(first, end).every((field) => field === 0);
      if (isUnwritten) this.unwritten(agent, site, region.describe(offset));
    }
    for (let at = first; at < end; at += FIELDS) {
      if (writes) this.write(agent, mark, region, shadow, at);
      else this.read(agent, mark, region, shadow, at, manner);
    }
    if (writes && manner & Manner.Atomic) this.publish(agent, shadow, offset, manner);
  }

  fence(agent: Agent): void {
    agent.fenced = ++this.now;
    agent.team.hasFenced = true;
  }

  /** What needs no second access. */
  note(kind: "division by zero" | "absent lane", ...deeds: Deed[]): void {
    this.findings.add(`${kind} ${deeds[0].site}`, () => ({ kind, deeds }));
  }

  unwritten({ thread }: Agent, site: number, place: string): void {
    const deeds = [{ thread, site, does: `reads ${place}, which nothing has written` }];
    this.findings.add(`uninitialised ${site}`, () => ({ kind: "uninitialised read", deeds }));
  }

  /** For private memory: notes a write, and gives whether any of the bytes is written. */
  touch(written: Uint8Array, offset: number, size: number, writes: boolean): boolean {
    let isWritten = 0;
    for (let at = offset; at < offset + size; at++) {
      if (writes) written[at] = 1;
      isWritten |= written[at];
    }
    return isWritten !== 0;
  }

  finish(): void {
    this.settle();
    this.log?.end();
    for (const region of this.globals) region.shadow = undefined;
  }

  private shadowOf(region: Region): Shadow | undefined {
    if (region.readOnly || region.bytes.length > MAX_WATCHED_BYTES) return undefined;
    if (region.space !== Space.Shared) this.globals.push(region);
    const shadow = new Shadow(region.bytes.length);
    region.shadow = shadow;
    return shadow;
  }

  private read(agent: Agent, mark: number, region: Region, shadow: Shadow, at: number, manner: Manner): void {
    const { writes, firstReads } = shadow;
    if (writes[at] !== 0 && !agent.follows(writes[at] - 1, writes[at + 1]))
      this.conflict(agent, mark, false, region, writes, at);
    // An update's write comes next, and stands for both.
    if (manner & Manner.Updates) return;
    const isFirst = firstReads[at] === 0 || agent.follows(firstReads[at] - 1, firstReads[at + 1]);
    this.enter(isFirst ? firstReads : shadow.lastReads, at, agent, mark);
  }

  private write(agent: Agent, mark: number, region: Region, shadow: Shadow, at: number): void {
    this.compare(agent, mark, region, shadow.writes, at);
    if (shadow.firstReads[at] !== 0) {
      this.compare(agent, mark, region, shadow.firstReads, at);
      this.compare(agent, mark, region, shadow.lastReads, at);
    }
    if (mark & 1) this.keepPlainWrite(shadow, at);
    this.enter(shadow.writes, at, agent, mark);
  }

  /** The first atomic after a plain write, such as a counter's clearing, mustn't hide that write from the others. */
  private keepPlainWrite({ writes, firstReads, lastReads }: Shadow, at: number): void {
    if (writes[at] === 0 || writes[at + 2] & 1) return;
    const plane = firstReads[at] === 0 ? firstReads : lastReads;
    plane[at] = writes[at];
    plane[at + 1] = writes[at + 1];
    plane[at + 2] = ~writes[at + 2];
  }

  private enter(plane: Int32Array, at: number, { thread }: Agent, mark: number): void {
    plane[at] = thread + 1;
    plane[at + 1] = this.now;
    plane[at + 2] = mark;
  }

  private compare(agent: Agent, mark: number, region: Region, plane: Int32Array, at: number): void {
    if (plane[at] !== 0 && !agent.follows(plane[at] - 1, plane[at + 1]))
      this.conflict(agent, mark, true, region, plane, at);
  }

  private conflict(agent: Agent, mark: number, writes: boolean, region: Region, plane: Int32Array, at: number): void {
    const isKeptWrite = plane[at + 2] < 0;
    const other = isKeptWrite ? ~plane[at + 2] : plane[at + 2];
    if (mark & other & 1) return;
    const shadow = region.shadow as Shadow;
    const wrote = isKeptWrite || plane === shadow.writes;
    const [writer, second] = writes ? [mark, other] : [other, mark];
    // A plain read beside an atomic write may yet turn out to be a guess, and mustn't hide the others that race with that write.
    const read = writer & 1 && writes !== wrote ? second >> 1 : undefined;
    const key = read === undefined ? writer : ~second;
    if (this.racyWrites.has(key) || knows(agent.known, plane[at] - 1, plane[at + 1])) return;
    const offset = (at / FIELDS) << shadow.shift;
    const verb = (does: string, each: number) => `${does}${each & 1 ? " atomically" : ""}`;
    const deeds = [
      {
        thread: agent.thread,
        site: mark >> 1,
        does: verb(`${writes ? "writes" : "reads"} ${region.describe(offset)}`, mark),
      },
      {
        thread: plane[at] - 1,
        site: other >> 1,
        does: `${verb(wrote ? "wrote it" : "read it", other)}, and nothing orders the two`,
      },
    ];
    const report = () => {
      this.racyWrites.add(key);
      this.findings.add(`race ${key}`, () => ({ kind: "data race", deeds, read }));
    };
    if (!writes) report();
    else
      this.suspects.push({ region, offset, before: region.bytes.slice(offset, offset + (1 << shadow.shift)), report });
  }

  private settle(): void {
    for (const { region, offset, before, report } of this.suspects.splice(0))
      if (before.some((byte, index) => byte !== region.bytes[offset + index])) report();
  }

  private synchronise(agent: Agent, shadow: Shadow, offset: number, writes: boolean, manner: Manner): void {
    if (writes && !(manner & Manner.Updates)) return;
    const published = shadow.published.size > 0 ? shadow.published.get(offset & ~3) : undefined;
    if (published) agent.acquire(published);
    if (!(manner & Manner.Updates)) return;
    const at = (offset >> shadow.shift) * FIELDS;
    for (const reads of [shadow.firstReads, shadow.lastReads])
      if (reads[at] === agent.thread + 1 && agent.team.time <= reads[at + 1] && reads[at + 2] >= 0)
        this.findings.guesses.add(reads[at + 2] >> 1);
  }

  /** A fence by any thread of the block will do, since code often has all fence, meet at a barrier, and one give the signal. */
  private publish(agent: Agent, { published }: Shadow, offset: number, manner: Manner): void {
    if (manner & Manner.Releases) this.fence(agent);
    if (!agent.team.hasFenced) return;
    const before = published.get(offset & ~3);
    published.set(offset & ~3, joined(before ? [agent.release(), before] : [agent.release()]));
  }
}
