// For targets that pass `byval` parameters in memory that can be read where it lies.

import { isPlainAccess } from "../analysis/effects.js";
import type { Func, Module, Node, ParamAttributes } from "../core/module.js";
import { Flag, Op } from "../core/ops.js";
import { Kind, pointerType, Space } from "../core/types.js";

const byValuesOf = (fn: Func) => fn.params.filter((param) => (param.aux as ParamAttributes).byval);

/** The `byval` parameters that are only read, which need no copy. It moves their GEPs to `space`. */
export function readOnlyByValues(fn: Func, space: number): Set<Node> {
  const { readOnly, roots } = findReadOnly(fn);
  for (const [node, root] of roots) if (readOnly.has(root)) node.type = pointerType(space);
  return readOnly;
}

export function copiesByValues(fn: Func): boolean {
  return findReadOnly(fn).readOnly.size < byValuesOf(fn).length;
}

/** Only a kernel may have the address of a parameter in a register, so elsewhere the offsets must be constant. */
function findReadOnly(fn: Func): { readOnly: Set<Node>; roots: Map<Node, Node> } {
  const readOnly = new Set(byValuesOf(fn));
  const roots = new Map([...readOnly].map((param) => [param, param]));
  if (readOnly.size === 0) return { readOnly, roots };
  const nodes = fn.blocks.flatMap((block) => block.nodes);
  const steps = ({ op, type, args }: Node) =>
    op === Op.GEP && type.kind === Kind.Pointer && (fn.isKernel || args.slice(1).every(isNearConstant));
  for (const node of nodes) {
    const root = steps(node) && roots.get(node.args[0]);
    if (root) roots.set(node, root);
  }
  for (const node of nodes) {
    if (roots.has(node) || (node.op === Op.Load && isPlainAccess(node))) continue;
    const onlyReadsSource = node.op === Op.MemCpy && fn.isKernel && !(node.flags & Flag.Volatile);
    for (const arg of onlyReadsSource ? [node.args[0]] : node.args) readOnly.delete(roots.get(arg) as Node);
  }
  return { readOnly, roots };
}

/** The spaces, other than the two that a private copy can be in, of these functions' `byval` parameters. */
export function foreignByValueSpaces({ sources }: Module, functions: readonly Func[]): Set<number> {
  const spaces = new Set<number>();
  for (const { type, at } of functions.flatMap(byValuesOf)) {
    const { space } = type;
    if (space === Space.Global || space === Space.Constant) spaces.add(space);
    else if (space !== Space.Generic && space !== Space.Private) {
      sources.fail(`a byval or byref parameter can't be in address space ${space}; leave the space out`, at);
    }
  }
  return spaces;
}

function isNearConstant({ op, aux, imm }: Node): boolean {
  return op === Op.Const && aux === undefined && imm >= 0 && imm < 2 ** 16;
}
