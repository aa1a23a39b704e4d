// Logic, shifts, and the instructions that count, extract and rearrange bits. A shift count past the width is clamped.

import { countOnes, reverse } from "../../cpu/bits.js";
import { js, NOTHING, type Source } from "../../cpu/generate.js";
import type { Decoder, Family } from "../decoder.js";
import type { Handler } from "../thread.js";
import { B32 } from "../types.js";
import { extend, extended, readBig, writeBig } from "../values.js";
import { type Binary, binary, INTEGERS } from "./integer.js";

const LOGICAL = "pred b16 b32 b64";

const bitwise =
  (operator: Source): Binary =>
  ({ bits }, d, a, b) => {
    const word = (at: number) => js`r[${d + at}] = r[${a + at}] ${operator} r[${b + at}];`;
    return js`${word(0)} ${bits === 64 ? word(1) : NOTHING}`;
  };

export const [and, or, xor] = [js`&`, js`|`, js`^`].map(bitwise);

/** The low word of `high:low` shifted right by 0 to 32. */
function funnel(low: number, high: number, count: number): number {
  if (count === 0) return low;
  return count === 32 ? high : (low >>> count) | (high << (32 - count));
}

/** Takes the operand, and puts it in `z`. A constant lets V8 drop the cases that don't apply. */
function shiftCount(decoder: Decoder): Source {
  const slot = decoder.source(B32);
  return js`z = ${decoder.frame.constantIn(slot) ?? js`r[${slot}]`} >>> 0;`;
}

function shiftLeft(decoder: Decoder): Handler {
  const type = decoder.type("b16 b32 b64");
  const [d, a, count] = [decoder.destination(type), decoder.source(type), shiftCount(decoder)];
  const high = js`r[${d + 1}] = z < 32 ? r[${a + 1}] << z | r[${a}] >>> 1 >>> 31 - z : z < 64 ? r[${a}] << z : 0;`;
  return js`${count} ${type.bits === 64 ? high : NOTHING} r[${d}] = z < 32 ? r[${a}] << z : 0;`;
}

function shiftRight(decoder: Decoder): Handler {
  const type = decoder.type(`b16 b32 b64 ${INTEGERS}`);
  const [d, a, count] = [decoder.destination(type), decoder.source(type), shiftCount(decoder)];
  const signed = type.kind === "signed";
  const top = type.bits === 64 ? js`r[${a + 1}]` : extended(a, type.bits, signed);
  const [shifted, fill] = signed ? [js`x >> z`, js`x >> 31`] : [js`x >>> z`, js`0`];
  if (type.bits < 64) return js`${count} x = ${top}; r[${d}] = z < 32 ? ${shifted} : ${fill};`;
  const low = js`z < 32 ? r[${a}] >>> z | x << 1 << 31 - z : z < 64 ? ${shifted} : ${fill}`;
  return js`${count} x = ${top}; r[${d}] = ${low}; r[${d + 1}] = z < 32 ? ${shifted} : ${fill};`;
}

/** The index of the highest one, or -1. */
function topBit(low: number, high: number): number {
  return high !== 0 ? 63 - Math.clz32(high) : 31 - Math.clz32(low);
}

/** A 32-bit result from a 32- or 64-bit operand, which is extended to two words. */
function counting(
  decoder: Decoder,
  types: string,
  count: (low: number, high: number, bits: number) => number,
): Handler {
  const type = decoder.type(types);
  const [d, a] = [decoder.destination(B32), decoder.source(type)];
  const { bits } = type;
  const signed = type.kind === "signed";
  return (r) => {
    // Only bfind is signed, and it looks for the highest bit that differs from the sign.
    const sign = signed ? r[bits === 64 ? a + 1 : a] >> 31 : 0;
    r[d] = count(r[a] ^ sign, bits === 64 ? r[a + 1] ^ sign : 0, bits);
  };
}

/** The ISA takes a field's position and length modulo 256. In 64 bits, hardware takes them whole. */
function fieldSize(word: number, bits: number): number {
  return bits === 64 ? Math.min(word >>> 0, 255) : word & 255;
}

function extractField(decoder: Decoder): Handler {
  const type = decoder.type("u32 u64 s32 s64");
  const [d, a, b, c] = [decoder.destination(type), decoder.source(type), ...decoder.sources(B32, 2)];
  const { bits } = type;
  const signed = type.kind === "signed";
  return (r) => {
    const start = fieldSize(r[b], bits);
    const length = Math.min(fieldSize(r[c], bits), bits);
    if (bits === 64) {
      writeBig(r, d, (signed ? BigInt.asIntN : BigInt.asUintN)(length, readBig(r, a, 64, signed) >> BigInt(start)));
    } else {
      const shifted = funnel(r[a], signed ? r[a] >> 31 : 0, Math.min(start, 32));
      r[d] = length === 0 ? 0 : extend(shifted, length, signed);
    }
  };
}

/** The bits below `count`, which may be any integer. */
function lowMask(count: number): number {
  return count >= 32 ? -1 : count <= 0 ? 0 : ~(-1 << count);
}

function insertField(decoder: Decoder): Handler {
  const type = decoder.type("b32 b64");
  const [f, a, b, c, d] = [decoder.destination(type), ...decoder.sources(type, 2), ...decoder.sources(B32, 2)];
  const { bits } = type;
  return (r) => {
    const start = fieldSize(r[c], bits);
    const end = start + fieldSize(r[d], bits);
    const lowField = lowMask(end) & ~lowMask(start);
    const highField = lowMask(end - 32) & ~lowMask(start - 32);
    const high = start < 32 ? funnel(r[a], r[a + 1], 32 - start) : r[a] << start;
    r[f + 1] = (r[b + 1] & ~highField) | (high & highField);
    r[f] = (r[b] & ~lowField) | ((r[a] << start) & lowField);
  };
}

/** An instruction on 32-bit words. */
function onWords(decoder: Decoder, count: number, operation: (a: number, b: number, c: number) => number): Handler {
  const d = decoder.destination(B32);
  const [a, b = a, c = a] = decoder.sources(B32, count);
  return js`r[${d}] = ${operation}(r[${a}], r[${b}], r[${c}]);`;
}

/** The selector that each of a mode's four settings stands for. */
const PERMUTE_MODES = {
  f4e: [0x3210, 0x4321, 0x5432, 0x6543],
  b4e: [0x5670, 0x6701, 0x7012, 0x0123],
  rc8: [0x0000, 0x1111, 0x2222, 0x3333],
  ecl: [0x3210, 0x3211, 0x3222, 0x3333],
  ecr: [0x0000, 0x1110, 0x2210, 0x3210],
  rc16: [0x1010, 0x3232, 0x1010, 0x3232],
};

function permute(a: number, b: number, selector: number): number {
  let result = 0;
  for (let index = 0; index < 4; index++) {
    const choice = selector >> (index * 4);
    const byte = extend((choice & 4 ? b : a) >> ((choice & 3) * 8), 8, true);
    result |= ((choice & 8 ? byte >> 7 : byte) & 255) << (index * 8);
  }
  return result;
}

function lookUp(table: number, a: number, b: number, c: number): number {
  let result = 0;
  for (let row = 0; row < 8; row++)
    if ((table >> row) & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

function findNthOne(mask: number, base: number, offset: number): number {
  if (offset === 0) return base >>> 0 < 32 && (mask >> base) & 1 ? base : -1;
  let left = Math.abs(offset);
  for (let place = base; place >= 0 && place < 32; place += Math.sign(offset))
    if ((mask >> place) & 1 && --left === 0) return place;
  return -1;
}

const COUNT_MODES = { clamp: (count: number) => Math.min(count >>> 0, 32), wrap: (count: number) => count & 31 };

export const BITS: Family = {
  and: (decoder) => binary(decoder, decoder.type(LOGICAL), and),
  or: (decoder) => binary(decoder, decoder.type(LOGICAL), or),
  xor: (decoder) => binary(decoder, decoder.type(LOGICAL), xor),
  not(decoder) {
    const type = decoder.type(LOGICAL);
    const ones = decoder.frame.constant(type.kind === "predicate" ? 1n : -1n);
    return xor(type, decoder.destination(type), decoder.source(type), ones);
  },
  cnot(decoder) {
    const type = decoder.type("b16 b32 b64");
    const [d, a] = [decoder.destination(type), decoder.source(type)];
    return (r) => writeBig(r, d, BigInt(readBig(r, a, type.bits, false) === 0n));
  },
  lop3(decoder) {
    const d = decoder.destination(decoder.type("b32"));
    const [a, b, c, table] = decoder.sources(B32, 4);
    return (r) => {
      r[d] = lookUp(r[table], r[a], r[b], r[c]);
    };
  },
  shl: shiftLeft,
  shr: shiftRight,
  shf(decoder) {
    decoder.type("b32");
    const left = decoder.required("l", "r") === "l";
    const limit = decoder.required("clamp", "wrap") === "clamp" ? js`Math.min(z, 32)` : js`z & 31`;
    const [d, low, high, count] = [decoder.destination(B32), ...decoder.sources(B32, 2), shiftCount(decoder)] as const;
    const shifted = left
      ? js`r[${high}] << z | r[${low}] >>> 1 >>> 31 - z`
      : js`r[${low}] >>> z | r[${high}] << 1 << 31 - z`;
    return js`${count} z = ${limit}; r[${d}] = z < 32 ? ${shifted} : r[${left ? low : high}];`;
  },
  popc: (decoder) => counting(decoder, "b32 b64", (low, high) => countOnes(low) + countOnes(high)),
  clz: (decoder) => counting(decoder, "b32 b64", (low, high, bits) => bits - 1 - topBit(low, high)),
  bfind(decoder) {
    const asShift = decoder.has("shiftamt");
    return counting(decoder, "u32 u64 s32 s64", (low, high, bits) => {
      const index = topBit(low, high);
      return asShift && index >= 0 ? bits - 1 - index : index;
    });
  },
  brev(decoder) {
    const type = decoder.type("b32 b64");
    if (type.bits === 32) return onWords(decoder, 1, reverse);
    const [d, a] = [decoder.destination(type), decoder.source(type)];
    return (r) => {
      const high = reverse(r[a]);
      r[d] = reverse(r[a + 1]);
      r[d + 1] = high;
    };
  },
  fns(decoder) {
    decoder.type("b32");
    return onWords(decoder, 3, findNthOne);
  },
  bfe: extractField,
  bfi: insertField,
  bmsk(decoder) {
    decoder.type("b32");
    const limit = decoder.pickRequired(COUNT_MODES);
    return onWords(decoder, 2, (start, length) => lowMask(limit(start) + limit(length)) & ~lowMask(limit(start)));
  },
  szext(decoder) {
    const signed = decoder.type("u32 s32").kind === "signed";
    const limit = decoder.pickRequired(COUNT_MODES);
    return onWords(decoder, 2, (value, length) => (limit(length) === 0 ? 0 : extend(value, limit(length), signed)));
  },
  prmt(decoder) {
    decoder.type("b32");
    const selectors = decoder.pick(PERMUTE_MODES);
    return onWords(decoder, 3, selectors ? (a, b, c) => permute(a, b, selectors[c & 3]) : permute);
  },
};
