// C++'s `min` and `max` choose between references. A load of the chosen local is a choice of their values, and then they need no memory.

import { isPlainAccess } from "../analysis/effects.js";
import { removeDeadCode } from "../analysis/uses.js";
import { alignmentOf } from "../core/access.js";
import type { DataLayout } from "../core/layout.js";
import type { Func, Node } from "../core/module.js";
import { Op, pointerIndex, Trait } from "../core/ops.js";
import type { Type } from "../core/types.js";
import { Emitter, rewrite } from "../edit/emitter.js";

const MAX_DEPTH = 4;

const uncast = (address: Node) => (address.op === Op.AddrSpaceCast ? address.args[0] : address);

function choicesOf(address: Node, depth = MAX_DEPTH): Node[] {
  const place = uncast(address);
  return place.op === Op.Select && depth > 0
    ? place.args.slice(1).flatMap((arm) => choicesOf(arm, depth - 1))
    : [place];
}

/** Says whether it split any. */
export function splitChosenLoads(fn: Func, layout: DataLayout): boolean {
  if (!fn.mayHave(Trait.Alloca)) return false;
  const isChosen = (node: Node) => node.op === Op.Load && uncast(node.args[0]).op === Op.Select && isPlainAccess(node);
  // Each is then safe to read, chosen or not.
  const holds = (place: Node, { type, access }: Node) =>
    place.op === Op.Alloca &&
    place.args.length === 0 &&
    alignmentOf(place.access) >= alignmentOf(access) &&
    layout.sizeOf(place.aux as Type) >= layout.storeSize(type);
  const loads = fn
    .nodesWith(Trait.Access)
    .filter((load) => isChosen(load) && choicesOf(load.args[0]).every((place) => holds(place, load)));
  if (loads.length === 0) return false;
  const staying = otherwiseUsed(fn);
  const split = new Set(loads.filter(({ args }) => !choicesOf(args[0]).some((place) => staying.has(place))));
  if (split.size === 0) return false;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => (split.has(node) ? read(emit, node.args[0], node) : node), Trait.Access);
  removeDeadCode(fn);
  return true;
}

/** The locals whose addresses are not just chosen between, loaded and stored to. */
function otherwiseUsed({ blocks }: Func): Set<Node> {
  const used = new Set<Node>();
  for (const { op, args } of blocks.flatMap(({ nodes }) => nodes)) {
    if (op === Op.Select || op === Op.AddrSpaceCast || op === Op.Load) continue;
    for (const [index, arg] of args.entries()) {
      const isFixedPlace = op === Op.Store && index === pointerIndex(op) && uncast(arg).op !== Op.Select;
      if (!isFixedPlace) for (const place of choicesOf(arg)) if (place.op === Op.Alloca) used.add(place);
    }
  }
  return used;
}

function read(emit: Emitter, address: Node, load: Node): Node {
  const place = uncast(address);
  if (place.op !== Op.Select) return emit.load(load.type, place, alignmentOf(load.access));
  const [condition, a, b] = place.args;
  return emit.select(condition, read(emit, a, load), read(emit, b, load));
}
