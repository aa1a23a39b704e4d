// Dominance while a function is still being built. Later edges can only take dominators away, so a "no" from here is final;
// a "yes" is checked again when the function is complete.

import type { Block } from "../core/module.js";

interface Place {
  readonly depth: number;
  readonly parent: Place | undefined;
  /** An ancestor, spaced as in a skew-binary list so that any other is a logarithmic number of steps away. */
  readonly leap: Place | undefined;
}

export class GrowingDominators {
  /** By block id. A block that nothing was known to reach when it was begun has none. */
  private readonly places: (Place | undefined)[] = [{ depth: 0, parent: undefined, leap: undefined }];

  /** Takes the next block, with the edges that lead to it so far. */
  add(block: Block): void {
    const reached = block.preds.flatMap(({ id }) => this.places[id] ?? []);
    this.places[block.id] = reached.length > 0 ? childOf(reached.reduce(commonAncestor)) : undefined;
  }

  mayDominate(a: Block, b: Block): boolean {
    const above = this.places[a.id];
    const below = this.places[b.id];
    return !below || (above !== undefined && ancestorAt(below, above.depth) === above);
  }
}

function childOf(parent: Place): Place {
  const { depth, leap } = parent;
  const isEven = leap?.leap && depth - leap.depth === leap.depth - leap.leap.depth;
  return { depth: depth + 1, parent, leap: isEven ? leap.leap : parent };
}

function ancestorAt(start: Place, depth: number): Place {
  let place = start;
  while (place.depth > depth && place.parent && place.leap) {
    place = place.leap.depth >= depth ? place.leap : place.parent;
  }
  return place;
}

function commonAncestor(first: Place, second: Place): Place {
  let a = ancestorAt(first, second.depth);
  let b = ancestorAt(second, first.depth);
  while (a !== b && a.parent && b.parent && a.leap && b.leap) {
    [a, b] = a.leap === b.leap ? [a.parent, b.parent] : [a.leap, b.leap];
  }
  return a;
}
