// The loop forest of any control-flow graph, by block id. A loop is named by its header.

import type { Block, Func } from "../core/module.js";
import { intTable } from "../support/tables.js";

export const NO_LOOP = -1;

/** The loop that holds this one, or is it, and lies in no other. */
export function outermost(outer: Int32Array, loop: number): number {
  let top = loop;
  while (outer[top] !== NO_LOOP) top = outer[top];
  return top;
}

export class Loops {
  /** The innermost loop that a block is in, which for a header is its own. */
  readonly loopOf: Int32Array;
  /** The innermost loop that a block is in and is not the header of. */
  readonly outer: Int32Array;
  /** In an order that keeps each loop together, a header and its loop are `size` blocks from `position` on. */
  readonly position: Int32Array;
  readonly size: Int32Array;

  constructor({ blocks }: Func) {
    const count = blocks.length;
    this.outer = intTable(count, NO_LOOP);
    this.loopOf = intTable(count, NO_LOOP);
    this.position = intTable(count);
    this.size = intTable(count, 1);
    const { outer, loopOf, size } = this;
    // One depth-first search, after Wei, Mao, Zou and Chen. A block's depth is 0 unless it is on the path.
    const depth = intTable(count);
    const turn = intTable(count, -1);
    const preorder = [0];
    const path = [0];
    depth[0] = 1;
    turn[0] = 0;
    while (path.length > 0) {
      const id = path[path.length - 1];
      const { succs } = blocks[id];
      if (turn[id] === succs.length) {
        depth[id] = 0;
        path.pop();
        if (path.length > 0) this.enclose(path[path.length - 1], outer[id], depth);
        continue;
      }
      let next = succs[turn[id]++].id;
      if (turn[next] < 0) {
        turn[next] = 0;
        depth[next] = path.push(next);
        preorder.push(next);
        continue;
      }
      if (depth[next] > 0) loopOf[next] = next;
      while (next !== NO_LOOP && depth[next] === 0) next = outer[next];
      this.enclose(id, next, depth);
    }
    for (let i = count - 1; i >= 0; i--) {
      const id = preorder[i];
      if (loopOf[id] === NO_LOOP) loopOf[id] = outer[id];
      if (outer[id] !== NO_LOOP) size[outer[id]] += size[id];
    }
    this.arrange(preorder);
  }

  /** Sets the positions, as near to `order` as whole loops allow. It must have each header before its loop. */
  arrange(order: Iterable<number>): void {
    const { outer, position, size } = this;
    const next = intTable(size.length + 1);
    for (const id of order) {
      position[id] = next[outer[id] + 1];
      next[outer[id] + 1] += size[id];
      next[id + 1] = position[id] + 1;
    }
  }

  contains(loop: number, block: number): boolean {
    return loop === NO_LOOP || (this.position[block] - this.position[loop]) >>> 0 < this.size[loop];
  }

  /** Weaves a header into a block's chain of headers, which runs from the deepest on the path. */
  private enclose(block: number, header: number, depth: Int32Array): void {
    const { outer } = this;
    for (let inner = block, other = header; other !== NO_LOOP && other !== inner; ) {
      const above = outer[inner];
      if (above !== NO_LOOP && depth[above] >= depth[other]) inner = above;
      else {
        outer[inner] = other;
        inner = other;
        other = above;
      }
    }
  }

  /** The outermost loop that a block is in, or NO_LOOP. */
  nestOf({ id }: Block): number {
    return this.loopOf[id] === NO_LOOP ? NO_LOOP : outermost(this.outer, this.loopOf[id]);
  }
}
