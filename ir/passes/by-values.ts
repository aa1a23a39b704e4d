// For targets that pass `byval` parameters in memory that can be read where it lies.

import { isPlainAccess } from "../effects.js";
import { CONSTANT, type Func, type Node, type ParamAttributes } from "../module.js";
import { Op } from "../ops.js";
import { Kind, pointerType } from "../types.js";

/**
 * The `byval` parameters that are only loaded from, which need no copy. It moves their GEPs to `space`.
 * Only a kernel may have the address of a parameter in a register, so elsewhere the offsets must be constant.
 */
export function readOnlyByValues(fn: Func, space: number): Set<Node> {
  const readOnly = new Set(fn.params.filter((param) => (param.aux as ParamAttributes).byval));
  if (readOnly.size === 0) return readOnly;
  const roots = new Map([...readOnly].map((param) => [param, param]));
  const nodes = fn.blocks.flatMap((block) => block.nodes);
  const steps = ({ op, type, args }: Node) =>
    op === Op.GEP && type.kind === Kind.Pointer && (fn.isKernel || args.slice(1).every(isNearConstant));
  for (const node of nodes) {
    const root = steps(node) && roots.get(node.args[0]);
    if (root) roots.set(node, root);
  }
  for (const node of nodes) {
    if (roots.has(node) || (node.op === Op.Load && isPlainAccess(node))) continue;
    for (const arg of node.args) if (arg.id !== CONSTANT) readOnly.delete(roots.get(arg) as Node);
  }
  for (const [node, root] of roots) if (readOnly.has(root)) node.type = pointerType(space);
  return readOnly;
}

function isNearConstant({ op, aux, imm }: Node): boolean {
  return op === Op.Const && aux === undefined && imm >= 0 && imm < 2 ** 16;
}
