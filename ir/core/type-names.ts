// How patterns name types, and how an intrinsic's suffix does.

import { FLOATS, intType, Kind, pointerType, structType, type Type, vectorType, voidType } from "./types.js";

const COMPILED_FLOATS = FLOATS.filter(({ kind }) => kind === Kind.Float);
const FLOATS_BY_NAME = new Map(COMPILED_FLOATS.map((type) => [type.format.name, type]));
export const TYPE_NAME = new RegExp(`^(?:v([1-9]\\d*))?(i[1-9]\\d*|${[...FLOATS_BY_NAME.keys()].join("|")})$`);

/** The kind of the lanes that each overloaded type stands for. */
export const WILDCARDS: Readonly<Record<string, Kind | undefined>> = {
  untyped: undefined,
  anyint: Kind.Int,
  anyfloat: Kind.Float,
  anyptr: Kind.Pointer,
};

/** The type of a name that the rule compiler has accepted. */
export function typeNamed(name: string): Type {
  if (name.startsWith("{")) return structType(name.slice(1, -1).split(",").map(typeNamed));
  if (name === "void") return voidType;
  if (name.startsWith("ptr")) return pointerType(Number(name.slice(3)));
  const [, lanes, scalar = name] = TYPE_NAME.exec(name) ?? [];
  const type = FLOATS_BY_NAME.get(scalar) ?? intType(Number(scalar.slice(1)));
  return lanes ? vectorType(type, Number(lanes)) : type;
}

export function typeName(type: Type): string {
  if (type.fields.length > 0) return `{${type.fields.map(typeName).join(",")}}`;
  if (type.length > 0) return `v${type.length}${typeName(type.element)}`;
  if (type.kind === Kind.Pointer) return `ptr${type.space || ""}`;
  return type.kind === Kind.Float ? type.format.name : type.keyword;
}

export function suffixOf(type: Type): string {
  if (type.kind === Kind.Vector) return `v${type.length}${suffixOf(type.element)}`;
  if (type.kind === Kind.Pointer) return `p${type.space}`;
  return type.format.name || `${type.kind === Kind.Int ? "i" : "f"}${type.bits}`;
}

/** Those that `.i32.p1` names, up to the first word that is none. */
export function typesInSuffix(suffix: string): Type[] {
  const names = suffix
    .split(".")
    .slice(1)
    .map((word) => word.replace(/^p(\d{1,2})$/, "ptr$1"));
  const count = names.findIndex((name) => !/^ptr\d+$/.test(name) && !(TYPE_NAME.test(name) && !/\d{4}/.test(name)));
  return names.slice(0, count < 0 ? undefined : count).map(typeNamed);
}
