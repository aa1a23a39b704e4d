// What NVIDIA's integer intrinsics mean.

import type { Site } from "./site.js";

const { asIntN, asUintN } = BigInt;

type Reading = typeof asIntN;
type Meaning = (site: Site) => (...operands: bigint[]) => bigint;

export const readingOf = (letter: string): Reading => (letter.startsWith("u") ? asUintN : asIntN);
const byteOf = (bits: bigint, index: bigint) => (bits >> (index * 8n)) & 255n;
const BYTES = [0n, 1n, 2n, 3n];
const bytesFrom = (byte: (index: bigint) => bigint) => BYTES.reduce((word, i) => word | (byte(i) << (i * 8n)), 0n);

function permute(low: bigint, high: bigint, selectors: bigint): bigint {
  return bytesFrom((index) => {
    const selector = selectors >> (index * 4n);
    const byte = byteOf((high << 32n) | low, selector & 7n);
    return selector & 8n ? (byte >> 7n) * 255n : byte;
  });
}

/** Which of the eight bytes goes to `index`, for a selector from 0 to 3. */
const PERMUTE_MODES: Record<string, (selector: number, index: number) => number> = {
  f4e: (selector, index) => selector + index,
  b4e: (selector, index) => (selector - index) & 7,
  rc8: (selector) => selector,
  rc16: (selector, index) => (selector & 1) * 2 + (index & 1),
  ecl: Math.max,
  ecr: Math.min,
};

/** The place of the `offset`th one from `base` on, upwards or downwards; 0 asks about `base` alone. */
function findNthOne(mask: bigint, base: bigint, offset: bigint): bigint {
  const count = Number(asIntN(32, offset));
  const ones = Array.from({ length: 32 }, (_, place) => BigInt(place)).filter((place) => (mask >> place) & 1n);
  if (base > 31n) return asUintN(32, -1n);
  const found =
    count === 0
      ? ones.find((place) => place === base)
      : ones.filter((place) => (count > 0 ? place >= base : place <= base)).at(count > 0 ? count - 1 : count);
  return asUintN(32, found ?? -1n);
}

const clamp = (count: bigint) => (count > 32n ? 32n : count);

/** By the name without `llvm.nvvm.`. */
export const INTEGER_MEANINGS = new Map<string, Meaning>([
  ["prmt", () => permute],
  ["fns", () => findNthOne],
  ["fshl.clamp", () => (high, low, count) => asUintN(32, ((high << 32n) | low) >> (32n - clamp(count)))],
  ["fshr.clamp", () => (high, low, count) => asUintN(32, ((high << 32n) | low) >> clamp(count))],
]);

for (const [mode, source] of Object.entries(PERMUTE_MODES))
  INTEGER_MEANINGS.set(`prmt.${mode}`, () => (...operands) => {
    const [low, high, selector] = operands.length === 3 ? operands : [operands[0], 0n, operands[1]];
    return bytesFrom((index) => byteOf((high << 32n) | low, BigInt(source(Number(selector & 3n), Number(index)))));
  });

for (const [mode, limit] of Object.entries({ clamp, wrap: (count: bigint) => count & 31n })) {
  INTEGER_MEANINGS.set(
    `bmsk.${mode}`,
    () => (start, width) => asUintN(32, ((1n << limit(width)) - 1n) << limit(start)),
  );
  INTEGER_MEANINGS.set(`sext.${mode}`, () => (a, width) => asUintN(32, asIntN(Number(limit(width)), a)));
  INTEGER_MEANINGS.set(`zext.${mode}`, () => (a, width) => asUintN(Number(limit(width)), a));
}

for (const name of ["i", "ui"]) {
  const read = readingOf(name);
  INTEGER_MEANINGS.set(`mul24.${name}`, () => (a, b) => asUintN(32, read(24, a) * read(24, b)));
}

for (const name of ["s", "us", "i", "ui", "ll", "ull"]) {
  const read = readingOf(name);
  INTEGER_MEANINGS.set(`sad.${name}`, ({ to }) => (a, b, c) => {
    const difference = read(to, a) - read(to, b);
    return asUintN(to, c + (difference < 0n ? -difference : difference));
  });
}

for (const first of ["s", "u"]) {
  const left = readingOf(first);
  // The highest bit that differs from the sign, as its place or as the shift that takes it to the top.
  INTEGER_MEANINGS.set(`flo.${first}`, ({ from }) => (a, asShift) => {
    const bits = left(from, a) < 0n ? ~left(from, a) : a;
    const top = bits.toString(2).length - 1;
    return bits === 0n ? asUintN(32, -1n) : BigInt(asShift ? from - 1 - top : top);
  });
  for (const second of ["s", "u"]) {
    const right = readingOf(second);
    INTEGER_MEANINGS.set(
      `idp4a.${first}.${second}`,
      () => (a, b, c) =>
        asUintN(
          32,
          BYTES.reduce((sum, i) => sum + left(8, byteOf(a, i)) * right(8, byteOf(b, i)), c),
        ),
    );
    INTEGER_MEANINGS.set(
      `idp2a.${first}.${second}`,
      () => (a, b, isHigh, c) =>
        asUintN(
          32,
          [0n, 1n].reduce((sum, i) => sum + left(16, a >> (16n * i)) * right(8, byteOf(b, i + 2n * isHigh)), c),
        ),
    );
  }
}
