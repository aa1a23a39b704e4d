// What the meanings of operations take and give.

import type { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import type { Term } from "../logic/term.js";
import type { Terms } from "../logic/terms.js";

/** A scalar, or one lane or field of a larger value. */
export interface Lane {
  readonly bits: Term;
  readonly poison: Term;
  /** Where it is a NaN, any other would do; and likewise for the sign of a zero. */
  readonly anyNaN?: Term;
  readonly anyZero?: Term;
}

/** One operation on one lane. */
export interface Site {
  readonly t: Terms;
  readonly op: Op;
  readonly imm: number;
  readonly flags: number;
  /** Its first operand's type, and its result's. */
  readonly from: Type;
  readonly to: Type;
  /** Of its result. */
  readonly width: number;
  flushes(type: Type): boolean;
  /** Says that the result is poison where this holds. */
  poisonIf(truth: Term): void;
  /** The same, if it has the flag and the flag's promise is not kept. */
  promises(flag: number, isKept: () => Term): void;
  /** Bits that may be anything, for the place from bit `low` on. */
  choice(width: number, low?: number): Term;
}

export type LaneOp = (site: Site, a: Term, b: Term, c: Term) => Term;
export type LaneOps = Partial<Record<Op, LaneOp>>;
