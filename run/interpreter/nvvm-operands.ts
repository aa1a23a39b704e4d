// An NVVM intrinsic's operands in the forms that run/nvidia takes.

import type { Node } from "../../ir/core/module.js";
import type { Pointer } from "../nvidia/warp.js";
import { memorySpace } from "./addresses.js";
import type { Decoder } from "./thread.js";
import type { Value } from "./values.js";

export function pointerOperand({ setting, slot }: Decoder, { args }: Node, index: number): (r: Value[]) => Pointer {
  const { type } = args[index];
  const p = slot(args[index]);
  const space = memorySpace(setting.layout, type.space);
  return (r) => ({ space, address: Number(r[p]) });
}

/** An unsigned integer, or `otherwise` if the call has no such operand. */
export function numberOperand({ slot }: Decoder, { args }: Node, index: number, otherwise = 0): (r: Value[]) => number {
  if (index >= args.length) return () => otherwise;
  const a = slot(args[index]);
  return (r) => Number(r[a]);
}
