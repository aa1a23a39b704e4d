// Moves arithmetic down to the block that needs it, within its loop, where that pays: a branch may then skip it, or the
// load that it would have waited for overlaps those in between.

import { Flag } from "../../../ir/core/flags.js";
import { type Block, CONSTANT, type Func, type Node } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { i1 } from "../../../ir/core/types.js";
import { once } from "../../../ir/support/memo.js";
import { intTable } from "../../../ir/support/tables.js";
import type { Layout } from "./layout.js";

/** How many more words of each bank may live into a block, as the operands of what has moved there. */
const MAX_WORDS = 8;
/** These keep the time linear: the dominators that are tried for two uses, and the operands' levels that are searched for a load. */
const MAX_CLIMB = 32;
const MAX_DEPTH = 3;
const UNUSED = -1;

const isVector = ({ flags, type }: Node) => (flags & Flag.Divergent) !== 0 && type !== i1;
const isVectorLoad = (node: Node) => node.op === Op.Load && isVector(node);
const wordsOf = ({ type }: Node) => Math.ceil(type.bits / 32);

/** A freeze takes its value out of a loop, for each lane, and a load can extend for its one user. */
const mayMove = ({ op, args }: Node) =>
  hasTrait(op, Trait.Computation) &&
  op !== Op.Freeze &&
  !(op === Op.SExt && args[0].op === Op.Load && args[0].uses === 1);

export function sinkArithmetic(fn: Func, layout: Layout): void {
  if (fn.blocks.length > 1) new Sinker(fn, layout).run();
}

class Sinker {
  /** By node: a block that dominates its uses so far, and the last block that has one. */
  private readonly common: Int32Array;
  private readonly lastUse: Int32Array;
  /** By block: how many of its dominators a branch may skip, and the first blocks after it that load and that store. */
  private readonly guards: Int32Array;
  private readonly nextLoad: Int32Array;
  private readonly nextStore: Int32Array;
  /** By block and bank. */
  private readonly added: Int32Array;
  /** Each block's are in reverse. */
  private readonly arrivals = new Map<Block, Node[]>();

  constructor(
    private readonly fn: Func,
    private readonly layout: Layout,
  ) {
    const { blocks, nodeCount } = fn;
    this.common = intTable(nodeCount, UNUSED);
    this.lastUse = intTable(nodeCount);
    this.guards = intTable(blocks.length);
    this.nextLoad = intTable(blocks.length, blocks.length);
    this.nextStore = intTable(blocks.length, blocks.length);
    this.added = intTable(2 * blocks.length);
  }

  run(): void {
    const { blocks } = this.fn;
    const { anchor, loopOf } = this.layout;
    for (let id = 1; id < blocks.length; id++) {
      const { nodes, preds } = blocks[id];
      const isArm = preds.length === 1 && preds[0].succs.length > 1 && loopOf[preds[0].id] === loopOf[id];
      this.guards[id] = this.guards[anchor[id]] + Number(isArm);
      for (let n = 0; nodes[n].op === Op.Phi; n++)
        for (let i = 0; i < preds.length; i++) this.use(nodes[n].args[i], preds[i].id);
    }
    for (let id = blocks.length - 1; id >= 0; id--) this.sweep(blocks[id]);
    for (const [block, arrived] of this.arrivals) {
      const { nodes } = block;
      const first = nodes.findIndex(({ op }) => op !== Op.Phi);
      block.nodes = nodes.slice(0, first).concat(arrived.reverse(), nodes.slice(first));
    }
  }

  /** It goes backwards, so that a node follows its users. */
  private sweep(block: Block): void {
    const { id, nodes } = block;
    const { nextLoad, nextStore } = this;
    if (id > 0) [nextLoad[id - 1], nextStore[id - 1]] = [nextLoad[id], nextStore[id]];
    let hasMoved = false;
    for (let n = nodes.length - 1; n >= 0 && nodes[n].op !== Op.Phi; n--) {
      const node = nodes[n];
      const to = this.common[node.id] > id ? this.sink(node, id) : id;
      if (to !== id) hasMoved = true;
      if (id > 0 && isVectorLoad(node)) nextLoad[id - 1] = id;
      if (id > 0 && node.op === Op.Store) nextStore[id - 1] = id;
      for (let i = 0; i < node.args.length; i++) this.use(node.args[i], to);
    }
    if (hasMoved) block.nodes = nodes.filter((node) => node.block === block);
  }

  private use({ id }: Node, block: number): void {
    if (id === CONSTANT) return;
    const { anchor } = this.layout;
    let [a, b] = [block, this.common[id]];
    for (let steps = 0; b !== UNUSED && a !== b; steps++) {
      if (steps === MAX_CLIMB) a = b = 0;
      else if (a > b) a = anchor[a];
      else b = anchor[b];
    }
    this.common[id] = a;
    if (block > this.lastUse[id]) this.lastUse[id] = block;
  }

  /** Gives the block that has it now. */
  private sink(node: Node, from: number): number {
    const { anchor, loopOf } = this.layout;
    if (!mayMove(node)) return from;
    let to = this.common[node.id];
    for (let steps = 0; to > from && loopOf[to] !== loopOf[from]; steps++) to = steps < MAX_CLIMB ? anchor[to] : from;
    if (to <= from) return from;
    if (!this.pays(node, from, to) || !this.reserve(node, to)) return from;
    node.block = this.fn.blocks[to];
    once(this.arrivals, node.block, () => []).push(node);
    return to;
  }

  private pays(node: Node, from: number, to: number): boolean {
    // It may be the first to wait for a load, and where stores are counted with loads, it would wait for those too.
    if (node.flags & Flag.Divergent && this.nextStore[from] < to) return false;
    return this.guards[to] > this.guards[from] || (this.nextLoad[from] <= to && waitsForLoad(node, MAX_DEPTH));
  }

  private reserve(node: Node, to: number): boolean {
    const { added } = this;
    const words = [added[2 * to], added[2 * to + 1]];
    words[Number(isVector(node))] -= wordsOf(node);
    for (const arg of node.args)
      if (arg.id !== CONSTANT && this.lastUse[arg.id] < to) words[Number(isVector(arg))] += wordsOf(arg);
    if (words[0] > MAX_WORDS || words[1] > MAX_WORDS) return false;
    added.set(words, 2 * to);
    return true;
  }
}

/** One of its own block, or one that a phi there takes. */
function waitsForLoad(node: Node, depth: number): boolean {
  if (node.op === Op.Phi) return node.args.length === 2 && node.args.some(isVectorLoad);
  if (node.op === Op.Load || depth === 0) return isVectorLoad(node);
  return node.args.some((arg) => arg.block === node.block && waitsForLoad(arg, depth - 1));
}
