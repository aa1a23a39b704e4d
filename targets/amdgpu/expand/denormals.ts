// The f32 approximations flush denormals whatever the mode. Where a kernel keeps them, tiny values are scaled round that.

import { floatConstant } from "../../../ir/constants.js";
import type { Emitter } from "../../../ir/emitter.js";
import type { Node } from "../../../ir/module.js";
import { Op } from "../../../ir/ops.js";
import { f32 } from "../../../ir/types.js";
import { FloatCondition } from "../../../ir/variants.js";

type Step = readonly [op: Op, operand: number];

const LEAST_NORMAL = 2 ** -126;
const UP: Step = [Op.FMul, 2 ** 32];

/** An argument below the limit takes the first step before the operation, and the second after it. */
const SCALINGS: Partial<Record<Op, readonly [limit: number, before: Step, after: Step]>> = {
  [Op.Exp2Approx]: [-126, [Op.FAdd, 64], [Op.FMul, 2 ** -64]],
  [Op.Log2Approx]: [LEAST_NORMAL, UP, [Op.FSub, 32]],
  [Op.SqrtApprox]: [LEAST_NORMAL, UP, [Op.FMul, 2 ** -16]],
  [Op.RsqrtApprox]: [LEAST_NORMAL, UP, [Op.FMul, 2 ** 16]],
};

export function keepingDenormals(emit: Emitter, { op, type, args: [x] }: Node): Node | undefined {
  const scaling = type === f32 ? SCALINGS[op] : undefined;
  if (!scaling) return undefined;
  const [limit, before, after] = scaling;
  const isTiny = emit.fcmp(FloatCondition.Olt, x, floatConstant(f32, limit));
  const step = (value: Node, [by, operand]: Step) =>
    emit.select(isTiny, emit.binary(by, value, floatConstant(f32, operand)), value);
  return step(emit.unary(op, step(x, before)), after);
}
