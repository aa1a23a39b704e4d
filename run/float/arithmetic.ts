// Correctly rounded arithmetic on values of a format, in every rounding mode. NaN payloads are the caller's business.
// A double has more than twice the bits of an f32, so rounding its sum, product, quotient or root to nearest again is safe.

import { type Exact, F64, type Format, isNegative, Rounding, round, roundExact, toExact } from "./formats.js";

export function add(format: Format, rounding: Rounding, a: number, b: number): number {
  if (rounding === Rounding.Nearest) return round(format, rounding, a + b);
  return fma(format, rounding, a, 1, b);
}

export function multiply(format: Format, rounding: Rounding, a: number, b: number): number {
  if (rounding === Rounding.Nearest || format !== F64 || !isOrdinary(a) || !isOrdinary(b))
    return round(format, rounding, a * b);
  return roundExact(format, rounding, exactProduct(a, b));
}

/** Enough extra bits that a quotient of two significands keeps more than a double's precision. */
const GUARD_BITS = 120;

export function divide(format: Format, rounding: Rounding, a: number, b: number): number {
  if (rounding === Rounding.Nearest || !isOrdinary(a) || !isOrdinary(b)) return round(format, rounding, a / b);
  const dividend = toExact(Math.abs(a));
  const divisor = toExact(Math.abs(b));
  const scaled = dividend.significand << BigInt(GUARD_BITS);
  const sticky = scaled % divisor.significand === 0n ? 0n : 1n;
  const quotient = (scaled / divisor.significand) | sticky;
  const exponent = dividend.exponent - divisor.exponent - GUARD_BITS;
  return roundExact(format, rounding, { significand: a < 0 === b < 0 ? quotient : -quotient, exponent });
}

export function squareRoot(format: Format, rounding: Rounding, a: number): number {
  const root = Math.sqrt(a);
  if (rounding === Rounding.Nearest || !isOrdinary(root)) return round(format, rounding, root);
  // The true root is within half a unit of `root`, so a quarter unit towards it rounds as it does.
  const excess = exactSum(exactProduct(root, root), toExact(-a)).significand;
  const { significand, exponent } = toExact(root);
  const nudge = excess === 0n ? 0n : excess > 0n ? -1n : 1n;
  return roundExact(format, rounding, { significand: significand * 4n + nudge, exponent: exponent - 2 });
}

/** `a * b + c` with one rounding. */
export function fma(format: Format, rounding: Rounding, a: number, b: number, c: number): number {
  const product = a * b;
  const sum = product + c;
  double[0] = sum;
  // Below f64 the product is exact, and rounding the sum twice is safe if that is exact too, or has low bits set.
  const isSafe = words[0] & 0xfffffff || (sum - c === product && sum - product === c && sum !== 0);
  return format !== F64 && isSafe ? round(format, rounding, sum) : fmaSlowly(format, rounding, a, b, c);
}

const words = new Int32Array(2);
const double = new Float64Array(words.buffer);

function fmaSlowly(format: Format, rounding: Rounding, a: number, b: number, c: number): number {
  if (!Number.isFinite(a) || !Number.isFinite(b)) return a * b + c;
  if (!Number.isFinite(c)) return c;
  const product = a * b;
  if (a === 0 || b === 0) return c === 0 ? zeroSum(rounding, product, c) : c;
  if (format !== F64) {
    // The product is exact, and a sum rounded to odd can be rounded again to a narrower format.
    const sum = sumToOdd(product, c);
    return sum === 0 ? zeroSum(rounding, product, c) : round(format, rounding, sum);
  }
  if (rounding === Rounding.Nearest && isModerate(a) && isModerate(b) && (c === 0 || isModerate(c))) {
    // Boldo and Melquiond's emulation: add the two rounding errors to odd, then to the sum.
    const sum = product + c;
    return sum + sumToOdd(sumError(product, c, sum), productError(a, b, product));
  }
  const exact = exactSum(exactProduct(a, b), toExact(c));
  return exact.significand === 0n ? zeroSum(rounding, product, c) : roundExact(format, rounding, exact);
}

export function isOrdinary(value: number): boolean {
  return value !== 0 && Number.isFinite(value);
}

/** Far enough from overflow and underflow that the error terms of products are exact. */
function isModerate(value: number): boolean {
  const magnitude = Math.abs(value);
  return magnitude > 1e-120 && magnitude < 1e120;
}

function zeroSum(rounding: Rounding, a: number, b: number): number {
  const negative = isNegative(a) === isNegative(b) ? isNegative(a) : rounding === Rounding.Down;
  return negative ? -0 : 0;
}

/** Knuth's: exactly `a + b - sum`. */
function sumError(a: number, b: number, sum: number): number {
  const ofB = sum - a;
  return a - (sum - ofB) + (b - ofB);
}

/** Dekker's: exactly `a * b - product`. */
function productError(a: number, b: number, product: number): number {
  const aHigh = highHalf(a);
  const bHigh = highHalf(b);
  const aLow = a - aHigh;
  const bLow = b - bHigh;
  return aHigh * bHigh - product + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

function highHalf(value: number): number {
  const scaled = value * 134217729;
  return scaled - (scaled - value);
}

const scratch = new DataView(new ArrayBuffer(8));

/** The sum if it is exact, and otherwise whichever double next to it has an odd significand. */
function sumToOdd(a: number, b: number): number {
  const sum = a + b;
  const error = sumError(a, b, sum);
  if (error === 0) return sum;
  scratch.setFloat64(0, sum);
  const low = scratch.getInt32(4);
  if (low & 1) return sum;
  const outwards = error > 0 === sum > 0;
  if (!outwards && low === 0) scratch.setInt32(0, scratch.getInt32(0) - 1);
  scratch.setInt32(4, outwards ? low + 1 : low - 1);
  return scratch.getFloat64(0);
}

export function exactProduct(a: number, b: number): Exact {
  const x = toExact(a);
  const y = toExact(b);
  return { significand: x.significand * y.significand, exponent: x.exponent + y.exponent };
}

export function exactSum(x: Exact, y: Exact): Exact {
  const exponent = Math.min(x.exponent, y.exponent);
  const aligned = (term: Exact) => term.significand << BigInt(term.exponent - exponent);
  return { significand: aligned(x) + aligned(y), exponent };
}
