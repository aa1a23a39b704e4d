// What stops the reading of bitcode, and the limit that keeps a small file from standing for a huge text.

import { fail } from "../support/diagnostics.js";
import { MAX_TEXT_LENGTH } from "../support/limits.js";

/** It becomes a DagselError where the file and the global are known. */
class Unreadable extends Error {}

export function unreadable(message: string): never {
  throw new Unreadable(message);
}

export function damaged(cause: string): never {
  unreadable(`this bitcode is damaged: ${cause}`);
}

export function unknown(what: string, code: number): never {
  unreadable(`this bitcode is damaged, or from an LLVM outside 3.8 to 23: no ${what} has the code ${code}`);
}

export function wordOf(words: readonly string[], code: number, what: string): string {
  return words[code] || unknown(what, code);
}

export function itemOf<T>(items: readonly (T | undefined)[], id: number, what: string): T {
  return items[id] ?? damaged(`there is no ${what} number ${id}`);
}

export const OUTSIDE_GLOBALS = "the module";

export function located<T>(file: string, within: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    fail(error.message, { file, line: 1, column: 1, within });
  }
}

/** Records share their types, constants and names, and text repeats them. Real modules grow less than tenfold. */
export class Budget {
  private readonly limit: number;
  private spent = 0;

  constructor(byteCount: number) {
    this.limit = Math.min(2 ** 24 + 256 * byteCount, MAX_TEXT_LENGTH);
  }

  keep(text: string): string {
    this.spent += text.length + 1;
    this.check(0);
    return text;
  }

  join<T>(items: readonly T[], write: (item: T, index: number) => string, separator = ", "): string {
    const parts: string[] = [];
    for (let i = 0, length = 0; i < items.length; i++) {
      parts.push(write(items[i], i));
      length += parts[i].length + separator.length;
      this.check(length);
    }
    return parts.join(separator);
  }

  private check(more: number): void {
    if (this.spent + more <= this.limit) return;
    unreadable(`this bitcode is damaged or too large: it stands for more than ${this.limit >> 20} MiB of text`);
  }
}
