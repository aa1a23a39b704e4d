// The floats that the records `Real` and `Polynomial` stand for. They are worked out when a table is made.

import { memoized } from "../../ir/support/memo.js";
import { defField, failAt, intField, stringField, stringsField } from "../rules/fields.js";
import type { Def } from "../tablegen/records.js";
import { CONSTANT_NAMES, POINT as FAR, realNamed } from "./reals.js";

/** Bits after the point. */
const POINT = 256n;
const ONE = 1n << POINT;
const MAX_TERMS = 2000;
const MAX_COEFFICIENTS = 64;

const times = (a: bigint, b: bigint) => (a * b) / ONE;
const toNumber = (value: bigint) => Number(value) / Number(ONE);

function realIn(def: Def, text: string): bigint {
  const advice = `write a decimal, one of ${CONSTANT_NAMES.join(", ")}, or a quotient of those`;
  return (realNamed(text) ?? failAt(def, `"${text}" is no real number; ${advice}`)) >> (FAR - POINT);
}

/** In f32 and in f64. Each part is the float nearest to what those before it left. */
export function partsOf(def: Def): number[] {
  return [Math.fround, Number].map((round) => {
    let rest = realIn(def, stringField(def, "Value"));
    for (let part = Math.min(intField(def, "Part"), 8); part > 0; part--)
      rest -= BigInt(Math.round(round(toNumber(rest)) * Number(ONE)));
    return round(toNumber(rest));
  });
}

/** The sum of a power series, from its first coefficients and the ratio of each later one to the one so many before. */
function sumOf(def: Def, first: readonly bigint[], ratio: (n: number) => bigint, x: bigint): bigint {
  let power = ONE;
  const terms = first.map((coefficient) => {
    const term = times(coefficient, power);
    power = times(power, x);
    return term;
  });
  for (let n = 0; terms.slice(n).some((term) => term !== 0n); n++) {
    if (n === MAX_TERMS) failAt(def, "the series doesn't converge on this interval");
    terms.push(times(times(terms[n], power), ratio(n)));
  }
  return terms.reduce((sum, term) => sum + term, 0n);
}

function functionOf(series: Def): (x: bigint) => bigint {
  const first = stringsField(series, "First").map((text) => realIn(series, text));
  const factor = realIn(series, stringField(series, "Factor"));
  const [above, below] = ["Above", "Below"].map((field) => {
    const factors = stringsField(series, field).map((text) => {
      const [, slope, offset] = /^(\d*)n \+ ([1-9]\d*)$/.exec(text) ?? failAt(series, `write "${text}" as "2n + 3"`);
      return [BigInt(slope || 1), BigInt(offset)];
    });
    return (n: number) => factors.reduce((product, [slope, offset]) => product * (slope * BigInt(n) + offset), 1n);
  });
  return (x) => sumOf(series, first, (n) => (factor * above(n)) / below(n), x);
}

/**
 * In f32 and in f64, lowest first. It is the polynomial that meets the function at the interval's Chebyshev nodes, which
 * comes close to the best of its degree.
 */
export const coefficientsOf = memoized((def: Def): number[][] => {
  const f = functionOf(defField(def, "Function"));
  const [low, high, centre] = ["Low", "High", "Centre"].map((field) => realIn(def, stringField(def, field)));
  if (low >= high) failAt(def, "a Polynomial's interval must not be empty");
  const cosine = (x: bigint) => sumOf(def, [ONE], (n) => -ONE / BigInt((2 * n + 1) * (2 * n + 2)), times(x, x));
  return ["Single", "Double"].map((field) => {
    const count = intField(def, field);
    if (count < 1 || count > MAX_COEFFICIENTS) failAt(def, `a Polynomial has 1 to ${MAX_COEFFICIENTS} coefficients`);
    const nodes = Array.from({ length: count }, (_, i) => {
      const angle = (realIn(def, "pi") * BigInt(2 * i + 1)) / BigInt(2 * count);
      return (low + high + times(high - low, cosine(angle))) / 2n;
    });
    // Newton's divided differences, which are then multiplied out.
    const differences = nodes.map(f);
    for (let order = 1; order < count; order++) {
      for (let i = count - 1; i >= order; i--)
        differences[i] = ((differences[i] - differences[i - 1]) * ONE) / (nodes[i] - nodes[i - order]);
    }
    let multiplied: bigint[] = [];
    for (let i = count - 1; i >= 0; i--) {
      const inner = multiplied;
      multiplied = [differences[i], ...inner].map((own, n) => own - times(inner[n] ?? 0n, nodes[i] - centre));
    }
    return multiplied.map(toNumber);
  });
}, new WeakMap());
