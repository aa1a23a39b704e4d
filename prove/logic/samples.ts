// Seeded values for variables: corners, their neighbours, and random bits.

import { Kind, type Type } from "../../ir/core/types.js";
import { Xorshift } from "../../ir/support/xorshift.js";
import { type Assignment, floatsOf } from "./compute.js";
import type { Term } from "./term.js";

const FLOATS = [0, 1, 0.5, 1.5, 2.5, 3, 2 ** 31, 2 ** 32, 2 ** 63, 2 ** 64, Infinity, Number.NaN];

export class Sampler extends Xorshift {
  constructor() {
    super(1);
  }

  /** With `isTame`, numbers are small and far from zero, where an approximation must be near the truth. */
  assign(terms: readonly Term[], isTame = false): Assignment {
    const values = new Map<string, bigint>();
    let last = 0n;
    for (const term of terms) {
      if (term.kind !== "variable") continue;
      const { name, width, type } = term;
      // Two inputs are often equal, or nearly so.
      const isEcho = !isTame && this.below(8) === 0;
      last = isEcho ? last + BigInt(this.below(3) - 1) : type ? this.lanes(type, width, isTame) : this.integer(width);
      // The flag that an input is poison.
      if (name.endsWith("?")) last = BigInt(!isTame && this.below(8) === 0);
      values.set(name, BigInt.asUintN(width, last));
    }
    return values;
  }

  private lanes(type: Type, width: number, isTame: boolean): bigint {
    const { scalar } = type;
    const size = scalar.bits || width;
    let bits = 0n;
    for (let at = 0; at < width; at += size) {
      const lane =
        scalar.kind === Kind.Float ? this.float(scalar, isTame) : isTame ? this.small(4) : this.integer(size);
      bits |= BigInt.asUintN(size, lane) << BigInt(at);
    }
    return bits;
  }

  private integer(width: number): bigint {
    const power = 1n << BigInt(this.below(width));
    const makers = [
      () => BigInt(this.below(4)),
      () => BigInt(this.below(2 * width + 2)),
      () => this.small(2),
      () => power,
      () => power - 1n,
      () => (this.below(2) ? power : -power) + this.small(2),
      () => (1n << BigInt(width - 1)) + this.small(1),
      () => this.bits(width) % (2n * power),
      () => -(this.bits(width) % power),
      () => this.bits(width),
    ];
    return makers[this.below(makers.length)]();
  }

  private float(type: Type, isTame: boolean): bigint {
    const { sign, fractionBits, bias, infinity } = type.format;
    const fraction = BigInt.asUintN(fractionBits, this.below(2) ? this.bits(fractionBits) : this.integer(fractionBits));
    const withExponent = (exponent: number) => (BigInt(exponent) << BigInt(fractionBits)) | fraction;
    const makers = [
      () => withExponent(bias - 2 + this.below(4)),
      () => withExponent(Math.min(bias + this.below(66), 2 * bias)),
      () => withExponent(this.below(2 * bias + 2)),
      () => withExponent(this.below(2)),
      () => infinity - BigInt(this.below(2)) + BigInt(this.below(2)),
      () => floatsOf(type).bits(FLOATS[this.below(FLOATS.length)]),
      () => floatsOf(type).bits(FLOATS[this.below(2)]),
    ];
    return makers[isTame ? 0 : this.below(makers.length)]() | (this.below(3) === 0 ? sign : 0n);
  }

  private small(most: number): bigint {
    return BigInt(this.below(2 * most + 1) - most);
  }

  private bits(width: number): bigint {
    let bits = 0n;
    for (let at = 0; at < width; at += 16) bits = (bits << 16n) | BigInt(this.below(2 ** 16));
    return BigInt.asUintN(width, bits);
  }
}
