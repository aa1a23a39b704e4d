// What the integer ops mean, at any width: the mathematical result, wrapped.

import { Flag } from "../../ir/core/flags.js";
import { Op } from "../../ir/core/ops.js";
import { IntCondition } from "../../ir/core/variants.js";
import type { LaneOp, LaneOps, Site } from "./site.js";
import { garbage, maskOf } from "./values.js";

const { asIntN, asUintN } = BigInt;

type Exact = (a: bigint, b: bigint) => bigint;
/** Reads bits as a number, and also wraps a number into the range that such bits have. */
type Reading = (width: number, bits: bigint) => bigint;

const add: Exact = (a, b) => a + b;
const subtract: Exact = (a, b) => a - b;
const multiply: Exact = (a, b) => a * b;
const order: Exact = (a, b) => (a < b ? -1n : a > b ? 1n : 0n);
const least: Exact = (a, b) => (order(a, b) < 0n ? a : b);
const greatest: Exact = (a, b) => (order(a, b) > 0n ? a : b);

export const truth = (holds: boolean) => (holds ? 1n : 0n);

export function clamp(read: Reading, width: number, value: bigint): bigint {
  if (read(width, value) === value) return asUintN(width, value);
  const most = maskOf(read === asIntN ? width - 1 : width);
  return asUintN(width, value < 0n ? ~most : most);
}

export function countOnes(bits: bigint): bigint {
  return BigInt(bits.toString(2).replaceAll("0", "").length);
}

const digits = (width: number, bits: bigint) => bits.toString(2).padStart(width, "0");
const bitLength = (bits: bigint) => (bits === 0n ? 0 : bits.toString(2).length);

/** Adds a test of the promise that a flag makes. */
function promising(site: Site, flag: Flag, holds: (a: bigint, b: bigint) => boolean, op: LaneOp): LaneOp {
  if (!(site.flags & flag)) return op;
  return (a, b, c) => {
    if (!holds(a, b)) site.poison(`a broken ${Flag[flag].toLowerCase()}`);
    return op(a, b, c);
  };
}

function withoutWrap(site: Site, exact: Exact, op: LaneOp): LaneOp {
  const fits = (read: Reading, value: bigint) => read(site.to, value) === value;
  const nuw = promising(site, Flag.Nuw, (a, b) => fits(asUintN, exact(a, b)), op);
  return promising(site, Flag.Nsw, (a, b = 0n) => fits(asIntN, exact(asIntN(site.from, a), asIntN(site.from, b))), nuw);
}

const wrapping = (exact: Exact) => (site: Site) => withoutWrap(site, exact, (a, b) => asUintN(site.to, exact(a, b)));

const reading =
  (read: Reading, exact: Exact) =>
  ({ from, to }: Site): LaneOp =>
  (a, b) =>
    asUintN(to, exact(read(from, a), read(from, b)));

const highHalf = (read: Reading) => (site: Site) => reading(read, (a, b) => (a * b) >> BigInt(site.to))(site);

const saturating =
  (read: Reading, exact: Exact) =>
  ({ to }: Site): LaneOp =>
  (a, b) =>
    clamp(read, to, exact(read(to, a), read(to, b)));

const dividing = (read: Reading, exact: Exact) => (site: Site) => {
  const { to } = site;
  const lowest = read(to, 1n << BigInt(to - 1));
  const divide: LaneOp = (dividend, divisor) => {
    const a = read(to, dividend);
    const b = read(to, divisor);
    if (b === 0n) return site.poison("a division by zero");
    return b === -1n && a === lowest ? site.poison("a division that overflows") : asUintN(to, exact(a, b));
  };
  return promising(site, Flag.Exact, (a, b) => b === 0n || read(to, a) % read(to, b) === 0n, divide);
};

function shifting(site: Site, shift: LaneOp): LaneOp {
  const width = BigInt(site.to);
  return (a, b, c) => (b < width ? shift(a, b, c) : site.poison("a shift by the width or more"));
}

const shiftRight = (read: Reading) => (site: Site) =>
  shifting(
    site,
    promising(
      site,
      Flag.Exact,
      (a, b) => (a >> b) << b === a,
      (a, b) => asUintN(site.to, read(site.to, a) >> b),
    ),
  );

const shiftSaturating = (read: Reading) => (site: Site) =>
  shifting(site, (a, b) => clamp(read, site.to, read(site.to, a) << b));

/** Gives the wrapped result, with the overflow bit above it. */
const overflowing =
  (read: Reading, exact: Exact) =>
  ({ from }: Site): LaneOp =>
  (a, b) => {
    const value = exact(read(from, a), read(from, b));
    return asUintN(from, value) | (truth(read(from, value) !== value) << BigInt(from));
  };

export const OVERFLOW_OPS: LaneOps = {
  [Op.SAddO]: overflowing(asIntN, add),
  [Op.UAddO]: overflowing(asUintN, add),
  [Op.SSubO]: overflowing(asIntN, subtract),
  [Op.USubO]: overflowing(asUintN, subtract),
  [Op.SMulO]: overflowing(asIntN, multiply),
  [Op.UMulO]: overflowing(asUintN, multiply),
};

const CONDITIONS: Record<IntCondition, (a: bigint, b: bigint, width: number) => boolean> = {
  [IntCondition.Eq]: (a, b) => a === b,
  [IntCondition.Ne]: (a, b) => a !== b,
  [IntCondition.Slt]: (a, b, width) => asIntN(width, a) < asIntN(width, b),
  [IntCondition.Sge]: (a, b, width) => asIntN(width, a) >= asIntN(width, b),
  [IntCondition.Sgt]: (a, b, width) => asIntN(width, a) > asIntN(width, b),
  [IntCondition.Sle]: (a, b, width) => asIntN(width, a) <= asIntN(width, b),
  [IntCondition.Ult]: (a, b) => a < b,
  [IntCondition.Uge]: (a, b) => a >= b,
  [IntCondition.Ugt]: (a, b) => a > b,
  [IntCondition.Ule]: (a, b) => a <= b,
};

const resizing =
  ({ to }: Site): LaneOp =>
  (a) =>
    asUintN(to, a);

function reversed(width: number, group: RegExp, bits: bigint): bigint {
  return BigInt(`0b${digits(width, bits).match(group)?.reverse().join("")}`);
}

export const INTEGER_OPS: LaneOps = {
  [Op.Add]: wrapping(add),
  [Op.Sub]: wrapping(subtract),
  [Op.Mul]: wrapping(multiply),
  [Op.UDiv]: dividing(asUintN, (a, b) => a / b),
  [Op.SDiv]: dividing(asIntN, (a, b) => a / b),
  [Op.URem]: dividing(asUintN, (a, b) => a % b),
  [Op.SRem]: dividing(asIntN, (a, b) => a % b),
  [Op.And]: () => (a, b) => a & b,
  [Op.Or]: (site) =>
    promising(
      site,
      Flag.Disjoint,
      (a, b) => (a & b) === 0n,
      (a, b) => a | b,
    ),
  [Op.Xor]: () => (a, b) => a ^ b,
  [Op.Shl]: (site) => {
    const exact: Exact = (a, b) => a << asUintN(site.to, b);
    return shifting(
      site,
      withoutWrap(site, exact, (a, b) => asUintN(site.to, a << b)),
    );
  },
  [Op.LShr]: shiftRight(asUintN),
  [Op.AShr]: shiftRight(asIntN),
  [Op.SMin]: reading(asIntN, least),
  [Op.SMax]: reading(asIntN, greatest),
  [Op.UMin]: () => least,
  [Op.UMax]: () => greatest,
  [Op.MulHiS]: highHalf(asIntN),
  [Op.MulHiU]: highHalf(asUintN),
  [Op.Abs]:
    ({ to }) =>
    (a) =>
      asIntN(to, a) < 0n ? asUintN(to, -a) : a,
  [Op.Ctlz]:
    ({ to }) =>
    (a) =>
      BigInt(to - bitLength(a)),
  [Op.Cttz]:
    ({ to }) =>
    (a) =>
      BigInt(a === 0n ? to : bitLength(a & -a) - 1),
  [Op.Ctpop]: () => countOnes,
  [Op.BitReverse]:
    ({ to }) =>
    (a) =>
      reversed(to, /./g, a),
  [Op.BSwap]:
    ({ to }) =>
    (a) =>
      reversed(to, /.{8}/g, a),
  [Op.FShl]: ({ to }) => {
    const width = BigInt(to);
    return (a, b, c) => asUintN(to, ((a << width) | b) >> (width - (c % width)));
  },
  [Op.FShr]: ({ to }) => {
    const width = BigInt(to);
    return (a, b, c) => asUintN(to, ((a << width) | b) >> (c % width));
  },
  [Op.SAddSat]: saturating(asIntN, add),
  [Op.UAddSat]: saturating(asUintN, add),
  [Op.SSubSat]: saturating(asIntN, subtract),
  [Op.USubSat]: saturating(asUintN, subtract),
  [Op.SShlSat]: shiftSaturating(asIntN),
  [Op.UShlSat]: shiftSaturating(asUintN),
  [Op.SCmp]: reading(asIntN, order),
  [Op.UCmp]: reading(asUintN, order),
  [Op.ICmp]: ({ from, imm }) => {
    const holds = CONDITIONS[imm as IntCondition];
    return (a, b) => truth(holds(a, b, from));
  },
  [Op.Trunc]: (site) => withoutWrap(site, (a) => a, resizing(site)),
  [Op.ZExt]: (site) =>
    promising(
      site,
      Flag.NNeg,
      (a) => asIntN(site.from, a) >= 0n,
      (a) => a,
    ),
  [Op.SExt]:
    ({ from, to }) =>
    (a) =>
      asUintN(to, asIntN(from, a)),
  [Op.AnyExt]: ({ from, to }) => {
    const above = garbage(to) & ~maskOf(from);
    return (a) => a | above;
  },
  [Op.PtrToInt]: resizing,
  [Op.IntToPtr]: resizing,
};
