// Division where the target has none: of wide integers, above all.

import { constant, unsignedValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32 } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { Phase } from "../rewrite/rewrite.js";
import { choose, repeat } from "./control.js";
import type { Lowering } from "./lowering.js";

export function divideSigned(emit: Lowering, { op, type, args: [a, b] }: Node): Node {
  const isQuotient = op === Op.SDiv;
  const magnitude = emit.binary(isQuotient ? Op.UDiv : Op.URem, emit.unary(Op.Abs, a), emit.unary(Op.Abs, b));
  const sign = emit.binary(Op.AShr, isQuotient ? emit.binary(Op.Xor, a, b) : a, type.bits - 1);
  return emit.binary(Op.Sub, emit.binary(Op.Xor, magnitude, sign), sign);
}

export function divideUnsigned(emit: Lowering, node: Node): Node {
  const { op, type, args } = node;
  const [a, b] = args;
  const long = () => emit.rewriter.apply(Phase.Fallback, emit, node) ?? longDivision(emit, op, a, b);
  const divisor = b.op === Op.Const ? unsignedValue(b) : 0n;
  if (divisor !== 0n && (divisor & (divisor - 1n)) === 0n) {
    return op === Op.URem ? emit.binary(Op.And, a, divisor - 1n) : emit.binary(Op.LShr, a, emit.unary(Op.Cttz, b));
  }
  const narrow = emit.target.integers.findLast((each) => each.bits < type.bits && emit.target.has(op, each));
  if (!narrow) return long();
  const fits = emit.icmp(IntCondition.Eq, emit.binary(Op.LShr, emit.binary(Op.Or, a, b), narrow.bits), 0);
  const short = () => [emit.resize(emit.binary(op, emit.resize(a, narrow), emit.resize(b, narrow)), type)];
  return choose(emit, fits, short, () => [long()])[0];
}

/** One turn for each bit that the quotient can have. It ends for a divisor of 0 too. */
function longDivision(emit: Lowering, op: Op, a: Node, b: Node): Node {
  const { type } = a;
  const [aZeros, bZeros] = [a, b].map((value) => emit.resize(emit.unary(Op.Ctlz, value), i32));
  const places = emit.binary(Op.SMax, emit.binary(Op.Sub, bZeros, aZeros), 0);
  const initial = [constant(type, 0), a, emit.binary(Op.Shl, b, emit.resize(places, type)), places];
  const [quotient, remainder] = repeat(emit, initial, ([digits, rest, divisor, left]) => {
    const goes = emit.icmp(IntCondition.Uge, rest, divisor);
    const next = [
      emit.binary(Op.Or, emit.binary(Op.Shl, digits, 1), emit.cast(Op.ZExt, goes, type)),
      emit.select(goes, emit.binary(Op.Sub, rest, divisor), rest),
      emit.binary(Op.LShr, divisor, 1),
      emit.binary(Op.Add, left, -1),
    ];
    return { next, again: emit.icmp(IntCondition.Ne, left, 0) };
  });
  return op === Op.UDiv ? quotient : remainder;
}
