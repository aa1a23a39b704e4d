// Integer ops done in a wider integer, and those of i1 done as logic.

import { constant, FALSE, isValue } from "../../ir/constants.js";
import { mapList } from "../../ir/lists.js";
import type { Node } from "../../ir/module.js";
import { Op } from "../../ir/ops.js";
import type { Type } from "../../ir/types.js";
import { IntCondition, isSignedCondition } from "../../ir/variants.js";
import type { Expansion, Lowering } from "./lowering.js";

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

const as =
  (op: Op): Expansion =>
  (emit, { args: [a, b] }) =>
    emit.binary(op, a, b);

const first: Expansion = (_, { args }) => args[0];

/** A divisor of 0 and a shift by 1 give poison, so those ops have one case each. Signed, `true` is the lesser. */
export const LOGIC: Partial<Record<Op, Expansion>> = {
  [Op.Add]: as(Op.Xor),
  [Op.Sub]: as(Op.Xor),
  [Op.Mul]: as(Op.And),
  [Op.UMin]: as(Op.And),
  [Op.SMax]: as(Op.And),
  [Op.UMax]: as(Op.Or),
  [Op.SMin]: as(Op.Or),
  [Op.UDiv]: first,
  [Op.SDiv]: first,
  [Op.Shl]: first,
  [Op.LShr]: first,
  [Op.AShr]: first,
  [Op.Abs]: first,
  [Op.Ctpop]: first,
  [Op.BitReverse]: first,
  [Op.FShl]: first,
  [Op.FShr]: (_, { args }) => args[1],
  [Op.URem]: () => FALSE,
  [Op.SRem]: () => FALSE,
  [Op.Ctlz]: (emit, { args }) => emit.not(args[0]),
  [Op.Cttz]: (emit, { args }) => emit.not(args[0]),
  [Op.Select]: (emit, { args: [condition, a, b] }) => {
    if (isValue(a, -1)) return emit.binary(Op.Or, condition, b);
    if (isValue(b, -1)) return emit.binary(Op.Or, emit.not(condition), a);
    return emit.binary(Op.Or, emit.binary(Op.And, condition, a), emit.binary(Op.And, emit.not(condition), b));
  },
  [Op.ICmp]: (emit, { args: [a, b], imm }) => {
    // Odd conditions are the negations of the even ones before them.
    const negates = constant(a.type, imm & 1);
    const even = imm & ~1;
    if (even === IntCondition.Eq) return emit.binary(Op.Xor, emit.binary(Op.Xor, a, b), emit.not(negates));
    const [set, clear] = even === IntCondition.Slt || even === IntCondition.Ugt ? [a, b] : [b, a];
    return emit.binary(Op.Xor, emit.binary(Op.And, set, emit.not(clear)), negates);
  },
};
