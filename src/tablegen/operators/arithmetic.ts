// The operators on integers, the comparisons, and the two that choose. Those that choose evaluate only what they need.

import { asInt } from "../conversions.js";
import { compose, type Expr } from "../expression.js";
import * as integers from "../integers.js";
import { BIT, INT, isNumeric, type Type, typeText } from "../types.js";
import { type Datum, isInt, Rec } from "../values.js";
import {
  anInt,
  aString,
  type Call,
  check,
  commonType,
  either,
  failAt,
  type Operand,
  type Operator,
  type Operators,
  strict,
  unfinished,
} from "./call.js";

type Int = integers.Int;
const INT64_MIN = -(2n ** 63n);
/** An operation on BigInts costs about this many steps. */
const WIDE_STEPS = 16;

/** `absorbing` is a result that no further operand can change. */
function chain(
  combine: (a: Int, b: Int, call: Call) => Int,
  most = Number.POSITIVE_INFINITY,
  absorbing?: Int,
): Operator {
  const build = (call: Call) => {
    const { args } = call;
    for (const arg of args) check(call, arg, anInt);
    return compose(call.context, INT, call.position, args, (frame) => {
      let sofar = args[0].run(frame);
      for (let index = 1; index < args.length; index++) {
        const a = asInt(sofar);
        if (a !== undefined && a === absorbing) return a;
        const next = args[index].run(frame);
        const b = asInt(next);
        sofar = a === undefined || b === undefined ? unfinished(call, [sofar, next]) : combine(a, b, call);
        if (!isSmall(a) || !isSmall(b) || !isSmall(sofar)) call.context.spend(WIDE_STEPS, call.position);
      }
      return sofar;
    });
  };
  return { least: 2, most, build };
}

function isSmall(value: Datum | undefined): boolean {
  return typeof value === "number" && (value | 0) === value;
}

function shift(move: (value: Int, count: Int) => Int): Operator {
  return chain((a, b, call) => (b < 0 || b > 63 ? failAt(call, `the count ${b} is outside 0...63`) : move(a, b)), 2);
}

function divide(a: Int, b: Int, call: Call): Int {
  if (b === 0) failAt(call, "division by zero");
  if (a === INT64_MIN && b === -1) failAt(call, `${a} divided by -1 does not fit 64 bits`);
  return integers.divide(a, b);
}

const aRecord: Operand<Rec> = {
  wanted: "a record",
  accepts: (type) => type.kind === "record",
  take: (value) => (value instanceof Rec ? value : undefined),
};
const ordered = either(anInt, aString);
export const comparable = either(ordered, aRecord);

function comparison<T extends Datum>(operand: Operand<T>, holds: (a: T | number, b: T | number) => boolean): Operator {
  const family = (value: T) => (isInt(value) ? "int" : typeof value);
  const build = (call: Call) => {
    const [left, right] = call.args;
    check(call, left, operand);
    check(call, right, operand);
    return compose(call.context, comparisonType(call), call.position, call.args, (frame) => {
      const first = left.run(frame);
      const second = right.run(frame);
      if (typeof first === "number" && typeof second === "number") return holds(first, second) ? 1 : 0;
      const a = operand.take(first);
      const b = operand.take(second);
      if (a === undefined || b === undefined || family(a) !== family(b)) return unfinished(call, [first, second]);
      if (typeof a === "string") call.context.spend(a.length >> 3, call.position);
      return holds(a, b) ? 1 : 0;
    });
  };
  return { least: 2, most: 2, build };
}

function comparisonType(call: Call): Type {
  const [a, b] = call.args.map((arg) => arg.type);
  if (a.kind === b.kind || a.kind === "any" || b.kind === "any" || (isNumeric(a) && isNumeric(b))) return BIT;
  return failAt(call, `cannot compare ${typeText(a)} with ${typeText(b)}`);
}

/** Takes the value of the first test that holds. */
function choice(call: Call, tests: readonly Expr[], values: readonly Expr[]): Expr {
  for (const test of tests) check(call, test, anInt);
  const type = commonType(call.context, `the results of ${call.name}`, values);
  const decided = tests[0].constant === undefined ? undefined : asInt(tests[0].constant);
  if (decided !== undefined && values.length > tests.length) {
    const chosen = values[decided ? 0 : 1];
    if (chosen.type.kind !== "any") return chosen;
  }
  return compose(call.context, type, call.position, call.args, (frame) => {
    for (let index = 0; index < tests.length; index++) {
      const value = tests[index].run(frame);
      const holds = asInt(value);
      if (holds === undefined) return unfinished(call, [value]);
      if (holds) return values[index].run(frame);
    }
    return values.length > tests.length ? values[tests.length].run(frame) : failAt(call, "no condition is true");
  });
}

export const ARITHMETIC: Operators = {
  add: chain(integers.add),
  mul: chain(integers.multiply),
  and: chain(integers.and, undefined, 0),
  or: chain(integers.or, undefined, -1),
  xor: chain(integers.xor),
  sub: chain(integers.subtract, 2),
  div: chain(divide, 2),
  shl: shift(integers.shiftLeft),
  sra: shift(integers.shiftRightSigned),
  srl: shift(integers.shiftRightUnsigned),
  not: strict([anInt], INT, ([a]) => Number(a === 0)),
  logtwo: strict([anInt], INT, ([a], call) =>
    a > 0 ? a.toString(2).length - 1 : failAt(call, `${a} has no logarithm`),
  ),
  eq: comparison(comparable, (a, b) => a === b),
  ne: comparison(comparable, (a, b) => a !== b),
  lt: comparison(ordered, (a, b) => a < b),
  le: comparison(ordered, (a, b) => a <= b),
  gt: comparison(ordered, (a, b) => a > b),
  ge: comparison(ordered, (a, b) => a >= b),
  if: { least: 3, most: 3, build: (call) => choice(call, call.args.slice(0, 1), call.args.slice(1)) },
  cond: {
    least: 2,
    most: Number.POSITIVE_INFINITY,
    build: (call) =>
      choice(
        call,
        call.args.filter((_, index) => index % 2 === 0),
        call.args.filter((_, index) => index % 2 === 1),
      ),
  },
};
