// Cuts an access's constant offset into what the access can add, and a round rest that its neighbours share. It needs legal
// IR, and leaves it so.

import { Dominators } from "../../ir/analysis/flow.js";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { isSmall } from "../../ir/core/constants.js";
import type { Func, Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { rewrite } from "../../ir/edit/emitter.js";
import { NumberingEmitter } from "../../ir/passes/value-numbering.js";

const addsConstant = ({ op, args }: Node) => op === Op.Add && isSmall(args[1]);

export function splitOffsets(fn: Func, reach: number): void {
  const emit = new NumberingEmitter(fn, new Dominators(fn));
  rewrite(emit, (node) => {
    const { op, args } = node;
    const address = op === Op.Load || op === Op.Store ? args[args.length - 1] : undefined;
    if (!address || !addsConstant(address)) return node;
    let [base, offset] = [address.args[0], address.args[1].imm];
    if (addsConstant(base)) [base, offset] = [base.args[0], offset + base.args[1].imm];
    else if (offset <= reach) return node;
    // The frame knows better where an alloca lies.
    if (base.op === Op.Alloca || offset < 0) return node;
    const near = offset % (reach + 1);
    const round = near === offset ? base : emit.binary(Op.Add, base, offset - near);
    args[args.length - 1] = near === 0 ? round : emit.binary(Op.Add, round, near);
    return node;
  });
  removeDeadCode(fn);
}
