// An `atomicrmw elementwise` is atomic in each lane alone, and so is read as one atomic a lane.

import { alignmentOf, makeAccess, orderingOf, scopeOf } from "../core/access.js";
import { constant, undef } from "../core/constants.js";
import { alignAt, type DataLayout } from "../core/layout.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i8, i32 } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";

/** `whole` is the last node that was emitted, and is taken out. */
export function splitIntoLanes(emit: Emitter, layout: DataLayout, whole: Node): Node {
  const { type, args, access } = whole;
  emit.block.nodes.pop();
  let result = undef(type);
  for (let lane = 0; lane < type.length; lane++) {
    const offset = lane * layout.storeSize(type.element);
    const address = emit.append(Op.GEP, args[0].type, [args[0], constant(i32, offset)]);
    address.aux = i8;
    const value = emit.append(Op.ExtractElement, type.element, [args[1], constant(i32, lane)]);
    const old = emit.make(Op.AtomicRMW, type.element, [address, value], whole.imm, whole.flags);
    old.access = makeAccess(alignAt(alignmentOf(access), offset), orderingOf(access), scopeOf(access));
    result = emit.withMember(result, lane, old);
  }
  return result;
}
