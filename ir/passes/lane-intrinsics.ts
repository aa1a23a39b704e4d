// Takes apart the intrinsics of vectors that need a step for each lane, which no rewrite can say.

import { constant, isNatural } from "../core/constants.js";
import type { Intrinsic } from "../core/intrinsics.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i1, Kind } from "../core/types.js";
import { IntCondition } from "../core/variants.js";
import type { Emitter } from "../edit/emitter.js";
import { laneOf, vectorOf } from "../edit/lanes.js";
import { mapList } from "../support/lists.js";
import { REDUCTIONS } from "../text/twins.js";

/** Undefined if the call's types or constants don't go together. */
type Expansion = (emit: Emitter, call: Node) => Node | undefined;

const pick = (emit: Emitter, vector: Node, lane: number) =>
  vector.type.kind === Kind.Vector && lane >= 0 && lane < vector.type.length ? laneOf(emit, vector, lane) : undefined;

/** A window on two vectors that lie end to end. */
const spliced =
  (startOf: (offset: number, length: number) => number): Expansion =>
  (emit, { type, args: [low, high, { imm }] }) =>
    vectorOf(emit, type, (lane) => {
      const place = startOf(imm, type.length) + lane;
      return place < type.length ? pick(emit, low, place) : pick(emit, high, place - type.length);
    });

const interleaved: Expansion = (emit, { type, args }) =>
  vectorOf(emit, type, (lane) => pick(emit, args[lane % args.length], Math.floor(lane / args.length)));

const deinterleaved: Expansion = (emit, { type, args: [whole] }) => {
  const { fields } = type;
  const parts = fields.map((part, index) =>
    vectorOf(emit, part, (lane) => pick(emit, whole, lane * fields.length + index)),
  );
  return parts.length > 0 && parts.every((part) => part !== undefined) ? emit.struct(type, parts) : undefined;
};

const FACTORS = [2, 3, 4, 5, 6, 7, 8];

/** The same call on each lane. A scalar argument serves them all. */
const eachLane: Expansion = (emit, call) => {
  if (call.args.some(({ type }) => type.kind === Kind.Vector && type.length !== call.type.length)) return undefined;
  return vectorOf(emit, call.type, (lane) => {
    const one = emit.fn.copyNode(call);
    one.type = call.type.element;
    one.args = mapList(call.args, (arg) => (arg.type.kind === Kind.Vector ? laneOf(emit, arg, lane) : arg));
    one.name = "";
    return emit.insert(one);
  });
};

/** Of a start and, in order, the lanes that are on in a mask and come before a length. */
const reducedWhere =
  (join: Op): Expansion =>
  (emit, { type, flags, args: [start, vector, mask, length] }) => {
    if (vector.type.kind !== Kind.Vector || vector.type.element !== type || mask.type !== vector.type.withScalar(i1))
      return undefined;
    let result = start;
    for (let lane = 0; lane < vector.type.length; lane++) {
      const isOn = emit.binary(Op.And, laneOf(emit, mask, lane), emit.icmp(IntCondition.Ugt, length, lane));
      result = emit.select(isOn, emit.binary(join, result, laneOf(emit, vector, lane), flags), result);
    }
    return result;
  };

const EXPANSIONS: Readonly<Record<string, Expansion>> = {
  "llvm.vector.extract": (emit, { type, args: [whole, start] }) =>
    isNatural(start) ? vectorOf(emit, type, (lane) => pick(emit, whole, start.imm + lane)) : undefined,
  "llvm.vector.insert": (emit, { type, args: [whole, part, start] }) =>
    isNatural(start) && part.type.kind === Kind.Vector && start.imm + part.type.length <= type.length
      ? vectorOf(emit, type, (lane) => pick(emit, part, lane - start.imm) ?? pick(emit, whole, lane))
      : undefined,
  "llvm.vector.reverse": (emit, { type, args }) =>
    vectorOf(emit, type, (lane) => pick(emit, args[0], type.length - 1 - lane)),
  "llvm.vector.splice": spliced((offset, length) => (offset < 0 ? length + offset : offset)),
  "llvm.vector.splice.left": spliced((offset) => offset),
  "llvm.vector.splice.right": spliced((offset, length) => length - offset),
  ...Object.fromEntries(FACTORS.map((factor) => [`llvm.vector.interleave${factor}`, interleaved])),
  ...Object.fromEntries(FACTORS.map((factor) => [`llvm.vector.deinterleave${factor}`, deinterleaved])),
  ...Object.fromEntries(REDUCTIONS.map(({ name, imm }) => [name.replace("vector", "llvm.vp"), reducedWhere(imm)])),
  "llvm.stepvector": (emit, { type }) => vectorOf(emit, type, (lane) => constant(type.element, lane)),
  // The sum of the base and a lane's number must not wrap.
  "llvm.get.active.lane.mask"(emit, { type, args: [base, end] }) {
    const room = emit.binary(Op.USubSat, end, base);
    return vectorOf(emit, type, (lane) =>
      lane < 2 ** room.type.bits ? emit.icmp(IntCondition.Ugt, room, lane) : constant(i1, 0),
    );
  },
  ...Object.fromEntries(
    ["powi", "ldexp", "smul.fix", "smul.fix.sat", "umul.fix", "umul.fix.sat"].map((name) => [`llvm.${name}`, eachLane]),
  ),
  "llvm.experimental.cttz.elts"(emit, { type, args: [vector] }) {
    if (type.kind !== Kind.Int || vector.type.kind !== Kind.Vector) return undefined;
    let first = constant(type, vector.type.length);
    for (let lane = vector.type.length - 1; lane >= 0; lane--)
      first = emit.select(emit.icmp(IntCondition.Ne, laneOf(emit, vector, lane), 0), constant(type, lane), first);
    return first;
  },
  "llvm.experimental.vector.extract.last.active"(emit, { type, args: [vector, mask, otherwise] }) {
    if (vector.type.kind !== Kind.Vector || vector.type.element !== type || mask.type !== vector.type.withScalar(i1))
      return undefined;
    let last = otherwise;
    for (let lane = 0; lane < vector.type.length; lane++)
      last = emit.select(laneOf(emit, mask, lane), laneOf(emit, vector, lane), last);
    return last;
  },
};

/** What replaces the call; undefined if it is of another intrinsic. */
export const expandByLanes: Expansion = (emit, call) => EXPANSIONS[(call.aux as Intrinsic).name]?.(emit, call);
