// Replacing and counting uses. A pass sets `replacement`, and a sweep over the function carries it out.

import { hasEffects } from "./effects.js";
import { CONSTANT, type Func, type Node } from "./module.js";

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
  const work: Node[] = [];
  for (const param of fn.params) param.uses = 0;
  for (const { nodes } of fn.blocks) {
    for (const node of nodes) {
      node.uses = 0;
      if (node.replacement === undefined && hasEffects(node)) work.push(node);
    }
  }
  const live = new Uint8Array(fn.nodeCount);
  for (const node of work) live[node.id] = 1;
  for (let node = work.pop(); node !== undefined; node = work.pop()) {
    resolveArgs(node);
    for (const arg of node.args) {
      if (arg.id === CONSTANT) continue;
      arg.uses++;
      if (live[arg.id] === 0) {
        live[arg.id] = 1;
        work.push(arg);
      }
    }
  }
  let count = 0;
  for (const param of fn.params) param.id = count++;
  for (const { nodes } of fn.blocks) {
    let kept = 0;
    for (const node of nodes) {
      if (live[node.id] === 0) continue;
      node.id = count++;
      nodes[kept++] = node;
    }
    if (kept < nodes.length) nodes.length = kept;
  }
  fn.nodeCount = count;
}
