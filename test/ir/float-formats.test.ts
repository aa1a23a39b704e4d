import { expect, test } from "vitest";
import { constant, floatConstant, floatValue, unsignedValue } from "../../ir/core/constants.js";
import { nearest } from "../../ir/core/float-formats.js";
import { FLOATS } from "../../ir/core/types.js";

const named = (keyword: string) => FLOATS.find((type) => type.keyword === keyword);

test.each([
  ["half", 0x3c00, 0x7c00, 65504],
  ["bfloat", 0x3f80, 0x7f80, 255 * 2 ** 120],
])("%s's constants follow its format, and not its width", (keyword, one, infinity, largest) => {
  const type = named(keyword);
  const valueAt = (bits: number) => floatValue(constant(type, bits));
  expect([one, one | 0x8000, infinity - 1, infinity, infinity + 1].map(valueAt)).toEqual([
    1,
    -1,
    largest,
    Infinity,
    NaN,
  ]);
  expect(type.format.infinity).toBe(BigInt(infinity));

  // Each value, and each tie between neighbours, against rounding in integers.
  const wrong = [];
  for (let bits = 0; bits < infinity - 1; bits++) {
    for (const value of [valueAt(bits), (valueAt(bits) + valueAt(bits + 1)) / 2]) {
      const exact = nearest(type.format, true, BigInt(value * 2 ** 200), 1n << 200n);
      if (unsignedValue(floatConstant(type, -value)) !== exact) wrong.push(value);
    }
  }
  expect(wrong).toEqual([]);
});
