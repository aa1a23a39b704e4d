// The packed immediates of s_waitcnt ("waitcnt"), s_waitcnt_depctr ("depctr") and s_delay_alu ("delay").

import type { Isa } from "./isa.js";

export type Counts = Readonly<Record<string, number>>;

/** What each counter holds when it asks for nothing: its largest value, but 0 for a delay. */
export function idleCounts(isa: Isa, group: string): Counts {
  return unpackCounts(isa, group, group === "delay" ? 0 : 0xffff);
}

/** A counter that is left out is idle, and one that is too large for its field is clamped. */
export function packCounts(isa: Isa, group: string, counts: Counts): number {
  const all = { ...idleCounts(isa, group), ...counts };
  let packed = 0;
  for (const { name, positions } of isa.counters(group)) {
    const count = Math.min(all[name], (1 << positions.length) - 1);
    for (const [bit, position] of positions.entries()) packed |= ((count >> bit) & 1) << position;
  }
  return packed;
}

export function unpackCounts(isa: Isa, group: string, packed: number): Counts {
  const countAt = (positions: readonly number[]) =>
    positions.reduce((count, position, bit) => count | (((packed >> position) & 1) << bit), 0);
  return Object.fromEntries(isa.counters(group).map(({ name, positions }) => [name, countAt(positions)]));
}
