// The byte writer gives what joining strings would.

import fc from "fast-check";
import { expect, test } from "vitest";
import { phraseOf, phraseSize, TextWriter } from "../../src/machine/text.js";

const numbers = fc.oneof(fc.integer({ min: -2, max: 1002 }), fc.constantFrom(9, 10, 99, 100, 999, 1000), fc.integer());
const texts = fc.string({ unit: fc.constantFrom("a", "%", "\n", "\t", "é", "€", "😀"), maxLength: 12 });

test("numbers, hexadecimals, texts and phrases, past the end of the first buffer", () => {
  const property = fc.property(fc.array(fc.tuple(numbers, texts), { minLength: 300, maxLength: 300 }), (pairs) => {
    const out = new TextWriter();
    let expected = "";
    for (const [number, text] of pairs) {
      const phrase = phraseOf(text);
      expect(phraseSize(phrase[0])).toBe(phrase.length);
      out.addPhrase([-1, ...phrase, -1], 1);
      out.addNumber(number);
      out.addHex(number);
      out.add(text);
      const indented = text.replace(/\n\t?/g, "\n\t");
      expected += `${indented}${number}${(number >>> 0).toString(16).toUpperCase().padStart(8, "0")}${indented}`;
    }
    expect(out.since(0)).toBe(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 10 });
});
