// What the records of patterns/amdgpu/recipes say, as plain data: intrinsics that name their instruction.

import type { IntrinsicRecord } from "./intrinsic-records.js";

export interface Recipe {
  readonly record: IntrinsicRecord;
  readonly manner: string;
  readonly instruction: string;
  /** For each argument, the operand that it gives, and how far a constant is shifted. */
  readonly operands: readonly (readonly [name: string, shift?: number])[];
  /** The name of its result, if that has one. */
  readonly result?: string;
  readonly fixed?: Readonly<Record<string, number>>;
  readonly earlyClobber?: true;
}

/** By the family's name, and then the intrinsic's. Each family is parsed only when asked for. */
export type Recipes = Readonly<Record<string, () => readonly Recipe[]>>;

/** What takes a constant where a family's instruction lacks its operand: a product of doubles has signs, and a source a half. */
export const STAND_INS: Readonly<Record<string, string>> = { blgp: "neg", src0_sel: "op_sel" };
