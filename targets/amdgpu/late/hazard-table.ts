// The pairs of instructions that the hardware does not keep apart by itself, and what parts them.

import { packCounts } from "../isa/counters.js";
import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { newStep, Role, type Step, Trait } from "./steps.js";

/** The columns of `gaps`. */
export const HAZARD_FAMILIES = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100"];

/** An instruction with any of these traits, which touches a register in any of these roles. */
export type Party = readonly [traits: number, roles: number];

export interface Hazard {
  readonly first: Party;
  /** It touches the same register. */
  readonly second: Party;
  /** By family, how many instructions must lie between them; 0 where there is no hazard. */
  readonly gaps: readonly number[];
  /** The traits of those that count. By default all do, and `s_nop N` counts N + 1: these are wait states. */
  readonly counts?: number;
  /** Another gap that does as well. */
  readonly or?: { readonly gap: number; readonly counts: number };
  /** One instruction with any of these traits ends it. */
  readonly endedBy?: number;
  /** What goes before the second, if not an s_nop. */
  readonly remedy?: (isa: Isa, second: Instruction) => Step;
}

export const ANYTHING = -1;

const MEMORY = Trait.Vmem | Trait.Flat;
const LANE_ACCESS = Trait.LaneRead | Trait.LaneWrite;
const VALU_WRITES_SGPR: Party = [Trait.Valu, Role.ScalarWrite];
const WRITES_M0: Party = [Trait.WritesM0, Role.ScalarWrite];
const TRANSCENDENTAL: Party = [Trait.Transcendental, Role.VectorWrite];

const states = (first: Party, second: Party, gaps: readonly number[]): Hazard => ({ first, second, gaps });

/** EXEC, VCC and M0 count as SGPRs. Remedies go in in this order, so one that reads a register follows that register's. */
export const HAZARDS: readonly Hazard[] = [
  states(VALU_WRITES_SGPR, [MEMORY, Role.ScalarRead | Role.Exec], [5, 5, 5, 5, 0, 0]),
  states(VALU_WRITES_SGPR, [LANE_ACCESS, Role.LaneIndex], [4, 4, 4, 4, 0, 0]),
  states(VALU_WRITES_SGPR, [LANE_ACCESS, Role.Exec], [0, 0, 0, 4, 0, 0]),
  states(VALU_WRITES_SGPR, [Trait.Rescaling, Role.Implied], [4, 4, 4, 4, 0, 0]),
  states(VALU_WRITES_SGPR, [Trait.Dpp, Role.Exec], [5, 5, 5, 5, 0, 0]),
  states(VALU_WRITES_SGPR, [Trait.Valu, Role.ScalarRead | Role.Implied], [0, 0, 0, 2, 0, 0]),
  states([ANYTHING, Role.VectorWrite], [Trait.Dpp, Role.VectorRead], [2, 2, 2, 2, 0, 0]),
  states([Trait.Valu, Role.VectorWrite], [Trait.LaneRead, Role.VectorRead], [0, 0, 0, 1, 0, 0]),
  states([Trait.Stores, Role.WideData], [Trait.Valu, Role.VectorWrite], [1, 1, 1, 2, 0, 0]),
  states([Trait.Salu, Role.HardwareWrite], [Trait.Salu, Role.HardwareRead | Role.HardwareWrite], [2, 2, 2, 2, 0, 0]),
  states(WRITES_M0, [Trait.Indexed, Role.Implied], [0, 1, 1, 1, 0, 0]),
  states(WRITES_M0, [Trait.Message, Role.Implied], [1, 1, 1, 1, 0, 0]),
  states(TRANSCENDENTAL, [Trait.Ordinary, Role.VectorRead], [0, 0, 0, 1, 0, 0]),
  states([Trait.WritesPart, Role.VectorWrite], [Trait.Valu, Role.VectorRead | Role.VectorWrite], [0, 0, 0, 1, 0, 0]),
  {
    first: TRANSCENDENTAL,
    second: [Trait.Valu, Role.VectorRead],
    gaps: [0, 0, 0, 0, 0, 6],
    counts: Trait.Valu,
    or: { gap: 2, counts: Trait.Transcendental },
    endedBy: MEMORY | Trait.Lds | Trait.DrainsValu,
    remedy: (isa) => newStep(isa, "S_WAITCNT_DEPCTR", { simm16: packCounts(isa, "depctr", { depctr_va_vdst: 0 }) }),
  },
  {
    first: VALU_WRITES_SGPR,
    second: [Trait.LanePermutation, Role.Exec],
    gaps: [0, 0, 0, 0, 0, 1],
    counts: Trait.Working,
    remedy: (isa, { operands: { src0 } }) => newStep(isa, "V_MOV_B32_e32", { vdst: src0, src0 }),
  },
  // The flag that such a branch tests follows only whole writes, however long ago the half was written.
  {
    first: [Trait.WritesHalfOfVcc, Role.ScalarWrite],
    second: [Trait.BranchesOnVcc, Role.Implied],
    gaps: [1, 1, 1, 1, 0, 0],
    counts: 0,
    endedBy: Trait.WritesVcc,
    remedy: (isa) => newStep(isa, "S_MOV_B64", { sdst: isa.register("vcc"), src0: isa.register("vcc") }),
  },
];
