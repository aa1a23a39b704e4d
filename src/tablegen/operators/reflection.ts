// The operators that ask about types and about which records exist. A record may be made after the text that names
// it, so an answer of "none" is never settled while parsing.

import { asText, convert } from "../conversions.js";
import { compose, constant, convertWithinLimits, type Expr, NOT_YET } from "../expression.js";
import { INT, isConvertible, listOf, STRING, type Type, typeText } from "../types.js";
import { asString, type Datum, Rec, show, showBriefly, Unresolved } from "../values.js";
import {
  aResolved,
  aString,
  type Call,
  check,
  failAt,
  type Operator,
  type Operators,
  strict,
  unfinished,
} from "./call.js";
import { matcher } from "./strings.js";

function typed(build: (call: Call) => Expr, least = 1): Operator {
  return { least, most: 1, typeArgument: "required", build };
}

function classOf(call: Call): Type {
  return call.type.kind === "record" ? call.type : failAt(call, `it needs a class, not ${typeText(call.type)}`);
}

function cast(value: Datum, call: Call, inBundle: boolean): Datum {
  const { context, type, position } = call;
  const name = asString(value);
  if (type.kind === "record" && name !== undefined) {
    context.spend(8 + (name.length >> 3), position);
    const record = context.find(name);
    const fitting =
      record && (convert(record, type) ?? convert((inBundle && context.defs.inBundle(name)) || record, type));
    if (fitting) return fitting;
    const message = record
      ? `the record ${show(record)} is not of class ${typeText(type)}`
      : `there is no record named ${showBriefly(name)}`;
    // A bundled record may yet be hidden by one that fits.
    if (record && record !== context.defs.other(name)) failAt(call, message);
    return new Unresolved(`!cast<${typeText(type)}>(${showBriefly(name)})`, { message, position, fatal: true });
  }
  if (value === null) return null;
  if (value instanceof Unresolved && type.kind !== "bit" && type.kind !== "bits") return unfinished(call, [value]);
  const result =
    type === STRING && name === undefined ? asText(value) : convertWithinLimits(context, value, type, position);
  return result === undefined
    ? unfinished(call, [value], `cannot cast ${showBriefly(value)} to ${typeText(type)}`)
    : result;
}

function isa(call: Call): Expr {
  const { context, type, position, args } = call;
  const [{ type: known, run }] = args;
  if (known.kind !== "any" && isConvertible(known, type)) return constant(1, INT, position);
  if (known.kind !== "any" && (known.kind !== "record" || type.kind !== "record")) return constant(0, INT, position);
  return compose(context, INT, position, args, (frame) => {
    const value = run(frame);
    if (value instanceof Rec) return isConvertible(value.shape.type, type) ? 1 : 0;
    return value === null || value instanceof Unresolved
      ? unfinished(call, [value])
      : Number(convert(value, type) !== undefined);
  });
}

function exists(call: Call): Expr {
  const { context, position } = call;
  const [name] = call.args;
  const type = classOf(call);
  check(call, name, aString);
  const settled = typeof name.constant === "string" && context.defs.own(name.constant);
  return compose(context, INT, position, settled ? [name] : [name, NOT_YET], (frame) => {
    const value = name.run(frame);
    const text = asString(value);
    if (text === undefined) return unfinished(call, [value]);
    const record = context.find(text);
    if (!record || (record.id >= context.horizon && record !== context.defs.other(text))) return 0;
    return Number(convert(record, type) !== undefined);
  });
}

function instances(call: Call): Expr {
  const { context, position, args } = call;
  const type = classOf(call);
  for (const arg of args) check(call, arg, aString);
  return compose(context, listOf(type), position, call.inRecord ? [...args, NOT_YET] : args, (frame) => {
    const value = args.length ? args[0].run(frame) : "";
    const pattern = asString(value);
    if (pattern === undefined) return unfinished(call, [value]);
    const matches = matcher(pattern, call);
    context.loadInstances?.(typeText(type), matches);
    context.spend(8 * context.records.length, position);
    const found = context.records.filter(
      (record) =>
        convert(record, type) instanceof Rec && matches(record.name) && context.defs.get(record.name) === record,
    );
    context.allowElements(found.length, position);
    context.spend(32 * found.length, position);
    return found.sort((a, b) => (a.name < b.name ? -1 : 1));
  });
}

export const REFLECTION: Operators = {
  cast: typed((call) => {
    const [{ run }] = call.args;
    const { inBundle } = call.context;
    return compose(call.context, call.type, call.position, call.args, (frame) => cast(run(frame), call, inBundle));
  }),
  isa: typed(isa),
  exists: typed(exists),
  instances: typed(instances, 0),
  initialized: strict([aResolved], INT, ([value]) => Number(value !== null)),
};
