// The notation that the maths library is written in: arithmetic in one float type, and in pairs of such floats for twice
// the precision. No FMul whose rounding matters feeds an FAdd, so the results hold whether or not those are contracted.

import { constant, floatConstant } from "../core/constants.js";
import type { Func, Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { f32, i32, intType, type Type } from "../core/types.js";
import type { FloatCondition } from "../core/variants.js";
import { Emitter } from "../edit/emitter.js";

/** A number is a float's value. */
export type Real = Node | number;

/** The sum of a float and a correction of a few units in its last place. Without the second, the first is exact. */
export type Pair = readonly Real[];

export class Formula extends Emitter {
  readonly type: Type;
  /** The integer of the same width. */
  readonly word: Type;
  readonly fractionBits: number;
  readonly bias: number;

  constructor(fn: Func) {
    super(fn, fn.addBlock());
    this.type = fn.result;
    this.word = intType(this.type.bits);
    this.fractionBits = this.type.format.fractionBits;
    this.bias = this.type.format.bias;
  }

  choose<T>(single: T, double: T): T {
    return this.type === f32 ? single : double;
  }

  real(value: Real): Node {
    return typeof value === "number" ? floatConstant(this.type, value) : value;
  }

  float(op: Op, ...args: Real[]): Node {
    return this.make(
      op,
      this.type,
      args.map((arg) => this.real(arg)),
    );
  }

  add(a: Real, b: Real): Node {
    return this.float(Op.FAdd, a, b);
  }

  sub(a: Real, b: Real): Node {
    return this.float(Op.FSub, a, b);
  }

  mul(a: Real, b: Real): Node {
    return this.float(Op.FMul, a, b);
  }

  fma(a: Real, b: Real, c: Real): Node {
    return this.float(Op.Fma, a, b, c);
  }

  neg(a: Real): Node {
    return this.float(Op.FNeg, a);
  }

  abs(a: Real): Node {
    return this.float(Op.FAbs, a);
  }

  is(a: Real, condition: FloatCondition, b: Real): Node {
    return this.fcmp(condition, this.real(a), this.real(b));
  }

  pick(condition: Node, a: Real, b: Real): Node {
    return this.select(condition, this.real(a), this.real(b));
  }

  bitsOf(a: Real): Node {
    return this.cast(Op.BitCast, this.real(a), this.word);
  }

  fromBits(bits: Node): Node {
    return this.cast(Op.BitCast, bits, this.type);
  }

  /** Horner's rule, with the lowest coefficient first. */
  polynomial(x: Real, coefficients: readonly Real[]): Node {
    return this.real(coefficients.reduceRight((sum, coefficient) => this.fma(sum, x, coefficient)));
  }

  /** The integer nearest to `a * b`, as a float and as an i32. Adding 1.5 * 2^fractionBits leaves it in the low bits. */
  nearest(a: Real, b: number): [Node, Node] {
    const shifter = 1.5 * 2 ** this.fractionBits;
    const shifted = b === 1 ? this.add(a, shifter) : this.fma(a, b, shifter);
    const low = this.resize(this.bitsOf(shifted), i32);
    return [this.sub(shifted, shifter), this.word === i32 ? this.binary(Op.Sub, low, this.real(shifter).imm) : low];
  }

  /** For an i32 among the exponents of normal floats. */
  powerOfTwo(exponent: Node): Node {
    const biased = this.resize(this.binary(Op.Add, exponent, this.bias), this.word);
    return this.fromBits(this.binary(Op.Shl, biased, this.fractionBits));
  }

  int(value: number): Node {
    return constant(i32, value);
  }

  /** An fma that adds +0 is a product that nothing may contract. */
  roundedProduct(a: Real, b: Real): Node {
    return this.fma(a, b, 0);
  }

  pairProduct([a, aLow]: Pair, [b, bLow]: Pair): Pair {
    const high = this.roundedProduct(a, b);
    let low = this.fma(a, b, this.neg(high));
    if (aLow !== undefined) low = this.fma(aLow, b, low);
    if (bLow !== undefined) low = this.fma(a, bLow, low);
    return [high, low];
  }

  /** The first must be zero, or no smaller than the second. */
  pairSum([a, ...aLow]: Pair, [b, ...bLow]: Pair): Pair {
    const high = this.add(a, b);
    const error = this.add(this.sub(a, high), b);
    return [high, [...aLow, ...bLow].reduce((sum, low) => this.add(sum, low), error)];
  }
}
