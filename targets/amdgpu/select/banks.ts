// Marks the values that the scalar unit computes: those that are uniform, have their operands in scalar registers or
// worth reading into them, and have a rule that needs no vector instruction.

import { Flag } from "../../../ir/core/flags.js";
import { type Block, CONSTANT, type Func, type Node } from "../../../ir/core/module.js";
import { hasTrait, Op, opSet, Trait } from "../../../ir/core/ops.js";
import { i1, i32, Kind } from "../../../ir/core/types.js";
import { byteTable } from "../../../ir/support/tables.js";
import type { Flow } from "../flow/shape.js";
import { isAlwaysUniform } from "../flow/uniformity.js";
import { GlobalWrites } from "./global-writes.js";
import { isScalar, Mark } from "./marks.js";

/** After these, a scalar phi that still has an argument in a vector register reads that from a lane. */
const MAX_ROUNDS = 4;
/** These take four times as long on the vector unit, which pays for reading an operand from a lane. */
const PRODUCTS = opSet(Op.Mul, Op.MulHiU, Op.MulHiS);

export function selectBanks(fn: Func, flow: Flow, hasScalarRule: (node: Node) => boolean): void {
  const writes = new GlobalWrites(fn, flow);
  for (const param of fn.params) if (!(param.flags & Flag.Divergent)) param.flags |= Mark.Scalar;
  const phis: Node[] = [];
  // By id: a vector register's value that the scalar unit has read, and so has for its other users too.
  const isRead = byteTable(fn.nodeCount);
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    let position = 0;
    for (const { nodes } of fn.blocks) {
      for (let i = 0; i < nodes.length; i++, position++) {
        const node = nodes[i];
        if (node.flags & Flag.Divergent || (round > 1 && !isScalar(node))) continue;
        if (node.op === Op.Load && writes.isUnwritten(node, position)) node.flags |= Mark.Unwritten;
        node.flags |= Mark.Scalar;
        if (isAlwaysUniform(node)) continue;
        if (round === 1 && PRODUCTS[node.op] && node.type === i32)
          for (const arg of node.args) if (!isScalar(arg)) isRead[arg.id] = 1;
        if (node.op === Op.Phi && round === 1) phis.push(node);
        else if (!canBeScalar(node, isRead) || (round === 1 && !isFree(node) && !hasScalarRule(node)))
          node.flags &= ~Mark.Scalar;
        if (!isScalar(node) && isNarrowLoad(node)) isRead[node.id] = 1;
      }
    }
    if (phis.every((phi) => !isScalar(phi) || canBeScalar(phi, isRead))) return;
  }
}

/** Only its width may keep such a load from the scalar unit, and it is often the index of others that can go there. */
const isNarrowLoad = ({ op, type, args }: Node) =>
  (op === Op.ZExt || op === Op.SExt) && type === i32 && args[0].op === Op.Load;

/** A run of words, here, is a buffer's descriptor. */
const isFree = ({ op, type }: Node) =>
  op === Op.BlockId ||
  op === Op.Freeze ||
  op === Op.Fence ||
  op === Op.ExtractValue ||
  (op === Op.Aggregate && type.element === i32) ||
  hasTrait(op, Trait.Terminator);

/** A uniform lane mask serves the scalar unit, wherever it was computed. */
function canBeScalar(node: Node, isRead: Uint8Array): boolean {
  const { args } = node;
  // A float's users are on the vector unit too.
  if (node.op === Op.Select && node.type.kind === Kind.Float && !isScalar(args[0])) return false;
  for (let i = 0; i < args.length; i++) {
    if (!isScalar(args[i]) && args[i].type !== i1 && !isRead[args[i].id]) return node.op === Op.Phi && joinsBanks(node);
  }
  return true;
}

/** Either bank then costs a move on one of its edges. In a loop, that would be in every turn. */
function joinsBanks({ type, args, block }: Node): boolean {
  const { id, preds } = block as Block;
  return (
    type.kind === Kind.Int &&
    preds.every((pred) => pred.id < id) &&
    args.some((arg) => arg.id !== CONSTANT && isScalar(arg))
  );
}
