// The values at which instructions go wrong, as bit patterns, and how IR spells them.

import { constant, floatConstant, floatValue, unsignedValue } from "../../ir/core/constants.js";
import { typeNamed } from "../../ir/core/type-names.js";

export const irType = (type: string) => String(typeNamed(type));
export const bitsOf = (type: string) => typeNamed(type).bits;
export const isFloat = (type: string) => type.includes("f");

function integerCorners(bits: number): bigint[] {
  const width = BigInt(bits);
  const top = 1n << (width - 1n);
  const half = 1n << (width / 2n);
  const values = [
    0n,
    1n,
    -1n,
    2n,
    7n,
    -3n,
    top,
    top - 1n,
    width - 1n,
    width,
    width / 2n,
    half - 1n,
    half / 2n,
    -half / 2n,
  ];
  const noise = 0x9e37_79b9_7f4a_7c15_f39c_c060_5ced_c834n * (1n + (1n << 128n));
  return [...new Set([...values, 255n, 9n, noise].map((value) => BigInt.asUintN(bits, value)))];
}

function floatCorners(type: string): bigint[] {
  const bits = bitsOf(type);
  const sign = 1n << BigInt(bits - 1);
  const encode = (value: number) => unsignedValue(floatConstant(typeNamed(type), value));
  const smallestNormal = 1n << BigInt(typeNamed(type).format.fractionBits);
  const numbers = [
    0,
    1,
    -1,
    -0,
    Number.NaN,
    Infinity,
    -Infinity,
    0.5,
    -1.5,
    2.5,
    0.1,
    3,
    255.5,
    -129,
    65000,
    2 ** 31,
    -3e9,
    1e19,
  ];
  return [
    ...new Set([...numbers.map(encode), 1n, sign | (smallestNormal - 1n), smallestNormal, encode(Infinity) - 1n]),
  ];
}

export function cornersOf(type: string): bigint[] {
  if (!type.startsWith("v")) return isFloat(type) ? floatCorners(type) : integerCorners(bitsOf(type));
  const lanes = cornersOf(type.slice(2));
  return lanes.map((low, index) => low | (lanes[(5 * index + 3) % lanes.length] << BigInt(bitsOf(type) / 2)));
}

export function spell(type: string, bits: bigint): string {
  if (type.startsWith("v")) {
    const lane = type.slice(2);
    return `<${[BigInt.asUintN(bitsOf(lane), bits), bits >> BigInt(bitsOf(lane))].map((part) => `${irType(lane)} ${spell(lane, part)}`).join(", ")}>`;
  }
  if (type === "i1") return bits ? "true" : "false";
  if (!isFloat(type)) return String(BigInt.asIntN(bitsOf(type), bits));
  if (bitsOf(type) === 16) return `0x${type === "f16" ? "H" : "R"}${bits.toString(16).padStart(4, "0")}`;
  const wide = type === "f64" ? bits : new BigUint64Array(Float64Array.of(numberOf(type, bits)).buffer)[0];
  return `0x${wide.toString(16).padStart(16, "0")}`;
}

export function numberOf(type: string, bits: bigint): number {
  return floatValue(constant(typeNamed(type), bits));
}

/** Every combination if there are few, and otherwise `limit` of them, the same ones each time and the first one tame. */
export function combinations<T>(lists: T[][], limit: number, seed: number): T[][] {
  const count = lists.reduce((product, list) => product * list.length, 1);
  let state = seed + 1;
  const random = (below: number) => {
    state = (state * 48271) % 2147483647;
    return state % below;
  };
  return Array.from({ length: Math.min(count, limit) }, (_, index) => {
    let rest = index;
    return lists.map((list) => {
      const choice = count <= limit ? rest % list.length : index === 0 ? 1 % list.length : random(list.length);
      rest = Math.floor(rest / list.length);
      return list[choice];
    });
  });
}
