// The control-flow graph: edges, the order of blocks, and dominators. Nothing here recurses.

import type { Block, Func } from "../core/module.js";
import { Op } from "../core/ops.js";
import { mapList, plainList } from "../support/lists.js";
import { intTable } from "../support/tables.js";

/** The caller gives each phi of `to` its new argument. */
export function addEdge(from: Block, to: Block): void {
  from.succs.push(to);
  to.preds.push(from);
}

/** Drops the incoming edges that `keep` refuses, with their phi arguments. The other ends are the caller's. */
export function filterPreds(block: Block, keep: (pred: Block, index: number) => boolean): void {
  const kept = mapList(block.preds, keep);
  if (!kept.includes(false)) return;
  block.preds = block.preds.filter((_, index) => kept[index]);
  for (const node of block.nodes) {
    if (node.op !== Op.Phi) break;
    node.args = plainList(node.args.filter((_, index) => kept[index]));
  }
}

/** The reachable blocks, each before all that it dominates, and as near to their present order as that allows. */
export function reversePostorder(fn: Func): Block[] {
  const order: Block[] = [];
  const visited = intTable(fn.blocks.length, -1);
  const stack = [fn.blocks[0]];
  visited[0] = 0;
  while (stack.length > 0) {
    const block = stack[stack.length - 1];
    const { succs } = block;
    const turn = visited[block.id]++;
    if (turn === succs.length) {
      order.push(block);
      stack.pop();
      continue;
    }
    // What is visited first comes out last.
    const next = succs[succs.length === 2 && succs[0].id > succs[1].id ? turn : succs.length - 1 - turn];
    if (visited[next.id] < 0) {
      visited[next.id] = 0;
      stack.push(next);
    }
  }
  return order.reverse();
}

/** Puts the blocks in reverse postorder and drops the unreachable ones. Passes need that order, and leave it so. */
export function orderBlocks(fn: Func): void {
  const order = reversePostorder(fn);
  const dropped = order.length < fn.blocks.length;
  for (const block of fn.blocks) block.id = -1;
  for (let i = 0; i < order.length; i++) order[i].id = i;
  if (dropped) for (const block of order) filterPreds(block, (pred) => pred.id >= 0);
  fn.blocks = order;
}

/** The dominator tree, by block id. It takes blocks in any order; unreachable ones are dominated by everything. */
export class Dominators {
  /** The entry's is itself, and an unreachable block's -1. */
  readonly parent: Int32Array;
  /** A block and those that it dominates are `size` neighbours in the tree's preorder, from `enter` on. */
  readonly enter: Int32Array;
  readonly size: Int32Array;

  constructor(fn: Func) {
    const count = fn.blocks.length;
    const order = reversePostorder(fn);
    this.parent = immediateDominators(fn);
    this.size = intTable(count, 1);
    this.enter = intTable(count);
    for (let i = order.length - 1; i > 0; i--) this.size[this.parent[order[i].id]] += this.size[order[i].id];
    const nextChild = intTable(count, 1);
    for (let i = 1; i < order.length; i++) {
      const { id } = order[i];
      const parent = this.parent[id];
      this.enter[id] = this.enter[parent] + nextChild[parent];
      nextChild[parent] += this.size[id];
    }
  }

  dominates(a: Block, b: Block): boolean {
    if (this.parent[b.id] < 0) return true;
    const distance = this.enter[b.id] - this.enter[a.id];
    return this.parent[a.id] >= 0 && distance >= 0 && distance < this.size[a.id];
  }
}

/** Lengauer and Tarjan's method: iterating to a fixed point would be quadratic on deep loops and on many early exits. */
function immediateDominators({ blocks }: Func): Int32Array {
  // All but `numbers` are indexed by, and hold, numbers in depth-first preorder.
  const numbers = intTable(blocks.length, -1);
  const order: Block[] = [];
  const ancestor: number[] = [];
  const stack = [0, 0];
  while (stack.length > 0) {
    const from = stack.pop() as number;
    const block = blocks[stack.pop() as number];
    if (numbers[block.id] >= 0) continue;
    numbers[block.id] = order.push(block) - 1;
    ancestor.push(from);
    for (const { id } of block.succs) if (numbers[id] < 0) stack.push(id, numbers[block.id]);
  }
  const semi = mapList(order, (_, number) => number);
  const least = semi.slice();
  const dominator = semi.slice();
  /** Lists of the blocks that each one semidominates. 0 ends a list. */
  const firstWaiting = semi.slice().fill(0);
  const nextWaiting = firstWaiting.slice();

  /** The block with the least semidominator on the tree's path to `start`, among those numbered after `limit`. */
  const leastAbove = (start: number, limit: number): number => {
    for (let step = start; ancestor[step] > limit; step = ancestor[step]) stack.push(step);
    for (let step = stack.pop(); step !== undefined; step = stack.pop()) {
      const above = ancestor[step];
      if (semi[least[above]] < semi[least[step]]) least[step] = least[above];
      ancestor[step] = ancestor[above];
    }
    return least[start];
  };

  for (let number = order.length - 1; number >= 0; number--) {
    for (let waiting = firstWaiting[number]; waiting !== 0; waiting = nextWaiting[waiting]) {
      const best = leastAbove(waiting, number);
      dominator[waiting] = semi[best] < number ? best : number;
    }
    if (number === 0) break;
    for (const { id } of order[number].preds) {
      if (numbers[id] >= 0) semi[number] = Math.min(semi[number], semi[leastAbove(numbers[id], number)]);
    }
    nextWaiting[number] = firstWaiting[semi[number]];
    firstWaiting[semi[number]] = number;
  }
  const parent = numbers;
  for (let number = 0; number < order.length; number++) {
    if (dominator[number] !== semi[number]) dominator[number] = dominator[dominator[number]];
    parent[order[number].id] = order[dominator[number]].id;
  }
  return parent;
}
