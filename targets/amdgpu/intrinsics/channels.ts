// The channels of a formatted buffer or of an image, as the registers that hold them.

import { constant } from "../../../ir/core/constants.js";
import type { Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, type Type } from "../../../ir/core/types.js";
import { tabulate } from "../../../ir/support/lists.js";
import type { WordEmitter } from "./words.js";

export class Channels {
  readonly count: number;
  readonly areShort: boolean;
  /** Each is 16 bits, and has a register to itself. */
  readonly areSpread: boolean;

  constructor(
    private readonly emit: WordEmitter,
    private readonly type: Type,
  ) {
    const { bits } = type.scalar;
    this.count = type.length || 1;
    if (type.isAggregate || (bits !== 16 && bits !== 32) || this.count > 4)
      emit.refuse(`takes one to four channels of 16 or 32 bits, not ${type}`);
    this.areShort = bits === 16;
    this.areSpread = this.areShort && !emit.isa.family.hasPackedChannels;
  }

  registersFor(count: number): number {
    return this.areShort && !this.areSpread ? Math.ceil(count / 2) : count;
  }

  split(value: Node): Node[] {
    const { emit, type } = this;
    if (!this.areSpread || type.length === 0) return emit.split(value);
    return tabulate(this.count, (lane) =>
      emit.split(emit.make(Op.ExtractElement, type.element, [value, constant(i32, lane)])),
    ).flat();
  }

  join(words: readonly Node[]): Node {
    const { emit, type } = this;
    const all = resized(words, this.registersFor(this.count));
    if (!this.areSpread || type.length === 0) return emit.join(all, type);
    return emit.struct(
      type,
      all.map((word) => emit.join([word], type.element)),
    );
  }
}

/** A mask may name more channels than the type has, or fewer. */
export const resized = (words: readonly Node[], length: number): Node[] =>
  tabulate(length, (at) => words[at] ?? constant(i32, 0));
