// Marks the values that the scalar unit computes: those that are uniform, have their operands in scalar registers, and
// have a rule that needs no vector instruction.

import { Flag } from "../../../ir/core/flags.js";
import type { Func, Node } from "../../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../../ir/core/ops.js";
import { i1, i32 } from "../../../ir/core/types.js";
import type { Flow } from "../flow/shape.js";
import { isAlwaysUniform } from "../flow/uniformity.js";
import { GlobalWrites } from "./global-writes.js";
import { isScalar, Mark } from "./marks.js";

/** After these, a scalar phi that still has an argument in a vector register reads that from a lane. */
const MAX_ROUNDS = 4;

export function selectBanks(fn: Func, flow: Flow, hasScalarRule: (node: Node) => boolean): void {
  const writes = new GlobalWrites(fn, flow);
  for (const param of fn.params) if (!(param.flags & Flag.Divergent)) param.flags |= Mark.Scalar;
  const phis: Node[] = [];
  for (let round = 1; round <= MAX_ROUNDS; round++) {
    let position = 0;
    for (const { nodes } of fn.blocks) {
      for (let i = 0; i < nodes.length; i++, position++) {
        const node = nodes[i];
        if (node.flags & Flag.Divergent || (round > 1 && !isScalar(node))) continue;
        if (node.op === Op.Load && writes.isUnwritten(node, position)) node.flags |= Mark.Unwritten;
        node.flags |= Mark.Scalar;
        if (isAlwaysUniform(node)) continue;
        if (node.op === Op.Phi && round === 1) phis.push(node);
        else if (!hasScalarArgs(node) || (round === 1 && !isFree(node) && !hasScalarRule(node)))
          node.flags &= ~Mark.Scalar;
      }
    }
    if (phis.every((phi) => !isScalar(phi) || hasScalarArgs(phi))) return;
  }
}

/** A run of words, here, is a buffer's descriptor. */
const isFree = ({ op, type }: Node) =>
  op === Op.BlockId ||
  op === Op.Freeze ||
  op === Op.Fence ||
  op === Op.ExtractValue ||
  (op === Op.Aggregate && type.element === i32) ||
  hasTrait(op, Trait.Terminator);

/** A uniform lane mask serves the scalar unit, wherever it was computed. */
function hasScalarArgs({ args }: Node): boolean {
  for (let i = 0; i < args.length; i++) if (!isScalar(args[i]) && args[i].type !== i1) return false;
  return true;
}
