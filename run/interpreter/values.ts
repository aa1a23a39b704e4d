// Values and their bytes. A scalar of any type is its exact bits as an unsigned bigint; a vector, array or struct is
// an array of its members, and is never changed once it is made.

import type { DataLayout } from "../../ir/core/layout.js";
import { Kind, type Type } from "../../ir/core/types.js";

export type Value = bigint | readonly Value[];
export type Lanes = readonly bigint[];

export const maskOf = (bits: number) => (1n << BigInt(bits)) - 1n;

/** What undefined bits hold. It is not zero, so that code that counts on them shows. */
export const garbage = (bits: number) => BigInt.asUintN(bits, BigInt(`0x${"cd".repeat(Math.ceil(bits / 8))}`));

/** The value with every scalar given by its width. */
export function filled(layout: DataLayout, type: Type, scalar: (bits: number) => bigint): Value {
  if (type.kind === Kind.Struct) return type.fields.map((field) => filled(layout, field, scalar));
  if (type.element === type) return scalar(layout.bitsOf(type));
  return new Array<Value>(type.length).fill(filled(layout, type.element, scalar));
}

/** A scalar or a vector as one integer, with lane 0 lowest. */
export function packer(layout: DataLayout, type: Type): (value: Value) => bigint {
  if (type.kind !== Kind.Vector) return (value) => value as bigint;
  const width = BigInt(layout.bitsOf(type.element));
  return (value) => (value as Lanes).reduceRight((bits, lane) => (bits << width) | lane);
}

export function unpacker(layout: DataLayout, type: Type): (bits: bigint) => Value {
  if (type.kind !== Kind.Vector) return (bits) => bits;
  const width = layout.bitsOf(type.element);
  const shifts = Array.from({ length: type.length }, (_, lane) => BigInt(lane * width));
  return (bits) => shifts.map((shift) => BigInt.asUintN(width, bits >> shift));
}

export interface Codec {
  read(view: DataView, offset: number): Value;
  /** Leaves the padding between an aggregate's members as it is. */
  write(view: DataView, offset: number, value: Value): void;
}

const WORDS: Partial<Record<number, Codec>> = {
  8: { read: (view, at) => BigInt(view.getUint8(at)), write: (view, at, bits) => view.setUint8(at, Number(bits)) },
  16: {
    read: (view, at) => BigInt(view.getUint16(at, true)),
    write: (view, at, bits) => view.setUint16(at, Number(bits), true),
  },
  32: {
    read: (view, at) => BigInt(view.getUint32(at, true)),
    write: (view, at, bits) => view.setUint32(at, Number(bits), true),
  },
  64: {
    read: (view, at) => view.getBigUint64(at, true),
    write: (view, at, bits) => view.setBigUint64(at, bits as bigint, true),
  },
};

export function codecOf(layout: DataLayout, type: Type): Codec {
  if (type.isAggregate) return aggregateCodec(layout, type);
  const width = layout.bitsOf(type);
  const whole = WORDS[width] ?? bytewise(width);
  if (type.kind !== Kind.Vector) return whole;
  const [pack, unpack] = [packer(layout, type), unpacker(layout, type)];
  return {
    read: (view, at) => unpack(whole.read(view, at) as bigint),
    write: (view, at, value) => whole.write(view, at, pack(value)),
  };
}

function bytewise(width: number): Codec {
  const size = Math.ceil(width / 8);
  return {
    read(view, at) {
      let bits = 0n;
      for (let byte = size - 1; byte >= 0; byte--) bits = (bits << 8n) | BigInt(view.getUint8(at + byte));
      return BigInt.asUintN(width, bits);
    },
    write(view, at, value) {
      for (let byte = 0, bits = value as bigint; byte < size; byte++, bits >>= 8n)
        view.setUint8(at + byte, Number(bits & 255n));
    },
  };
}

function aggregateCodec(layout: DataLayout, type: Type): Codec {
  const isStruct = type.kind === Kind.Struct;
  const codecs = (isStruct ? type.fields : [type.element]).map((member) => codecOf(layout, member));
  const member = (index: number) => codecs[isStruct ? index : 0];
  return {
    read: (view, at) =>
      Array.from({ length: type.length }, (_, i) => member(i).read(view, at + layout.offsetOf(type, i))),
    write(view, at, value) {
      for (let i = 0; i < type.length; i++) member(i).write(view, at + layout.offsetOf(type, i), (value as Lanes)[i]);
    },
  };
}
