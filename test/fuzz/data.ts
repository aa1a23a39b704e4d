// Random types, and values of them that lean to the corners.

import { arrayType, f16, f32, f64, intType, Kind, structType, type Type, vectorType } from "../../ir/core/types.js";
import type { Random } from "./random.js";

/** No scalar or vector is wider. */
export const MAX_BITS = 384;
export const FLOATS = [f16, f32, f64];

const USUAL_WIDTHS = [1, 8, 16, 16, 32, 32, 32, 64, 64];
const ODD_WIDTHS = [2, 3, 7, 9, 15, 17, 24, 31, 33, 48, 63, 65, 96, 127, 128, 128, 129, 192, 200];
const LENGTHS = [1, 2, 2, 2, 3, 3, 4, 4, 5, 7, 8, 16];
const FRACTION_BITS: Readonly<Record<number, number>> = { 16: 10, 32: 23, 64: 52 };

export const lanesOf = (type: Type) => (type.kind === Kind.Vector ? type.length : 1);
export const isInteger = (type: Type) => type.scalar.kind === Kind.Int;
export const isFloat = (type: Type) => type.scalar.kind === Kind.Float;

export function randomInteger(random: Random): Type {
  return intType(random.oneIn(12) ? 1 + random.below(200) : random.pick(random.oneIn(4) ? ODD_WIDTHS : USUAL_WIDTHS));
}

export function randomVector(random: Random, lane: Type): Type {
  return vectorType(lane, random.pick(LENGTHS.filter((length) => length * lane.bits <= MAX_BITS)));
}

/** A scalar or a vector. */
export function randomType(random: Random): Type {
  const lane = random.oneIn(3) ? random.pick(FLOATS) : randomInteger(random);
  return random.oneIn(4) ? randomVector(random, lane) : lane;
}

export function randomAggregate(random: Random, leaves: readonly Type[], depth = 2): Type {
  const member = () =>
    depth > 1 && random.oneIn(3) ? randomAggregate(random, leaves, depth - 1) : random.pick(leaves);
  if (random.oneIn(2)) return arrayType(member(), 1 + random.below(4));
  return structType(Array.from({ length: 1 + random.below(3) }, member), random.oneIn(5));
}

function integerBits(random: Random, width: number): bigint {
  const power = 1n << BigInt(random.below(width));
  const top = 1n << BigInt(width - 1);
  const small = BigInt(random.below(9));
  const short = random.bits(1 + random.below(width));
  const any = random.bits(width);
  const edge = 1n << BigInt(random.pick([7, 8, 15, 16, 31, 32, 63, 64]));
  const choices = [0n, 1n, -1n, top, top - 1n, power, power - 1n, -power, edge, edge - 1n, -edge, small, -small];
  return BigInt.asUintN(width, random.pick([...choices, small, short, short, -short, any, any, any, any]));
}

function floatBits(random: Random, width: number): bigint {
  const fractionBits = FRACTION_BITS[width];
  const top = 2 ** (width - 1 - fractionBits) - 1;
  const bias = top >> 1;
  const near = () => Math.max(0, Math.min(top - 1, bias - 3 + random.below(12)));
  const edge = Math.min(top - 1, bias + random.pick([7, 8, 10, 15, 16, 23, 24, 31, 32, 52, 53, 63, 64, 127]));
  const exponent = random.pick([0, 0, 1, top, top - 1, bias, edge, random.below(top), near(), near(), near(), near()]);
  const brief = random.bits(3) << BigInt(fractionBits - 3);
  const fraction = random.pick([0n, 0n, brief, brief, integerBits(random, fractionBits), random.bits(fractionBits)]);
  return (random.bits(1) << BigInt(width - 1)) | (BigInt(exponent) << BigInt(fractionBits)) | fraction;
}

export function laneBits(random: Random, { kind, bits }: Type): bigint {
  return kind === Kind.Float ? floatBits(random, bits) : integerBits(random, bits);
}

export function laneLiteral({ kind, bits: width }: Type, bits: bigint): string {
  if (kind === Kind.Int) return width === 1 ? String((bits & 1n) === 1n) : String(BigInt.asIntN(width, bits));
  const hex = (value: bigint, digits: number) => value.toString(16).toUpperCase().padStart(digits, "0");
  if (width !== 32) return width === 16 ? `0xH${hex(bits, 4)}` : `0x${hex(bits, 16)}`;
  // A float is written as the double that equals it.
  const [value] = new Float32Array(Uint32Array.of(Number(bits)).buffer);
  const [double] = new BigUint64Array(Float64Array.of(value).buffer);
  const nan = ((bits >> 31n) << 63n) | (0x7ffn << 52n) | (BigInt.asUintN(23, bits) << 29n);
  return `0x${hex(Number.isNaN(value) ? nan : double, 16)}`;
}

/** A scalar or vector with each lane's text from `lane`. */
export function spread(type: Type, lane: () => string): string {
  if (type.kind !== Kind.Vector) return lane();
  return `<${Array.from({ length: type.length }, () => `${type.element} ${lane()}`).join(", ")}>`;
}

export function splat(type: Type, bits: bigint | number): string {
  return spread(type, () => laneLiteral(type.scalar, BigInt(bits)));
}

export function literal(random: Random, type: Type): string {
  if (type.isAggregate) {
    if (random.oneIn(6)) return "zeroinitializer";
    const members = Array.from(
      { length: type.length },
      (_, i) => `${type.member(i)} ${literal(random, type.member(i))}`,
    );
    if (type.kind === Kind.Array) return `[${members.join(", ")}]`;
    return type.packed ? `<{ ${members.join(", ")} }>` : `{ ${members.join(", ")} }`;
  }
  if (random.oneIn(2)) return splat(type, laneBits(random, type.scalar));
  return spread(type, () => laneLiteral(type.scalar, laneBits(random, type.scalar)));
}

/** As in the name of an overloaded intrinsic. */
export function mangled(type: Type): string {
  if (type.kind === Kind.Pointer) return `p${type.space}`;
  if (type.kind === Kind.Vector) return `v${type.length}${mangled(type.element)}`;
  return `${type.kind === Kind.Float ? "f" : "i"}${type.bits}`;
}
