// The last rewrites, on legal IR. What they make is cleaned up and numbered, but neither legalized nor lowered again.

import { isPure } from "../../ir/analysis/effects.js";
import { removeDeadCode } from "../../ir/analysis/uses.js";
import { plainConstant } from "../../ir/core/constants.js";
import { CONSTANT, type Func, type Node } from "../../ir/core/module.js";
import { rewrite } from "../../ir/edit/emitter.js";
import { NumberingEmitter } from "../../ir/passes/value-numbering.js";
import { Phase } from "./rewrite.js";
import type { Rewriter } from "./rewriter.js";

export function lowerByRewrites(fn: Func, rewriter: Rewriter): void {
  if (!rewriter.has(Phase.Lower)) return;
  const emit = new CleanupEmitter(fn, rewriter);
  rewrite(emit, (node) => rewriter.apply(Phase.Lower, emit, node) ?? node);
  removeDeadCode(fn);
}

export class CleanupEmitter extends NumberingEmitter {
  constructor(
    fn: Func,
    private readonly rewriter: Rewriter,
  ) {
    super(fn);
  }

  override insert(node: Node): Node {
    const { args } = node;
    for (let i = 0; i < args.length; i++) if (args[i].id === CONSTANT) args[i] = plainConstant(args[i]);
    if (!isPure(node)) return this.place(node);
    return this.rewriter.apply(Phase.Cleanup, this, node) ?? this.placeOnce(node);
  }
}
