// Integer arithmetic. 64-bit values are worked on as two words; BigInt is for high products and large quotients alone.

import { js, type Source } from "../../cpu/generate.js";
import { HIGH_WORD } from "../../cpu/numbers.js";
import type { Decoder, Family } from "../decoder.js";
import { type Handler, sequence } from "../thread.js";
import { B32, type Type, typeNamed } from "../types.js";
import { extend, extended, readBig, readInteger, writeBig, writeInteger } from "../values.js";

export const INTEGERS = "u16 u32 u64 s16 s32 s64";

export type Binary = (type: Type, d: number, a: number, b: number) => Handler;

export function binary(decoder: Decoder, type: Type, handler: Binary): Handler {
  return handler(type, decoder.destination(type), decoder.source(type), decoder.source(type));
}

/** For up to 32 bits: `operation` sees the operands' values. */
export function narrow(operation: (a: number, b: number) => number): Binary {
  return ({ bits, kind }, d, a, b) =>
    js`r[${d}] = ${operation}(${extended(a, bits, kind === "signed")}, ${extended(b, bits, kind === "signed")});`;
}

export const add: Binary = ({ bits }, d, a, b) =>
  bits < 64
    ? js`r[${d}] = r[${a}] + r[${b}];`
    : js`x = r[${a}] + r[${b}] | 0; r[${d + 1}] = r[${a + 1}] + r[${b + 1}] + (x >>> 0 < r[${a}] >>> 0 ? 1 : 0); r[${d}] = x;`;

const subtract: Binary = ({ bits }, d, a, b) =>
  bits < 64
    ? js`r[${d}] = r[${a}] - r[${b}];`
    : js`r[${d + 1}] = r[${a + 1}] - r[${b + 1}] - (r[${a}] >>> 0 < r[${b}] >>> 0 ? 1 : 0); r[${d}] = r[${a}] - r[${b}];`;

/** Sets `x` and `y` to words that compare as the integers do. */
export function comparable({ bits, kind }: Type, a: number, b: number): Source {
  const [x, y] = [a, b].map((slot) => extended(bits < 64 ? slot : slot + 1, Math.min(bits, 32), kind === "signed"));
  return bits < 64
    ? js`x = ${x}; y = ${y};`
    : js`x = ${x}; y = ${y}; if (x === y) { x = r[${a}] >>> 0; y = r[${b}] >>> 0; }`;
}

export const move = (d: number, a: number): Source => js`r[${d}] = r[${a}]; r[${d + 1}] = r[${a + 1}];`;

export const choose = (condition: Source, d: number, a: number, b: number): Source =>
  js`if (${condition}) { ${move(d, a)} } else { ${move(d, b)} }`;

export const minimum: Binary = (type, d, a, b) => js`${comparable(type, a, b)} ${choose(js`x < y`, d, a, b)}`;
export const maximum: Binary = (type, d, a, b) => js`${comparable(type, a, b)} ${choose(js`x > y`, d, a, b)}`;

const saturate = (value: number) => Math.max(-(2 ** 31), Math.min(value, 2 ** 31 - 1));
const addSaturating = narrow((a, b) => saturate(a + b));

const factors = (a: number, b: number, signed: boolean) =>
  js`x = ${extended(a, 32, signed)}; y = ${extended(b, 32, signed)};`;

const multiplyLow: Binary = ({ bits }, d, a, b) => {
  if (bits < 64) return js`r[${d}] = Math.imul(r[${a}], r[${b}]);`;
  const crossed = js`Math.imul(x, r[${b + 1}]) + Math.imul(r[${a + 1}], y)`;
  return js`${factors(a, b, false)} r[${d + 1}] = (${HIGH_WORD} | 0) + ${crossed}; r[${d}] = Math.imul(x, y);`;
};

const multiplyHigh: Binary = (type, d, a, b) => {
  const signed = type.kind === "signed";
  if (type.bits === 16) return narrow((x, y) => (x * y) >> 16)(type, d, a, b);
  if (type.bits === 32) return js`${factors(a, b, signed)} r[${d}] = ${HIGH_WORD};`;
  return (r) => writeBig(r, d, (readBig(r, a, 64, signed) * readBig(r, b, 64, signed)) >> 64n);
};

const multiplyWide: Binary = (type, d, a, b) => {
  if (type.bits === 16) return narrow(Math.imul)(type, d, a, b);
  return js`${factors(a, b, type.kind === "signed")} r[${d + 1}] = ${HIGH_WORD}; r[${d}] = Math.imul(x, y);`;
};

const multiply24 =
  (unit: number): Binary =>
  (type, d, a, b) =>
    narrow((x, y) => Math.floor((x * y) / unit))({ ...type, bits: 24 }, d, a, b);

const PRODUCTS = { lo: multiplyLow, hi: multiplyHigh, wide: multiplyWide };
const PRODUCTS_24 = { lo: multiply24(1), hi: multiply24(65536) };

/** Adds or subtracts word by word, through the carry flag. */
function withCarry(sign: number, carriesIn: boolean, carriesOut: boolean): Binary {
  return ({ bits }, d, a, b) =>
    (r, thread) => {
      let carry = carriesIn ? thread.carry : 0;
      for (let word = 0; word * 32 < bits; word++) {
        const sum = (r[a + word] >>> 0) + sign * ((r[b + word] >>> 0) + carry);
        r[d + word] = sum;
        carry = sum < 0 || sum > 0xffffffff ? 1 : 0;
      }
      if (carriesOut) thread.carry = carry;
    };
}

/** How an instruction adds or subtracts, given `.cc`, `.sat` and its opcode. */
function decodeSum(decoder: Decoder, type: Type, sign: number): Binary {
  const carriesIn = decoder.opcode.endsWith("c");
  const carriesOut = type.bits >= 32 && decoder.has("cc");
  if (carriesIn || carriesOut) return withCarry(sign, carriesIn, carriesOut);
  if (type.name === "s32" && decoder.has("sat")) return sign > 0 ? addSaturating : narrow((a, b) => saturate(a - b));
  return sign > 0 ? add : subtract;
}

const sum = (sign: number, types: string) => (decoder: Decoder) => {
  const type = decoder.type(types);
  return binary(decoder, type, decodeSum(decoder, type, sign));
};

const product = (products: Record<string, Binary>, types: string, adds: boolean) => (decoder: Decoder) => {
  const multiply = decoder.pickRequired(products);
  const type = decoder.type(multiply === multiplyWide ? "u16 u32 s16 s32" : types);
  const resultType = multiply === multiplyWide ? typeNamed(type.name[0] + type.bits * 2) : type;
  const d = decoder.destination(resultType);
  const [a, b] = decoder.sources(type, 2);
  if (!adds) return multiply(type, d, a, b);
  const partial = decoder.frame.temporary("product");
  const accumulate = decodeSum(decoder, resultType, 1)(resultType, d, partial, decoder.source(resultType));
  return sequence(multiply(type, partial, a, b), accumulate);
};

/** Division by zero gives all ones, as it does on hardware. */
const division = (ofNumbers: (a: number, b: number) => number, ofBigs: (a: bigint, b: bigint) => bigint) => {
  const handler: Binary = ({ bits, kind }, d, a, b) => {
    const signed = kind === "signed";
    return (r, thread) => {
      const x = readInteger(r, a, bits, signed);
      const y = readInteger(r, b, bits, signed);
      if (y === 0) thread.dividesByZero();
      if (y === 0) writeInteger(r, d, -1);
      else if (Number.isSafeInteger(x) && Number.isSafeInteger(y)) writeInteger(r, d, ofNumbers(x, y));
      else writeBig(r, d, ofBigs(readBig(r, a, bits, signed), readBig(r, b, bits, signed)));
    };
  };
  return (decoder: Decoder) => binary(decoder, decoder.type(INTEGERS), handler);
};

/** `dp4a` and `dp2a`: the lanes of `a` times bytes of `b`, added to `c`. */
const dotProduct = (lanes: number) => (decoder: Decoder) => {
  const firstByte = lanes === 2 ? decoder.pickRequired({ lo: 0, hi: 2 }) : 0;
  const aSigned = decoder.type("u32 s32").kind === "signed";
  const bSigned = decoder.type("u32 s32").kind === "signed";
  const d = decoder.destination(B32);
  const [a, b, c] = decoder.sources(B32, 3);
  const bits = 32 / lanes;
  return (r: Int32Array) => {
    let total = r[c];
    for (let lane = 0; lane < lanes; lane++)
      total += extend(r[a] >> (lane * bits), bits, aSigned) * extend(r[b] >> ((firstByte + lane) * 8), 8, bSigned);
    r[d] = total;
  };
};

/** sm_90's forms for two lanes of 16 bits, or undefined for any other. */
function packed(decoder: Decoder, operation: (a: number, b: number) => number): Handler | undefined {
  const signed = decoder.pick({ s16x2: true, u16x2: false });
  if (signed === undefined) return undefined;
  const [d, a, b] = [decoder.destination(B32), ...decoder.sources(B32, 2)];
  const lane = (r: Int32Array, shift: number) =>
    (operation(extend(r[a] >> shift, 16, signed), extend(r[b] >> shift, 16, signed)) & 0xffff) << shift;
  return (r) => {
    r[d] = lane(r, 0) | lane(r, 16);
  };
}

const extreme = (pick: (a: number, b: number) => number, plain: Binary) => (decoder: Decoder) => {
  if (!decoder.has("relu")) return packed(decoder, pick) ?? binary(decoder, decoder.type(INTEGERS), plain);
  const rectified = (a: number, b: number) => Math.max(pick(a, b), 0);
  return packed(decoder, rectified) ?? binary(decoder, decoder.type("s32"), narrow(rectified));
};

export const INTEGER: Family = {
  add: (decoder) => packed(decoder, (a, b) => a + b) ?? sum(1, INTEGERS)(decoder),
  sub: sum(-1, INTEGERS),
  addc: sum(1, "u32 s32 u64 s64"),
  subc: sum(-1, "u32 s32 u64 s64"),
  mul: product(PRODUCTS, INTEGERS, false),
  mad: product(PRODUCTS, INTEGERS, true),
  madc: product({ lo: multiplyLow, hi: multiplyHigh }, "u32 s32 u64 s64", true),
  mul24: product(PRODUCTS_24, "u32 s32", false),
  mad24: product(PRODUCTS_24, "u32 s32", true),
  div: division(
    (a, b) => Math.trunc(a / b),
    (a, b) => a / b,
  ),
  rem: division(
    (a, b) => a % b,
    (a, b) => a % b,
  ),
  min: extreme(Math.min, minimum),
  max: extreme(Math.max, maximum),
  neg(decoder) {
    const type = decoder.type("s16 s32 s64");
    return subtract(type, decoder.destination(type), decoder.frame.constant(0n), decoder.source(type));
  },
  abs(decoder) {
    const type = decoder.type("s16 s32 s64");
    const [d, a, negated] = [decoder.destination(type), decoder.source(type), decoder.frame.temporary("negated")];
    return sequence(subtract(type, negated, decoder.frame.constant(0n), a), maximum(type, d, a, negated));
  },
  sad(decoder) {
    const type = decoder.type(INTEGERS);
    const d = decoder.destination(type);
    const [a, b, c] = decoder.sources(type, 3);
    const [high, low] = [decoder.frame.temporary("greater"), decoder.frame.temporary("less")];
    const handlers = [maximum(type, high, a, b), minimum(type, low, a, b), subtract(type, high, high, low)];
    return sequence(handlers.reduce(sequence), add(type, d, high, c));
  },
  dp4a: dotProduct(4),
  dp2a: dotProduct(2),
};
