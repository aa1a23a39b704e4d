// Changing an integer's width, and cutting a run of bits into other pieces.

import { constant, isValue } from "../../ir/core/constants.js";
import type { Node } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { i1, intType, type Type } from "../../ir/core/types.js";
import { IntCondition } from "../../ir/core/variants.js";
import { activeBits, significantBits } from "../../ir/passes/known-bits.js";
import { mapList, repeated } from "../../ir/support/lists.js";
import { composite, type Lowering } from "./lowering.js";
import { partOf, partsOf } from "./parts.js";

/** It is carried in a wider integer. */
export function isOdd(emit: Lowering, type: Type): boolean {
  return !emit.target.isRegister(type) && type.bits % emit.target.word.bits !== 0;
}

/** Trunc, ZExt, SExt and AnyExt. */
export function resize(emit: Lowering, node: Node): Node {
  const { op, type } = node;
  const [value] = node.args;
  const { target } = emit;
  const { word } = target;
  const extension = op === Op.Trunc ? Op.AnyExt : op;
  if (isOdd(emit, value.type)) {
    return emit.resize(extendInPlace(emit, partOf(emit, value, 0), value.type.bits, extension), type, extension);
  }
  if (isOdd(emit, type)) return composite(type, [emit.resize(value, target.container(type.bits), extension)]);
  if (type.bits > word.bits) {
    const words = value.type.bits > word.bits ? partsOf(emit, value) : [emit.resize(value, word, extension)];
    const count = type.bits / word.bits;
    if (count < words.length) return composite(type, words.slice(0, count));
    const fill = op === Op.SExt ? emit.binary(Op.AShr, words[words.length - 1], word.bits - 1) : constant(word, 0);
    return composite(type, [...words, ...repeated(fill, count - words.length)]);
  }
  if (value.type.bits > word.bits) return emit.resize(partOf(emit, value, 0), type);
  if (value.type === i1) return emit.select(value, constant(type, op === Op.SExt ? -1 : 1), constant(type, 0));
  if (type === i1) return emit.icmp(IntCondition.Ne, emit.binary(Op.And, value, 1), 0);
  if (op === Op.AnyExt) return emit.cast(Op.ZExt, value, type);
  if (op === Op.SExt) return extendInPlace(emit, emit.cast(Op.ZExt, value, type), value.type.bits, op);
  return emit.lacks(node);
}

export function lowBits(emit: Lowering, value: Node, bits: number): Node {
  return activeBits(value) <= bits ? value : emit.binary(Op.And, value, (1n << BigInt(bits)) - 1n);
}

/** Sets what is above the low `bits` as the extension would. */
function extendInPlace(emit: Lowering, value: Node, bits: number, extension: Op): Node {
  const { type } = value;
  const { word } = emit.target;
  if (extension === Op.AnyExt) return value;
  if (type.bits > word.bits) {
    const words = partsOf(emit, value);
    return composite(type, words.with(-1, extendInPlace(emit, words[words.length - 1], bits % word.bits, extension)));
  }
  if (extension === Op.ZExt) return lowBits(emit, value, bits);
  if (significantBits(value) <= bits) return value;
  return emit.binary(Op.AShr, emit.binary(Op.Shl, value, type.bits - bits), type.bits - bits);
}

/** The bits of `sources`, lowest first, as integers of `types`. Bits past the sources' end are zero. */
export function regroup(emit: Lowering, sources: readonly Node[], types: readonly Type[]): Node[] {
  let index = 0;
  // How many bits of the source at `index` have been taken.
  let taken = 0;
  return mapList(types, (type) => {
    const whole = taken === 0 ? cutFrom(sources, index, type) : undefined;
    let result = whole ?? constant(type, 0);
    for (let filled = 0; filled < type.bits && index < sources.length; ) {
      const source = sources[index];
      const count = Math.min(source.type.bits - taken, type.bits - filled);
      if (!whole) {
        const extension = filled + count === type.bits ? Op.AnyExt : Op.ZExt;
        const bits = emit.resize(emit.binary(Op.LShr, source, taken), type, extension);
        result = emit.binary(Op.Or, result, emit.binary(Op.Shl, bits, filled));
      }
      filled += count;
      taken = (taken + count) % source.type.bits;
      if (taken === 0) index++;
    }
    return result;
  });
}

/** The value of that type that the sources from `first` on were cut from, if there is one. */
export function cutFrom(sources: readonly Node[], first: number, type: Type): Node | undefined {
  const whole = sources[first]?.op === Op.Trunc ? sources[first].args[0] : undefined;
  if (whole?.type !== type) return undefined;
  let bits = sources[first].type.bits;
  for (let index = first + 1; bits < type.bits; index++) {
    const shift = sources[index]?.op === Op.Trunc ? sources[index].args[0] : undefined;
    if (shift?.op !== Op.LShr || shift.args[0] !== whole || !isValue(shift.args[1], bits)) return undefined;
    bits += sources[index].type.bits;
  }
  return whole;
}

/** A wide integer's words, or a register's two halves, lowest first. */
export function wordsOf(emit: Lowering, value: Node): Node[] {
  if (!emit.target.isRegister(value.type)) return partsOf(emit, value);
  const half = intType(value.type.bits / 2);
  if (value.op === Op.ZExt && value.args[0].type === half) return [value.args[0], constant(half, 0)];
  if (activeBits(value) <= half.bits) return [emit.resize(value, half), constant(half, 0)];
  if (value.op === Op.Or) {
    // What `fromWords` made.
    const [low, shift] = value.args;
    const isJoined = low.op === Op.ZExt && low.args[0].type === half && shift.op === Op.Shl;
    if (isJoined && isValue(shift.args[1], half.bits)) return [low.args[0], emit.resize(shift.args[0], half)];
  }
  return regroup(emit, [value], [half, half]);
}

export function fromWords(emit: Lowering, type: Type, words: Node[]): Node {
  return emit.target.isRegister(type) ? regroup(emit, words, [type])[0] : composite(type, words);
}
