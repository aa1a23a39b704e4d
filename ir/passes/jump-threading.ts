// Jump threading: where every way into a block settles its branch, as after an iterator's "is there another?", each way
// gets a copy that goes straight on. The same threads then reach each barrier or vote, and in the same turn of a loop.
// It needs a function without dead code, and leaves constant branches for the next round.

import { hasEffects, isPlainAccess } from "../analysis/effects.js";
import { Dominators } from "../analysis/flow.js";
import { foldConstant } from "../analysis/fold.js";
import { Loops, NO_LOOP } from "../analysis/loops.js";
import { FALSE, sameValue, TRUE } from "../core/constants.js";
import type { Block, Func, Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { negatedCondition } from "../core/variants.js";
import { mapList } from "../support/lists.js";
import { type Peeling, peel } from "./peel.js";

/** The instructions that are copied, the edges into a block and into its successors, and the branches that are looked back at. */
const MAX_COPIED = 6;
const MAX_PREDS = 16;
const MAX_DOMINATORS = 16;

/** Says whether it changed any. */
export function threadJumps(fn: Func): boolean {
  const peelings: Peeling[] = [];
  let retested: Set<Node> | undefined;
  let dominators: Dominators | undefined;
  let watched: Set<Block> | undefined;

  /** The condition's value, if a branch on it lies on the way along this edge. */
  function branchedOn(condition: Node, from: Block, to: Block): Node | undefined {
    retested ??= findRetested(fn);
    if (!retested.has(subjectOf(condition))) return undefined;
    dominators ??= new Dominators(fn);
    let [tester, next] = [from, to];
    for (let steps = 0; steps < MAX_DOMINATORS; steps++) {
      const { terminator, succs } = tester;
      const isOnWay = terminator.op === Op.CondBr && succs[0] !== succs[1] && (steps === 0 || next.preds.length === 1);
      const agrees = isOnWay ? agreement(terminator.args[0], condition) : undefined;
      if (agrees !== undefined) return agrees === (succs[0] === next) ? TRUE : FALSE;
      if (tester.id === 0) break;
      [tester, next] = [fn.blocks[dominators.parent[tester.id]], tester];
    }
    return undefined;
  }

  function outcomeOn(block: Block, edge: number): Node | undefined {
    const incoming = (value: Node) => (value.op === Op.Phi && value.block === block ? value.args[edge] : value);
    const [test] = block.terminator.args;
    const isOwn = test.block === block && hasTrait(test.op, Trait.Computation);
    const value = (isOwn && foldConstant(test.op, test.type, mapList(test.args, incoming), test.imm)) || incoming(test);
    return value.op === Op.Const ? value : branchedOn(value, block.preds[edge], block);
  }

  /** The predecessors from which its condition fails, if every one settles it. */
  function failingInto(block: Block): Block[] | undefined {
    const failing: Block[] = [];
    for (const [edge, pred] of block.preds.entries()) {
      const outcome = outcomeOn(block, edge);
      if (!outcome) return undefined;
      if (outcome.imm === 0) failing.push(pred);
    }
    return failing;
  }

  // A block's copy is made before those of its predecessors, which then lead where their originals do.
  for (let b = fn.blocks.length - 1; b > 0; b--) {
    const block = fn.blocks[b];
    const latches = isSmallFork(block) ? failingInto(block) : undefined;
    if (!latches || latches.length === 0 || latches.length === block.preds.length) continue;
    watched ??= whereTurnsShow(fn);
    if (!watched.has(block)) peelings.push({ blocks: [block], latches, times: 1, isSettled: true });
  }
  if (peelings.length > 0) peel(fn, peelings);
  return peelings.length > 0;
}

/** Other threads may take part in it, or wait for it. */
const isShared = (node: Node) =>
  hasEffects(node) && !hasTrait(node.op, Trait.Terminator) && !(node.op === Op.Store && isPlainAccess(node));

/**
 * The nests of loops in which threads can tell one another's turns. A way that went straight on to an exit would be in its
 * loop no longer: a vote there would count the threads of all turns, and a lock's holder wait for those who wait for it.
 */
function whereTurnsShow(fn: Func): Set<Block> {
  const loops = new Loops(fn);
  const looping = fn.blocks.filter(({ id }) => loops.loopOf[id] !== NO_LOOP);
  const nests = new Set(looping.filter(({ nodes }) => nodes.some(isShared)).map((block) => loops.nestOf(block)));
  return new Set(looping.filter((block) => nests.has(loops.nestOf(block))));
}

const subjectOf = (condition: Node) => (condition.op === Op.ICmp ? condition.args[0] : condition);

/** What several branches ask about. Most functions have none, and then need no dominators. */
function findRetested({ blocks }: Func): Set<Node> {
  const [tested, retested] = [new Set<Node>(), new Set<Node>()];
  for (const { terminator } of blocks) {
    if (terminator.op !== Op.CondBr) continue;
    const [test] = terminator.args;
    for (const value of test.op === Op.Phi ? [test, ...test.args] : [test])
      (tested.has(subjectOf(value)) ? retested : tested).add(subjectOf(value));
  }
  return retested;
}

/** True if two conditions are the same, and false if they are opposites. */
function agreement(a: Node, b: Node): boolean | undefined {
  if (a === b) return true;
  const isAlike = a.op === Op.ICmp && b.op === Op.ICmp && a.args.every((arg, i) => sameValue(arg, b.args[i]));
  return isAlike && a.imm === negatedCondition(Op.ICmp, b.imm) ? false : undefined;
}

/** A join that heads no loop, and does little but branch. */
function isSmallFork({ id, nodes, preds, succs, terminator }: Block): boolean {
  if (preds.length < 2 || preds.length > MAX_PREDS || terminator.op !== Op.CondBr) return false;
  if (preds.some((pred) => pred.id >= id) || succs.some((succ) => succ.preds.length > MAX_PREDS)) return false;
  for (let n = nodes.length - 2, copied = 0; n >= 0 && nodes[n].op !== Op.Phi; n--)
    if (++copied > MAX_COPIED || hasEffects(nodes[n]) || nodes[n].op === Op.Alloca) return false;
  return true;
}
