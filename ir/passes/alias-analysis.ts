// Whether two accesses may touch the same bytes. Addresses are as `combine` leaves them: any constant offset comes last.

import { hasEffects } from "../analysis/effects.js";
import { isSmall } from "../core/constants.js";
import { ACCESS_TYPES } from "../core/flags.js";
import { type Node, type ParamAttributes, Variable } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { i8, Space } from "../core/types.js";

const MAX_STEPS = 12;

/** The memory that a space reaches; any other space may reach all. Some targets' constant memory is a view of global. */
const MEMORIES: Readonly<Record<number, Space | undefined>> = {
  [Space.Global]: Space.Global,
  [Space.Constant]: Space.Global,
  [Space.Shared]: Space.Shared,
  [Space.Private]: Space.Private,
};

function endsInConstant(pointer: Node): boolean {
  return pointer.op === Op.GEP && pointer.aux === i8 && pointer.args.length === 2 && isSmall(pointer.args[1]);
}

export function baseOf(pointer: Node): Node {
  return endsInConstant(pointer) ? pointer.args[0] : pointer;
}

/** In bytes from `baseOf`. */
export function displacementOf(pointer: Node): number {
  return endsInConstant(pointer) ? pointer.args[1].imm : 0;
}

export function objectOf(pointer: Node): Node {
  let object = pointer;
  for (let steps = 0; steps < MAX_STEPS && (object.op === Op.GEP || object.op === Op.AddrSpaceCast); steps++) {
    object = object.args[0];
  }
  return object;
}

/** The same, through the phis that only step a pointer. No replacement may be waiting. */
export function steppedObjectOf(pointer: Node): Node {
  let object = objectOf(pointer);
  for (let steps = 0; steps < MAX_STEPS && object.op === Op.Phi && object.args.length === 2; steps++) {
    const [a, b] = [objectOf(object.args[0]), objectOf(object.args[1])];
    if (a !== object && b !== object) break;
    object = a === object ? b : a;
  }
  return object;
}

/** Memory that no other variable, alloca or parameter reaches. Dynamic shared arrays, and fixed ones, may overlap. */
function isDistinct({ op, aux }: Node): boolean {
  if (op === Op.Param) return (aux as ParamAttributes).noalias === true;
  return (
    op === Op.Alloca || (aux instanceof Variable && aux.initializer !== undefined && aux.fixedAddress === undefined)
  );
}

function areApart(a: Node, b: Node): boolean {
  if (a === b || !isDistinct(a)) return false;
  // A parameter may well point into a variable.
  return isDistinct(b) || (b.op === Op.Param && a.op !== Op.Global);
}

export function mayOverlap(a: Node, aBytes: number, b: Node, bBytes: number): boolean {
  const aMemory = MEMORIES[a.type.space];
  const bMemory = MEMORIES[b.type.space];
  if (aMemory !== undefined && bMemory !== undefined && aMemory !== bMemory) return false;
  if (baseOf(a) === baseOf(b)) {
    const distance = displacementOf(b) - displacementOf(a);
    return distance < aBytes && -distance < bBytes;
  }
  const aObject = objectOf(a);
  const bObject = objectOf(b);
  return !areApart(aObject, bObject) && !areApart(bObject, aObject);
}

/** Whether `!tbaa` says that two accesses, with these flags, can't touch the same bytes. */
export function differInType(a: number, b: number): boolean {
  return (a & ACCESS_TYPES) !== 0 && (b & ACCESS_TYPES) !== 0 && (a & b & ACCESS_TYPES) === 0;
}

/** Whether no access may be moved past it, since it may write anything or show what other threads wrote. */
export function ordersMemory(node: Node): boolean {
  return !hasTrait(node.op, Trait.Terminator) && hasEffects(node);
}
