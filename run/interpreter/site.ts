// What the meaning of an op on one lane may depend on.

import type { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";
import type { DenormalMode } from "../../ir/edit/denormals.js";

export type LaneOp = (a: bigint, b: bigint, c: bigint) => bigint;

export interface Site {
  /** The width of a lane of the first operand, and of the result. */
  readonly from: number;
  readonly to: number;
  /** The types of those lanes. */
  readonly fromType: Type;
  readonly toType: Type;
  readonly imm: number;
  /** The promises to check. Breaking one is reported and changes no result, so they are 0 if nobody listens. */
  readonly flags: number;
  /** By the float's type, and asked as the op runs. Without it, denormals are kept. */
  readonly denormals: ((type: Type) => DenormalMode) | undefined;
  /** Reports poison, and gives a value for it. */
  poison(cause: string): bigint;
}

export type LaneOps = Partial<Record<Op, (site: Site) => LaneOp>>;
