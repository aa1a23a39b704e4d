// The packed immediates of s_waitcnt ("waitcnt"), s_waitcnt_depctr ("depctr") and s_delay_alu ("delay").

import type { Counter, Isa } from "./isa.js";

export type Counts = Readonly<Record<string, number>>;

const idleCount = (group: string, { positions }: Counter) => (group === "delay" ? 0 : (1 << positions.length) - 1);

/** What each counter holds when it asks for nothing: its largest value, but 0 for a delay. */
export function idleCounts(isa: Isa, group: string): Counts {
  return Object.fromEntries(isa.counters(group).map((counter) => [counter.name, idleCount(group, counter)]));
}

/** A counter that is left out is idle, and one that is too large for its field is clamped. */
export function packCounts(isa: Isa, group: string, counts: Counts): number {
  let packed = 0;
  for (const counter of isa.counters(group)) {
    const { name, positions } = counter;
    const count = Math.min(counts[name] ?? idleCount(group, counter), (1 << positions.length) - 1);
    for (let bit = 0; bit < positions.length; bit++) packed |= ((count >> bit) & 1) << positions[bit];
  }
  return packed;
}

export function unpackCounts(isa: Isa, group: string, packed: number): Counts {
  const counts: Record<string, number> = {};
  for (const { name, positions } of isa.counters(group)) {
    counts[name] = positions.reduce((count, position, bit) => count | (((packed >> position) & 1) << bit), 0);
  }
  return counts;
}
