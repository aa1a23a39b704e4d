// Reads the lines that hold a table's data, of which there may be millions, without making tokens of them.

import type { Section } from "../object/program.js";

const PLAIN_WORDS = /^\s*\.long 0x[\da-f]{8}(?:, 0x[\da-f]{8}){0,15}$/;
const DIGITS = 8;
const STRIDE = ", 0x".length + DIGITS;

/** Returns false, having done nothing, for any other line. */
export function appendPlainWords(section: Section | undefined, line: string): boolean {
  if (!section || section.kind === "bss" || !PLAIN_WORDS.test(line)) return false;
  const words: number[] = [];
  for (let start = line.indexOf("x") + 1; start < line.length; start += STRIDE) {
    let word = 0;
    for (let at = start; at < start + DIGITS; at++) {
      const code = line.charCodeAt(at);
      word = (word << 4) | ((code & 15) + 9 * (code >> 6));
    }
    words.push(word);
  }
  section.appendWords(words);
  return true;
}
