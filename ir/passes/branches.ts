// Turns branches that can go only one way into jumps. Blocks are in order before and after.

import { filterPreds, orderBlocks } from "../analysis/flow.js";
import { sameValue } from "../core/constants.js";
import type { Block, Func } from "../core/module.js";
import { Op } from "../core/ops.js";
import { byteTable } from "../support/tables.js";

/** The successor that the block always goes on to, if its terminator has but one choice. */
export function onlySuccessor({ terminator, succs }: Block): Block | undefined {
  if (terminator.op !== Op.CondBr && terminator.op !== Op.Switch) return undefined;
  const { args } = terminator;
  const value = args[0];
  if (value.op !== Op.Const) {
    for (const succ of succs) if (succ !== succs[0]) return undefined;
    return succs[0];
  }
  if (terminator.op === Op.CondBr) return succs[value.imm === 0 ? 1 : 0];
  return succs[args.findLastIndex((label) => sameValue(label, value))];
}

/** `choose` names the one successor of each block that is to jump. Says whether there was any. */
export function foldBranches(fn: Func, choose: (block: Block) => Block | undefined = onlySuccessor): boolean {
  let bereft: Set<Block> | undefined;
  for (const block of fn.blocks) {
    const target = choose(block);
    if (!target) continue;
    bereft ??= new Set();
    for (const succ of block.succs) bereft.add(succ);
    block.succs = [target];
    block.terminator.op = Op.Br;
    block.terminator.args.length = 0;
  }
  if (!bereft) return false;
  // All of a block's lost edges go at once, so that one with thousands of predecessors is read only once.
  const arrived = byteTable(fn.blocks.length);
  for (const block of bereft) {
    filterPreds(block, ({ id, succs }) => succs.length > 1 || (succs[0] === block && arrived[id]++ === 0));
  }
  orderBlocks(fn);
  return true;
}
