// How the matrices of `mma` and `wmma` lie in a warp's registers, from the PTX ISA. A lane's part is its fragment.

import { WARP_SIZE } from "../cpu/threads.js";
import { ENCODINGS, type Encoding } from "../float/encodings.js";
import { Rounding, round } from "../float/formats.js";

/** The type of a matrix's elements, which are packed from the low bits up. `index` counts them. */
export interface Element {
  readonly bits: number;
  read(view: DataView, index: number): number;
  /** Rounds to nearest, or wraps. */
  write(view: DataView, index: number, value: number): void;
}

function unsigned(bits: number): Element {
  const mask = -1 >>> (32 - bits);
  const wordAt = (index: number) => ((index * bits) >> 5) * 4;
  // A shift count wraps at 32.
  return {
    bits,
    read: (view, index) => ((view.getInt32(wordAt(index), true) >> (index * bits)) & mask) >>> 0,
    write(view, index, value) {
      const others = view.getInt32(wordAt(index), true) & ~(mask << (index * bits));
      view.setInt32(wordAt(index), others | ((value & mask) << (index * bits)), true);
    },
  };
}

function signed(bits: number): Element {
  const { read, write } = unsigned(bits);
  return { bits, read: (view, index) => (read(view, index) << (32 - bits)) >> (32 - bits), write };
}

function float({ bits, format, decode, encode }: Encoding): Element {
  const { read, write } = unsigned(bits);
  return {
    bits,
    read: (view, index) => decode(read(view, index)),
    write: (view, index, value) => write(view, index, encode(round(format, Rounding.Nearest, value))),
  };
}

export const ELEMENTS = {
  b1: unsigned(1),
  u4: unsigned(4),
  s4: signed(4),
  u8: unsigned(8),
  s8: signed(8),
  s32: signed(32),
  e4m3: float(ENCODINGS.e4m3),
  e5m2: float(ENCODINGS.e5m2),
  f16: float(ENCODINGS.f16),
  bf16: float(ENCODINGS.bf16),
  tf32: float(ENCODINGS.tf32),
  f32: float(ENCODINGS.f32),
  f64: {
    bits: 64,
    read: (view, index) => view.getFloat64(index * 8, true),
    write: (view, index, value) => view.setFloat64(index * 8, value, true),
  },
} satisfies Record<string, Element>;

export type ElementName = keyof typeof ELEMENTS;
export const ELEMENT_NAMES = Object.keys(ELEMENTS) as ElementName[];

/** The product is `a * b + c`; the result is laid out as `c` is. */
export type Role = "a" | "b" | "c";
export type Order = "row" | "col";
export type Unit = "mma" | "wmma";

interface Family extends Readonly<Record<Unit, readonly string[]>> {
  /** Any two of these may be multiplied. */
  readonly factors: readonly ElementName[];
  readonly sums: readonly ElementName[];
}

const WMMA_SHAPES = ["m16n16k16", "m8n32k16", "m32n8k16"];

/** The dense products of sm_70 to sm_90, with each instruction's shapes. */
export const FAMILIES: readonly Family[] = [
  { factors: ["f16"], sums: ["f16", "f32"], mma: ["m8n8k4", "m16n8k8", "m16n8k16"], wmma: WMMA_SHAPES },
  { factors: ["bf16"], sums: ["f32"], mma: ["m16n8k8", "m16n8k16"], wmma: WMMA_SHAPES },
  { factors: ["tf32"], sums: ["f32"], mma: ["m16n8k4", "m16n8k8"], wmma: ["m16n16k8"] },
  { factors: ["e4m3", "e5m2"], sums: ["f16", "f32"], mma: ["m16n8k16", "m16n8k32"], wmma: [] },
  { factors: ["f64"], sums: ["f64"], mma: ["m8n8k4", "m16n8k4", "m16n8k8", "m16n8k16"], wmma: ["m8n8k4"] },
  { factors: ["u8", "s8"], sums: ["s32"], mma: ["m8n8k16", "m16n8k16", "m16n8k32"], wmma: WMMA_SHAPES },
  { factors: ["u4", "s4"], sums: ["s32"], mma: ["m8n8k32", "m16n8k32", "m16n8k64"], wmma: ["m8n8k32"] },
  { factors: ["b1"], sums: ["s32"], mma: ["m8n8k128", "m16n8k128", "m16n8k256"], wmma: ["m8n8k128"] },
];

export const SHAPES = [...new Set(FAMILIES.flatMap(({ mma, wmma }) => [...mma, ...wmma]))];

export interface Fragment {
  readonly element: Element;
  readonly rows: number;
  readonly columns: number;
  /** How many elements a lane holds, and in how many 32-bit words. */
  readonly length: number;
  readonly words: number;
  /** For each lane's elements in turn, the index in the row-major matrix. Several matrices lie one after another. */
  readonly cells: Uint16Array;
}

type Place = (lane: number, index: number) => readonly [row: number, column: number];

function laidOut(element: Element, rows: number, columns: number, length: number, place: Place): Fragment {
  const cells = new Uint16Array(WARP_SIZE * length).map((_, at) => {
    const [row, column] = place(Math.floor(at / length), at % length);
    return row * columns + column;
  });
  return { element, rows, columns, length, words: (length * element.bits) / 32, cells };
}

/**
 * Every layout since sm_75. A matrix is cut into tiles of 8 lines, which are taken downwards and then across. Four
 * lanes share a line, with a `run` of elements each: a register of a factor, or two sums. In `b` the lines are columns.
 * `wmma`'s layouts are unspecified, and get the same rule.
 */
export function fragmentOf(unit: Unit, shape: string, role: Role, type: ElementName): Fragment {
  const [m, n, k] = shape.slice(1).split(/[nk]/).map(Number);
  const [rows, columns] = { a: [m, k], b: [k, n], c: [m, n] }[role];
  const element = ELEMENTS[type];
  const run = role === "c" ? 2 : Math.ceil(32 / element.bits);
  const share = (rows * columns) / WARP_SIZE;
  const height = role === "b" ? 4 * run : 8;
  // These always fill eight registers, with copies if need be.
  const length = unit === "wmma" && type === "f16" && role !== "c" ? 16 : share;
  return laidOut(element, rows, columns, length, (lane, index) => {
    const tile = Math.floor((index % share) / run);
    const [top, across] = [(tile * height) % rows, Math.floor((tile * height) / rows)];
    const [line, along] = [lane >> 2, (lane & 3) * run + (index % run)];
    return role === "b" ? [top + along, across * 8 + line] : [top + line, across * 4 * run + along];
  });
}

/** Lanes 16 to 31 hold the second half of the rows of `a` and `c`, and of the columns of `b`. */
const half = (lane: number) => (lane >> 4) * 4;
const byRows: Place = (lane, index) => [half(lane) + (lane & 3), index];

const QUAD_PAIR_PLACES: Readonly<Record<string, Place>> = {
  "a row": byRows,
  "a col": (lane, index) => [half(lane) + index, lane & 3],
  "b row": (lane, index) => [lane & 3, half(lane) + index],
  "b col": (lane, index) => [index, half(lane) + (lane & 3)],
  "c f16": byRows,
  "c f32": (lane, index) => [half(lane) + (lane & 1) + (index & 2), (index & 5) + (lane & 2)],
};

/** sm_70's `mma.m8n8k4` of halves is four products, each in two quads of lanes that lie 16 apart. */
export function quadPairFragment(role: Role, type: ElementName, order?: Order): Fragment {
  const [rows, columns] = [role === "b" ? 4 : 8, role === "a" ? 4 : 8];
  const place = QUAD_PAIR_PLACES[`${role} ${order ?? type}`];
  return laidOut(ELEMENTS[type], rows, columns, (rows * columns) / 8, (lane, index) => {
    const [row, column] = place(lane, index);
    return [((lane >> 2) & 3) * rows + row, column];
  });
}
