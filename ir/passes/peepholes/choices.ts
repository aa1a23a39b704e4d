// Peepholes for comparisons and selects. Constants end up on a comparison's right.

import { constant, FALSE, isSmall, isValue, sameValue, TRUE } from "../../constants.js";
import type { Emitter } from "../../emitter.js";
import type { Node } from "../../module.js";
import { Op } from "../../ops.js";
import { i1, i32, Kind } from "../../types.js";
import { FloatCondition, IntCondition, isSignedCondition, swappedCondition } from "../../variants.js";
import { isExtension, isNot, putConstantRight } from "./operands.js";

const { Eq, Ne, Slt, Sge, Sgt, Sle, Ult, Uge, Ugt, Ule } = IntCondition;
const HOLDS_FOR_EQUALS = (1 << Eq) | (1 << Sge) | (1 << Sle) | (1 << Uge) | (1 << Ule);

/** What `a < b ? a : b` is, and its kin. */
const PICKS: Partial<Record<IntCondition, Op>> = {
  [Slt]: Op.SMin,
  [Sle]: Op.SMin,
  [Sgt]: Op.SMax,
  [Sge]: Op.SMax,
  [Ult]: Op.UMin,
  [Ule]: Op.UMin,
  [Ugt]: Op.UMax,
  [Uge]: Op.UMax,
};

export function simplifyComparison(emit: Emitter, node: Node): Node | undefined {
  if (putConstantRight(node)) node.imm = swappedCondition(node.op, node.imm);
  const condition = node.imm;
  if (node.op === Op.FCmp) {
    const isFixed = condition === FloatCondition.False || condition === FloatCondition.True;
    return isFixed ? constant(node.type, condition) : undefined;
  }
  const a = node.args[0];
  const b = node.args[1];
  if (a === b) return constant(node.type, HOLDS_FOR_EQUALS >> condition);
  if (a.type.kind !== Kind.Int) return undefined;
  if (isValue(b, 0) && (condition === Ult || condition === Uge)) return condition === Uge ? TRUE : FALSE;
  if (a.type === i1 && b.op === Op.Const && condition <= Ne) {
    return (condition === Eq) === (b.imm !== 0) ? a : emit.binary(Op.Xor, a, TRUE);
  }
  return isExtension(a) ? compareUnextended(emit, condition, a, b) : undefined;
}

/** Compares truth values and words as they are, and not extended. Other widths would be extended again. */
function compareUnextended(emit: Emitter, condition: IntCondition, a: Node, b: Node): Node | undefined {
  const source = a.args[0];
  const { type } = source;
  if (type !== i32 && !(type === i1 && condition <= Ne && b.op === Op.Const)) return undefined;
  const narrowCondition = a.op === Op.ZExt && isSignedCondition(condition) ? condition + Ult - Slt : condition;
  if (b.op === a.op && b.args[0].type === type) return emit.icmp(narrowCondition, source, b.args[0]);
  if (!isSmall(b)) return undefined;
  const fits = type === i32 ? b.imm >= 0 || a.op === Op.SExt : b.imm === 0 || b.imm === (a.op === Op.ZExt ? 1 : -1);
  return fits ? emit.icmp(narrowCondition, source, b.imm) : undefined;
}

export function simplifySelect(emit: Emitter, node: Node): Node | undefined {
  const { args, type } = node;
  const condition = args[0];
  const a = args[1];
  const b = args[2];
  if (condition.op === Op.Const) return condition.imm === 0 ? b : a;
  if (sameValue(a, b) || b.op === Op.Undef) return a;
  if (a.op === Op.Undef) return b;
  if (isNot(condition)) return emit.make(Op.Select, type, [condition.args[0], b, a], 0, node.flags);
  if (type === i1 && a.op === Op.Const && b.op === Op.Const) return emit.binary(Op.Xor, condition, b);
  if (condition.op !== Op.ICmp || type.kind !== Kind.Int) return undefined;
  const [left, right] = condition.args;
  const inOrder = sameValue(left, a) && sameValue(right, b);
  if (!inOrder && !(sameValue(left, b) && sameValue(right, a))) return undefined;
  const pick = PICKS[(inOrder ? condition.imm : swappedCondition(Op.ICmp, condition.imm)) as IntCondition];
  return pick === undefined ? undefined : emit.binary(pick, left, right);
}
