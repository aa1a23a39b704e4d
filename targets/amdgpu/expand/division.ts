// 32-bit division, from the float unit's reciprocal (Rodeheffer, "Software Integer Division", 2008).

import { constant, floatConstant } from "../../../ir/constants.js";
import type { Emitter } from "../../../ir/emitter.js";
import type { Node } from "../../../ir/module.js";
import { Flag, Op } from "../../../ir/ops.js";
import { isNonNegative } from "../../../ir/passes/known-bits.js";
import { f32, i32 } from "../../../ir/types.js";
import { IntCondition } from "../../../ir/variants.js";

/** So far below 2^32 that the scaled reciprocal is never too high, however the float steps round. */
const SCALE = 2 ** 32 - 512;

/** The emitter's value numbering lets a quotient and its remainder share their steps. */
export function divide(emit: Emitter, { op, args: [a, b] }: Node): Node {
  const isQuotient = op === Op.UDiv || op === Op.SDiv;
  if (op === Op.UDiv || op === Op.URem) return divideUnsigned(emit, a, b, isQuotient);
  const [x, y] = [a, b].map((value) => (isNonNegative(value) ? value : emit.unary(Op.Abs, value)));
  const size = divideUnsigned(emit, x, y, isQuotient);
  const negatives = [...(x === a ? [] : [a]), ...(y === b || !isQuotient ? [] : [b])];
  if (negatives.length === 0) return size;
  const signs = negatives.reduce((one, other) => emit.binary(Op.Xor, one, other));
  const sign = emit.binary(Op.AShr, signs, 31);
  return emit.binary(Op.Sub, emit.binary(Op.Xor, size, sign), sign);
}

function divideUnsigned(emit: Emitter, a: Node, b: Node, isQuotient: boolean): Node {
  const reciprocal = emit.binary(Op.FDiv, floatConstant(f32, 1), emit.cast(Op.UIToFP, b, f32), Flag.Approximate);
  const estimate = emit.cast(Op.FPToUI, emit.binary(Op.FMul, reciprocal, floatConstant(f32, SCALE)), i32);
  const error = emit.binary(Op.Mul, emit.binary(Op.Sub, constant(i32, 0), b), estimate);
  const inverse = emit.binary(Op.Add, estimate, emit.binary(Op.MulHiU, estimate, error));
  // After that step of Newton's, the quotient is at most 2 too low.
  let quotient = emit.binary(Op.MulHiU, a, inverse);
  let remainder = emit.binary(Op.Sub, a, emit.binary(Op.Mul, quotient, b));
  for (let step = 0; step < 2; step++) {
    if (isQuotient) {
      quotient = emit.select(emit.icmp(IntCondition.Uge, remainder, b), emit.binary(Op.Add, quotient, 1), quotient);
    }
    // A remainder that is small enough wraps round to a larger number.
    remainder = emit.binary(Op.UMin, remainder, emit.binary(Op.Sub, remainder, b));
  }
  return isQuotient ? quotient : remainder;
}
