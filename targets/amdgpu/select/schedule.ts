// Issues a block's loads early and in groups, so that their latencies overlap. A load moves up to the one before it,
// with what its address needs, unless an effect lies between them or it depends on one of the group.

import { hasEffects } from "../../../ir/analysis/effects.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { shorten } from "../../../ir/support/lists.js";
import { intTable } from "../../../ir/support/tables.js";
import { isScalar } from "./marks.js";

/** What a group may load into vector registers, and into scalar ones, in words. More would cost waves. */
const MAX_VECTOR_WORDS = 8;
const MAX_SCALAR_WORDS = 32;
/** How many nodes a load may take with it, and pass. */
const MAX_TAKEN = 8;
const MAX_PASSED = 64;

export function clusterLoads(fn: Func): void {
  /** The number of the group that a node is a load of, or its negative if the node follows that group's loads. */
  const groupOf = intTable(fn.nodeCount);
  const taken: Node[] = [];
  const passed: Node[] = [];
  let group = 0;

  const take = (user: Node, depth: number): boolean =>
    user.args.every((arg) => {
      if (!arg.block || Math.abs(groupOf[arg.id]) !== group || taken.includes(arg)) return true;
      return groupOf[arg.id] < 0 && depth < MAX_TAKEN && take(arg, depth + 1) && taken.push(arg) <= MAX_TAKEN;
    });

  for (const { nodes } of fn.blocks) {
    let end = 0;
    let isOpen = false;
    const words = [0, 0];
    const flush = () => {
      for (const node of passed) if (groupOf[node.id] !== 0) nodes[end++] = node;
      shorten(passed, 0);
      isOpen = false;
    };
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      if (isOpen && (passed.length > MAX_PASSED || hasEffects(node))) flush();
      if (node.op !== Op.Load || hasEffects(node)) {
        if (!isOpen) nodes[end++] = node;
        else {
          groupOf[node.id] = -group;
          passed.push(node);
        }
        continue;
      }
      const bank = Number(isScalar(node));
      const size = Math.ceil(node.type.bits / 32);
      shorten(taken, 0);
      if (isOpen && words[bank] + size <= (bank ? MAX_SCALAR_WORDS : MAX_VECTOR_WORDS) && take(node, 0)) {
        for (const needed of taken) {
          groupOf[needed.id] = 0;
          nodes[end++] = needed;
        }
      } else {
        flush();
        words[0] = words[1] = 0;
        group++;
        isOpen = true;
      }
      words[bank] += size;
      groupOf[node.id] = group;
      nodes[end++] = node;
    }
  }
}
