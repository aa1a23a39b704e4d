// Types as the builder's users see them: the IR's own interned objects, behind an interface that shows nothing of them.

import * as ir from "../core/types.js";
import { Call, isRecord } from "./call.js";

declare const lane: unique symbol;

/**
 * Equal types are `===`. `Lane` is what TypeScript knows of it: a scalar's name, or that of a vector's lanes. A plain
 * `Type` or `Value` fits anywhere, and is checked when the builder runs.
 */
export interface Type<Lane extends string = string> {
  /** A method's parameter is compared both ways, which is what lets a plain `Type` fit. */
  [lane](name: Lane): void;
  /** As LLVM spells it. */
  toString(): string;
}

export type IntegerLane = `i${number}`;
export type FloatLane = "f16" | "bf16" | "f32" | "f64";

export function publicType<Lane extends string>(type: ir.Type): Type<Lane> {
  return type as unknown as Type<Lane>;
}

export const SPACES = {
  generic: ir.Space.Generic,
  global: ir.Space.Global,
  shared: ir.Space.Shared,
  constant: ir.Space.Constant,
  local: ir.Space.Private,
};

export const MAX_ARRAY_LENGTH = 2 ** 31 - 1;

export const types = Object.freeze({
  void: publicType<"void">(ir.voidType),
  i1: publicType<"i1">(ir.i1),
  i8: publicType<"i8">(ir.i8),
  i16: publicType<"i16">(ir.i16),
  i32: publicType<"i32">(ir.i32),
  i64: publicType<"i64">(ir.i64),
  f16: publicType<"f16">(ir.f16),
  bf16: publicType<"bf16">(ir.bf16),
  f32: publicType<"f32">(ir.f32),
  f64: publicType<"f64">(ir.f64),
  /** Points into any memory. */
  ptr: publicType<"ptr">(ir.ptr),

  int<Bits extends number>(bits: Bits): Type<`i${Bits}`> {
    return publicType(ir.intType(new Call("int").count(bits, "a width", 1, ir.MAX_INTEGER_BITS)));
  },

  pointer(space: "generic" | "global" | "shared" | "constant" | "local"): Type<"ptr"> {
    return publicType(ir.pointerType(new Call("pointer").choice(space, SPACES, "address space")));
  },

  vector<Lane extends string>(element: Type<Lane>, length: number): Type<Lane> {
    const call = new Call("vector");
    const type = call.type(element);
    if (type.isAggregate || type.kind === ir.Kind.Vector) call.needs("integers, floats or pointers as lanes", type);
    return publicType(ir.vectorType(type, call.count(length, "a length", 1, ir.MAX_VECTOR_LENGTH)));
  },

  array(element: Type, length: number): Type<"aggregate"> {
    const call = new Call("array");
    return publicType(ir.arrayType(call.type(element), call.count(length, "a length", 0, MAX_ARRAY_LENGTH)));
  },

  /** Given an object, its keys name the fields, in order. */
  struct(
    fields: readonly Type[] | Readonly<Record<string, Type>>,
    options?: { readonly packed?: boolean },
  ): Type<"aggregate"> {
    const call = new Call("struct");
    const names = isRecord(fields) ? Object.keys(fields) : [];
    // JavaScript would move such a key to the front.
    for (const name of names) if (/^\d+$/.test(name)) call.fail(`can't name a field '${name}', which is an index`);
    const members = (isRecord(fields) ? Object.values(fields) : call.list(fields, "types")).map((field) =>
      call.type(field),
    );
    return publicType(ir.structType(members, Boolean(call.options(options, "packed").packed), names));
  },
});
