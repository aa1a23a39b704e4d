// Identities that are applied to the nodes that expansions make, never to the user's. They let an expansion be written
// once for the general case, and still cost nothing for a word that is zero or an amount that is constant.

import { constant, FALSE, isSmall, isValue, sameValue, TRUE } from "../../ir/constants.js";
import type { Emitter } from "../../ir/emitter.js";
import type { Node } from "../../ir/module.js";
import { COMMUTATIVE, Op } from "../../ir/ops.js";
import { Kind, type Type } from "../../ir/types.js";
import { IntCondition, negatedCondition, swappedCondition } from "../../ir/variants.js";

/** A simpler value for the same thing, if there is one. It may move a constant in `args` to the right. */
export function shortcut(emit: Emitter, op: Op, type: Type, args: Node[], imm: number): Node | undefined {
  if (op === Op.Select) {
    if (args[0].op === Op.Const) return args[args[0].imm === 0 ? 2 : 1];
    return sameValue(args[1], args[2]) ? args[1] : undefined;
  }
  if (type.kind !== Kind.Int || args.length === 0 || args[0].type.kind !== Kind.Int) return undefined;
  if (args.length === 1) return resizedAgain(emit, op, type, args[0]);
  if (args[0].op === Op.Const && args[1].op !== Op.Const) {
    if (op === Op.ICmp) return emit.icmp(swappedCondition(op, imm), args[1], args[0]);
    if (COMMUTATIVE[op]) args.reverse();
  }
  const [a, b] = args;
  if (op >= Op.Shl && op <= Op.AShr && isValue(a, 0)) return a;
  if (!isSmall(b)) return undefined;
  if (b.imm === 0) return withZero(op, a, b, imm);
  if (b.imm === 1 && op === Op.Mul) return a;
  if (b.imm !== -1) return undefined;
  if (op === Op.And) return a;
  if (op === Op.Or) return b;
  if (op !== Op.Xor || (a.op !== Op.ICmp && a.op !== Op.FCmp)) return undefined;
  return emit.make(a.op, type, [...a.args], negatedCondition(a.op, a.imm), a.flags);
}

function withZero(op: Op, a: Node, zero: Node, condition: IntCondition): Node | undefined {
  switch (op) {
    case Op.Add:
    case Op.Sub:
    case Op.Or:
    case Op.Xor:
    case Op.Shl:
    case Op.LShr:
    case Op.AShr:
      return a;
    case Op.And:
    case Op.Mul:
    case Op.MulHiU:
    case Op.MulHiS:
      return zero;
    case Op.ICmp:
      return condition === IntCondition.Ult ? FALSE : condition === IntCondition.Uge ? TRUE : undefined;
    default:
      return undefined;
  }
}

const isExtension = (op: Op) => op === Op.ZExt || op === Op.SExt || op === Op.AnyExt;
const isResize = (op: Op) => op === Op.Trunc || isExtension(op);

/** Merging goes on down a chain of resizes, and the user's may be of any length. */
function isLongChain(value: Node): boolean {
  let length = 0;
  for (let link = value; isResize(link.op); link = link.args[0]) if (++length > 4) return true;
  return false;
}

/** Two changes of width as one. */
function resizedAgain(emit: Emitter, op: Op, type: Type, value: Node): Node | undefined {
  if (!isResize(op) || isLongChain(value)) return undefined;
  if (value.op === Op.Undef) return constant(type, 0);
  const [inner] = value.args;
  if (isExtension(value.op)) {
    const merges = op === value.op || op === Op.Trunc || op === Op.AnyExt || value.op === Op.ZExt;
    return merges ? emit.resize(inner, type, value.op) : undefined;
  }
  if (value.op !== Op.Trunc) return undefined;
  if (op === Op.Trunc || op === Op.AnyExt) return emit.resize(inner, type, Op.AnyExt);
  return isExtended(inner, value.type.bits, op) ? emit.resize(inner, type, op) : undefined;
}

/** Whether a glance shows that the value is its own low `bits`, extended by ZExt or SExt. */
export function isExtended(value: Node, bits: number, extension: Op): boolean {
  if (extension === Op.ZExt) return usedBits(value, 3) <= bits;
  const [a, b] = value.args;
  if (value.op === Op.SExt && a.type.bits <= bits) return true;
  if (value.op === Op.AShr && isSmall(b) && value.type.bits - b.imm <= bits) return true;
  return usedBits(value, 3) < bits;
}

/** No bit from this one up is set. */
function usedBits(value: Node, depth: number): number {
  const { op, type, args } = value;
  if (isSmall(value) && value.imm >= 0) return 32 - Math.clz32(value.imm);
  if (depth === 0) return type.bits;
  const of = (index: number) => usedBits(args[index], depth - 1);
  switch (op) {
    case Op.ZExt:
    case Op.Trunc:
      return Math.min(of(0), type.bits);
    case Op.And:
    case Op.UMin:
      return Math.min(of(0), of(1));
    case Op.Or:
    case Op.Xor:
    case Op.UMax:
      return Math.max(of(0), of(1));
    case Op.LShr:
      return isSmall(args[1]) && args[1].imm >= 0 ? of(0) - args[1].imm : type.bits;
    default:
      return type.bits;
  }
}
