// Peepholes for conversions: pairs that cancel or join, and wide arithmetic of which only the low word is used.

import { isValue } from "../../constants.js";
import type { Emitter } from "../../emitter.js";
import type { DataLayout } from "../../layout.js";
import type { Node } from "../../module.js";
import { Flag, Op, opSet } from "../../ops.js";
import { i32, i64, Kind, type Type } from "../../types.js";
import { activeBits } from "../known-bits.js";
import { isExtension } from "./operands.js";

/** Their low bits depend only on low bits. Mul is left whole, since one instruction gives both of its words. */
const WRAPPING = opSet(Op.Add, Op.Sub, Op.And, Op.Or, Op.Xor);

export function simplifyCast(emit: Emitter, layout: DataLayout, { op, type, args }: Node): Node | undefined {
  const a = args[0];
  if (a.type === type) return op === Op.BitCast ? a : undefined;
  const source = a.args[0];
  switch (op) {
    case Op.ZExt:
    case Op.SExt:
      if (a.op === Op.ZExt || a.op === op) return emit.make(a.op, type, [source], 0, a.flags & Flag.NNeg);
      return undefined;
    case Op.Trunc:
      if (a.op === Op.Trunc || isExtension(a)) return emit.resize(source, type, a.op);
      return type.kind === Kind.Int ? narrowed(emit, a, type) : undefined;
    case Op.BitCast:
      return a.op === Op.BitCast ? emit.cast(Op.BitCast, source, type) : undefined;
    case Op.IntToPtr:
      return a.op === Op.PtrToInt && source.type === type && a.type.bits >= layout.bitsOf(type) ? source : undefined;
    case Op.PtrToInt:
      return a.op === Op.IntToPtr && source.type === type && type.bits <= layout.bitsOf(a.type) ? source : undefined;
    default:
      return undefined;
  }
}

function narrowed(emit: Emitter, wide: Node, type: Type): Node | undefined {
  if (wide.op === Op.LShr || wide.op === Op.AShr) return highProduct(emit, wide, type);
  if (WRAPPING[wide.op] === 0 || type.bits !== 32) return undefined;
  const isFree = (arg: Node) => arg.op === Op.Const || (isExtension(arg) && arg.args[0].type.bits <= type.bits);
  const [a, b] = wide.args;
  if (!isFree(a) || !isFree(b)) return undefined;
  return emit.binary(wide.op, emit.cast(Op.Trunc, a, type), emit.cast(Op.Trunc, b, type));
}

/** The upper word of a product of two words. */
function highProduct(emit: Emitter, { args: [product, amount] }: Node, type: Type): Node | undefined {
  if (type !== i32 || product.op !== Op.Mul || product.type !== i64 || !isValue(amount, 32)) return undefined;
  const [a, b] = product.args;
  if (activeBits(a) > 32 || activeBits(b) > 32) return undefined;
  return emit.binary(Op.MulHiU, emit.cast(Op.Trunc, a, type), emit.cast(Op.Trunc, b, type));
}
