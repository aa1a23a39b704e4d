// Moves arithmetic down to the block that needs it, within its loop, where that pays: a branch may then skip it, or the
// load that it would have waited for overlaps those in between.

import { hasEffects } from "../../../ir/analysis/effects.js";
import { Flag } from "../../../ir/core/flags.js";
import { type Block, CONSTANT, type Func, type Node } from "../../../ir/core/module.js";
import { hasTrait, Op, opSet, Trait } from "../../../ir/core/ops.js";
import { i1 } from "../../../ir/core/types.js";
import { once } from "../../../ir/support/memo.js";
import { intTable } from "../../../ir/support/tables.js";
import { wordsOf } from "../classes.js";
import type { Layout } from "./layout.js";

/** How many more words may live into a block, as the operands of what has passed its start: scalar ones, and vector ones. */
const MAX_WORDS = [24, 8];
/** These keep the time linear: the blocks that a node may pass, and the levels of its operands that are searched for a load. */
const MAX_BLOCKS = 32;
const MAX_DEPTH = 3;
const UNUSED = -1;

const OPAQUE = opSet(Op.Intrinsic, Op.WarpShuffle, Op.Asm, Op.Call);

const bankOf = ({ flags, type }: Node) => Number((flags & Flag.Divergent) !== 0 && type !== i1);
const isVectorLoad = (node: Node) => node.op === Op.Load && bankOf(node) === 1;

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
  /** By block: how many of its dominators a branch may skip. */
  private readonly guards: Int32Array;
  /** By block and bank. */
  private readonly added: Int32Array;
  /** The first blocks after the one at hand that load, and that store. */
  private nextLoad: number;
  private nextStore: number;
  /** The block of the next instruction that may change a float mode. Nothing passes that. */
  private nextOpaque: number;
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
    this.added = intTable(2 * blocks.length);
    this.nextLoad = this.nextStore = this.nextOpaque = blocks.length;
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
    let { nextLoad, nextStore } = this;
    let hasMoved = false;
    for (let n = nodes.length - 1; n >= 0 && nodes[n].op !== Op.Phi; n--) {
      const node = nodes[n];
      const { op, args } = node;
      const to = this.common[node.id] > id ? this.sink(node, id) : id;
      if (to !== id) hasMoved = true;
      if (isVectorLoad(node)) nextLoad = id;
      else if (op !== Op.Load && hasTrait(op, Trait.Access)) nextStore = id;
      const isOpaque = OPAQUE[op] === 1 && hasEffects(node);
      if (isOpaque) this.nextOpaque = id;
      for (let i = 0; i < args.length; i++) {
        this.use(args[i], to);
        // It may read the lanes that a branch has left out, so those must still compute its operands.
        if (isOpaque && args[i].id !== CONSTANT) this.common[args[i].id] = 0;
      }
    }
    this.nextLoad = nextLoad;
    this.nextStore = nextStore;
    if (hasMoved) block.nodes = nodes.filter((node) => node.block === block);
  }

  private use({ id }: Node, block: number): void {
    if (id === CONSTANT) return;
    const { anchor } = this.layout;
    let a = block;
    let b = this.common[id];
    for (let steps = 0; b !== UNUSED && a !== b; steps++) {
      if (steps === MAX_BLOCKS || b === 0) a = b = 0;
      else if (a > b) a = anchor[a];
      else b = anchor[b];
    }
    this.common[id] = a;
    if (block > this.lastUse[id]) this.lastUse[id] = block;
  }

  /** Gives the block that has it now. */
  private sink(node: Node, from: number): number {
    const { anchor, loopOf } = this.layout;
    let to = this.common[node.id];
    if (to > from + MAX_BLOCKS || !mayMove(node)) return from;
    while (to > from && (loopOf[to] !== loopOf[from] || to > this.nextOpaque)) to = anchor[to];
    if (to <= from || !this.pays(node, from, to) || !this.reserve(node, from, to)) return from;
    node.block = this.fn.blocks[to];
    once(this.arrivals, node.block, () => []).push(node);
    return to;
  }

  private pays(node: Node, from: number, to: number): boolean {
    // It may be the first to wait for a load, and where stores are counted with loads, it would wait for those too.
    if (node.flags & Flag.Divergent && this.nextStore < to) return false;
    return this.guards[to] > this.guards[from] || (this.nextLoad <= to && waitsForLoad(node, MAX_DEPTH));
  }

  private reserve(node: Node, from: number, to: number): boolean {
    this.charge(node, from, to, 1);
    let fits = true;
    for (let at = 2 * (from + 1); at < 2 * (to + 1); at++) fits &&= this.added[at] <= MAX_WORDS[at & 1];
    if (!fits) this.charge(node, from, to, -1);
    return fits;
  }

  /** Its operands live on in its place. */
  private charge(node: Node, from: number, to: number, sign: number): void {
    const { added, lastUse } = this;
    for (let block = from + 1; block <= to; block++) {
      added[2 * block + bankOf(node)] -= sign * wordsOf(node);
      for (const arg of node.args)
        if (arg.id !== CONSTANT && lastUse[arg.id] < block) added[2 * block + bankOf(arg)] += sign * wordsOf(arg);
    }
  }
}

/** One of its own block, or one that a phi there takes. */
function waitsForLoad(node: Node, depth: number): boolean {
  if (node.op === Op.Phi) return node.args.length === 2 && node.args.some(isVectorLoad);
  if (node.op === Op.Load || depth === 0) return isVectorLoad(node);
  return node.args.some((arg) => arg.block === node.block && waitsForLoad(arg, depth - 1));
}
