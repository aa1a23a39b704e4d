// Legalization. It needs a prepared function whose parameters, results and call arguments the target has lowered, and
// leaves legal IR (docs/legalization.md), with its blocks in order and exact use counts.

import { orderBlocks } from "../../ir/analysis/flow.js";
import { removeDeadCode, resolve, resolveArgs } from "../../ir/analysis/uses.js";
import type { Block, Func, Module, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { mapList } from "../../ir/support/lists.js";
import type { Rewriter } from "../rewrite/rewriter.js";
import { addIncoming, newPhi, phiArgument } from "./control.js";
import { coverageOf } from "./coverage.js";
import { expand } from "./expand.js";
import { defineFrozen, roundFenced } from "./freezes.js";
import { mergeLargeCopies } from "./large-copies.js";
import type { Legality } from "./legality.js";
import { COMPOSITE, type Expansion, Lowering } from "./lowering.js";
import { lowerSwitches } from "./switches.js";
import { carryWordsInPhis } from "./word-vectors.js";

export function legalize(
  fn: Func,
  module: Module,
  legality: Legality,
  rewriter: Rewriter,
  callLibrary?: Expansion,
): void {
  lowerSwitches(fn);
  mergeLargeCopies(fn, module.layout);
  const emit = new Lowering(fn, module, coverageOf(legality), rewriter, expand, callLibrary);
  carryWordsInPhis(fn, emit.target);
  const blocks = [...fn.blocks];
  const phis: Node[] = [];
  // An expansion may add blocks, so each block's code ends in one that needn't be itself.
  const ends = mapList(blocks, (block) => legalizeBlock(emit, block, phis));
  const grew = fn.blocks.length > blocks.length;
  if (grew) for (const block of blocks) block.preds = mapList(block.preds, ({ id }) => ends[id]);
  for (const phi of phis) finishPhi(emit, phi);
  defineFrozen(emit.frozen);
  roundFenced(emit.fenced);
  if (grew) orderBlocks(fn);
  removeDeadCode(fn);
}

function legalizeBlock(emit: Lowering, block: Block, phis: Node[]): Block {
  const { nodes, succs } = block;
  const { target } = emit;
  block.nodes = [];
  block.succs = [];
  emit.block = block;
  // Letting go of each node frees the composites that only it used.
  nodes.reverse();
  for (let node = nodes.pop(); node !== undefined; node = nodes.pop()) {
    emit.at = node.at;
    let value: Node;
    if (node.op === Op.Phi) {
      phis.push(node);
      value = target.isRegister(node.type) ? emit.place(node) : newPhi(emit, node.type);
    } else {
      resolveArgs(node);
      value = emit.lower(node);
    }
    if (value === node) continue;
    node.replacement = value;
    passOnName(node, value.id === COMPOSITE && value.args.length === 1 ? value.args[0] : value);
  }
  emit.block.succs = succs;
  return emit.block;
}

/** So that a trace still shows the user's name for the value. */
function passOnName(from: Node, to: Node): void {
  if (to.id >= 0 && to.at === from.at && to.name === "") to.name = from.name;
}

function finishPhi(emit: Lowering, phi: Node): void {
  const { args, replacement } = phi;
  if (!replacement) {
    for (let i = 0; i < args.length; i++) args[i] = phiArgument(resolve(args[i]));
    return;
  }
  emit.at = phi.at;
  for (const [index, pred] of (phi.block as Block).preds.entries()) {
    // A value that is still in memory is loaded on its way here.
    emit.atEnd(pred, () => addIncoming(emit, replacement, resolve(args[index])));
  }
}
