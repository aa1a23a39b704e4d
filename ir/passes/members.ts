// Finds the lane or field that an extraction reads, among the insertions that built the whole.

import { isSmall, memberOf } from "../core/constants.js";
import { CONSTANT, type Node } from "../core/module.js";
import { Op } from "../core/ops.js";

/** Longer chains of insertions are left to legalization, which takes them apart anyway. */
const MAX_INSERTIONS = 64;

export function extractedLane({ args }: Node): Node | undefined {
  let vector = args[0];
  const lane = args[1].imm;
  if (!isSmall(args[1]) || lane < 0 || lane >= vector.type.length) return undefined;
  for (let steps = 0; vector.op === Op.InsertElement && steps < MAX_INSERTIONS; steps++) {
    const index = vector.args[2];
    if (!isSmall(index) || index.imm < 0) return undefined;
    if (index.imm === lane) return vector.args[1];
    vector = vector.args[0];
  }
  return vector.id === CONSTANT ? memberOf(vector, lane) : undefined;
}

export function extractedField(node: Node): Node | undefined {
  const path = node.aux as readonly number[];
  let value = node.args[0];
  let depth = 0;
  for (let steps = 0; depth < path.length; steps++) {
    if (value.id === CONSTANT) {
      value = memberOf(value, path[depth++]);
      continue;
    }
    if (value.op !== Op.InsertValue || steps > MAX_INSERTIONS) return undefined;
    const written = value.aux as readonly number[];
    let shared = 0;
    while (shared < written.length && written[shared] === path[depth + shared]) shared++;
    if (shared === written.length) {
      value = value.args[1];
      depth += shared;
    } else if (depth + shared === path.length) return undefined;
    else value = value.args[0];
  }
  return value;
}
