// Moves small allocas from scratch to LDS, which answers many times sooner. Each becomes an array with an element for each
// thread that a block may have, while that leaves room for as many of the largest blocks as a compute unit can hold.

import { isPlainAccess } from "../../../ir/analysis/effects.js";
import { alignmentOf } from "../../../ir/core/access.js";
import { undef } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import { alignUp } from "../../../ir/core/layout.js";
import { CONSTANT, type Func, type Module, type Node, Variable } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { arrayType, i8, i32, Kind, pointerType, Space, type Type } from "../../../ir/core/types.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import { globalsReachedFrom } from "../../../ir/passes/dead-globals.js";
import type { Family } from "../isa/table.js";

const MAX_ALIGNMENT = 16;

export function movePrivateToLds(module: Module, fn: Func, family: Family, maxThreads: number): void {
  if (fn.nodesWith(Trait.Alloca).length === 0) return;
  let room = roomIn(module, fn, family.ldsPerThread * maxThreads);
  const derived = room > 0 ? findContained(fn) : new Map<Node, Node[]>();
  const strides = new Map<Node, number>();
  for (const alloca of derived.keys()) {
    const align = alignmentOf(alloca.access);
    const stride = alignUp(module.layout.sizeOf(alloca.aux as Type), Math.max(align, 4));
    const bytes = alignUp(stride * maxThreads, MAX_ALIGNMENT);
    if (stride === 0 || align > MAX_ALIGNMENT || bytes > room) continue;
    room -= bytes;
    strides.set(alloca, stride);
  }
  if (strides.size === 0) return;

  const emit = new Emitter(fn);
  let thread: Node | undefined;
  rewrite(emit, (node) => {
    const stride = strides.get(node);
    if (stride === undefined) return node;
    thread ??= threadInBlock(emit);
    const variable = new Variable(`${fn.name}.private`, arrayType(i8, stride * maxThreads), Space.Shared);
    variable.initializer = undef(variable.type);
    variable.align = Math.max(alignmentOf(node.access), 4);
    for (const pointer of derived.get(node) as Node[]) pointer.type = pointerType(Space.Shared);
    return emit.offset(variable.address, emit.binary(Op.Mul, thread, stride), Flag.InBounds);
  });
}

/** What the kernel's own variables leave of so many bytes, even with the worst padding. Nothing, if its size is not ours to say. */
function roomIn({ layout }: Module, fn: Func, bytes: number): number {
  if (fn.attributes.has("amdgpu-lds-size") || fn.params.some(({ type }) => type.space === Space.Shared)) return 0;
  let room = bytes;
  let widest = 0;
  for (const global of globalsReachedFrom([fn])) {
    if (!(global instanceof Variable) || global.space !== Space.Shared) continue;
    if (!global.initializer) return 0;
    const align = Math.max(global.align || layout.alignOf(global.type), MAX_ALIGNMENT);
    room -= alignUp(layout.sizeOf(global.type), align);
    widest = Math.max(widest, align);
  }
  return room - widest;
}

/** The allocas whose addresses are only offset and accessed, each with those offset addresses. */
function findContained({ blocks }: Func): Map<Node, Node[]> {
  const derived = new Map<Node, Node[]>();
  const sources = new Map<Node, Node>();
  for (const node of blocks[0].nodes) {
    if (node.op !== Op.Alloca || node.args.length > 0) continue;
    derived.set(node, []);
    sources.set(node, node);
  }
  const nodes = blocks.flatMap((block) => block.nodes.filter(({ op }) => !hasTrait(op, Trait.Numeric)));
  for (const node of nodes) {
    const source = node.op === Op.GEP && node.type.kind === Kind.Pointer ? sources.get(node.args[0]) : undefined;
    if (!source) continue;
    sources.set(node, source);
    derived.get(source)?.push(node);
  }
  for (const user of nodes) {
    user.args.forEach((arg, index) => {
      const source = arg.id === CONSTANT ? undefined : sources.get(arg);
      if (source && !(sources.has(user) || onlyAccesses(user, index))) derived.delete(source);
    });
  }
  return derived;
}

function onlyAccesses(user: Node, index: number): boolean {
  const { op } = user;
  const isTransfer = op === Op.MemCpy || op === Op.MemSet;
  return (op === Op.Load || (op === Op.Store && index === 1) || isTransfer) && isPlainAccess(user);
}

function threadInBlock(emit: Emitter): Node {
  let thread = emit.make(Op.ThreadId, i32, [], 2);
  for (const axis of [1, 0]) {
    const rows = emit.binary(Op.Mul, thread, emit.make(Op.BlockDim, i32, [], axis));
    thread = emit.binary(Op.Add, rows, emit.make(Op.ThreadId, i32, [], axis));
  }
  return thread;
}
