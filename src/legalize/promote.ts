// Integer ops done in a wider integer.

import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { isSignedCondition } from "../../ir/core/variants.js";
import { mapList } from "../../ir/support/lists.js";
import type { Lowering } from "./lowering.js";

/** Gives a value of the wider type whose low bits are the node's. */
type Promotion = (emit: Lowering, node: Node, wide: Type) => Node;

/** The same op, with each operand extended as given. The flags go, since they speak of the narrow type. */
function extending(...extensions: Op[]): Promotion {
  return (emit, { op, args }, wide) =>
    emit.make(
      op,
      wide,
      mapList(args, (arg, index) => emit.cast(extensions[index] ?? extensions[0], arg, wide)),
    );
}

const anyBits = extending(Op.AnyExt);
const signed = extending(Op.SExt);
const unsigned = extending(Op.ZExt);

const reversing: Promotion = (emit, node, wide) =>
  emit.binary(Op.LShr, anyBits(emit, node, wide), wide.bits - node.type.bits);

export const PROMOTIONS: Partial<Record<Op, Promotion>> = {
  [Op.Add]: anyBits,
  [Op.Sub]: anyBits,
  [Op.Mul]: anyBits,
  [Op.And]: anyBits,
  [Op.Or]: anyBits,
  [Op.Xor]: anyBits,
  [Op.UDiv]: unsigned,
  [Op.URem]: unsigned,
  [Op.UMin]: unsigned,
  [Op.UMax]: unsigned,
  [Op.LShr]: unsigned,
  [Op.Ctpop]: unsigned,
  [Op.SDiv]: signed,
  [Op.SRem]: signed,
  [Op.SMin]: signed,
  [Op.SMax]: signed,
  [Op.Abs]: signed,
  [Op.Shl]: extending(Op.AnyExt, Op.ZExt),
  [Op.AShr]: extending(Op.SExt, Op.ZExt),
  [Op.BSwap]: reversing,
  [Op.BitReverse]: reversing,
  [Op.Ctlz]: (emit, node, wide) => emit.binary(Op.Add, unsigned(emit, node, wide), node.type.bits - wide.bits),
  [Op.Cttz]: (emit, { type, args }, wide) =>
    emit.unary(Op.Cttz, emit.binary(Op.Or, emit.cast(Op.AnyExt, args[0], wide), 1n << BigInt(type.bits))),
  [Op.Select]: (emit, { args: [condition, a, b] }, wide) =>
    emit.select(condition, emit.cast(Op.AnyExt, a, wide), emit.cast(Op.AnyExt, b, wide)),
  [Op.ICmp]: (emit, { args, imm }, wide) => {
    const [a, b] = mapList(args, (arg) => emit.cast(isSignedCondition(imm) ? Op.SExt : Op.ZExt, arg, wide));
    return emit.icmp(imm, a, b);
  },
};
