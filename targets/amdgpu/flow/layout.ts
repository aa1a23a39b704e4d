// Puts a function's blocks in the order that a wave visits them. Every edge but a loop's last goes forward; each loop is
// one run of blocks, with its only way in just before it and its only latch last; and, as far as loops allow, what a block
// dominates follows it directly. That keeps dominance true of the paths that the wave takes.

import { Dominators, filterPreds } from "../../../ir/analysis/flow.js";
import { Loops, NO_LOOP } from "../../../ir/analysis/loops.js";
import { sameValue } from "../../../ir/core/constants.js";
import type { Block, Func } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { Emitter } from "../../../ir/edit/emitter.js";
import { foldBranches } from "../../../ir/passes/branches.js";
import { mapList } from "../../../ir/support/lists.js";
import { intTable } from "../../../ir/support/tables.js";
import { makeReducible } from "./reducible.js";

/** All by block id. */
export interface Layout {
  /** As Loops has them. */
  readonly loopOf: Int32Array;
  readonly outer: Int32Array;
  /** A header's latch. */
  readonly last: Int32Array;
  /** The nearest dominator that is in no loop that the block isn't in. */
  readonly anchor: Int32Array;
}

/** A block where threads end with nothing left to do. */
export function isBareExit({ nodes, succs }: Block): boolean {
  return succs.length === 0 && nodes.length === 1 && nodes[0].args.length === 0;
}

export function layOut(fn: Func): Layout {
  foldBranches(fn);
  let loops = new Loops(fn);
  if (makeReducible(fn, loops)) loops = new Loops(fn);
  if (addPreheadersAndLatches(fn, loops)) loops = new Loops(fn);
  const { blocks } = fn;
  const { parent, enter } = new Dominators(fn);
  const preorder = blocks.slice();
  for (const block of blocks) preorder[enter[block.id]] = block;
  // Threads that are done need no mask if nothing comes after them.
  const order = [...preorder.filter((block) => !isBareExit(block)), ...preorder.filter(isBareExit)];
  loops.arrange(mapList(order, ({ id }) => id));

  const { position } = loops;
  const moved = (id: number) => (id === NO_LOOP ? NO_LOOP : position[id]);
  const loopOf = intTable(blocks.length);
  const outer = intTable(blocks.length);
  const last = intTable(blocks.length);
  const anchor = intTable(blocks.length);
  for (const block of order) {
    const { id } = block;
    const at = position[id];
    loopOf[at] = moved(loops.loopOf[id]);
    outer[at] = moved(loops.outer[id]);
    last[at] = at + loops.size[id] - 1;
    anchor[at] = position[parent[id]];
    for (let loop = loops.loopOf[parent[id]]; !loops.contains(loop, id); loop = loops.outer[loop]) {
      anchor[at] = position[loop] - 1;
    }
    blocks[at] = block;
    block.id = at;
  }
  return { loopOf, outer, last, anchor };
}

function addPreheadersAndLatches(fn: Func, loops: Loops): boolean {
  const count = fn.blocks.length;
  for (let id = 0; id < count; id++) {
    if (loops.loopOf[id] !== id) continue;
    const header = fn.blocks[id];
    const isInside = (pred: Block) => pred.id < count && loops.contains(id, pred.id);
    const entries = header.preds.filter((pred) => !isInside(pred));
    const latches = header.preds.filter(isInside);
    if (entries.length > 1 || entries[0].succs.length > 1) funnel(fn, header, (pred) => !isInside(pred));
    if (latches.length > 1 || loops.loopOf[latches[0].id] !== id) funnel(fn, header, isInside);
  }
  return fn.blocks.length > count;
}

/** Leads some of a block's incoming edges through a new block. */
function funnel(fn: Func, to: Block, takes: (pred: Block) => boolean): void {
  const emit = new Emitter(fn, fn.addBlock());
  const { block } = emit;
  block.preds = to.preds.filter(takes);
  for (const { succs } of block.preds) succs[succs.indexOf(to)] = block;
  const phis = to.nodes.filter(({ op }) => op === Op.Phi);
  const values = mapList(phis, (phi) => {
    const args = phi.args.filter((_, index) => takes(to.preds[index]));
    emit.at = phi.at;
    return args.every((arg) => sameValue(arg, args[0])) ? args[0] : emit.append(Op.Phi, phi.type, args);
  });
  filterPreds(to, (pred) => !takes(pred));
  for (const [index, phi] of phis.entries()) phi.args.push(values[index]);
  emit.at = block.preds[0].terminator.at;
  emit.jump(to);
}
