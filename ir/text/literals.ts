// The spellings of integers and floats, both ways. Every bit survives, NaN payloads and signs of zero included.

import { constant, floatConstant, floatValue, signedValue, unsignedValue } from "../core/constants.js";
import { nearest, nonFinite } from "../core/float-formats.js";
import type { Node } from "../core/module.js";
import { f32, f64, Kind, MAX_INTEGER_BITS, type Type } from "../core/types.js";
import type { Lexer } from "./lexer.js";

/** The letter after `0x` that says a float is written as its own bits. */
const BITS_LETTERS: Readonly<Record<string, string>> = {
  half: "H",
  bfloat: "R",
  x86_fp80: "K",
  fp128: "L",
  ppc_fp128: "M",
};

const DECIMAL = /^[-+]?(\d+)\.(\d*)(?:[eE]([-+]?\d+))?$/;
const HEXADECIMAL = /^[-+]?0x([\da-fA-F]+)\.([\da-fA-F]*)[pP]([-+]?\d+)$/;
const MAX_DIGITS = 20_000;
const scratch = new DataView(new ArrayBuffer(8));

/** The integer at the current token, if it is one that `Token.Integer` doesn't cover. */
export function longInteger(lex: Lexer, type: Type): Node | undefined {
  const text = lex.spelling;
  if (text.length > MAX_INTEGER_BITS) return undefined;
  if (/^-?\d+$/.test(text)) return constant(type, BigInt(text));
  if (!/^[us]0x[\da-fA-F]+$/.test(text)) return undefined;
  const value = BigInt(text.slice(1));
  // A signed one is as wide as its highest set bit, which is then its sign.
  return constant(type, text[0] === "s" ? BigInt.asIntN(value.toString(2).length, value) : value);
}

/** The float at the current token, if it is one. A number is rounded to the type; a double's bits must fit it exactly. */
export function floatLiteral(lex: Lexer, type: Type): Node | undefined {
  const text = lex.spelling;
  if (DECIMAL.test(text)) return decimal(lex, type, text);
  if (/^[-+]?\d+(?:[eE][-+]?\d+)?$/.test(text)) {
    lex.fail(`a constant of type '${type}' needs a decimal point: write '${text.replace(/\d+/, "$&.0")}'`);
  }
  const [, letter, digits] = /^(f0x|0x[HRKLM]?)([\da-fA-F]{1,32})$/.exec(text) ?? [];
  if (letter === "0x" && digits.length <= 16) return narrowed(lex, type, digits.padStart(16, "0"));
  if (letter !== undefined) {
    if ((letter !== "f0x" && letter[2] !== BITS_LETTERS[type.keyword]) || digits.length * 4 > type.bits) {
      lex.fail(`'${text}' is not a constant of type '${type}'`);
    }
    return constant(type, BigInt(`0x${letter === "f0x" ? digits : swapHalves(digits, type)}`));
  }
  const [, whole, fraction, power] = HEXADECIMAL.exec(text) ?? [];
  if (whole === undefined) return named(lex, type, text);
  return exactly(lex, type, `0x${whole}${fraction}`, 2n, Number(power) - 4 * fraction.length);
}

/** `+inf`, `-qnan`, `+nan(0x3F)` and `+snan(0x1)`. A payload leaves out the bit that makes a NaN quiet. */
function named(lex: Lexer, type: Type, text: string): Node | undefined {
  const [, name, digits] = /^[-+](inf|q?nan|s?nan\((0x[\da-fA-F]{1,32})\))$/.exec(text) ?? [];
  if (name === undefined) return undefined;
  const { format } = type;
  const quiet = 1n << BigInt(format.fractionBits - 1);
  const payload = BigInt(digits ?? 0) & (quiet - 1n);
  if (name[0] === "s" && payload === 0n) lex.fail("a signalling NaN needs a payload that isn't 0");
  const fraction = name === "inf" || name[0] === "s" ? payload : quiet | payload;
  return constant(type, nonFinite(format, text[0] === "-", fraction));
}

function decimal(lex: Lexer, type: Type, text: string): Node {
  const value = Number(text);
  if (type === f64) return floatConstant(type, value);
  scratch.setFloat64(0, value);
  // Rounding twice can go wrong only where the first lands halfway between two floats, and so has few bits.
  if (type === f32 && (Math.fround(value) === value || (scratch.getUint32(4) & 0xfff_ffff) !== 0)) {
    return floatConstant(type, value);
  }
  const [, whole, fraction, power = "0"] = DECIMAL.exec(text) as RegExpExecArray;
  return exactly(lex, type, whole + fraction, 10n, Number(power) - fraction.length);
}

/** The digits times a power of the base, with the current token's sign. */
function exactly(lex: Lexer, type: Type, digits: string, base: bigint, power: number): Node {
  if (digits.length > MAX_DIGITS) lex.fail(`a float may have at most ${MAX_DIGITS} digits`);
  // Past this, the result is 0 or infinite whatever the digits are.
  const reach = (base === 2n ? 4 : 1) * (digits.length + 20 + 2 ** type.format.exponentBits / 6);
  const scale = base ** BigInt(Math.min(Math.abs(power), Math.ceil(reach)));
  const [numerator, denominator] = power < 0 ? [BigInt(digits), scale] : [BigInt(digits) * scale, 1n];
  return constant(type, nearest(type.format, lex.text[lex.start] === "-", numerator, denominator));
}

/** The 128-bit formats are written with their low word first. */
function swapHalves(digits: string, type: Type): string {
  return type.bits === 128 ? digits.padStart(32, "0").slice(16) + digits.padStart(32, "0").slice(0, 16) : digits;
}

/** From the sixteen digits of a double. */
function narrowed(lex: Lexer, type: Type, digits: string): Node {
  if (type === f64) return constant(type, BigInt(`0x${digits}`));
  if (type.bits > f64.bits) {
    lex.fail(`write a constant of type '${type}' as its bits, after '0x${BITS_LETTERS[type.keyword]}'`);
  }
  const high = Number.parseInt(digits.slice(0, 8), 16);
  const low = Number.parseInt(digits.slice(8), 16);
  scratch.setUint32(0, high);
  scratch.setUint32(4, low);
  const value = scratch.getFloat64(0);
  let node = floatConstant(type, value);
  let isExact: boolean;
  if (Number.isNaN(value)) {
    const { fractionBits, sign, infinity } = type.format;
    const payload = ((high & 0xfffff) * 2 ** 32 + low) / 2 ** (52 - fractionBits);
    isExact = Number.isInteger(payload);
    node = constant(type, BigInt(high >>> 31) * sign + infinity + BigInt(Math.floor(payload)));
  } else isExact = floatValue(node) === value;
  if (!isExact) lex.fail(`'${lex.spelling}' is read as the bits of a double, and '${type}' can't hold that value`);
  return node;
}

function hex(bits: bigint, digits: number): string {
  return bits.toString(16).toUpperCase().padStart(digits, "0");
}

/** An Op.Const. */
export function scalarText(node: Node): string {
  const { type } = node;
  if (type.kind === Kind.Int) return type.bits === 1 ? `${node.imm !== 0}` : `${node.aux ?? node.imm}`;
  if (type.kind === Kind.Pointer) {
    return signedValue(node) === 0n ? "null" : `inttoptr (i64 ${signedValue(node)} to ${type})`;
  }
  const letter = BITS_LETTERS[type.keyword];
  if (letter) return `0x${letter}${swapHalves(hex(unsignedValue(node), type.bits / 4), type)}`;
  const value = floatValue(node);
  const decimal = Object.is(value, -0) ? "-0" : `${value}`;
  if (Number.isFinite(value) && decimal.length <= 12) return decimal.replace(/^-?\d+(?![.\d])/, "$&.0");
  if (type === f64) return `0x${hex(unsignedValue(node), 16)}`;
  if (Number.isNaN(value)) {
    const bits = unsignedValue(node);
    return `0x${hex(((bits >> 31n) << 63n) | (0x7ffn << 52n) | ((bits & 0x7f_ffffn) << 29n), 16)}`;
  }
  scratch.setFloat64(0, value);
  return `0x${hex(scratch.getBigUint64(0), 16)}`;
}
