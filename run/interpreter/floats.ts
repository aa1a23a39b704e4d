// What the float ops mean: one rounding each. A NaN that arithmetic gives is the quiet one with a clear sign.

import { Flag } from "../../ir/core/flags.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import type { DenormalMode } from "../../ir/edit/denormals.js";
import { fma } from "../float/arithmetic.js";
import {
  BF16,
  bfloatFromBits,
  bfloatToBits,
  F16,
  F32,
  F64,
  type Format,
  fromInteger,
  halfFromBits,
  halfToBits,
  isNegative,
  Rounding,
  roundToIntegral,
} from "../float/formats.js";
import { cosPi, erf, powerOfTen, sinPi } from "../float/functions.js";
import { clamp, truth } from "./integers.js";
import type { LaneOp, LaneOps, Site } from "./site.js";

const { asIntN, asUintN } = BigInt;

export interface FloatType {
  readonly format: Format;
  value(bits: bigint): number;
  /** Rounds to nearest. */
  bits(value: number): bigint;
}

const scratch = new DataView(new ArrayBuffer(8));

const FLOAT_TYPES: Readonly<Record<string, FloatType>> = {
  f16: { format: F16, value: (bits) => halfFromBits(Number(bits)), bits: (value) => BigInt(halfToBits(value)) },
  bf16: { format: BF16, value: (bits) => bfloatFromBits(Number(bits)), bits: (value) => BigInt(bfloatToBits(value)) },
  f32: {
    format: F32,
    value(bits) {
      scratch.setUint32(0, Number(bits));
      return scratch.getFloat32(0);
    },
    bits(value) {
      scratch.setFloat32(0, value);
      return Number.isNaN(value) ? 0x7fc0_0000n : BigInt(scratch.getUint32(0));
    },
  },
  f64: {
    format: F64,
    value(bits) {
      scratch.setBigUint64(0, bits);
      return scratch.getFloat64(0);
    },
    bits(value) {
      scratch.setFloat64(0, value);
      return Number.isNaN(value) ? 0x7ff8_0000_0000_0000n : scratch.getBigUint64(0);
    },
  },
};

/** A float of this type as the site reads and writes it: flushed, and checked against `nnan` and `ninf`. */
export function floatAt({ flags, denormals, poison }: Site, type: Type): FloatType {
  const plain = FLOAT_TYPES[type.format.name];
  if (!denormals && !(flags & (Flag.NoNaNs | Flag.NoInfs))) return plain;
  const { format } = plain;
  const seen = (value: number, side: keyof DenormalMode) => {
    if (flags & Flag.NoNaNs && Number.isNaN(value)) poison("a broken nnan");
    if (flags & Flag.NoInfs && Math.abs(value) === Infinity) poison("a broken ninf");
    if (!(value !== 0 && Math.abs(value) < format.minNormal)) return value;
    const treatment = denormals?.(type)[side];
    return treatment === "preserve-sign" ? value * 0 : treatment === "positive-zero" ? 0 : value;
  };
  return {
    format,
    value: (bits) => seen(plain.value(bits), "input"),
    bits: (value) => plain.bits(seen(plain.value(plain.bits(value)), "output")),
  };
}

export const formatOf = (type: Type) => FLOAT_TYPES[type.format.name].format;

/** By what `unary` or `binary` made of it, a function on numbers. */
export const ON_NUMBERS = new WeakMap<object, (a: number, b: number) => number>();

function onNumbers(compute: (a: number, b: number) => number, op: (site: Site) => LaneOp) {
  ON_NUMBERS.set(op, compute);
  return op;
}

/** For functions whose result in a double, rounded again, is right or as near as is promised. */
export const unary = (compute: (a: number) => number) =>
  onNumbers(compute, (site) => {
    const [from, to] = [floatAt(site, site.fromType), floatAt(site, site.toType)];
    return (a) => to.bits(compute(from.value(a)));
  });

export const binary = (compute: (a: number, b: number) => number) =>
  onNumbers(compute, (site) => {
    const { value, bits } = floatAt(site, site.toType);
    return (a, b) => bits(compute(value(a), value(b)));
  });

export function fused(site: Site, rounding = Rounding.Nearest): LaneOp {
  const { format, value, bits } = floatAt(site, site.toType);
  return (a, b, c) => bits(fma(format, rounding, value(a), value(b), value(c)));
}

/** Changes the sign bit and no other. */
const signing =
  (change: (a: bigint, b: bigint, sign: bigint) => bigint) =>
  (site: Site): LaneOp => {
    const sign = 1n << BigInt(site.to - 1);
    const { value } = floatAt(site, site.toType);
    return (a, b) => {
      if (site.flags) for (const operand of [a, b ?? a]) value(operand);
      return change(a, b, sign);
    };
  };

const ignoringNaN = (choose: (a: number, b: number) => number) =>
  binary((a, b) => (Number.isNaN(a) ? b : Number.isNaN(b) ? a : choose(a, b)));

function power(a: number, b: number): number {
  return a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b;
}

function roundHalfAway(a: number): number {
  return isNegative(a) ? -Math.round(-a) : Math.round(a);
}

/** The bit of `llvm.is.fpclass`'s mask that the value belongs to. */
function classOf({ format, value }: FloatType, bits: bigint): number {
  const number = value(bits);
  if (Number.isNaN(number)) return Number((bits >> BigInt(format.precision - 2)) & 1n);
  const magnitude = Math.abs(number);
  const rank = magnitude === 0 ? 0 : magnitude < format.minNormal ? 1 : magnitude < Infinity ? 2 : 3;
  return isNegative(number) ? 5 - rank : 6 + rank;
}

/** Infinities become integers that no type holds. */
function toInteger(rounding: Rounding, value: number): bigint {
  return Number.isFinite(value) ? BigInt(roundToIntegral(rounding, value)) : BigInt(Math.sign(value)) << 2048n;
}

const truncating =
  (read: typeof asIntN) =>
  (site: Site): LaneOp => {
    const { value } = floatAt(site, site.fromType);
    return (a) => {
      const number = value(a);
      const integer = Number.isNaN(number) ? undefined : toInteger(Rounding.Zero, number);
      if (integer === undefined || read(site.to, integer) !== integer) return site.poison("a float out of range");
      return asUintN(site.to, integer);
    };
  };

export const saturating =
  (read: typeof asIntN, rounding = Rounding.Zero, ofNaN = 0n) =>
  (site: Site): LaneOp => {
    const { value } = floatAt(site, site.fromType);
    return (a) => (Number.isNaN(value(a)) ? ofNaN : clamp(read, site.to, toInteger(rounding, value(a))));
  };

export const floating =
  (read: typeof asIntN, rounding = Rounding.Nearest) =>
  (site: Site): LaneOp => {
    const { format, bits } = floatAt(site, site.toType);
    return (a) => {
      if (site.flags & Flag.NNeg && asIntN(site.from, a) < 0n) site.poison("a broken nneg");
      return bits(fromInteger(format, rounding, read(site.from, a)));
    };
  };

const converting = unary((a) => a);
const exp2 = unary((a) => 2 ** a);

export const FLOAT_OPS: LaneOps = {
  [Op.FAdd]: binary((a, b) => a + b),
  [Op.FSub]: binary((a, b) => a - b),
  [Op.FMul]: binary((a, b) => a * b),
  [Op.FDiv]: binary((a, b) => a / b),
  [Op.FRem]: binary((a, b) => a % b),
  [Op.FNeg]: signing((a, _, sign) => a ^ sign),
  [Op.FAbs]: signing((a, _, sign) => a & ~sign),
  [Op.CopySign]: signing((a, b, sign) => (a & ~sign) | (b & sign)),
  [Op.Fma]: fused,
  [Op.FMulAdd]: fused,
  [Op.Sqrt]: unary(Math.sqrt),
  [Op.MinNum]: ignoringNaN(Math.min),
  [Op.MaxNum]: ignoringNaN(Math.max),
  [Op.Minimum]: binary(Math.min),
  [Op.Maximum]: binary(Math.max),
  [Op.Floor]: unary(Math.floor),
  [Op.Ceil]: unary(Math.ceil),
  [Op.FTrunc]: unary(Math.trunc),
  [Op.Rint]: unary((a) => roundToIntegral(Rounding.Nearest, a)),
  [Op.Round]: unary(roundHalfAway),
  [Op.Canonicalize]: converting,
  [Op.IsFPClass]:
    ({ fromType, imm }) =>
    (a) =>
      BigInt((imm >> classOf(FLOAT_TYPES[fromType.format.name], a)) & 1),
  [Op.Exp]: unary(Math.exp),
  [Op.Exp2]: exp2,
  [Op.Log]: unary(Math.log),
  [Op.Log2]: unary(Math.log2),
  [Op.Sin]: unary(Math.sin),
  [Op.Cos]: unary(Math.cos),
  [Op.Tanh]: unary(Math.tanh),
  [Op.Pow]: binary(power),
  [Op.Exp10]: unary(powerOfTen),
  [Op.Expm1]: unary(Math.expm1),
  [Op.Log10]: unary(Math.log10),
  [Op.Log1p]: unary(Math.log1p),
  [Op.Tan]: unary(Math.tan),
  [Op.SinPi]: unary(sinPi),
  [Op.CosPi]: unary(cosPi),
  [Op.Asin]: unary(Math.asin),
  [Op.Acos]: unary(Math.acos),
  [Op.Atan]: unary(Math.atan),
  [Op.Atan2]: binary(Math.atan2),
  [Op.Sinh]: unary(Math.sinh),
  [Op.Cosh]: unary(Math.cosh),
  [Op.Erf]: unary(erf),
  [Op.Exp2Approx]: exp2,
  [Op.Log2Approx]: unary(Math.log2),
  [Op.SinApprox]: unary(Math.sin),
  [Op.CosApprox]: unary(Math.cos),
  [Op.SqrtApprox]: unary(Math.sqrt),
  [Op.RsqrtApprox]: unary((a) => 1 / Math.sqrt(a)),
  [Op.FPTrunc]: converting,
  [Op.FPExt]: converting,
  [Op.FPToSI]: truncating(asIntN),
  [Op.FPToUI]: truncating(asUintN),
  [Op.FPToSISat]: saturating(asIntN),
  [Op.FPToUISat]: saturating(asUintN),
  [Op.SIToFP]: floating(asIntN),
  [Op.UIToFP]: floating(asUintN),
  [Op.FCmp]: (site) => {
    const { value } = floatAt(site, site.fromType);
    return (left, right) => {
      const a = value(left);
      const b = value(right);
      return truth((site.imm & (a === b ? 1 : a > b ? 2 : a < b ? 4 : 8)) !== 0);
    };
  },
};
