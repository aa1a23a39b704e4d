// Conversions to and from floats that no rule covers. Each rounds once.

import { constant, floatConstant } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { f16, f32, f64, i1, i32, i64, type Type } from "../../ir/core/types.js";
import { FloatCondition, IntCondition } from "../../ir/core/variants.js";
import { powerOfTwo, unpack } from "./float-bits.js";
import type { Lowering } from "./lowering.js";

export function integerToFloat(emit: Lowering, node: Node): Node {
  const { op, type } = node;
  const [value] = node.args;
  const { target } = emit;
  const { bits } = value.type;
  const isSigned = op === Op.SIToFP;
  if (value.type === i1) return emit.select(value, floatConstant(type, isSigned ? -1 : 1), floatConstant(type, 0));
  for (const wide of target.integers) {
    const way = [op, Op.SIToFP].find((each) => wide.bits > bits && target.converts(each, wide, type));
    if (way) return emit.cast(way, emit.resize(value, wide, isSigned ? Op.SExt : Op.ZExt), type);
  }
  // Whatever f32 would round is past f16's range anyway.
  if (type === f16) return emit.cast(Op.FPTrunc, emit.cast(op, value, f32), type);
  if (bits <= 32) emit.lacks(node);
  if (isSigned) {
    const size = emit.cast(Op.UIToFP, emit.unary(Op.Abs, value), type);
    return emit.select(emit.icmp(IntCondition.Slt, value, 0), emit.unary(Op.FNeg, size), size);
  }
  if (bits > type.bits) return fromTopBits(emit, value, type);
  const wide = emit.resize(value, i64);
  const [high, low] = [emit.binary(Op.LShr, wide, 32), wide].map((half) => emit.cast(op, emit.resize(half, i32), type));
  return emit.binary(Op.FAdd, emit.binary(Op.FMul, high, floatConstant(type, 2 ** 32)), low);
}

/** Converts as many top bits as the float is wide, with the lowest set if any below it is, and scales that. */
function fromTopBits(emit: Lowering, value: Node, type: Type): Node {
  const top = type === f64 ? i64 : i32;
  const { bias } = type.format;
  const zeros = emit.resize(emit.unary(Op.Ctlz, value), i32);
  const dropped = emit.binary(Op.SMax, emit.binary(Op.Sub, constant(i32, value.type.bits - top.bits), zeros), 0);
  const isInexact = emit.icmp(IntCondition.Ult, emit.resize(emit.unary(Op.Cttz, value), i32), dropped);
  const kept = emit.resize(emit.binary(Op.LShr, value, emit.resize(dropped, value.type)), top);
  const rounded = emit.cast(Op.UIToFP, emit.binary(Op.Or, kept, emit.resize(isInexact, top)), type);
  const exponent = emit.binary(Op.Add, emit.binary(Op.UMin, dropped, bias), bias);
  return emit.binary(Op.FMul, rounded, powerOfTwo(emit, type, exponent));
}

export function floatToInteger(emit: Lowering, { op, type, args: [x] }: Node): Node {
  const { target } = emit;
  for (const wide of target.integers) {
    const way = [op, Op.FPToSI].find((each) => wide.bits > type.bits && target.converts(each, x.type, wide));
    if (way) return emit.resize(emit.cast(way, x, wide), type);
  }
  if (x.type === f16) {
    if (type.bits > 32) return emit.resize(emit.cast(Op.FPToSI, x, i32), type, Op.SExt);
    return emit.cast(op, emit.cast(Op.FPExt, x, f32), type);
  }
  const { fractionBits, bias } = x.type.format;
  const { significand, exponent } = unpack(emit, x);
  const places = emit.binary(Op.Add, exponent, -bias - fractionBits);
  const within = (amount: Node, { bits }: Type) => emit.binary(Op.SMin, emit.binary(Op.SMax, amount, 0), bits - 1);
  const right = emit.resize(within(emit.negate(places), x.type), significand.type);
  const whole = emit.resize(emit.binary(Op.LShr, significand, right), type);
  const size = emit.binary(Op.Shl, whole, emit.resize(within(places, type), type));
  return op === Op.FPToUI ? size : emit.select(emit.icmp(IntCondition.Slt, emit.bitsOf(x), 0), emit.negate(size), size);
}

export function floatToIntegerSaturating(emit: Lowering, { op, type, args: [x] }: Node): Node {
  const { target } = emit;
  const isSigned = op === Op.FPToSISat;
  const valueBits = type.bits - (isSigned ? 1 : 0);
  const end = 1n << BigInt(valueBits);
  const wide = target.integers.find((each) => each.bits > type.bits && target.converts(op, x.type, each));
  if (wide) {
    const capped = emit.binary(isSigned ? Op.SMin : Op.UMin, emit.cast(op, x, wide), end - 1n);
    return emit.resize(isSigned ? emit.binary(Op.SMax, capped, -end) : capped, type);
  }
  // A power of two is exact, or else infinite and so past every finite value.
  const isHigh = emit.fcmp(FloatCondition.Oge, x, floatConstant(x.type, 2 ** valueBits));
  const isLow = emit.fcmp(FloatCondition.Ole, x, floatConstant(x.type, isSigned ? -(2 ** valueBits) : 0));
  let result = emit.cast(isSigned ? Op.FPToSI : Op.FPToUI, x, type);
  result = emit.select(isHigh, constant(type, end - 1n), result);
  result = emit.select(isLow, constant(type, isSigned ? -end : 0), result);
  return emit.select(emit.fcmp(FloatCondition.Uno, x, x), constant(type, 0), result);
}
