// Lanes that leave a loop wait for its end in a mask, one for each block that they leave for. Checked arithmetic gives a loop
// hundreds of ways out that only trap, so those share a block.

import { orderBlocks } from "../../../ir/analysis/flow.js";
import { Loops, NO_LOOP } from "../../../ir/analysis/loops.js";
import type { Block, Func } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { once } from "../../../ir/support/memo.js";

/** So many stay apart, and a debugger can tell which one it was. */
const MOST_APART = 8;

const onlyTraps = ({ nodes }: Block) => nodes[0].op === Op.Trap && nodes[1].op === Op.Unreachable;

export function mergeTraps(fn: Func): void {
  const traps = fn.blocks.filter(onlyTraps);
  if (traps.length <= MOST_APART) return;
  const loops = new Loops(fn);
  const byNest = new Map<number, Block[]>();
  for (const trap of traps) {
    const nest = loops.nestOf(trap.preds[0]);
    if (nest !== NO_LOOP && trap.preds.every((pred) => loops.nestOf(pred) === nest))
      once(byNest, nest, () => []).push(trap);
  }
  for (const [header, [shared, ...others]] of byNest) {
    if (others.length < MOST_APART) continue;
    shared.nodes[0].at = fn.blocks[header].terminator.at;
    for (const trap of others) {
      for (const pred of trap.preds) {
        pred.succs[pred.succs.indexOf(trap)] = shared;
        shared.preds.push(pred);
      }
    }
  }
  orderBlocks(fn);
}
