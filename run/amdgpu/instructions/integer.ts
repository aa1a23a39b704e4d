// Vector operations on integers and bits.

import { countOnes, reverse } from "../../cpu/bits.js";
import { field, leadingZeros, limit, lowestOne } from "./bits.js";
import type { Compute, Lane, Operation, Operations, Type } from "./operation.js";
import { i16, i32, i64, operation, suffixed, u16, u32, u64, uniform } from "./operation.js";

const { min, max, abs, imul } = Math;

const signed24 = (a: number) => field(a, 0, 24, true);
const unsigned24 = (a: number) => a & 0xffffff;
const highOf = (product: number) => Math.floor(product / 2 ** 32);
/** In two parts, since the whole product has more bits than a double. */
const multiplyHigh = (a: number, b: number) => {
  const top = Math.floor(b / 65536);
  return Math.floor((a * top + Math.floor((a * (b - top * 65536)) / 65536)) / 65536);
};
const funnel = (high: number, low: number, by: number) => (by === 0 ? low : (low >>> by) | (high << (32 - by)));
const lanesBelow = (count: number) => 2 ** limit(count, 0, 32) - 1;
export const pack = (low: number, high: number) => (low & 0xffff) | (high << 16);

function sumOverFields(width: number, term: (at: number) => number): number {
  let sum = 0;
  for (let at = 0; at < 32; at += width) sum += term(at);
  return sum;
}

const differences = (a: number, b: number, width: number) =>
  sumOverFields(width, (at) => abs(field(a, at, width) - field(b, at, width)));

function permutedByte(a: number, b: number, selector: number): number {
  const byte = (index: number, signed = false) => field(index < 4 ? b : a, 8 * (index & 3), 8, signed);
  if (selector < 8) return byte(selector);
  if (selector < 12) return byte(2 * (selector - 8) + 1, true) < 0 ? 255 : 0;
  return selector === 12 ? 0 : 255;
}

export function dotProduct(width: number, aIsSigned: boolean, bIsSigned: boolean, result: Type) {
  const compute: Compute = (a, b, c) =>
    c + sumOverFields(width, (at) => field(a, at, width, aIsSigned) * field(b, at, width, bIsSigned));
  return uniform(result, 3, compute);
}

function carrying(compute: (a: number, b: number, carry: number) => number, readsMask: boolean) {
  const withCarry: Compute = (a, b, _, lane) => {
    const exact = compute(a, b, lane.flag);
    lane.flag = exact === exact >>> 0 ? 0 : 1;
    return exact;
  };
  return uniform(u32, 2, withCarry, { readsMask, writesMask: true });
}

/** Gives the low word of a sum of two numbers of two words each. */
function wideSum(lane: Lane, low: number, high: number, otherLow: number, otherHigh: number): number {
  const sum = (low >>> 0) + otherLow;
  lane.high = high + otherHigh + (sum > 0xffffffff ? 1 : 0);
  return sum;
}

function wideMultiplyAdd(narrow: Type, wide: Type) {
  const withCarry: Compute = (a, b, c, lane) => {
    const low = wideSum(lane, imul(a, b), multiplyHigh(a, b), c, lane.highOf(2));
    lane.flag = lane.high < 0 || lane.high > 0xffffffff ? 1 : 0;
    return low;
  };
  return operation(wide, [narrow, narrow, wide], withCarry, { writesMask: true });
}

/** The high word of `high:low` shifted left by 0 to 63. */
const highShifted = (high: number, low: number, by: number) =>
  by < 32 ? (high << by) | ((low >>> 1) >>> (31 - by)) : low << by;

const wideShiftRight = (type: Type) =>
  operation(type, [u32, type], (by, low, _, lane) => {
    const high = lane.highOf(1);
    const shifted = type.signed ? high >> by : high >>> by;
    lane.high = by & 32 ? (high < 0 ? -1 : 0) : shifted;
    return by & 32 ? shifted : funnel(high, low, by & 31);
  });

const arithmetic = (type: Type): Operations => ({
  ADD: uniform(type, 2, (a, b) => a + b),
  SUB: uniform(type, 2, (a, b) => a - b),
  SUBREV: uniform(type, 2, (a, b) => b - a),
  MUL_LO: uniform(type, 2, (a, b) => imul(a, b)),
  MIN: uniform(type, 2, (a, b) => min(a, b)),
  MAX: uniform(type, 2, (a, b) => max(a, b)),
  MIN3: uniform(type, 3, (a, b, c) => min(a, b, c)),
  MAX3: uniform(type, 3, (a, b, c) => max(a, b, c)),
  MED3: uniform(type, 3, (a, b, c) => max(min(a, b), min(max(a, b), c))),
  MINMAX: uniform(type, 3, (a, b, c) => max(min(a, b), c)),
  MAXMIN: uniform(type, 3, (a, b, c) => min(max(a, b), c)),
  ASHRREV: uniform(type, 2, (a, b) => b >> (a & (type.bits - 1))),
  ...(type.bits === 32
    ? { MUL_HI: uniform(type, 2, multiplyHigh) }
    : { MAD: uniform(type, 3, (a, b, c) => a * b + c), MAD_LEGACY: uniform(type, 3, (a, b, c) => a * b + c) }),
});

const bitwise = (type: Type): Operations => ({
  MOV: uniform(type, 1, (a) => a),
  NOT: uniform(type, 1, (a) => ~a),
  AND: uniform(type, 2, (a, b) => a & b),
  OR: uniform(type, 2, (a, b) => a | b),
  XOR: uniform(type, 2, (a, b) => a ^ b),
  LSHLREV: uniform(type, 2, (a, b) => b << (a & (type.bits - 1))),
  LSHRREV: uniform(type, 2, (a, b) => b >>> (a & (type.bits - 1))),
  CNDMASK: uniform(type, 2, (a, b, _, lane) => (lane.flag ? b : a), { readsMask: true }),
});

const copy = uniform(i32, 1, (a) => a);

/** A bit of each source, the first highest, numbers a bit of the table. */
export function byTruthTable(type: Type, table: number): Operation {
  return uniform(type, 3, (a, b, c) => {
    let result = 0;
    for (let row = 0; row < 8; row++)
      if ((table >> row) & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
  });
}

const shiftedBytes = (least: number) =>
  operation(u16, [i32, i32, u32], (a, b, c) => {
    const [low, high] = [a, b].map((word) => limit(word >> c, least, least + 255) & 255);
    return low | (high << 8);
  });

export const INTEGER_OPERATIONS: Operations = {
  ...suffixed("I16", arithmetic(i16)),
  ...suffixed("U16", arithmetic(u16)),
  ...suffixed("I32", arithmetic(i32)),
  ...suffixed("U32", arithmetic(u32)),
  ...suffixed("B16", bitwise(u16)),
  ...suffixed("B32", bitwise(i32)),

  V_MOVRELS_B32: copy,
  V_MOVRELD_B32: copy,
  V_MOVRELSD_B32: copy,
  V_ACCVGPR_READ_B32: copy,
  V_ACCVGPR_WRITE_B32: copy,
  V_ACCVGPR_MOV_B32: copy,

  V_ADD_CO_U32: carrying((a, b) => a + b, false),
  V_SUB_CO_U32: carrying((a, b) => a - b, false),
  V_SUBREV_CO_U32: carrying((a, b) => b - a, false),
  V_ADDC_U32: carrying((a, b, carry) => a + b + carry, true),
  V_SUBB_U32: carrying((a, b, borrow) => a - b - borrow, true),
  V_SUBBREV_U32: carrying((a, b, borrow) => b - a - borrow, true),

  V_MUL_I32_I24: uniform(i32, 2, (a, b) => signed24(a) * signed24(b)),
  V_MUL_U32_U24: uniform(u32, 2, (a, b) => unsigned24(a) * unsigned24(b)),
  V_MUL_HI_I32_I24: uniform(i32, 2, (a, b) => highOf(signed24(a) * signed24(b))),
  V_MUL_HI_U32_U24: uniform(u32, 2, (a, b) => highOf(unsigned24(a) * unsigned24(b))),
  V_MAD_I32_I24: uniform(i32, 3, (a, b, c) => signed24(a) * signed24(b) + c),
  V_MAD_U32_U24: uniform(u32, 3, (a, b, c) => unsigned24(a) * unsigned24(b) + c),
  V_MAD_I32_I16: operation(i32, [i16, i16, i32], (a, b, c) => a * b + c),
  V_MAD_U32_U16: operation(u32, [u16, u16, u32], (a, b, c) => a * b + c),
  V_ADD3_U32: uniform(i32, 3, (a, b, c) => a + b + c),
  V_LSHL_ADD_U32: uniform(i32, 3, (a, b, c) => (a << b) + c),
  V_ADD_LSHL_U32: uniform(i32, 3, (a, b, c) => (a + b) << c),
  V_XAD_U32: uniform(i32, 3, (a, b, c) => (a ^ b) + c),

  V_XNOR_B32: uniform(i32, 2, (a, b) => ~(a ^ b)),
  V_LSHL_OR_B32: uniform(i32, 3, (a, b, c) => (a << b) | c),
  V_AND_OR_B32: uniform(i32, 3, (a, b, c) => (a & b) | c),
  V_OR3_B32: uniform(i32, 3, (a, b, c) => a | b | c),
  V_XOR3_B32: uniform(i32, 3, (a, b, c) => a ^ b ^ c),
  V_BFI_B32: uniform(i32, 3, (a, b, c) => (a & b) | (~a & c)),
  V_BFM_B32: uniform(i32, 2, (a, b) => ((1 << a) - 1) << b),
  V_BFE_U32: uniform(i32, 3, (a, b, c) => (a >>> b) & ((1 << c) - 1)),
  V_BFE_I32: uniform(i32, 3, (a, b, c) => (c & 31 ? field(a >> b, 0, c & 31, true) : 0)),
  V_ALIGNBIT_B32: operation(i32, [i32, i32, u16], (a, b, c) => funnel(a, b, c & 31)),
  V_ALIGNBYTE_B32: operation(i32, [i32, i32, u16], (a, b, c) => funnel(a, b, 8 * (c & 3))),
  V_PERM_B32: uniform(i32, 3, (a, b, c) => sumOverFields(8, (at) => permutedByte(a, b, field(c, at, 8)) << at)),
  V_BFREV_B32: uniform(i32, 1, reverse),
  V_FFBH_U32: uniform(i32, 1, leadingZeros),
  V_FFBH_I32: uniform(i32, 1, (a) => leadingZeros(a < 0 ? ~a : a)),
  V_FFBL_B32: uniform(i32, 1, lowestOne),
  V_BCNT_U32_B32: uniform(i32, 2, (a, b) => countOnes(a) + b),
  V_MBCNT_LO_U32_B32: uniform(i32, 2, (a, b, _, { index }) => countOnes(a & lanesBelow(index)) + b),
  V_MBCNT_HI_U32_B32: uniform(i32, 2, (a, b, _, { index }) => countOnes(a & lanesBelow(index - 32)) + b),

  V_CVT_I32_I16: operation(i32, [i16], (a) => a),
  V_CVT_U32_U16: operation(u32, [u16], (a) => a),
  V_PACK_B32_F16: operation(i32, [u16, u16], pack),
  V_CVT_PK_I16_I32: uniform(i32, 2, (a, b) => pack(limit(a, -32768, 32767), limit(b, -32768, 32767))),
  V_CVT_PK_U16_U32: uniform(u32, 2, (a, b) => pack(min(a, 65535), min(b, 65535))),
  V_SAT_PK_U8_I16: operation(u16, [i32], (a) => limit(field(a, 0, 16, true), 0, 255) | (limit(a >> 16, 0, 255) << 8)),

  V_SAD_U8: uniform(u32, 3, (a, b, c) => differences(a, b, 8) + c),
  V_ASHR_PK_I8_I32: shiftedBytes(-128),
  V_ASHR_PK_U8_I32: shiftedBytes(0),
  V_SAD_HI_U8: uniform(u32, 3, (a, b, c) => differences(a, b, 8) * 65536 + c),
  V_SAD_U16: uniform(u32, 3, (a, b, c) => differences(a, b, 16) + c),
  V_SAD_U32: uniform(u32, 3, (a, b, c) => abs(a - b) + c),
  V_MSAD_U8: uniform(
    u32,
    3,
    (a, b, c) => c + sumOverFields(8, (at) => field(b, at, 8) && abs(field(a, at, 8) - field(b, at, 8))),
  ),
  V_LERP_U8: uniform(i32, 3, (a, b, c) =>
    sumOverFields(8, (at) => ((field(a, at, 8) + field(b, at, 8) + field(c, at, 1)) >> 1) << at),
  ),
  V_DOT2_I32_I16: dotProduct(16, true, true, i32),
  V_DOT2_U32_U16: dotProduct(16, false, false, u32),
  V_DOT4_I32_I8: dotProduct(8, true, true, i32),
  V_DOT4_U32_U8: dotProduct(8, false, false, u32),
  V_DOT8_I32_I4: dotProduct(4, true, true, i32),
  V_DOT8_U32_U4: dotProduct(4, false, false, u32),

  V_MOV_B64: uniform(u64, 1, (a, _b, _c, lane) => wideSum(lane, a, lane.highOf(0), 0, 0)),
  V_LSHLREV_B64: operation(u64, [u32, u64], (by, low, _, lane) =>
    wideSum(lane, by & 32 ? 0 : low << by, highShifted(lane.highOf(1), low, by & 63) >>> 0, 0, 0),
  ),
  V_LSHRREV_B64: wideShiftRight(u64),
  V_ASHRREV_I64: wideShiftRight(i64),
  V_LSHL_ADD_U64: operation(u64, [u64, u32, u64], (low, count, addend, lane) => {
    // A count above 4 shifts by nothing.
    const by = (count & 7) > 4 ? 0 : count & 7;
    return wideSum(lane, low << by, highShifted(lane.highOf(0), low, by) >>> 0, addend, lane.highOf(2));
  }),
  V_MAD_U64_U32: wideMultiplyAdd(u32, u64),
  V_MAD_I64_I32: wideMultiplyAdd(i32, i64),
};
