// Expressions, compiled to closures, and the frames that hold their variables.
// An expression that depends on nothing is evaluated once, as it is parsed. A variable is evaluated on its first use.

import type { Context } from "./context.js";
import { convert } from "./conversions.js";
import { LIMITS } from "./limits.js";
import { ANY, bitsOf, INT, isConvertible, isNumeric, listDepth, type Type, typeText } from "./types.js";
import {
  Bits,
  type Datum,
  isInt,
  isList,
  isOpen,
  Rec,
  showBriefly,
  sizeOf,
  Unresolved,
  unresolvedParts,
} from "./values.js";

/** What the frames of one class, multiclass, loop or operator have in common. */
export interface FrameLayout {
  /** How many layouts enclose it. */
  readonly level: number;
  slotCount: number;
}

/** By slot; a gap takes the default. */
export type Arguments = readonly (Expr | undefined)[];

export const NO_ARGUMENTS: Arguments = [];

export class Frame {
  readonly slots: (Datum | undefined)[];
  /** Where the arguments were written. */
  caller: Frame = this;

  constructor(
    readonly layout: FrameLayout,
    readonly outer: Frame | undefined,
    readonly record: Rec | undefined,
    readonly args: Arguments = NO_ARGUMENTS,
  ) {
    this.slots = new Array(layout.slotCount);
  }
}

export const TOP_FRAME = new Frame({ level: -1, slotCount: 0 }, undefined, undefined);

/** The `needs` of an expression that depends on nothing, and of one that depends on a record or on the moment. */
export const NOTHING = 1 << 20;
const LATE = -1;

export class Expr {
  /** The level of the outermost frame that it reads. */
  needs = NOTHING;
  /** Its count of nodes and its height, by which `evaluate` charges for it all at once. */
  size = 1;
  height = 1;
  usesMulticlassName = false;
  constant: Datum | undefined = undefined;
  /** The field of the record itself that it is, if it is nothing else. */
  field: string | undefined = undefined;

  constructor(
    readonly type: Type,
    readonly position: number,
    readonly run: (frame: Frame) => Datum,
  ) {}
}

export function constant(value: Datum, type: Type, position: number): Expr {
  const expr = new Expr(type, position, () => value);
  expr.constant = value;
  return expr;
}

export function late(type: Type, position: number, run: (frame: Frame) => Datum): Expr {
  const expr = new Expr(type, position, run);
  expr.needs = LATE;
  return expr;
}

/** An expression over operands, or its value if that is known already. `binds` is the frame that it makes for them. */
export function compose(
  context: Context,
  type: Type,
  position: number,
  operands: readonly Expr[],
  run: (frame: Frame) => Datum,
  binds?: FrameLayout,
): Expr {
  const expr = new Expr(type, position, run);
  for (const operand of operands) {
    if (operand.needs < expr.needs) expr.needs = operand.needs;
    if (operand.height >= expr.height) expr.height = operand.height + 1;
    expr.size += operand.size;
    expr.usesMulticlassName ||= operand.usesMulticlassName;
  }
  if (type.kind === "list" && listDepth(type) > LIMITS.nesting) {
    context.fail(`a list is nested more than ${LIMITS.nesting} deep`, position);
  }
  if (binds && expr.needs >= binds.level) expr.needs = NOTHING;
  if (expr.needs !== NOTHING) return expr;
  const value = evaluate(context, expr, TOP_FRAME);
  if (!isOpen(value)) return constant(value, narrowed(value, type), position);
  // A record that it names may exist by the time that it is used.
  expr.needs = LATE;
  return expr;
}

/** An operand that keeps `compose` from evaluating early. */
export const NOT_YET = late(ANY, 0, () => null);

function narrowed(value: Datum, type: Type): Type {
  if (value instanceof Rec) return value.shape.type;
  if (value instanceof Bits) return bitsOf(value.bits.length);
  return isInt(value) && (type.kind !== "bit" || (value !== 0 && value !== 1)) ? INT : type;
}

/** Runs an expression from outside any other, within the limits. */
export function evaluate(context: Context, expr: Expr, frame: Frame): Datum {
  if (expr.constant !== undefined) return expr.constant;
  const units = expr.height + 2;
  context.enter(units, expr.position);
  context.spend(expr.size, expr.position);
  const value = expr.run(frame);
  context.leave(units);
  return value;
}

/** The value of a slot: the frame's argument for it, or else `definition`. */
export function variable(
  context: Context,
  type: Type,
  position: number,
  layout: FrameLayout,
  slot: number,
  definition?: Expr,
): Expr {
  const expr = new Expr(type, position, (inner) => {
    let frame = inner;
    while (frame.layout !== layout) frame = frame.outer as Frame;
    const known = frame.slots[slot];
    if (known !== undefined) return known;
    const given = slot < frame.args.length ? frame.args[slot] : undefined;
    const value = given ? evaluate(context, given, frame.caller) : evaluate(context, definition as Expr, frame);
    // Outside a record, what is unresolved now may name a record that a later statement makes.
    if (frame.record || !context.isOpen(value, position)) frame.slots[slot] = value;
    return value;
  });
  expr.needs = layout.level;
  expr.usesMulticlassName = definition?.usesMulticlassName ?? false;
  return expr;
}

/** Checks that `expr` can be given to `target`, which has that type, and converts it. */
export function coerce(context: Context, expr: Expr, type: Type, target: string, position = expr.position): Expr {
  const misfit = (what: string) => `${target} has type ${typeText(type)}, and cannot take ${what}`;
  if (expr.constant !== undefined) {
    const value = convertWithinLimits(context, expr.constant, type, position);
    if (value === undefined)
      context.fail(misfit(`${showBriefly(expr.constant)} of type ${typeText(expr.type)}`), position);
    return value === expr.constant && expr.position === position ? expr : constant(value, type, position);
  }
  if (!isConvertible(expr.type, type)) context.fail(misfit(`a value of type ${typeText(expr.type)}`), position);
  if (!holdsNumbers(type)) return expr;
  const { run } = expr;
  const ofInts = type.kind === "list" && type.element === INT;
  return compose(context, type, position, [expr], (frame) => {
    const value = run(frame);
    if (typeof value === "number" && type === INT) return value;
    if (ofInts && isList(value) && value.every(isInt)) {
      context.spend(value.length, position);
      return value;
    }
    const converted = convertWithinLimits(context, value, type, position);
    if (converted !== undefined) return converted;
    const text = `!cast<${typeText(type)}>(${showBriefly(value)})`;
    return convert(stuck(text, [value], misfit(showBriefly(value)), position), type) as Datum;
  });
}

/** Only these have several forms at run time; the static check is enough for the rest. */
function holdsNumbers(type: Type): boolean {
  return type.kind === "list" ? holdsNumbers(type.element) : isNumeric(type);
}

export function convertWithinLimits(context: Context, value: Datum, type: Type, position: number): Datum | undefined {
  if (isList(value)) {
    let leaf = type;
    while (leaf.kind === "list") leaf = leaf.element;
    const size = sizeOf(value);
    if (leaf.kind === "bits") context.allocate(size * (leaf.width + 8), position);
    else if (isNumeric(leaf)) context.allocate(size, position);
    else context.spend(size, position);
  } else if (type.kind === "bits" && type.width > 1 && !(value instanceof Bits)) {
    context.allocate(value instanceof Unresolved ? type.width * 8 : type.width, position);
  } else if (value instanceof Bits && type.kind === "int") context.spend(value.bits.length, position);
  return convert(value, type);
}

/** The result of an operation that cannot go on. An operand that is itself unresolved is the better explanation. */
export function stuck(text: string, operands: readonly Datum[], message: string, position: number): Unresolved {
  const [first] = unresolvedParts(operands);
  return new Unresolved(text, first?.cause ?? { message, position });
}

/** For a value that must be known now, such as a name or a condition. */
export function demand<T>(
  context: Context,
  expr: Expr,
  frame: Frame,
  take: (value: Datum) => T | undefined,
  requirement: string,
): T {
  const value = evaluate(context, expr, frame);
  const taken = take(value);
  if (taken !== undefined) return taken;
  const [first] = unresolvedParts(value);
  if (first) context.fail(first.cause.message, first.cause.position);
  return context.fail(`${requirement}, not ${showBriefly(value)}`, expr.position);
}
