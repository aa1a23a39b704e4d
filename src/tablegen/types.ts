// TableGen's static types, and which of them convert to which. Whether a value fits is for conversions.ts.

/** A class, or the makeup of a def, as far as types need to know it. */
export interface RecordKind {
  readonly name: string;
  readonly isClass: boolean;
  readonly parents: readonly RecordKind[];
  isA(other: RecordKind): boolean;
  fieldType(name: string): Type | undefined;
}

export type Type =
  /** `any` is the type of `?`, and of the elements of `[]`. */
  | { readonly kind: "bit" | "int" | "string" | "dag" | "any" }
  | { readonly kind: "bits"; readonly width: number }
  | { readonly kind: "list"; readonly element: Type }
  /** A record that is all of these. */
  | { readonly kind: "record"; readonly kinds: readonly RecordKind[] };

export const BIT: Type = { kind: "bit" };
export const INT: Type = { kind: "int" };
export const STRING: Type = { kind: "string" };
export const DAG: Type = { kind: "dag" };
export const ANY: Type = { kind: "any" };
export const RECORD: Type = { kind: "record", kinds: [] };

export function bitsOf(width: number): Type {
  return { kind: "bits", width };
}

export function listOf(element: Type): Type {
  return { kind: "list", element };
}

export function elementOf(type: Type): Type {
  return type.kind === "list" ? type.element : ANY;
}

export function listDepth(type: Type): number {
  return type.kind === "list" ? 1 + listDepth(type.element) : 0;
}

export function isNumeric(type: Type): boolean {
  return type.kind === "int" || type.kind === "bit" || type.kind === "bits";
}

export function isConvertible(from: Type, to: Type): boolean {
  if (from === to || from.kind === "any" || to.kind === "any") return true;
  switch (to.kind) {
    case "int":
      return isNumeric(from);
    case "bit":
      return from.kind === "bits" ? from.width === 1 : isNumeric(from);
    case "bits":
      return from.kind === "bits" ? from.width === to.width : from.kind === "int" || (from === BIT && to.width === 1);
    case "list":
      return from.kind === "list" && isConvertible(from.element, to.element);
    case "record":
      if (from.kind !== "record") return false;
      for (let index = 0; index < to.kinds.length; index++) if (!includes(from.kinds, to.kinds[index])) return false;
      return true;
    default:
      return false;
  }
}

/** The type of something that may be either, if there is one. */
export function unify(a: Type, b: Type): Type | undefined {
  if (a === b || b.kind === "any") return a;
  if (a.kind === "any") return b;
  if (a.kind === "list" && b.kind === "list") {
    const element = unify(a.element, b.element);
    return element && (element === a.element ? a : listOf(element));
  }
  if (a.kind === "record" && b.kind === "record") {
    return isConvertible(b, a) ? a : { kind: "record", kinds: sharedKinds(a.kinds, b.kinds) };
  }
  if (isConvertible(a, b)) return b;
  return isConvertible(b, a) ? a : undefined;
}

function sharedKinds(a: readonly RecordKind[], b: readonly RecordKind[]): RecordKind[] {
  const shared: RecordKind[] = [];
  const candidates = new Set(a);
  for (const kind of candidates) {
    if (!includes(b, kind)) for (const parent of kind.parents) candidates.add(parent);
    else if (!includes(shared, kind)) shared.push(kind);
  }
  return shared;
}

function includes(kinds: readonly RecordKind[], wanted: RecordKind): boolean {
  for (let index = 0; index < kinds.length; index++) if (kinds[index].isA(wanted)) return true;
  return false;
}

export function fieldTypeOf(type: Type, name: string): Type | undefined {
  if (type.kind !== "record") return undefined;
  for (const kind of type.kinds) {
    const found = kind.fieldType(name);
    if (found) return found;
  }
  return undefined;
}

export function typeText(type: Type): string {
  switch (type.kind) {
    case "bits":
      return `bits<${type.width}>`;
    case "list":
      return `list<${typeText(type.element)}>`;
    case "record": {
      const names = type.kinds.flatMap((kind) => (kind.isClass ? kind : kind.parents)).map((kind) => kind.name);
      return names.length > 1 ? `{${names.join(", ")}}` : (names[0] ?? "record");
    }
    case "any":
      return "?";
    default:
      return type.kind;
  }
}
