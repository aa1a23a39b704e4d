// Which loads read memory that no thread can have written yet, as a scalar load must: it doesn't see vector stores.

import { hasEffects, isPlainAccess } from "../../../ir/analysis/effects.js";
import { NO_LOOP } from "../../../ir/analysis/loops.js";
import { alignmentOf, Scope, scopeOf, spaceOf } from "../../../ir/core/access.js";
import { Flag } from "../../../ir/core/flags.js";
import { Property } from "../../../ir/core/intrinsic-records.js";
import type { Intrinsic } from "../../../ir/core/intrinsics.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import type { Flow } from "../flow/shape.js";
import { mayAlias } from "./aliases.js";

/** Any more stores are taken to write anywhere, so that time stays linear. */
const MAX_STORES = 16;

/** A position counts the function's nodes, in the order of their blocks. */
export class GlobalWrites {
  /** Each with the first position that it may come before. */
  private readonly stores: { readonly store: Node; from: number }[] = [];
  /** From here on, anything may have been written. */
  private unknownFrom = Infinity;

  constructor({ blocks, isKernel }: Func, { loopOf, outer }: Flow) {
    if (!isKernel) {
      this.unknownFrom = 0;
      return;
    }
    let position = 0;
    let loopStart = 0;
    let furthestTarget = 0;
    // Where every wave meets the same barriers, none is past one while another waits there, and they show only earlier stores.
    let firstUnevenBarrier = Infinity;
    for (const { id, nodes, succs } of blocks) {
      const isPassedOnce = loopOf[id] === NO_LOOP && furthestTarget <= id;
      if (loopOf[id] === id && outer[id] === NO_LOOP) loopStart = position;
      for (let i = 0; i < nodes.length - 1; i++) {
        const node = nodes[i];
        if (!mayWriteGlobal(node)) continue;
        const from = loopOf[id] === NO_LOOP ? position + i : loopStart;
        if (joinsBlock(node)) {
          if (!isPassedOnce) firstUnevenBarrier = Math.min(firstUnevenBarrier, from);
        } else if (isPlainStore(node) && this.stores.length < MAX_STORES) this.stores.push({ store: node, from });
        else this.unknownFrom = Math.min(this.unknownFrom, from);
      }
      position += nodes.length;
      for (const succ of succs) furthestTarget = Math.max(furthestTarget, succ.id);
    }
    if (this.unknownFrom !== Infinity) this.unknownFrom = Math.min(this.unknownFrom, firstUnevenBarrier);
    for (const each of this.stores) each.from = Math.min(each.from, firstUnevenBarrier);
  }

  /** Whether the load at that position is of whole, aligned words that none of them can have changed. */
  isUnwritten(load: Node, position: number): boolean {
    const space = spaceOf(load.access);
    if (alignmentOf(load.access) < 4) return false;
    if (space !== Space.Global) return space === Space.Constant;
    if (load.flags & Flag.Invariant) return true;
    if (position >= this.unknownFrom) return false;
    return this.stores.every(({ store, from }) => position < from || !mayAlias(load, store));
  }
}

const joinsBlock = ({ op, access }: Node) => op === Op.Barrier || (op === Op.Fence && scopeOf(access) === Scope.Block);

const isPlainStore = (node: Node) => node.op === Op.Store && isPlainAccess(node);

/** Or show what another thread wrote there. */
function mayWriteGlobal(node: Node): boolean {
  if (!hasEffects(node)) return false;
  if (node.op === Op.Intrinsic) return (node.aux as Intrinsic).has(Property.Writes);
  const space = spaceOf(node.access);
  return !isPlainStore(node) || (space !== Space.Shared && space !== Space.Private);
}
