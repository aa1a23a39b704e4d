// Values during evaluation. They are immutable, so records share them freely; they carry no static type.

import type { Int } from "./integers.js";
import { LIMITS } from "./limits.js";
import type { RecordKind, Type } from "./types.js";

/** `null` is `?`, and a `bit` is an Int. */
export type Datum = null | Int | string | Code | Bits | List | Dag | Rec | Unresolved;
export type List = readonly Datum[];
export type BitDatum = 0 | 1 | null | Unresolved;

/** A string that was written in `[{ }]`, and prints so. */
export class Code {
  constructor(readonly text: string) {}
}

export class Bits {
  readonly open: boolean;

  /** Least significant first. */
  constructor(readonly bits: readonly BitDatum[]) {
    this.open = bits.some(isUnresolved);
  }
}

export class Dag {
  readonly open: boolean;
  readonly size: number;
  readonly depth: number;

  constructor(
    readonly operator: Datum,
    readonly name: string | undefined,
    readonly args: List,
    readonly names: readonly (string | undefined)[],
  ) {
    this.open = isOpen(operator) || isOpen(args);
    this.size = names.reduce((sum, each) => sum + (each?.length ?? 0), sizeOf(operator) + sizeOf(args));
    this.depth = Math.max(1 + depthOf(operator), depthOf(args));
  }
}

/** A def, which may still be under construction. */
export abstract class Rec {
  abstract readonly id: number;
  abstract readonly name: string;
  /** False if no field that has been read so far has an unresolved part. */
  abstract readonly open: boolean;
  abstract readonly shape: RecordKind & { readonly type: Type };
  /** Evaluates the field if nothing has asked for it yet. */
  abstract get(field: string): Datum | undefined;
  /** A field as the record's own expressions see it: what is unset stays a reference. */
  abstract refer(field: string, position: number): Datum;
  /** Some bits of a field, which may be the very field that asks. */
  abstract referToBits(field: string, indices: readonly number[], position: number): Datum;
  /** What `NAME` means in its classes. */
  abstract nameForClasses(position: number): Datum;
  /** As `llvm-tblgen` prints it after the word `def`. */
  abstract describe(): string;
}

/** Why a value is unresolved, for the message if it ends up where that is not allowed. */
export interface Cause {
  readonly message: string;
  readonly position: number;
  /** Not even a `field` may hold it. */
  readonly fatal?: boolean;
}

/** What is left of an expression that cannot be evaluated, such as a reference to a field that is unset. */
export class Unresolved {
  constructor(
    readonly text: string,
    readonly cause: Cause,
    /** `field` is a field of the record itself, and `variable` any other plain name. */
    readonly form: "field" | "variable" | "complex" = "complex",
    /** Set if this is one bit of `text`. */
    readonly index?: number,
  ) {}

  bit(index: number): Unresolved {
    return new Unresolved(this.text, this.cause, this.form, index);
  }
}

function isUnresolved(value: Datum): value is Unresolved {
  return value instanceof Unresolved;
}

export function isList(value: Datum): value is List {
  return Array.isArray(value);
}

export function isInt(value: Datum): value is Int {
  return typeof value === "number" || typeof value === "bigint";
}

export function asString(value: Datum): string | undefined {
  return typeof value === "string" ? value : value instanceof Code ? value.text : undefined;
}

/** Whether any part is unresolved. */
export function isOpen(value: Datum): boolean {
  if (typeof value !== "object" || value === null) return false;
  if (value instanceof Rec) return false;
  if (isList(value)) {
    for (let index = 0; index < value.length; index++) if (isOpen(value[index])) return true;
    return false;
  }
  return value instanceof Bits || value instanceof Dag ? value.open : value instanceof Unresolved;
}

export function* unresolvedParts(value: Datum): Generator<Unresolved> {
  if (value instanceof Unresolved) yield value;
  else if (isOpen(value)) for (const part of partsOf(value)) yield* unresolvedParts(part);
}

function partsOf(value: Datum): List {
  if (value instanceof Dag) return [value.operator, value.args];
  return value instanceof Bits ? value.bits : isList(value) ? value : [];
}

/** Roughly the length of its text, in which a shared part counts each time that it appears. Counting stops past the limit. */
export function sizeOf(value: Datum): number {
  if (typeof value === "string") return 1 + value.length;
  if (typeof value !== "object" || value === null) return 1;
  if (isList(value)) {
    let size = 1;
    for (let index = 0; index < value.length && size <= LIMITS.size; index++) size += sizeOf(value[index]);
    return size;
  }
  if (value instanceof Rec) return 1;
  if (value instanceof Dag) return value.size;
  return 1 + (value instanceof Bits ? value.bits.length : value.text.length);
}

function depthOf(value: Datum): number {
  if (!isList(value)) return value instanceof Dag ? value.depth : 0;
  let deepest = 0;
  for (const item of value) deepest = Math.max(deepest, depthOf(item));
  return 1 + deepest;
}

/** As `llvm-tblgen` prints it. */
export function show(value: Datum): string {
  if (value === null) return "?";
  if (typeof value === "string") return `"${value}"`;
  if (typeof value !== "object") return String(value);
  if (value instanceof Rec) return value.name;
  if (isList(value)) return `[${value.map(show).join(", ")}]`;
  if (value instanceof Bits) return `{ ${value.bits.map(show).reverse().join(", ")} }`;
  if (value instanceof Code) return `[{${value.text}}]`;
  if (value instanceof Unresolved) return value.index === undefined ? value.text : `${value.text}{${value.index}}`;
  const args = value.args.map((arg, index) => showNamed(arg, value.names[index])).join(", ");
  return `(${showNamed(value.operator, value.name)}${args && " "}${args})`;
}

function showNamed(value: Datum, name: string | undefined): string {
  return name === undefined ? show(value) : `${show(value)}:$${name}`;
}

const BRIEF_LENGTH = 200;

/** Short enough for a message. */
export function showBriefly(value: Datum): string {
  const text = sizeOf(value) > 10 * BRIEF_LENGTH ? "..." : show(value);
  return text.length > BRIEF_LENGTH ? `${text.slice(0, BRIEF_LENGTH)}...` : text;
}
