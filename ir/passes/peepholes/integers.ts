// Peepholes for integer arithmetic and logic. Each gives a simpler value that is equal wherever the node isn't poison.

import { constant, isSmall, isValue } from "../../constants.js";
import type { Emitter } from "../../emitter.js";
import { foldConstant } from "../../fold.js";
import type { Node } from "../../module.js";
import { Flag, Op } from "../../ops.js";
import { Kind } from "../../types.js";
import { negatedCondition } from "../../variants.js";
import { activeBits, isNonNegative, trailingZeros } from "../known-bits.js";
import { uniformConstant } from "./operands.js";

/** For the ops of two arguments from Add to UMax, but for divisions. Constants are already on the right. */
export function simplifyInteger(emit: Emitter, node: Node): Node | undefined {
  const { op, type, args } = node;
  const a = args[0];
  const b = args[1];
  const fixed = uniformConstant(b);
  if (fixed) return identity(node, fixed) ?? (type.kind === Kind.Int ? withConstant(emit, node, a, b) : undefined);
  if (a === b) {
    if (op === Op.Sub || op === Op.Xor) return constant(type, 0);
    if (op === Op.And || op === Op.Or || op >= Op.SMin) return a;
  }
  if (op === Op.Add && b.op === Op.Sub && isValue(b.args[0], 0)) return emit.binary(Op.Sub, a, b.args[1]);
  if (op === Op.Sub && a.op === Op.Add && (a.args[0] === b || a.args[1] === b)) return a.args[a.args[0] === b ? 1 : 0];
  return undefined;
}

function identity({ op, args }: Node, fixed: Node): Node | undefined {
  if (isValue(fixed, 0)) {
    if (op === Op.Mul || op === Op.And || op === Op.UMin) return args[1];
    return op === Op.SMin || op === Op.SMax ? undefined : args[0];
  }
  if (isValue(fixed, -1)) return op === Op.And ? args[0] : op === Op.Or ? args[1] : undefined;
  return op === Op.Mul && isValue(fixed, 1) ? args[0] : undefined;
}

function withConstant(emit: Emitter, node: Node, a: Node, b: Node): Node | undefined {
  const { op, type, flags } = node;
  if (a.op === op && a.args[1].op === Op.Const) {
    const joined = joinConstants(emit, node, a, b);
    if (joined) return joined;
  }
  if (!isSmall(b)) return undefined;
  const value = b.imm;
  switch (op) {
    case Op.Sub: {
      const negated = constant(type, -value);
      // The lowest value is its own negation, and adding it overflows just when subtracting it doesn't.
      return emit.binary(Op.Add, a, negated, negated.imm === value ? 0 : flags & Flag.Nsw);
    }
    case Op.Mul:
      if (value === -1) return emit.binary(Op.Sub, constant(type, 0), a, flags & Flag.Nsw);
      return value > 0 && (value & (value - 1)) === 0
        ? emit.binary(Op.Shl, a, 31 - Math.clz32(value), flags)
        : undefined;
    case Op.And:
      return value > 0 && (value & (value + 1)) === 0 && activeBits(a) <= 32 - Math.clz32(value) ? a : undefined;
    case Op.Or:
      if (flags === 0 && value > 0 && trailingZeros(a) >= 32 - Math.clz32(value)) node.flags = Flag.Disjoint;
      return undefined;
    case Op.Xor:
      if (value !== -1 || (a.op !== Op.ICmp && a.op !== Op.FCmp)) return undefined;
      return emit.make(a.op, type, [...a.args], negatedCondition(a.op, a.imm), a.flags);
    case Op.LShr:
      return value > 0 && a.op === Op.ZExt && value >= a.args[0].type.bits ? constant(type, 0) : undefined;
    case Op.AShr:
      return isNonNegative(a) ? emit.binary(Op.LShr, a, b, flags) : undefined;
    default:
      return undefined;
  }
}

/** `(x op c) op d` as one op. */
function joinConstants(emit: Emitter, { op, type, flags }: Node, inner: Node, d: Node): Node | undefined {
  const [x, c] = inner.args;
  if (op === Op.Sub) return undefined;
  if (op === Op.Shl || op === Op.LShr || op === Op.AShr) {
    if (!isSmall(c) || !isSmall(d) || c.imm < 0 || d.imm < 0 || c.imm + d.imm >= type.bits) return undefined;
    return emit.binary(op, x, c.imm + d.imm, flags & inner.flags);
  }
  const joined = foldConstant(op, type, [c, d], 0);
  if (!joined) return undefined;
  // The promises about overflow hold for the whole only if the constants' own sum doesn't overflow.
  const exact = op === Op.Add && isSmall(c) && isSmall(d) && isValue(joined, c.imm + d.imm);
  return emit.binary(op, x, joined, exact || op === Op.Or ? flags & inner.flags : 0);
}
