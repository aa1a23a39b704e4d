// Bytes as data directives.

import { viewOf } from "../object/elf.js";

export const wordText = (word: number) => `0x${word.toString(16).padStart(8, "0")}`;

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
      const texts = Array.from({ length: words }, (_, index) => wordText(view.getUint32(at + 4 * index, true)));
      yield `\t.long ${texts.join(", ")}`;
      at += 4 * words;
    } else {
      yield `\t.byte ${bytes.subarray(at).join(", ")}`;
      at = bytes.length;
    }
  }
}
