// What a wave's lanes do together, at the types and in the ways that no instruction has.

import { constant, floatConstant, TRUE } from "../../../ir/core/constants.js";
import { bundledIntrinsic, type Intrinsic } from "../../../ir/core/intrinsics.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, intType, Kind, type Type } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import type { Emitter } from "../../../ir/edit/emitter.js";
import type { Isa } from "../isa/isa.js";
import type { Manner } from "./plain.js";
import type { WordEmitter } from "./words.js";

export const amdgcn = (name: string) => bundledIntrinsic(`llvm.amdgcn.${name}`) as Intrinsic;

const WRITELANE = amdgcn("writelane");

/** These have rules for a word, and take their value first. */
export const WORDWISE: ReadonlySet<number> = new Set(
  ["readlane", "readfirstlane", "writelane", "wave.shuffle"].map((name) => amdgcn(name).id),
);

export const SHUFFLE = "llvm.amdgcn.wave.shuffle";

/** The wave has more lanes than the instruction for that reaches. */
export const cannotShuffle = ({ family, waveSize }: Isa): boolean => waveSize === 64 && family.hasHalfWavePermute;

export const crossesHalves = (isa: Isa, { op, aux }: Node): boolean =>
  cannotShuffle(isa) && op === Op.Intrinsic && (aux as Intrinsic).name === SHUFFLE;

export function wordwise(emit: WordEmitter, intrinsic: Intrinsic, [value, ...rest]: readonly Node[]): Node {
  const kept = intrinsic.id === WRITELANE.id ? emit.split(rest[1]) : undefined;
  return emit.join(
    emit.split(value).map((word, at) => emit.call(intrinsic, i32, [word, ...(kept ? [rest[0], kept[at]] : rest)])),
    value.type,
  );
}

/** How many of a mask's lanes are below each lane. */
function lanesBelow(emit: Emitter, low: Node, high?: Node): Node {
  const count = emit.call(amdgcn("mbcnt.lo"), i32, [low, constant(i32, 0)]);
  return high ? emit.call(amdgcn("mbcnt.hi"), i32, [high, count]) : count;
}

export const placeInWave = (emit: Emitter): Node => lanesBelow(emit, constant(i32, -1), constant(i32, -1));

export function placeAmong(emit: Emitter, lanes: Node): Node {
  const high = lanes.type === i32 ? undefined : emit.resize(emit.binary(Op.LShr, lanes, 32), i32);
  return lanesBelow(emit, emit.resize(lanes, i32), high);
}

export function activeLanes(emit: Emitter, waveSize: number): Node {
  return emit.call(amdgcn("ballot"), intType(waveSize), [TRUE]);
}

const integer = (value: (top: bigint) => bigint) => (type: Type) => constant(type, value(1n << BigInt(type.bits - 1)));
const float = (value: number) => (type: Type) => floatConstant(type, value);
const [zeros, ones] = [integer(() => 0n), integer(() => -1n)];

/** Each step, and what the first lane's value is joined to. */
const REDUCTIONS: Readonly<Record<string, readonly [Op, (type: Type) => Node]>> = {
  add: [Op.Add, zeros],
  sub: [Op.Sub, zeros],
  min: [Op.SMin, integer((top) => top - 1n)],
  max: [Op.SMax, integer((top) => -top)],
  umin: [Op.UMin, ones],
  umax: [Op.UMax, zeros],
  and: [Op.And, ones],
  or: [Op.Or, zeros],
  xor: [Op.Xor, zeros],
  fadd: [Op.FAdd, float(-0)],
  fsub: [Op.FSub, float(0)],
  fmin: [Op.MinNum, float(NaN)],
  fmax: [Op.MaxNum, float(NaN)],
};

/** A uniform loop over the active lanes, from the lowest. It gives the values that the last step did. */
export function foldLanes(
  emit: Emitter,
  waveSize: number,
  initial: readonly Node[],
  step: (lane: Node, values: Node[]) => Node[],
): Node[] {
  const all = activeLanes(emit, waveSize);
  const [loop, after] = [emit.fn.addBlock(), emit.fn.addBlock()];
  emit.jump(loop);
  emit.block = loop;
  const [left, ...phis] = [all, ...initial].map((first) => emit.append(Op.Phi, first.type, [first]));
  const next = step(emit.resize(emit.unary(Op.Cttz, left), i32), phis);
  const rest = emit.binary(Op.And, left, emit.binary(Op.Add, left, -1));
  left.args.push(rest);
  for (const [index, phi] of phis.entries()) phi.args.push(next[index]);
  emit.branch(emit.icmp(IntCondition.Ne, rest, 0), loop, after);
  emit.block = after;
  return next;
}

export const reduction: Manner = (emit, { type, args: [value] }, { instruction }) => {
  if (type.kind === Kind.Vector) emit.refuse(`can't take a ${type}; pass its parts one by one`);
  const [op, start] = REDUCTIONS[instruction];
  return foldLanes(emit, emit.isa.waveSize, [start(type)], (lane, [sum]) => [
    emit.binary(op, sum, wordwise(emit, amdgcn("readlane"), [value, lane])),
  ])[0];
};
