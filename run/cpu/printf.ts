// C's printf formatting, digit for digit as glibc does it. Strings here hold one byte a character.

import { isNegative, toExact } from "../float/formats.js";
import { Fault } from "./memory.js";

export interface PrintfArguments {
  integer(wide: boolean): bigint;
  double(): number;
  string(limit: number | undefined): string;
}

const CONVERSION = /%([-+ #0]*)(\*|\d+)?(?:\.(\*|\d*))?(hh|h|ll|l|j|z|t)?([diouxXcspfFeEgGaA%])/g;
const MAX_FIELD = 65536;
const INTEGER_BITS: Record<string, number> = { hh: 8, h: 16, l: 64, ll: 64, j: 64, z: 64, t: 64 };
const RADIX: Record<string, number> = { o: 8, x: 16 };

/** A converted value. Zeros go between the prefix and the body, where they are allowed. */
interface Field {
  readonly prefix?: string;
  readonly body: string;
  readonly padsWithZeros?: boolean;
}

export function formatPrintf(format: string, args: PrintfArguments): string {
  const count = (text: string) => (text === "*" ? Number(args.integer(false)) : Number(text));
  return format.replace(CONVERSION, (_, flags: string, widthText = "", precisionText, length, letter: string) => {
    if (letter === "%") return "%";
    const width = count(widthText);
    const given = precisionText === undefined ? -1 : count(precisionText);
    if (Math.max(Math.abs(width), given) > MAX_FIELD) throw new Fault(`a printf field is wider than ${MAX_FIELD}`);
    const field = convert(letter.toLowerCase(), flags, given < 0 ? undefined : given, INTEGER_BITS[length] ?? 32, args);
    const { prefix = "", body, padsWithZeros } = field;
    let text = (prefix + body).padStart(width);
    if (width < 0 || flags.includes("-")) text = (prefix + body).padEnd(Math.abs(width));
    else if (padsWithZeros && flags.includes("0")) text = prefix + body.padStart(width - prefix.length, "0");
    return letter < "a" ? text.toUpperCase() : text;
  });
}

function convert(
  letter: string,
  flags: string,
  precision: number | undefined,
  bits: number,
  args: PrintfArguments,
): Field {
  if (letter === "c") return { body: String.fromCharCode(Number(args.integer(false) & 255n)) };
  if (letter === "s") return { body: args.string(precision) };
  if (letter === "p") {
    const address = BigInt.asUintN(64, args.integer(true));
    return { body: address === 0n ? "(nil)" : `0x${address.toString(16)}` };
  }
  if ("fega".includes(letter)) return convertFloat(letter, flags, precision, args.double());
  const signed = letter === "d" || letter === "i";
  const value = (signed ? BigInt.asIntN : BigInt.asUintN)(bits, args.integer(bits === 64));
  const digits = value === 0n ? "" : (value < 0n ? -value : value).toString(RADIX[letter] ?? 10);
  let body = digits.padStart(precision ?? 1, "0");
  if (flags.includes("#") && letter === "o" && !body.startsWith("0")) body = `0${body}`;
  const radixMark = flags.includes("#") && letter === "x" && value !== 0n ? "0x" : "";
  return { prefix: signed ? signOf(value < 0n, flags) : radixMark, body, padsWithZeros: precision === undefined };
}

function signOf(negative: boolean, flags: string): string {
  return negative ? "-" : (["+", " "].find((flag) => flags.includes(flag)) ?? "");
}

function convertFloat(letter: string, flags: string, precision: number | undefined, value: number): Field {
  const sign = signOf(isNegative(value), flags);
  if (!Number.isFinite(value)) return { prefix: sign, body: Number.isNaN(value) ? "nan" : "inf" };
  const magnitude = Math.abs(value);
  const places = precision ?? 6;
  let [digits, suffix] = ["", ""];
  if (letter === "f") digits = fixed(magnitude, places);
  else if (letter === "a") [digits, suffix] = hexadecimal(magnitude, precision);
  else if (letter === "e") [digits, suffix] = scientific(magnitude, places);
  else {
    const significant = Math.max(places, 1);
    [digits, suffix] = scientific(magnitude, significant - 1);
    const exponent = Number(suffix.slice(1));
    if (exponent >= -4 && exponent < significant) [digits, suffix] = [fixed(magnitude, significant - 1 - exponent), ""];
    if (!flags.includes("#")) digits = withoutTrailingZeros(digits);
  }
  if (!flags.includes("#") && digits.endsWith(".")) digits = digits.slice(0, -1);
  return { prefix: letter === "a" ? `${sign}0x` : sign, body: digits + suffix, padsWithZeros: true };
}

function withoutTrailingZeros(digits: string): string {
  return digits.replace(/0+$/, "");
}

/** `magnitude * 10^tens * 2^twos`, rounded to the nearest integer and ties to even; `toFixed` rounds ties up. */
function scaled(magnitude: number, tens: number, twos = 0): bigint {
  const { significand, exponent } = toExact(magnitude);
  const factor = (sign: number) =>
    (10n ** BigInt(Math.max(sign * tens, 0))) << BigInt(Math.max(sign * (exponent + twos), 0));
  const [numerator, denominator] = [significand * factor(1), factor(-1)];
  const quotient = numerator / denominator;
  return 2n * (numerator % denominator) + (quotient & 1n) > denominator ? quotient + 1n : quotient;
}

function withPoint(digits: string, places: number): string {
  const padded = digits.padStart(places + 1, "0");
  return `${padded.slice(0, padded.length - places)}.${padded.slice(padded.length - places)}`;
}

function fixed(magnitude: number, places: number): string {
  return withPoint(scaled(magnitude, places).toString(), places);
}

function scientific(magnitude: number, places: number): [string, string] {
  let exponent = Number(magnitude.toExponential(30).split("e")[1]);
  if (scaled(magnitude, places - exponent).toString().length > places + 1) exponent++;
  const suffix = `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  return [withPoint(scaled(magnitude, places - exponent).toString(), places), suffix];
}

function hexadecimal(magnitude: number, precision: number | undefined): [string, string] {
  const exponent = magnitude === 0 ? 0 : toExact(magnitude).exponent + 52;
  const places = precision ?? 13;
  const digits = withPoint(scaled(magnitude, 0, 4 * places - exponent).toString(16), places);
  return [precision === undefined ? withoutTrailingZeros(digits) : digits, `p${exponent < 0 ? "" : "+"}${exponent}`];
}
