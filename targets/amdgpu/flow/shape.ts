// Readies legal IR for selection on a machine whose threads run in waves (docs/divergence.md). It leaves the blocks laid
// out, Flag.Divergent on whatever may differ between lanes, and exact use counts.

import { removeDeadCode, resolve } from "../../../ir/analysis/uses.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { type Layout, layOut } from "./layout.js";
import { type Divergence, type Escape, findDivergence } from "./uniformity.js";

export type Flow = Layout & Divergence;

export function shapeFlow(fn: Func): Flow {
  const { nodeCount, blocks } = fn;
  const layout = layOut(fn);
  if (dropLonePhis(fn) || fn.nodeCount > nodeCount || fn.blocks !== blocks) removeDeadCode(fn);
  const [divergence, escapes] = findDivergence(fn, layout);
  if (escapes.length > 0) closeLoops(fn, escapes);
  return Object.assign(layout, divergence);
}

function dropLonePhis({ blocks }: Func): boolean {
  let dropped = false;
  for (const { preds, nodes } of blocks) {
    for (let i = 0; preds.length === 1 && nodes[i].op === Op.Phi; i++) {
      nodes[i].replacement = resolve(nodes[i].args[0]);
      dropped = true;
    }
  }
  return dropped;
}

/**
 * A scalar register holds only what the last turn of a loop gave it, so a value leaves a divergent loop through a freeze,
 * which each lane keeps for itself. That goes for divergent values too: a pattern must not look through to their operands.
 */
function closeLoops(fn: Func, escapes: readonly Escape[]): void {
  const frozen = new Map<Node, Node>();
  for (const { user, index } of escapes) {
    const value = user.args[index];
    let freeze = frozen.get(value);
    if (!freeze) {
      const block = value.block as Block;
      freeze = fn.newNode(Op.Freeze, value.type, [value], value.at);
      freeze.flags = Flag.Divergent;
      freeze.block = block;
      block.nodes.splice(-1, 0, freeze);
      frozen.set(value, freeze);
    }
    user.args[index] = freeze;
  }
  removeDeadCode(fn);
}
