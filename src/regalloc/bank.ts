// All that the register allocator knows of a machine.

import type { Instr } from "../machine/operand.js";

export interface Shape {
  /** How many neighbouring units a register takes. */
  readonly width: number;
  /** Its first unit is a multiple of this. */
  readonly alignment: number;
}

/** For how many steps a slow result is taken to be on its way. */
export const SLOW_STEPS = 64;

/** A file of like registers, here called units. A machine with several allocates one after another. */
export interface Bank {
  /** The units are numbered from 0 to one less than this. */
  readonly size: number;
  /** The units that are never handed out. */
  readonly reserved?: readonly number[];
  /** By unit: 1 if it outlives a call. Without it, none does. */
  readonly preserved?: Uint8Array;
  /** By register class; undefined for the classes of other banks. */
  readonly shapes: readonly (Shape | undefined)[];
  /** The class of one unit. */
  readonly unitClass: number;
  /** Using few units is worth a few copies, as where threads share the file. */
  readonly frugal?: boolean;
  /** Units are then paid for so many at a time. */
  readonly granule?: number;
  /** Up to so many cost no thread its place, so in a loop one more is better than a copy. */
  readonly ample?: number;
  /** An edge's copies may go before a branch that reads other units. */
  readonly hoistsCopies?: boolean;
  /** A value that outlives a call on any path starts in a preserved unit. That saves copies, and may take more units. */
  readonly sheltersEarly?: boolean;
  /** No two values share a slot, as a call that returns twice needs. */
  readonly keepsSlots?: boolean;
  /** One access can spill neighbouring units, so a tuple's slots should be neighbours too. */
  readonly spillsRuns?: boolean;
  /** Its results take long to come, so that to copy one before its first use would be to wait for it. */
  readonly isSlow?: (instr: Instr) => boolean;
  /** Where a reload is slow, how many of the next ones to start with it. */
  readonly reloadsAhead?: number;
}

export interface Allocation {
  /** One more than the highest unit that was handed out. */
  readonly units: number;
  /** How many spill slots it needs, each the size of a unit. */
  readonly slots: number;
}
