// Replacing and counting uses. A pass sets `replacement`, and a sweep over the function carries it out.

import { CONSTANT, type Func, type Node } from "../core/module.js";
import { shorten } from "../support/lists.js";
import { intTable } from "../support/tables.js";
import { hasEffects } from "./effects.js";

/** What the node has become. */
export function resolve(node: Node): Node {
  let last = node;
  while (last.replacement !== undefined) last = last.replacement;
  for (let step = node; step.replacement !== undefined && step.replacement !== last; ) {
    const next: Node = step.replacement;
    step.replacement = last;
    step = next;
  }
  return last;
}

export function resolveArgs({ args }: Node): void {
  for (let i = 0; i < args.length; i++) {
    if (args[i].replacement !== undefined) args[i] = resolve(args[i]);
  }
}

/**
 * Carries out every replacement, and drops replaced nodes and all that no effect depends on, dead cycles too.
 * Afterwards `uses` is exact and ids are dense: parameters, then nodes in their order.
 */
export function removeDeadCode(fn: Func): void {
  const tally = tallyUses(fn);
  const { params, blocks } = fn;
  let count = 0;
  for (let i = 0; i < params.length; i++) {
    const param = params[i];
    param.uses = Math.max(tally[param.id] - LIVE, 0);
    param.id = count++;
  }
  for (let b = 0; b < blocks.length; b++) {
    const { nodes } = blocks[b];
    let kept = 0;
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      const uses = tally[node.id] - LIVE;
      node.uses = Math.max(uses, 0);
      if (uses < 0) continue;
      node.id = count++;
      if (kept < i) nodes[kept] = node;
      kept++;
    }
    shorten(nodes, kept);
  }
  fn.nodeCount = count;
}

// A node's tally is one of these two, or LIVE and one for each use.
const UNSEEN = 0;
const PASSED = -1;
const LIVE = 1;

/** It goes backwards, and so meets most users before what they use. Only a use round a loop revives a node that was passed. */
function tallyUses({ blocks, nodeCount }: Func): Int32Array {
  const tally = intTable(nodeCount);
  const revived: Node[] = [];
  for (let b = blocks.length - 1; b >= 0; b--) {
    const { nodes } = blocks[b];
    for (let n = nodes.length - 1; n >= 0; n--) {
      let node: Node | undefined = nodes[n];
      if (tally[node.id] === UNSEEN) {
        const stays = node.replacement === undefined && hasEffects(node);
        tally[node.id] = stays ? LIVE : PASSED;
        if (!stays) continue;
      }
      for (; node !== undefined; node = revived.pop()) {
        const { args } = node;
        for (let i = 0; i < args.length; i++) {
          if (args[i].replacement !== undefined) args[i] = resolve(args[i]);
          const { id } = args[i];
          if (id === CONSTANT) continue;
          if (tally[id] === PASSED) revived.push(args[i]);
          tally[id] = Math.max(tally[id], LIVE) + 1;
        }
      }
    }
  }
  return tally;
}
