// Lowers GEPs to steps over bytes: one for each variable term, then one for every constant that could be drawn out of
// the indices. Neighbouring accesses thus share a base, and differ by what an address's immediate field can hold.

import { constant, isSmall } from "../core/constants.js";
import type { DataLayout } from "../core/layout.js";
import type { Node } from "../core/module.js";
import { Op } from "../core/ops.js";
import { i8 } from "../core/types.js";
import { constantOffset, scaled } from "../edit/address.js";
import type { Emitter } from "../edit/emitter.js";
import { shorten } from "../support/lists.js";
import { baseOf, displacementOf } from "./alias-analysis.js";
import { isTakenAsSigned, offsetType, type PointerRegisters, Widening, wideningOfOperands } from "./widening.js";

const MAX_DEPTH = 6;
/** Larger constants stay where they are: no immediate field would hold them. */
export const MAX_DRAWN = 2 ** 23;

interface Term {
  readonly value: Node;
  readonly widening: Widening;
  readonly scale: number;
}

const blockOf = ({ value }: Term) => value.block?.id ?? 0;

function asStep(gep: Node, pointer: Node, bytes: Node, flags: number): Node {
  shorten(gep.args, 2);
  gep.args[0] = pointer;
  gep.args[1] = bytes;
  gep.aux = i8;
  gep.flags = flags;
  return gep;
}

export class AddressLowering {
  private readonly terms: Term[] = [];
  private type = i8;
  private drawn = 0;

  constructor(
    private readonly emit: Emitter,
    private readonly layout: DataLayout,
    private readonly registers: PointerRegisters,
  ) {}

  private readonly addIndex = (index: Node, stride: number): void => {
    const widening = index.type.bits < this.type.bits ? Widening.Signed : Widening.None;
    if (stride > 0) this.drawn += this.split(index, widening, stride, MAX_DEPTH);
  };

  /** The same address as a scalar GEP's: its base, or the GEP itself, made into the last step. */
  lower(gep: Node): Node {
    const { emit, terms } = this;
    const pointer = gep.args[0];
    this.type = offsetType(this.layout, this.registers, gep.type);
    this.drawn = displacementOf(pointer);
    shorten(terms, 0);
    const fixed = constantOffset(this.layout, gep, this.addIndex);
    const bytes = typeof fixed === "number" ? fixed + this.drawn : fixed + BigInt(this.drawn);
    // What is known sooner is added first, so that a loop needn't add it again each time round.
    if (terms.length > 1) terms.sort((a, b) => blockOf(a) - blockOf(b));
    let address = baseOf(pointer);
    // A step on the way may leave the object, even though the whole doesn't.
    const isOneStep = address === pointer && this.drawn === 0 && terms.length + (bytes === 0 ? 0 : 1) === 1;
    const flags = isOneStep ? gep.flags : 0;
    for (let i = 0; i < terms.length; i++) {
      let { scale } = terms[i];
      let sum = this.widen(terms[i]);
      // A widened term is one multiply-add onto the address. The others are summed first, as their source had them.
      while (i + 1 < terms.length && this.isWide(terms[i]) && this.isWide(terms[i + 1])) {
        const next = terms[i + 1];
        const common = Math.min(Math.abs(scale), Math.abs(next.scale));
        if (scale % common !== 0 || next.scale % common !== 0) break;
        const left = scaled(emit, sum, scale / common);
        sum = emit.binary(Op.Add, left, scaled(emit, this.widen(next), next.scale / common));
        scale = common;
        i++;
      }
      const step = scaled(emit, sum, scale);
      if (bytes === 0 && i === terms.length - 1) return asStep(gep, address, step, flags);
      address = emit.offset(address, step, flags);
    }
    return bytes === 0 ? address : asStep(gep, address, constant(this.type, bytes), flags);
  }

  private isWide({ value }: Term): boolean {
    return value.type.bits >= this.type.bits;
  }

  private widen({ value, widening }: Term): Node {
    return this.emit.resize(value, this.type, widening === Widening.Unsigned ? Op.ZExt : Op.SExt);
  }

  /** Adds the terms of `node * scale`, and returns its constant part. */
  private split(node: Node, widening: Widening, scale: number, depth: number): number {
    const drawn = depth > 0 ? this.splitOperation(node, widening, scale, depth - 1) : undefined;
    if (drawn === undefined) this.terms.push({ value: node, widening, scale });
    return drawn ?? 0;
  }

  /** Undefined, with no term added, if the node had better stay whole. */
  private splitOperation(node: Node, widening: Widening, scale: number, depth: number): number | undefined {
    const { op, args } = node;
    if (op === Op.SExt || op === Op.ZExt) {
      const inner = wideningOfOperands(node, widening, this.type);
      return inner === undefined ? undefined : this.split(args[0], inner, scale, depth);
    }
    if (op === Op.Trunc) return widening === Widening.None ? this.splitSum(node, widening, scale, depth) : undefined;
    if (op === Op.Sub) return this.splitDifference(node, widening, scale, depth);
    if (op !== Op.Add && op !== Op.Or && op !== Op.Shl && op !== Op.Mul) return undefined;
    const right = args[1];
    const isSum = op === Op.Add || op === Op.Or;
    if (!isSmall(right) && !isSum) return undefined;
    const inner = wideningOfOperands(node, widening, this.type);
    if (inner === undefined) return undefined;
    if (!isSmall(right)) return this.splitSum(node, inner, scale, depth);
    if (op === Op.Shl ? right.imm < 0 : !isTakenAsSigned(right, inner)) return undefined;
    const product = scale * (op === Op.Shl ? 2 ** right.imm : right.imm);
    if (product === 0 || Math.abs(product) >= MAX_DRAWN) return undefined;
    return isSum
      ? (product | 0) + this.split(args[0], inner, scale, depth)
      : this.split(args[0], inner, product | 0, depth);
  }

  /** As Fortran takes a lower bound from an index. It too comes apart only to give up a constant. */
  private splitDifference(node: Node, widening: Widening, scale: number, depth: number): number | undefined {
    if (widening !== Widening.None) return undefined;
    const { terms } = this;
    const start = terms.length;
    const drawn = this.split(node.args[0], widening, scale, Math.min(depth, MAX_DEPTH / 2));
    if (drawn === 0) shorten(terms, start);
    else terms.push({ value: node.args[1], widening, scale: -scale });
    return drawn === 0 ? undefined : drawn;
  }

  /** A sum of variables, or a truncation, comes apart only for its constant, and only on the side that has one. */
  private splitSum(node: Node, widening: Widening, scale: number, depth: number): number | undefined {
    const { terms } = this;
    const start = terms.length;
    let total = 0;
    for (const value of node.args) {
      const mark = terms.length;
      const drawn = this.split(value, widening, scale, Math.min(depth, MAX_DEPTH / 2));
      total += drawn;
      if (drawn !== 0) continue;
      shorten(terms, mark);
      terms.push({ value, widening, scale });
    }
    if (total !== 0) return total;
    shorten(terms, start);
    return undefined;
  }
}
