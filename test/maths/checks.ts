// What must hold of the maths library however it is run.

import { argumentsFor } from "./arguments.js";
import { evaluate, type Runner } from "./evaluate.js";
import { REFERENCES, ulps } from "./reference.js";

/** The bounds in docs/maths.md. */
export const BOUNDS = {
  exp: 1.5,
  exp2: 1.5,
  log: 1.5,
  log2: 2,
  sin: 2,
  cos: 2,
  tanh: 3,
  pow: 2,
  exp10: 1,
  expm1: 2.5,
  log10: 1,
  log1p: 2,
  tan: 4,
  sinpi: 2,
  cospi: 2,
  asin: 2.5,
  acos: 2,
  atan: 2.5,
  atan2: 2.5,
  sinh: 2,
  cosh: 2,
  erf: 2,
};

const SMALLEST_NORMAL = 2 ** -126;

/** With `flushes`, a denormal argument or result may be taken for zero. */
export async function worstError(run: Runner, name: string, bits: number, count: number, flushes = false) {
  const rows = argumentsFor(name, bits, count);
  const results = await evaluate(run, name, bits, rows);
  let worst = { error: 0, at: rows[0] };
  for (const [i, row] of rows.entries()) {
    const truth = REFERENCES[name](row[0], row[1]);
    const isFlushed = results[i] === 0 && ulps(0, truth, bits) < 2 ** 23 + 2;
    if (flushes && (isFlushed || row.some((x) => Math.abs(x) < SMALLEST_NORMAL))) continue;
    const error = ulps(results[i], truth, bits);
    if (error > worst.error) worst = { error, at: row };
  }
  return worst;
}

/** Arguments, and the exact result that C's Annex F or plain arithmetic gives them. */
export function exactCases(name: string, bits: number): { args: number[]; result: number }[] {
  const round = bits === 32 ? Math.fround : Number;
  const [least, most] = bits === 32 ? [-149, 127] : [-1074, 1023];
  const tiny = 2 ** least;
  const huge = (2 - 2 ** (bits === 32 ? -23 : -52)) * 2 ** most;
  const exponents = Array.from({ length: most - least + 1 }, (_, i) => least + i);
  const edges = [0, -0, Infinity, -Infinity, Number.NaN];
  const unary = (fn: (x: number) => number, ...more: number[]) =>
    [...edges, ...more].map((x) => ({ args: [x], result: round(fn(x)) }));
  const tens = Array.from({ length: bits === 32 ? 11 : 23 }, (_, n) => [n, Number(`1e${n}`)]);
  const listed = (...rows: number[][]) => rows.map(([x, result]) => ({ args: [x], result }));
  const undefinedAtEnds = listed([Infinity, Number.NaN], [-Infinity, Number.NaN], [Number.NaN, Number.NaN]);
  const cases = {
    exp10: () => [...unary((x) => 10 ** x, tiny, huge, -huge, 309, -325), ...listed(...tens)],
    expm1: () => unary(Math.expm1, tiny, -tiny, huge, -huge, 710, -40),
    log10: () => [...unary(Math.log10, -1, -tiny), ...listed(...tens.map((row) => row.toReversed()))],
    log1p: () => unary(Math.log1p, -1, -2, tiny, -tiny, -huge),
    tan: () => unary(Math.tan, tiny, -tiny),
    sinpi: () => [
      ...undefinedAtEnds,
      ...listed([0, 0], [-0, -0], [1, 0], [-3, -0], [0.5, 1], [1.5, -1], [huge, 0], [-huge, -0]),
    ],
    cospi: () => [...undefinedAtEnds, ...listed([-0, 1], [1, -1], [0.5, 0], [-1.5, 0], [huge, 1], [2 ** 23 + 1, -1])],
    asin: () => unary(Math.asin, 1, -1, 2, tiny, -tiny),
    acos: () => unary(Math.acos, 1, -1, -2, tiny),
    atan: () => unary(Math.atan, 1, -1, tiny, -tiny, huge),
    atan2() {
      const places = [...edges, 1, -1, huge, -huge, tiny, -tiny];
      const pairs = places.flatMap((y) => places.map((x) => [y, x]));
      return pairs.map(([y, x]) => ({ args: [y, x], result: round(Math.atan2(y, x)) }));
    },
    sinh: () => unary(Math.sinh, tiny, -tiny, huge, -huge, 711),
    cosh: () => unary(Math.cosh, tiny, huge, -huge, -711),
    erf: () => unary(Math.sign, 6, -6, huge),
    exp: () => unary(Math.exp, tiny, -tiny, huge, -huge, 710, -746),
    exp2: () => unary((x) => 2 ** x, tiny, -tiny, huge, -huge, most + 1, least - 1, ...exponents),
    log: () => unary(Math.log, 1, -1, -tiny, -huge),
    log2: () => [...unary(Math.log2, -1, -tiny), ...exponents.map((n) => ({ args: [2 ** n], result: n }))],
    sin: () => unary(Math.sin, tiny, -tiny),
    cos: () => unary(Math.cos, tiny, -tiny),
    tanh: () => unary(Math.tanh, tiny, -tiny, 20, -20, huge, -huge),
    pow() {
      const bases = [...edges, 1, -1, 4, -4, 0.25, -0.25];
      const powers = [...edges, 1, -1, 2, -2, 3, -3, 0.5, -0.5, 1.5, tiny, -tiny, huge, -huge, 2 ** 23 + 1, 2 ** 24];
      const pairs = bases.flatMap((x) => powers.map((y) => [x, y]));
      const table = pairs.map(([x, y]) => ({ args: [x, y], result: isOne(x, y) ? 1 : round(x ** y) }));
      for (const x of [3, 5, -7, 10]) {
        for (let y = 1n; y <= 8n; y++) table.push({ args: [x, Number(y)], result: Number(BigInt(x) ** y) });
      }
      return [...table, ...[tiny, -tiny, huge, -huge].map((x) => ({ args: [x, 1], result: x }))];
    },
  };
  return cases[name]();
}

/** Where C differs from JavaScript. */
function isOne(x: number, y: number): boolean {
  return x === 1 || (x === -1 && Math.abs(y) === Infinity);
}

export async function wrongCases(run: Runner, name: string, bits: number) {
  const cases = exactCases(name, bits);
  const results = await evaluate(
    run,
    name,
    bits,
    cases.map(({ args }) => args),
  );
  return cases.map((each, i) => ({ ...each, got: results[i] })).filter(({ got, result }) => !Object.is(got, result));
}
