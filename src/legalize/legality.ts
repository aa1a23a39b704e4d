// All that legalization knows of a target: the little that it declares, and what its rules cover.

import type { Node } from "../../ir/core/module.js";
import type { Op } from "../../ir/core/ops.js";
import type { Type } from "../../ir/core/types.js";

export interface Claim {
  readonly op: Op;
  /** Its result's, or its operand's for a comparison, a store or a lane's extraction. Accesses and carry chains may have tuples. */
  readonly type: Type;
  /** What a conversion takes. */
  readonly from?: Type;
}

export interface Machine {
  /** The types that live in one register. docs/legalization.md lists the least that a target must have. */
  readonly registerTypes: readonly Type[];
  /** The integer that holds a pointer. A target has no address space that isn't here. */
  readonly pointerRegisters: ReadonlyMap<number, Type>;
  /** Whether an atomic may be one instruction, where a rule has one. Without it, any may. */
  readonly allowsAtomic?: (node: Node, type: Type, space: number) => boolean;
  /** Whether an atomic access carries its own ordering. If not, it becomes a monotonic one between fences. */
  readonly ordersAtomics: boolean;
  /** Whether casting between this space and the generic one keeps null null with no test. */
  readonly castKeepsNull: (space: number) => boolean;
  /** Whether a plain load or store in a space, of up to so many bytes, may have any alignment. */
  readonly anyAlignment?: (space: number, bytes: number) => boolean;
  /** The most bytes that one plain load or store may reach in a space, if that is less than its types say. */
  readonly widestAccess?: (space: number) => number;
  /** All address spaces are one memory, so a cast between them is nothing. */
  readonly hasOneMemory?: boolean;
  readonly library?: Library;
}

/** The functions that stand in for operations which no rule covers. */
export interface Library {
  has(claim: Claim): boolean;
  /** Whether it computes with a float. No register need hold that one: it is carried as its bits. */
  computes(float: Type): boolean;
}

export interface Legality extends Machine {
  /** Phis are legal at every register type. */
  covers(claim: Claim): boolean;
  /** Whether an AtomicRMW or a CmpXchg is one instruction. The others become loops round a CmpXchg. */
  hasAtomic(node: Node, type: Type, space: number): boolean;
}
