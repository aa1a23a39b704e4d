// Which of a block's accesses must keep their order. Stores, atomics, volatile accesses and fences all keep theirs, so a
// plain load need only follow the last of them that it may not pass, and precede the next.

import { isPlainAccess } from "../../../ir/analysis/effects.js";
import { spaceOf } from "../../../ir/core/access.js";
import { Flag } from "../../../ir/core/flags.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { Space } from "../../../ir/core/types.js";
import { shorten } from "../../../ir/support/lists.js";
import { baseOf, displacementOf } from "../select/addresses.js";
import { mayAlias } from "../select/aliases.js";

/** How many writes a load may pass, and how many loads a write. */
const MAX_PASSED = 48;

interface Access {
  readonly step: number;
  /** Undefined if nothing may pass it. */
  readonly node: Node | undefined;
  readonly base: Node | undefined;
  readonly from: number;
  readonly to: number;
}

export class MemoryOrder {
  private readonly writes: Access[] = [];
  /** The loads that no write follows yet. */
  private readonly loads: Access[] = [];

  constructor(private readonly order: (before: number, after: number) => void) {}

  clear(): void {
    shorten(this.writes, 0);
    shorten(this.loads, 0);
  }

  /** Without a node, it is a fence. */
  add(step: number, node: Node | undefined): void {
    const isPlain = node !== undefined && (node.op === Op.Load || node.op === Op.Store) && isPlainAccess(node);
    if (!isPlain) this.addWrite({ step, node: undefined, base: undefined, from: 0, to: 0 });
    else if (node.op === Op.Store) this.addWrite(accessOf(step, node));
    else if (spaceOf(node.access) !== Space.Constant && !(node.flags & Flag.Invariant))
      this.addLoad(accessOf(step, node));
  }

  private addLoad(load: Access): void {
    const { writes } = this;
    let at = writes.length - 1;
    while (at >= 0 && writes.length - at <= MAX_PASSED && !conflict(load, writes[at])) at--;
    if (at >= 0) this.order(writes[at].step, load.step);
    this.loads.push(load);
  }

  private addWrite(write: Access): void {
    const { writes, loads } = this;
    if (writes.length > 0) this.order(writes[writes.length - 1].step, write.step);
    writes.push(write);
    let kept = 0;
    for (let at = 0; at < loads.length; at++) {
      if (loads.length - at > MAX_PASSED || conflict(loads[at], write)) this.order(loads[at].step, write.step);
      else loads[kept++] = loads[at];
    }
    shorten(loads, kept);
  }
}

function accessOf(step: number, node: Node): Access {
  const isStore = node.op === Op.Store;
  const address = node.args[isStore ? 1 : 0];
  const from = displacementOf(address);
  const bytes = Math.ceil((isStore ? node.args[0] : node).type.bits / 8);
  // Where two places of LDS are reached at once, `imm` is how many elements further on the second is.
  return { step, node, base: baseOf(address), from, to: from + Math.max(bytes, ((node.imm + 1) * bytes) >> 1) };
}

function conflict(load: Access, write: Access): boolean {
  if (write.node === undefined) return true;
  const { access } = load.node as Node;
  const haveOneBase = load.base === write.base && spaceOf(access) === spaceOf(write.node.access);
  return haveOneBase ? load.from < write.to && write.from < load.to : mayAlias(load.node as Node, write.node);
}
