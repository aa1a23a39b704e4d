// The IEEE formats and rounding into them. A value of any format is held as the JavaScript number that equals it.

export enum Rounding {
  Nearest,
  Zero,
  Down,
  Up,
}

export interface Format {
  /** Significant bits, with the hidden one. */
  readonly precision: number;
  /** Of the least normal value. */
  readonly minExponent: number;
  readonly minNormal: number;
  readonly max: number;
}

export function format(precision: number, maxExponent: number): Format {
  const minExponent = 1 - maxExponent;
  const max = (2 - powerOfTwo(1 - precision)) * powerOfTwo(maxExponent);
  return { precision, minExponent, minNormal: powerOfTwo(minExponent), max };
}

const scratch = new DataView(new ArrayBuffer(8));

// `**` isn't promised to be exact, and in V8 it isn't near the denormals.
const POWERS = new Float64Array(2098);
POWERS[0] = Number.MIN_VALUE;
for (let index = 1; index < POWERS.length; index++) POWERS[index] = POWERS[index - 1] * 2;

/** For exponents from -1074 to 1023. */
function powerOfTwo(exponent: number): number {
  return POWERS[exponent + 1074];
}

export const F16 = format(11, 15);
export const BF16 = format(8, 127);
export const F32 = format(24, 127);
export const F64 = format(53, 1023);

/** The floor of log2 of a normal double's magnitude. */
function exponentOf(value: number): number {
  scratch.setFloat64(0, value);
  return ((scratch.getUint16(0) >> 4) & 0x7ff) - 1023;
}

export function isNegative(value: number): boolean {
  return value < 0 || Object.is(value, -0);
}

/** Keeps the sign of a zero result. */
export function roundToIntegral(rounding: Rounding, value: number): number {
  if (rounding === Rounding.Zero) return Math.trunc(value);
  if (rounding === Rounding.Down) return Math.floor(value);
  if (rounding === Rounding.Up) return Math.ceil(value);
  const halfUp = Math.round(value);
  return halfUp - value === 0.5 && halfUp % 2 !== 0 ? halfUp - 1 : halfUp;
}

/** Converts a value of any format with one rounding. */
export function round(format: Format, rounding: Rounding, value: number): number {
  if (rounding !== Rounding.Nearest) return roundSlowly(format, rounding, value);
  if (format === F16) return halfValues()[halfToBits(value)];
  return format === F32 ? Math.fround(value) : roundSlowly(format, rounding, value);
}

function roundSlowly(format: Format, rounding: Rounding, value: number): number {
  if (format === F64 || value === 0 || !Number.isFinite(value)) return value;
  const unit = powerOfTwo(Math.max(exponentOf(value), format.minExponent) - format.precision + 1);
  const rounded = roundToIntegral(rounding, value / unit) * unit;
  return Math.abs(rounded) > format.max ? overflow(format, rounding, value < 0) : rounded;
}

function roundsAway(rounding: Rounding, negative: boolean): boolean {
  return rounding === (negative ? Rounding.Down : Rounding.Up);
}

function overflow(format: Format, rounding: Rounding, negative: boolean): number {
  const magnitude = rounding === Rounding.Nearest || roundsAway(rounding, negative) ? Infinity : format.max;
  return negative ? -magnitude : magnitude;
}

/** The number `significand * 2^exponent`. */
export interface Exact {
  readonly significand: bigint;
  readonly exponent: number;
}

/** For finite values. */
export function toExact(value: number): Exact {
  const exponent = Math.max(exponentOf(value), F64.minExponent) - 52;
  return { significand: BigInt(value / powerOfTwo(exponent)), exponent };
}

export function roundExact(format: Format, rounding: Rounding, { significand, exponent }: Exact): number {
  if (significand === 0n) return 0;
  const negative = significand < 0n;
  const magnitude = negative ? -significand : significand;
  const top = magnitude.toString(2).length - 1 + exponent;
  if (top > 1 - format.minExponent) return overflow(format, rounding, negative);
  const unit = Math.max(top, format.minExponent) - format.precision + 1;
  const dropped = BigInt(unit - exponent);
  let kept = magnitude >> dropped;
  const rest = dropped > 0n ? magnitude - (kept << dropped) : 0n;
  if (rest !== 0n) {
    const pastHalf = 2n * rest + (kept & 1n) > 1n << dropped;
    if (rounding === Rounding.Nearest ? pastHalf : roundsAway(rounding, negative)) kept++;
  }
  const result = Number(kept) * powerOfTwo(unit);
  if (result > format.max) return overflow(format, rounding, negative);
  return negative ? -result : result;
}

/** Converts an integer of any width with one rounding. */
export function fromInteger(format: Format, rounding: Rounding, value: bigint): number {
  const near = Number(value);
  if (Number.isSafeInteger(near)) return round(format, rounding, near);
  return roundExact(format, rounding, { significand: value, exponent: 0 });
}

/** A denormal becomes the zero of its sign. */
export function flush(format: Format, value: number): number {
  return Math.abs(value) < format.minNormal ? value * 0 : value;
}

export function halfFromBits(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31 && fraction !== 0) return Number.NaN;
  const significand = exponent === 0 ? fraction * 2 : fraction + 1024;
  const magnitude = exponent === 31 ? Infinity : significand * powerOfTwo(exponent - 25);
  return bits & 0x8000 ? -magnitude : magnitude;
}

let halves: Float32Array | undefined;

/** By their bits. */
export function halfValues(): Float32Array {
  halves ??= new Float32Array(2 ** 16).map((_, bits) => halfFromBits(bits));
  return halves;
}

const words = new Int32Array(2);
const double = new Float64Array(words.buffer);

/** Rounds to nearest. Any NaN gives the quiet one with a clear sign. */
export function halfToBits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  double[0] = value;
  const sign = (words[1] >>> 16) & 0x8000;
  const exponent = Math.max(((words[1] >> 20) & 0x7ff) - 1023, -14);
  if (exponent > 15) return sign | 0x7c00;
  // The sum's last place is the half's, so adding rounds, and leaves the significand in the low word.
  double[0] = Math.abs(value) + POWERS[exponent + 42 + 1074];
  return sign | (((exponent + 14) << 10) + words[0]);
}

export function bfloatFromBits(bits: number): number {
  scratch.setUint32(0, bits << 16);
  return scratch.getFloat32(0);
}

/** As `halfToBits`. */
export function bfloatToBits(value: number): number {
  if (Number.isNaN(value)) return 0x7fc0;
  scratch.setFloat32(0, round(BF16, Rounding.Nearest, value));
  return scratch.getUint16(0);
}
