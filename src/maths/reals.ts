// Real numbers in fixed point, and the constants that the maths library is derived from. Only integers take part, so
// each engine gets the same bits.

import { memoized } from "../../ir/support/memo.js";

/** Bits after the point: enough to reduce the largest double by π/2. */
export const POINT = 1400n;
export const ONE = 1n << POINT;

/** atan(1/n), or with `sign` 1 atanh(1/n), by its series. */
function inverseTangent(n: bigint, sign: bigint): bigint {
  let sum = 0n;
  for (let power = ONE / n, k = 1n; power !== 0n; power /= sign * n * n, k += 2n) sum += power / k;
  return sum;
}

/** Of a number near 1, by Newton's method. */
function squareRoot(value: bigint): bigint {
  let root = ONE;
  for (let step = 0; step < 13; step++) root = (root + (value << POINT) / root) / 2n;
  return root;
}

const CONSTANTS: Readonly<Record<string, () => bigint>> = {
  // Machin's formula.
  pi: () => 16n * inverseTangent(5n, -1n) - 4n * inverseTangent(239n, -1n),
  ln2: () => 2n * inverseTangent(3n, 1n),
  ln10: () => 6n * inverseTangent(3n, 1n) + 2n * inverseTangent(9n, 1n),
  sqrt2: () => squareRoot(2n * ONE),
  sqrtpi: () => squareRoot(realNamed("pi") as bigint),
};

export const CONSTANT_NAMES = Object.keys(CONSTANTS);

/** A decimal or a constant, or a quotient of those, with an optional minus. Undefined for any other text. */
export const realNamed: (text: string) => bigint | undefined = memoized((text: string) => {
  if (Object.hasOwn(CONSTANTS, text)) return CONSTANTS[text]();
  const [, whole, fraction = ""] = /^(\d{1,40})(?:\.(\d{1,40}))?$/.exec(text) ?? [];
  if (whole) return (BigInt(whole + fraction) << POINT) / 10n ** BigInt(fraction.length);
  const [, minus, above, below] = /^(-?)([\w.]+)(?:\/([\w.]+))?$/.exec(text) ?? [];
  if (!minus && !below) return undefined;
  const [numerator, denominator] = [above, below ?? "1"].map((part) => realNamed(part));
  return numerator === undefined || !denominator
    ? undefined
    : ((minus ? -numerator : numerator) << POINT) / denominator;
});
