// A scalar of up to 64 bits lies in two words of the frame, extended with zeros. Other values are in the array `V`.

import type { DataLayout } from "../../ir/core/layout.js";
import { Kind, type Type } from "../../ir/core/types.js";
import { js, NOTHING, type Source } from "../cpu/generate.js";

/** What each block starts with. */
export const PROLOGUE = js`const V = t.values;`;

/** Where a node's value is. */
export class Home {
  readonly low: Source;
  readonly high: Source;
  /** 0 if it isn't in words. */
  readonly bits: number;

  /** `constant` is the low word of one. */
  constructor(
    layout: DataLayout,
    readonly type: Type,
    readonly slot: number,
    readonly constant?: number,
  ) {
    const isScalar = type.kind === Kind.Int || type.kind === Kind.Float || type.kind === Kind.Pointer;
    this.bits = isScalar && layout.bitsOf(type) <= 64 ? layout.bitsOf(type) : 0;
    this.low = constant === undefined ? js`r[${2 * slot}]` : js`${constant}`;
    this.high = this.bits > 32 ? js`r[${2 * slot + 1}]` : js`0`;
  }

  /** Of up to 32 bits, as a number; of more, the high word so. */
  top(isSigned: boolean): Source {
    const [word, spare] = this.bits > 32 ? [this.high, 64 - this.bits] : [this.low, 32 - this.bits];
    return isSigned ? js`(${word} << ${spare} >> ${spare})` : js`(${word} >>> 0)`;
  }

  /** Cuts the words to its width. */
  put(low: Source, high: Source = js`0`): Source {
    const { bits } = this;
    if (bits <= 32) return js`${this.low} = (${low}) & ${(2 ** bits - 1) | 0};`;
    return js`${this.high} = (${high}) & ${(2 ** (bits - 32) - 1) | 0}; ${this.low} = ${low};`;
  }

  /** As a Value. */
  get value(): Source {
    return this.bits && this.constant === undefined
      ? js`(W[0] = ${this.low}, W[1] = ${this.high}, B[0])`
      : js`V[${this.slot}]`;
  }

  assign(value: Source): Source {
    return this.bits ? js`B[0] = ${value}; ${this.put(js`W[0]`, js`W[1]`)}` : js`V[${this.slot}] = ${value};`;
  }

  /** Closures find every value in `V`, and leave theirs there. */
  get lend(): Source {
    return this.bits && this.constant === undefined ? js`V[${this.slot}] = ${this.value};` : NOTHING;
  }

  get takeBack(): Source {
    return this.bits ? this.assign(js`V[${this.slot}]`) : NOTHING;
  }
}
