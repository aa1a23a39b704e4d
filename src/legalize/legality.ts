// What a target declares about itself, which is all that legalization knows of it.

import type { Node } from "../../ir/module.js";
import type { Op } from "../../ir/ops.js";
import type { Type } from "../../ir/types.js";

export interface Legality {
  /** The types that live in one register. docs/legalization.md lists the least that a target must have. */
  readonly registerTypes: readonly Type[];
  /** The integer that holds a pointer. A target has no address space that isn't here. */
  readonly pointerRegisters: ReadonlyMap<number, Type>;
  /**
   * The types at which rules cover each op: its result's, or its operand's for a comparison, a store or a lane's
   * extraction. Loads, stores, AddParts and SubParts may list tuples. Phis are legal at every register type.
   */
  readonly operations: Partial<Record<Op, readonly Type[]>>;
  /** The pairs, from and to, at which rules cover each conversion. */
  readonly conversions: Partial<Record<Op, readonly (readonly [Type, Type])[]>>;
  /** Whether an AtomicRMW or a CmpXchg is one instruction. The others become loops round a CmpXchg. */
  readonly hasAtomic: (node: Node, type: Type, space: number) => boolean;
  /** Whether an atomic access carries its own ordering. If not, it becomes a monotonic one between fences. */
  readonly ordersAtomics: boolean;
  /** Whether casting between this space and the generic one keeps null null with no test. */
  readonly castKeepsNull: (space: number) => boolean;
  /** The most bytes that one plain load or store may reach in a space, if that is less than its types say. */
  readonly widestAccess?: (space: number) => number;
}

/** The same entry for several ops. */
export function each<T>(ops: readonly Op[], value: T): Partial<Record<Op, T>> {
  return Object.fromEntries(ops.map((op) => [op, value]));
}

export function pairs(
  from: readonly Type[],
  to: readonly Type[],
  keep = (_from: Type, _to: Type) => true,
): [Type, Type][] {
  return from.flatMap((a) => to.filter((b) => keep(a, b)).map((b): [Type, Type] => [a, b]));
}
