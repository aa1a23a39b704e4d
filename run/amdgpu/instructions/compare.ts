// Vector comparisons.

import { memoized } from "../../../ir/support/memo.js";
import { type Format, isNegative } from "../../float/formats.js";
import type { Lane, Operation, Type } from "./operation.js";
import { f16, f32, f64, i16, i32, i64, operation, u16, u32, u64 } from "./operation.js";

const TYPES: Readonly<Record<string, Type>> = { i16, u16, i32, u32, i64, u64, f16, f32, f64 };

const [LESS, EQUAL, GREATER, UNORDERED] = [1, 2, 4, 8];
/** A condition's place in this list has a bit for each outcome that satisfies it. */
const CONDITIONS = "F LT EQ LE GT LG GE O U NGE NLG NGT NLE NEQ NLT TRU".split(" ");
const INTEGER_SPELLINGS: Readonly<Record<string, string>> = { NE: "LG", T: "TRU" };

const outcomeOf = (a: number, b: number) => (a < b ? LESS : a > b ? GREATER : a === b ? EQUAL : UNORDERED);

/** From 0: signalling NaN, quiet NaN, then -infinity, normal, denormal and zero, then their positives in reverse. */
function classOf(format: Format, a: number, lane: Lane): number {
  if (Number.isNaN(a)) return lane.signals(0) ? 0 : 1;
  const magnitude = Math.abs(a);
  const rank = magnitude === 0 ? 0 : magnitude < format.minNormal ? 1 : magnitude < Infinity ? 2 : 3;
  return isNegative(a) ? 5 - rank : 6 + rank;
}

const NAME = /^V_CMPX?_([A-Z]+)_([FIU]\d\d)/;

export const comparison = (name: string) => (NAME.test(name) ? comparisonNamed(name) : undefined);

const comparisonNamed = memoized((name: string): Operation => {
  const [, condition, typeName] = NAME.exec(name) ?? [];
  const type = TYPES[typeName.toLowerCase()];
  const { format } = type;
  if (format && condition === "CLASS") {
    const isInClass = (a: number, classes: number, _: number, lane: Lane) => {
      lane.flag = (classes >> classOf(format, a, lane)) & 1;
      return 0;
    };
    return operation(undefined, [type, type === f16 ? u16 : u32], isInClass, { writesMask: true, denormals: "kept" });
  }
  const outcomes = CONDITIONS.indexOf(INTEGER_SPELLINGS[condition] ?? condition);
  const isWide = type === i64 || type === u64;
  const compare = (a: number, b: number, _: number, lane: Lane) => {
    const byHigh = isWide ? outcomeOf(lane.highOf(0), lane.highOf(1)) : EQUAL;
    lane.flag = outcomes & (byHigh === EQUAL ? outcomeOf(a, b) : byHigh) ? 1 : 0;
    return 0;
  };
  return operation(undefined, [type, type], compare, { writesMask: true });
});
