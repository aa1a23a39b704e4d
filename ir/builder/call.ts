// The builder call in progress. Its checks take any JavaScript value, and fail with the call's name and source location.

import { Type, voidType } from "../core/types.js";
import { fail, type Location } from "../support/diagnostics.js";

/** A caller's argument, in words for a message. */
export function described(given: unknown): string {
  if (typeof given === "string") return JSON.stringify(given);
  if (given instanceof Type) return `the type '${given}'`;
  if (Array.isArray(given)) return "an array";
  if (typeof given === "function") return "a function";
  if (typeof given !== "object" || given === null) return String(given);
  return "description" in given ? String(given.description) : "an object";
}

export function isRecord(given: unknown): given is Readonly<Record<string, unknown>> {
  return typeof given === "object" && given !== null && Object.getPrototypeOf(given) === Object.prototype;
}

export class Call {
  constructor(
    public name: string,
    public location: Location | undefined = undefined,
  ) {}

  /** The words follow the call's name. */
  fail(words: string): never {
    fail(`'${this.name}' ${words}`, this.location);
  }

  needs(what: string, given: unknown): never {
    this.fail(`needs ${what}, not ${described(given)}`);
  }

  resultType(given: unknown): Type {
    return given instanceof Type ? given : this.needs("a type", given);
  }

  /** The type of something that holds a value. */
  type(given: unknown): Type {
    return given === voidType ? this.fail("can't take 'void', which has no values") : this.resultType(given);
  }

  count(given: unknown, what: string, least: number, most: number): number {
    const fits = typeof given === "number" && Number.isInteger(given) && given >= least && given <= most;
    return fits ? given : this.needs(`${what} from ${least} to ${most}`, given);
  }

  powerOfTwo(given: unknown, what: string, most: number): number {
    const count = this.count(given, what, 1, most);
    return (count & (count - 1)) === 0 ? count : this.needs(`${what} that is a power of two`, given);
  }

  alignment(given: unknown, natural: number): number {
    return given === undefined ? natural : this.powerOfTwo(given, "an alignment", 2 ** 30);
  }

  text(given: unknown, what: string): string {
    if (typeof given !== "string") this.needs(`a string as ${what}`, given);
    return given.includes("\0") ? this.fail(`can't have a NUL in ${what}`) : given;
  }

  list<T>(given: readonly T[], what: string): readonly T[] {
    return Array.isArray(given) ? given : this.needs(`an array of ${what}`, given);
  }

  /** What the table has under that name. */
  choice<T>(given: unknown, table: Readonly<Record<string, T>>, what: string): T {
    if (typeof given === "string" && Object.hasOwn(table, given)) return table[given];
    const known = Object.keys(table);
    this.fail(`has no ${what} ${described(given)}${known.length > 0 ? `; it has ${known.join(", ")}` : ""}`);
  }

  /** The index of a field that is given by its name. Anything else stays as it is. */
  field<T>(type: Type, given: T | string): T | number {
    return typeof given === "string" ? this.choice(given, numbered(type.names), "field") : given;
  }

  options<T extends object>(given: T | undefined, ...known: (keyof T & string)[]): Partial<T> {
    if (given === undefined) return {};
    if (typeof given !== "object" || given === null) this.needs("an object of options", given);
    for (const key of Object.keys(given)) this.choice(key, numbered(known), "option");
    return given;
  }

  /** A copy, so that a lexer may go on changing its own. */
  place(given: Location | undefined): Location | undefined {
    if (given === undefined) return undefined;
    const { file, line, column, lineText } = given ?? this.needs("a location", given);
    return {
      file: this.text(file, "a location's file"),
      line: this.count(line, "a line", 1, 2 ** 31),
      column: this.count(column, "a column", 1, 2 ** 31),
      ...(typeof lineText === "string" && { lineText }),
    };
  }

  /** Runs one of the caller's functions. */
  run<Args extends unknown[], Result>(build: (...args: Args) => Result, ...args: Args): Result {
    if (typeof build !== "function") this.needs("a function that builds the code", build);
    const result = build(...args);
    return result instanceof Promise ? this.fail("can't wait for an async function") : result;
  }
}

/** Each name with its index. */
export function numbered(names: readonly string[] = []): Record<string, number> {
  return Object.fromEntries(names.map((name, index) => [name, index]));
}
