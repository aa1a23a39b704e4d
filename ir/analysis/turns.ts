// Whether a join can be split without moving work out of its turn of a loop. A way that goes straight on to the exit is
// in the loop no longer, and threads of different turns meet there: a vote would count them all, and a lock's holder
// would wait for those who wait for the lock.

import type { Block, Func, Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import { hasEffects, isPlainAccess } from "./effects.js";
import { Loops, NO_LOOP } from "./loops.js";

/** The blocks between a fork and its join. */
const MAX_BETWEEN = 64;

const isWork = (node: Node) => hasEffects(node) && !hasTrait(node.op, Trait.Terminator);
/** Other threads may take part in it, or wait for it. */
const isShared = (node: Node) => isWork(node) && !(node.op === Op.Store && isPlainAccess(node));
/** Even a plain store may release a lock, and a plain load may read what the next turn overwrites. */
const mindsTurn = (node: Node) => node.op === Op.Load || isWork(node);

export class Turns {
  private readonly loops: Loops;
  /** The blocks of each nest of loops in which threads can tell one another's turns. */
  private readonly watched: Set<Block>;
  private readonly deciding: Set<Block>;
  /** Once a later join is to be split, a way that seems to stay in the loop may lead straight out of it. */
  private hasSplit = false;

  constructor(fn: Func) {
    this.loops = new Loops(fn);
    this.watched = findWatched(fn, this.loops);
    this.deciding = findDeciding(fn, this.watched);
  }

  /** To be asked of the last join first. `fork` is its immediate dominator, and `targetOf` says where a way goes on to. */
  allowSplit(join: Block, fork: Block, targetOf: (pred: Block) => Block): boolean {
    if (!this.watched.has(join)) return true;
    if (this.deciding.has(join)) return false;
    const { loops } = this;
    const mayLeave = (pred: Block) => this.hasSplit || !loops.contains(loops.loopOf[join.id], targetOf(pred).id);
    if (mayMeet(join.preds.filter(mayLeave), fork, mindsTurn)) return false;
    // Even on a way that stays, a vote on NVPTX may count other lanes once the join is gone.
    if (mayMeet(join.preds, fork, (node) => node.op !== Op.Load && isShared(node))) return false;
    this.hasSplit = true;
    return true;
  }
}

/** Whether such a node may lie on a way from the fork through one of `lasts`. */
function mayMeet(lasts: readonly Block[], fork: Block, matches: (node: Node) => boolean): boolean {
  const between = new Set(lasts);
  for (const block of between) {
    if (block === fork) continue;
    if (between.size > MAX_BETWEEN || block.nodes.some(matches)) return true;
    for (const pred of block.preds) between.add(pred);
  }
  return false;
}

function findWatched({ blocks }: Func, { loopOf, outer }: Loops): Set<Block> {
  const nestOf = ({ id }: Block) => {
    let loop = loopOf[id];
    while (outer[loop] !== NO_LOOP) loop = outer[loop];
    return loop;
  };
  const looping = blocks.filter(({ id }) => loopOf[id] !== NO_LOOP);
  const nests = new Set(looping.filter(({ nodes }) => nodes.some(isShared)).map(nestOf));
  return new Set(looping.filter((block) => nests.has(nestOf(block))));
}

/** The joins that hand a constant to a later branch of the same turn. Split, they may make that branch always leave. */
function findDeciding({ blocks }: Func, watched: ReadonlySet<Block>): Set<Block> {
  const deciding = new Set<Block>();
  const steering = new Set<Node>();
  const spread = ({ nodes }: Block) => {
    for (let n = nodes.length - 1; n >= 0; n--) {
      if (steering.has(nodes[n])) for (const arg of nodes[n].args) steering.add(arg);
    }
  };
  const decides = (node: Node) =>
    node.op === Op.Phi && steering.has(node) && node.args.some(({ op }) => op === Op.Const);
  for (let b = blocks.length - 1; b > 0; b--) {
    const block = blocks[b];
    if (!watched.has(block)) continue;
    spread(block);
    if (block.nodes.some(decides)) deciding.add(block);
    if (block.succs.length < 2) continue;
    steering.add(block.terminator);
    spread(block);
  }
  return deciding;
}
