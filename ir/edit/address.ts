// Turns a GEP's indices into bytes. The arithmetic wraps in the layout's index type, as the GEP's own does.

import { isSmall, isValue, signedValue } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { Kind, type Type } from "../core/types.js";
import type { Emitter } from "./emitter.js";

/**
 * The bytes that a scalar GEP's constant indices add. `onIndex` is told of each other index, with the bytes of one step.
 * The result is a bigint only if a number couldn't hold it.
 */
export function constantOffset(
  layout: DataLayout,
  gep: Node,
  onIndex: (index: Node, stride: number) => void,
): number | bigint {
  let type = gep.aux as Type;
  let bytes = 0;
  let huge: bigint | undefined;
  for (let i = 1; i < gep.args.length; i++) {
    const index = gep.args[i];
    if (i > 1 && type.kind === Kind.Struct) {
      bytes += layout.offsetOf(type, index.imm);
      type = type.fields[index.imm];
      continue;
    }
    if (i > 1) type = type.element;
    if (isValue(index, 0)) continue;
    const stride = layout.sizeOf(type);
    if (index.op !== Op.Const) onIndex(index, stride);
    else if (isSmall(index) && Math.abs(index.imm * stride) < 2 ** 40) bytes += index.imm * stride;
    else huge = (huge ?? 0n) + signedValue(index) * BigInt(stride);
  }
  return huge === undefined ? bytes : huge + BigInt(bytes);
}

/** `value * factor`, as a shift where it can be. */
export function scaled(emit: Emitter, value: Node, factor: number, flags = 0): Node {
  if (factor === 1) return value;
  const shift = 31 - Math.clz32(factor);
  const isShift = factor > 0 && factor === 1 << shift && shift < value.type.bits;
  return isShift ? emit.binary(Op.Shl, value, shift, flags) : emit.binary(Op.Mul, value, factor, flags);
}
