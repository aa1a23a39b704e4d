// What the threads of a warp do together. The IR's warp is a group of 32 lanes, so a wave of 64 has two.

import { constant, isSmall, isValue } from "../../../ir/constants.js";
import type { Emitter } from "../../../ir/emitter.js";
import type { Node } from "../../../ir/module.js";
import { Op } from "../../../ir/ops.js";
import { i32 } from "../../../ir/types.js";
import { IntCondition, ShuffleMode, VoteMode } from "../../../ir/variants.js";
import { findIntrinsic } from "../../../ir/vendor.js";
import type { Isa } from "../isa/isa.js";

const LAST_LANE = 31;

function builtin(emit: Emitter, name: string, a: Node, b: Node): Node {
  return emit.make(Op.Intrinsic, i32, [a, b], findIntrinsic(`llvm.amdgcn.${name}`)?.id);
}

function placeInWave(emit: Emitter, { waveSize }: Isa): Node {
  const all = constant(i32, -1);
  const low = builtin(emit, "mbcnt.lo", all, constant(i32, 0));
  return waveSize === 32 ? low : builtin(emit, "mbcnt.hi", all, low);
}

function placeInWarp(emit: Emitter, place: Node, { waveSize }: Isa): Node {
  return waveSize === 32 ? place : emit.binary(Op.And, place, LAST_LANE);
}

export function laneId(emit: Emitter, isa: Isa): Node {
  return placeInWarp(emit, placeInWave(emit, isa), isa);
}

/** Undefined for what a rule covers. */
export function lowerCollective(emit: Emitter, node: Node, isa: Isa): Node | undefined {
  if (node.op === Op.LaneId) return laneId(emit, isa);
  if (node.op === Op.WarpShuffle) return shuffle(emit, node, isa);
  return node.op === Op.Vote && node.imm !== VoteMode.Ballot ? vote(emit, node) : undefined;
}

function vote(emit: Emitter, { args: [members, condition], imm }: Node): Node {
  const count = (test: IntCondition, votes: Node) =>
    emit.icmp(test, emit.make(Op.Vote, i32, [members, votes], VoteMode.Ballot), 0);
  if (imm === VoteMode.Any) return count(IntCondition.Ne, condition);
  const all = count(IntCondition.Eq, emit.binary(Op.Xor, condition, -1));
  return imm === VoteMode.All ? all : emit.binary(Op.Or, all, count(IntCondition.Eq, condition));
}

function shuffle(emit: Emitter, { args: [, value, operand, control], imm }: Node, isa: Isa): Node | undefined {
  const isWholeWarp = isValue(control, LAST_LANE);
  if (isWholeWarp && isSmall(operand) && (imm === ShuffleMode.Bfly || imm === ShuffleMode.Idx)) return undefined;
  const place = placeInWave(emit, isa);
  const lane = placeInWarp(emit, place, isa);
  const offset = emit.binary(Op.And, operand, LAST_LANE);
  const segment = emit.binary(Op.And, emit.binary(Op.LShr, control, 8), LAST_LANE);
  const within = emit.binary(Op.Xor, segment, LAST_LANE);
  const first = emit.binary(Op.And, lane, segment);
  const bound = emit.binary(Op.Or, first, emit.binary(Op.And, control, within));
  const step = imm === ShuffleMode.Up ? Op.Sub : imm === ShuffleMode.Down ? Op.Add : Op.Xor;
  const from = (start: Node) =>
    imm === ShuffleMode.Idx
      ? emit.binary(
          Op.Or,
          emit.binary(Op.And, start, emit.binary(Op.Or, segment, isa.waveSize - 32)),
          emit.binary(Op.And, offset, within),
        )
      : emit.binary(step, start, offset);
  const inWarp = imm === ShuffleMode.Idx ? emit.binary(Op.Or, first, emit.binary(Op.And, offset, within)) : from(lane);
  const isValid = emit.icmp(imm === ShuffleMode.Up ? IntCondition.Sge : IntCondition.Sle, inWarp, bound);
  const neverFails = isWholeWarp && (imm === ShuffleMode.Bfly || imm === ShuffleMode.Idx);
  const source = neverFails ? from(place) : emit.select(isValid, from(place), place);
  return builtin(emit, "ds.bpermute", emit.binary(Op.Shl, source, 2), value);
}
