// Peepholes for floats. None changes a rounding, a zero's sign or whether a result is a NaN, unless a flag allows it.

import { floatConstant, floatValue } from "../../constants.js";
import type { Emitter } from "../../emitter.js";
import { foldConstant } from "../../fold.js";
import type { Node } from "../../module.js";
import { Flag, Op } from "../../ops.js";
import { uniformConstant } from "./operands.js";

export function simplifyFloat(emit: Emitter, node: Node): Node | undefined {
  const { op, args, flags } = node;
  const a = args[0];
  switch (op) {
    case Op.FNeg:
      return a.op === Op.FNeg ? a.args[0] : undefined;
    case Op.FAbs:
      return a.op === Op.FNeg || a.op === Op.FAbs ? emit.unary(Op.FAbs, a.args[0], flags) : undefined;
    case Op.FSub: {
      const fixed = uniformConstant(a);
      const value = fixed && floatValue(fixed);
      const negates = Object.is(value, -0) || (value === 0 && flags & Flag.NoSignedZeros);
      return negates ? emit.unary(Op.FNeg, args[1], flags) : undefined;
    }
    case Op.FDiv:
      return byReciprocal(emit, node);
    default:
      return undefined;
  }
}

/** A power of two has an exact reciprocal; any other constant needs `arcp`. */
function byReciprocal(emit: Emitter, { type, args, flags }: Node): Node | undefined {
  const divisor = uniformConstant(args[1]);
  const inverse = divisor && foldConstant(Op.FDiv, divisor.type, [floatConstant(divisor.type, 1), divisor], 0);
  if (!inverse) return undefined;
  const factor = floatValue(inverse);
  if (factor === 0 || !Number.isFinite(factor)) return undefined;
  const size = Math.abs(floatValue(divisor));
  if (size !== 2 ** Math.round(Math.log2(size)) && (flags & Flag.Reciprocal) === 0) return undefined;
  return emit.binary(Op.FMul, args[0], floatConstant(type, factor), flags);
}
