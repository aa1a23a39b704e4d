// Which values live across a call on some path.

import { byteTable, intTable } from "../../ir/support/tables.js";
import type { Liveness } from "./liveness.js";
import { type References, StepKind } from "./references.js";

/** By value: 1 if it does. */
export function findCrossings(references: References, { liveIn, isLast }: Liveness): Uint8Array {
  const { sections, valueCount, values, inputsAt, resultsAt, kinds } = references;
  const crosses = byteTable(valueCount);
  // Going backwards: how many calls had been passed when each value came to life.
  const since = intTable(valueCount);
  let calls = 0;
  const begin = (value: number) => {
    if (since[value] < calls) crosses[value] = 1;
  };
  for (const [block, { start, end, outgoing, phis }] of sections.entries()) {
    for (const phi of phis) since[phi] = references.calls.length;
    for (const { to, args } of outgoing)
      for (const value of [...liveIn[to], ...args]) if (value >= 0) since[value] = calls;
    for (let step = end - 1; step > start; step--) {
      for (let at = resultsAt[step]; at < inputsAt[step + 1]; at++) if (!isLast[at]) begin(values[at]);
      if (kinds[step] === StepKind.Call) calls++;
      for (let at = inputsAt[step]; at < resultsAt[step]; at++) if (isLast[at]) since[values[at]] = calls;
    }
    for (const value of [...liveIn[block], ...phis]) begin(value);
  }
  return crosses;
}
