// Wait counts. An access takes effect at once, but its result counts as in flight until a wait has covered it, and
// touching it before then is a Fault.

import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { Fault } from "../../cpu/memory.js";
import { type Site, SLOTS, slotName } from "../site.js";

export class Counter {
  /** Accesses are numbered from 1, and those up to `done` have finished. */
  issued = 0;
  done = 0;
  /** The last access that may finish out of order. Until it has, only a wait for 0 says anything. */
  private unordered = 0;
  /** By slot: the last access that writes it. */
  private readonly numbers = new Float64Array(SLOTS);
  private readonly writers = new Array<Site>(SLOTS);

  /** `follows` says whether a unit's access finishes after an earlier one, and so may overwrite its result. */
  constructor(
    readonly name: string,
    private readonly follows: (unit: string, earlier: Site) => boolean,
  ) {}

  issue(site: Site, inOrder: boolean): void {
    this.issued++;
    if (!inOrder) this.unordered = this.issued;
    for (const slot of site.writes) {
      this.numbers[slot] = this.issued;
      this.writers[slot] = site;
    }
  }

  wait(count: number): void {
    if (count === 0 || this.unordered <= this.done) this.done = Math.max(this.done, this.issued - count);
  }

  check(site: Site, unit: string): void {
    const { numbers, done } = this;
    if (done === this.issued) return;
    for (const slot of site.reads) if (numbers[slot] > done) this.refuse("reads", slot);
    for (const slot of site.writes) {
      if (numbers[slot] > done && !this.follows(unit, this.writers[slot])) this.refuse("overwrites", slot);
    }
  }

  private refuse(verb: string, slot: number): never {
    const count = this.unordered > this.done ? 0 : this.issued - this.numbers[slot];
    const load = this.writers[slot].describe();
    throw new Fault(
      `${verb} ${slotName(slot)} while ${load} may be in flight; it needs a wait for ${this.name}(${count})`,
    );
  }
}

export class Counters {
  readonly vm: Counter;
  readonly lgkm: Counter;
  /** What counts vector stores, and what counts scalar loads. */
  readonly vs: Counter;
  readonly km: Counter;

  constructor({ hasStoreCounter, hasSplitCounters, hasOrderedResults }: Family) {
    const [vm, lgkm, vs] = hasSplitCounters ? ["loadcnt", "dscnt", "storecnt"] : ["vmcnt", "lgkmcnt", "vscnt"];
    this.vm = new Counter(vm, (unit) => hasOrderedResults && unit === "VMEM");
    this.lgkm = new Counter(lgkm, (unit, earlier) => unit === "LDS" && earlier.unit === "LDS");
    this.vs = hasStoreCounter ? new Counter(vs, () => false) : this.vm;
    this.km = hasSplitCounters ? new Counter("kmcnt", () => false) : this.lgkm;
  }

  issue(site: Site, unit = site.unit): void {
    const isScalar = unit === "SMEM" || unit === "SALU";
    const inOrder = unit === "FLAT" ? site.family.hasOrderedFlat : !isScalar;
    if (unit !== "VMEM") (isScalar ? this.km : this.lgkm).issue(site, inOrder);
    if (unit === "VMEM" || unit === "FLAT") (site.writes.length > 0 ? this.vm : this.vs).issue(site, inOrder);
  }

  drain(): void {
    for (const counter of [this.vm, this.lgkm, this.vs, this.km]) counter.wait(0);
  }

  check(site: Site, unit: string): void {
    this.vm.check(site, unit);
    this.lgkm.check(site, unit);
    if (this.km !== this.lgkm) this.km.check(site, unit);
  }
}

/** What s_waitcnt's immediate asks for. A field of all ones asks for nothing. */
export function waitCounts(family: Family, packed: number): { vm: number; lgkm: number } {
  const field = (at: number, width: number) => (packed >> at) & ((1 << width) - 1);
  const count = (value: number, width: number) => (value === (1 << width) - 1 ? Infinity : value);
  if (family.hasUnsplitWaitCounts) return { vm: count(field(10, 6), 6), lgkm: count(field(4, 6), 6) };
  const lgkmWidth = family.hasWideLgkmCount ? 6 : 4;
  const vm = family.hasWideVmCount ? count(field(0, 4) | (field(14, 2) << 4), 6) : count(field(0, 4), 4);
  return { vm, lgkm: count(field(8, lgkmWidth), lgkmWidth) };
}
