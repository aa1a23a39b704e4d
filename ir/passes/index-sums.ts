// `p[x + (i + 1)]` takes its sum apart for the constant. So then must `p[x + i]`, or the two would not share a base.

import type { Node } from "../core/module.js";
import { once } from "../support/memo.js";

/** The sums in one function's indices. It lasts from one sweep to the next. */
export class IndexSums {
  /** A sum was kept whole before its neighbour was met. */
  isStale = false;
  private readonly hasNeighbour = new Map<Node, Map<Node, boolean>>();

  has(a: Node, b: Node): boolean {
    return this.hasNeighbour.get(a)?.has(b) === true;
  }

  /** Whether `a + b` comes apart, where `isOffset` says that it gave up a constant. */
  splits(a: Node, b: Node, isOffset: boolean): boolean {
    const partners = once(this.hasNeighbour, a, () => new Map<Node, boolean>());
    const known = partners.get(b);
    if (known) return true;
    if (known === false && isOffset) this.isStale = true;
    partners.set(b, isOffset);
    return isOffset;
  }
}
