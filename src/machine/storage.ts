// The typed arrays that hold a function's machine IR. One function hands them on to the next, so few are ever made.

/** Words beyond which an array is not kept, so that one huge function doesn't hold its memory for good. */
const MOST_KEPT = 1 << 18;

export function enlarged(words: Int32Array, length: number): Int32Array {
  const larger = new Int32Array(Math.max(length, 2 * words.length, 1024));
  larger.set(words);
  return larger;
}

const spares: Int32Array[] = [];

/** Of any length, and holding anything. A new one is short, so that V8 has seen arrays grow before it optimises their readers. */
export const borrowWords = (): Int32Array => spares.pop() ?? new Int32Array(16);

/** Give several back in the opposite order to their borrowing, and each will serve the same purpose again. */
export function returnWords(words: Int32Array): void {
  if (words.length <= MOST_KEPT) spares.push(words);
}

/** A list of integers that grows at its end. */
export class IntList {
  /** Longer than the list, and replaced as that grows. */
  items = borrowWords();
  length = 0;

  /** Gives its index. */
  push(item: number): number {
    if (this.length === this.items.length) this.items = enlarged(this.items, 0);
    this.items[this.length] = item;
    return this.length++;
  }

  release(): void {
    returnWords(this.items);
  }
}
