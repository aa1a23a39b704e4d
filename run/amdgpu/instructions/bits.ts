// Finding and moving the bits of a word, for scalar and vector instructions alike.

/** -1 if no bit is set, as in the other searches. */
export const lowestOne = (word: number) => 31 - Math.clz32(word & -word);

export const leadingZeros = (word: number) => ((word | 0) === 0 ? -1 : Math.clz32(word));

/** For widths from 1 to 32. */
export function field(word: number, at: number, width: number, signed = false): number {
  const top = word << (32 - at - width);
  return signed ? top >> (32 - width) : top >>> (32 - width);
}

export const limit = (value: number, least: number, most: number) => Math.min(Math.max(value, least), most);

export const lesser = (a: bigint, b: bigint): bigint => (a < b ? a : b);
export const greater = (a: bigint, b: bigint): bigint => (a > b ? a : b);
