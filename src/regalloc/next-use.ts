// How soon a value is wanted again, which decides what is spilled. Only a function that spills pays for it.

import { intTable } from "../../ir/support/tables.js";
import type { References } from "./references.js";

export class NextUses {
  /** By value, the steps that read it, in order. */
  private readonly uses: number[][];
  /** By step, the first and the last step of the innermost loop round it, or of the function. */
  private readonly loopStart: Int32Array;
  private readonly loopEnd: Int32Array;

  constructor({ valueCount, sections, values, inputsAt, resultsAt, stepCount }: References) {
    this.uses = Array.from({ length: valueCount }, () => []);
    this.loopStart = intTable(stepCount);
    this.loopEnd = intTable(stepCount);
    const loops = [[stepCount, stepCount]];
    for (const { start, end, incoming, outgoing } of sections) {
      while (loops[loops.length - 1][1] <= start) loops.pop();
      const latchEnd = incoming.reduce((most, { from }) => Math.max(most, sections[from].end), 0);
      if (latchEnd > start) loops.push([start, latchEnd]);
      this.loopStart.fill(loops[loops.length - 1][0], start, end);
      this.loopEnd.fill(loops[loops.length - 1][1], start, end);
      for (let step = start; step < end; step++) {
        for (let at = inputsAt[step]; at < resultsAt[step]; at++) if (values[at] >= 0) this.uses[values[at]].push(step);
      }
      for (const { args } of outgoing) for (const value of args) if (value >= 0) this.uses[value].push(end - 1);
    }
  }

  /** The step of the first use from `step` on, as the blocks are ordered; Infinity if there is none. */
  from(value: number, step: number): number {
    const uses = this.uses[value];
    let low = 0;
    for (let high = uses.length; low < high; ) {
      const middle = (low + high) >> 1;
      if (uses[middle] < step) low = middle + 1;
      else high = middle;
    }
    return low < uses.length ? uses[low] : Infinity;
  }

  /** In steps. The loop's next turn comes before whatever follows the loop. */
  distance(value: number, step: number): number {
    const start = this.loopStart[step];
    const end = this.loopEnd[step];
    const ahead = this.from(value, step);
    if (ahead < end) return ahead - step;
    return Math.min(this.from(value, start) - start + end - step, this.loopStart.length * 2);
  }
}
