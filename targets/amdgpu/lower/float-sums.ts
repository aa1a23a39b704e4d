// Where an atomic sum of floats is a loop round a compare-and-swap, lanes that share its address would get through one at a
// time, each with a trip to memory. Here the wave adds their values in turn, rounding as they would, and one lane swaps that in.

import { alignmentOf, makeAccess, Ordering, orderingOf, scopeOf } from "../../../ir/core/access.js";
import { isConstant, undef } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { hasTrait, Op, opSet, Trait } from "../../../ir/core/ops.js";
import { f32, f64, i1, i32, intType, Space, structType } from "../../../ir/core/types.js";
import { AtomicOp, IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import type { Legality } from "../../../src/legalize/legality.js";
import { activeLanes, amdgcn, foldLanes, placeInWave } from "../intrinsics/lanes.js";
import type { Isa } from "../isa/isa.js";

const { Eq } = IntCondition;

const MAX_DEPTH = 10;
const OF_BLOCK = opSet(Op.BlockId, Op.BlockDim, Op.GridDim);
const STEPS = opSet(Op.GEP, Op.AddrSpaceCast);

export function joinFloatSums(fn: Func, { waveSize }: Isa, legality: Legality): void {
  const sums = new Set(fn.nodesWith(Trait.Access).filter((node) => isSharedLoop(fn, node, legality)));
  if (sums.size === 0) return;
  const emit = new Emitter(fn);
  rewrite(emit, (node) => (sums.has(node) ? sumOfWave(emit, node, waveSize) : node), Trait.Access);
}

/** An ordered one stays each thread's own. */
function isSharedLoop(fn: Func, node: Node, legality: Legality): boolean {
  const { op, imm, type, args, access, flags, block } = node;
  if (op !== Op.AtomicRMW || imm !== AtomicOp.FAdd || (type !== f32 && type !== f64)) return false;
  if (orderingOf(access) !== Ordering.Monotonic || flags & Flag.Volatile || args[0].type.space !== Space.Global)
    return false;
  return (
    isFixed(fn, args[0], MAX_DEPTH) &&
    !isForOneLane(fn, block as Block) &&
    !legality.hasAtomic(node, type, Space.Global)
  );
}

/** It is the same for all of a block's threads, whenever they compute it. */
function isFixed(fn: Func, value: Node, depth: number): boolean {
  const { op, args } = value;
  if (isConstant(value) || OF_BLOCK[op]) return true;
  if (op === Op.Param) return fn.isKernel;
  const follows = op === Op.Load ? args[0].type.space === Space.Constant : STEPS[op] || hasTrait(op, Trait.Lanewise);
  return Boolean(follows) && depth > 0 && args.every((arg) => isFixed(fn, arg, depth - 1));
}

/** A guess, from a guard such as `threadIdx.x == 0`. */
function isForOneLane(fn: Func, block: Block): boolean {
  if (block.preds.length !== 1) return false;
  const [{ terminator, succs }] = block.preds;
  const [test] = terminator.args;
  if (terminator.op !== Op.CondBr || test.op !== Op.ICmp || isFixed(fn, test, MAX_DEPTH)) return false;
  return test.imm === (succs[0] === block ? Eq : IntCondition.Ne) && isConstant(test.args[1]);
}

function sumOfWave(emit: Emitter, { type, args: [pointer, value], access }: Node, waveSize: number): Node {
  const { fn } = emit;
  const bits = intType(type.bits);
  const isAlike = isFixed(fn, value, MAX_DEPTH);
  const ofFirstLane = (word: Node) => emit.call(amdgcn("readfirstlane"), bits, [word]);
  const peek = emit.load(bits, pointer, alignmentOf(access));
  peek.access = makeAccess(alignmentOf(access), Ordering.Monotonic, scopeOf(access));
  const first = ofFirstLane(peek);
  const place = placeInWave(emit);
  const isFirst = emit.icmp(Eq, place, emit.resize(emit.unary(Op.Cttz, activeLanes(emit, waveSize)), i32));
  const [head, swap, latch, after] = [fn.addBlock(), fn.addBlock(), fn.addBlock(), fn.addBlock()];
  emit.jump(head);

  emit.block = head;
  const guess = emit.append(Op.Phi, bits, [first]);
  const [total, before] = foldLanes(
    emit,
    waveSize,
    [emit.cast(Op.BitCast, guess, type), undef(type)],
    (lane, [sum, own]) => [
      emit.binary(Op.FAdd, sum, isAlike ? value : emit.call(amdgcn("readlane"), type, [value, lane])),
      emit.select(emit.icmp(Eq, place, lane), sum, own),
    ],
  );
  emit.branch(isFirst, swap, latch);

  emit.block = swap;
  const exchange = emit.append(Op.CmpXchg, structType([bits, i1]), [
    pointer,
    guess,
    emit.cast(Op.BitCast, total, bits),
  ]);
  exchange.access = access;
  exchange.imm = Ordering.Monotonic;
  const found = emit.extractValue(exchange, 0);
  emit.jump(latch);

  emit.block = latch;
  const seen = ofFirstLane(emit.append(Op.Phi, bits, [undef(bits), found]));
  guess.args.push(seen);
  emit.branch(emit.icmp(Eq, seen, guess), after, head);
  emit.block = after;
  return before;
}
