// For a machine that chooses by branching: a select that no rule takes becomes a branch, and a branch on the logic of two
// conditions becomes two. It needs legal IR, and leaves it so.

import { orderBlocks } from "../../ir/analysis/flow.js";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { isValue } from "../../ir/core/constants.js";
import { type Block, type Func, type Node, probe } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i1, type Type } from "../../ir/core/types.js";
import { Emitter, rewrite } from "../../ir/edit/emitter.js";
import { NO_RULE } from "../automaton/steps.js";
import type { Rewriter } from "../rewrite/rewriter.js";

export function expandChoices(fn: Func, word: Type, rewriter: Rewriter): void {
  const isSelected = (node: Node) => rewriter.table.matcher.match(node, rewriter) !== NO_RULE;
  expandSelects(fn, isSelected);
  if (!isSelected(probe(Op.Select, word, [i1, word, word]))) splitBranches(fn);
}

function expandSelects(fn: Func, isSelected: (node: Node) => boolean): void {
  const emit = new Emitter(fn);
  let last: { readonly condition: Node; readonly join: Block } | undefined;
  rewrite(emit, (node) => {
    if (node.op !== Op.Select || isSelected(node)) return node;
    const [condition, ...values] = node.args;
    // Selects on one condition share their branch, unless one needs what is computed after it.
    const isLate = ({ op, block }: Node) => block === emit.block && op !== Op.Phi;
    if (last?.condition !== condition || last.join !== emit.block || values.some(isLate)) {
      const [otherwise, join] = [fn.addBlock(), fn.addBlock()];
      emit.branch(condition, join, otherwise);
      emit.block = otherwise;
      emit.jump(join);
      emit.block = join;
      last = { condition, join };
    }
    const args = values.map((value, edge) => (value.block === emit.block ? value.args[edge] : value));
    const phi = Object.assign(fn.newNode(Op.Phi, node.type, args, node.at), { block: emit.block, name: node.name });
    emit.block.nodes.unshift(phi);
    return phi;
  });
  removeDeadCode(fn);
}

function splitBranches(fn: Func): void {
  const count = fn.blocks.length;
  for (const block of fn.blocks) while (splitBranch(fn, block));
  if (fn.blocks.length > count) orderBlocks(fn);
  removeDeadCode(fn);
}

function splitBranch(fn: Func, block: Block): boolean {
  const { terminator, succs } = block;
  if (terminator.op !== Op.CondBr || succs[0] === succs[1]) return false;
  const { op, args, uses } = terminator.args[0];
  if (op === Op.Xor && isValue(args[1], -1)) {
    terminator.args = [args[0]];
    succs.reverse();
    return true;
  }
  const isTest = (arg: Node) => arg.uses === 1 && [Op.ICmp, Op.And, Op.Or].includes(arg.op);
  if ((op !== Op.And && op !== Op.Or) || uses > 1 || !args.some(isTest)) return false;
  const second = fn.addBlock();
  const open = op === Op.And ? 0 : 1;
  const [onward, settled] = [succs[open], succs[1 - open]];
  const branch = new Emitter(fn, second).place(fn.copyNode(terminator));
  [terminator.args, branch.args] = [[args[0]], [args[1]]];
  second.preds = [block];
  second.succs = [...succs];
  succs[open] = second;
  onward.preds[onward.preds.indexOf(block)] = second;
  const edge = settled.preds.indexOf(block);
  settled.preds.push(second);
  for (const phi of settled.nodes) if (phi.op === Op.Phi) phi.args = [...phi.args, phi.args[edge]];
  return true;
}
