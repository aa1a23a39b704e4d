// What the passes before selection note in a node's flags, for the rules' hooks to read.

import { isConstant } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";

export enum Mark {
  /** The scalar unit computes it, or it arrives in a scalar register. */
  Scalar = 1 << 18,
  /** A load of whole, aligned words that the kernel cannot have written yet. On a branch, this bit is `Flag.Unroll`. */
  Unwritten = 1 << 19,
}

export function isScalar(node: Node): boolean {
  return (node.flags & Mark.Scalar) !== 0 || isConstant(node);
}
