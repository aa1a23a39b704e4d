// Bytes as data directives.

import { viewOf } from "../object/elf.js";

const HEX = Array.from({ length: 256 }, (_, byte) => byte.toString(16).padStart(2, "0"));

export const wordText = (word: number) =>
  `0x${HEX[word >>> 24]}${HEX[(word >>> 16) & 255]}${HEX[(word >>> 8) & 255]}${HEX[word & 255]}`;

const LINE_BYTES = 16;

export function* dataLines(bytes: Uint8Array): Generator<string> {
  const view = viewOf(bytes);
  for (let at = 0; at < bytes.length; ) {
    let zeros = 0;
    while (bytes[at + zeros] === 0) zeros++;
    const words = Math.min(LINE_BYTES, bytes.length - at) >> 2;
    if (zeros >= LINE_BYTES || at + zeros === bytes.length) {
      const count = at + zeros === bytes.length ? zeros : zeros - (zeros % 4);
      yield `\t.zero ${count}`;
      at += count;
    } else if (words > 0) {
      let line = `\t.long ${wordText(view.getInt32(at, true))}`;
      for (let index = 1; index < words; index++) line += `, ${wordText(view.getInt32(at + 4 * index, true))}`;
      yield line;
      at += 4 * words;
    } else {
      yield `\t.byte ${bytes.subarray(at).join(", ")}`;
      at = bytes.length;
    }
  }
}
