// The element types of launch files: how each is stored, and how its values are spelled in JSON.

import type { TypedArray, TypedArrayClass } from "../device.js";
import {
  BF16,
  bfloatFromBits,
  bfloatToBits,
  F16,
  F32,
  F64,
  type Format,
  halfFromBits,
  halfToBits,
  Rounding,
  round,
} from "../float/formats.js";

export interface ElementType {
  readonly name: string;
  readonly array: TypedArrayClass<TypedArray>;
  /** Set for floats. */
  readonly format?: Format;
  /** For the floats that are stored as their bits. */
  readonly toBits?: (value: number) => number;
  readonly fromBits?: (bits: number) => number;
}

export const ELEMENT_TYPES: readonly ElementType[] = [
  { name: "i8", array: Int8Array },
  { name: "u8", array: Uint8Array },
  { name: "i16", array: Int16Array },
  { name: "u16", array: Uint16Array },
  { name: "i32", array: Int32Array },
  { name: "u32", array: Uint32Array },
  { name: "i64", array: BigInt64Array },
  { name: "u64", array: BigUint64Array },
  { name: "f16", array: Uint16Array, format: F16, toBits: halfToBits, fromBits: halfFromBits },
  { name: "bf16", array: Uint16Array, format: BF16, toBits: bfloatToBits, fromBits: bfloatFromBits },
  { name: "f32", array: Float32Array, format: F32 },
  { name: "f64", array: Float64Array, format: F64 },
];

const NON_FINITE = new Map([
  ["nan", Number.NaN],
  ["inf", Infinity],
  ["-inf", -Infinity],
]);

/** Stores a JSON value, or returns why it can't be one of the type. */
export function storeElement(type: ElementType, array: TypedArray, index: number, json: unknown): string | undefined {
  const { name, format, toBits } = type;
  if (format) {
    const one = `${name[0] === "f" ? "an" : "a"} ${name}`;
    const value = typeof json === "number" ? json : NON_FINITE.get(json as string);
    if (value === undefined) return `${one} is a number, "nan", "inf" or "-inf"`;
    if (json === value && !Number.isFinite(round(format, Rounding.Nearest, value)))
      return `this is too large for ${one}; an infinity is "inf" or "-inf"`;
    array[index] = toBits ? toBits(value) : value;
    return undefined;
  }
  if (!Number.isInteger(json) && !(typeof json === "string" && /^-?\d+$/.test(json)))
    return `expected an integer for ${name}`;
  const value = BigInt(json as number | string);
  const isWide = array.BYTES_PER_ELEMENT === 8;
  if (isWide && typeof json === "number" && !Number.isSafeInteger(json))
    return "a JSON number this large isn't exact; write it as a string";
  array[index] = isWide ? value : Number(value);
  return BigInt(array[index]) === value ? undefined : `${value} is out of range for ${name}`;
}

export function elementAt({ fromBits }: ElementType, array: TypedArray, index: number): number | bigint {
  return fromBits ? fromBits(array[index] as number) : array[index];
}

/** Few digits that read back as the same value. */
export function spell({ format }: ElementType, value: number | bigint): string {
  if (!format || typeof value === "bigint") return String(value);
  if (Object.is(value, -0)) return "-0.0";
  for (const [name, special] of NON_FINITE) if (Object.is(value, special)) return name;
  if (format === F64 || Number.isSafeInteger(value)) return String(value);
  for (let digits = 1; ; digits++) {
    const short = Number(value.toPrecision(digits));
    if (round(format, Rounding.Nearest, short) === value) return String(short);
  }
}

export function spellAsJson(type: ElementType, value: number | bigint): string {
  return Number.isFinite(value) ? spell(type, value) : `"${spell(type, value)}"`;
}
