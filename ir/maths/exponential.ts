// exp, exp2 and tanh, without branches. Each splits off a power of two and takes a polynomial of what is left.

import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { FloatCondition } from "../core/variants.js";
import { economize, inverseFactorial, ln2, splitReal } from "./coefficients.js";
import type { Formula, Pair, Real } from "./formula.js";

/** A little over ln(2) / 2. */
const REDUCED = 0.347;

/** An exponent past which every result has overflowed or is zero. */
function exponentLimit(f: Formula): number {
  return f.bias + f.fractionBits + 4;
}

/** A NaN passes. */
function clamp(f: Formula, x: Real, limit: number): Node {
  return f.pick(f.is(f.abs(x), FloatCondition.Ogt, limit), f.float(Op.CopySign, limit, x), x);
}

/** In two steps, so that both factors are normal and only the last product rounds. */
function scale(f: Formula, value: Node, exponent: Node): Node {
  const half = f.binary(Op.AShr, exponent, 1);
  return f.mul(f.mul(value, f.powerOfTwo(half)), f.powerOfTwo(f.binary(Op.Sub, exponent, half)));
}

/** x = exponent * ln(2) + high + k * lowFactor, where `k` is the exponent as a float and `high` is exact. */
function reduce(f: Formula, x: Node) {
  const [first, second] = splitReal(ln2(), f.type, 2);
  const [k, exponent] = f.nearest(x, Math.LOG2E);
  return { exponent, k, high: f.fma(k, -first, x), lowFactor: -second };
}

/** The coefficients of (e^r - 1 - r) / r². */
function curvature(f: Formula): number[] {
  return economize((n) => inverseFactorial(n + 2), -REDUCED, REDUCED, f.choose(5, 11));
}

export function exp(f: Formula, x: Node): Node {
  const { exponent, k, high, lowFactor } = reduce(f, clamp(f, x, exponentLimit(f) * Math.LN2));
  return scale(f, f.polynomial(f.fma(k, lowFactor, high), [1, 1, ...curvature(f)]), exponent);
}

export function exp2(f: Formula, x: Node): Node {
  const bounded = clamp(f, x, exponentLimit(f));
  const [k, exponent] = f.nearest(bounded, 1);
  // 2^r is e^(r ln 2), so each coefficient takes its power of ln 2.
  let power = 1;
  const coefficients = [1, ...curvature(f)].map((coefficient) => {
    power *= Math.LN2;
    return coefficient * power;
  });
  return scale(f, f.polynomial(f.sub(bounded, k), [1, ...coefficients]), exponent);
}

/** Well under half an ulp off before its last rounding, so a result that a float holds exactly comes out exactly. */
export function expOfPair(f: Formula, [x, xLow]: Pair): Node {
  const limit = exponentLimit(f) * Math.LN2;
  const { exponent, k, high, lowFactor } = reduce(f, clamp(f, x, limit));
  const low = f.fma(k, lowFactor, f.pick(f.is(f.abs(x), FloatCondition.Ogt, limit), 0, xLow));
  const [head, error] = f.pairSum([1], [high]);
  const tail = f.fma(f.mul(high, high), f.polynomial(high, curvature(f)), error);
  return scale(f, f.add(head, f.fma(low, f.add(head, tail), tail)), exponent);
}

/** With m = e^(2|x|) - 1, which is found without cancellation, tanh |x| = m / (m + 2). From 20 on that rounds to 1. */
export function tanh(f: Formula, x: Node): Node {
  const size = f.abs(x);
  const { exponent, k, high, lowFactor } = reduce(f, f.pick(f.is(size, FloatCondition.Ogt, 20), 40, f.add(size, size)));
  const r = f.fma(k, lowFactor, high);
  const power = f.powerOfTwo(exponent);
  const m = f.fma(power, f.fma(f.mul(r, r), f.polynomial(r, curvature(f)), r), f.sub(power, 1));
  return f.float(Op.CopySign, f.float(Op.FDiv, m, f.add(m, 2)), x);
}
