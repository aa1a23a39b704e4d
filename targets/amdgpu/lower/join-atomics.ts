// Lanes that change one address atomically get through one at a time, and where that is a loop round a compare-and-swap, each
// with a trip to memory. Here one lane makes all of a wave's changes at once, and each gets what it would have found in its turn.

import { alignmentOf, makeAccess, Ordering, orderingOf, scopeOf } from "../../../ir/core/access.js";
import { isConstant, isValue, undef } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { hasTrait, Op, opSet, Trait } from "../../../ir/core/ops.js";
import { f32, f64, i1, i32, i64, intType, Space, structType } from "../../../ir/core/types.js";
import { ATOMIC_JOINS, AtomicOp, IntCondition } from "../../../ir/core/variants.js";
import { Emitter, rewrite } from "../../../ir/edit/emitter.js";
import type { Legality } from "../../../src/legalize/legality.js";
import { activeLanes, amdgcn, foldLanes, placeAmong, placeInWave } from "../intrinsics/lanes.js";
import type { Isa } from "../isa/isa.js";

const { Eq } = IntCondition;

const MAX_DEPTH = 10;
const OF_BLOCK = opSet(Op.BlockId, Op.BlockDim, Op.GridDim);
const STEPS = opSet(Op.GEP, Op.AddrSpaceCast);
const TYPES = new Set([i32, i64, f32, f64]);
/** Several of these with one value are one with a multiple of it. */
const SCALES = opSet(Op.Add, Op.Sub);
const IDEMPOTENT = opSet(Op.And, Op.Or, Op.SMin, Op.SMax, Op.UMin, Op.UMax);

interface Wave {
  readonly emit: Emitter;
  readonly waveSize: number;
  /** Those of the atomics whose results are read. */
  readonly read: ReadonlySet<Node>;
}

type Joiner = (wave: Wave, node: Node, join: Op) => Node;

export function joinAtomics(fn: Func, { waveSize }: Isa, legality: Legality): void {
  const joiners = new Map<Node, Joiner>();
  for (const node of fn.nodesWith(Trait.Access)) {
    const joiner = joinerFor(fn, node, legality);
    if (joiner) joiners.set(node, joiner);
  }
  if (joiners.size === 0) return;
  const read = new Set(
    fn.blocks.flatMap(({ nodes }) => nodes.flatMap(({ args }) => args.filter((arg) => joiners.has(arg)))),
  );
  const wave = { emit: new Emitter(fn), waveSize, read };
  rewrite(wave.emit, (node) => joiners.get(node)?.(wave, node, ATOMIC_JOINS[node.imm] as Op) ?? node, Trait.Access);
}

/** An ordered one stays each thread's own. */
function joinerFor(fn: Func, node: Node, legality: Legality): Joiner | undefined {
  const { op, imm, type, args, access, flags, block } = node;
  const join = op === Op.AtomicRMW ? ATOMIC_JOINS[imm] : undefined;
  if (!join || !TYPES.has(type) || orderingOf(access) !== Ordering.Monotonic || flags & Flag.Volatile) return undefined;
  const [pointer, value] = args;
  const { space } = pointer.type;
  if (space !== Space.Global && space !== Space.Shared) return undefined;
  if (!isFixed(fn, pointer, MAX_DEPTH) || isForOneLane(fn, block as Block)) return undefined;
  if ((SCALES[join] || IDEMPOTENT[join]) && isFixed(fn, value, MAX_DEPTH)) return joinAlike;
  // Legalization may yet make a subtraction one instruction, as the sum with a negation.
  if (imm === AtomicOp.Sub || imm === AtomicOp.FSub) return undefined;
  return space === Space.Global && !legality.hasAtomic(node, type, space) ? joinInTurn : undefined;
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

const ofFirstLane = (emit: Emitter, value: Node) => emit.call(amdgcn("readfirstlane"), value.type, [value]);

/** Only the first of the active lanes runs `make`, and if it `isRead`, all get its result. `rank` counts the lanes below each. */
function inFirstLane(emit: Emitter, rank: Node, isRead: boolean, make: () => Node): Node {
  const [alone, after] = [emit.fn.addBlock(), emit.fn.addBlock()];
  emit.branch(emit.icmp(Eq, rank, 0), alone, after);
  emit.block = alone;
  const found = make();
  emit.jump(after);
  emit.block = after;
  const nothing = undef(found.type);
  return isRead ? ofFirstLane(emit, emit.append(Op.Phi, found.type, [nothing, found])) : nothing;
}

/** All lanes have one value, so only their number counts. */
const joinAlike: Joiner = ({ emit, waveSize, read }, node, join) => {
  const { type, imm, args, access, flags } = node;
  const [pointer, value] = args;
  const lanes = activeLanes(emit, waveSize);
  const rank = placeAmong(emit, lanes);
  const times = (count: Node) => {
    const wide = emit.resize(count, type);
    return isValue(value, 1) ? wide : emit.binary(Op.Mul, wide, value);
  };
  const old = inFirstLane(emit, rank, read.has(node), () => {
    const total = SCALES[join] ? times(emit.unary(Op.Ctpop, lanes)) : value;
    return Object.assign(emit.append(Op.AtomicRMW, type, [pointer, total]), { imm, access, flags });
  });
  if (!read.has(node)) return old;
  if (SCALES[join]) return emit.binary(join, old, times(rank));
  return emit.select(emit.icmp(Eq, rank, 0), old, emit.binary(join, old, value));
};

/** The wave joins its lanes' values to a guess one by one, rounding as they would, and swaps the result in. */
const joinInTurn: Joiner = ({ emit, waveSize }, { type, args: [pointer, value], access }, join) => {
  const { fn } = emit;
  const bits = intType(type.bits);
  const isAlike = isFixed(fn, value, MAX_DEPTH);
  const peek = emit.load(bits, pointer, alignmentOf(access));
  peek.access = makeAccess(alignmentOf(access), Ordering.Monotonic, scopeOf(access));
  const first = ofFirstLane(emit, peek);
  const place = placeInWave(emit);
  const rank = placeAmong(emit, activeLanes(emit, waveSize));
  const [head, after] = [fn.addBlock(), fn.addBlock()];
  emit.jump(head);

  emit.block = head;
  const guess = emit.append(Op.Phi, bits, [first]);
  const start = emit.cast(Op.BitCast, guess, type);
  const [total, before] = foldLanes(emit, waveSize, [start, start], (lane, [sum, own]) => [
    emit.binary(join, sum, isAlike ? value : emit.call(amdgcn("readlane"), type, [value, lane])),
    emit.select(emit.icmp(Eq, place, lane), sum, own),
  ]);
  const seen = inFirstLane(emit, rank, true, () => {
    const operands = [pointer, guess, emit.cast(Op.BitCast, total, bits)];
    const exchange = emit.append(Op.CmpXchg, structType([bits, i1]), operands);
    return emit.extractValue(Object.assign(exchange, { imm: Ordering.Monotonic, access }), 0);
  });
  guess.args.push(seen);
  emit.branch(emit.icmp(Eq, seen, guess), after, head);
  emit.block = after;
  return before;
};
