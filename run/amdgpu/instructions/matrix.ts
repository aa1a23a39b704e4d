// The matrix cores: D = A B + C, on matrices that are spread over a wave's lanes. They take no notice of EXEC. A sum of
// floats is rounded once here; the hardware's order of rounding is not published.

import { ENCODINGS } from "../../float/encodings.js";
import { Rounding, round } from "../../float/formats.js";
import type { Site, Value } from "../site.js";
import type { Run, Wave } from "../wave.js";
import { field, limit } from "./bits.js";
import { decodeSmall, smallFloatsOf } from "./small-floats.js";

interface Element {
  readonly bits: number;
  decode(low: number, high: number): number;
}

const words = new Int32Array(2);
const double = new Float64Array(words.buffer);
const integer = (bits: number, signed: boolean): Element => ({ bits, decode: (low) => field(low, 0, bits, signed) });

const ELEMENTS: Readonly<Record<string, Element>> = {
  F32: ENCODINGS.f32,
  XF32: ENCODINGS.tf32,
  F16: ENCODINGS.f16,
  BF16: ENCODINGS.bf16,
  I32: { bits: 32, decode: (low) => low },
  I8: integer(8, true),
  F64: {
    bits: 64,
    decode(low, high) {
      words.set([low, high]);
      return double[0];
    },
  },
};

function elementOf({ family }: Site, type: string): Element {
  const small = smallFloatsOf(family)[type];
  return small ? { bits: 8, decode: (low) => decodeSmall(small, low) } : ELEMENTS[type];
}

/** A lane's nth element of an operand. A constant is every element. */
function itemOf(wave: Wave, value: Value, { bits, decode }: Element, lane: number, item: number): number {
  if (value.kind === "constant") return decode(bits < 32 ? field(value.low, 0, bits) : value.low | 0, value.high | 0);
  const at = item * bits;
  const low = wave.row(value, at >> 5)[lane];
  return decode(bits < 32 ? field(low, at & 31, bits) : low, bits === 64 ? wave.row(value, (at >> 5) + 1)[lane] : 0);
}

/** Gives the sum for a lane's nth element of the result. */
type Sum = (wave: Wave, lane: number, item: number) => number;

/** All is read before anything is written. Each element has a register, or two, to itself, unless halves are packed. */
function product(site: Site, type: string, sum: Sum): Run {
  const result = site.register("vdst");
  const short = type === "F16" ? ENCODINGS.f16 : type === "BF16" ? ENCODINGS.bf16 : undefined;
  const perWord = short && site.family.hasSplitFactors ? 2 : 1;
  const items = type === "F64" ? result.dwords / 2 : result.dwords * perWord;
  return (wave) => {
    const sums = Float64Array.from({ length: items * wave.size }, (_, at) =>
      sum(wave, at % wave.size, Math.floor(at / wave.size)),
    );
    sums.forEach((value, at) => {
      const [lane, item] = [at % wave.size, Math.floor(at / wave.size)];
      if (type === "F64") {
        double[0] = value;
        for (const half of [0, 1]) wave.row(result, 2 * item + half)[lane] = words[half];
        return;
      }
      const row = wave.row(result, Math.floor(item / perWord));
      const shift = site.number("op_sel") & 4 || item % perWord ? 16 : 0;
      if (short)
        row[lane] =
          (row[lane] & ~(0xffff << shift)) | (short.encode(round(short.format, Rounding.Nearest, value)) << shift);
      else if (type === "F32") row[lane] = ENCODINGS.f32.encode(value);
      else row[lane] = site.number("clamp") ? limit(value, -(2 ** 31), 2 ** 31 - 1) : value;
    });
  };
}

/** By `blgp`: the lane whose part of B a lane uses. */
const LANE_GROUPS = [
  (lane: number) => lane,
  (lane: number) => lane & 31,
  (lane: number) => lane | 32,
  (lane: number) => (lane + 16) & 63,
  ...[0, 16, 32, 48].map((first) => (lane: number) => first + (lane & 15)),
];

/**
 * Of one or more blocks, each `side` by `side`. The lanes go through a factor's rows or columns, then the blocks, then
 * runs of the depth. In the result they go through the columns, and a lane's registers start with four neighbouring rows.
 */
function blockProduct(site: Site, type: string, side: number, depth: number, left: Element, right: Element): Run {
  const [a, b, result] = [site.register("src0"), site.register("src1"), site.register("vdst")];
  const isSparse = site.name.startsWith("V_SMFMAC");
  const total = ELEMENTS[type];
  const blocks = (64 * 32 * result.dwords) / (total.bits * side * side);
  const run = (depth * side * blocks) / 64;
  const [cbsz, abid, signs] = ["cbsz", "abid", "neg"].map((name) => site.number(name));
  const laneOfB = LANE_GROUPS[site.number("blgp")];
  const addend = isSparse ? result : (site.value("src2") as Value);

  const placeOf = (lane: number, item: number): [block: number, row: number] => {
    const group = Math.floor(lane / side);
    if (type === "F64") return side === 4 ? [group & 3, group >> 2] : [0, 4 * item + group];
    if (side === 4) return [group, item];
    const row = (item & 3) + 4 * (group + (64 / side) * (item >> 2));
    return [Math.floor(row / side), row % side];
  };
  // Of each four elements it keeps two, and two bits for each say where that is.
  const sparseItem = (wave: Wave, lane: number, item: number) => {
    const places = wave.row(site.register("src2"))[lane] >>> (cbsz === 0 ? (abid * run) & 31 : 0);
    const kept = [0, 1]
      .map((which) => 2 * (item >> 2) + which)
      .filter((each) => field(places, 2 * each, 2) === (item & 3));
    return kept.reduce((sum, each) => sum + itemOf(wave, a, left, lane, each), 0);
  };
  return product(site, type, (wave, lane, item) => {
    const [block, row] = placeOf(lane, item);
    const blockOfA = cbsz === 0 ? block : (block & -(1 << cbsz)) + abid;
    let sum = 0;
    for (let k = 0; k < depth; k++) {
      const first = side * blocks * Math.floor(k / run);
      const x = isSparse
        ? sparseItem(wave, first + row, k % run)
        : itemOf(wave, a, left, first + side * blockOfA + row, k % run);
      sum += x * itemOf(wave, b, right, laneOfB(first + side * block + (lane % side)), k % run);
    }
    return ((signs ^ (signs >> 1)) & 1 ? -sum : sum) + (signs & 4 ? -1 : 1) * itemOf(wave, addend, total, lane, item);
  });
}

/**
 * Each row of 16 lanes has a row of A or a column of B in each lane: all of it, or where factors are split, a share. It has
 * some rows of the result, a column to a lane: those at a stride, or where factors are split, a run.
 */
function rowProduct(site: Site, type: string, depth: number, factors: readonly string[]): Run {
  const [a, b, c] = ["src0", "src1", "src2"].map((name) => site.value(name) as Value);
  const signs = site.number("neg_lo");
  const isInteger = factors[0].startsWith("IU");
  if (!isInteger && (signs || site.number("neg_hi"))) site.refuse("a matrix product with source modifiers");
  const [left, right] = factors.map((factor, index) =>
    isInteger ? integer(Number(factor.slice(2)), field(signs, index, 1) === 1) : elementOf(site, factor),
  );
  const total = ELEMENTS[type];
  const groups = site.isa.waveSize / 16;
  if (site.family.hasSplitFactors) {
    const share = (32 * site.register("src0").dwords) / left.bits;
    return product(site, type, (wave, lane, item) => {
      let sum = itemOf(wave, c, total, lane, item);
      const row = item + 8 * field(lane, 4, 1) + 4 * (lane >> 5);
      for (let k = 0; k < depth; k++) {
        const first = 16 * Math.floor(k / share);
        sum += itemOf(wave, a, left, first + row, k % share) * itemOf(wave, b, right, first + (lane & 15), k % share);
      }
      return sum;
    });
  }
  const half = site.number("op_sel") & 4 ? 1 : 0;
  return product(site, type, (wave, lane, item) => {
    let sum = itemOf(wave, c, total, lane, total.bits === 16 ? 2 * item + half : item);
    const row = groups * item + (lane >> 4);
    for (let k = 0; k < depth; k++)
      sum += itemOf(wave, a, left, (lane & ~15) + row, k) * itemOf(wave, b, right, lane, k);
    return sum;
  });
}

const NAME = /^V_(MFMA|SMFMAC|WMMA)_([A-Z]+\d+)_(\d+)X\d+X(\d+)_?([A-Z]+\d+)(?:_([BF][FP]8))?/;

export function matrixInstruction(site: Site): Run | undefined {
  const [, kind, type, side, depth, left, right = left] = NAME.exec(site.name) ?? [];
  if (!kind) return undefined;
  return kind === "WMMA"
    ? rowProduct(site, type, Number(depth), [left, right])
    : blockProduct(site, type, Number(side), Number(depth), elementOf(site, left), elementOf(site, right));
}
