// Counting and reversing the bits of a 32-bit word, which both simulators do.

export function countOnes(word: number): number {
  let count = 0;
  for (let rest = word | 0; rest !== 0; rest &= rest - 1) count++;
  return count;
}

export function reverse(word: number): number {
  let reversed = 0;
  for (let bit = 0; bit < 32; bit++) reversed = (reversed << 1) | ((word >>> bit) & 1);
  return reversed;
}

// Through these a bigint and its words become each other several times as fast as by BigInt() and Number().
const words = new Int32Array(2);
const [signed, unsigned] = [new BigInt64Array(words.buffer), new BigUint64Array(words.buffer)];

export function joined(low: number, high: number, isSigned: boolean): bigint {
  words[0] = low;
  words[1] = high;
  return isSigned ? signed[0] : unsigned[0];
}

/** The low two words, until the next call. */
export function wordsOf(value: bigint): Int32Array {
  signed[0] = value;
  return words;
}
