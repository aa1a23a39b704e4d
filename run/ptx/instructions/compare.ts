// Comparisons and selections. A condition is the set of outcomes for which it holds.

import { F32, F64, flush } from "../../float/formats.js";
import type { Decoder, Family } from "../decoder.js";
import { type FloatType, isFloat, PRED, type Type } from "../types.js";
import { readFloat, readSingle, shortValue } from "../values.js";
import { FLOATS, SHORT_FLOATS } from "./float.js";
import { compareIntegers, INTEGERS } from "./integer.js";

const LESS = 1;
const EQUAL = 2;
const GREATER = 4;
const UNORDERED = 8;

const EQUALITIES = { eq: EQUAL, ne: LESS | GREATER };
const ORDERS = { ...EQUALITIES, lt: LESS, le: LESS | EQUAL, gt: GREATER, ge: GREATER | EQUAL };
const CONDITIONS: Record<Type["kind"], Record<string, number>> = {
  predicate: {},
  bits: EQUALITIES,
  signed: ORDERS,
  unsigned: { ...ORDERS, lo: ORDERS.lt, ls: ORDERS.le, hi: ORDERS.gt, hs: ORDERS.ge },
  float: {
    ...ORDERS,
    ...Object.fromEntries(Object.entries(ORDERS).map(([name, outcomes]) => [`${name}u`, outcomes | UNORDERED])),
    num: LESS | EQUAL | GREATER,
    nan: UNORDERED,
  },
};

const COMBINERS: Record<string, (a: number, b: number) => number> = {
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
};

const COMPARABLE = `b16 b32 b64 ${INTEGERS} ${FLOATS}`;
const SELECTABLE = `b16 b32 b64 ${INTEGERS} f32 f64`;

function outcome(a: number, b: number): number {
  if (a === b) return EQUAL;
  return a < b ? LESS : a > b ? GREATER : UNORDERED;
}

/** Takes the condition and the operands. The test gives two bits: the two lanes of a pair, else a result and its negation. */
function decodeTest(decoder: Decoder, type: Type): (r: Int32Array) => number {
  const holds = decoder.pickRequired(CONDITIONS[type.kind]);
  const [a, b] = decoder.sources(type, 2);
  const test = isFloat(type) ? floatTest() : integerTest();
  const combine = decoder.pick(COMBINERS);
  if (!combine) return test;
  const c = decoder.source(PRED);
  return (r) => combine(test(r), r[c] * 3);

  function integerTest() {
    const { bits } = type;
    const signed = type.kind === "signed";
    return (r: Int32Array) => (holds & outcome(compareIntegers(r, a, b, bits, signed), 0) ? 1 : 2);
  }

  function floatTest() {
    const { format, lanes } = type as FloatType;
    const flushes = format !== F64 && decoder.has("ftz");
    const passes = (x: number, y: number) =>
      holds & (flushes ? outcome(flush(format, x), flush(format, y)) : outcome(x, y));
    if (lanes === 1) return (r: Int32Array) => (passes(readFloat(r, a, format), readFloat(r, b, format)) ? 1 : 2);
    return (r: Int32Array) =>
      (passes(shortValue(format, r[a]), shortValue(format, r[b])) ? 1 : 0) |
      (passes(shortValue(format, r[a] >> 16), shortValue(format, r[b] >> 16)) ? 2 : 0);
  }
}

/** What `set` writes for true, to each lane; integers get all ones. */
const ONES: Record<string, number> = { f16: 0x3c00, f16x2: 0x3c00, bf16: 0x3f80, bf16x2: 0x3f80, f32: 0x3f800000 };

export const COMPARE: Family = {
  setp(decoder) {
    const [p, q] = decoder.destinationPair(PRED, PRED);
    const test = decodeTest(decoder, decoder.type(COMPARABLE));
    return (r) => {
      const results = test(r);
      r[p] = results & 1;
      r[q] = results >> 1;
    };
  },
  set(decoder) {
    const resultType = decoder.type(`u16 s16 u32 s32 ${SHORT_FLOATS} f32`);
    const type = decoder.type(resultType.name.endsWith("x2") ? resultType.name : COMPARABLE);
    const d = decoder.destination(resultType);
    const test = decodeTest(decoder, type);
    const truth = ONES[resultType.name] ?? -1;
    const [first, second] = type.name.endsWith("x2") ? [truth & 0xffff, truth << 16] : [truth, 0];
    return (r) => {
      const results = test(r);
      r[d] = (results & 1 ? first : 0) | (results & 2 ? second : 0);
    };
  },
  selp(decoder) {
    const type = decoder.type(SELECTABLE);
    const [d, a, b, c] = [decoder.destination(type), ...decoder.sources(type, 2), decoder.source(PRED)];
    return (r) => {
      const chosen = r[c] ? a : b;
      r[d] = r[chosen];
      r[d + 1] = r[chosen + 1];
    };
  },
  slct(decoder) {
    const type = decoder.type(SELECTABLE);
    const testType = decoder.type("s32 f32");
    const testsFloat = isFloat(testType);
    const flushes = testsFloat && decoder.has("ftz");
    const [d, a, b, c] = [decoder.destination(type), ...decoder.sources(type, 2), decoder.source(testType)];
    return (r) => {
      const value = testsFloat ? readSingle(r, c) : r[c];
      const chosen = (flushes ? flush(F32, value) : value) >= 0 ? a : b;
      r[d] = r[chosen];
      r[d + 1] = r[chosen + 1];
    };
  },
};
