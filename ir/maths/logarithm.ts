// log, log2 and pow, without branches. Each writes its argument as 2^exponent * (1 + t), with 1 + t within √2 of 1.

import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i32 } from "../core/types.js";
import { FloatCondition, IntCondition } from "../core/variants.js";
import { economize, ln2, ONE, splitReal } from "./coefficients.js";
import { expOfPair } from "./exponential.js";
import type { Formula, Pair, Real } from "./formula.js";

const { Oeq, Ogt, Olt, One } = FloatCondition;

/** Both are exact floats, for a positive finite `x`. */
function decompose(f: Formula, x: Node): { exponent: Node; t: Node } {
  const { fractionBits } = f;
  const isDenormal = f.is(x, Olt, 2 ** (1 - f.bias));
  const bits = f.bitsOf(f.pick(isDenormal, f.mul(x, 2 ** fractionBits), x));
  const steps = f.binary(Op.AShr, f.binary(Op.Sub, bits, f.bitsOf(Math.SQRT1_2)), fractionBits);
  const near1 = f.fromBits(f.binary(Op.Sub, bits, f.binary(Op.Shl, steps, fractionBits)));
  const exponent = f.binary(Op.Sub, f.resize(steps, i32), f.select(isDenormal, f.int(fractionBits), f.int(0)));
  return { exponent: f.cast(Op.SIToFP, exponent, f.type), t: f.sub(near1, 1) };
}

/** `result` where `x` is positive and finite, and elsewhere what every logarithm gives. */
function withSpecialValues(f: Formula, x: Node, result: Real): Node {
  const positive = f.pick(f.is(x, Olt, Infinity), result, x);
  return f.pick(f.is(x, Ogt, 0), positive, f.pick(f.is(x, Oeq, 0), -Infinity, Number.NaN));
}

function logOfOnePlus(f: Formula, t: Node): Node {
  const series = economize((n) => (n % 2 ? 1 : -1) / (n + 2), Math.SQRT1_2 - 1, Math.SQRT2 - 1, f.choose(9, 21));
  return f.fma(f.mul(t, f.polynomial(t, series)), t, t);
}

export function log(f: Formula, x: Node): Node {
  const { exponent, t } = decompose(f, x);
  return withSpecialValues(f, x, f.fma(exponent, Math.LN2, logOfOnePlus(f, t)));
}

export function log2(f: Formula, x: Node): Node {
  const { exponent, t } = decompose(f, x);
  return withSpecialValues(f, x, f.fma(logOfOnePlus(f, t), Math.LOG2E, exponent));
}

/** With s = 2t / (2 + t), ln(1 + t) = s + s³/12 + s⁵/80 + …. The first two terms need pairs. */
function logAsPair(f: Formula, x: Node): Pair {
  const { exponent, t } = decompose(f, x);
  const reciprocal = f.float(Op.FDiv, 1, f.fma(t, 0.5, 1));
  const quotient = f.roundedProduct(t, reciprocal);
  const remainder = f.fma(f.mul(t, -0.5), quotient, f.sub(t, quotient));
  const s = [quotient, f.roundedProduct(remainder, reciprocal)];
  const square = f.pairProduct(s, s);
  const series = economize((n) => 1 / ((2 * n + 5) * 2 ** (2 * n + 4)), 0, 0.118, f.choose(3, 7));
  const rest = f.roundedProduct(square[0], f.polynomial(square[0], series));
  const factor = f.pairSum(splitReal(ONE / 12n, f.type, 2), [rest]);
  const near1 = f.pairSum(s, f.pairProduct(f.pairProduct(square, s), factor));
  return f.pairSum(f.pairProduct([exponent], splitReal(ln2(), f.type, 2)), near1);
}

export function pow(f: Formula, x: Node, y: Node): Node {
  const both = (a: Node, b: Node) => f.binary(Op.And, a, b);
  const either = (a: Node, b: Node) => f.binary(Op.Or, a, b);
  const hasFraction = (value: Node) => f.is(f.float(Op.FTrunc, value), One, value);
  const size = f.abs(x);
  const [high, low] = logAsPair(f, size);
  const power = expOfPair(f, f.pairProduct([withSpecialValues(f, size, high), low], [y]));

  const isFractional = hasFraction(y);
  const isOdd = both(f.binary(Op.Xor, isFractional, 1), hasFraction(f.mul(y, 0.5)));
  const signed = f.pick(both(isOdd, f.icmp(IntCondition.Slt, f.bitsOf(x), 0)), f.neg(power), power);
  const isComplex = both(isFractional, both(f.is(x, Olt, 0), f.is(x, Ogt, -Infinity)));
  const isOne = either(either(f.is(y, Oeq, 0), f.is(x, Oeq, 1)), both(f.is(x, Oeq, -1), f.is(f.abs(y), Oeq, Infinity)));
  return f.pick(isOne, 1, f.pick(isComplex, Number.NaN, signed));
}
