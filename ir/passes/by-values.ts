// For targets that pass `byval` parameters in memory that can be read where it lies.

import { isPlainAccess } from "../analysis/effects.js";
import { Flag } from "../core/flags.js";
import type { DataLayout } from "../core/layout.js";
import { CONSTANT, type Func, type Module, type Node, type ParamAttributes } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { Kind, pointerType, Space, type Type } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import { intTable } from "../support/tables.js";

const byValuesOf = (fn: Func) => fn.params.filter((param) => (param.aux as ParamAttributes).byval);

/** The `byval` parameters that are only read, which need no copy. It moves their GEPs to `space`. */
export function readOnlyByValues(fn: Func, space: number): Set<Node> {
  const { readOnly, steps } = findReadOnly(fn);
  for (const [step, root] of steps) if (readOnly.has(root)) step.type = pointerType(space);
  return readOnly;
}

/** The pointers into a kernel's `byval` parameters that still hold what the launch gave. */
export function launchedMemory(fn: Func): Set<Node> {
  const { readOnly, steps } = findReadOnly(fn);
  const isIntact = (param: Node) => readOnly.has(param) || (param.aux as ParamAttributes).gridConstant;
  return new Set(steps.filter(([, root]) => isIntact(root)).map(([step]) => step));
}

export function copiesByValues(fn: Func): boolean {
  return findReadOnly(fn).readOnly.size < byValuesOf(fn).length;
}

/** A private copy of the `byval` parameter, which lies at `source`. The pointer has the parameter's type. */
export function copyOf(emit: Emitter, layout: DataLayout, param: Node, source: Node, sourceAlign: number): Node {
  const { byval, align = 1 } = param.aux as ParamAttributes & { byval: Type };
  const copy = emit.alloca(byval, Math.max(align, sourceAlign));
  // As bytes, since a copy must keep what a union has in another member's padding.
  emit.copyBytes(copy, source, layout.sizeOf(byval), sourceAlign, sourceAlign);
  const generic = param.type === copy.type ? copy : emit.cast(Op.AddrSpaceCast, copy, pointerType());
  return emit.cast(Op.AddrSpaceCast, generic, param.type);
}

/** Makes now the copies that a kernel's calling convention would, so that they can be promoted. Says whether it made any. */
export function copyByValues(fn: Func, layout: DataLayout): boolean {
  if (!fn.isKernel) return false;
  const { readOnly } = findReadOnly(fn);
  const isCopied = (param: Node) =>
    !readOnly.has(param) && param.type.space === Space.Generic && !(param.aux as ParamAttributes).gridConstant;
  const params = byValuesOf(fn).filter(isCopied);
  if (params.length === 0) return false;
  const users = fn.blocks.flatMap(({ nodes }) => nodes);
  const copies = new Map<Node, Node>();
  const emit = new Emitter(fn);
  emit.atStart(() => {
    for (const param of params) {
      const { byval, align } = param.aux as ParamAttributes & { byval: Type };
      emit.at = param.at;
      copies.set(param, copyOf(emit, layout, param, param, align ?? layout.alignOf(byval)));
    }
  });
  for (const { args } of users) for (let i = 0; i < args.length; i++) args[i] = copies.get(args[i]) ?? args[i];
  return true;
}

/** `steps` has each pointer into a parameter, with that parameter. */
function findReadOnly(fn: Func): { readOnly: Set<Node>; steps: [Node, Node][] } {
  const readOnly = new Set(byValuesOf(fn));
  const steps = [...readOnly].map((param): [Node, Node] => [param, param]);
  if (readOnly.size === 0) return { readOnly, steps };
  // By id: the index of the parameter that a pointer leads into.
  const roots = intTable(fn.nodeCount, -1);
  for (const { id, imm } of readOnly) roots[id] = imm;
  const rootOf = ({ id }: Node) => (id === CONSTANT ? -1 : roots[id]);
  const phis: Node[] = [];
  const leak = (pointer: Node) => rootOf(pointer) >= 0 && readOnly.delete(fn.params[rootOf(pointer)]);
  for (const { nodes } of fn.blocks) {
    for (let n = 0; n < nodes.length; n++) {
      const node = nodes[n];
      const { op, args } = node;
      if (hasTrait(op, Trait.Numeric) || (op === Op.Load && isPlainAccess(node))) continue;
      if (op === Op.Phi) phis.push(node);
      else if (op === Op.GEP && rootOf(args[0]) >= 0 && isStep(fn, node)) {
        roots[node.id] = rootOf(args[0]);
        steps.push([node, fn.params[roots[node.id]]]);
      } else if (op === Op.MemCpy && fn.isKernel && !(node.flags & Flag.Volatile)) leak(args[0]);
      else for (let i = 0; i < args.length; i++) leak(args[i]);
    }
  }
  for (const { args } of phis) args.forEach(leak);
  return { readOnly, steps };
}

/** Only a kernel may have the address of a parameter in a register, so elsewhere the offsets must be constant. */
function isStep(fn: Func, { type, args }: Node): boolean {
  return type.kind === Kind.Pointer && (fn.isKernel || args.slice(1).every(isNearConstant));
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

/** Those of the functions that are no kernels, whose copies are always private. */
export function foreignCalleeSpaces(module: Module): Set<number> {
  const callees = module.functions.filter(({ isKernel }) => !isKernel);
  return foreignByValueSpaces(module, callees);
}

function isNearConstant({ op, aux, imm }: Node): boolean {
  return op === Op.Const && aux === undefined && imm >= 0 && imm < 2 ** 16;
}
