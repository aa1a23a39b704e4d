// Gives every loop one way in. A loop with side entrances gets a new header that sends each thread on to the block that
// it was bound for. No block is copied, and edges inside the loop stay as they are, so its threads still meet at joins.

import { filterPreds, orderBlocks } from "../../../ir/analysis/flow.js";
import type { Loops } from "../../../ir/analysis/loops.js";
import { constant, undef } from "../../../ir/core/constants.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32 } from "../../../ir/core/types.js";
import { IntCondition } from "../../../ir/core/variants.js";
import { Emitter } from "../../../ir/edit/emitter.js";
import { mapList } from "../../../ir/support/lists.js";

/** Phis by type and rank. A thread is bound for one block, so the blocks can share the phis that carry their arguments. */
type Phis = Map<string, Node>;

interface Dispatch {
  readonly block: Block;
  /** The position of the block that the thread is bound for. */
  readonly selector: Node;
  readonly carriers: Phis;
  /** The blocks of this loop that it leads to, with the headers of inner loops standing for those. */
  readonly stops: Set<number>;
}

/** Says whether it changed anything. */
export function makeReducible(fn: Func, loops: Loops): boolean {
  const blocks = [...fn.blocks];
  const emit = new Emitter(fn);
  const dispatches = new Map<number, Dispatch>();

  /** The dispatch that an edge must go through, if any: that of the outermost loop that it enters. */
  const enter = (from: Block, to: Block): Dispatch | undefined => {
    let stop = to.id;
    for (let loop = loops.outer[stop]; !loops.contains(loop, from.id); loop = loops.outer[loop]) {
      const dispatch = dispatches.get(loop) ?? newDispatch(emit, blocks[loop]);
      dispatches.set(loop, dispatch);
      dispatch.stops.add(stop);
      stop = loop;
    }
    return dispatches.get(stop);
  };

  for (const block of blocks) for (const pred of block.preds) enter(pred, block);
  if (dispatches.size === 0) return false;
  const phis = mapList(blocks, rankPhis);
  const doorOf = (loop: number, stop: number) => (stop === loop ? undefined : dispatches.get(stop));
  const innerFirst = [...dispatches].sort(([a], [b]) => loops.position[b] - loops.position[a]);
  for (const [loop, { block, carriers, stops }] of innerFirst) {
    emit.block = block;
    for (const stop of stops) {
      for (const [key, { type, at }] of doorOf(loop, stop)?.carriers ?? phis[stop]) {
        emit.at = at;
        if (!carriers.has(key)) carriers.set(key, emit.append(Op.Phi, type, []));
      }
    }
  }
  for (const block of blocks) {
    filterPreds(block, (pred, index) => {
      const dispatch = enter(pred, block);
      if (!dispatch) return true;
      redirect(emit, pred, block, dispatch.block);
      dispatch.selector.args.push(constant(i32, loops.position[block.id]));
      feed(dispatch.carriers, (key) => phis[block.id].get(key)?.args[index]);
      return false;
    });
  }
  for (const [loop, { block, selector, carriers, stops }] of innerFirst) {
    const sorted = [...stops].sort((a, b) => loops.position[a] - loops.position[b]);
    emit.block = block;
    emit.at = selector.at;
    sorted.forEach((stop, index) => {
      const door = doorOf(loop, stop);
      const target = door?.block ?? blocks[stop];
      door?.selector.args.push(selector);
      feed(door?.carriers ?? phis[stop], (key) => carriers.get(key));
      if (index === sorted.length - 1) {
        emit.jump(target);
        return;
      }
      const rest = fn.addBlock();
      emit.branch(emit.icmp(IntCondition.Ult, selector, loops.position[sorted[index + 1]]), target, rest);
      emit.block = rest;
    });
  }
  orderBlocks(fn);
  return true;
}

function newDispatch(emit: Emitter, header: Block): Dispatch {
  emit.block = emit.fn.addBlock();
  emit.at = header.terminator.at;
  const selector = emit.append(Op.Phi, i32, []);
  return { block: emit.block, selector, carriers: new Map(), stops: new Set([header.id]) };
}

function rankPhis({ nodes }: Block): Phis {
  const phis: Phis = new Map();
  const counts: number[] = [];
  for (let i = 0; nodes[i].op === Op.Phi; i++) {
    const { id } = nodes[i].type;
    counts[id] = (counts[id] ?? 0) + 1;
    phis.set(`${id} ${counts[id]}`, nodes[i]);
  }
  return phis;
}

function feed(phis: Phis, argument: (key: string) => Node | undefined): void {
  for (const [key, phi] of phis) phi.args.push(argument(key) ?? undef(phi.type));
}

/** Two edges from one block could not have different phi arguments, so the second goes through a block of its own. */
function redirect(emit: Emitter, from: Block, old: Block, to: Block): void {
  const next = from.succs.includes(to) ? emit.fn.addBlock() : to;
  from.succs[from.succs.indexOf(old)] = next;
  next.preds.push(from);
  if (next === to) return;
  emit.block = next;
  emit.at = from.terminator.at;
  emit.jump(to);
}
