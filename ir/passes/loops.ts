// Reshapes the loops that a naive front end writes: a test at the top moves to the bottom, and a constant count is unrolled, a
// long one in part. Hints may ask for more. All only peel; the next sweep folds the counters, and finds what is never reached.

import { hasEffects, mayDefineNames } from "../analysis/effects.js";
import { isValue } from "../core/constants.js";
import { Flag, UNROLL_HINTS, unrolledBy } from "../core/flags.js";
import type { DataLayout } from "../core/layout.js";
import type { Block, Func, Module, Node } from "../core/module.js";
import { hasTrait, Op, opSet, Trait } from "../core/ops.js";
import { negatedCondition } from "../core/variants.js";
import { byteTable } from "../support/tables.js";
import { type Peeling, peel } from "./peel.js";
import { arrayCounters, type Count, countOf, longTripCountOf, markUnwrapped, tripCountOf } from "./trip-counts.js";

const MAX_BLOCKS = 128;
/** The edges into a header, or into a block that a loop leaves for. */
const MAX_PREDS = 64;
/** The instructions of a test that is copied in front of its loop, and of a loop that gains by one branch less. */
const MAX_TEST = 12;
const MAX_ROTATED = 80;
const MAX_TURNS = 65;
/** The instructions of all turns together. Far more are worth it where that may keep a local array in registers. */
const MAX_UNROLLED = 320;
const MAX_UNROLLED_FOR_ARRAY = 2400;
/** The turns that a longer loop may take in one, and their instructions. */
const MAX_FACTOR = 16;
const MAX_PARTIAL = 200;
/** The instructions that unrolling may add to a function: this many, and as many as its own. */
const BUDGET = 10_000;
/** What a function's hints may add to it, and the turns that are counted for them. */
const HINTED_BUDGET = 100_000;
const MAX_HINTED_TURNS = 4096;
/** What both may add to a module: this many, and so many for each of its own. */
const MODULE_BUDGET = 400_000;
const MODULE_GROWTH = 8;

/** The instructions that unrolling may still add to a module. */
export interface Allowance {
  left: number;
}

export const allowanceFor = ({ functions }: Module): Allowance => ({
  left: functions.reduce((sum, { nodeCount }) => sum + MODULE_GROWTH * nodeCount, MODULE_BUDGET),
});

const NOT_UNROLLED = opSet(Op.Call, Op.Unsupported);

const standsOnce = (node: Node) => node.op === Op.Alloca || mayDefineNames(node);
const sizeOf = (blocks: readonly Block[]) => blocks.reduce((sum, { nodes }) => sum + nodes.length, 0);
/** Beside an atomic, a barrier or a call, what a loop itself costs doesn't count. */
const isSlow = ({ op }: Node) => op !== Op.Store && hasTrait(op, Trait.Effects) && !hasTrait(op, Trait.Terminator);

export class LoopShaper {
  private budget: number;
  private hintedBudget = HINTED_BUDGET;
  private freeing: Set<Node> | undefined;

  constructor(
    private readonly fn: Func,
    private readonly layout: DataLayout,
    private readonly allowance: Allowance,
    private readonly assemblerUnrolls = false,
    /** It unrolls only what hints ask for. */
    private readonly keepsLoops = false,
  ) {
    this.budget = BUDGET + fn.nodeCount;
  }

  /** Says whether it changed any. A loop round one that changes waits for the next call. */
  reshape(): boolean {
    const { blocks } = this.fn;
    const peelings: Peeling[] = [];
    this.freeing = undefined;
    let taken: Uint8Array | undefined;
    for (let b = blocks.length - 1; b > 0; b--) {
      const header = blocks[b];
      if (header.preds.length < 2 || header.preds.length > MAX_PREDS) continue;
      let latches: Block[] | undefined;
      for (const pred of header.preds) if (pred.id >= b) latches = [...(latches ?? []), pred];
      const peeling =
        latches &&
        (this.hinted(header, latches, taken) ??
          this.unrolling(header, latches, taken) ??
          rotation(header, latches, this.assemblerUnrolls, taken));
      if (!peeling) continue;
      taken ??= byteTable(blocks.length);
      for (const { id } of peeling.blocks) taken[id] = 1;
      peelings.push(peeling);
    }
    if (peelings.length > 0) peel(this.fn, peelings);
    return peelings.length > 0;
  }

  private hinted(header: Block, latches: Block[], taken: Uint8Array | undefined): Peeling | undefined {
    const { flags } = latches[0].terminator;
    const blocks = flags & Flag.Unroll ? bodyOf(header, latches) : undefined;
    if (!blocks || blocks.some(({ id, nodes }) => taken?.[id] || nodes.some(standsOnce))) return undefined;
    const count = countOf(header);
    // The test at the top of a loop runs once more than its body.
    const turns = count && tripCountOf(count, blocks, MAX_HINTED_TURNS + (latches[0].terminator.op === Op.Br ? 1 : 0));
    const factor = unrolledBy(flags);
    const isWhole = turns !== undefined && (factor === 0 || turns <= factor + 1);
    const times = isWhole ? turns : factor - 1;
    const added = times * sizeOf(blocks);
    if (times < 1 || added > Math.min(this.hintedBudget, this.allowance.left)) return undefined;
    this.hintedBudget -= added;
    this.allowance.left -= added;
    for (const { terminator } of latches) terminator.flags &= ~UNROLL_HINTS;
    if (isWhole) return { blocks, latches, times };
    const tester = blocks.find(({ succs }) => succs === count?.succs);
    return {
      blocks,
      latches,
      times,
      closes: true,
      exit: tester && turns ? { tester, copy: (turns - 1) % factor } : undefined,
    };
  }

  private unrolling(header: Block, latches: Block[], taken: Uint8Array | undefined): Peeling | undefined {
    const count = this.keepsLoops ? undefined : countOf(header);
    const blocks = count && bodyOf(header, latches);
    if (!blocks || blocks.some(({ id }) => taken?.[id]) || latches[0].terminator.flags & Flag.Unroll) return undefined;
    const size = sizeOf(blocks);
    if (2 * size > MAX_UNROLLED_FOR_ARRAY) return undefined;
    if (blocks.some(({ nodes }) => nodes.some((node) => NOT_UNROLLED[node.op] === 1 || standsOnce(node))))
      return undefined;
    const freesArray = this.freesArray(count.phi);
    // An optimiser puts the test at the bottom, so one has probably weighed this loop already.
    if (this.assemblerUnrolls && !freesArray && latches[0].terminator.op === Op.CondBr) return undefined;
    const room = Math.min(freesArray ? MAX_UNROLLED_FOR_ARRAY : MAX_UNROLLED, this.budget, this.allowance.left);
    const times = tripCountOf(count, blocks, Math.min(room / size, MAX_TURNS));
    const peeling = times === undefined ? this.partial(count, blocks, latches, room) : { blocks, latches, times };
    const added = (peeling?.times ?? 0) * size;
    this.budget -= added;
    this.allowance.left -= added;
    return peeling;
  }

  /** Several turns of a long count in one, so that their loads overlap and merge. An optimiser has done so if the test is last. */
  private partial(count: Count, blocks: Block[], latches: Block[], room: number): Peeling | undefined {
    const turns = this.assemblerUnrolls ? undefined : longTripCountOf(count, blocks);
    if (turns === undefined) return undefined;
    // A loop that stays rolled gains by this too.
    markUnwrapped(count, turns, blocks);
    const [tester, latch] = blocks;
    if (blocks.length !== 2 || latch.terminator.op !== Op.Br || latch.nodes.some(isSlow)) return undefined;
    const most = Math.min(MAX_FACTOR, Math.floor(Math.min(room, MAX_PARTIAL) / sizeOf(blocks)));
    const factor = factorFor(turns - 1, most);
    if (factor < 2) return undefined;
    return { blocks, latches, times: factor - 1, closes: true, exit: { tester, copy: (turns - 1) % factor } };
  }

  private freesArray(counter: Node): boolean {
    const { fn } = this;
    this.freeing ??= fn.blocks[0].nodes.some(({ op }) => op === Op.Alloca) ? arrayCounters(fn, this.layout) : new Set();
    return this.freeing.has(counter);
  }
}

/**
 * ptxas unrolls a loop only if it goes round while a comparison holds, and clang writes "until equal". That is worth its
 * code, unless the front end has unrolled the loop already, or its count is known and was found too long. Uses must be exact.
 */
export function orientLoops({ blocks }: Func): void {
  for (const block of blocks) {
    const { id, succs, terminator } = block;
    if (terminator.op !== Op.CondBr || succs[1].id > id || succs[0].id <= id) continue;
    const [test] = terminator.args;
    if (test.op !== Op.ICmp || test.uses > 1 || !test.args.some(stepsByOne) || countOf(succs[1])) continue;
    test.imm = negatedCondition(Op.ICmp, test.imm);
    succs.reverse();
  }
}

function stepsByOne(counter: Node): boolean {
  const steps = ({ op, args }: Node) => op === Op.Add && (isValue(args[1], 1) || isValue(args[1], -1));
  return counter.op === Op.Phi ? counter.args.some(steps) : steps(counter);
}

/** With a factor of the count, no test stands between the copies. That is worth up to half of them. */
function factorFor(count: number, most: number): number {
  for (let factor = most; 2 * factor > most; factor--) if (count % factor === 0) return factor;
  return most;
}

/** The loop's blocks in order, unless it is too large or has a second entry. */
function bodyOf(header: Block, latches: readonly Block[]): Block[] | undefined {
  const body = new Set([header, ...latches]);
  for (const block of body) {
    if (block.id < header.id || block.preds.length > MAX_PREDS || body.size > MAX_BLOCKS) return undefined;
    if (block.succs.length > MAX_PREDS || block.succs.some(({ preds }) => preds.length > MAX_PREDS)) return undefined;
    if (block !== header) for (const pred of block.preds) body.add(pred);
  }
  return [...body].sort((a, b) => a.id - b.id);
}

/**
 * A turn then takes one branch and not two, and ptxas may unroll the loop. One whose count is known, and was found too
 * long, ptxas would unroll whole. Elsewhere it waits for the loops inside it, since it may then be unrolled in part.
 */
function rotation(
  header: Block,
  latches: Block[],
  assemblerUnrolls: boolean,
  taken: Uint8Array | undefined,
): Peeling | undefined {
  const { nodes, succs, terminator } = header;
  if (terminator.op !== Op.CondBr || latches.some((latch) => latch.terminator.op !== Op.Br)) return undefined;
  const test = nodes.filter((node) => node.op !== Op.Phi && node !== terminator);
  if (test.length > MAX_TEST || test.some((node) => hasEffects(node) || node.op === Op.Alloca)) return undefined;
  const body = bodyOf(header, latches);
  if (!body || succs.every((succ) => body.includes(succ))) return undefined;
  if (countOf(header) && (assemblerUnrolls || body.some(({ id }) => taken?.[id]))) return undefined;
  if (sizeOf(body) > MAX_ROTATED || body.some((block) => block.nodes.some(isSlow))) return undefined;
  // The header is about to close the loop, so it says what the latches said.
  terminator.flags |= latches[0].terminator.flags & UNROLL_HINTS;
  if (latches.length === 1) stepLast(header, latches[0]);
  return { blocks: [header], latches, times: 1 };
}

/** A step that is taken before the test would leave a rotated loop with two counters, one a turn ahead. */
function stepLast(header: Block, latch: Block): void {
  const edge = header.preds.indexOf(latch);
  for (const { args } of header.nodes.filter(({ op }) => op === Op.Phi)) {
    const step = args[edge];
    if (step.block !== header || step.op !== Op.Add || step.uses > 1) continue;
    latch.nodes.splice(-1, 0, ...header.nodes.splice(header.nodes.indexOf(step), 1));
    step.block = latch;
  }
}
