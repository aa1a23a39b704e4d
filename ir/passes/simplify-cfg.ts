// CFG simplification: bypasses empty blocks, folds the branches that this makes needless, and merges blocks that always run together.
// No instruction changes the set of threads that run it. Blocks are in order before and after.

import { orderBlocks } from "../analysis/flow.js";
import { resolve } from "../analysis/uses.js";
import type { Block, Func } from "../core/module.js";
import { Op } from "../core/ops.js";
import { foldBranches } from "./branches.js";

export function simplifyCfg(fn: Func): void {
  if (fn.blocks.length === 1) return;
  if (bypassEmptyBlocks(fn)) foldBranches(fn);
  mergeBlocks(fn);
}

/** An empty block before a phi stays, because the phi's copies need a place. */
function bypassEmptyBlocks(fn: Func): boolean {
  const { blocks } = fn;
  let onward: (Block | undefined)[] | undefined;
  for (let b = blocks.length - 1; b > 0; b--) {
    const { nodes, succs } = blocks[b];
    if (nodes[0].op !== Op.Br || succs[0].id <= b || succs[0].nodes[0].op === Op.Phi) continue;
    onward ??= new Array(blocks.length);
    onward[b] = onward[succs[0].id] ?? succs[0];
  }
  if (!onward) return false;
  for (const block of blocks) {
    const { succs } = block;
    for (let i = 0; i < succs.length; i++) {
      const target = onward[succs[i].id];
      if (!target) continue;
      succs[i] = target;
      target.preds.push(block);
    }
  }
  orderBlocks(fn);
  return true;
}

function mergeBlocks(fn: Func): void {
  let into: (Block | undefined)[] | undefined;
  for (const block of fn.blocks) {
    if (into?.[block.id]) continue;
    while (block.terminator.op === Op.Br && block.succs[0].preds.length === 1) {
      const [next] = block.succs;
      block.nodes.pop();
      for (const node of next.nodes) {
        node.block = block;
        if (node.op === Op.Phi) node.replacement ??= resolve(node.args[0]);
        else block.nodes.push(node);
      }
      block.succs = next.succs;
      into ??= new Array(fn.blocks.length);
      into[next.id] = block;
    }
  }
  if (!into) return;
  for (const { preds } of fn.blocks) for (let i = 0; i < preds.length; i++) preds[i] = into[preds[i].id] ?? preds[i];
  orderBlocks(fn);
}
