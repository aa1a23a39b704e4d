// Legal IR has no `freeze` and no arithmetic fence, so what they promise is kept by the nodes that lead to them.

import { constant } from "../../ir/core/constants.js";
import { Flag } from "../../ir/core/flags.js";
import { CONSTANT, type Node } from "../../ir/core/module.js";
import { Op, opSet } from "../../ir/core/ops.js";

/** What gives a product to its user unrounded, for us or for an assembler that fuses by itself, as ptxas does. */
const PASSES_ON = opSet(Op.Phi, Op.Select, Op.FNeg, Op.FAbs, Op.BitCast, Op.Aggregate, Op.ExtractElement, Op.FPExt);

/** A register that nothing wrote may read differently at each use, so no phi that a frozen value depends on stays undefined. */
export function defineFrozen(frozen: readonly Node[]): void {
  walkOperands(frozen, ({ op, args }) => {
    for (const [index, arg] of op === Op.Phi ? args.entries() : []) {
      if (arg.op === Op.Undef) args[index] = constant(arg.type, 0);
    }
    return true;
  });
}

export function roundFenced(fenced: readonly Node[]): void {
  walkOperands(fenced, (node) => {
    if (node.op === Op.FMul) node.flags &= ~Flag.Contract;
    return PASSES_ON[node.op] === 1;
  });
}

/** `visit` sees each node once, and says whether to go on to its operands. */
function walkOperands(starts: readonly Node[], visit: (node: Node) => boolean): void {
  // A set's iterator also visits what is added on the way.
  const reached = new Set(starts);
  for (const node of reached) if (node.id !== CONSTANT && visit(node)) for (const arg of node.args) reached.add(arg);
}
