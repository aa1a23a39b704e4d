// Division and remainder without a divide: by shifts and high multiplies for a constant, and in 32 bits where that holds both.

import { constant, signedValue, unsignedValue } from "../../constants.js";
import type { Emitter } from "../../emitter.js";
import type { Node } from "../../module.js";
import { Flag, Op } from "../../ops.js";
import { i32, i64, Kind } from "../../types.js";
import { IntCondition } from "../../variants.js";
import { activeBits, isNonNegative } from "../known-bits.js";
import { uniformConstant } from "./operands.js";

const bitLength = (value: bigint) => value.toString(2).length;
const isPowerOfTwo = (value: bigint) => (value & (value - 1n)) === 0n;
const lowZeros = (value: bigint) => bitLength(value & -value) - 1;

export function remainderFromQuotient(emit: Emitter, { op, args: [x, y] }: Node): Node {
  const quotient = emit.binary(op === Op.SRem ? Op.SDiv : Op.UDiv, x, y);
  return emit.binary(Op.Sub, x, emit.binary(Op.Mul, quotient, y));
}

export function simplifyDivision(emit: Emitter, node: Node): Node | undefined {
  const { op, type, flags } = node;
  const [x, y] = node.args;
  const signed = op === Op.SDiv || op === Op.SRem;
  const isRemainder = op === Op.URem || op === Op.SRem;
  if (signed && isNonNegative(y) && isNonNegative(x)) return emit.binary(isRemainder ? Op.URem : Op.UDiv, x, y, flags);
  const fixed = uniformConstant(y);
  const divisor = fixed && (signed ? signedValue(fixed) : unsignedValue(fixed));
  const size = divisor && divisor < 0n ? -divisor : divisor;
  if (size === 0n) return undefined;
  if (size !== undefined && isPowerOfTwo(size)) {
    const shift = lowZeros(size);
    if (!signed) return isRemainder ? emit.binary(Op.And, x, size - 1n) : emit.binary(Op.LShr, x, shift);
    const biased = shift === 0 || flags & Flag.Exact ? x : towardZero(emit, x, shift);
    if (isRemainder) return emit.binary(Op.Sub, x, emit.binary(Op.And, biased, -size));
    return negateIf(emit, divisor !== size, emit.binary(Op.AShr, biased, shift));
  }
  const inWidth = (bits: typeof i32): Node => {
    const extend = signed ? Op.SExt : Op.ZExt;
    const other = type.withScalar(bits);
    const right = divisor === undefined ? emit.resize(y, other, extend) : constant(other, divisor);
    return emit.resize(emit.binary(op, emit.resize(x, other, extend), right, flags), type);
  };
  const { bits } = type.scalar;
  if (!signed && bits > 32 && type.kind === Kind.Int && activeBits(y) <= 32 && activeBits(x) <= 32) return inWidth(i32);
  if (size === undefined || bits > 64) return undefined;
  if (bits < 32) return inWidth(i32);
  if (isRemainder) return remainderFromQuotient(emit, node);
  if (bits !== 32 && bits !== 64) return widened(emit, node, signed, divisor ?? size);
  if (!signed) return unsignedQuotient(emit, x, size, type.kind === Kind.Int ? activeBits(x) : bits);
  return negateIf(emit, divisor !== size, signedQuotient(emit, x, size));
}

/** An odd width between 32 and 64, divided in 64. */
function widened(emit: Emitter, { type, args }: Node, signed: boolean, divisor: bigint): Node {
  const wide = emit.cast(signed ? Op.SExt : Op.ZExt, args[0], type.withScalar(i64));
  const quotient = signed
    ? negateIf(emit, divisor < 0n, signedQuotient(emit, wide, divisor < 0n ? -divisor : divisor))
    : unsignedQuotient(emit, wide, divisor, type.scalar.bits);
  return emit.cast(Op.Trunc, quotient, type);
}

function negateIf(emit: Emitter, negative: boolean, value: Node): Node {
  return negative ? emit.binary(Op.Sub, constant(value.type, 0), value) : value;
}

/** Adds 2^shift - 1 to a negative value, so that a shift rounds it toward zero. */
function towardZero(emit: Emitter, x: Node, shift: number): Node {
  const { bits } = x.type.scalar;
  const sign = shift === 1 ? x : emit.binary(Op.AShr, x, bits - 1);
  return emit.binary(Op.Add, x, emit.binary(Op.LShr, sign, bits - shift));
}

/**
 * The least shift, and the multiplier 2^(bits + shift) / divisor rounded up, whose error is too small to reach the next
 * quotient for any dividend up to 2^precision. The multiplier may need one bit more than `bits`.
 */
function reciprocal(divisor: bigint, bits: number, precision: number): { multiplier: bigint; shift: number } {
  for (let shift = 0; ; shift++) {
    const one = 1n << BigInt(bits + shift);
    const multiplier = one / divisor + 1n;
    if ((multiplier * divisor - one) << BigInt(precision) <= one) return { multiplier, shift };
  }
}

function unsignedQuotient(emit: Emitter, x: Node, divisor: bigint, precision: number): Node {
  const { bits } = x.type.scalar;
  if (bitLength(divisor) === bits) return emit.cast(Op.ZExt, emit.icmp(IntCondition.Uge, x, divisor), x.type);
  const { multiplier, shift } = reciprocal(divisor, bits, precision);
  if (bitLength(multiplier) <= bits) return emit.binary(Op.LShr, emit.binary(Op.MulHiU, x, multiplier), shift);
  const twos = lowZeros(divisor);
  if (twos > 0) return unsignedQuotient(emit, emit.binary(Op.LShr, x, twos), divisor >> BigInt(twos), precision - twos);
  // The multiplier's top bit adds x itself, and halving the difference keeps that sum in range.
  const high = emit.binary(Op.MulHiU, x, multiplier);
  const half = emit.binary(Op.LShr, emit.binary(Op.Sub, x, high), 1);
  return emit.binary(Op.LShr, emit.binary(Op.Add, half, high), shift - 1);
}

function signedQuotient(emit: Emitter, x: Node, divisor: bigint): Node {
  const { bits } = x.type.scalar;
  const { multiplier, shift } = reciprocal(divisor, bits, bits - 1);
  let high = emit.binary(Op.MulHiS, x, multiplier);
  if (bitLength(multiplier) === bits) high = emit.binary(Op.Add, high, x);
  return emit.binary(Op.Add, emit.binary(Op.AShr, high, shift), emit.binary(Op.LShr, high, bits - 1));
}
