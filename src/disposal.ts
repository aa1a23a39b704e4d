// Takes a compiled function apart. By then its first nodes are in V8's old generation, and while they point at the nodes
// that lowering made, the collector copies all of those too, though nothing will read them again.

import type { Func, Node } from "../ir/core/module.js";
import { shorten } from "../ir/support/lists.js";

/** What a larger function makes grows old while it is compiled, and holding its nodes would only raise the peak. */
const MAX_NODES = 4096;

const NO_NODES: Node[] = [];

/** The parameters and nodes of a function that is about to be lowered, for `dispose`. */
export function nodesToDispose({ nodeCount, params, blocks }: Func): Node[] {
  if (nodeCount > MAX_NODES) return NO_NODES;
  const held = params.slice();
  for (const { nodes } of blocks) for (let n = 0; n < nodes.length; n++) held.push(nodes[n]);
  return held;
}

/** The function keeps its blocks, and so still counts as defined, but they are empty. */
export function dispose({ blocks }: Func, held: readonly Node[]): void {
  for (let n = 0; n < held.length; n++) {
    held[n].replacement = undefined;
    shorten(held[n].args, 0);
  }
  for (const block of blocks) block.nodes = NO_NODES;
}
