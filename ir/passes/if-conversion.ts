// If-conversion: a branch that only chooses between cheap values becomes selects. Both arms then run in every thread, so
// they must be pure. It needs a function without dead code, and leaves replacements and jumps for the next round.

import { filterPreds, orderBlocks } from "../analysis/flow.js";
import { sameValue } from "../core/constants.js";
import { Flag } from "../core/flags.js";
import type { Block, Func, Node } from "../core/module.js";
import { Op, opSet } from "../core/ops.js";
import { Kind } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";

const CHEAP = opSet(
  ...[Op.Add, Op.Sub, Op.And, Op.Or, Op.Xor, Op.Shl, Op.LShr, Op.AShr, Op.SMin, Op.SMax, Op.UMin, Op.UMax],
  ...[Op.FNeg, Op.FAbs, Op.Trunc, Op.ZExt, Op.SExt, Op.BitCast, Op.ICmp, Op.FCmp, Op.Select],
);
/** The instructions of both arms and the selects, together. */
const MAX_COST = 4;
const MAX_PREDS = 8;
/** These promises held only where the arm was taken. */
const PROMISES = Flag.Nuw | Flag.Nsw | Flag.Exact | Flag.Disjoint | Flag.NNeg | Flag.NoNaNs | Flag.NoInfs;

const isWord = ({ type }: Node) => type.kind <= Kind.Pointer && type.bits <= 64;

function isArm({ preds, nodes, terminator }: Block): boolean {
  if (preds.length > 1 || terminator.op !== Op.Br || nodes.length > MAX_COST) return false;
  return nodes.every((node) => node === terminator || (CHEAP[node.op] === 1 && isWord(node) && isWord(node.args[0])));
}

/** Says whether it converted any. Later blocks go first, so that a converted choice may be the arm of another. */
export function convertIfs(fn: Func): boolean {
  let changed = false;
  for (let b = fn.blocks.length - 1; b >= 0; b--) {
    if (fn.blocks[b].terminator.op === Op.CondBr && convert(fn, fn.blocks[b])) changed = true;
  }
  if (changed) orderBlocks(fn);
  return changed;
}

function convert(fn: Func, head: Block): boolean {
  const [whenTrue, whenFalse] = head.succs;
  // The last block on each way to the join.
  const first = isArm(whenTrue) ? whenTrue : head;
  const second = isArm(whenFalse) ? whenFalse : head;
  const join = first === head ? whenTrue : first.succs[0];
  if (first === second || join !== (second === head ? whenFalse : second.succs[0])) return false;
  if (join.id <= head.id || join.preds.length > MAX_PREDS) return false;
  const kept = join.preds.indexOf(first);
  const dropped = join.preds.indexOf(second);
  const phis = join.nodes.filter(({ op, args }) => op === Op.Phi && !sameValue(args[kept], args[dropped]));
  const moved = [first, second].flatMap((arm) => (arm === head ? [] : arm.nodes.slice(0, -1)));
  if (moved.length + phis.length > MAX_COST || !phis.every(isWord)) return false;

  const emit = new Emitter(fn, head);
  const branch = head.nodes.pop() as Node;
  for (const node of moved) emit.place(node).flags &= ~PROMISES;
  for (const { args, at } of phis) {
    emit.at = at;
    args[kept] = emit.select(branch.args[0], args[kept], args[dropped]);
  }
  branch.op = Op.Br;
  branch.args.length = 0;
  emit.place(branch);
  head.succs = [join];
  join.preds[kept] = head;
  filterPreds(join, (_, index) => index !== dropped);
  return true;
}
