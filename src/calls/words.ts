// A value of any type as the words that carry it to and from a function.

import { constant, undef } from "../../ir/core/constants.js";
import type { DataLayout } from "../../ir/core/layout.js";
import type { Node, ParamAttributes } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i32, intType, Kind, type Type, vectorType, voidType } from "../../ir/core/types.js";
import type { Emitter } from "../../ir/edit/emitter.js";
import { tabulate } from "../../ir/support/lists.js";
import type { CallingConv, Place } from "./convention.js";

export const membersOf = (type: Type): readonly Type[] =>
  type.kind === Kind.Struct ? type.fields : tabulate(type.length, () => type.element);

/** A word, or a value that travels whole, with its register or its offset on the stack. */
export interface Slot {
  readonly type: Type;
  readonly place: Place | number;
  readonly isWhole: boolean;
}

export class Words {
  readonly type: Type;

  constructor(
    private readonly emit: Emitter,
    private readonly layout: DataLayout,
    private readonly convention: CallingConv,
    /** Where a register holds fewer bits of a pointer than the layout gives it. */
    private readonly pointerBits?: number,
  ) {
    this.type = intType(convention.wordBits);
  }

  /** A value for each of the slots, which it takes off the end of the list. */
  spread(value: Node, slots: Slot[], extend?: ParamAttributes["extend"]): Node[] {
    const { type } = value;
    if (type.isAggregate)
      return membersOf(type).flatMap((_, i) => this.spread(this.emit.extractValue(value, i), slots));
    const parts = slots.at(-1)?.isWhole ? [value] : this.split(value, extend);
    slots.length -= parts.length;
    return parts;
  }

  /** The reverse. `fetch` gives what is in a slot. */
  gather(type: Type, slots: Slot[], fetch: (slot: Slot) => Node): Node {
    const next = () => fetch(slots.pop() as Slot);
    if (!type.isAggregate) return slots.at(-1)?.isWhole ? next() : this.join(type, next);
    const members = membersOf(type).map((member) => this.gather(member, slots, fetch));
    return this.emit.struct(type, members);
  }

  alignOf(type: Type): number {
    return Math.min(this.layout.alignOf(type), this.convention.stackAlignment);
  }

  count(type: Type): number {
    if (type === voidType) return 0;
    if (type.kind === Kind.Struct) return type.fields.reduce((sum, field) => sum + this.count(field), 0);
    if (type.kind === Kind.Array || type.kind === Kind.Vector)
      return Math.ceil(type.length / this.lanesInWord(type)) * this.count(type.element);
    return Math.ceil(this.bitsOf(type).bits / this.type.bits);
  }

  private split(value: Node, extend?: ParamAttributes["extend"]): Node[] {
    const { emit } = this;
    const { type } = value;
    const count = this.count(type);
    if (count === 0) return [];
    if (type.kind === Kind.Vector) {
      const lane = (i: number) => emit.make(Op.ExtractElement, type.element, [value, constant(i32, i)]);
      const lanes = this.lanesInWord(type);
      if (lanes === 1) return tabulate(type.length, (i) => this.split(lane(i))).flat();
      return tabulate(count, (word) => {
        const members = tabulate(Math.min(lanes, type.length - word * lanes), (i) => lane(word * lanes + i));
        return emit.cast(Op.BitCast, emit.struct(vectorType(type.element, lanes), members), this.type);
      });
    }
    const bits = emit.cast(type.kind === Kind.Pointer ? Op.PtrToInt : Op.BitCast, value, this.bitsOf(type));
    const whole = emit.resize(bits, intType(count * this.type.bits), extend === "signext" ? Op.SExt : Op.ZExt);
    return tabulate(count, (i) =>
      emit.resize(i === 0 ? whole : emit.binary(Op.LShr, whole, i * this.type.bits), this.type),
    );
  }

  /** `next` gives its words in turn. */
  private join(type: Type, next: () => Node): Node {
    const { emit } = this;
    const count = this.count(type);
    if (count === 0) return undef(type);
    const lanes = this.lanesInWord(type);
    if (lanes > 1) {
      const packed = tabulate(count, () => emit.cast(Op.BitCast, next(), vectorType(type.element, lanes)));
      const lane = (i: number) =>
        emit.make(Op.ExtractElement, type.element, [packed[Math.floor(i / lanes)], constant(i32, i % lanes)]);
      return emit.struct(type, tabulate(type.length, lane));
    }
    if (type.kind === Kind.Vector) {
      const members = tabulate(type.length, () => this.join(type.element, next));
      return emit.struct(type, members);
    }
    const wide = intType(count * this.type.bits);
    let whole = emit.resize(next(), wide);
    for (let i = 1; i < count; i++)
      whole = emit.binary(Op.Or, whole, emit.binary(Op.Shl, emit.resize(next(), wide), i * this.type.bits));
    return emit.cast(
      type.kind === Kind.Pointer ? Op.IntToPtr : Op.BitCast,
      emit.resize(whole, this.bitsOf(type)),
      type,
    );
  }

  private lanesInWord({ kind, element }: Type): number {
    return kind === Kind.Vector && this.convention.packsHalves && element.bits === 16 ? this.type.bits / 16 : 1;
  }

  bitsOf(type: Type): Type {
    return intType((type.kind === Kind.Pointer && this.pointerBits) || this.layout.bitsOf(type));
  }
}
