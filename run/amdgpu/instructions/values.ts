// Between the bits in a lane's registers and the value that they stand for.

import { Rounding } from "../../float/formats.js";
import { f16, f32, f64, type Type } from "./operation.js";

/** A word for each lane, and another for a 64-bit type. */
export interface Bits {
  low: Int32Array;
  high: Int32Array;
}

export function isNaNBits(type: Type, low: number, high: number): boolean {
  if (type === f64) return (high & 0x7fffffff) + (low === 0 ? 0 : 0.5) > 0x7ff00000;
  return type === f32 ? (low & 0x7fffffff) > 0x7f800000 : type === f16 && (low & 0x7fff) > 0x7c00;
}

export function bigintOf({ bits, signed }: Type, low: number, high: number): bigint {
  if (bits < 64) return BigInt(signed ? low : low >>> 0);
  return (BigInt(signed ? high : high >>> 0) << 32n) | BigInt(low >>> 0);
}

const exponentBits = (type: Type) => (type === f16 ? 5 : type === f32 ? 8 : 11);

/** The bits of a float from its sign down, as many as fit a word. */
const topWord = (type: Type, { low, high }: Bits, lane: number) =>
  type === f64 ? high[lane] : low[lane] << (32 - type.bits);

/** For a NaN. */
export const isQuiet = (type: Type, bits: Bits, lane: number) =>
  topWord(type, bits, lane) << (1 + exponentBits(type)) < 0;

/** A source's NaN made quiet, with its sign and what fits of its payload; without one, the hardware's own NaN. */
export function putNaN(type: Type, into: Bits, lane: number, source?: { type: Type; bits: Bits }): void {
  const from = source ? topWord(source.type, source.bits, lane) : 1 << 31;
  const payload = source ? from << (1 + exponentBits(source.type)) : 0;
  const top = (from & (1 << 31)) | (~(-1 >>> (exponentBits(type) + 1)) >>> 1) | (payload >>> (1 + exponentBits(type)));
  into.high[lane] = top;
  if (type !== f64) into.low[lane] = top >>> (32 - type.bits);
  else into.low[lane] = source?.type === f64 ? source.bits.low[lane] : 0;
}

const ROUNDINGS = [Rounding.Nearest, Rounding.Up, Rounding.Down, Rounding.Zero];

// The MODE register has two bits of rounding and two of denormals for f32, each followed by two for f16 and f64.
export const roundingOf = (mode: number, type: Type | undefined) => ROUNDINGS[(mode >> (type === f32 ? 0 : 2)) & 3];
export const keepsDenormalSources = (mode: number, type: Type) => (mode & (type === f32 ? 0x10 : 0x40)) !== 0;
export const keepsDenormalResults = (mode: number, type: Type) => (mode & (type === f32 ? 0x20 : 0x80)) !== 0;
export const clampsNaN = (mode: number) => (mode & 0x100) !== 0;
export const isIeee = (mode: number) => (mode & 0x200) !== 0;
