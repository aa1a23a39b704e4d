// What the integer operations mean, with LLVM's poison. A division by zero gives poison too.

import { Flag } from "../../ir/core/flags.js";
import { Op } from "../../ir/core/ops.js";
import { IntCondition } from "../../ir/core/variants.js";
import type { Binary, Term } from "../logic/term.js";
import type { Terms } from "../logic/terms.js";
import type { LaneOp, LaneOps, Site } from "./lane.js";

export const less = (t: Terms, isSigned: boolean, a: Term, b: Term) => t.compare(isSigned ? "bvslt" : "bvult", a, b);

/** At a width at which it can't overflow. */
function exactly(t: Terms, kind: Binary, isSigned: boolean, a: Term, b: Term): Term {
  const width = kind === "bvmul" ? 2 * a.width : a.width + 1;
  return t.binary(kind, t.resize(a, width, isSigned), t.resize(b, width, isSigned));
}

export function fits(t: Terms, kind: Binary, isSigned: boolean, a: Term, b: Term): Term {
  if (kind === "bvshl") return t.equal(t.binary(isSigned ? "bvashr" : "bvlshr", t.binary(kind, a, b), b), a);
  const whole = exactly(t, kind, isSigned, a, b);
  return t.equal(whole, t.resize(t.resize(whole, a.width), whole.width, isSigned));
}

const wrapping =
  (kind: Binary): LaneOp =>
  ({ t, promises }, a, b) => {
    promises(Flag.Nuw, () => fits(t, kind, false, a, b));
    promises(Flag.Nsw, () => fits(t, kind, true, a, b));
    return t.binary(kind, a, b);
  };

const shifting =
  (shift: LaneOp): LaneOp =>
  (site, a, b, c) => {
    const { t, width } = site;
    site.poisonIf(t.compare("bvult", t.constant(width, width - 1), b));
    return shift(site, a, b, c);
  };

const shiftRight = (kind: Binary) =>
  shifting(({ t, promises }, a, b) => {
    promises(Flag.Exact, () => t.equal(t.binary("bvshl", t.binary(kind, a, b), b), a));
    return t.binary(kind, a, b);
  });

const lowest = ({ t, width }: Site) => t.constant(width, 1n << BigInt(width - 1));

const negatedIf = (t: Terms, truth: Term, a: Term) => t.ite(truth, t.binary("bvsub", t.constant(a.width, 0), a), a);

/** Signed division is that of the magnitudes, so that the solver needs to know only one kind. */
const dividing =
  (isSigned: boolean, kind: "bvudiv" | "bvurem"): LaneOp =>
  (site, a, b) => {
    const { t } = site;
    const [signOfA, signOfB] = [a, b].map((each) => (isSigned ? t.topBit(each) : t.no));
    const [x, y] = [negatedIf(t, signOfA, a), negatedIf(t, signOfB, b)];
    site.poisonIf(t.equal(b, 0));
    if (isSigned) site.poisonIf(t.all(t.equal(a, lowest(site)), t.equal(b, -1)));
    site.promises(Flag.Exact, () => t.equal(t.binary("bvurem", x, y), 0));
    return negatedIf(t, kind === "bvudiv" ? t.binary("bvxor", signOfA, signOfB) : signOfA, t.binary(kind, x, y));
  };

const saturating =
  (kind: Binary, isSigned: boolean): LaneOp =>
  (site, a, b) => {
    const { t, width } = site;
    const signedEnd = t.ite(t.topBit(a), lowest(site), t.not(lowest(site)));
    const end = isSigned ? signedEnd : t.constant(width, kind === "bvsub" ? 0 : -1);
    return t.ite(fits(t, kind, isSigned, a, b), t.binary(kind, a, b), end);
  };

const piecesOf = (t: Terms, a: Term, size: number) =>
  Array.from({ length: a.width / size }, (_, index) => t.extract(a, index * size, size));

/** How many of the bits come before the first that is set. */
const zerosIn = (t: Terms, bits: readonly Term[]) =>
  bits.reduceRight(
    (rest, bit, index) => t.ite(bit, t.constant(bits.length, index), rest),
    t.constant(bits.length, bits.length),
  );

const funnel =
  (isLeft: boolean): LaneOp =>
  ({ t, width }, a, b, c) => {
    const isPowerOfTwo = (width & (width - 1)) === 0;
    const amount = isPowerOfTwo ? t.binary("bvand", c, width - 1) : t.binary("bvurem", c, width);
    const moved = t.binary(isLeft ? "bvshl" : "bvlshr", t.join([b, a]), t.resize(amount, 2 * width));
    return t.extract(moved, isLeft ? width : 0, width);
  };

function comparison(t: Terms, condition: IntCondition, a: Term, b: Term): Term {
  if (condition & 1) return t.not(comparison(t, condition ^ 1, a, b));
  if (condition === IntCondition.Eq) return t.equal(a, b);
  const [low, high] = condition === IntCondition.Slt || condition === IntCondition.Ult ? [a, b] : [b, a];
  return less(t, condition < IntCondition.Ult, low, high);
}

const threeWay =
  (isSigned: boolean): LaneOp =>
  ({ t, width }, a, b) =>
    t.ite(less(t, isSigned, a, b), t.constant(width, -1), t.resize(less(t, isSigned, b, a), width));

const resizing: LaneOp = ({ t, width }, a) => t.resize(a, width);

/** The operation that wraps, and whether its operands are signed. */
export const OVERFLOW_OPS: Partial<Record<Op, readonly [Binary, boolean]>> = {
  [Op.SAddO]: ["bvadd", true],
  [Op.UAddO]: ["bvadd", false],
  [Op.SSubO]: ["bvsub", true],
  [Op.USubO]: ["bvsub", false],
  [Op.SMulO]: ["bvmul", true],
  [Op.UMulO]: ["bvmul", false],
};

export const INTEGER_OPS: LaneOps = {
  [Op.Add]: wrapping("bvadd"),
  [Op.Sub]: wrapping("bvsub"),
  [Op.Mul]: wrapping("bvmul"),
  [Op.Shl]: shifting(wrapping("bvshl")),
  [Op.LShr]: shiftRight("bvlshr"),
  [Op.AShr]: shiftRight("bvashr"),
  [Op.UDiv]: dividing(false, "bvudiv"),
  [Op.SDiv]: dividing(true, "bvudiv"),
  [Op.URem]: dividing(false, "bvurem"),
  [Op.SRem]: dividing(true, "bvurem"),
  [Op.And]: ({ t }, a, b) => t.binary("bvand", a, b),
  [Op.Xor]: ({ t }, a, b) => t.binary("bvxor", a, b),
  [Op.Or]({ t, promises }, a, b) {
    promises(Flag.Disjoint, () => t.equal(t.binary("bvand", a, b), 0));
    return t.binary("bvor", a, b);
  },
  [Op.SMin]: ({ t }, a, b) => t.ite(less(t, true, a, b), a, b),
  [Op.SMax]: ({ t }, a, b) => t.ite(less(t, true, a, b), b, a),
  [Op.UMin]: ({ t }, a, b) => t.ite(less(t, false, a, b), a, b),
  [Op.UMax]: ({ t }, a, b) => t.ite(less(t, false, a, b), b, a),
  [Op.MulHiS]: ({ t, width }, a, b) => t.extract(exactly(t, "bvmul", true, a, b), width, width),
  [Op.MulHiU]: ({ t, width }, a, b) => t.extract(exactly(t, "bvmul", false, a, b), width, width),
  [Op.Abs]: ({ t }, a) => negatedIf(t, t.topBit(a), a),
  [Op.Ctlz]: ({ t }, a) => zerosIn(t, piecesOf(t, a, 1).reverse()),
  [Op.Cttz]: ({ t }, a) => zerosIn(t, piecesOf(t, a, 1)),
  [Op.Ctpop]({ t, width }, a) {
    // A tree of narrow sums, which the solver follows far sooner than a chain of wide ones.
    const count = (bits: Term): Term => {
      const half = bits.width >> 1;
      if (half === 0) return bits;
      const [high, low] = [count(t.extract(bits, half, bits.width - half)), count(t.extract(bits, 0, half))];
      return exactly(t, "bvadd", false, high, t.resize(low, high.width));
    };
    return t.resize(count(a), width);
  },
  [Op.BitReverse]: ({ t }, a) => t.join(piecesOf(t, a, 1).reverse()),
  [Op.BSwap]: ({ t }, a) => t.join(piecesOf(t, a, 8).reverse()),
  [Op.FShl]: funnel(true),
  [Op.FShr]: funnel(false),
  [Op.SAddSat]: saturating("bvadd", true),
  [Op.UAddSat]: saturating("bvadd", false),
  [Op.SSubSat]: saturating("bvsub", true),
  [Op.USubSat]: saturating("bvsub", false),
  [Op.SShlSat]: shifting(saturating("bvshl", true)),
  [Op.UShlSat]: shifting(saturating("bvshl", false)),
  [Op.SCmp]: threeWay(true),
  [Op.UCmp]: threeWay(false),
  [Op.ICmp]: ({ t, imm }, a, b) => comparison(t, imm, a, b),
  [Op.Trunc]({ t, width, promises }, a) {
    const low = t.resize(a, width);
    promises(Flag.Nuw, () => t.equal(t.resize(low, a.width), a));
    promises(Flag.Nsw, () => t.equal(t.resize(low, a.width, true), a));
    return low;
  },
  [Op.ZExt]({ t, width, promises }, a) {
    promises(Flag.NNeg, () => t.not(t.topBit(a)));
    return t.resize(a, width);
  },
  [Op.SExt]: ({ t, width }, a) => t.resize(a, width, true),
  [Op.AnyExt]: ({ t, width, choice }, a) => t.join([a, choice(width - a.width, a.width)]),
  [Op.PtrToInt]: resizing,
  [Op.IntToPtr]: resizing,
  [Op.ArithmeticFence]: (_, a) => a,
};
