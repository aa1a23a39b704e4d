// `mma` and `wmma.mma`. The ISA leaves the order and rounding of a float sum open below f64: here it is made in doubles
// and rounded once, so the last bits may differ from a GPU's.

import { fma } from "../float/arithmetic.js";
import { F64, type Rounding } from "../float/formats.js";
import {
  type ElementName,
  FAMILIES,
  type Fragment,
  fragmentOf,
  type Order,
  quadPairFragment,
  type Unit,
} from "./fragments.js";
import { gather, type Lane, type WarpInstruction } from "./warp.js";

export interface ProductForm {
  readonly unit: Unit;
  readonly shape: string;
  /** Of `a` and `b`. */
  readonly orders: readonly Order[];
  /** Of `d`, `a`, `b` and `c`. */
  readonly types: readonly ElementName[];
  /** For f64. */
  readonly rounding: Rounding;
  /** For integers. */
  readonly satfinite: boolean;
  /** For bits: they are compared by xor, and not multiplied. */
  readonly xor: boolean;
}

export interface Product extends WarpInstruction {
  /** Of `d`, `a`, `b` and `c`. A lane's words are the last three in turn. */
  readonly fragments: readonly Fragment[];
}

function fragmentsOf({ unit, shape, orders, types: [d, a, b, c] }: ProductForm): Fragment[] | undefined {
  const family = FAMILIES.find(({ factors }) => factors.includes(a) && factors.includes(b));
  if (!family?.[unit].includes(shape) || !family.sums.includes(c) || !family.sums.includes(d)) return undefined;
  const roles = [
    ["c", d, undefined],
    ["a", a, orders[0]],
    ["b", b, orders[1]],
    ["c", c, undefined],
  ] as const;
  if (shape === "m8n8k4" && a === "f16") return roles.map(([role, type, order]) => quadPairFragment(role, type, order));
  if (unit === "mma" && orders.join() !== "row,col") return undefined;
  return roles.map(([role, type]) => fragmentOf(unit, shape, role, type));
}

function matrixOf({ element, words, cells }: Fragment, lanes: readonly Lane[], first: number): Float64Array {
  const view = gather(lanes, first, words);
  const matrix = new Float64Array(cells.length);
  for (let at = 0; at < cells.length; at++) matrix[cells[at]] = element.read(view, at);
  return matrix;
}

function stepOf({ types, rounding, xor }: ProductForm): (a: number, b: number, sum: number) => number {
  if (types[0] === "f64") return (a, b, sum) => fma(F64, rounding, a, b, sum);
  return xor ? (a, b, sum) => sum + (a ^ b) : (a, b, sum) => sum + a * b;
}

/** Undefined if the ISA has no such form. */
export function productOf(form: ProductForm): Product | undefined {
  const fragments = fragmentsOf(form);
  if (!fragments) return undefined;
  const [d, a, b, c] = fragments;
  const [m, n, k] = [a.rows, b.columns, a.columns];
  const step = stepOf(form);
  return {
    name: form.unit === "mma" ? "mma" : "wmma.mma",
    resultWords: d.words,
    fragments,
    run(lanes, results) {
      const left = matrixOf(a, lanes, 0);
      const right = matrixOf(b, lanes, a.words);
      const addends = matrixOf(c, lanes, a.words + b.words);
      d.cells.forEach((cell, at) => {
        const row = Math.floor(cell / n);
        const column = Math.floor(row / m) * k * n + (cell % n);
        let sum = addends[cell];
        for (let i = 0; i < k; i++) sum = step(left[row * k + i], right[column + i * n], sum);
        d.element.write(results, at, form.satfinite ? Math.min(Math.max(sum, -(2 ** 31)), 2 ** 31 - 1) : sum);
      });
    },
  };
}
