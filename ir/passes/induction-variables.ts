// Merges the induction variables of a loop that start alike and step alike. clang's unroller leaves such a pair in most loops.

import { resolve } from "../analysis/uses.js";
import { sameValue } from "../core/constants.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";

/** How many of a block's counters the later ones are compared with. */
const MAX_COUNTERS = 8;

interface Counter {
  readonly phi: Node;
  readonly edge: number;
  readonly start: Node;
  readonly next: Node;
}

function counterOf(phi: Node): Counter | undefined {
  for (let edge = 0; edge < 2; edge++) {
    const next = resolve(phi.args[edge]);
    const steps = next.op === Op.Add && next.args[0] === phi && next.args[1].op === Op.Const;
    if (steps) return { phi, edge, start: resolve(phi.args[1 - edge]), next };
  }
  return undefined;
}

/** Takes the nodes of a block with two predecessors, and sets replacements. Says whether it set any. */
export function mergeInductionVariables(nodes: readonly Node[]): boolean {
  const counters: Counter[] = [];
  let joined = false;
  for (let i = 0; nodes[i].op === Op.Phi; i++) {
    const own = nodes[i].replacement === undefined ? counterOf(nodes[i]) : undefined;
    if (!own) continue;
    const twin = counters.find(
      ({ edge, start, next }) =>
        edge === own.edge && sameValue(start, own.start) && sameValue(next.args[1], own.next.args[1]),
    );
    if (twin) {
      // One may have been free to wrap where the other wasn't.
      twin.next.flags &= own.next.flags;
      own.phi.replacement = twin.phi;
      joined = true;
    } else if (counters.length < MAX_COUNTERS) counters.push(own);
  }
  return joined;
}
