// Correctly rounded square roots. Small arguments are scaled up first, so that no step meets a denormal.

import { floatConstant } from "../../../ir/constants.js";
import type { Emitter } from "../../../ir/emitter.js";
import type { Node } from "../../../ir/module.js";
import { Flag, Op } from "../../../ir/ops.js";
import { f32, i1, i32 } from "../../../ir/types.js";
import { FloatCondition } from "../../../ir/variants.js";

/** The classes -0, +0 and +infinity. */
const OWN_ROOTS = 32 | 64 | 512;

export function squareRoot(emit: Emitter, { type, args: [x], flags }: Node): Node {
  const power = (exponent: number) => floatConstant(type, 2 ** exponent);
  const [least, scale] = type === f32 ? [-64, 64] : [-767, 256];
  const isTiny = emit.fcmp(FloatCondition.Olt, x, power(least));
  const scaled = (value: Node, exponent: number) =>
    emit.select(isTiny, emit.binary(Op.FMul, value, power(exponent)), value);
  const large = scaled(x, scale);
  if (type !== f32) return scaled(doubleRoot(emit, large), -scale / 2);
  const estimate = emit.unary(Op.SqrtApprox, large);
  return scaled(flags & (Flag.Loose | Flag.Approximate) ? estimate : nearest(emit, large, estimate), -scale / 2);
}

/** c - a * b, rounded once. */
function residue(emit: Emitter, c: Node, a: Node, b: Node): Node {
  return emit.make(Op.Fma, c.type, [emit.unary(Op.FNeg, a), b, c]);
}

/** The estimate is within one ulp. Its product with a neighbour tells on which side of their midpoint the root lies. */
function nearest(emit: Emitter, x: Node, estimate: Node): Node {
  const bits = emit.cast(Op.BitCast, estimate, i32);
  const prefer = (step: number, condition: FloatCondition, otherwise: Node) => {
    const neighbour = emit.cast(Op.BitCast, emit.binary(Op.Add, bits, step), f32);
    const wins = emit.fcmp(condition, residue(emit, x, neighbour, estimate), floatConstant(f32, 0));
    return emit.select(wins, neighbour, otherwise);
  };
  return prefer(1, FloatCondition.Ogt, prefer(-1, FloatCondition.Ole, estimate));
}

/** One step of Goldschmidt's on the root and half its reciprocal, then two of Newton's on the root. */
function doubleRoot(emit: Emitter, x: Node): Node {
  const fma = (...args: Node[]) => emit.make(Op.Fma, x.type, args);
  const half = floatConstant(x.type, 0.5);
  const estimate = emit.unary(Op.RsqrtApprox, x);
  const [rough, roughSlope] = [x, half].map((factor) => emit.binary(Op.FMul, estimate, factor));
  const error = residue(emit, half, roughSlope, rough);
  const slope = fma(roughSlope, error, roughSlope);
  let root = fma(rough, error, rough);
  for (let step = 0; step < 2; step++) root = fma(residue(emit, x, root, root), slope, root);
  return emit.select(emit.make(Op.IsFPClass, i1, [x], OWN_ROOTS), x, root);
}
