// Finds the address spaces in which code tells null from an object, so that a target must keep objects off address 0.

import { isConstant, isValue } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import type { Func, Node } from "../core/module.js";
import { hasTrait, Op, opSet, pointerIndex, Trait } from "../core/ops.js";
import { Kind, Space } from "../core/types.js";

/** A null that goes into one of these may be compared anywhere. */
const HAND_ON = opSet(Op.Phi, Op.Select, Op.Store, Op.Call, Op.Ret, Op.InsertValue, Op.InsertElement);

const isNull = (node: Node) => isValue(node, 0) && node.type.kind === Kind.Pointer;

const narrowsNull = ({ op, args }: Node) =>
  op === Op.AddrSpaceCast && args[0].type.scalar.space === Space.Generic && mayBeNull(args[0]);

export function spacesTestedForNull(functions: readonly Func[], layout: DataLayout): Set<number> {
  const spaces = new Set<number>();
  const narrowedTo = new Set<number>();
  for (const { blocks } of functions) for (const { nodes } of blocks) addSpaces(nodes, spaces, narrowedTo);
  // A cast may carry a generic null into its space.
  if (spaces.has(Space.Generic)) for (const space of narrowedTo) spaces.add(space);
  return new Set([...spaces].filter((space) => layout.nullAddress(space) === 0));
}

function addSpaces(nodes: readonly Node[], spaces: Set<number>, narrowedTo: Set<number>): void {
  for (let n = 0; n < nodes.length; n++) {
    if (hasTrait(nodes[n].op, Trait.Numeric)) continue;
    const { op, type, args } = nodes[n];
    if (HAND_ON[op] === 1 && (op !== Op.Phi || type.kind === Kind.Pointer)) {
      for (let i = 0; i < args.length; i++) if (isNull(args[i])) spaces.add(args[i].type.space);
    }
    // A null that is only loaded or stored through is never told from an object.
    const address = op === Op.Load || op === Op.Store ? pointerIndex(op) : -1;
    for (let i = 0; i < args.length; i++)
      if (i !== address && narrowsNull(args[i])) narrowedTo.add(args[i].type.scalar.space);
    if (op === Op.AddrSpaceCast && isNull(args[0])) spaces.add(type.space);
    if (op !== Op.AddrSpaceCast && op !== Op.ICmp) continue;
    const { kind, space } = args[0].type.scalar;
    if (kind !== Kind.Pointer || (op === Op.AddrSpaceCast && space === Space.Generic)) continue;
    if (op === Op.ICmp ? !args.some(mayBeNull) || !args.some(isConstant) : !mayBeNull(args[0])) continue;
    spaces.add(space);
  }
}

export function mayBeNull(pointer: Node): boolean {
  let base = pointer;
  while (base.op === Op.GEP && base.type.kind === Kind.Pointer) base = base.args[0];
  return base.op !== Op.Global && base.op !== Op.Alloca;
}
