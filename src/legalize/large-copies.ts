// A large aggregate that is loaded is kept as a private copy, since memory may change before the value is used. This
// spares that copy where it plainly can't: a store of the value becomes a MemMove, and a member is loaded on its own.

import { hasEffects, isPlainAccess } from "../../ir/analysis/effects.js";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { alignmentOf } from "../../ir/core/access.js";
import { Flag } from "../../ir/core/flags.js";
import { alignAt, type DataLayout } from "../../ir/core/layout.js";
import type { Func, Node } from "../../ir/core/module.js";
import { Op, Trait } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";

/** An aggregate of more bytes than this is moved from memory to memory, and not through registers. */
const LARGE_BYTES = 256;

export function isLarge(layout: DataLayout, type: Type): boolean {
  return type.isAggregate && layout.sizeOf(type) > LARGE_BYTES;
}

function isLargeLoad(layout: DataLayout, node: Node): boolean {
  return node.op === Op.Load && isLarge(layout, node.type) && isPlainAccess(node);
}

export function mergeLargeCopies(fn: Func, layout: DataLayout): void {
  if (!fn.nodesWith(Trait.Access).some((node) => isLargeLoad(layout, node))) return;
  const emit = new Emitter(fn);
  // The large loads since the last effect, which a terminator is too.
  const fresh = new Set<Node>();
  rewrite(emit, (node) => {
    const [value] = node.args;
    let result: Node | undefined = node;
    if (node.op === Op.Store && fresh.has(value)) result = move(emit, layout, node);
    else if (node.op === Op.ExtractValue && fresh.has(value)) result = loadMember(emit, layout, node);
    if (hasEffects(node)) fresh.clear();
    else if (result && isLargeLoad(layout, result)) fresh.add(result);
    return result;
  });
  removeDeadCode(fn);
}

function move(emit: Emitter, layout: DataLayout, { args: [load, to], access, flags }: Node): undefined {
  const fromAlign = Math.min(alignmentOf(load.access), 1 << 30);
  emit.copyBytes(to, load.args[0], layout.sizeOf(load.type), alignmentOf(access), fromAlign, Op.MemMove).flags = flags;
}

function loadMember(emit: Emitter, layout: DataLayout, { args: [load], aux }: Node): Node {
  let { type } = load;
  let offset = 0;
  for (const index of aux as readonly number[]) {
    offset += layout.offsetOf(type, index);
    type = type.member(index);
  }
  const member = emit.load(
    type,
    emit.offset(load.args[0], offset, Flag.InBounds),
    alignAt(alignmentOf(load.access), offset),
  );
  member.flags = load.flags;
  return member;
}
