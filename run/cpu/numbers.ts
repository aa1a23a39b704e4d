// Arithmetic that generated code needs, on values that lie as bits in an Int32Array. A float result may yet need rounding.

import { memoized, once } from "../../ir/support/memo.js";
import { fma } from "../float/arithmetic.js";
import { BF16, bfloatToBits, F16, F32, F64, type Format, halfToBits, halfValues, Rounding } from "../float/formats.js";
import { generate, js, type Source } from "./generate.js";

/** The value of the bits in `low`, and for a double in `high` too. */
export function floatOf(format: Format, low: Source, high: Source): Source {
  if (format === F64) return js`(W[0] = ${low}, W[1] = ${high}, D[0])`;
  if (format === F16) return js`${halfValues()}[${low} & 65535]`;
  return format === BF16 ? js`(W[0] = ${low} << 16, F[0])` : js`(W[0] = ${low}, F[0])`;
}

/** Of `x`, `y` and `z`. It has `fma`'s own shortcut in line, since a call boxes each double. */
export const fusedOf = memoized((format: Format) => {
  const call = js`${fma}(${format}, ${Rounding.Nearest}, x, y, z)`;
  if (format === F64) return call;
  return js`(D[0] = v = x * y + z, W[0] & 0xfffffff || v - z === x * y && v - x * y === z ? v : ${call})`;
});

/**
 * An expression of `x`, `y` and `z`, as a function from the bits of floats below f64 to those of its result. V8 compiles
 * that once, where a long block that held the expression again and again would take it seconds.
 */
export const onBits = (format: Format, result: Source, nan: number): ((...words: number[]) => number) =>
  once(made(result), `${format.precision} ${nan}`, () => {
    const [x, y, z] = [js`a`, js`b`, js`c`].map((word) => floatOf(format, word, js`0`));
    const bits = format === F32 ? js`(F[0] = v, W[0])` : js`${format === BF16 ? bfloatToBits : halfToBits}(v)`;
    return generate(
      js`(a, b, c) => { let x = ${x}, y = ${y}, z = ${z}, v; v = ${result}; return v === v ? ${bits} : ${nan}; }`,
    );
  });

const made = memoized((_: Source) => new Map<string, (...words: number[]) => number>(), new WeakMap());

/** Bits 32 to 63 of the product of `x` and `y`, which are signed or unsigned words. The doubles' error is far below 2^31. */
export const HIGH_WORD = js`Math.floor((x * y - (Math.imul(x, y) >>> 0)) / 4294967296 + 0.5)`;
