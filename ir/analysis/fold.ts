// Evaluates scalar ops over constants. A result is exactly what the op gives when it runs, in any denormal mode.

import {
  constant,
  FALSE,
  floatConstant,
  floatValue,
  isConstant,
  isSmall,
  isValue,
  signedValue,
  TRUE,
  unsignedValue,
} from "../core/constants.js";
import type { Node } from "../core/module.js";
import { hasTrait, Op, Trait, TYPINGS, Typing } from "../core/ops.js";
import { f64, Kind, Space, type Type } from "../core/types.js";
import { IntCondition, isSignedCondition, swappedCondition } from "../core/variants.js";

/** Undefined unless every argument is an Op.Const and the value is certain. Poison, being anything, is some constant. */
export function foldConstant(op: Op, type: Type, args: readonly Node[], imm: number): Node | undefined {
  if (args.length === 0 || type.kind > Kind.Pointer) return undefined;
  for (const arg of args) if (arg.op !== Op.Const || arg.type.kind > Kind.Pointer) return undefined;
  const a = args[0];
  const b = args[args.length > 1 ? 1 : 0];
  if (TYPINGS[op] === Typing.Integers) {
    const c = args[args.length - 1];
    const narrow = type.bits <= 32 ? foldNarrow(op, type.bits, a.imm, b.imm) : foldSmall(op, a, b);
    return constant(type, narrow ?? foldWide(op, type.bits, a, b, c));
  }
  if (TYPINGS[op] === Typing.Floats) return foldFloat(op, type, a, b);
  switch (op) {
    case Op.ICmp:
      if (a.type.kind === Kind.Pointer && !(isValue(a, 0) && isValue(b, 0))) return undefined;
      return holds(imm, order(a, b, isSignedCondition(imm))) ? TRUE : FALSE;
    case Op.SCmp:
    case Op.UCmp:
      return constant(type, order(a, b, op === Op.SCmp));
    case Op.FCmp:
      return compareFloats(imm, a, b);
    case Op.Select:
      return args[a.imm === 0 ? 2 : 1];
    case Op.Freeze:
    case Op.ArithmeticFence:
      return a;
    default:
      return foldCast(op, type, a);
  }
}

/** Swaps the first two arguments of a commutative op or a comparison, if only the first is a constant. */
export function putConstantRight(node: Node): void {
  const { op, args } = node;
  const compares = op === Op.ICmp || op === Op.FCmp;
  if (!(compares || hasTrait(op, Trait.Commutative)) || !isConstant(args[0]) || isConstant(args[1])) return;
  [args[0], args[1]] = [args[1], args[0]];
  if (compares) node.imm = swappedCondition(op, node.imm);
}

/** The signed values of 32 bits or fewer, to a result that the caller wraps. Rare ops are left to `foldWide`. */
function foldNarrow(op: Op, bits: number, a: number, b: number): number | undefined {
  const spare = 32 - bits;
  const ua = (a << spare) >>> spare;
  const ub = (b << spare) >>> spare;
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return Math.imul(a, b);
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    case Op.Shl:
      return ub < bits ? a << ub : 0;
    case Op.LShr:
      return ub < bits ? ua >>> ub : 0;
    case Op.AShr:
      return a >> Math.min(ub, 31);
    case Op.Cttz:
      return a === 0 ? bits : 31 - Math.clz32(a & -a);
    default:
      return undefined;
  }
}

/** What addresses need of wider types, while their values are small. */
function foldSmall(op: Op, a: Node, b: Node): number | undefined {
  if (!isSmall(a) || !isSmall(b)) return undefined;
  if (op === Op.Add) return a.imm + b.imm;
  if (op === Op.Sub) return a.imm - b.imm;
  if (op === Op.Shl && b.imm >= 0 && b.imm <= 20) return a.imm * (1 << b.imm);
  return op === Op.Mul && Number.isSafeInteger(a.imm * b.imm) ? a.imm * b.imm : undefined;
}

const min = (a: bigint, b: bigint) => (a < b ? a : b);
const max = (a: bigint, b: bigint) => (a > b ? a : b);

function clamp(value: bigint, bits: number, signed: boolean): bigint {
  const end = 1n << BigInt(signed ? bits - 1 : bits);
  return max(signed ? -end : 0n, min(value, end - 1n));
}

/** The digits in reverse, a group of `step` at a time. */
function reversed(value: bigint, bits: number, step: number): bigint {
  const digits = value.toString(2).padStart(bits, "0");
  let text = "0b";
  for (let end = bits; end > 0; end -= step) text += digits.slice(end - step, end);
  return BigInt(text);
}

function foldWide(op: Op, bits: number, first: Node, second: Node, third: Node): bigint {
  const width = BigInt(bits);
  const a = signedValue(first);
  const b = signedValue(second);
  const ua = unsignedValue(first);
  const ub = unsignedValue(second);
  switch (op) {
    case Op.Add:
      return a + b;
    case Op.Sub:
      return a - b;
    case Op.Mul:
      return a * b;
    case Op.UDiv:
      return b === 0n ? 0n : ua / ub;
    case Op.SDiv:
      return b === 0n ? 0n : a / b;
    case Op.URem:
      return b === 0n ? 0n : ua % ub;
    case Op.SRem:
      return b === 0n ? 0n : a % b;
    case Op.And:
      return a & b;
    case Op.Or:
      return a | b;
    case Op.Xor:
      return a ^ b;
    case Op.Shl:
      return a << min(ub, width);
    case Op.LShr:
      return ua >> min(ub, width);
    case Op.AShr:
      return a >> min(ub, width);
    case Op.SMin:
      return min(a, b);
    case Op.SMax:
      return max(a, b);
    case Op.UMin:
      return min(ua, ub);
    case Op.UMax:
      return max(ua, ub);
    case Op.MulHiS:
      return (a * b) >> width;
    case Op.MulHiU:
      return (ua * ub) >> width;
    case Op.Abs:
      return max(a, -a);
    case Op.Ctlz:
      return a === 0n ? width : width - BigInt(ua.toString(2).length);
    case Op.Cttz:
      return a === 0n ? width : BigInt((ua & -ua).toString(2).length - 1);
    case Op.Ctpop:
      return BigInt(ua.toString(2).replaceAll("0", "").length);
    case Op.BitReverse:
      return reversed(ua, bits, 1);
    case Op.BSwap:
      return reversed(ua, bits, 8);
    case Op.FShl:
      return ((ua << width) | ub) >> (width - (unsignedValue(third) % width));
    case Op.FShr:
      return ((ua << width) | ub) >> (unsignedValue(third) % width);
    case Op.SAddSat:
      return clamp(a + b, bits, true);
    case Op.UAddSat:
      return clamp(ua + ub, bits, false);
    case Op.SSubSat:
      return clamp(a - b, bits, true);
    case Op.USubSat:
      return clamp(ua - ub, bits, false);
    default:
      return clamp((op === Op.SShlSat ? a : ua) << min(ub, width), bits, op === Op.SShlSat);
  }
}

/** -1, 0 or 1. Unsigned order is signed order, but with the negative values last. */
function order(a: Node, b: Node, signed: boolean): number {
  const x = typeof a.aux === "bigint" ? a.aux : a.imm;
  const y = typeof b.aux === "bigint" ? b.aux : b.imm;
  if (x === y) return 0;
  return x < y === (signed || x < 0 === y < 0) ? -1 : 1;
}

function holds(condition: IntCondition, sign: number): boolean {
  const even = condition & ~1;
  const wanted = even === IntCondition.Eq ? 0 : even === IntCondition.Slt || even === IntCondition.Ult ? -1 : 1;
  return (sign === wanted) === (condition === even);
}

/** Neither a NaN nor a denormal of that type. */
function isOrdinary(value: number, { format }: Type): boolean {
  return value === 0 || Math.abs(value) >= format.leastNormal;
}

function compareFloats(condition: number, a: Node, b: Node): Node | undefined {
  const x = floatValue(a);
  const y = floatValue(b);
  const unordered = Number.isNaN(x) || Number.isNaN(y);
  if (!unordered && !(isOrdinary(x, a.type) && isOrdinary(y, a.type))) return undefined;
  return condition & (unordered ? 8 : x < y ? 4 : x > y ? 2 : 1) ? TRUE : FALSE;
}

function roundToEven(x: number): number {
  const nearest = Math.round(x);
  return nearest - x === 0.5 && nearest % 2 !== 0 ? nearest - 1 : nearest;
}

/** A double has over twice the digits of the narrower types, so rounding these results again is still exact. */
const FLOAT_OPS: Partial<Record<Op, (x: number, y: number) => number>> = {
  [Op.FAdd]: (x, y) => x + y,
  [Op.FSub]: (x, y) => x - y,
  [Op.FMul]: (x, y) => x * y,
  [Op.FDiv]: (x, y) => x / y,
  [Op.FRem]: (x, y) => x % y,
  [Op.FNeg]: (x) => -x,
  [Op.FAbs]: (x) => Math.abs(x),
  [Op.Sqrt]: (x) => Math.sqrt(x),
  [Op.MinNum]: Math.min,
  [Op.MaxNum]: Math.max,
  [Op.Minimum]: Math.min,
  [Op.Maximum]: Math.max,
  [Op.CopySign]: (x, y) => (y < 0 || Object.is(y, -0) ? -Math.abs(x) : Math.abs(x)),
  [Op.Floor]: (x) => Math.floor(x),
  [Op.Ceil]: (x) => Math.ceil(x),
  [Op.FTrunc]: (x) => Math.trunc(x),
  [Op.Rint]: roundToEven,
  [Op.Round]: (x) => Math.sign(x) * Math.round(Math.abs(x)),
};

function foldFloat(op: Op, type: Type, a: Node, b: Node): Node | undefined {
  const x = floatValue(a);
  const y = floatValue(b);
  if (!isOrdinary(x, type) || !isOrdinary(y, type)) return undefined;
  const result = FLOAT_OPS[op]?.(x, y);
  return result !== undefined && isOrdinary(result, type) ? floatConstant(type, result) : undefined;
}

function foldCast(op: Op, type: Type, a: Node): Node | undefined {
  switch (op) {
    case Op.Trunc:
    case Op.SExt:
    case Op.AnyExt:
    case Op.BitCast:
      return constant(type, typeof a.aux === "bigint" ? a.aux : a.imm);
    case Op.ZExt: {
      const spare = 32 - a.type.bits;
      return constant(type, spare >= 0 ? (a.imm << spare) >>> spare : unsignedValue(a));
    }
    case Op.PtrToInt:
    case Op.IntToPtr:
      // Any other value depends on the pointer's width, which is the layout's to know.
      return isValue(a, 0) ? constant(type, 0) : undefined;
    case Op.AddrSpaceCast: {
      // So is what null becomes in these two spaces.
      const varies = [type, a.type].some(({ space }) => space === Space.Shared || space === Space.Private);
      return type.kind === Kind.Pointer && isValue(a, 0) && !varies ? constant(type, 0) : undefined;
    }
    case Op.FPTrunc:
    case Op.FPExt: {
      const x = floatValue(a);
      return isOrdinary(x, a.type) && isOrdinary(x, type) ? floatConstant(type, x) : undefined;
    }
    case Op.SIToFP:
    case Op.UIToFP: {
      const x = isSmall(a) && a.imm >= 0 ? a.imm : Number(op === Op.SIToFP ? signedValue(a) : unsignedValue(a));
      return type === f64 || Number.isSafeInteger(x) ? floatConstant(type, x) : undefined;
    }
    case Op.FPToSI:
    case Op.FPToUI:
    case Op.FPToSISat:
    case Op.FPToUISat: {
      const x = Math.trunc(floatValue(a));
      if (!Number.isFinite(x)) return undefined;
      return constant(type, clamp(BigInt(x), type.bits, op === Op.FPToSI || op === Op.FPToSISat));
    }
    default:
      return undefined;
  }
}
