// An offset that no global instruction can hold costs a sum, as does one too large for two places in LDS.
// This lets the accesses that are near one another share it.

import { removeDeadCode } from "../../../ir/analysis/uses.js";
import { spaceOf } from "../../../ir/core/access.js";
import { constant, isSmall } from "../../../ir/core/constants.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Block, Func, Node } from "../../../ir/core/module.js";
import { Op, Trait } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { Emitter } from "../../../ir/edit/emitter.js";
import type { Family } from "../isa/table.js";
import { MAX_PAIRED_OFFSET } from "./addresses.js";
import { isScalar, Mark } from "./marks.js";

/** A sum serves again within so many nodes of its last use. Keeping it longer would cost registers. */
const SUM_LIFE = 128;
const MAX_OFFSET = 2 ** 30;

/** The access's `imm` is how many elements further on its second place is. */
function pairReaches({ op, type, args, imm }: Node, offset: number): boolean {
  const elements = offset / ((op === Op.Load ? type : args[0].type).bits / 16);
  return Number.isInteger(elements) && elements >= 0 && elements + imm <= MAX_PAIRED_OFFSET;
}

export function shareFarOffsets(fn: Func, { hasGlobalInstructions, globalOffsetBits }: Family): void {
  const reach = 1 << (globalOffsetBits - 1);
  const isFar = (node: Node) => {
    if (node.op !== Op.Load && node.op !== Op.Store) return false;
    const { op, args } = node.args[node.args.length - 1];
    if (op !== Op.Add || !isSmall(args[1]) || (node.op === Op.Load && isScalar(node))) return false;
    const offset = args[1].imm;
    if (spaceOf(node.access) === Space.Shared) return node.imm !== 0 && !pairReaches(node, offset);
    if (spaceOf(node.access) !== Space.Global || !hasGlobalInstructions) return false;
    return (offset < -reach || offset >= reach) && Math.abs(offset) < MAX_OFFSET;
  };
  const accesses = fn.nodesWith(Trait.Access).filter(isFar);
  if (accesses.length === 0) return;
  for (const block of new Set(accesses.map(({ block }) => block as Block))) {
    const { nodes } = block;
    const emit = new Emitter(fn, block);
    const sums = new Map<string, { readonly sum: Node; readonly far: number; readonly lastUse: number }>();
    block.nodes = [];
    nodes.forEach((node, at) => {
      if (isFar(node)) {
        const { type, args, flags } = node.args[node.args.length - 1];
        const add = (to: Node, offset: number) =>
          offset === 0
            ? to
            : emit.make(Op.Add, type, [to, constant(type, offset)], 0, flags & (Flag.Divergent | Mark.Scalar));
        const offset = args[1].imm;
        // Global memory is cut into fixed windows. In LDS each starts at the first access that the last one missed.
        const isPaired = node.imm !== 0;
        const start = isPaired ? offset : (offset + reach) & -(2 * reach);
        const key = `${args[0].id} ${isPaired ? "" : start}`;
        const known = args[0].block ? sums.get(key) : undefined;
        const serves = known && at - known.lastUse <= SUM_LIFE && (!isPaired || pairReaches(node, offset - known.far));
        emit.at = node.at;
        const { sum, far } = serves ? known : { sum: add(args[0], start), far: start };
        sums.set(key, { sum, far, lastUse: at });
        node.args[node.args.length - 1] = add(sum, offset - far);
      }
      emit.place(node);
    });
  }
  removeDeadCode(fn);
}
