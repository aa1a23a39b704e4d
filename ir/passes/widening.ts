// How an index reaches the width of an address, and which of its arithmetic can be seen through on the way.

import { Flag } from "../core/flags.js";
import type { DataLayout } from "../core/layout.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import type { Type } from "../core/types.js";
import { activeBits } from "./known-bits.js";

/** Arithmetic on a narrow value may be taken apart only if it commutes with this. */
export enum Widening {
  /** It is wide enough, and wraps as the address does. */
  None,
  Signed,
  Unsigned,
  /** It isn't negative, so either extension will do. */
  Either,
}

/** The integer that holds a pointer, by space. */
export type PointerRegisters = ReadonlyMap<number, Type> | undefined;

/** Where a pointer's register is narrower than the layout says, offsets are computed in that. */
export function offsetType(layout: DataLayout, registers: PointerRegisters, pointer: Type): Type {
  const indexType = layout.indexType(pointer);
  const register = registers?.get(pointer.space);
  return register && register.bits < indexType.bits ? register : indexType;
}

/** The widening of an extension's or an operation's operands, if widening them first gives the same as `widening` the node. */
export function wideningOfOperands(node: Node, widening: Widening, offset: Type): Widening | undefined {
  const { op, flags, args } = node;
  if (op === Op.SExt || op === Op.ZExt) {
    if (args[0].type.bits >= offset.bits) return Widening.None;
    if (op === Op.ZExt) return flags & Flag.NNeg ? Widening.Either : Widening.Unsigned;
    return widening === Widening.Unsigned ? undefined : Widening.Signed;
  }
  if (op === Op.Or) return flags & Flag.Disjoint ? widening : undefined;
  if (widening === Widening.None) return widening;
  if (op === Op.Sub) return widening !== Widening.Unsigned && flags & Flag.Nsw ? Widening.Signed : undefined;
  if (widening !== Widening.Signed && flags & Flag.Nuw) return widening;
  if (widening !== Widening.Unsigned && flags & Flag.Nsw) return Widening.Signed;
  const right = op === Op.Shl ? args[1].imm : activeBits(args[1]);
  const needed = op === Op.Add ? Math.max(activeBits(args[0]), right) + 1 : activeBits(args[0]) + right;
  return needed < node.type.bits ? widening : undefined;
}

/** Whether a constant operand stands for its signed value. */
export const isTakenAsSigned = ({ imm }: Node, widening: Widening) =>
  imm >= 0 || widening === Widening.None || widening === Widening.Signed;
