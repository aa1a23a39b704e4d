// 64-bit integer operations cost two instructions or more, and two registers. Those whose values fit 32 bits need not.

import { constant, isSmall } from "../../../ir/constants.js";
import type { Emitter } from "../../../ir/emitter.js";
import type { Node } from "../../../ir/module.js";
import { Op } from "../../../ir/ops.js";
import { activeBits } from "../../../ir/passes/known-bits.js";
import { i32, i64 } from "../../../ir/types.js";
import { IntCondition, isSignedCondition } from "../../../ir/variants.js";

const fits = (value: Node) => activeBits(value) <= 32;
const extendsWord = ({ op, args }: Node) => (op === Op.ZExt || op === Op.SExt) && args[0].type === i32;
const isSignedWord = (value: Node) => isSmall(value) || (value.op === Op.SExt && extendsWord(value));

function lowHalf(emit: Emitter, value: Node): Node {
  if (isSmall(value)) return constant(i32, value.imm);
  return extendsWord(value) ? value.args[0] : emit.cast(Op.Trunc, value, i32);
}

/** The same value from a 32-bit operation, if there is one. */
export function narrowed(emit: Emitter, node: Node): Node | undefined {
  const { op, args } = node;
  const [a, b] = args;
  switch (op) {
    case Op.Trunc:
      return node.type === i32 && extendsWord(a) ? a.args[0] : undefined;
    case Op.ICmp: {
      const toUnsigned = isSignedCondition(node.imm) ? IntCondition.Ult - IntCondition.Slt : 0;
      if (fits(b) && fits(a)) return emit.icmp(node.imm + toUnsigned, lowHalf(emit, a), lowHalf(emit, b));
      return isSignedWord(a) && isSignedWord(b) ? emit.icmp(node.imm, lowHalf(emit, a), lowHalf(emit, b)) : undefined;
    }
    case Op.Shl:
    case Op.LShr:
    case Op.Add:
    case Op.Mul:
    case Op.Or: {
      const isShift = op === Op.Shl || op === Op.LShr;
      if ((isShift && !(isSmall(b) && b.imm >>> 0 < 32)) || !fits(a) || !fits(node)) return undefined;
      return emit.cast(Op.ZExt, emit.binary(op, lowHalf(emit, a), lowHalf(emit, b)), i64);
    }
    default:
      return undefined;
  }
}
