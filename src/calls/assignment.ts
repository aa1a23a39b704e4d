// Hands out a convention's registers for one list of arguments or results, and then the stack.

import { alignUp } from "../../ir/core/layout.js";
import type { ParamAttributes } from "../../ir/core/module.js";
import { typeName } from "../../ir/core/type-names.js";
import { Kind, type Type } from "../../ir/core/types.js";
import { tabulate } from "../../ir/support/lists.js";
import { type CallingConv, type Place, placeIn, type Units } from "./convention.js";
import { membersOf, type Slot, type Words } from "./words.js";

export class Assignment {
  stackBytes = 0;
  /** By bank, how many of its registers. */
  private readonly taken = new Map<string, number>();

  constructor(
    private readonly convention: CallingConv,
    private readonly words: Words,
    private readonly side: "arguments" | "results",
  ) {}

  /** Where each part of the next value goes. */
  take(type: Type, extend?: ParamAttributes["extend"], isVariable = false): Slot[] {
    const { convention, words, side } = this;
    if (type.isAggregate) return membersOf(type).flatMap((member) => this.take(member, undefined, isVariable));
    const own = isVariable ? undefined : this.ownRegisters(type, extend);
    const whole = own && this.register(own);
    if (whole) return [{ type, place: whole, isWhole: true }];
    const count = words.count(type);
    const align = convention.alignsWideValues && count > 1 ? words.alignOf(type) : 1;
    const wordBytes = convention.wordBits / 8;
    const { bank } = convention[side];
    if (isVariable) this.taken.set(bank, alignUp(this.taken.get(bank) ?? 0, Math.ceil(align / wordBytes)));
    return tabulate(count, (index) => ({
      type: words.type,
      place: this.register(convention[side]) ?? this.bytes(wordBytes, index === 0 ? align : 1),
      isWhole: false,
    }));
  }

  /** The offset of so many bytes on the stack. */
  bytes(size: number, align: number): number {
    const slot = this.convention.wordBits / 8;
    const offset = alignUp(this.stackBytes, Math.max(align, slot));
    this.stackBytes = offset + alignUp(size, slot);
    return offset;
  }

  /** The registers for words that nothing has taken. */
  rest(): Place[] {
    const registers = this.convention[this.side];
    return registers.units.map((_, index) => placeIn(registers, index)).slice(this.taken.get(registers.bank) ?? 0);
  }

  /** An integer that is to be extended fills a word, unless it has a bank of its own. */
  private ownRegisters(type: Type, extend: ParamAttributes["extend"]): Units | undefined {
    const { convention, side } = this;
    if (convention.byType.length === 0) return undefined;
    const own = convention.byType.find(({ types }) => types.includes(typeName(type)))?.[side];
    const fillsWord = extend && type.kind === Kind.Int && type.bits < convention.wordBits;
    return fillsWord && own?.bank === convention[side].bank ? undefined : own;
  }

  private register(registers: Units): Place | undefined {
    const index = this.taken.get(registers.bank) ?? 0;
    if (index >= registers.units.length) return undefined;
    this.taken.set(registers.bank, index + 1);
    return placeIn(registers, index);
  }
}
