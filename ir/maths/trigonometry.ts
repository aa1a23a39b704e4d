// sin and cos over the whole range. |x| becomes a count of quarter turns and a remainder of about π/4 at most, whose
// relative error stays near an ulp however close x is to a multiple of π/2.

import { constant, constantNode } from "../core/constants.js";
import { type Node, Variable } from "../core/module.js";
import { Op } from "../core/ops.js";
import { arrayType, i32, Space } from "../core/types.js";
import { FloatCondition, IntCondition } from "../core/variants.js";
import { economize, halfPi, inverseFactorial, ONE, POINT, splitReal } from "./coefficients.js";
import type { Formula } from "./formula.js";

/** The count, as an i32 whose low two bits are right, and the remainder. */
type Reduced = [Node, Node];

/** Cody and Waite's method: π/2 in three parts, of which the first comes off exactly. */
function reduceSmall(f: Formula, x: Node): Reduced {
  const [k, turns] = f.nearest(x, 2 / Math.PI);
  return [turns, splitReal(halfPi(), f.type, 3).reduce((rest, part) => f.fma(k, -part, rest), x)];
}

/** The bits of 2/π after one word of zeros, highest first, as far as the largest exponent needs them. */
export function quarterTurnTable(f: Formula): Variable {
  const { bits } = f.word;
  const size = bits / 8;
  const length = Math.ceil(f.bias / bits) + 4;
  const ratio = (ONE * ONE) / halfPi();
  const bytes = Uint8Array.from({ length: length * size }, (_, index) => {
    const shift = POINT - BigInt(Math.floor(index / size) * bits - (index % size) * 8);
    return Number((ratio >> shift) & 255n);
  });
  const table = new Variable("", arrayType(f.word, length), Space.Global);
  table.initializer = constantNode(Op.Data, table.type, [], bytes);
  table.isConstant = true;
  return table;
}

/**
 * Payne and Hanek's method. The significand times three words of 2/π, chosen by the exponent, gives the count modulo
 * four and two words of fraction; earlier bits add only whole turns. No float leaves the fraction's first word zero.
 */
function reduceLarge(f: Formula, x: Node, table: Variable): Reduced {
  const { word, fractionBits } = f;
  const { bits } = word;
  const op = f.binary.bind(f);
  const funnel = (high: Node, low: Node, shift: Node) => f.make(Op.FShl, word, [high, low, shift]);
  const raw = f.bitsOf(x);
  const significand = op(Op.Or, op(Op.And, raw, 2 ** fractionBits - 1), 2 ** fractionBits);
  const start = op(Op.Add, op(Op.LShr, raw, fractionBits), bits - 2 - f.bias - fractionBits);
  const address = f.offset(table.address, op(Op.Mul, op(Op.LShr, start, Math.log2(bits)), bits / 8));
  const words = [0, 1, 2, 3].map((i) => f.load(word, f.offset(address, (i * bits) / 8), bits / 8));
  const [first, second, third] = [0, 1, 2].map((i) => funnel(words[i], words[i + 1], start));

  const partial = op(Op.Mul, significand, second);
  const low = op(Op.Add, partial, op(Op.MulHiU, significand, third));
  const carry = f.cast(Op.ZExt, f.icmp(IntCondition.Ult, low, partial), word);
  const high = op(Op.Add, op(Op.Add, op(Op.Mul, significand, first), op(Op.MulHiU, significand, second)), carry);

  // A fraction of a half or more counts as one more quarter turn, less its complement.
  const fraction = funnel(high, low, constant(word, 2));
  const past = op(Op.AShr, fraction, bits - 1);
  const turns = f.resize(op(Op.Sub, op(Op.LShr, high, bits - 2), past), i32);
  const top = op(Op.Xor, fraction, past);
  const zeros = f.unary(Op.Ctlz, top);
  const normal = funnel(top, op(Op.Xor, op(Op.Shl, low, 2), past), zeros);
  const radians = f.cast(Op.UIToFP, op(Op.MulHiU, normal, halfPi() >> (POINT - BigInt(bits - 1))), f.type);
  const size = f.mul(radians, f.powerOfTwo(op(Op.Sub, f.int(1 - bits), f.resize(zeros, i32))));
  const signed = f.pick(f.icmp(IntCondition.Ne, past, 0), f.neg(size), size);
  return [turns, f.pick(f.is(x, FloatCondition.Oeq, Infinity), Number.NaN, signed)];
}

function reduce(f: Formula, x: Node, table: Variable): Reduced {
  const small = reduceSmall(f, x);
  const [rare, join] = [f.fn.addBlock(), f.fn.addBlock()];
  f.branch(f.is(x, FloatCondition.Oge, f.choose(2 ** 16, 2 ** 30)), rare, join);
  f.block = rare;
  const large = reduceLarge(f, x, table);
  f.jump(join);
  f.block = join;
  return [f.append(Op.Phi, i32, [small[0], large[0]]), f.append(Op.Phi, f.type, [small[1], large[1]])];
}

/** A little over (π/4)², since the count comes from a rounded 2/π. */
const REDUCED_SQUARE = 0.625;

/** The sine of `r` and that many quarter turns. */
function sineAfter(f: Formula, turns: Node, r: Node): Node {
  const series = (first: number, count: number) =>
    economize((n) => (n % 2 ? 1 : -1) * inverseFactorial(2 * n + first), 0, REDUCED_SQUARE, count);
  const hasBit = (bit: number) => f.icmp(IntCondition.Ne, f.binary(Op.And, turns, bit), 0);
  const square = f.mul(r, r);
  const sine = f.fma(f.mul(square, f.polynomial(square, series(3, f.choose(3, 6)))), r, r);
  const cosine = f.polynomial(square, [1, ...series(2, f.choose(4, 7))]);
  const value = f.pick(hasBit(1), cosine, sine);
  return f.pick(hasBit(2), f.neg(value), value);
}

export function sin(f: Formula, x: Node, table: Variable): Node {
  const [turns, r] = reduce(f, f.abs(x), table);
  const halfTurn = f.select(f.icmp(IntCondition.Slt, f.bitsOf(x), 0), f.int(2), f.int(0));
  return sineAfter(f, f.binary(Op.Add, turns, halfTurn), r);
}

export function cos(f: Formula, x: Node, table: Variable): Node {
  const [turns, r] = reduce(f, f.abs(x), table);
  return sineAfter(f, f.binary(Op.Add, turns, 1), r);
}
