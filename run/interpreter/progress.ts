// How far a thread has come through a function. The lanes of a wave run in step, so those meet that have come equally
// far: through the same calls, and in the same turn of each loop.

import { reversePostorder } from "../../ir/analysis/flow.js";
import { Loops, NO_LOOP } from "../../ir/analysis/loops.js";
import type { Block, Func } from "../../ir/core/module.js";
import { all, js, type Source } from "../cpu/generate.js";

/** A block, or a loop round it. */
export interface Level {
  /** In reverse postorder. */
  readonly rank: number;
  /** The word of the frame that counts a loop's turns. */
  readonly turns?: number;
  readonly outer: Level | undefined;
}

export class Progress {
  /** By block id. */
  readonly levels: Level[] = [];
  private readonly byHeader: Required<Level>[] = [];
  private readonly loops: Loops;

  constructor(fn: Func, newWord: () => number) {
    this.loops = new Loops(fn);
    const { byHeader, loops } = this;
    for (const [rank, { id }] of reversePostorder(fn).entries()) {
      if (loops.loopOf[id] === id) byHeader[id] = { rank, turns: newWord(), outer: byHeader[loops.outer[id]] };
      this.levels[id] = { rank, outer: byHeader[loops.loopOf[id]] };
    }
  }

  /** What an edge does to the counts. */
  crossing(from: Block, to: Block): Source {
    const { loops, byHeader } = this;
    const steps: Source[] = [];
    let loop = this.levels[from.id] ? loops.loopOf[to.id] : NO_LOOP;
    for (; !loops.contains(loop, from.id); loop = loops.outer[loop]) steps.push(js`r[${byHeader[loop].turns}] = 0;`);
    if (loop === to.id) steps.push(js`r[${byHeader[loop].turns}]++;`);
    return all(steps);
  }
}

/** From the outermost level in, so that an earlier place sorts first. */
export function placeIn(innermost: Level | undefined, frame: Int32Array): number[] {
  const place: number[] = [];
  for (let level = innermost; level; level = level.outer)
    place.push(level.turns === undefined ? 0 : frame[level.turns], level.rank);
  return place.reverse();
}
