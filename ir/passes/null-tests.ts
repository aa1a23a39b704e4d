// Finds the address spaces in which code tells null from an object, so that a target must keep objects off address 0.

import { isConstant } from "../constants.js";
import type { Func, Node } from "../module.js";
import { Op } from "../ops.js";
import { Kind } from "../types.js";

export function spacesTestedForNull(functions: readonly Func[]): Set<number> {
  const spaces = new Set<number>();
  for (const { blocks } of functions) {
    for (const { nodes } of blocks) {
      for (const { op, args } of nodes) {
        if (op !== Op.AddrSpaceCast && op !== Op.ICmp) continue;
        const { kind, space } = args[0].type.scalar;
        if (kind !== Kind.Pointer) continue;
        if (op === Op.ICmp ? args.some(mayBeNull) && args.some(isConstant) : mayBeNull(args[0])) spaces.add(space);
      }
    }
  }
  return spaces;
}

function mayBeNull(pointer: Node): boolean {
  let base = pointer;
  while (base.op === Op.GEP && base.type.kind === Kind.Pointer) base = base.args[0];
  return base.op !== Op.Global && base.op !== Op.Alloca;
}
