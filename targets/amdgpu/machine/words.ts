// The IR's constants as the words that instructions read.

import { constant as number, sameValue } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, i64 } from "../../../ir/core/types.js";
import type { InstrInfo } from "../../../src/machine/info.js";
import { inlineCode, literalWord } from "../isa/constants.js";
import { type Constant, constant, type ValueInfo } from "../isa/instruction.js";
import type { Family } from "../isa/table.js";

/** A narrow constant is extended by its sign, so true fills a lane mask. What is undefined is 0. */
export function wordOf({ op, type, imm, aux, args }: Node, index: number): number {
  if (op === Op.Aggregate && type.bits === 64) return wordOf(args[index], 0);
  if (op === Op.Aggregate) return (wordOf(args[0], 0) & 0xffff) | (wordOf(args[1], 0) << 16);
  if (op !== Op.Const) return 0;
  if (typeof aux === "bigint") return Number(BigInt.asIntN(32, aux >> BigInt(32 * index)));
  return index === 0 ? imm : imm >> 31;
}

/** An operand that is a 16-bit integer reads only so many bits, and its literal may have no more. */
export function constantFor(node: Node, { type }: ValueInfo): Constant {
  const low = wordOf(node, 0);
  return type === "i16" && (low < -16 || low > 0xffff) ? constant(low & 0xffff) : constant(low, wordOf(node, 1));
}

/** Selectors pick what is read of a pair of floats, and of a mixed source. No constant but 0, or a lone half, is safe there. */
export function isPicked({ operands }: InstrInfo, { type }: ValueInfo): boolean {
  return type === "v2f32" || (type === "f16" && operands.some(({ name }) => name === "op_sel_hi"));
}

export function wordNode(node: Node, index: number): Node {
  return node.op === Op.Undef ? node : number(i32, wordOf(node, index));
}

export function pairNode(low: Node, high: Node): Node {
  return number(i64, (BigInt(wordOf(high, 0)) << 32n) | BigInt(wordOf(low, 0) >>> 0));
}

/** The families disagree on the high half that a packed instruction reads from an inline constant, unless that is 0. */
export function isInline(family: Family, value: Constant, { takesInline, type }: ValueInfo): boolean {
  return takesInline && (type.startsWith("v2") ? value.low <= 64 : inlineCode(family, value, type) !== undefined);
}

/** Instructions differ in how they extend a 64-bit integer's literal, so it must be one that they agree on. */
export function fitsLiteral(family: Family, value: Constant, { type, dwords }: ValueInfo): boolean {
  if (type.startsWith("v2")) return inlineCode(family, value, type) === undefined;
  return dwords === 1 || (type === "f64" ? value.low === 0 : value.high === 0 && value.low < 2 ** 31);
}

export interface Literal {
  readonly node: Node;
  readonly slot: ValueInfo;
}

/** Whether one read of one word serves both. A 16-bit operand cuts its constant short, so equal values are not enough. */
export function isOneLiteral(a: Literal, b: Literal): boolean {
  const word = ({ node, slot }: Literal) => literalWord(constantFor(node, slot), slot.type);
  return sameValue(a.node, b.node) && a.slot.dwords === b.slot.dwords && word(a) === word(b);
}
