// Takes a vector's `llvm.powi` apart. One exponent serves all its lanes, so no rewrite can take it lane by lane.

import { undef } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { Node } from "../core/module.js";
import { Kind } from "../core/types.js";
import type { Emitter } from "../edit/emitter.js";
import { laneOf } from "./masked-accesses.js";

/** What replaces the call; undefined if it is of another intrinsic, or of a scalar. */
export function expandVectorPower(emit: Emitter, call: Node): Node | undefined {
  const { type, args, aux } = call;
  if (type.kind !== Kind.Vector || (aux as Intrinsic).name !== "llvm.powi") return undefined;
  let powers = undef(type);
  for (let lane = 0; lane < type.length; lane++) {
    const power = emit.fn.copyNode(call);
    power.type = type.element;
    power.args[0] = laneOf(emit, args[0], lane);
    power.name = "";
    powers = emit.withMember(powers, lane, emit.insert(power));
  }
  return powers;
}
