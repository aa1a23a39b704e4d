// Comparisons and selections. A condition is the set of outcomes for which it holds.

import { js, type Source } from "../../cpu/generate.js";
import { floatOf } from "../../cpu/numbers.js";
import { F32, F64, flush } from "../../float/formats.js";
import type { Decoder, Family } from "../decoder.js";
import { type FloatType, isFloat, PRED, type Type } from "../types.js";
import { floatIn } from "../values.js";
import { FLOATS, SHORT_FLOATS } from "./float.js";
import { choose, comparable, INTEGERS } from "./integer.js";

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

const COMBINERS = { and: js`&`, or: js`|`, xor: js`^` };

const COMPARABLE = `b16 b32 b64 ${INTEGERS} ${FLOATS}`;
const SELECTABLE = `b16 b32 b64 ${INTEGERS} f32 f64`;

const OUTCOME = js`(x < y ? ${LESS} : x === y ? ${EQUAL} : x > y ? ${GREATER} : ${UNORDERED})`;

/** Takes the condition and the operands. The test puts two bits in `z`: the two lanes of a pair, else a result and its negation. */
function decodeTest(decoder: Decoder, type: Type): Source {
  const passes = js`(${decoder.pickRequired(CONDITIONS[type.kind])} & ${OUTCOME})`;
  const [a, b] = decoder.sources(type, 2);
  const test = isFloat(type) ? floatTest(type) : js`${comparable(type, a, b)} z = ${passes} ? 1 : 2;`;
  const combiner = decoder.pick(COMBINERS);
  return combiner ? js`${test} z = z ${combiner} r[${decoder.source(PRED)}] * 3;` : test;

  function floatTest({ format, lanes }: FloatType) {
    const flushes = format !== F64 && decoder.has("ftz");
    const fetch = (read: (slot: number) => Source) => {
      const [x, y] = [a, b].map((slot) => (flushes ? js`${flush}(${format}, ${read(slot)})` : read(slot)));
      return js`x = ${x}; y = ${y};`;
    };
    const first = fetch((slot) => floatIn(slot, format));
    if (lanes === 1) return js`${first} z = ${passes} ? 1 : 2;`;
    const second = fetch((slot) => floatOf(format, js`(r[${slot}] >> 16)`, js`0`));
    return js`${first} z = ${passes} ? 1 : 0; ${second} z |= ${passes} ? 2 : 0;`;
  }
}

/** What `set` writes for true, to each lane; integers get all ones. */
const ONES: Record<string, number> = { f16: 0x3c00, f16x2: 0x3c00, bf16: 0x3f80, bf16x2: 0x3f80, f32: 0x3f800000 };

export const COMPARE: Family = {
  setp(decoder) {
    const [p, q] = decoder.destinationPair(PRED, PRED);
    const test = decodeTest(decoder, decoder.type(COMPARABLE));
    return js`${test} r[${p}] = z & 1; r[${q}] = z >> 1;`;
  },
  set(decoder) {
    const resultType = decoder.type(`u16 s16 u32 s32 ${SHORT_FLOATS} f32`);
    const type = decoder.type(resultType.name.endsWith("x2") ? resultType.name : COMPARABLE);
    const d = decoder.destination(resultType);
    const test = decodeTest(decoder, type);
    const truth = ONES[resultType.name] ?? -1;
    const [first, second] = type.name.endsWith("x2") ? [truth & 0xffff, truth << 16] : [truth, 0];
    return js`${test} r[${d}] = (z & 1 ? ${first} : 0) | (z & 2 ? ${second} : 0);`;
  },
  selp(decoder) {
    const type = decoder.type(SELECTABLE);
    const [d, a, b, c] = [decoder.destination(type), ...decoder.sources(type, 2), decoder.source(PRED)];
    return choose(js`r[${c}]`, d, a, b);
  },
  slct(decoder) {
    const type = decoder.type(SELECTABLE);
    const testType = decoder.type("s32 f32");
    const testsFloat = isFloat(testType);
    const flushes = testsFloat && decoder.has("ftz");
    const [d, a, b, c] = [decoder.destination(type), ...decoder.sources(type, 2), decoder.source(testType)];
    const value = testsFloat ? floatIn(c, F32) : js`r[${c}]`;
    return choose(js`${flushes ? js`${flush}(${F32}, ${value})` : value} >= 0`, d, a, b);
  },
};
