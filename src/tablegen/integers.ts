// 64-bit wrapping integers. One that a double holds exactly is always a number, so that === compares any two.

export type Int = number | bigint;

export function wrap(value: bigint): Int {
  const wrapped = BigInt.asIntN(64, value);
  const near = Number(wrapped);
  return Number.isSafeInteger(near) ? near : wrapped;
}

/** For an operation whose result in doubles is exact whenever it is a safe integer. */
function arithmetic(narrow: (a: number, b: number) => number, wide: (a: bigint, b: bigint) => bigint) {
  return (a: Int, b: Int): Int => {
    if (typeof a === "number" && typeof b === "number") {
      const result = narrow(a, b);
      if (Number.isSafeInteger(result)) return result === 0 ? 0 : result;
    }
    return wrap(wide(BigInt(a), BigInt(b)));
  };
}

function bitwise(narrow: (a: number, b: number) => number, wide: (a: bigint, b: bigint) => bigint) {
  return arithmetic((a, b) => ((a | 0) === a && (b | 0) === b ? narrow(a, b) : Number.NaN), wide);
}

export const add = arithmetic(
  (a, b) => a + b,
  (a, b) => a + b,
);
export const subtract = arithmetic(
  (a, b) => a - b,
  (a, b) => a - b,
);
export const multiply = arithmetic(
  (a, b) => a * b,
  (a, b) => a * b,
);
export const divide = arithmetic(
  (a, b) => (a - (a % b)) / b,
  (a, b) => a / b,
);
export const and = bitwise(
  (a, b) => a & b,
  (a, b) => a & b,
);
export const or = bitwise(
  (a, b) => a | b,
  (a, b) => a | b,
);
export const xor = bitwise(
  (a, b) => a ^ b,
  (a, b) => a ^ b,
);
export const shiftLeft = arithmetic(
  (a, b) => a * 2 ** b,
  (a, b) => a << b,
);
export const shiftRightSigned = arithmetic(
  (a, b) => Math.floor(a / 2 ** b),
  (a, b) => a >> b,
);
export const shiftRightUnsigned = arithmetic(
  (a, b) => (a < 0 ? Number.NaN : Math.floor(a / 2 ** b)),
  (a, b) => BigInt.asUintN(64, a) >> b,
);

/** Bits past the 64th are zero. */
export function bitAt(value: Int, index: number): 0 | 1 {
  if (index >= 64) return 0;
  if (typeof value === "number" && index < 32) return (value >> index) & 1 ? 1 : 0;
  return and(shiftRightSigned(value, index), 1) ? 1 : 0;
}

/** As a signed or as an unsigned number. */
export function fits(value: Int, width: number): boolean {
  if (width >= 64) return true;
  return value >= 0 ? value < 2 ** width : width > 0 && value >= -(2 ** (width - 1));
}
