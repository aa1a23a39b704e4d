// How soon a value is wanted again, which decides what is spilled. Only a function that spills pays for it.

import { intTable } from "../../ir/support/tables.js";
import type { References } from "./references.js";
import { NONE } from "./references.js";

/** Later than any step. */
export const NEVER = 2 ** 29;

function eachUse(
  { sections, values, inputsAt, resultsAt }: References,
  visit: (value: number, step: number) => void,
): void {
  for (const { start, end, outgoing } of sections) {
    for (let step = start; step < end; step++) {
      for (let at = inputsAt[step]; at < resultsAt[step]; at++) if (values[at] >= 0) visit(values[at], step);
    }
    for (const { args } of outgoing) for (const value of args) if (value >= 0) visit(value, end - 1);
  }
}

export class NextUses {
  /** The steps that read each value, in order, from its place in `firstUse` to the next value's. */
  private readonly uses: Int32Array;
  private readonly firstUse: Int32Array;
  /** By value: its next use, as of the last time that `distance` was asked. The steps that it is asked at only rise. */
  private readonly ahead: Int32Array;
  /** By step, the first and the last step of the innermost loop round it, or of the function. */
  private readonly loopStart: Int32Array;
  private readonly loopEnd: Int32Array;

  constructor(references: References) {
    const { valueCount, sections, stepCount } = references;
    const firstUse = intTable(valueCount + 1);
    eachUse(references, (value) => firstUse[value + 1]++);
    for (let value = 0; value < valueCount; value++) firstUse[value + 1] += firstUse[value];
    this.firstUse = firstUse;
    this.uses = intTable(firstUse[valueCount]);
    const cursors = firstUse.slice();
    eachUse(references, (value, step) => {
      this.uses[cursors[value]++] = step;
    });
    this.ahead = intTable(valueCount, NONE);
    this.loopStart = intTable(stepCount);
    this.loopEnd = intTable(stepCount);
    const loops = [[stepCount, stepCount]];
    for (const { start, end, incoming } of sections) {
      while (loops[loops.length - 1][1] <= start) loops.pop();
      const latchEnd = incoming.reduce((most, { from }) => Math.max(most, sections[from].end), 0);
      if (latchEnd > start) loops.push([start, latchEnd]);
      this.loopStart.fill(loops[loops.length - 1][0], start, end);
      this.loopEnd.fill(loops[loops.length - 1][1], start, end);
    }
  }

  /** The step of the first use from `step` on, as the blocks are ordered; NEVER if there is none. */
  from(value: number, step: number): number {
    const { uses } = this;
    const end = this.firstUse[value + 1];
    let low = this.firstUse[value];
    for (let high = end; low < high; ) {
      const middle = (low + high) >> 1;
      if (uses[middle] < step) low = middle + 1;
      else high = middle;
    }
    return low < end ? uses[low] : NEVER;
  }

  /** In steps. The loop's next turn comes before whatever follows the loop. */
  distance(value: number, step: number): number {
    const { ahead } = this;
    const end = this.loopEnd[step];
    if (ahead[value] < step) ahead[value] = this.from(value, step);
    if (ahead[value] < end) return ahead[value] - step;
    const start = this.loopStart[step];
    return Math.min(this.from(value, start) - start + end - step, this.loopStart.length * 2);
  }
}
