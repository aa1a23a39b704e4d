// Types. They are interned by structure, so `===` compares them and a struct's name is only a spelling in the text.

import { detached } from "../support/sources.js";
import { FloatFormat, NO_FORMAT } from "./float-formats.js";

export enum Kind {
  Void,
  Int,
  Float,
  Pointer,
  Vector,
  Array,
  Struct,
  /** A type that can be read but not compiled, such as fp128 or an opaque struct. */
  Foreign,
}

export const MAX_INTEGER_BITS = 1024;
export const MAX_VECTOR_LENGTH = 1024;

/** Both vendors number these alike. */
export enum Space {
  Generic = 0,
  Global = 1,
  Shared = 3,
  Constant = 4,
  Private = 5,
}

export class Type {
  /** The type itself, but for vectors and arrays. */
  readonly element: Type;

  constructor(
    readonly id: number,
    readonly kind: Kind,
    /** The width of an integer, a float or a vector of them. A pointer's comes from the layout, and is 0 here. */
    readonly bits: number,
    element: Type | undefined = undefined,
    /** Lanes, elements or fields. */
    readonly length = 0,
    readonly fields: readonly Type[] = [],
    readonly packed = false,
    readonly space: number = Space.Generic,
    /** The spelling of a type without parts. */
    readonly keyword = "",
    /** A scalar float's. Its width doesn't tell: half and bfloat have the same. */
    readonly format = NO_FORMAT,
    /** Of a struct's fields. Only the builder gives any. */
    readonly names: readonly string[] = [],
  ) {
    this.element = element ?? this;
  }

  /** A vector's lane type; any other type itself. */
  get scalar(): Type {
    return this.kind === Kind.Vector ? this.element : this;
  }

  get isAggregate(): boolean {
    return this.kind === Kind.Array || this.kind === Kind.Struct;
  }

  /** The type of a lane, an element or a field. */
  member(index: number): Type {
    return this.kind === Kind.Struct ? this.fields[index] : this.element;
  }

  /** The same shape with another lane type. */
  withScalar(scalar: Type): Type {
    return this.kind === Kind.Vector ? vectorType(scalar, this.length) : scalar;
  }

  /** As LLVM spells it, cut short where it is too long for a message. */
  toString(room = 200): string {
    if (room <= 0) return "…";
    if (this.kind === Kind.Vector) return `<${this.length} x ${this.element}>`;
    if (this.kind === Kind.Array) return `[${this.length} x ${this.element.toString(room - 6)}]`;
    if (this.kind !== Kind.Struct) return this.keyword;
    let text = "";
    for (const field of this.fields) {
      if (text.length < room) text += `${text ? "," : ""} ${field.toString(room - 4 - text.length)}`;
    }
    const braced = text ? `{${text} }` : "{}";
    return this.packed ? `<${braced}>` : braced;
  }
}

const interned = new Map<string, Type>();

function intern(key: string, make: (id: number) => Type): Type {
  let type = interned.get(key);
  if (!type) {
    type = make(interned.size);
    interned.set(key, type);
  }
  return type;
}

function simple(kind: Kind, keyword: string, bits: number, space = 0, format = NO_FORMAT): Type {
  return intern(keyword, (id) => new Type(id, kind, bits, undefined, 0, [], false, space, keyword, format));
}

const float = (kind: Kind, keyword: string, bits: number, format: FloatFormat) =>
  simple(kind, keyword, bits, 0, format);

const integers: (Type | undefined)[] = new Array(129);
const pointers: (Type | undefined)[] = new Array(8);

export function intType(bits: number): Type {
  integers[bits] ??= simple(Kind.Int, `i${bits}`, bits);
  return integers[bits];
}

export function pointerType(space: number = Space.Generic): Type {
  pointers[space] ??= simple(Kind.Pointer, space === 0 ? "ptr" : `ptr addrspace(${space})`, 0, space);
  return pointers[space];
}

export function foreignType(keyword: string): Type {
  return simple(Kind.Foreign, detached(keyword), 0);
}

export function vectorType(element: Type, length: number): Type {
  return intern(`<${length} ${element.id}`, (id) => new Type(id, Kind.Vector, element.bits * length, element, length));
}

export function arrayType(element: Type, length: number): Type {
  return intern(`[${length} ${element.id}`, (id) => new Type(id, Kind.Array, 0, element, length));
}

export function structType(fields: readonly Type[], packed = false, names: readonly string[] = []): Type {
  let key = packed ? "<{" : "{";
  if (names.length > 0) key += JSON.stringify(names);
  for (const field of fields) key += `${field.id} `;
  return intern(
    key,
    (id) => new Type(id, Kind.Struct, 0, undefined, fields.length, [...fields], packed, 0, "", NO_FORMAT, names),
  );
}

export const voidType = simple(Kind.Void, "void", 0);
export const i1 = intType(1);
export const i8 = intType(8);
export const i16 = intType(16);
export const i32 = intType(32);
export const i64 = intType(64);
export const f16 = float(Kind.Float, "half", 16, new FloatFormat("f16", 5, 10));
export const bf16 = float(Kind.Float, "bfloat", 16, new FloatFormat("bf16", 8, 7));
export const f32 = float(Kind.Float, "float", 32, new FloatFormat("f32", 8, 23));
export const f64 = float(Kind.Float, "double", 64, new FloatFormat("f64", 11, 52));
export const ptr = pointerType();

/** What a target lacks for these is done in f32. */
export const isShortFloat = (type: Type) => type === f16 || type === bf16;

/** Every float of LLVM's. One of Kind.Foreign can only be read and printed. */
export const FLOATS: readonly Type[] = [
  f16,
  f32,
  f64,
  bf16,
  float(Kind.Foreign, "x86_fp80", 80, new FloatFormat("f80", 15, 63, true)),
  float(Kind.Foreign, "fp128", 128, new FloatFormat("f128", 15, 112)),
  // A pair of doubles, of which the second is left 0.
  float(Kind.Foreign, "ppc_fp128", 128, new FloatFormat("ppcf128", 11, 52)),
];
