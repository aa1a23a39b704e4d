// Gives spilled values their slots. Two share one if their lives, taken as spans of steps, don't meet.

import type { Liveness } from "./liveness.js";
import type { References } from "./references.js";

export interface Slots {
  readonly slotOf: ReadonlyMap<number, number>;
  readonly count: number;
}

export function assignSlots(
  spilled: ReadonlySet<number>,
  { sections, constants }: References,
  { start, end }: Liveness,
  keepsSlots = false,
): Slots {
  const slotOf = new Map<number, number>();
  if (spilled.size === 0) return { slotOf, count: 0 };
  const stored = [...spilled].filter((value) => !constants.has(value));
  const spans = new Map(stored.map((value) => [value, { value, start: start[value], end: end[value] }]));
  // A phi's slot is written at the ends of its predecessors.
  for (const { phis, incoming } of sections) {
    for (const span of phis.flatMap((phi) => spans.get(phi) ?? [])) {
      for (const { from } of incoming) {
        span.start = Math.min(span.start, sections[from].end);
        span.end = Math.max(span.end, sections[from].end);
      }
    }
  }
  const byEnd = [...spans.values()].sort((a, b) => a.end - b.end);
  const free: number[] = [];
  let count = 0;
  let ended = 0;
  for (const span of byEnd.toSorted((a, b) => a.start - b.start)) {
    while (!keepsSlots && byEnd[ended].end < span.start) free.push(slotOf.get(byEnd[ended++].value) as number);
    slotOf.set(span.value, free.pop() ?? count++);
  }
  return { slotOf, count };
}
