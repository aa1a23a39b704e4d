// Turns the searches over a vector's lanes, which a vectoriser leaves after a loop, into one choice a lane.

import { constant } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { Node } from "../core/module.js";
import { i1, Kind } from "../core/types.js";
import { IntCondition } from "../core/variants.js";
import type { Emitter } from "../edit/emitter.js";
import { laneOf } from "./masked-accesses.js";

type Search = (emit: Emitter, call: Node) => Node | undefined;

const SEARCHES: Readonly<Record<string, Search>> = {
  "llvm.experimental.cttz.elts"(emit, { type, args: [vector] }) {
    if (type.kind !== Kind.Int) return undefined;
    let first = constant(type, vector.type.length);
    for (let lane = vector.type.length - 1; lane >= 0; lane--)
      first = emit.select(emit.icmp(IntCondition.Ne, laneOf(emit, vector, lane), 0), constant(type, lane), first);
    return first;
  },
  "llvm.experimental.vector.extract.last.active"(emit, { type, args: [vector, mask, otherwise] }) {
    if (vector.type.element !== type || mask.type !== vector.type.withScalar(i1)) return undefined;
    let last = otherwise;
    for (let lane = 0; lane < vector.type.length; lane++)
      last = emit.select(laneOf(emit, mask, lane), laneOf(emit, vector, lane), last);
    return last;
  },
};

/** What replaces the call; undefined if it is of another intrinsic, or its types don't go together. */
export function expandLaneSearch(emit: Emitter, call: Node): Node | undefined {
  return call.args[0]?.type.kind === Kind.Vector ? SEARCHES[(call.aux as Intrinsic).name]?.(emit, call) : undefined;
}
