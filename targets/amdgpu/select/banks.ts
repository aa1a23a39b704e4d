// Marks the values that the scalar unit computes: those that are uniform, have their operands in scalar registers, and
// have a rule that needs no vector instruction.

import { hasEffects, isPlainAccess } from "../../../ir/analysis/effects.js";
import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { alignmentOf, spaceOf } from "../../../ir/core/access.js";
import { Flag } from "../../../ir/core/flags.js";
import { Property } from "../../../ir/core/intrinsic-records.js";
import type { Intrinsic } from "../../../ir/core/intrinsics.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { i1, i32, Space } from "../../../ir/core/types.js";
import type { Flow } from "../flow/shape.js";
import { isAlwaysUniform } from "../flow/uniformity.js";
import { isScalar, Mark } from "./marks.js";

/** After these, a scalar phi that still has an argument in a vector register reads that from a lane. */
const MAX_ROUNDS = 4;

export function selectBanks(fn: Func, flow: Flow, hasScalarRule: (node: Node) => boolean): void {
  const firstWritten = fn.isKernel ? firstWrite(fn, flow) : 0;
  for (const param of fn.params) if (!(param.flags & Flag.Divergent)) param.flags |= Mark.Scalar;
  const phis: Node[] = [];
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    let position = 0;
    for (const { nodes } of fn.blocks) {
      for (let i = 0; i < nodes.length; i++, position++) {
        const node = nodes[i];
        if (node.flags & Flag.Divergent || (round > 1 && !isScalar(node))) continue;
        if (node.op === Op.Load && isUnwritten(node, position < firstWritten)) node.flags |= Mark.Unwritten;
        node.flags |= Mark.Scalar;
        if (isAlwaysUniform(node)) continue;
        if (node.op === Op.Phi && round === 1) phis.push(node);
        else if (!hasScalarArgs(node) || (round === 1 && !isFree(node) && !hasScalarRule(node)))
          node.flags &= ~Mark.Scalar;
      }
    }
    if (phis.every((phi) => !isScalar(phi) || hasScalarArgs(phi))) return;
  }
}

/** A run of words, here, is a buffer's descriptor. */
const isFree = ({ op, type }: Node) =>
  op === Op.BlockId ||
  op === Op.Freeze ||
  op === Op.Fence ||
  op === Op.ExtractValue ||
  (op === Op.Aggregate && type.element === i32) ||
  hasTrait(op, Trait.Terminator);

/** A uniform lane mask serves the scalar unit, wherever it was computed. */
function hasScalarArgs({ args }: Node): boolean {
  for (let i = 0; i < args.length; i++) if (!isScalar(args[i]) && args[i].type !== i1) return false;
  return true;
}

function isUnwritten({ access, flags }: Node, isEarly: boolean): boolean {
  const space = spaceOf(access);
  if (alignmentOf(access) < 4) return false;
  return space === Space.Constant || (space === Space.Global && (isEarly || (flags & Flag.Invariant) !== 0));
}

/** How many nodes come before any that may write global memory or show another thread's writes, and its loops. */
function firstWrite({ blocks }: Func, { loopOf, outer }: Flow): number {
  let position = 0;
  let loopStart = 0;
  for (const { id, nodes } of blocks) {
    if (loopOf[id] === id && outer[id] === NO_LOOP) loopStart = position;
    for (let i = 0; i < nodes.length - 1; i++) {
      if (mayWriteGlobal(nodes[i])) return loopOf[id] === NO_LOOP ? position + i : loopStart;
    }
    position += nodes.length;
  }
  return position;
}

function mayWriteGlobal(node: Node): boolean {
  if (!hasEffects(node)) return false;
  if (node.op === Op.Intrinsic) return (node.aux as Intrinsic).has(Property.Writes);
  const space = spaceOf(node.access);
  return node.op !== Op.Store || !isPlainAccess(node) || (space !== Space.Shared && space !== Space.Private);
}
