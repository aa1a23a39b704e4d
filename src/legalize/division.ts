// Division where the target has none: of wide integers, above all.

import { constant, isPowerOfTwo, unsignedValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32 } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { Phase } from "../rewrite/rewrite.js";
import { choose, repeat } from "./control.js";
import type { Lowering } from "./lowering.js";

export function divideSigned(emit: Lowering, { op, type, args: [a, b] }: Node): Node {
  const unsigned = op === Op.SDiv ? Op.UDiv : Op.URem;
  return bypass(emit, unsigned, a, b, () => {
    const [x, y] = [emit.unary(Op.Abs, a), emit.unary(Op.Abs, b)];
    const isQuick = emit.target.has(unsigned, type) || isPowerOfTwo(y);
    const magnitude = isQuick ? emit.binary(unsigned, x, y) : divideWide(emit, emit.draft(unsigned, type, [x, y]));
    const sign = emit.binary(Op.AShr, op === Op.SDiv ? emit.binary(Op.Xor, a, b) : a, type.bits - 1);
    return emit.binary(Op.Sub, emit.binary(Op.Xor, magnitude, sign), sign);
  });
}

export function divideUnsigned(emit: Lowering, node: Node): Node {
  const [a, b] = node.args;
  if (!isPowerOfTwo(b)) return bypass(emit, node.op, a, b, () => divideWide(emit, node));
  return node.op === Op.URem
    ? emit.binary(Op.And, a, unsignedValue(b) - 1n)
    : emit.binary(Op.LShr, a, emit.unary(Op.Cttz, b));
}

/** Most operands are small, and take a narrower unsigned division where the target has one. */
function bypass(emit: Lowering, op: Op, a: Node, b: Node, otherwise: () => Node): Node {
  const { type } = a;
  const narrow = emit.target.integers.findLast((each) => each.bits < type.bits && emit.target.has(op, each));
  if (!narrow || emit.target.has(op, type) || isPowerOfTwo(b)) return otherwise();
  if ([a, b].some((each) => each.op === Op.Const && unsignedValue(each) >> BigInt(narrow.bits))) return otherwise();
  const fits = emit.icmp(IntCondition.Eq, emit.binary(Op.LShr, emit.binary(Op.Or, a, b), narrow.bits), 0);
  const short = () => [emit.resize(emit.binary(op, emit.resize(a, narrow), emit.resize(b, narrow)), type)];
  return choose(emit, fits, short, () => [otherwise()])[0];
}

function divideWide(emit: Lowering, node: Node): Node {
  return emit.rewriter.apply(Phase.Fallback, emit, node) ?? longDivision(emit, node.op, node.args[0], node.args[1]);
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
