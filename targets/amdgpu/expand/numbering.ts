// An emitter that computes nothing twice in a block.

import { Emitter } from "../../../ir/emitter.js";
import type { Func, Node } from "../../../ir/module.js";
import type { Op } from "../../../ir/ops.js";
import { ValueTable } from "../../../ir/passes/value-table.js";
import type { Type } from "../../../ir/types.js";

export class NumberingEmitter extends Emitter {
  private readonly values: ValueTable;

  constructor(fn: Func, expected = fn.nodeCount) {
    super(fn);
    this.values = new ValueTable(expected, undefined);
  }

  override make(op: Op, type: Type, args: Node[], imm = 0, flags = 0): Node {
    const node = this.fn.newNode(op, type, args, this.at);
    node.imm = imm;
    node.flags = flags;
    return this.earlier(node) ?? this.place(node);
  }

  /** A node with the same value and flags. Without one, this pure node must now be placed. */
  earlier(node: Node): Node | undefined {
    const found = this.values.find(node, this.block);
    if (found?.flags === node.flags) return found;
    this.values.keep(node);
    return undefined;
  }
}
