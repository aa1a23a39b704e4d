// Moves what a loop computes alike in every turn to just before it. Front ends have done so already, so this is mostly for
// what expansions add, such as a divisor's reciprocal. Each value that moves holds its registers for the whole loop.

import { isPure } from "../../../ir/analysis/effects.js";
import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { removeDeadCode, resolveArgs } from "../../../ir/analysis/uses.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { ValueTable } from "../../../ir/passes/value-numbering.js";
import { shorten } from "../../../ir/support/lists.js";
import { intTable } from "../../../ir/support/tables.js";
import { wordsOf } from "../classes.js";
import type { Layout } from "./layout.js";

/** What may wait in registers for one loop, in words. */
const MAX_WORDS = 12;
const MAX_LEVELS = 3;

export function hoistInvariants(fn: Func, { loopOf, outer }: Layout): void {
  const { blocks, nodeCount } = fn;
  if (loopOf.every((loop) => loop === NO_LOOP)) return;
  /** By header. */
  const held = intTable(blocks.length);
  /** By a node that has moved, how many of its users are still in the loop. */
  const waiting = intTable(nodeCount);
  let moved: ValueTable | undefined;
  let hasTwins = false;
  for (const { id, nodes } of blocks) {
    if (loopOf[id] === NO_LOOP) continue;
    let kept = 0;
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      if (hasTwins) resolveArgs(node);
      let latest = node.op !== Op.Freeze && node.args.length > 0 && isPure(node) ? 0 : id;
      for (let n = 0; latest < id && n < node.args.length; n++) latest = Math.max(latest, node.args[n].block?.id ?? 0);
      // A loop's blocks start at its header, and the one before is its only way in.
      let loop = NO_LOOP;
      for (let next = loopOf[id], level = 0; next > latest && level < MAX_LEVELS; next = outer[next], level++)
        loop = next;
      if (loop === NO_LOOP || !move(node, loop)) nodes[kept++] = node;
    }
    shorten(nodes, kept);
  }
  if (hasTwins) removeDeadCode(fn);

  /** Two blocks of a loop may need the same, and then share it. */
  function move(node: Node, loop: number): boolean {
    const preheader = blocks[loop - 1];
    moved ??= new ValueTable(nodeCount >> 3, undefined);
    const twin = moved.find(node, preheader);
    // A divisor's reciprocal that leaves a branch behind is no longer known to be finite.
    const flags = node.block?.id === loop ? node.flags : node.flags & ~Flag.NoInfs;
    if (twin?.flags === node.flags || twin?.flags === flags) {
      node.replacement = twin;
      hasTwins = true;
    } else if (reserve(node, loop)) moved.keep(node);
    else return false;
    node.flags = flags;
    node.block = preheader;
    preheader.nodes.splice(-1, 0, node);
    return true;
  }

  function reserve(node: Node, loop: number): boolean {
    const isMoved = (arg: Node) => (arg.block as Block | undefined)?.id === loop - 1 && waiting[arg.id] > 0;
    const freed = node.args.reduce((sum, arg) => sum + (isMoved(arg) && waiting[arg.id] === 1 ? wordsOf(arg) : 0), 0);
    if (held[loop] + wordsOf(node) - freed > MAX_WORDS) return false;
    held[loop] += wordsOf(node) - freed;
    for (const arg of node.args) if (isMoved(arg)) waiting[arg.id]--;
    waiting[node.id] = node.uses;
    return true;
  }
}
