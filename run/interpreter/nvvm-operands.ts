// An NVVM intrinsic's operands in the forms that run/nvidia takes.

import { spaceOf } from "../../ir/core/access.js";
import type { Intrinsic } from "../../ir/core/intrinsics.js";
import type { Node } from "../../ir/core/module.js";
import { Kind } from "../../ir/core/types.js";
import { Space as MemorySpace } from "../cpu/memory.js";
import type { Pointer } from "../nvidia/warp.js";
import { memorySpace } from "./addresses.js";
import type { Decoder } from "./thread.js";
import type { Value } from "./values.js";

/** The shared memory of a whole cluster, of which a thread can reach only its own block's here. */
const CLUSTER_SPACE = 7;

/** In legal IR a pointer is an integer, whose space is in the record or, if that leaves it open, in the node's access. */
export function pointerOperand({ setting, slot }: Decoder, node: Node, index: number): (r: Value[]) => Pointer {
  const { type } = node.args[index];
  const declared = /^ptr(\d*)$/.exec((node.aux as Intrinsic).params[index]);
  const number = type.kind === Kind.Pointer ? type.space : declared ? Number(declared[1]) : spaceOf(node.access);
  const p = slot(node.args[index]);
  if (number === CLUSTER_SPACE) return (r) => ({ space: MemorySpace.Shared, address: Number(r[p]) >>> 0 });
  const space = memorySpace(setting.layout, number);
  return (r) => ({ space, address: Number(r[p]) });
}

/** An unsigned integer, or `otherwise` if the call has no such operand. */
export function numberOperand({ slot }: Decoder, { args }: Node, index: number, otherwise = 0): (r: Value[]) => number {
  if (index >= args.length) return () => otherwise;
  const a = slot(args[index]);
  return (r) => Number(r[a]);
}
