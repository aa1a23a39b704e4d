// What goes into generated code.

import { expect, test } from "vitest";
import { generate, js } from "../../run/cpu/generate.js";
import { F16, halfFromBits, halfToBits, Rounding, round } from "../../run/float/formats.js";

test("only whole numbers become text, and every other value stays itself", () => {
  const values = [
    '"; throw 1; "',
    "`; throw 1; `",
    { toString: () => "throw 1" },
    0.1,
    -0,
    Number.NaN,
    2 ** 60,
    -3,
    7n,
  ];
  const make = generate<() => unknown[]>(js`() => [${values.reduce((list, value) => js`${list} ${value},`, js``)}]`);
  expect(make()).toEqual(values);
  expect(`${make}`).toMatch(/^\(\) => \[( (k\d+|\(-[03]\)),)+\]$/);
});

test("a half's bits are those of its rounded value, at and round every tie", () => {
  // A copy of the format takes the general way of rounding.
  const wrong = [];
  for (let bits = 0; bits < 0x7c00; bits++) {
    const [low, high] = [halfFromBits(bits), bits === 0x7bff ? 65536 : halfFromBits(bits + 1)];
    const tie = (low + high) / 2;
    for (const value of [low, tie, tie * (1 - 2 ** -52), tie * (1 + 2 ** -52), -tie, 2 * high])
      if (!Object.is(halfFromBits(halfToBits(value)), round({ ...F16 }, Rounding.Nearest, value))) wrong.push(value);
  }
  expect(wrong).toEqual([]);
});
