// Integer ops that no rule covers. Each is promoted if a wider register has it, split if it is past 32 bits, and
// otherwise left to the rewrites, which write it with simpler ops at its own width.

import type { Node } from "../../ir/core/module.js";
import { Op, opSet } from "../../ir/core/ops.js";
import { divideSigned, divideUnsigned } from "./division.js";
import type { Expansion, Lowering } from "./lowering.js";
import { PROMOTIONS } from "./promote.js";
import { SPLITS } from "./split.js";
import { isOdd } from "./widths.js";

/** A register is cut into halves and joined again with these. */
const JOINS_HALVES = opSet(Op.Or, Op.Shl, Op.LShr);

export function lowerInteger(emit: Lowering, node: Node): Node | undefined {
  const { op, args } = node;
  const { target } = emit;
  const { type } = args[args.length - 1];
  const promote = PROMOTIONS[op];
  if (promote) {
    const wide = target.narrowestWith(op, type.bits) ?? target.container(type.bits);
    if (wide.bits > type.bits) return emit.resize(promote(emit, node, wide), node.type);
  }
  const splits = target.isRegister(type) ? type.bits > 32 && !JOINS_HALVES[op] : !isOdd(emit, type);
  const expand = (splits ? SPLITS[op] : undefined) ?? EXPANSIONS[op];
  return expand?.(emit, node) ?? emit.fallBack(node);
}

/** The upper half of a product in a wider register, if there is one. */
const multiplyHigh: Expansion = (emit, { op, type, args }) => {
  const { bits } = type;
  if (!isOdd(emit, type) && !emit.target.narrowestWith(Op.Mul, 2 * bits)) return undefined;
  const [x, y] = args.map((arg) =>
    emit.cast(op === Op.MulHiS ? Op.SExt : Op.ZExt, arg, emit.target.container(2 * bits)),
  );
  return emit.resize(emit.binary(Op.LShr, emit.binary(Op.Mul, x, y), bits), type);
};

const EXPANSIONS: Partial<Record<Op, Expansion>> = {
  [Op.UDiv]: divideUnsigned,
  [Op.URem]: divideUnsigned,
  [Op.SDiv]: divideSigned,
  [Op.SRem]: divideSigned,
  [Op.MulHiS]: multiplyHigh,
  [Op.MulHiU]: multiplyHigh,
};
