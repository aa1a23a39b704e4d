// Offers the peepholes each comparison of a remainder that has no other use. A sweep meets the remainder first, and by the
// comparison's turn it is a long row of multiplies and shifts.

import { removeDeadCode } from "../analysis/uses.js";
import type { Func, Node } from "../core/module.js";
import { Op, Trait } from "../core/ops.js";
import { Emitter, rewrite } from "../edit/emitter.js";
import type { Peepholes } from "./combine.js";

const isByConstant = ({ op, args }: Node) => (op === Op.URem || op === Op.SRem) && args[1].op === Op.Const;

export function testDivisibility(fn: Func, peepholes: Peepholes): void {
  if (!fn.nodesWith(Trait.Division).some(isByConstant)) return;
  removeDeadCode(fn);
  const emit = new Emitter(fn);
  rewrite(emit, (node) => {
    const isTest = node.op === Op.ICmp && isByConstant(node.args[0]) && node.args[0].uses === 1;
    const test = isTest ? peepholes.simplify(emit, node) : undefined;
    if (test?.block) test.name ||= node.name;
    return test ?? node;
  });
}
