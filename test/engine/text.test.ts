// Printing as bytes: the writer gives what joining strings would, and templates stay few.

import { inspect } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Sources } from "../../ir/support/sources.js";
import { infoOf } from "../../src/machine/info.js";
import { MachineFunction } from "../../src/machine/machine.js";
import { Templates } from "../../src/machine/print.js";
import { madeByHand } from "../../src/machine/pseudos.js";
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

test("templates outlive a compile, so they keep nothing of an instruction that was made for one place", () => {
  const templates = new Templates();
  const out = new TextWriter();
  const fn = new MachineFunction({ blocks: [], nodeCount: 0 }, [], new Sources());
  const printer = { out, operand: (operand) => out.add(fn.text(operand)), method: () => {} };
  const lasting = { ...madeByHand("NOT", [], ["a"]), syntax: ["not ", 0, ";"] };
  templates.print(fn, fn.make(lasting, [fn.operandFor("x")]), printer);
  const before = inspect(templates, { depth: null });
  templates.print(fn, fn.make(infoOf({ ...lasting, isOneOff: true }), [fn.operandFor("y")]), printer);
  templates.print(fn, fn.make(lasting, [fn.operandFor("z")]), printer);
  expect(out.since(0)).toBe("not x;not y;not z;");
  expect(inspect(templates, { depth: null })).toBe(before);
});
