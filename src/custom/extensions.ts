// Legalization extends a narrow value afresh wherever its high bits matter. This leaves one extension of each, beside the
// load that can make it for nothing, and none of what the convention has extended. It needs legal IR, and leaves it so.

import { isPure } from "../../ir/analysis/effects.js";
import { Dominators } from "../../ir/analysis/flow.js";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { type Func, type Node, probe } from "../../ir/core/module.js";
import { hasTrait, Op, Trait } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import { rewrite } from "../../ir/edit/emitter.js";
import { activeBits, significantBits } from "../../ir/passes/known-bits.js";
import { NumberingEmitter } from "../../ir/passes/value-numbering.js";
import type { Extended } from "../calls/lower.js";
import type { Rewriter } from "../rewrite/rewriter.js";

export function mergeExtensions(fn: Func, word: Type, rewriter: Rewriter, given: ReadonlyMap<Node, Extended>): void {
  const wanted = new Map<Node, Op>();
  for (const { nodes } of fn.blocks) {
    for (const { op, type, args } of nodes) {
      if ((op !== Op.ZExt && op !== Op.SExt) || type !== word || args[0].op !== Op.Load) continue;
      // To get the zeros back is cheaper than to get the sign.
      if (wanted.get(args[0]) !== Op.SExt) wanted.set(args[0], op);
    }
  }
  const holdsAlready = (op: Op, wide: Node, bits: number) => {
    const known = given.get(wide);
    if (known && known.bits <= bits && known.extend === (op === Op.ZExt ? "zeroext" : "signext")) return true;
    return op === Op.AnyExt || (op === Op.ZExt ? activeBits(wide) : significantBits(wide)) <= bits;
  };
  const emit = new NumberingEmitter(fn, new Dominators(fn));
  rewrite(emit, (node) => {
    const { op, type, args } = node;
    const extension = wanted.get(node);
    if (extension && rewriter.isLegal(probe(Op.Trunc, type, [word]))) {
      const load = emit.place(fn.copyNode(node));
      return emit.make(Op.Trunc, type, [emit.make(extension, word, [load])]);
    }
    if ((op === Op.ZExt || op === Op.SExt || op === Op.AnyExt) && args[0].op === Op.Trunc) {
      const [wide] = args[0].args;
      if (wide.type === type && holdsAlready(op, wide, args[0].type.bits)) return wide;
    }
    // A comparison is best made where it is used.
    const isShared = isPure(node) && op !== Op.ICmp && !hasTrait(op, Trait.Terminator) && op !== Op.Aggregate;
    return isShared ? emit.number(node) : node;
  });
  removeDeadCode(fn);
}
