// The last rewrites, on legal IR. What they make is cleaned up and numbered, but neither legalized nor lowered again.

import { plainConstant } from "../../ir/constants.js";
import { isPure } from "../../ir/effects.js";
import { Emitter, rewrite } from "../../ir/emitter.js";
import { CONSTANT, type Func, type Node } from "../../ir/module.js";
import type { Op } from "../../ir/ops.js";
import { ValueTable } from "../../ir/passes/value-numbering.js";
import type { Type } from "../../ir/types.js";
import { removeDeadCode } from "../../ir/uses.js";
import { Phase } from "./rewrite.js";
import type { Rewriter } from "./rewriter.js";

export function lowerByRewrites(fn: Func, rewriter: Rewriter): void {
  if (!rewriter.has(Phase.Lower)) return;
  const emit = new NumberingEmitter(fn, rewriter);
  rewrite(emit, (node) => rewriter.apply(Phase.Lower, emit, node) ?? node);
  removeDeadCode(fn);
}

/** It computes nothing twice in a block. */
export class NumberingEmitter extends Emitter {
  private readonly values: ValueTable;

  constructor(
    fn: Func,
    private readonly rewriter?: Rewriter,
    expected = fn.nodeCount,
  ) {
    super(fn);
    this.values = new ValueTable(expected, undefined);
  }

  override make(op: Op, type: Type, args: Node[], imm = 0, flags = 0): Node {
    const node = this.fn.newNode(op, type, args, this.at);
    node.imm = imm;
    node.flags = flags;
    return this.earlier(node) ?? this.place(node);
  }

  override insert(node: Node): Node {
    const { args } = node;
    for (let i = 0; i < args.length; i++) if (args[i].id === CONSTANT) args[i] = plainConstant(args[i]);
    if (!isPure(node)) return this.place(node);
    return this.rewriter?.apply(Phase.Cleanup, this, node) ?? this.earlier(node) ?? this.place(node);
  }

  /** A node with the same value and flags. Without one, this pure node must now be placed. */
  earlier(node: Node): Node | undefined {
    const found = this.values.find(node, this.block);
    if (found?.flags === node.flags) return found;
    this.values.keep(node);
    return undefined;
  }
}
