// The allocator's index of a function: steps that read and write values, each one unit wide. A wide register is a run of
// values, so its parts live, die and spill apart, and copying, building or splitting it only gives values new names.
// Values that an instruction reads side by side form a tuple. None is in two tuples: the second gets a copy.

import { EMPTY } from "../../ir/support/lists.js";
import type { Operand } from "../machine/operand.js";
import type { Shape } from "./bank.js";

export const NONE = -1;

export interface Tuple extends Shape {
  readonly values: readonly number[];
}

/** One unit of a constant, or of a register that is not this bank's to place. Undefined if anything will do. */
export type Foreign = { readonly operand: Operand; readonly offset: number; readonly isWhole: boolean } | undefined;

export interface Edge {
  /** Dense, so that what is known of edges can be arrays. */
  readonly id: number;
  readonly from: number;
  readonly to: number;
  /** Parallel to the phis of `to`. */
  readonly args: readonly number[];
}

export class Section {
  /** Its steps. The first has no instruction, and stands for the phis. */
  start = 0;
  exits = 0;
  end = 0;
  /** How many bystanders come before its exits. */
  bystanders = 0;
  phis: number[] = EMPTY;
  /** Parallel to the block's predecessors. */
  incoming: Edge[] = EMPTY;
  outgoing: Edge[] = EMPTY;
}

export enum StepKind {
  Plain,
  /** It has as many inputs as results, and moves them all at once. */
  Copy,
  /** Its results may share no unit with its inputs. */
  EarlyClobber,
  /** Each reference has its unit in `pins`, and need be in no tuple. A call is the same, and changes other units too. */
  Pinned,
  Call,
}

/** The typed arrays are longer than their counts. */
export interface References {
  /** By block. */
  readonly sections: readonly Section[];
  readonly edgeCount: number;
  readonly stepCount: number;
  readonly referenceCount: number;
  readonly valueCount: number;
  /** By step: its instruction, or NONE for a copy that the allocator needs, and its StepKind. */
  readonly instructions: Int32Array;
  readonly kinds: Int32Array;
  /** The instructions that name nothing of this bank's are no steps. By step, how many of them come before it. */
  readonly bystanders: Int32Array;
  readonly bystandersAt: Int32Array;
  /** A step's references are its inputs, then its results, up to the next step's inputs. */
  readonly inputsAt: Int32Array;
  readonly resultsAt: Int32Array;
  /** By reference. What a copy or a phi takes from `foreign` is the complement of its index there. */
  readonly values: Int32Array;
  /** By reference: what `operandOf`, `classOf` and `widthOf` read. */
  readonly details: Int32Array;
  /** From a result's first reference to that of the input whose place it must take. */
  readonly ties: ReadonlyMap<number, number>;
  readonly pins: ReadonlyMap<number, number>;
  /** The steps that are calls, in order. */
  readonly calls: readonly number[];
  readonly foreign: readonly Foreign[];
  /** The values that are only copies of constants, each with its source. They are made again rather than stored. */
  readonly constants: ReadonlyMap<number, number>;
  /** By value. */
  readonly tupleOf: readonly (Tuple | undefined)[];
  readonly indexInTuple: Int32Array;
  readonly inputs: readonly { readonly value: number; readonly place: number }[];
}

/** The detail of a reference that is not its operand's first, whose width is 0. */
export const CONTINUED = 0;

export const detailOf = (operand: number, registerClass: number, width: number): number =>
  (operand << 17) | (registerClass << 6) | width;
/** A result's detail has it if `ties` has that reference. */
export const TIED = 1 << 16;
export const operandOf = (detail: number): number => detail >>> 17;
export const classOf = (detail: number): number => (detail >> 6) & 1023;
export const widthOf = (detail: number): number => detail & 63;
