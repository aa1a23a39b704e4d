// Whether two accesses of legal IR may touch the same bytes, wherever their addresses lead.

import { spaceOf } from "../../../ir/core/access.js";
import type { Node } from "../../../ir/core/module.js";
import { Space } from "../../../ir/core/types.js";

export function mayAlias(a: Node, b: Node): boolean {
  const [one, other] = [spaceOf(a.access), spaceOf(b.access)];
  return one === other || one === Space.Generic || other === Space.Generic;
}
