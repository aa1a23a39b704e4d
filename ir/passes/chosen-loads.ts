// C++'s `min` and `max` choose between references. A load of the chosen local is a choice of their values, and then they need no memory.

import { alignmentOf } from "../core/access.js";
import type { DataLayout } from "../core/layout.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import type { Type } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";

const MAX_DEPTH = 4;

const uncast = (address: Node) => (address.op === Op.AddrSpaceCast ? address.args[0] : address);

/** Undefined unless every address that it may have is a local's, and so safe to read. */
export function loadOfChoice(emit: Emitter, layout: DataLayout, load: Node): Node | undefined {
  return uncast(load.args[0]).op === Op.Select && holds(layout, load.args[0], load, MAX_DEPTH)
    ? read(emit, load.args[0], load)
    : undefined;
}

function holds(layout: DataLayout, address: Node, load: Node, depth: number): boolean {
  const { op, args, aux, access } = uncast(address);
  if (op === Op.Select)
    return depth > 0 && holds(layout, args[1], load, depth - 1) && holds(layout, args[2], load, depth - 1);
  if (op !== Op.Alloca || args.length > 0 || alignmentOf(access) < alignmentOf(load.access)) return false;
  return layout.sizeOf(aux as Type) >= layout.storeSize(load.type);
}

function read(emit: Emitter, address: Node, load: Node): Node {
  const place = uncast(address);
  if (place.op !== Op.Select) return emit.load(load.type, place, alignmentOf(load.access));
  const [condition, a, b] = place.args;
  return emit.select(condition, read(emit, a, load), read(emit, b, load));
}
