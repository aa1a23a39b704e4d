// The table of types, each with its text and what is needed to work out an instruction's type.

import { quoted, spelled } from "../text/strings.js";
import type { BitRecord } from "./bitstream.js";
import { type Budget, damaged, itemOf, unknown } from "./faults.js";

export enum TypeCode {
  Count = 1,
  Void,
  Label = 5,
  Opaque,
  Integer,
  TypedPointer,
  Array = 11,
  Vector,
  Metadata = 16,
  Struct = 18,
  Name,
  NamedStruct,
  Function,
  Pointer = 25,
  Target,
  Byte,
}

const KEYWORDS: Readonly<Record<number, string>> = {
  2: "void",
  3: "float",
  4: "double",
  5: "label",
  10: "half",
  13: "x86_fp80",
  14: "fp128",
  15: "ppc_fp128",
  16: "metadata",
  17: "<1 x i64>",
  22: "token",
  23: "bfloat",
  24: "x86_amx",
};

export interface BitType {
  readonly code: TypeCode;
  text: string;
  /** Fields; an element; a result and then parameters; or what a typed pointer points to. */
  parts: readonly BitType[];
  /** A length, a width in bits or an address space. For a function, 1 if it is variadic. */
  size: number;
}

export const BOOLEAN: BitType = { code: TypeCode.Integer, text: "i1", parts: [], size: 1 };

export const spaceText = (space: number) => (space ? ` addrspace(${space})` : "");

export function pointerTo(pointee: BitType | undefined, size: number): BitType {
  return { code: TypeCode.Pointer, text: `ptr${spaceText(size)}`, parts: pointee ? [pointee] : [], size };
}

/** A vector of `element` with the lanes of `shape`, if that has any. */
export function shapedLike(shape: BitType, element: BitType): BitType {
  if (shape.code !== TypeCode.Vector) return element;
  return { ...shape, text: `<${shape.size} x ${element.text}>`, parts: [element] };
}

export const scalarOf = (type: BitType) => (type.code === TypeCode.Vector ? type.parts[0] : type);
export const isInteger = ({ code }: BitType) => code === TypeCode.Integer || code === TypeCode.Byte;

export function memberOf({ code, parts }: BitType, index: number): BitType | undefined {
  return parts[code === TypeCode.Struct || code === TypeCode.NamedStruct ? index : 0];
}

export function pointeeOf(pointer: BitType): BitType {
  return scalarOf(pointer).parts[0] ?? damaged(`'${pointer.text}' doesn't say what it points to`);
}

export function signatureOf(type: BitType): BitType {
  const signature = type.code === TypeCode.TypedPointer ? pointeeOf(type) : type;
  return signature.code === TypeCode.Function ? signature : damaged("a function has a type that is no function's");
}

export class TypeTable {
  /** A line for each named struct. */
  readonly definitions: string[] = [];
  private readonly types: BitType[] = [];

  constructor(
    records: readonly BitRecord[],
    private readonly budget: Budget,
  ) {
    // A named struct may be used before its record, so all names come first.
    const entries: [BitType, BitRecord, string][] = [];
    let name = "";
    let unnamed = 0;
    for (const record of records) {
      const { code } = record;
      if (code === TypeCode.Name) name = record.string();
      if (code === TypeCode.Name || code === TypeCode.Count) continue;
      const isNamed = code === TypeCode.NamedStruct || code === TypeCode.Opaque;
      const type = { code, text: isNamed ? `%${spelled(name || unnamed++)}` : "", parts: [], size: 0 };
      this.types.push(type);
      entries.push([type, record, name]);
      name = "";
    }
    for (const [type, record, name] of entries) {
      const text = this.fill(type, record, name);
      if (type.text) this.definitions.push(budget.keep(`${type.text} = type ${text}`));
      else type.text = budget.keep(text);
    }
  }

  get(id: number): BitType {
    const type = itemOf(this.types, id, "type");
    return type.text ? type : damaged("a type is used before it is defined");
  }

  private fill(type: BitType, record: BitRecord, name: string): string {
    const list = (parts: readonly BitType[]) => this.budget.join(parts, (part) => part.text);
    const parts = (count?: number) => (type.parts = record.take(count).map((id) => this.get(id)));
    if (type.code in KEYWORDS) return KEYWORDS[type.code];
    if (type.code === TypeCode.TypedPointer) parts(1);
    const size = record.optional();
    type.size = size;
    switch (type.code) {
      case TypeCode.Opaque:
        return "opaque";
      case TypeCode.Integer:
        return `i${size}`;
      case TypeCode.Byte:
        return `b${size}`;
      case TypeCode.TypedPointer:
      case TypeCode.Pointer:
        return `ptr${spaceText(size)}`;
      case TypeCode.Array:
        return `[${size} x ${list(parts(1))}]`;
      case TypeCode.Vector: {
        const element = list(parts(1));
        return `<${record.optional() ? "vscale x " : ""}${size} x ${element}>`;
      }
      case TypeCode.Struct:
      case TypeCode.NamedStruct:
        return size ? `<{ ${list(parts())} }>` : `{ ${list(parts())} }`;
      case TypeCode.Function: {
        const [result = damaged("a function's type has no result"), ...params] = parts();
        return `${result.text} (${list(params)}${size ? (params.length > 0 ? ", ..." : "...") : ""})`;
      }
      case TypeCode.Target:
        return `target(${[quoted(name), list(parts(size)), ...record.take().map(String)].filter(Boolean).join(", ")})`;
      default:
        return unknown("type", type.code);
    }
  }
}
