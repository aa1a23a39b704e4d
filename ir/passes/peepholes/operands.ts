// What several kinds of peephole ask of an operand.

import { constant, isValue, sameValue } from "../../constants.js";
import { CONSTANT, type Node } from "../../module.js";
import { Op } from "../../ops.js";
import { Kind } from "../../types.js";

/** A scalar constant itself, or the one that fills a vector. */
export function uniformConstant(node: Node): Node | undefined {
  if (node.op === Op.Const) return node;
  if (node.id !== CONSTANT || node.type.kind !== Kind.Vector) return undefined;
  if (node.op === Op.Zero) return constant(node.type.element, 0);
  const first = node.op === Op.Aggregate ? node.args[0] : undefined;
  return first?.op === Op.Const && node.args.every((lane) => sameValue(lane, first)) ? first : undefined;
}

export function isNot(node: Node): boolean {
  return node.op === Op.Xor && isValue(node.args[1], -1);
}

export function isExtension({ op }: Node): boolean {
  return op === Op.ZExt || op === Op.SExt;
}

/** Swaps the first two arguments if only the first is a constant, and says whether it did. */
export function putConstantRight({ args }: Node): boolean {
  const first = args[0];
  if (first.id !== CONSTANT || args[1].id === CONSTANT) return false;
  args[0] = args[1];
  args[1] = first;
  return true;
}
