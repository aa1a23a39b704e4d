// An offset that no global instruction can hold costs a 64-bit sum. This lets the accesses that are near one another share it.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { spaceOf } from "../../../ir/core/access.js";
import { constant, isSmall } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { i64, Space } from "../../../ir/core/types.js";
import { Emitter } from "../../../ir/edit/emitter.js";
import type { Family } from "../isa/table.js";
import { isScalar, Mark } from "./marks.js";

/** A sum serves again within so many nodes of its last use. Keeping it longer would cost registers. */
const SUM_LIFE = 128;
const MAX_OFFSET = 2 ** 30;

export function shareFarOffsets(fn: Func, { hasGlobalInstructions, globalOffsetBits }: Family): void {
  if (!hasGlobalInstructions) return;
  const reach = 1 << (globalOffsetBits - 1);
  const isFar = (node: Node) => {
    if ((node.op !== Op.Load && node.op !== Op.Store) || spaceOf(node.access) !== Space.Global) return false;
    const { op, args } = node.args[node.args.length - 1];
    if (op !== Op.Add || !isSmall(args[1]) || (node.op === Op.Load && isScalar(node))) return false;
    const offset = args[1].imm;
    return (offset < -reach || offset >= reach) && Math.abs(offset) < MAX_OFFSET;
  };
  const accesses = fn.nodesWith(Trait.Access).filter(isFar);
  if (accesses.length === 0) return;
  for (const block of new Set(accesses.map(({ block }) => block as Block))) {
    const { nodes } = block;
    const emit = new Emitter(fn, block);
    const sums = new Map<string, { readonly sum: Node; readonly lastUse: number }>();
    block.nodes = [];
    nodes.forEach((node, at) => {
      if (isFar(node)) {
        const { args, flags } = node.args[node.args.length - 1];
        const add = (to: Node, offset: number) =>
          offset === 0
            ? to
            : emit.make(Op.Add, i64, [to, constant(i64, offset)], 0, flags & (Flag.Divergent | Mark.Scalar));
        const far = (args[1].imm + reach) & -(2 * reach);
        const key = `${args[0].id} ${far}`;
        const known = args[0].block ? sums.get(key) : undefined;
        emit.at = node.at;
        const sum = known && at - known.lastUse <= SUM_LIFE ? known.sum : add(args[0], far);
        sums.set(key, { sum, lastUse: at });
        node.args[node.args.length - 1] = add(sum, args[1].imm - far);
      }
      emit.place(node);
    });
  }
  removeDeadCode(fn);
}
