// Value numbering, over a hash table of the values computed so far. That may forget one, but a probe is always short.
// So the hash shapes the code, and must take in no position in a file and no type's id, which depends on earlier compiles.

import type { Dominators } from "../analysis/flow.js";
import { spaceOf } from "../core/access.js";
import { sameValue } from "../core/constants.js";
import { type Block, CONSTANT, type Func, type GlobalValue, type Node } from "../core/module.js";
import { hasTrait, Op, Trait } from "../core/ops.js";
import type { Type } from "../core/types.js";
import { Emitter } from "../edit/emitter.js";
import type { GuardedSteps } from "./guarded-steps.js";

const MAX_PROBES = 6;

/** Of its end, where a function's globals differ. */
function hashName(name: string): number {
  let hash = name.length;
  for (let i = Math.max(name.length - 32, 0); i < name.length; i++)
    hash = (Math.imul(hash, 31) + name.charCodeAt(i)) | 0;
  return hash;
}

function hashOperand(arg: Node): number {
  if (arg.id !== CONSTANT) return arg.id;
  if (arg.op === Op.Global) return hashName((arg.aux as GlobalValue).name);
  return typeof arg.aux === "bigint" ? Number(arg.aux % 0x3fff_fffbn) : ~arg.imm;
}

function sameOperand(a: Node, b: Node): boolean {
  if (a === b) return true;
  if (a.id !== CONSTANT || a.op !== b.op || a.type !== b.type) return false;
  if (a.op === Op.Aggregate) return sameOperands(a.args, b.args, 0);
  return a.op === Op.Zero || a.op === Op.Undef || sameValue(a, b);
}

export function sameOperands(a: readonly Node[], b: readonly Node[], first: number): boolean {
  for (let i = first; i < a.length; i++) if (!sameOperand(a[i], b[i])) return false;
  return true;
}

function sameIndices(a: readonly number[], b: unknown): boolean {
  return Array.isArray(b) && a.length === b.length && a.every((index, i) => index === b[i]);
}

function sameComputation(a: Node, b: Node): boolean {
  if (a.op !== b.op || a.type !== b.type || a.imm !== b.imm || a.args.length !== b.args.length) return false;
  // In legal IR an address is an integer, and only `access` has its space.
  if (spaceOf(a.access) !== spaceOf(b.access)) return false;
  if (a.aux !== b.aux && !(Array.isArray(a.aux) && sameIndices(a.aux, b.aux))) return false;
  const swapped = hasTrait(a.op, Trait.Commutative) && a.args[0] === b.args[1] && a.args[1] === b.args[0];
  return sameOperands(a.args, b.args, swapped ? 2 : 0);
}

export class ValueTable {
  private readonly slots: (Node | undefined)[];
  private readonly shift: number;
  /** Where the last node that was looked for belongs. */
  private slot = 0;

  constructor(
    expected: number,
    private readonly dominators: Dominators | undefined,
  ) {
    this.shift = Math.clz32(2 * expected + 16);
    this.slots = new Array((1 << (32 - this.shift)) + MAX_PROBES);
  }

  /** A node that computes the same, and is known throughout the rest of `block`, or can be lifted to where it is. */
  find(node: Node, block: Block, steps?: GuardedSteps): Node | undefined {
    const { args } = node;
    let hash = Math.imul(node.op + (node.imm << 8) + ((node.type.bits + node.type.length) << 16), 0x2c1b_3c6d);
    // The first two are summed, so that their order doesn't count.
    for (let i = 0; i < args.length && i < 3; i++) {
      const mixed = Math.imul(hashOperand(args[i]) + (i >> 1), 0x7feb_352d);
      hash = (hash + (mixed ^ (mixed >>> 15))) | 0;
    }
    if (node.op === Op.ExtractValue) hash += (node.aux as readonly number[])[0];
    const first = Math.imul(hash, 0x9e37_79b1) >>> this.shift;
    for (this.slot = first; this.slot < first + MAX_PROBES; this.slot++) {
      const other = this.slots[this.slot];
      if (other === undefined) return undefined;
      if (!sameComputation(other, node)) continue;
      const isKnown = other.block === block || this.dominators?.dominates(other.block as Block, block);
      return isKnown || steps?.lift(other, block) ? other : undefined;
    }
    this.slot = first;
    return undefined;
  }

  /** Keeps the node that `find` was last given, in place of any equal one. */
  keep(node: Node): void {
    this.slots[this.slot] = node;
  }
}

/** It computes nothing twice in a block; or, given the dominators, in the blocks that one dominates. */
export class NumberingEmitter extends Emitter {
  protected readonly values: ValueTable;
  protected steps: GuardedSteps | undefined = undefined;

  constructor(
    fn: Func,
    protected readonly dominators?: Dominators,
    expected = fn.nodeCount,
  ) {
    super(fn);
    this.values = new ValueTable(expected, dominators);
  }

  override make(op: Op, type: Type, args: Node[], imm = 0, flags = 0): Node {
    const node = this.fn.newNode(op, type, args, this.at);
    node.imm = imm;
    node.flags = flags;
    return this.made(node);
  }

  /** The earlier node that stands for this pure one; or else itself, which must now be placed. */
  number(node: Node): Node {
    const earlier = this.values.find(node, this.block, this.steps);
    if (earlier !== undefined && this.reuses(earlier, node)) return earlier;
    this.values.keep(node);
    return node;
  }

  protected placeOnce(node: Node): Node {
    const result = this.number(node);
    return result === node ? this.place(node) : result;
  }

  protected made(node: Node): Node {
    return this.placeOnce(node);
  }

  /** In legal IR a flag may be what a rule needs, so none is lost. */
  protected reuses(earlier: Node, node: Node): boolean {
    return earlier.flags === node.flags;
  }
}
