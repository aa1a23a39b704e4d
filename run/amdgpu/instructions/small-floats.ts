// Floats of 8 bits, as gfx942 has them: with no infinity and no negative zero, whose code is the one NaN.

import { Rounding, roundToIntegral } from "../../float/formats.js";
import type { Site, Value } from "../site.js";
import type { Run, Wave } from "../wave.js";
import { field } from "./bits.js";

interface SmallFloat {
  readonly fractionBits: number;
  readonly bias: number;
}
export const SMALL_FLOATS: Readonly<Record<string, SmallFloat>> = {
  FP8: { fractionBits: 3, bias: 8 },
  BF8: { fractionBits: 2, bias: 16 },
};
const NAN = 0x80;

export function decodeSmall({ fractionBits, bias }: SmallFloat, code: number): number {
  if (code === NAN) return NaN;
  const [exponent, fraction] = [(code & 127) >> fractionBits, field(code, 0, fractionBits)];
  const significand = exponent === 0 ? 2 * fraction : fraction + 2 ** fractionBits;
  return (code & NAN ? -significand : significand) * 2 ** (exponent - bias - fractionBits);
}

/** `whole` rounds a count of the last place's units. What is too large gives a NaN. */
function encodeSmall({ fractionBits, bias }: SmallFloat, value: number, whole: (units: number) => number): number {
  if (!Number.isFinite(value)) return NAN;
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))) + bias, 1);
  const code = ((exponent - 1) << fractionBits) + whole(Math.abs(value) / 2 ** (exponent - bias - fractionBits));
  return code > 127 ? NAN : code > 0 && value < 0 ? code | NAN : code;
}

const word = new Int32Array(1);
const single = new Float32Array(word.buffer);

export function smallFloatInstruction(site: Site): Run | undefined {
  const [, manner, to, from] = /^V_CVT_(PK_|SR_)?(F32|[FB][PF]8)_(F32|[FB][PF]8)$/.exec(site.name) ?? [];
  if (!to) return undefined;
  if (/dpp/.test(site.instruction.opcode.name) || site.number("clamp") || site.number("omod"))
    site.refuse("this form of the conversion");
  const result = site.register("vdst");
  const bits = (wave: Wave, name: string, lane: number) => {
    const value = site.value(name) as Value;
    return value.kind === "register" && value.file !== "s" ? wave.row(value)[lane] : wave.word(value);
  };
  const float = (wave: Wave, name: string, lane: number) => {
    const modifiers = site.number(`${name}_modifiers`);
    word[0] = bits(wave, name, lane);
    return (modifiers & 2 ? Math.abs(single[0]) : single[0]) * (modifiers & 1 ? -1 : 1);
  };
  // SDWA numbers the bytes from 0, and the halves from 4.
  const selected = site.number("src0_sel");
  const start = selected < 4 ? 8 * selected : selected === 5 ? 16 : 0;
  const widen = (wave: Wave, lane: number) => {
    const source = bits(wave, "src0", lane);
    for (let at = 0; at < result.dwords; at++) {
      single[0] = decodeSmall(SMALL_FLOATS[from], field(source, start + 8 * at, 8));
      wave.row(result, at)[lane] = word[0];
    }
  };
  const narrow = (wave: Wave, lane: number) => {
    const nearest = (name: string) =>
      encodeSmall(SMALL_FLOATS[to], float(wave, name, lane), (units) => roundToIntegral(Rounding.Nearest, units));
    const dithered = (units: number) => Math.floor(units + (bits(wave, "src1", lane) >>> 0) / 2 ** 32);
    const [value, mask, at] =
      manner === "PK_"
        ? [nearest("src0") | (nearest("src1") << 8), 0xffff, 2 * (site.number("op_sel") & 8)]
        : [encodeSmall(SMALL_FLOATS[to], float(wave, "src0", lane), dithered), 0xff, 2 * (site.number("op_sel") & 12)];
    const row = wave.row(result);
    row[lane] = (row[lane] & ~(mask << at)) | (value << at);
  };
  return (wave) => {
    for (const lane of wave.activeLanes()) (to === "F32" ? widen : narrow)(wave, lane);
  };
}
