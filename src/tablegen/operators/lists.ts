// The operators on lists, and the three that bind variables to a list's elements.

import { asInt } from "../conversions.js";
import { compose, type Expr, evaluate, Frame, type FrameLayout } from "../expression.js";
import { add, type Int } from "../integers.js";
import { LIMITS } from "../limits.js";
import { DAG, elementOf, INT, listOf, type Type, typeText, unify } from "../types.js";
import { Dag, type Datum, isList, type List, sizeOf } from "../values.js";
import { comparable } from "./arithmetic.js";
import {
  aDag,
  aList,
  anInt,
  anything,
  aString,
  type Call,
  check,
  commonType,
  either,
  failAt,
  type Operators,
  strict,
  unfinished,
  VARIADIC,
} from "./call.js";

const firstType = (call: Call) => call.args[0].type;
const sharedType = (call: Call) => commonType(call.context, `the lists of ${call.name}`, call.args);

function concatenate(lists: readonly List[], { context, position }: Call): List {
  context.allowElements(
    lists.reduce((sum, list) => sum + list.length, 0),
    position,
  );
  const all: Datum[] = [];
  for (const list of lists) for (const item of list) all.push(item);
  return context.sized(all, position);
}

function nonEmpty(list: List, call: Call): List {
  return list.length ? list : failAt(call, "the list is empty");
}

const aSequence = either(aString, either(aList, aDag));
const lengthOf = (value: string | List | Dag) => (value instanceof Dag ? value.args : value).length;

function stepsBetween(start: bigint, end: bigint, step: bigint): number {
  return Number((end - start + step - (step > 0 ? 1n : -1n)) / step);
}

function range(start: Int, end: Int, step: Int, call: Call): List {
  if (step === 0) failAt(call, "the step is 0");
  const count = Math.max(
    0,
    start === 0 && step === 1 ? Number(end) : stepsBetween(BigInt(start), BigInt(end), BigInt(step)),
  );
  call.context.allowElements(count, call.position);
  if (typeof start === "bigint" || typeof end === "bigint") call.context.allocate(16 * count, call.position);
  const items: Int[] = [];
  for (let value = start; items.length < count; value = add(value, step)) items.push(value);
  return items;
}

function rangeType(call: Call): Type {
  if (call.args.length > 1) check(call, call.args[0], anInt);
  return listOf(INT);
}

export const LISTS: Operators = {
  listconcat: strict<List[]>([aList, aList], sharedType, concatenate, VARIADIC),
  listsplat: strict(
    [anything, anInt],
    (call) => listOf(firstType(call)),
    ([item, count], call) => {
      if (count < 0) failAt(call, `the count ${count} is negative`);
      call.context.allowElements(Number(count), call.position);
      return call.context.sized(new Array<Datum>(Number(count)).fill(item), call.position);
    },
  ),
  listremove: strict([aList, aList], sharedType, ([items, unwanted], call) => {
    call.context.allowElements(items.length, call.position);
    call.context.spend(4 * (sizeOf(items) + sizeOf(unwanted)), call.position);
    const keys = new Set(unwanted.map(comparable.take));
    keys.delete(undefined);
    return items.filter((item) => !keys.has(comparable.take(item)));
  }),
  listflatten: strict(
    [aList],
    (call) => (elementOf(firstType(call)).kind === "list" ? elementOf(firstType(call)) : firstType(call)),
    ([items], call) => {
      call.context.spend(items.length, call.position);
      if (elementOf(firstType(call)).kind !== "list") return items;
      return items.every(isList) ? concatenate(items, call) : undefined;
    },
  ),
  head: strict(
    [aList],
    (call) => elementOf(firstType(call)),
    ([items], call) => nonEmpty(items, call)[0],
  ),
  tail: strict([aList], firstType, ([items], call) => {
    call.context.allowElements(items.length, call.position);
    return nonEmpty(items, call).slice(1);
  }),
  size: strict([aSequence], INT, ([value]) => lengthOf(value)),
  empty: strict([aSequence], INT, ([value]) => Number(lengthOf(value) === 0)),
  range: strict(
    [either(anInt, aList), anInt, anInt],
    rangeType,
    ([first, end, step = 1], call) => {
      if (isList(first)) return range(0, first.length, 1, call);
      return end === undefined ? range(0, first, 1, call) : range(first, end, step, call);
    },
    { least: 1 },
  ),
};

/** The type of the variable that runs over a sequence. */
export function itemType(call: Call, sequence: Expr): Type {
  check(call, sequence, call.name === "!foreach" ? either(aList, aDag) : aList);
  return sequence.type === DAG ? DAG : elementOf(sequence.type);
}

/** Evaluates the body for one item. Nothing keeps the frame past that, so one frame serves every item. */
function binder(call: Call, layout: FrameLayout, body: Expr, outer: Frame): (item: Datum, sofar?: Datum) => Datum {
  const frame = new Frame(layout, outer, outer.record);
  return (item, sofar) => {
    frame.slots[0] = item;
    if (sofar !== undefined) frame.slots[1] = sofar;
    call.context.spend(2, call.position);
    return evaluate(call.context, body, frame);
  };
}

export function foreach(call: Call, layout: FrameLayout): Expr {
  const { context, position } = call;
  const [sequence, body] = call.args;
  const mapDag = (dag: Dag, map: (item: Datum) => Datum): Dag => {
    context.enter(3, position);
    const operator = map(dag.operator);
    const args = dag.args.map((arg) => (arg instanceof Dag ? mapDag(arg, map) : map(arg)));
    context.leave(3);
    return context.sized(new Dag(operator, dag.name, args, dag.names), position);
  };
  const run = (frame: Frame) => {
    const value = sequence.run(frame);
    const map = binder(call, layout, body, frame);
    if (value instanceof Dag) return mapDag(value, map);
    if (!isList(value)) return unfinished(call, [value]);
    context.allowElements(value.length, position);
    const results: Datum[] = [];
    let size = 0;
    // Stopping early keeps the check below from walking a huge list.
    for (let index = 0; index < value.length && size <= LIMITS.size; index++) {
      results.push(map(value[index]));
      size += sizeOf(results[index]);
    }
    return context.sized(results, position);
  };
  return compose(context, sequence.type === DAG ? DAG : listOf(body.type), position, call.args, run, layout);
}

export function filter(call: Call, layout: FrameLayout): Expr {
  const [list, body] = call.args;
  check(call, body, anInt);
  const run = (frame: Frame) => {
    const items = list.run(frame);
    if (!isList(items)) return unfinished(call, [items]);
    const test = binder(call, layout, body, frame);
    const kept: Datum[] = [];
    for (const item of items) {
      const verdict = test(item);
      const holds = asInt(verdict);
      if (holds === undefined) return unfinished(call, [items, verdict]);
      if (holds) kept.push(item);
    }
    call.context.allowElements(kept.length, call.position);
    return kept;
  };
  return compose(call.context, list.type, call.position, call.args, run, layout);
}

export function foldl(call: Call, layout: FrameLayout): Expr {
  const [start, list, body] = call.args;
  const type =
    unify(body.type, start.type) ??
    failAt(call, `it starts with ${typeText(start.type)}, but each step gives ${typeText(body.type)}`);
  const run = (frame: Frame) => {
    let sofar = start.run(frame);
    const items = list.run(frame);
    if (!isList(items)) return unfinished(call, [sofar, items]);
    const step = binder(call, layout, body, frame);
    for (const item of items) sofar = step(item, sofar);
    return sofar;
  };
  return compose(call.context, type, call.position, call.args, run, layout);
}
