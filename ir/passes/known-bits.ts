// Bits that are certainly zero, found by a short look at how a value is computed. Each answer is a lower bound.

import { isNatural, isSmall, signedValue } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import type { Node } from "../core/module.js";
import { OP_COUNT, Op } from "../core/ops.js";
import { Kind } from "../core/types.js";

const DEPTH = 4;

/** The bits that each GPU register can need: a block has at most 1,024 threads, and a grid under 2^31 blocks a side. */
const REGISTER_BITS = new Uint8Array(OP_COUNT);
REGISTER_BITS[Op.ThreadId] = 10;
REGISTER_BITS[Op.BlockDim] = 11;
REGISTER_BITS[Op.BlockId] = REGISTER_BITS[Op.GridDim] = 31;
REGISTER_BITS[Op.LaneId] = 5;

function shiftAmount({ args, type }: Node): number {
  return isSmall(args[1]) && args[1].imm >= 0 && args[1].imm < type.bits ? args[1].imm : -1;
}

/** How many low bits may be set. Fewer than its type has means that it isn't negative. */
export function activeBits(node: Node, depth = DEPTH): number {
  const { op, args, type } = node;
  const { bits } = type;
  if (type.kind !== Kind.Int) return bits;
  if (op === Op.Const) {
    if (typeof node.aux === "bigint") return node.aux < 0n ? bits : node.aux.toString(2).length;
    return node.imm < 0 ? bits : 32 - Math.clz32(node.imm);
  }
  if (depth === 0 || args.length === 0) return REGISTER_BITS[op] || bits;
  const next = depth - 1;
  switch (op) {
    case Op.ZExt:
      return Math.min(activeBits(args[0], next), args[0].type.bits - (node.flags & Flag.NNeg ? 1 : 0));
    case Op.SExt: {
      const active = activeBits(args[0], next);
      return active < args[0].type.bits ? active : bits;
    }
    case Op.Trunc:
      return Math.min(activeBits(args[0], next), bits);
    case Op.UDiv:
      return activeBits(args[0], next);
    case Op.MulHiU:
      return Math.max(activeBits(args[0], next) + activeBits(args[1], next) - bits, 0);
    case Op.Abs:
      return significantBits(args[0], next);
    case Op.Ctlz:
    case Op.Cttz:
    case Op.Ctpop:
      return 32 - Math.clz32(bits);
    case Op.AShr: {
      const active = activeBits(args[0], next);
      return active < bits ? Math.max(active - Math.max(shiftAmount(node), 0), 0) : bits;
    }
    case Op.SMax:
      return Math.min(
        Math.max(activeBits(args[0], next), activeBits(args[1], next)),
        isNatural(args[1]) ? bits - 1 : bits,
      );
    case Op.And:
    case Op.UMin:
    case Op.URem:
      return Math.min(activeBits(args[0], next), activeBits(args[1], next));
    case Op.Or:
    case Op.Xor:
    case Op.UMax:
      return Math.max(activeBits(args[0], next), activeBits(args[1], next));
    case Op.SMin: {
      const [a, b] = [activeBits(args[0], next), activeBits(args[1], next)];
      return Math.max(a, b) < bits ? Math.min(a, b) : bits;
    }
    case Op.Select:
      return Math.max(activeBits(args[1], next), activeBits(args[2], next));
    case Op.Phi: {
      // One that is being built may not have all its arguments yet.
      if (args.length !== 2 || node.block?.preds.length !== 2) return bits;
      const start = countsUp(node, args[0]) ? args[1] : countsUp(node, args[1]) ? args[0] : undefined;
      if (start) return activeBits(start, next) < bits ? bits - 1 : bits;
      const first = activeBits(args[0], next);
      return first === bits ? bits : Math.max(first, activeBits(args[1], next));
    }
    case Op.LShr:
      return Math.max(activeBits(args[0], next) - Math.max(shiftAmount(node), 0), 0);
    case Op.Shl:
      return shiftAmount(node) < 0 ? bits : Math.min(activeBits(args[0], next) + shiftAmount(node), bits);
    case Op.Add:
    case Op.Mul: {
      const a = activeBits(args[0], next);
      const b = a === bits ? bits : activeBits(args[1], next);
      const most = node.flags & Flag.Nsw && b < bits ? bits - 1 : bits;
      return Math.min(op === Op.Add ? Math.max(a, b) + 1 : a + b, most);
    }
    default:
      return bits;
  }
}

/** How many bits hold it as a signed value. */
export function significantBits(node: Node, depth = DEPTH): number {
  const { op, type } = node;
  if (type.kind !== Kind.Int) return type.bits;
  if (op === Op.Const) {
    const value = signedValue(node);
    return value === 0n || value === -1n ? 1 : (value < 0n ? ~value : value).toString(2).length + 1;
  }
  return Math.min(depth === 0 ? type.bits : signedWidth(node, depth - 1), activeBits(node, depth) + 1, type.bits);
}

function signedWidth(node: Node, depth: number): number {
  const { op, args, type } = node;
  switch (op) {
    case Op.SExt:
    case Op.Trunc:
    case Op.SRem:
      return significantBits(args[0], depth);
    case Op.AShr:
      return Math.max(significantBits(args[0], depth) - Math.max(shiftAmount(node), 0), 1);
    case Op.Add:
    case Op.Sub:
    case Op.Mul: {
      const b = significantBits(args[1], depth);
      const a = b === type.bits ? b : significantBits(args[0], depth);
      return op === Op.Mul ? a + b : Math.max(a, b) + 1;
    }
    default:
      return type.bits;
  }
}

/** By a constant, and it can't pass the largest signed value. */
const countsUp = (phi: Node, { op, args, flags }: Node) =>
  op === Op.Add && (flags & Flag.Nsw) !== 0 && args[0] === phi && isNatural(args[1]);

export function isNonNegative(node: Node): boolean {
  return activeBits(node) < node.type.bits;
}

/** How many low bits are zero, up to 32. */
export function trailingZeros(node: Node, depth = DEPTH): number {
  const { op, args } = node;
  if (isSmall(node)) return node.imm === 0 ? 32 : 31 - Math.clz32(node.imm & -node.imm);
  if (depth === 0 || node.type.kind !== Kind.Int) return 0;
  const next = depth - 1;
  switch (op) {
    case Op.ZExt:
    case Op.SExt:
    case Op.Trunc:
      return trailingZeros(args[0], next);
    case Op.Shl:
      return Math.min(trailingZeros(args[0], next) + Math.max(shiftAmount(node), 0), 32);
    case Op.Mul:
      return Math.min(trailingZeros(args[0], next) + trailingZeros(args[1], next), 32);
    case Op.And:
      return Math.max(trailingZeros(args[0], next), trailingZeros(args[1], next));
    case Op.Add:
    case Op.Sub:
    case Op.Or:
    case Op.Xor: {
      const right = trailingZeros(args[1], next);
      return right === 0 ? 0 : Math.min(trailingZeros(args[0], next), right);
    }
    default:
      return 0;
  }
}
