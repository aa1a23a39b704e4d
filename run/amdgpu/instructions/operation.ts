// What a vector operation computes in one lane, apart from where its sources come from and its result goes.

import type { Family } from "../../../targets/amdgpu/isa/table.js";
import type { Source } from "../../cpu/generate.js";
import { F16, F32, F64, type Format, type Rounding } from "../../float/formats.js";

export interface Type {
  readonly bits: number;
  readonly signed: boolean;
  readonly format?: Format;
}

const type = (bits: number, signed: boolean, format?: Format): Type => ({ bits, signed, format });
export const [i16, u16] = [type(16, true), type(16, false)];
export const [i32, u32] = [type(32, true), type(32, false)];
export const [i64, u64] = [type(64, true), type(64, false)];
export const [f16, f32, f64] = [type(16, true, F16), type(32, true, F32), type(64, true, F64)];

export interface Lane {
  readonly index: number;
  /** The lane's bit of the mask that is read, which an operation replaces with its bit of the mask that is written. */
  flag: number;
  /** The high word of a 64-bit integer result, exact and with its sign. */
  high: number;
  /** That of a source. */
  highOf(source: number): number;
  readonly rounding: Rounding;
  readonly family: Family;
  /** Whether a source is a signalling NaN. */
  signals(source: number): boolean;
  /** In IEEE mode, min and max pass a signalling NaN on. */
  readonly ieee: boolean;
}

export interface Traits {
  readonly readsMask?: boolean;
  readonly writesMask?: boolean;
  /** `clamp` limits both floats that it packs into a word. */
  readonly clampsSources?: boolean;
  /** Whatever the mode says. */
  readonly denormals?: "flushed" | "kept" | "as min and max";
  /** The same when rounding to nearest, as an expression of `x`, `y` and `z`, which is faster. */
  readonly nearest?: () => Source;
}

export type Compute = (a: number, b: number, c: number, lane: Lane) => number;

/**
 * A float result is rounded to its type afterwards. An integer result is exact where `clamp` may saturate it, and is cut
 * to its width otherwise. A comparison has no result. A 64-bit integer's value here is its low word, unsigned.
 */
export interface Operation extends Traits {
  readonly result?: Type;
  readonly sources: readonly Type[];
  readonly compute: Compute;
}

export type Operations = Readonly<Record<string, Operation>>;

export function operation(
  result: Type | undefined,
  sources: readonly Type[],
  compute: Compute,
  traits: Traits = {},
): Operation {
  return { result, sources, compute, ...traits };
}

/** With `count` sources of the result's type. */
export function uniform(type: Type, count: number, compute: Compute, traits?: Traits): Operation {
  return operation(type, new Array<Type>(count).fill(type), compute, traits);
}

/** Operations named V_<key>_<suffix>. */
export function suffixed(suffix: string, operations: Operations): Operations {
  return Object.fromEntries(Object.entries(operations).map(([stem, each]) => [`V_${stem}_${suffix}`, each]));
}
