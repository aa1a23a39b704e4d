// The intrinsics that take more than a few ops to say. Those that return undefined do so for types that they don't support.

import { constant, floatConstant, isSmall, undef } from "../constants.js";
import type { Emitter } from "../emitter.js";
import type { Node } from "../module.js";
import { Op } from "../ops.js";
import { f32, i1, i32, intType, Kind, structType, type Type } from "../types.js";
import { FloatCondition, IntCondition, ShuffleMode } from "../variants.js";

export function pair(emit: Emitter, first: Node, second: Node): Node {
  const type = structType([first.type, second.type]);
  return [first, second].reduce((whole, member, index) => {
    const node = emit.append(Op.InsertValue, type, [whole, member]);
    node.aux = [index];
    return node;
  }, undef(type));
}

/** `args` are Op.WarpShuffle's, but the value may be a float. */
export function shuffle(emit: Emitter, mode: ShuffleMode, [mask, value, lane, clamp]: Node[]): Node {
  const bits = value.type === f32 ? emit.cast(Op.BitCast, value, i32) : value;
  return emit.cast(Op.BitCast, emit.make(Op.WarpShuffle, i32, [mask, bits, lane, clamp], mode), value.type);
}

const SOURCE_LANE = { [ShuffleMode.Up]: Op.Sub, [ShuffleMode.Down]: Op.Add, [ShuffleMode.Bfly]: Op.Xor };

/** The value, and whether the lane that it should come from is in range. */
export function shuffleAndTest(emit: Emitter, mode: ShuffleMode, args: Node[]): Node {
  const value = shuffle(emit, mode, args);
  const own = emit.make(Op.LaneId, i32, []);
  const segmentMask = emit.binary(Op.LShr, args[3], 8);
  const withinSegment = emit.binary(Op.And, emit.binary(Op.Xor, segmentMask, -1), 31);
  const segment = emit.binary(Op.And, own, segmentMask);
  const inSegment = (lane: Node) => emit.binary(Op.Or, segment, emit.binary(Op.And, lane, withinSegment));
  const source =
    mode === ShuffleMode.Idx
      ? inSegment(args[2])
      : emit.binary(SOURCE_LANE[mode], own, emit.binary(Op.And, args[2], 31));
  const condition = mode === ShuffleMode.Up ? IntCondition.Sge : IntCondition.Sle;
  return pair(emit, value, emit.icmp(condition, source, inSegment(args[3])));
}

const isFloat = (type: Type) => type.scalar.kind === Kind.Float;

/** By squaring where the exponent is known; LLVM leaves the roundings open. */
export function integerPower(emit: Emitter, base: Node, exponent: Node, flags: number): Node | undefined {
  const { type } = base;
  if (!isFloat(type) || exponent.type.kind !== Kind.Int) return undefined;
  if (!isSmall(exponent)) {
    if (type.kind === Kind.Vector) return undefined;
    // The conversion may round an odd exponent to an even one, so the sign is settled apart.
    const size = emit.binary(Op.Pow, emit.unary(Op.FAbs, base), emit.make(Op.SIToFP, type, [exponent]));
    return emit.select(emit.resize(exponent, i1), emit.binary(Op.CopySign, size, base), size);
  }
  const one = floatConstant(type, 1);
  let product = one;
  let square = base;
  for (let rest = Math.abs(exponent.imm); rest > 0; rest >>>= 1) {
    if (rest & 1) product = product === one ? square : emit.binary(Op.FMul, product, square, flags);
    if (rest > 1) square = emit.binary(Op.FMul, square, square, flags);
  }
  return exponent.imm < 0 ? emit.binary(Op.FDiv, one, product, flags) : product;
}

const FRACTION_BITS: Readonly<Record<number, number>> = { 16: 10, 32: 23, 64: 52 };

function formatOf(type: Type) {
  const { bits } = type.scalar;
  const fraction = FRACTION_BITS[bits];
  return { integer: type.withScalar(intType(bits)), fraction, bias: 2 ** (bits - fraction - 2) - 1 };
}

/** `frexp`. The exponent of zero is 0, and so is that of an infinity or a NaN. */
export function splitExponent(emit: Emitter, x: Node, result: Type): Node | undefined {
  const { type } = x;
  const wanted = result.fields[1];
  if (!isFloat(type) || wanted?.scalar.kind !== Kind.Int) return undefined;
  const { integer, fraction, bias } = formatOf(type);
  const size = emit.unary(Op.FAbs, x);
  const isTiny = emit.fcmp(FloatCondition.Olt, size, floatConstant(type, 2 ** (1 - bias)));
  const normal = emit.select(isTiny, emit.binary(Op.FMul, x, floatConstant(type, 2 ** fraction)), x);
  const bits = emit.cast(Op.BitCast, normal, integer);
  const field = emit.binary(Op.And, emit.binary(Op.LShr, bits, fraction), 2 * bias + 1);
  const isOrdinary = emit.icmp(IntCondition.Ult, emit.binary(Op.Sub, field, 1), 2 * bias);
  const step = emit.select(isOrdinary, emit.binary(Op.Sub, field, bias - 1), constant(integer, 0));
  const significand = emit.cast(Op.BitCast, emit.binary(Op.Sub, bits, emit.binary(Op.Shl, step, fraction)), type);
  const exponent = emit.select(emit.binary(Op.And, isTiny, isOrdinary), emit.binary(Op.Sub, step, fraction), step);
  return pair(emit, significand, emit.resize(exponent, wanted, Op.SExt));
}

/** `ldexp`. The exponent goes into a number in [0.5, 1) in two halves, so that only the last product rounds. */
export function scaleByPowerOfTwo(emit: Emitter, x: Node, amount: Node): Node | undefined {
  const { type } = x;
  if (amount.type.scalar.kind !== Kind.Int || !isFloat(type)) return undefined;
  const { integer, fraction, bias } = formatOf(type);
  const wide = amount.type.withScalar(intType(Math.max(amount.type.scalar.bits, 32)));
  const parts = splitExponent(emit, x, structType([type, wide]));
  if (parts === undefined) return undefined;
  const clamp = (n: Node, most: number) => emit.binary(Op.SMin, emit.binary(Op.SMax, n, -most), most);
  const sum = emit.binary(Op.Add, clamp(emit.resize(amount, wide, Op.SExt), 4 * bias), emit.extractValue(parts, 1));
  const total = emit.resize(clamp(sum, bias + fraction + 2), integer, Op.SExt);
  const power = (n: Node) => emit.cast(Op.BitCast, emit.binary(Op.Shl, emit.binary(Op.Add, n, bias), fraction), type);
  const half = emit.binary(Op.AShr, total, 1);
  const first = emit.binary(Op.FMul, emit.extractValue(parts, 0), power(half));
  return emit.binary(Op.FMul, first, power(emit.binary(Op.Sub, total, half)));
}

/** `modf`. Both parts have the number's sign, and an infinity's fraction is zero. */
export function splitFraction(emit: Emitter, x: Node): Node | undefined {
  if (!isFloat(x.type)) return undefined;
  const whole = emit.unary(Op.FTrunc, x);
  const isWhole = emit.fcmp(FloatCondition.Oeq, x, whole);
  const fraction = emit.select(isWhole, floatConstant(x.type, 0), emit.binary(Op.FSub, x, whole));
  return pair(emit, emit.binary(Op.CopySign, fraction, x), whole);
}
