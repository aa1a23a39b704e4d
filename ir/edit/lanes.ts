// Taking a vector apart into its lanes, and putting one together.

import { foldConstant } from "../analysis/fold.js";
import { constant, constantNode, isConstant, memberOf, undef } from "../core/constants.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i32, Kind, type Type } from "../core/types.js";
import { mapList, tabulate } from "../support/lists.js";
import type { Emitter } from "./emitter.js";

const isListed = (vector: Node) => isConstant(vector) && [Op.Aggregate, Op.Data, Op.Zero, Op.Undef].includes(vector.op);

export function laneOf(emit: Emitter, vector: Node, lane: number): Node {
  if (isListed(vector)) return memberOf(vector, lane);
  return emit.make(Op.ExtractElement, vector.type.element, [vector, constant(i32, lane)]);
}

/** Undefined if a lane is missing, or of another type. */
export function vectorOf(emit: Emitter, type: Type, laneAt: (lane: number) => Node | undefined): Node | undefined {
  if (type.kind !== Kind.Vector) return undefined;
  let vector = undef(type);
  for (let lane = 0; lane < type.length; lane++) {
    const value = laneAt(lane);
    if (value?.type !== type.element) return undefined;
    vector = emit.withMember(vector, lane, value);
  }
  return vector;
}

/** The constant that a lanewise operation makes of constant vectors, if each lane folds. */
export function foldLanes({ op, type, args, imm }: Node): Node | undefined {
  if (!args.every((arg) => arg.type.kind === Kind.Vector && isListed(arg))) return undefined;
  const operandsAt = (lane: number) => mapList(args, (arg) => memberOf(arg, lane));
  const lanes = tabulate(type.length, (lane) => foldConstant(op, type.element, operandsAt(lane), imm));
  return lanes.every((lane) => lane !== undefined) ? constantNode(Op.Aggregate, type, lanes) : undefined;
}
