// What every bang operator shares: how it is declared, and how its operands are checked, before and after evaluation.

import type { Context } from "../context.js";
import { asInt } from "../conversions.js";
import { compose, type Expr, stuck } from "../expression.js";
import type { Int } from "../integers.js";
import { ANY, isNumeric, type Type, typeText, unify } from "../types.js";
import { asString, Dag, type Datum, isList, type List, showBriefly, Unresolved } from "../values.js";

export interface Call {
  readonly context: Context;
  /** With its `!`. */
  readonly name: string;
  readonly position: number;
  /** The type in `!name<type>(…)`, or `any`. */
  readonly type: Type;
  readonly args: readonly Expr[];
  /** Whether it stands in a class or def, and so is evaluated with each record. */
  readonly inRecord: boolean;
}

export interface Operator {
  readonly least: number;
  readonly most: number;
  readonly typeArgument?: "required" | "optional";
  readonly build: (call: Call) => Expr;
}

export type Operators = Record<string, Operator>;

/** A kind of operand: which static types can be one, and its value in the form that operators work on. */
export interface Operand<T> {
  readonly wanted: string;
  readonly accepts: (type: Type) => boolean;
  readonly take: (value: Datum) => T | undefined;
}

export const anInt: Operand<Int> = { wanted: "an integer", accepts: isNumeric, take: asInt };
export const aString: Operand<string> = {
  wanted: "a string",
  accepts: (type) => type.kind === "string",
  take: asString,
};
export const aList: Operand<List> = {
  wanted: "a list",
  accepts: (type) => type.kind === "list",
  take: (value) => (isList(value) ? value : undefined),
};
export const aDag: Operand<Dag> = {
  wanted: "a dag",
  accepts: (type) => type.kind === "dag",
  take: (value) => (value instanceof Dag ? value : undefined),
};
export const anything: Operand<Datum> = { wanted: "a value", accepts: () => true, take: (value) => value };
export const aResolved: Operand<Datum> = {
  ...anything,
  take: (value) => (value instanceof Unresolved ? undefined : value),
};

export function either<A, B>(a: Operand<A>, b: Operand<B>): Operand<A | B> {
  return {
    wanted: `${a.wanted} or ${b.wanted}`,
    accepts: (type) => a.accepts(type) || b.accepts(type),
    take: (value) => a.take(value) ?? b.take(value),
  };
}

export function orUnset<T>(operand: Operand<T>): Operand<T | null> {
  return { ...operand, take: (value) => (value === null ? null : operand.take(value)) };
}

export function failAt(call: Call, message: string): never {
  return call.context.fail(`${call.name}: ${message}`, call.position);
}

export function check(call: Call, arg: Expr, operand: Operand<unknown>): void {
  if (arg.type.kind === "any" || operand.accepts(arg.type)) return;
  call.context.fail(
    `${call.name} needs ${operand.wanted} here, not a value of type ${typeText(arg.type)}`,
    arg.position,
  );
}

export function commonType(context: Context, what: string, exprs: readonly Expr[]): Type {
  let common = ANY;
  for (const { type, position } of exprs) {
    common =
      unify(common, type) ??
      context.fail(`${what} have no common type: ${typeText(common)} and ${typeText(type)}`, position);
  }
  return common;
}

/** The call as it stands when it cannot be evaluated. `values` are its first operands. */
export function unfinished(call: Call, values: List, cause?: string): Unresolved {
  const { name, type, args, position } = call;
  call.context.allocate(100, position);
  const shown = [...values.slice(0, 8).map(showBriefly), ...(Math.min(values.length, 8) < args.length ? ["..."] : [])];
  const text = `${name}${type === ANY ? "" : `<${typeText(type)}>`}(${shown.join(", ")})`;
  return stuck(
    text,
    values,
    cause ?? `${text} has ${values.includes(null) ? "an unset" : "an unusable"} operand`,
    position,
  );
}

type Operands<T extends unknown[]> = { [K in keyof T]: Operand<T[K]> };

/** How many operands an operator takes, if not those listed. Any further ones are of the last kind. */
type Form = Partial<Pick<Operator, "least" | "most" | "typeArgument">>;
export const VARIADIC: Form = { most: Number.POSITIVE_INFINITY };

/** An operator that evaluates all its operands. `apply` gets them as taken, then as they were, and may give up. */
export function strict<T extends unknown[]>(
  operands: Operands<T>,
  result: Type | ((call: Call) => Type),
  apply: (taken: T, call: Call, values: List) => Datum | undefined,
  form: Form = {},
): Operator {
  const build = (call: Call) => {
    const { args } = call;
    const kinds: Operand<unknown>[] = args.map((_, index) => operands[Math.min(index, operands.length - 1)]);
    for (let index = 0; index < args.length; index++) check(call, args[index], kinds[index]);
    return compose(call.context, typeof result === "function" ? result(call) : result, call.position, args, (frame) => {
      const values: Datum[] = new Array(args.length);
      const taken: unknown[] = new Array(args.length);
      let usable = true;
      for (let index = 0; index < args.length; index++) {
        values[index] = args[index].run(frame);
        taken[index] = kinds[index].take(values[index]);
        if (taken[index] === undefined) usable = false;
      }
      const value = usable ? apply(taken as T, call, values) : undefined;
      return value === undefined ? unfinished(call, values) : value;
    });
  };
  return { least: operands.length, most: operands.length, ...form, build };
}
