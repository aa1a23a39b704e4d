// Whether two accesses of legal IR may touch the same bytes, wherever their addresses lead.

import { isRestricted, parameterOf, spaceOf } from "../../../ir/core/access.js";
import type { Node } from "../../../ir/core/module.js";
import { Space } from "../../../ir/core/types.js";
import { differInType } from "../../../ir/passes/alias-analysis.js";

export function mayAlias(one: Node, other: Node): boolean {
  const a = one.access;
  const b = other.access;
  if (spaceOf(a) !== spaceOf(b) && spaceOf(a) !== Space.Generic && spaceOf(b) !== Space.Generic) return false;
  // Kernels often read one buffer as two types, against C's rules. So types tell only two parameters' accesses apart.
  if (parameterOf(a) === 0 || parameterOf(b) === 0 || parameterOf(a) === parameterOf(b)) return true;
  return !isRestricted(a) && !isRestricted(b) && !differInType(one.flags, other.flags);
}
