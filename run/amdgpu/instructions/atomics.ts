// What atomic operations leave in memory, before it is cut to its width. Their operands are unsigned.

import {
  bfloatFromBits,
  bfloatToBits,
  F16,
  F32,
  flush,
  halfFromBits,
  halfToBits,
  Rounding,
  round,
} from "../../float/formats.js";
import type { Site } from "../site.js";
import { greater, lesser } from "./bits.js";
import { maximum, minimum } from "./float.js";

/** `other` is the second datum, if there is one. */
export type Update = (old: bigint, data: bigint, other: bigint) => bigint;

const view = new DataView(new ArrayBuffer(8));

function floatOf(value: bigint, bits: number): number {
  view.setBigUint64(0, value, true);
  return bits === 32 ? view.getFloat32(0, true) : view.getFloat64(0, true);
}

function bitsOf(value: number, bits: number): bigint {
  if (bits === 32) view.setFloat32(0, value, true);
  else view.setFloat64(0, value, true);
  return view.getBigUint64(0, true);
}

const addingPairs =
  (fromBits: (bits: number) => number, toBits: (value: number) => number): Update =>
  (a, b) => {
    const laneAt = (value: bigint, at: bigint) => fromBits(Number((value >> at) & 0xffffn));
    const sum = (at: bigint) => BigInt(toBits(laneAt(a, at) + laneAt(b, at))) << at;
    return sum(0n) | sum(16n);
  };

/** By the names of the global instructions. */
function updates(bits: number, flushes: boolean): Partial<Record<string, Update>> {
  const signed = (value: bigint) => BigInt.asIntN(bits, value);
  const float = (value: bigint) => floatOf(value, bits);
  const small = (value: number) => (flushes ? flush(F32, Math.fround(value)) : value);
  return {
    SWAP: (_, data) => data,
    ADD: (old, data) => old + data,
    SUB: (old, data) => old - data,
    CSUB: (old, data) => (old < data ? 0n : old - data),
    RSUB: (old, data) => data - old,
    SMIN: (old, data) => lesser(signed(old), signed(data)),
    SMAX: (old, data) => greater(signed(old), signed(data)),
    UMIN: lesser,
    UMAX: greater,
    AND: (old, data) => old & data,
    OR: (old, data) => old | data,
    XOR: (old, data) => old ^ data,
    MSKOR: (old, mask, data) => (old & ~mask) | data,
    INC: (old, most) => (old >= most ? 0n : old + 1n),
    DEC: (old, most) => (old === 0n || old > most ? most : old - 1n),
    CMPSWAP: (old, data, expected) => (old === expected ? data : old),
    CMPST: (old, expected, data) => (old === expected ? data : old),
    FCMPSWAP: (old, data, expected) => (float(old) === float(expected) ? data : old),
    FCMPST: (old, expected, data) => (float(old) === float(expected) ? data : old),
    FADD: (old, data) => bitsOf(small(small(float(old)) + small(float(data))), bits),
    FMIN: (old, data) => bitsOf(minimum(float(old), float(data)), bits),
    FMAX: (old, data) => bitsOf(maximum(float(old), float(data)), bits),
    FPK_ADD: addingPairs(halfFromBits, (value) => halfToBits(round(F16, Rounding.Nearest, value))),
    BFPK_ADD: addingPairs(bfloatFromBits, bfloatToBits),
  };
}

const LDS_SPELLINGS: Readonly<Record<string, string>> = { WRXCHG: "SWAP", CMPSTORE: "CMPSWAP" };

export function atomicOf(site: Site): { update: Update; bits: number } | undefined {
  const name = site.name.replace("_RTN", "");
  const [, stem, letter] = /^(?:DS|\w+_ATOMIC)_(PK_ADD|[A-Z]+)(?:_(BF|[BUIFX])\d+)?$/.exec(name) ?? [];
  if (!stem) return undefined;
  const bits = /(64|X2)$/.test(name) ? 64 : 32;
  const prefix = letter?.endsWith("F") ? letter : stem !== "MIN" && stem !== "MAX" ? "" : letter === "I" ? "S" : "U";
  const flushes = site.family.hasFlushingFloatSum && site.unit !== "LDS" && bits === 32;
  const update = updates(bits, flushes)[prefix + (LDS_SPELLINGS[stem] ?? stem)];
  return update && { update, bits };
}
