// Reading and writing slots as integers, floats and addresses.

import { joined, wordsOf } from "../cpu/bits.js";
import { js, type Source } from "../cpu/generate.js";
import { WINDOW_SIZE } from "../cpu/memory.js";
import { floatOf } from "../cpu/numbers.js";
import {
  BF16,
  bfloatFromBits,
  bfloatToBits,
  F32,
  F64,
  type Format,
  halfFromBits,
  halfToBits,
} from "../float/formats.js";
import type { FloatLiteral } from "./syntax.js";
import type { Type } from "./types.js";

const words = new Int32Array(2);
const single = new Float32Array(words.buffer);
const double = new Float64Array(words.buffer);
const unsigned64 = new BigUint64Array(words.buffer);

/** The value of the low `bits` bits of a word, for up to 32. */
export function extend(word: number, bits: number, signed: boolean): number {
  const shift = 32 - bits;
  return signed ? (word << shift) >> shift : (word << shift) >>> shift;
}

/** The same for a slot, as source. */
export function extended(slot: number, bits: number, signed: boolean): Source {
  return signed ? js`(r[${slot}] << ${32 - bits} >> ${32 - bits})` : js`(r[${slot}] << ${32 - bits} >>> ${32 - bits})`;
}

/** Exact for up to 53 bits, and the nearest double beyond. */
export function readInteger(r: Int32Array, slot: number, bits: number, signed: boolean): number {
  if (bits < 64) return extend(r[slot], bits, signed);
  return (signed ? r[slot + 1] : r[slot + 1] >>> 0) * WINDOW_SIZE + (r[slot] >>> 0);
}

/** Writes all 64 bits of any integral double. */
export function writeInteger(r: Int32Array, slot: number, value: number): void {
  r[slot] = value;
  r[slot + 1] = Math.floor(value / WINDOW_SIZE);
}

export function readBig(r: Int32Array, slot: number, bits: number, signed: boolean): bigint {
  if (bits < 64) return BigInt(extend(r[slot], bits, signed));
  return joined(r[slot], r[slot + 1], signed);
}

export function writeBig(r: Int32Array | number[], slot: number, value: bigint): void {
  const [low, high] = wordsOf(value);
  r[slot] = low;
  r[slot + 1] = high;
}

export function readSingle(r: Int32Array, slot: number): number {
  words[0] = r[slot];
  return single[0];
}

/** Rounds to nearest. Hardware has one NaN for all f32 results, and one for each format of 16 bits. */
export function singleBits(value: number): number {
  single[0] = value;
  return Number.isNaN(value) ? 0x7fffffff : words[0];
}

/** A half or a bfloat, from the low bits of a word. */
export function shortValue(format: Format, word: number): number {
  return format === BF16 ? bfloatFromBits(word) : halfFromBits(word);
}

export function shortBits(format: Format, value: number): number {
  if (Number.isNaN(value)) return 0x7fff;
  return format === BF16 ? bfloatToBits(value) : halfToBits(value);
}

export function readFloat(r: Int32Array, slot: number, format: Format): number {
  if (format === F32) return readSingle(r, slot);
  if (format !== F64) return shortValue(format, r[slot]);
  words[0] = r[slot];
  words[1] = r[slot + 1];
  return double[0];
}

/** Rounds to nearest. */
export function writeFloat(r: Int32Array, slot: number, format: Format, value: number): void {
  if (format === F32) r[slot] = singleBits(value);
  else if (format !== F64) r[slot] = shortBits(format, value);
  else {
    double[0] = value;
    r[slot] = words[0];
    r[slot + 1] = words[1];
  }
}

/** As source: `readFloat`, and `writeFloat` of `x`. */
export const floatIn = (slot: number, format: Format) => floatOf(format, js`r[${slot}]`, js`r[${slot + 1}]`);

export function putFloat(slot: number, format: Format): Source {
  if (format === F64) return js`D[0] = x; r[${slot}] = W[0]; r[${slot + 1}] = W[1];`;
  return format === F32
    ? js`F[0] = x; r[${slot}] = x === x ? W[0] : 0x7fffffff;`
    : js`r[${slot}] = ${shortOfX(format)};`;
}

const shortOfX = (format: Format) => js`(x === x ? ${format === BF16 ? bfloatToBits : halfToBits}(x) : 0x7fff)`;

/** A float literal as an operand of the type, if it can be one. */
export function literalBits({ bits, width }: FloatLiteral, type: Type): bigint | undefined {
  if (type.name !== "f32" && type.name !== "f64" && type.kind !== "bits") return undefined;
  if (type.bits === width) return bits;
  if (type.bits < 32) return undefined;
  unsigned64[0] = bits;
  if (width === 64) return BigInt(singleBits(double[0]));
  double[0] = single[0];
  return unsigned64[0];
}
