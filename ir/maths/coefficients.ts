// Every number in the maths library, derived when it is first needed. Only integers and the four exactly rounded
// operations take part, so each engine gets the same bits.

import { f32, type Type } from "../core/types.js";

/** Real numbers are bigints with this many bits after the point: enough to reduce the largest double by π/2. */
export const POINT = 1400n;
export const ONE = 1n << POINT;

/** atan(1/n), or with `sign` 1 atanh(1/n), by its series. */
function inverseTangent(n: bigint, sign: bigint): bigint {
  let sum = 0n;
  for (let power = ONE / n, k = 1n; power !== 0n; power /= sign * n * n, k += 2n) sum += power / k;
  return sum;
}

let knownHalfPi: bigint | undefined;
let knownLn2: bigint | undefined;

/** Machin's formula. */
export function halfPi(): bigint {
  knownHalfPi ??= 8n * inverseTangent(5n, -1n) - 2n * inverseTangent(239n, -1n);
  return knownHalfPi;
}

export function ln2(): bigint {
  knownLn2 ??= 2n * inverseTangent(3n, 1n);
  return knownLn2;
}

/** Floats of that type, f32 or f64, whose sum is the value, each taking what those before it left. */
export function splitReal(value: bigint, type: Type, count: number): number[] {
  const kept = 256;
  const scale = Number(1n << BigInt(kept));
  let rest = value >> (POINT - BigInt(kept));
  return Array.from({ length: count }, () => {
    const part = type === f32 ? Math.fround(Number(rest) / scale) : Number(rest) / scale;
    rest -= BigInt(part * scale);
    return part;
  });
}

export function inverseFactorial(n: number): number {
  let product = 1;
  for (let i = 2; i <= n; i++) product *= i;
  return 1 / product;
}

const SERIES_LENGTH = 56;

/**
 * The `count` coefficients, lowest first, of a nearly minimax polynomial for a power series on [low, high]. This is
 * Chebyshev economization: from the top down, each term is traded for the rest of the interval's monic Chebyshev
 * polynomial of its degree, which is the trade that changes the sum least.
 */
export function economize(term: (n: number) => number, low: number, high: number, count: number): number[] {
  const middle = (low + high) / 2;
  const radius = (high - low) / 2;
  const monic = [[1], [-middle, 1]];
  for (let n = 2; n < SERIES_LENGTH; n++) {
    const [older, last] = monic.slice(-2);
    const weight = (radius * radius) / (n === 2 ? 2 : 4);
    monic.push([...last, 0].map((own, i) => (last[i - 1] ?? 0) - middle * own - weight * (older[i] ?? 0)));
  }
  // Summing the small changes apart from the series spares its leading terms a rounding each time.
  const changes = new Array<number>(SERIES_LENGTH).fill(0);
  for (let n = SERIES_LENGTH - 1; n >= count; n--) {
    const top = term(n) + changes[n];
    for (let i = 0; i < n; i++) changes[i] -= top * monic[n][i];
  }
  return changes.slice(0, count).map((change, n) => term(n) + change);
}
