// Vector operations on floats, and conversions.

import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { js } from "../../cpu/generate.js";
import { fusedOf } from "../../cpu/numbers.js";
import { add, fma, isOrdinary, multiply } from "../../float/arithmetic.js";
import { ENCODINGS } from "../../float/encodings.js";
import {
  F16,
  F32,
  F64,
  type Format,
  flush,
  halfFromBits,
  halfToBits,
  Rounding,
  round,
  roundExact,
  roundToIntegral,
  toExact,
} from "../../float/formats.js";
import { field, limit } from "./bits.js";
import { biasedExponent, divisionSteps, exponentOf } from "./division.js";
import { pack } from "./integer.js";
import type { Compute, Lane, Operations, Traits, Type } from "./operation.js";
import { f16, f32, f64, i16, i32, operation, suffixed, u16, u32, uniform } from "./operation.js";

const bfloat = ENCODINGS.bf16;
const FLUSHING: Traits = { denormals: "flushed" };
const PICKING: Traits = { denormals: "as min and max" };

/** A NaN gives the other value. -0 is less than +0. */
const ignoringNaN = (pick: (a: number, b: number) => number) => (a: number, b: number) =>
  Number.isNaN(a) ? b : Number.isNaN(b) ? a : pick(a, b);
export const [minimum, maximum] = [ignoringNaN(Math.min), ignoringNaN(Math.max)];

type Pick = typeof minimum;
const pickOfTwo = (pick: Pick, a: number, b: number, lane: Lane) =>
  lane.ieee && (lane.signals(0) || lane.signals(1)) ? Number.NaN : pick(a, b);
const pickOfThree =
  (inner: Pick, outer: Pick): Compute =>
  (a, b, c, lane) =>
    lane.ieee && lane.signals(2) ? Number.NaN : outer(pickOfTwo(inner, a, b, lane), c);

/** It drops the first that equals the greatest, which decides between zeros of two signs. */
const median: Compute = (a, b, c, lane) => {
  const most = Math.max(a, b, c);
  if (Number.isNaN(most)) return pickOfThree(minimum, minimum)(a, b, c, lane);
  return most === a ? Math.max(b, c) : Math.max(a, most === b ? c : b);
};

function scale(format: Format, rounding: Rounding, a: number, by: number): number {
  if (!isOrdinary(a)) return a;
  const { significand, exponent } = toExact(a);
  return roundExact(format, rounding, { significand, exponent: exponent + limit(by, -2200, 2200) });
}

const fractionExponent = (a: number) => (isOrdinary(a) ? exponentOf(a) + 1 : 0);

/** The hardware's f64 reciprocals and roots have about an f32's precision, and are only the start of an iteration. */
function roughly(value: number): number {
  const exponent = fractionExponent(value);
  return scale(F64, Rounding.Nearest, Math.fround(scale(F64, Rounding.Nearest, value, -exponent)), exponent);
}

/** The angle is in turns. On older families, one outside 256 turns counts as 0. */
function sine(turns: number, quarters: number, family: Family): number {
  if (!Number.isFinite(turns)) return Number.NaN;
  if (!family.hasFullRangeSine && Math.abs(turns) > 256) return quarters;
  if (turns === 0 && quarters === 0) return turns;
  const nearest = Math.round(4 * (turns % 1));
  const angle = 2 * Math.PI * ((turns % 1) - nearest / 4);
  const quadrant = (nearest + quarters) & 3;
  const value = quadrant & 1 ? Math.cos(angle) : Math.sin(angle);
  return quadrant & 2 ? 0 - value : value;
}

export const unfusedMultiplyAdd =
  (format: Format): Compute =>
  (a, b, c, { rounding }) =>
    add(format, rounding, flush(format, multiply(format, rounding, a, b)), c);

export const fusedMultiplyAdd =
  (format: Format): Compute =>
  (a, b, c, { rounding }) =>
    fma(format, rounding, a, b, c);

function arithmetic(type: Type, format: Format): Operations {
  const fused = uniform(type, 3, fusedMultiplyAdd(format), { nearest: () => fusedOf(format) });
  const unfused = uniform(type, 3, unfusedMultiplyAdd(format), FLUSHING);
  const integral = (rounding: Rounding) => uniform(type, 1, (a) => roundToIntegral(rounding, a));
  const approximate = (compute: (a: number) => number) =>
    uniform(type, 1, type === f64 ? (a) => roughly(compute(a)) : compute, type === f32 ? FLUSHING : {});
  const belowOne = 1 - 2 ** -format.precision;
  const integer = type === f16 ? i16 : i32;
  return {
    ADD: uniform(type, 2, (a, b, _, { rounding }) => add(format, rounding, a, b), { nearest: () => js`x + y` }),
    SUB: uniform(type, 2, (a, b, _, { rounding }) => add(format, rounding, a, -b)),
    SUBREV: uniform(type, 2, (a, b, _, { rounding }) => add(format, rounding, b, -a)),
    MUL: uniform(type, 2, (a, b, _, { rounding }) => multiply(format, rounding, a, b), { nearest: () => js`x * y` }),
    ...Object.fromEntries(["FMA", "FMAC", "FMAAK", "FMAMK", "FMA_LEGACY"].map((stem) => [stem, fused])),
    ...Object.fromEntries(["MAD", "MAC", "MADAK", "MADMK", "MAD_LEGACY"].map((stem) => [stem, unfused])),
    MIN: uniform(type, 2, (a, b, _, lane) => pickOfTwo(minimum, a, b, lane), PICKING),
    MAX: uniform(type, 2, (a, b, _, lane) => pickOfTwo(maximum, a, b, lane), PICKING),
    MIN3: uniform(type, 3, pickOfThree(minimum, minimum), PICKING),
    MAX3: uniform(type, 3, pickOfThree(maximum, maximum), PICKING),
    MINMAX: uniform(type, 3, pickOfThree(minimum, maximum)),
    MAXMIN: uniform(type, 3, pickOfThree(maximum, minimum)),
    MINIMUM: uniform(type, 2, (a, b) => Math.min(a, b)),
    MAXIMUM: uniform(type, 2, (a, b) => Math.max(a, b)),
    MINIMUM3: uniform(type, 3, (a, b, c) => Math.min(a, b, c)),
    MAXIMUM3: uniform(type, 3, (a, b, c) => Math.max(a, b, c)),
    MINIMUMMAXIMUM: uniform(type, 3, (a, b, c) => Math.max(Math.min(a, b), c)),
    MAXIMUMMINIMUM: uniform(type, 3, (a, b, c) => Math.min(Math.max(a, b), c)),
    MED3: uniform(type, 3, median, PICKING),
    TRUNC: integral(Rounding.Zero),
    FLOOR: integral(Rounding.Down),
    CEIL: integral(Rounding.Up),
    RNDNE: integral(Rounding.Nearest),
    FRACT: uniform(type, 1, (a) => Math.min(a - Math.floor(a), belowOne)),
    LDEXP: operation(type, [type, integer], (a, b, _, { rounding }) => scale(format, rounding, a, b)),
    FREXP_MANT: uniform(type, 1, (a) => scale(format, Rounding.Nearest, a, -fractionExponent(a))),
    [`FREXP_EXP_I${integer.bits}`]: operation(integer, [type], fractionExponent),
    RCP: approximate((a) => 1 / a),
    RCP_IFLAG: approximate((a) => 1 / a),
    RSQ: approximate((a) => 1 / Math.sqrt(a)),
    SQRT: approximate(Math.sqrt),
    EXP: approximate((a) => 2 ** a),
    LOG: approximate(Math.log2),
    SIN: uniform(type, 1, (a, _b, _c, { family }) => sine(a, 0, family)),
    COS: uniform(type, 1, (a, _b, _c, { family }) => sine(a, 1, family)),
    ...divisionSteps(type, format),
  };
}

/** Towards zero, saturating. A NaN gives 0. */
function toInteger({ bits, signed }: Type, a: number): number {
  const range = 2 ** (signed ? bits - 1 : bits);
  return limit(Math.trunc(a), signed ? -range : 0, range - 1) || 0;
}

const normalized = (type: Type, a: number) =>
  roundToIntegral(Rounding.Nearest, limit(a, type.signed ? -1 : 0, 1) * (type.signed ? 32767 : 65535)) || 0;
const converting = (to: Type, from: Type) => operation(to, [from], to.format ? (a) => a : (a) => toInteger(to, a));
const packing = (from: Type, convert: (a: number) => number) =>
  operation(i32, [from, from], (a, b) => pack(convert(a), convert(b)));
const halfAt = (word: number, at: number) => halfFromBits(field(word, at, 16));

const TWO_OVER_PI_BITS = 1201n;
let twoOverPi: bigint | undefined;

/** The fraction's bits as an integer, by Machin's formula. */
function computeTwoOverPi(): bigint {
  const one = 1n << (TWO_OVER_PI_BITS + 64n);
  const arccotangent = (x: bigint) => {
    let sum = 0n;
    for (let power = one / x, k = 1n; power !== 0n; power /= -x * x, k += 2n) sum += power / k;
    return sum;
  };
  return (one << (TWO_OVER_PI_BITS + 1n)) / (16n * arccotangent(5n) - 4n * arccotangent(239n));
}

/** The segment'th 53 bits of 2/pi that matter to the reduction of an angle. */
function segmentOfTwoOverPi(angle: number, segment: number): number {
  twoOverPi ??= computeTwoOverPi();
  const exponent = biasedExponent(F64, angle);
  const end = 53 * ((segment & 31) + 1) + Math.max(exponent - 1077, 0);
  const significand = BigInt.asUintN(53, twoOverPi >> (TWO_OVER_PI_BITS - BigInt(end)));
  return roundExact(F64, Rounding.Zero, { significand, exponent: (exponent >= 1968 ? 128 : 0) - end });
}

/** In the legacy operations, zero times anything is zero. */
const zeroWins =
  (compute: Compute): Compute =>
  (a, b, c, lane) =>
    a === 0 || b === 0 ? compute(0, 0, c, lane) : compute(a, b, c, lane);

/** The face of a cube map that a direction meets, the two coordinates on it, and the one across it. */
function cubeFace(x: number, y: number, z: number): number[] {
  if (Math.abs(z) >= Math.abs(x) && Math.abs(z) >= Math.abs(y)) return z < 0 ? [5, -x, -y, z] : [4, x, -y, z];
  if (Math.abs(y) >= Math.abs(x)) return y < 0 ? [3, x, -z, y] : [2, x, z, y];
  return x < 0 ? [1, z, -y, x] : [0, -z, -y, x];
}

export const FLOAT_OPERATIONS: Operations = {
  ...suffixed("F16", arithmetic(f16, F16)),
  ...suffixed("F32", arithmetic(f32, F32)),
  ...suffixed("F64", arithmetic(f64, F64)),
  V_MUL_LEGACY_F32: uniform(
    f32,
    2,
    zeroWins((a, b) => a * b),
  ),
  V_MAD_LEGACY_F32: uniform(f32, 3, zeroWins(unfusedMultiplyAdd(F32)), FLUSHING),
  V_FMA_LEGACY_F32: uniform(f32, 3, zeroWins(fusedMultiplyAdd(F32))),
  V_FMAC_LEGACY_F32: uniform(f32, 3, zeroWins(fusedMultiplyAdd(F32))),
  V_CUBEID_F32: uniform(f32, 3, (x, y, z) => cubeFace(x, y, z)[0]),
  V_CUBESC_F32: uniform(f32, 3, (x, y, z) => cubeFace(x, y, z)[1]),
  V_CUBETC_F32: uniform(f32, 3, (x, y, z) => cubeFace(x, y, z)[2]),
  V_CUBEMA_F32: uniform(f32, 3, (x, y, z) => 2 * cubeFace(x, y, z)[3]),
  V_CVT_PK_U8_F32: operation(u32, [f32, u32, u32], (a, b, c) => {
    const at = 8 * (b & 3);
    return (c & ~(255 << at)) | ((roundToIntegral(Rounding.Nearest, limit(a, 0, 255)) || 0) << at);
  }),
  V_TRIG_PREOP_F64: operation(f64, [f64, u32], segmentOfTwoOverPi),
  V_DOT2_F32_F16: operation(
    f32,
    [u32, u32, f32],
    (a, b, c) => halfAt(a, 0) * halfAt(b, 0) + halfAt(a, 16) * halfAt(b, 16) + c,
    FLUSHING,
  ),

  V_CVT_F32_I32: converting(f32, i32),
  V_CVT_F32_U32: converting(f32, u32),
  V_CVT_F64_I32: converting(f64, i32),
  V_CVT_F64_U32: converting(f64, u32),
  V_CVT_F16_I16: converting(f16, i16),
  V_CVT_F16_U16: converting(f16, u16),
  V_CVT_I32_F32: converting(i32, f32),
  V_CVT_U32_F32: converting(u32, f32),
  V_CVT_I32_F64: converting(i32, f64),
  V_CVT_U32_F64: converting(u32, f64),
  V_CVT_I16_F16: converting(i16, f16),
  V_CVT_U16_F16: converting(u16, f16),
  V_CVT_F32_F16: converting(f32, f16),
  V_CVT_F16_F32: converting(f16, f32),
  V_CVT_F64_F32: converting(f64, f32),
  V_CVT_F32_F64: converting(f32, f64),
  ...Object.fromEntries(
    [0, 1, 2, 3].map((byte) => [`V_CVT_F32_UBYTE${byte}`, operation(f32, [u32], (a) => field(a, 8 * byte, 8))]),
  ),
  V_CVT_OFF_F32_I4: operation(f32, [i32], (a) => field(a, 0, 4, true) / 16),
  V_CVT_FLR_I32_F32: operation(i32, [f32], (a) => toInteger(i32, Math.floor(a))),
  V_CVT_RPI_I32_F32: operation(i32, [f32], (a) => toInteger(i32, Math.floor(a + 0.5))),
  V_CVT_NORM_I16_F16: operation(i16, [f16], (a) => normalized(i16, a)),
  V_CVT_NORM_U16_F16: operation(u16, [f16], (a) => normalized(u16, a)),
  V_CVT_PKRTZ_F16_F32: { ...packing(f32, (a) => halfToBits(round(F16, Rounding.Zero, a))), clampsSources: true },
  V_CVT_PK_F16_F32: packing(f32, (a) => halfToBits(round(F16, Rounding.Nearest, a))),
  V_CVT_PK_BF16_F32: packing(f32, (a) => bfloat.encode(round(bfloat.format, Rounding.Nearest, a))),
  V_CVT_F32_BF16: operation(f32, [u16], (a) => bfloat.decode(a)),
  V_CVT_PKNORM_I16_F32: packing(f32, (a) => normalized(i16, a)),
  V_CVT_PKNORM_U16_F32: packing(f32, (a) => normalized(u16, a)),
  V_CVT_PKNORM_I16_F16: packing(f16, (a) => normalized(i16, a)),
  V_CVT_PKNORM_U16_F16: packing(f16, (a) => normalized(u16, a)),
  V_CVT_PK_I16_F32: packing(f32, (a) => toInteger(i16, a)),
  V_CVT_PK_U16_F32: packing(f32, (a) => toInteger(u16, a)),
};
