// Counting and moving the bits of a word, for scalar and vector instructions alike.

export function countOnes(word: number): number {
  let count = 0;
  for (let rest = word | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** -1 if no bit is set, as in the other searches. */
export const lowestOne = (word: number) => 31 - Math.clz32(word & -word);

export const leadingZeros = (word: number) => ((word | 0) === 0 ? -1 : Math.clz32(word));

export function reverse(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

/** For widths from 1 to 32. */
export function field(word: number, at: number, width: number, signed = false): number {
  const top = word << (32 - at - width);
  return signed ? top >> (32 - width) : top >>> (32 - width);
}

export const limit = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

export const lesser = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const greater = (a: bigint, b: bigint): bigint => (a > b ? a : b);
