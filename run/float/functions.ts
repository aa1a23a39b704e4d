// The maths functions that JavaScript lacks, in doubles, and by other methods than the compiler's library.

import { isNegative } from "./formats.js";

const withSignOf = (x: number, value: number) => (isNegative(x) ? -value : value);

/** `**` may miss a whole power by an ulp. */
export function powerOfTen(x: number): number {
  return Number.isInteger(x) && Math.abs(x) < 400 ? Number(`1e${x}`) : 10 ** x;
}

/** Each subtraction here is exact where its result is used. */
export function sinPi(x: number): number {
  const turn = Math.abs(x) % 2;
  const half = turn % 1;
  const size = Math.sin(Math.PI * Math.min(half, 1 - half));
  return withSignOf(x, turn > 1 ? -size : size);
}

export function cosPi(x: number): number {
  const turn = Math.abs(x) % 2;
  const distance = Math.min(turn, 2 - turn);
  return distance < 0.25 ? Math.cos(Math.PI * distance) : Math.sin(Math.PI * (0.5 - distance));
}

/** Below 1 by its Taylor series, and from there by the continued fraction of erfc. */
export function erf(x: number): number {
  const size = Math.abs(x);
  let rest = 0;
  if (size < 1) {
    for (let n = 24; n > 0; n--) rest = ((-x * x) / n) * (1 / (2 * n + 1) + rest);
    return x * (2 / Math.sqrt(Math.PI)) * (1 + rest);
  }
  for (let n = 400; n > 0; n--) rest = n / 2 / (size + rest);
  return withSignOf(x, 1 - Math.exp(-x * x) / Math.sqrt(Math.PI) / (size + rest));
}
