// A formula over bit vectors. A truth is one bit.

import type { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";

/** By SMT-LIB's names. */
export type Binary = `bv${"and" | "or" | "xor" | "add" | "sub" | "mul" | "udiv" | "urem" | "shl" | "lshr" | "ashr"}`;
export type Comparison = "=" | "bvult" | "bvslt";

/** IEEE's operation on the bits of floats, with one NaN. A rough one has a last operand, which picks its rounding. */
export interface FloatOperation {
  readonly op: Op;
  readonly from: Type;
  readonly to: Type;
  readonly isRough?: boolean;
}

export type Shape =
  | { readonly kind: "constant"; readonly value: bigint }
  /** `type` guides the values that it is tested with. */
  | { readonly kind: "variable"; readonly name: string; readonly type?: Type }
  | { readonly kind: Binary | Comparison | "ite" | "concat" | "sign_extend" }
  | { readonly kind: "extract"; readonly low: number }
  | ({ readonly kind: "float" } & FloatOperation)
  /** A function of which nothing is known. */
  | { readonly kind: "apply"; readonly name: string };

export type Term = Shape & { readonly id: number; readonly width: number; readonly args: readonly Term[] };
