// Constants as operands: which are inline, and what word holds the others.

import { type Constant, constant, type ValueInfo } from "./instruction.js";
import type { Family } from "./table.js";

/** The operand code that says a literal follows. */
export const LITERAL = 255;

export const ZERO = 128;
/** From 0 to this, an integer's code is ZERO plus itself, whatever the operand's type. */
export const LARGEST_INLINE = 64;
const MINUS_ONE = 193;
const FIRST_FLOAT = 240;
const INVERSE_TWO_PI = 248;

const FLOAT_TEXTS = ["0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"];
const FLOAT_BITS = {
  16: [0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118],
  32: [0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983],
  // The high words.
  64: [0x3fe00000, 0xbfe00000, 0x3ff00000, 0xbff00000, 0x40000000, 0xc0000000, 0x40100000, 0xc0100000, 0x3fc45f30],
};
const INVERSE_TWO_PI_LOW = 0x6dc9c882;

/** The format in which an operand of some type reads a float. A 16-bit integer gets the low half of an f32. */
export function floatWidth(type: string): 16 | 32 | 64 {
  if (type === "f16" || type === "v2f16" || type === "both_f16") return 16;
  return type === "f64" || type === "i64" ? 64 : 32;
}

const BOTH_HALVES = FLOAT_BITS[16].map((bits) => bits * 0x10001);
const floatsOf = (type: string) => (type === "both_f16" ? BOTH_HALVES : FLOAT_BITS[floatWidth(type)]);

/** The operand code of a constant that needs no word of its own. */
export function inlineCode(family: Family, { low, high }: Constant, type: string): number | undefined {
  const width = floatWidth(type);
  const integer = type === "f16" ? (low << 16) >> 16 : low | 0;
  if (integer >= -16 && integer <= LARGEST_INLINE && (width < 64 || (high | 0) === integer >> 31)) {
    return integer < 0 ? MINUS_ONE - 1 - integer : ZERO + integer;
  }
  const index = floatsOf(type).indexOf(width === 64 ? high : type === "f16" ? low & 0xffff : low);
  const code = FIRST_FLOAT + index;
  if (index < 0 || (code === INVERSE_TWO_PI && !family.hasInverseTwoPi)) return undefined;
  return width < 64 || low === (code === INVERSE_TWO_PI ? INVERSE_TWO_PI_LOW : 0) ? code : undefined;
}

/** The inline constant's code, or LITERAL. */
export function constantCode(family: Family, value: Constant, { takesInline, type }: ValueInfo): number {
  return (takesInline && !value.literal ? inlineCode(family, value, type) : undefined) ?? LITERAL;
}

/** The constant with an operand code, if it is an inline one. */
export function inlineConstant(code: number, type: string): Constant | undefined {
  if (code >= ZERO && code < MINUS_ONE + 16) return constant(code < MINUS_ONE ? code - ZERO : MINUS_ONE - 1 - code);
  const width = floatWidth(type);
  const bits = floatsOf(type)[code - FIRST_FLOAT];
  if (bits === undefined) return undefined;
  return width < 64 ? constant(bits) : constant(code === INVERSE_TWO_PI ? INVERSE_TWO_PI_LOW : 0, bits);
}

export function inlineText(code: number, type: string): string {
  if (code < FIRST_FLOAT) return String(code < MINUS_ONE ? code - ZERO : MINUS_ONE - 1 - code);
  if (type === "both_f16") return `0x${BOTH_HALVES[code - FIRST_FLOAT].toString(16)}`;
  return code === INVERSE_TWO_PI && floatWidth(type) === 64 ? "0.15915494309189532" : FLOAT_TEXTS[code - FIRST_FLOAT];
}

/** The word that holds a constant, if one can. */
export function literalWord({ low, high, literal }: Constant, type: string): number | undefined {
  if (type === "f16" && !literal) return low & 0xffff;
  if (type === "f64") return low === 0 ? high : undefined;
  return type !== "i64" || high === 0 || (high | 0) === low >> 31 ? low : undefined;
}

export function literalConstant(word: number, type: string): Constant {
  return { kind: "constant", low: type === "f64" ? 0 : word, high: type === "f64" ? word : 0, literal: true };
}
