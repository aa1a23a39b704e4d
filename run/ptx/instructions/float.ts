// Float arithmetic. Nothing is fused, and an approximate instruction gives the value of JavaScript's own function,
// which is within the ISA's error bound but not the hardware's bits.

import { closureOf } from "../../cpu/blocks.js";
import { js, NOTHING, Source } from "../../cpu/generate.js";
import { fusedOf, onBits } from "../../cpu/numbers.js";
import { add, divide, fma, multiply, squareRoot } from "../../float/arithmetic.js";
import { BF16, F16, F32, F64, type Format, flush, Rounding, round } from "../../float/formats.js";
import type { Decoder, Family } from "../decoder.js";
import { type Handler, sequence } from "../thread.js";
import { type FloatType, PRED } from "../types.js";
import { floatIn, putFloat, readFloat, readSingle, shortValue } from "../values.js";
import { move } from "./integer.js";

export const SHORT_FLOATS = "f16 f16x2 bf16 bf16x2";
export const FLOATS = `${SHORT_FLOATS} f32 f64`;
export const ROUNDINGS = { rn: Rounding.Nearest, rz: Rounding.Zero, rm: Rounding.Down, rp: Rounding.Up };

/** Its result is rounded to nearest when it is stored, if it isn't a value of the format already. */
export type Operation = (a: number, b: number, c: number) => number;

function floatType(decoder: Decoder, allowed: string): FloatType {
  return decoder.type(allowed) as FloatType;
}

/** Applies the operation to each lane. As source, it is an expression of `x`, `y` and `z`. */
export function floatHandler(
  { format, lanes }: FloatType,
  operation: Operation | Source,
  d: number,
  ...sources: number[]
): Source {
  const result = operation instanceof Source ? operation : js`${operation}(x, y, z)`;
  const [a, b = a, c = a] = sources;
  if (format === F64)
    return js`x = ${floatIn(a, F64)}; y = ${floatIn(b, F64)}; z = ${floatIn(c, F64)}; x = ${result}; ${putFloat(d, F64)}`;
  const compute = onBits(format, result, format === F32 ? 0x7fffffff : 0x7fff);
  const upper = lanes === 2 ? js`| ${compute}(r[${a}] >> 16, r[${b}] >> 16, r[${c}] >> 16) << 16` : NOTHING;
  return js`r[${d}] = ${compute}(r[${a}], r[${b}], r[${c}]) ${upper};`;
}

export function flushing(format: Format, operation: Operation): Operation {
  return (a, b, c) =>
    flush(format, round(format, Rounding.Nearest, operation(flush(format, a), flush(format, b), flush(format, c))));
}

/** `.sat`: into [0, 1], and NaN to 0. */
export function saturate(value: number): number {
  return value > 0 ? Math.min(value, 1) : 0;
}

/** `.relu`: negative values to 0, and NaN kept. */
export function rectify(value: number): number {
  return Math.max(value, 0);
}

/** Takes `.ftz` and the operands. */
function decodeOperation(
  decoder: Decoder,
  type: FloatType,
  arity: number,
  operation: Operation,
  inline?: Source,
): Handler {
  const flushes = type.format !== F64 && decoder.has("ftz");
  const meaning = flushes ? flushing(type.format, operation) : (inline ?? operation);
  return floatHandler(type, meaning, decoder.destination(type), ...decoder.sources(type, arity));
}

const arithmetic =
  (arity: number, rounded: (format: Format, rounding: Rounding) => Operation, nearest: (format: Format) => Source) =>
  (decoder: Decoder) => {
    const type = floatType(decoder, FLOATS);
    const isShort = type.format === F16 || type.format === BF16;
    const modes = isShort ? { rn: Rounding.Nearest } : ROUNDINGS;
    const rounding = arity === 3 ? decoder.pickRequired(modes) : (decoder.pick(modes) ?? Rounding.Nearest);
    const exact = rounded(type.format, rounding);
    const clamps = isShort && arity === 3 ? { sat: saturate, relu: rectify } : { sat: saturate };
    const clamp = type.format === F64 ? undefined : decoder.pick(clamps as Record<string, typeof saturate>);
    if (clamp) return decodeOperation(decoder, type, arity, (a, b, c) => clamp(exact(a, b, c)));
    return decodeOperation(
      decoder,
      type,
      arity,
      exact,
      rounding === Rounding.Nearest ? nearest(type.format) : undefined,
    );
  };

const [SUM, DIFFERENCE, PRODUCT] = [js`x + y`, js`x - y`, js`x * y`];

const fusedMultiplyAdd = arithmetic(3, (format, rounding) => (a, b, c) => fma(format, rounding, a, b, c), fusedOf);

/** A NaN counts only if both are. */
export const preferringNumbers = (choose: (a: number, b: number) => number) => (a: number, b: number) =>
  choose(Number.isNaN(a) ? b : a, Number.isNaN(b) ? a : b);

const extreme =
  (choose: (a: number, b: number) => number) =>
  (decoder: Decoder): Handler => {
    const type = floatType(decoder, FLOATS);
    const keepsNaN = type.format !== F64 && decoder.has("NaN");
    const plain = keepsNaN ? choose : preferringNumbers(choose);
    if (type.format === F64 || !decoder.has("xorsign")) return decodeOperation(decoder, type, 2, plain);
    decoder.required("abs");
    const flushes = decoder.has("ftz");
    const [d, a, b] = [decoder.destination(type), ...decoder.sources(type, 2)];
    const ofMagnitudes: Operation = (x, y) => plain(Math.abs(x), Math.abs(y));
    const handler = closureOf(
      floatHandler(type, flushes ? flushing(type.format, ofMagnitudes) : ofMagnitudes, d, a, b),
    );
    const width = type.bits / type.lanes;
    const lanes = [0, 16].slice(0, type.lanes);
    // The sign of an operand counts even if it is a NaN, but a result that is one gets none.
    return (r, thread) => {
      const signs = r[a] ^ r[b];
      handler(r, thread);
      for (const shift of lanes) {
        const result = width === 32 ? readSingle(r, d) : shortValue(type.format, r[d] >> shift);
        if (!Number.isNaN(result)) r[d] |= signs & (1 << (shift + width - 1));
      }
    };
  };

/** These are arithmetic on hardware, not bit operations: a NaN's sign is not set or cleared. */
const signChange = (change: (a: number) => number) => (decoder: Decoder) =>
  decodeOperation(decoder, floatType(decoder, FLOATS), 1, (a) => (Number.isNaN(a) ? a : change(a)));

/** The `.approx.ftz.f64` forms see only the operand's high word, and give only the result's. */
function coarse(decoder: Decoder, type: FloatType, operation: Operation): Handler {
  const [d, a] = [decoder.destination(type), decoder.source(type)];
  const truncate: Handler = (r) => {
    r[d + 1] = Number.isNaN(readFloat(r, d, F64)) ? 0x7fffffff : r[d + 1];
    r[d] = 0;
  };
  return [move(d, a), truncate, floatHandler(type, flushing(F64, operation), d, d), truncate].reduce(sequence);
}

const approximate = (types: string, operation: Operation) => (decoder: Decoder) => {
  decoder.required("approx");
  const type = floatType(decoder, types);
  if (type.format === F64 && decoder.has("ftz")) return coarse(decoder, type, operation);
  return decodeOperation(decoder, type, 1, operation);
};

/** An instruction that has approximate f32 forms beside its rounded ones. */
const roundedOrApproximate =
  (arity: number, approximations: Record<string, Operation>, rounded: typeof divide) => (decoder: Decoder) => {
    const type = floatType(decoder, "f32 f64");
    const isCoarse = type.format === F64 && decoder.opcode === "rcp" && decoder.has("approx");
    if (isCoarse && decoder.required("ftz")) return coarse(decoder, type, approximations.approx);
    const approximation = type.format === F32 ? decoder.pick(approximations) : undefined;
    if (approximation) return decodeOperation(decoder, type, arity, approximation);
    const rounding = decoder.pickRequired(ROUNDINGS);
    return decodeOperation(decoder, type, arity, (a, b) => rounded(type.format, rounding, a, b));
  };

/** It multiplies by a reciprocal, which is zero for a divisor past 2^126. */
const divideApproximately: Operation = (a, b) => (Math.abs(b) > 2 ** 126 ? a * (Math.sign(b) * 0) : a / b);

const CLASSES: Record<string, (magnitude: number, format: Format) => boolean> = {
  finite: Number.isFinite,
  infinite: (magnitude) => magnitude === Infinity,
  number: (magnitude) => !Number.isNaN(magnitude),
  notanumber: Number.isNaN,
  // The ISA counts the zeros as normal.
  normal: (magnitude, { minNormal }) => magnitude === 0 || (magnitude >= minNormal && magnitude < Infinity),
  subnormal: (magnitude, { minNormal }) => magnitude > 0 && magnitude < minNormal,
};

export const FLOAT: Family = {
  add: arithmetic(
    2,
    (format, rounding) => (a, b) => add(format, rounding, a, b),
    () => SUM,
  ),
  sub: arithmetic(
    2,
    (format, rounding) => (a, b) => add(format, rounding, a, -b),
    () => DIFFERENCE,
  ),
  mul: arithmetic(
    2,
    (format, rounding) => (a, b) => multiply(format, rounding, a, b),
    () => PRODUCT,
  ),
  fma: fusedMultiplyAdd,
  mad: fusedMultiplyAdd,
  div: roundedOrApproximate(2, { approx: divideApproximately, full: (a, b) => a / b }, divide),
  rcp: roundedOrApproximate(1, { approx: (a) => 1 / a }, (format, rounding, a) => divide(format, rounding, 1, a)),
  sqrt: roundedOrApproximate(1, { approx: Math.sqrt }, squareRoot),
  rsqrt: approximate("f32 f64", (a) => 1 / Math.sqrt(a)),
  sin: approximate("f32", Math.sin),
  cos: approximate("f32", Math.cos),
  lg2: approximate("f32", Math.log2),
  ex2: approximate(`${SHORT_FLOATS} f32`, (a) => 2 ** a),
  tanh: approximate(`${SHORT_FLOATS} f32`, Math.tanh),
  min: extreme(Math.min),
  max: extreme(Math.max),
  neg: signChange((a) => -a),
  abs: signChange(Math.abs),
  copysign(decoder) {
    const type = floatType(decoder, "f32 f64");
    const [d, sign, magnitude] = [decoder.destination(type), ...decoder.sources(type, 2)];
    const top = type.bits / 32 - 1;
    return (r) => {
      const word = (r[sign + top] & 0x80000000) | (r[magnitude + top] & 0x7fffffff);
      r[d] = r[magnitude];
      r[d + top] = word;
    };
  },
  testp(decoder) {
    const test = decoder.pickRequired(CLASSES);
    const type = floatType(decoder, "f32 f64");
    const [p, a] = [decoder.destination(PRED), decoder.source(type)];
    return (r) => {
      r[p] = Number(test(Math.abs(readFloat(r, a, type.format)), type.format));
    };
  },
};
