// What NVIDIA's intrinsics mean, where that depends on their arguments alone. An approximation gives the exact value.

import { bundledIntrinsic } from "../../ir/core/intrinsics.js";
import { Op } from "../../ir/core/ops.js";
import { f16, f32, f64 } from "../../ir/core/types.js";
import { FLUSHING, IEEE } from "../../ir/edit/denormals.js";
import { add, divide, multiply, squareRoot } from "../float/arithmetic.js";
import { type Format, Rounding, round } from "../float/formats.js";
import { binary, FLOAT_OPS, floatAt, floating, fused, saturating, unary } from "./floats.js";
import { INTEGER_MEANINGS, readingOf } from "./nvvm-integers.js";
import type { LaneOp, Site } from "./site.js";

const { asUintN } = BigInt;

type Meaning = (site: Site, rounding: Rounding) => LaneOp;

export const ROUNDINGS = new Map([
  ["rz", Rounding.Zero],
  ["rm", Rounding.Down],
  ["rp", Rounding.Up],
]);

const rounded =
  (compute: (format: Format, rounding: Rounding, a: number, b: number) => number): Meaning =>
  (site, rounding) => {
    const [from, to] = [floatAt(site, site.fromType), floatAt(site, site.toType)];
    return (a, b = 0n) => to.bits(compute(to.format, rounding, from.value(a), from.value(b)));
  };

const like = (op: Op) => FLOAT_OPS[op] as Meaning;
const clamped = (a: number) => (a > 0 ? Math.min(a, 1) : 0);

/** The modifiers that change a result afterwards. */
const CLAMPS = new Map([
  ["sat", unary(clamped)],
  ["relu", unary((a) => Math.max(a, 0))],
]);

/** It compares magnitudes, and the result gets the sign that a product would. */
const xorsign =
  (op: Op): Meaning =>
  (site, rounding) => {
    const choose = like(op)(site, rounding);
    const sign = 1n << BigInt(site.to - 1);
    return (a, b) => choose(a & ~sign, b & ~sign, 0n) | ((a ^ b) & sign);
  };

/** By the name without `llvm.nvvm.`, its rounding, `ftz`, `sat` and `relu`, and the type of a float at its end. */
const MEANINGS = new Map<string, Meaning>([
  ["add", rounded(add)],
  ["mul", rounded(multiply)],
  ["div", rounded(divide)],
  ["sqrt", rounded(squareRoot)],
  ["rcp", rounded((format, rounding, a) => divide(format, rounding, 1, a))],
  ["fma", fused],
  ["d2f", rounded(round)],
  // It gives a half's bits, as an i16.
  ["f2h", (site, rounding) => rounded(round)({ ...site, toType: f16 }, rounding)],
  ["saturate", unary(clamped)],
  ["neg", like(Op.FNeg)],
  ["floor", like(Op.Floor)],
  ["ceil", like(Op.Ceil)],
  ["trunc", like(Op.FTrunc)],
  ["round", like(Op.Rint)],
  ["fabs", unary(Math.abs)],
  ["fmin", like(Op.MinNum)],
  ["fmax", like(Op.MaxNum)],
  ["fmin.nan", like(Op.Minimum)],
  ["fmax.nan", like(Op.Maximum)],
  ["fmin.xorsign.abs", xorsign(Op.MinNum)],
  ["fmax.xorsign.abs", xorsign(Op.MaxNum)],
  ["fmin.nan.xorsign.abs", xorsign(Op.Minimum)],
  ["fmax.nan.xorsign.abs", xorsign(Op.Maximum)],
  ["lg2.approx", like(Op.Log2)],
  ["ex2.approx", like(Op.Exp2)],
  ["sin.approx", like(Op.Sin)],
  ["cos.approx", like(Op.Cos)],
  ["sqrt.approx", like(Op.Sqrt)],
  ["rsqrt.approx", like(Op.RsqrtApprox)],
  ["rcp.approx", unary((a) => 1 / a)],
  // It multiplies by a reciprocal, which is zero for a large divisor.
  ["div.approx", binary((a, b) => (Math.abs(b) > 2 ** 126 ? a * (b < 0 ? -0 : 0) : a / b))],
  ["div.full", like(Op.FDiv)],
  ["lohi.i2d", () => (low, high) => (high << 32n) | low],
  ["d2i.lo", () => (a) => asUintN(32, a)],
  ["d2i.hi", () => (a) => a >> 32n],
  ...INTEGER_MEANINGS,
]);

for (const name of ["i", "ui", "ll", "ull"]) {
  const read = readingOf(name);
  const toInteger: Meaning = (site, rounding) => {
    // What the hardware gives for a NaN.
    const ofNaN = site.from === 64 || site.to === 64 ? 1n << BigInt(site.to - 1) : 0n;
    return saturating(read, rounding, ofNaN)(site);
  };
  for (const float of ["f", "d"]) {
    MEANINGS.set(`${name}2${float}`, (site, rounding) => floating(read, rounding)(site));
    MEANINGS.set(`${float}2${name}`, toInteger);
  }
}

/** A denormal double counts as zero; the hardware reads and writes only the high word. */
function coarse(op: LaneOp): LaneOp {
  const flushed = (bits: bigint) => ((bits >> 52n) & 0x7ffn ? (bits >> 32n) << 32n : (bits >> 63n) << 63n);
  return (a, b, c) => flushed(op(flushed(a), b, c));
}

function meaningOf(name: string): Meaning | undefined {
  const [, vendor, ...parts] = name.split(".");
  return vendor === "nvvm"
    ? MEANINGS.get(parts.filter((part) => !/^(r[nzmp]|ftz|sat|relu|d|b?f\d*(x2)?)$/.test(part)).join("."))
    : undefined;
}

export const hasNvvmMeaning = (name: string): boolean =>
  bundledIntrinsic(name) !== undefined && meaningOf(name) !== undefined;

export function nvvmLaneOp(name: string, site: Site): LaneOp {
  const parts = name.split(".").slice(2);
  const meaning = meaningOf(name) as Meaning;
  const flushes = parts.includes("ftz");
  const op = meaning(
    { ...site, denormals: flushes ? (type) => (type === f32 || site.fromType === f16 ? FLUSHING : IEEE) : undefined },
    ROUNDINGS.get(parts[1]) ?? Rounding.Nearest,
  );
  const clamp = CLAMPS.get(parts.find((part) => CLAMPS.has(part)) ?? "")?.({ ...site, denormals: undefined });
  if (clamp) return (a, b, c) => clamp(op(a, b, c), 0n, 0n);
  return flushes && site.fromType === f64 && parts.includes("approx") ? coarse(op) : op;
}
