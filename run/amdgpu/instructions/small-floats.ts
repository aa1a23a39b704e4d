// Floats of 8 bits. gfx942's have no infinity and no negative zero, whose code is the one NaN. Later families have the
// Open Compute Project's: E4M3, whose largest code is a NaN, and E5M2, which is the top of a half.

import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { isNegative, Rounding, roundToIntegral } from "../../float/formats.js";
import type { Site, Value } from "../site.js";
import type { Run, Wave } from "../wave.js";
import { field } from "./bits.js";

interface SmallFloat {
  readonly fractionBits: number;
  readonly bias: number;
  /** The codes of the largest finite value, of a NaN, and of what is too large. */
  readonly largest: number;
  readonly nan: number;
  readonly overflow: number;
}

const SIGN = 0x80;
const UNSIGNED_ZERO: Readonly<Record<string, SmallFloat>> = {
  FP8: { fractionBits: 3, bias: 8, largest: 0x7f, nan: SIGN, overflow: SIGN },
  BF8: { fractionBits: 2, bias: 16, largest: 0x7f, nan: SIGN, overflow: SIGN },
};
const OPEN: Readonly<Record<string, SmallFloat>> = {
  FP8: { fractionBits: 3, bias: 7, largest: 0x7e, nan: 0x7f, overflow: 0x7f },
  BF8: { fractionBits: 2, bias: 15, largest: 0x7b, nan: 0x7e, overflow: 0x7c },
};

export const smallFloatsOf = (family: Family) => (family.hasOpenSmallFloats ? OPEN : UNSIGNED_ZERO);

export function decodeSmall({ fractionBits, bias, largest, nan, overflow }: SmallFloat, code: number): number {
  const [magnitude, sign] = [code & ~SIGN, code & SIGN ? -1 : 1];
  if (code === nan || magnitude > largest) return magnitude === overflow && overflow !== nan ? sign * Infinity : NaN;
  const [exponent, fraction] = [magnitude >> fractionBits, field(code, 0, fractionBits)];
  const significand = exponent === 0 ? 2 * fraction : fraction + 2 ** fractionBits;
  return sign * significand * 2 ** (exponent - bias - fractionBits);
}

/** `whole` rounds a count of the last place's units. */
function encodeSmall(format: SmallFloat, value: number, whole: (units: number) => number): number {
  const { fractionBits, bias, largest, nan, overflow } = format;
  if (Number.isNaN(value)) return nan;
  const sign = isNegative(value) ? SIGN : 0;
  if (!Number.isFinite(value)) return sign | overflow;
  const exponent = Math.max(Math.floor(Math.log2(Math.abs(value))) + bias, 1);
  const code = ((exponent - 1) << fractionBits) + whole(Math.abs(value) / 2 ** (exponent - bias - fractionBits));
  return code === 0 && nan === SIGN ? 0 : sign | (code > largest ? overflow : code);
}

const word = new Int32Array(1);
const single = new Float32Array(word.buffer);

export function smallFloatInstruction(site: Site): Run | undefined {
  const [, manner, to, from] = /^V_CVT_(PK_|SR_)?(F32|[FB][PF]8)_(F32|[FB][PF]8)$/.exec(site.name) ?? [];
  if (!to) return undefined;
  if (/dpp/.test(site.instruction.opcode.name) || site.number("clamp") || site.number("omod"))
    site.refuse("this form of the conversion");
  const result = site.register("vdst");
  const formats = smallFloatsOf(site.family);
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
  const source = site.value("src0");
  const isHigh = selected === 5 || site.number("op_sel") & 1 || (source?.kind === "register" && source.high);
  const start = isHigh ? 16 : selected < 4 ? 8 * selected : 0;
  const widen = (wave: Wave, lane: number) => {
    const codes = bits(wave, "src0", lane);
    for (let at = 0; at < result.dwords; at++) {
      single[0] = decodeSmall(formats[from], field(codes, start + 8 * at, 8));
      wave.row(result, at)[lane] = word[0];
    }
  };
  const narrow = (wave: Wave, lane: number) => {
    const nearest = (name: string) =>
      encodeSmall(formats[to], float(wave, name, lane), (units) => roundToIntegral(Rounding.Nearest, units));
    const dithered = (units: number) => Math.floor(units + (bits(wave, "src1", lane) >>> 0) / 2 ** 32);
    const [value, mask, at] =
      manner === "PK_"
        ? [nearest("src0") | (nearest("src1") << 8), 0xffff, 2 * (site.number("op_sel") & 8)]
        : [encodeSmall(formats[to], float(wave, "src0", lane), dithered), 0xff, 2 * (site.number("op_sel") & 12)];
    const row = wave.row(result);
    row[lane] = (row[lane] & ~(mask << at)) | (value << at);
  };
  return (wave) => {
    for (const lane of wave.activeLanes()) (to === "F32" ? widen : narrow)(wave, lane);
  };
}
