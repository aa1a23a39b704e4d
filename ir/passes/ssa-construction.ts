// Puts variables into SSA form. Reads and writes are told block by block, and finishing gives each read its value.
// A phi is made only where some read needs it, so the work follows the result's size and not variables times blocks.

import { Dominators } from "../analysis/flow.js";
import { undef } from "../core/constants.js";
import type { Block, Func, Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import type { Type } from "../core/types.js";
import { mapList } from "../support/lists.js";
import { intTable } from "../support/tables.js";

export class LocalVariable {
  /** The last value in each block that writes it. */
  readonly written = new Map<Block, Node>();
  /** Stand-ins for its value on entry to a block, which is their `block`. */
  readonly reads: Node[] = [];
  private current: Node | undefined = undefined;
  private currentBlock: Block | undefined = undefined;

  constructor(
    private readonly fn: Func,
    readonly type: Type,
    readonly at: number,
  ) {}

  write(block: Block, value: Node): void {
    this.written.set(block, value);
    this.current = value;
    this.currentBlock = block;
  }

  read(block: Block): Node {
    if (this.current && this.currentBlock === block) return this.current;
    const standIn = this.fn.newNode(Op.Undef, this.type, [], this.at);
    standIn.block = block;
    this.reads.push(standIn);
    this.current = standIn;
    this.currentBlock = block;
    return standIn;
  }
}

/**
 * Enough of each block's dominance frontier to give the same closure. What leaves a loop is noted at its header and not at
 * each of its blocks, which would take the square of a nest's depth.
 */
function dominanceFrontiers(fn: Func, dominators: Dominators): Block[][] {
  const { parent, enter } = dominators;
  const frontiers = fn.blocks.map((): Block[] => []);
  const headers = intTable(fn.blocks.length);
  for (const block of fn.blocks.toReversed()) {
    const top = parent[block.id];
    for (const pred of block.preds) {
      const closesLoop = dominators.dominates(block, pred);
      for (let b = pred.id; b !== top && frontiers[b].at(-1) !== block; ) {
        if (enter[headers[b]] > enter[top]) {
          b = headers[b];
          continue;
        }
        frontiers[b].push(block);
        if (closesLoop && b !== block.id) headers[b] = block.id;
        b = parent[b];
      }
    }
  }
  return frontiers;
}

/** Finds the nearest of some marked blocks that dominates a block, by bisecting the dominator tree's preorder. */
function nearestMark(marks: Block[], { enter, size }: Dominators): (block: Block) => Block | undefined {
  const starts = [0];
  const owners: (Block | undefined)[] = [undefined];
  const open: Block[] = [];
  const closeUpTo = (position: number): void => {
    for (let top = open.at(-1); top && enter[top.id] + size[top.id] <= position; top = open.at(-1)) {
      open.pop();
      starts.push(enter[top.id] + size[top.id]);
      owners.push(open.at(-1));
    }
  };
  for (const mark of marks.sort((a, b) => enter[a.id] - enter[b.id])) {
    closeUpTo(enter[mark.id]);
    open.push(mark);
    starts.push(enter[mark.id]);
    owners.push(mark);
  }
  closeUpTo(Infinity);
  return (block) => {
    let low = 0;
    for (let high = starts.length; high - low > 1; ) {
      const middle = (low + high) >> 1;
      if (starts[middle] <= enter[block.id]) low = middle;
      else high = middle;
    }
    return owners[low];
  };
}

/** Sets the `replacement` of every stand-in, and puts the phis in their blocks. */
export function finishVariables(fn: Func, variables: readonly LocalVariable[]): void {
  const dominators = new Dominators(fn);
  const frontiers = dominanceFrontiers(fn, dominators);
  const phis = fn.blocks.map((): Node[] => []);
  for (const { written, reads, type, at } of variables) {
    if (reads.length === 0) continue;
    const joins = new Map<Block, Node | undefined>();
    const marks = [...written.keys()];
    for (let i = 0; i < marks.length; i++) {
      for (const join of frontiers[marks[i].id]) {
        if (!joins.has(join) && !written.has(join)) marks.push(join);
        joins.set(join, undefined);
      }
    }
    const nearest = nearestMark(marks, dominators);
    const unfilled: Node[] = [];
    const phiAt = (block: Block): Node => {
      let phi = joins.get(block);
      if (!phi) {
        phi = fn.newNode(Op.Phi, type, [], at);
        phi.block = block;
        joins.set(block, phi);
        phis[block.id].push(phi);
        unfilled.push(phi);
      }
      return phi;
    };
    const atEnd = (block: Block): Node => {
      const mark = nearest(block);
      return mark ? (written.get(mark) ?? phiAt(mark)) : undef(type);
    };
    for (const read of reads) {
      const block = read.block as Block;
      if (joins.has(block)) read.replacement = phiAt(block);
      else read.replacement = block.id === 0 ? undef(type) : atEnd(fn.blocks[dominators.parent[block.id]]);
    }
    for (const phi of unfilled) phi.args = mapList((phi.block as Block).preds, atEnd);
  }
  for (const block of fn.blocks) if (phis[block.id].length > 0) block.nodes = phis[block.id].concat(block.nodes);
}
