// Finds the accesses that lie a constant away from an earlier one, however their indices were summed, and has them use
// its base. The earlier address was used, and so is no poison: its arithmetic kept its promises not to wrap.

import { Dominators } from "../analysis/flow.js";
import { removeDeadCode } from "../analysis/uses.js";
import { constant, isSmall } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import { type Block, CONSTANT, type Func, type Node } from "../core/module.js";
import { Op, pointerIndex, Trait } from "../core/ops.js";
import { i8, type Type } from "../core/types.js";
import { Emitter, rewriteBlock } from "../edit/emitter.js";
import { once } from "../support/memo.js";
import { intTable } from "../support/tables.js";
import { MAX_DRAWN } from "./addresses.js";
import { baseOf, objectOf } from "./alias-analysis.js";
import { isNonNegative } from "./known-bits.js";
import { isTakenAsSigned, offsetType, type PointerRegisters, Widening, wideningOfOperands } from "./widening.js";

/** The operations that are seen through in one address. */
const MAX_STEPS = 32;
/** Sums of so many scaled constants are exact. */
const MAX_SCALE = 2 ** 40;

/** Says whether it moved any. */
export function shareBases(fn: Func, layout: DataLayout, registers: PointerRegisters): boolean {
  const accesses = fn.nodesWith(Trait.Access);
  if (accesses.length < 2) return false;
  const hashes = intTable(fn.nodeCount);
  /** By object, and then by hash. */
  const met = new Map<Node, Map<number, Node>>();
  const moves = new Map<Node, [base: Node, bytes: Node]>();
  let dominators: Dominators | undefined;
  for (const access of accesses) {
    const address = addressOf(access);
    const base = baseOf(address);
    if (base.op !== Op.GEP || base.id === CONSTANT) continue;
    const type = offsetType(layout, registers, base.type);
    hashes[base.id] ||= new Hash(type).of(base);
    const latest = once(met, objectOf(base), () => new Map<number, Node>());
    const earlier = latest.get(hashes[base.id]);
    if (earlier && earlier.block !== access.block) dominators ??= new Dominators(fn);
    if (!earlier || dominators?.dominates(earlier.block as Block, access.block as Block) === false) {
      latest.set(hashes[base.id], access);
      continue;
    }
    const shared = baseOf(addressOf(earlier));
    const distance = shared === base ? undefined : new Difference(type).of(address, shared);
    if (distance !== undefined && Math.abs(distance) < MAX_DRAWN) moves.set(access, [shared, constant(type, distance)]);
  }
  if (moves.size === 0) return false;
  const emit = new Emitter(fn);
  const move = (access: Node) => {
    const [base, bytes] = moves.get(access) ?? [];
    if (base && bytes) access.args[pointerIndex(access.op)] = bytes.imm === 0 ? base : emit.offset(base, bytes);
    return access;
  };
  for (const block of new Set([...moves.keys()].map(({ block }) => block as Block)))
    rewriteBlock(emit, block, move, Trait.Access);
  removeDeadCode(fn);
  return true;
}

const addressOf = ({ op, args }: Node) => args[pointerIndex(op)];

/** Reads an address as a pointer, plus multiples of values, plus a constant. */
abstract class LinearForm {
  private steps = 0;

  constructor(private readonly type: Type) {}

  protected abstract addTerm(value: Node, isUnsigned: boolean, scale: number): void;

  /** Adds the terms, and gives the constant. */
  protected addAddress(address: Node, sign: number): number {
    let [pointer, bytes] = [address, 0];
    this.steps = MAX_STEPS;
    for (; this.isStep(pointer) && this.steps-- > 0; pointer = pointer.args[0])
      bytes += this.add(pointer.args[1], Widening.None, sign);
    this.addTerm(pointer, false, sign);
    return bytes;
  }

  private isStep({ op, aux, args }: Node): boolean {
    return op === Op.GEP && aux === i8 && args.length === 2 && args[1].type === this.type;
  }

  private add(node: Node, widening: Widening, scale: number): number {
    if (isSmall(node) && isTakenAsSigned(node, widening) && Math.abs(node.imm * scale) < MAX_SCALE)
      return node.imm * scale;
    const { op, args } = node;
    const isProduct = (op === Op.Mul || op === Op.Shl) && isSmall(args[1]) && args[1].imm >= 0;
    const isSum = op === Op.Add || op === Op.Or || op === Op.Sub;
    const factor = isProduct ? (op === Op.Shl ? 2 ** args[1].imm : args[1].imm) : 1;
    const isLinear = (isProduct || isSum || op === Op.SExt || op === Op.ZExt) && Math.abs(factor * scale) < MAX_SCALE;
    const inner = isLinear && this.steps-- > 0 ? wideningOfOperands(node, widening, this.type) : undefined;
    if (inner === undefined) {
      this.addTerm(node, widening === Widening.Unsigned && !isNonNegative(node), scale);
      return 0;
    }
    const bytes = this.add(args[0], inner, factor * scale);
    return isSum ? bytes + this.add(args[1], inner, op === Op.Sub ? -scale : scale) : bytes;
  }
}

/** The same for the same terms, in whatever order and however many parts they come. */
class Hash extends LinearForm {
  private sum = 0;

  of(address: Node): number {
    this.addAddress(address, 1);
    return this.sum >> 1;
  }

  protected addTerm({ id }: Node, _: boolean, scale: number): void {
    const own = Math.imul(id + 1, 0x9e3779b1);
    this.sum = (this.sum + Math.imul(own ^ (own >>> 15), scale)) | 0;
  }
}

class Difference extends LinearForm {
  private readonly signed = new Map<Node, number>();
  private readonly unsigned = new Map<Node, number>();

  /** `a - b` in bytes, if that is a constant. */
  of(a: Node, b: Node): number | undefined {
    const bytes = this.addAddress(a, 1) + this.addAddress(b, -1);
    return [...this.signed.values(), ...this.unsigned.values()].every((scale) => scale === 0) ? bytes : undefined;
  }

  protected addTerm(value: Node, isUnsigned: boolean, scale: number): void {
    const scales = isUnsigned ? this.unsigned : this.signed;
    scales.set(value, (scales.get(value) ?? 0) + scale);
  }
}
