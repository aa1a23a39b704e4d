// The expressions that have punctuation for a name: bits, list and dag literals, and the suffixes that take them apart.

import type { Context } from "../context.js";
import { asInt, toBits } from "../conversions.js";
import { coerce, compose, type Expr, stuck } from "../expression.js";
import { bitAt } from "../integers.js";
import { LIMITS } from "../limits.js";
import { BIT, bitsOf, DAG, elementOf, fieldTypeOf, INT, isNumeric, listOf, type Type, typeText } from "../types.js";
import {
  type BitDatum,
  Bits,
  Dag,
  type Datum,
  isInt,
  isList,
  isOpen,
  type List,
  Rec,
  showBriefly,
  Unresolved,
} from "../values.js";
import { commonType } from "./call.js";

export function checkWidth(context: Context, width: number, position: number): void {
  if (width > LIMITS.bitsWidth) context.fail(`a bits value has more than ${LIMITS.bitsWidth} bits`, position);
}

/** `parts` are in written order, most significant first. */
export function bitsLiteral(context: Context, parts: readonly Expr[], position: number): Expr {
  const pieces = parts
    .map((part) => coerce(context, part, part.type.kind === "bits" ? part.type : BIT, "an element of { }"))
    .reverse();
  const width = parts.reduce((sum, part) => sum + (part.type.kind === "bits" ? part.type.width : 1), 0);
  checkWidth(context, width, position);
  return compose(context, bitsOf(width), position, pieces, (frame) => {
    context.allocate(width + 8, position);
    const bits: BitDatum[] = [];
    for (const piece of pieces) {
      const value = piece.run(frame);
      if (value instanceof Bits) for (const bit of value.bits) bits.push(bit);
      else bits.push(value as BitDatum);
    }
    return new Bits(bits);
  });
}

export function listLiteral(
  context: Context,
  written: readonly Expr[],
  element: Type | undefined,
  position: number,
): Expr {
  const items = element
    ? written.map((item) => (item.constant === null ? item : coerce(context, item, element, "an element of this list")))
    : written;
  return compose(
    context,
    listOf(element ?? commonType(context, "the elements of this list", items)),
    position,
    items,
    (frame) => {
      context.allowElements(items.length, position);
      const values: Datum[] = new Array(items.length);
      for (let index = 0; index < items.length; index++) values[index] = items[index].run(frame);
      return context.sized(values, position);
    },
  );
}

/** The first of `parts` and of `names` is the operator's. */
export function dagLiteral(
  context: Context,
  parts: readonly Expr[],
  names: readonly (string | undefined)[],
  position: number,
): Expr {
  const argumentNames = names.slice(1);
  return compose(context, DAG, position, parts, (frame) => {
    const operator = parts[0].run(frame);
    const args: Datum[] = new Array(parts.length - 1);
    for (let index = 1; index < parts.length; index++) args[index - 1] = parts[index].run(frame);
    return context.sized(new Dag(operator, names[0], args, argumentNames), position);
  });
}

export function fieldAccess(context: Context, subject: Expr, name: string, position: number): Expr {
  const type = fieldTypeOf(subject.type, name);
  if (!type) {
    const owner =
      subject.constant instanceof Rec
        ? `the record '${subject.constant.name}'`
        : `a value of type ${typeText(subject.type)}`;
    context.fail(`${owner} has no field '${name}'`, position);
  }
  return compose(context, type, position, [subject], (frame) => {
    const record = subject.run(frame);
    const value = record instanceof Rec ? record.get(name) : undefined;
    // A reference to another record's unset field would mean something else in this one.
    if (value !== undefined && !((record as Rec).open && context.isOpen(value, position))) return value;
    context.allocate(50, position);
    const shown = showBriefly(record);
    return stuck(`${shown}.${name}`, [record, value ?? null], `${shown} has no field '${name}'`, position);
  });
}

/** `indices` are least significant first. */
export function bitSelection(context: Context, subject: Expr, indices: readonly number[], position: number): Expr {
  const { type, field } = subject;
  if (!isNumeric(type)) context.fail(`a value of type ${typeText(type)} has no bits to select`, position);
  const width = type.kind === "bits" ? type.width : type === BIT ? 1 : 64;
  const outside = indices.find((index) => index >= width);
  if (outside !== undefined) context.fail(`bit ${outside} is outside a value of type ${typeText(type)}`, position);
  checkWidth(context, indices.length, position);
  return compose(context, bitsOf(indices.length), position, [subject], (frame) => {
    if (field !== undefined && type.kind === "bits") return (frame.record as Rec).referToBits(field, indices, position);
    const value = subject.run(frame);
    context.allocate(indices.length + 8 + (isOpen(value) ? 8 * width : 0), position);
    if (isInt(value)) return new Bits(indices.map((index) => bitAt(value, index)));
    const bits = value instanceof Bits ? value.bits : (toBits(value, width)?.bits ?? []);
    return new Bits(indices.map((index) => (index < bits.length ? bits[index] : 0)));
  });
}

/** Both ends count, and it may run downwards. */
export function inclusiveRange(context: Context, from: number, to: number, position: number): number[] {
  const count = Math.abs(to - from) + 1;
  context.allowElements(count, position);
  const step = from <= to ? 1 : -1;
  const indices: number[] = [];
  for (let index = 0; index < count; index++) indices.push(from + index * step);
  return indices;
}

/** An index, a list of indices, or a range of them. */
export interface SlicePiece {
  readonly from: Expr;
  readonly to?: Expr;
}

/** One piece that is one index, with no comma after it, gives the element and not a list. */
export function slice(
  context: Context,
  subject: Expr,
  pieces: readonly SlicePiece[],
  comma: boolean,
  position: number,
): Expr {
  if (subject.type.kind !== "list")
    context.fail(`a value of type ${typeText(subject.type)} has no elements to select`, position);
  const bounds = pieces.map(({ from, to }) =>
    to
      ? [from, to].map((end) => coerce(context, end, INT, "the end of a range"))
      : [coerce(context, from, from.type.kind === "list" ? listOf(INT) : INT, "an index")],
  );
  const single = !comma && !pieces[0].to && pieces[0].from.type.kind !== "list";
  const unusable = (list: Datum, index: Datum, message: string) => {
    context.allocate(50, position);
    return stuck(`${showBriefly(list)}[${showBriefly(index)}]`, [list, index], message, position);
  };
  const element = (list: List, index: Datum): Datum => {
    if (typeof index === "number" && index >= 0 && index < list.length) return list[index];
    return unusable(list, index, `there is no element ${showBriefly(index)} in a list of ${list.length}`);
  };
  return compose(
    context,
    single ? elementOf(subject.type) : subject.type,
    position,
    [subject, ...bounds.flat()],
    (frame) => {
      const list = subject.run(frame);
      if (!isList(list)) return unusable(list, null, "the list is unset");
      if (single) return element(list, bounds[0][0].run(frame));
      const items: Datum[] = [];
      for (const ends of bounds) {
        const values = ends.map((end) => end.run(frame));
        const [from, to] = values.map(asInt);
        const indices =
          from !== undefined && to !== undefined
            ? inclusiveRange(context, Number(from), Number(to), position)
            : values.flat();
        for (const index of indices as List) {
          const item = element(list, index);
          if (item instanceof Unresolved) return item;
          items.push(item);
        }
        context.allowElements(items.length, position);
      }
      return context.sized(items, position);
    },
  );
}
