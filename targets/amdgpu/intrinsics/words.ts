// Values of any type as the 32-bit words that registers hold, before legalization.

import { constant, undef } from "../../../ir/core/constants.js";
import type { Func, Module, Node } from "../../../ir/core/module.js";
import { Op } from "../../../ir/core/ops.js";
import { i32, intType, Kind, type Type, vectorType } from "../../../ir/core/types.js";
import { Emitter } from "../../../ir/edit/emitter.js";
import { repeated, tabulate } from "../../../ir/support/lists.js";
import type { Isa } from "../isa/isa.js";

export class WordEmitter extends Emitter {
  /** What the call at hand is called in a message. */
  subject = "";
  /** What `join` made values of. */
  private readonly joined = new Map<Node, readonly Node[]>();

  constructor(
    fn: Func,
    readonly module: Module,
    readonly isa: Isa,
  ) {
    super(fn);
  }

  refuse(message: string): never {
    return this.module.sources.fail(`${this.subject} ${message}`, this.at);
  }

  bitsIn(type: Type): number {
    const isPlain = !type.isAggregate && type.scalar.kind !== Kind.Foreign;
    if (!isPlain) this.refuse(`can't take a ${type}; pass its parts one by one`);
    return this.module.layout.bitsOf(type.scalar) * (type.length || 1);
  }

  wordsIn(type: Type): number {
    return Math.ceil(this.bitsIn(type) / 32);
  }

  /** The lowest first. What the last has to spare is zero. */
  split(value: Node): Node[] {
    const count = this.wordsIn(value.type);
    const known = this.joined.get(value);
    if (known) return [...known];
    if (value.op === Op.Undef) return repeated(undef(i32), count);
    if (value.op === Op.Zero) return repeated(constant(i32, 0), count);
    const integers = this.withoutPointers(value.type);
    let whole = this.cast(Op.PtrToInt, value, integers);
    if (integers.bits % 32 !== 0)
      whole = this.resize(this.cast(Op.BitCast, whole, intType(integers.bits)), intType(32 * count));
    if (count === 1) return [this.cast(Op.BitCast, whole, i32)];
    const words = this.cast(Op.BitCast, whole, vectorType(i32, count));
    return tabulate(count, (lane) => this.make(Op.ExtractElement, i32, [words, constant(i32, lane)]));
  }

  /** From as many of the words as the type needs. */
  join(words: readonly Node[], type: Type): Node {
    const count = this.wordsIn(type);
    const integers = this.withoutPointers(type);
    let whole = count === 1 ? words[0] : this.struct(vectorType(i32, count), words.slice(0, count));
    if (integers.bits % 32 !== 0)
      whole = this.resize(this.cast(Op.BitCast, whole, intType(32 * count)), intType(integers.bits));
    const value = this.cast(Op.IntToPtr, this.cast(Op.BitCast, whole, integers), type);
    if (integers.bits % 32 === 0) this.joined.set(value, words.slice(0, count));
    return value;
  }

  private withoutPointers(type: Type): Type {
    return type.scalar.kind === Kind.Pointer ? type.withScalar(intType(this.module.layout.bitsOf(type.scalar))) : type;
  }
}
