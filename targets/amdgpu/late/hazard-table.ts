// The pairs of instructions that the hardware does not keep apart by itself, and what parts them.

import type { Instr } from "../../../src/machine/operand.js";
import { packCounts } from "../isa/counters.js";
import type { Feature } from "../isa/features.generated.js";
import { constant } from "../isa/instruction.js";
import { unpackRegister } from "../isa/operands.js";
import type { Code } from "./code.js";
import { Role, Trait } from "./instr.js";

/** An instruction with any of these traits, which touches a register in any of these roles. */
export type Party = readonly [traits: number, roles: number];

export interface Hazard {
  readonly where: Feature;
  readonly first: Party;
  /** It touches the same register. */
  readonly second: Party;
  /** How many instructions must lie between them. */
  readonly gap: number;
  /** The traits of those that count. By default all do, and `s_nop N` counts N + 1: these are wait states. */
  readonly counts?: number;
  /** Another gap that does as well. */
  readonly or?: { readonly gap: number; readonly counts: number };
  /** One instruction with any of these traits ends it. */
  readonly endedBy?: number;
  /** What goes before the second, if not an s_nop. It ends the hazard on every register. */
  readonly remedy?: (code: Code, second: Instr) => Instr;
}

export const ANYTHING = -1;

const MEMORY = Trait.Vmem | Trait.Flat;
const LANE_ACCESS = Trait.LaneRead | Trait.LaneWrite;
const VALU_WRITES_SGPR: Party = [Trait.Valu, Role.ScalarWrite];
const WRITES_M0: Party = [Trait.WritesM0, Role.ScalarWrite];
const TRANSCENDENTAL: Party = [Trait.Transcendental, Role.VectorWrite];

const on = (where: Feature, rows: readonly (readonly [gap: number, first: Party, second: Party])[]) =>
  rows.map(([gap, first, second]): Hazard => ({ where, gap, first, second }));

const waitFor = (counter: string) => (code: Code) =>
  code.makeSimple("S_WAITCNT_DEPCTR", packCounts(code.isa, "depctr", { [counter]: 0 }));

/** EXEC, VCC and M0 count as SGPRs. Remedies go in in this order, so one that reads a register follows that register's. */
export const HAZARDS: readonly Hazard[] = [
  ...on("hasWaitStates", [
    [5, VALU_WRITES_SGPR, [MEMORY, Role.ScalarRead | Role.Exec]],
    [4, VALU_WRITES_SGPR, [LANE_ACCESS, Role.LaneIndex]],
    [4, VALU_WRITES_SGPR, [Trait.Rescaling, Role.Implied]],
    [5, VALU_WRITES_SGPR, [Trait.Dpp, Role.Exec]],
    [2, [ANYTHING, Role.VectorWrite], [Trait.Dpp, Role.VectorRead]],
    [1, [Trait.Stores, Role.WideData], [Trait.Valu, Role.VectorWrite]],
    [2, [Trait.Salu, Role.HardwareWrite], [Trait.Salu, Role.HardwareRead | Role.HardwareWrite]],
    [1, WRITES_M0, [Trait.Message, Role.Implied]],
  ]),
  ...on("hasIndexHazard", [[1, WRITES_M0, [Trait.Indexed, Role.Implied]]]),
  ...on("hasForwardingHazards", [
    [4, VALU_WRITES_SGPR, [LANE_ACCESS, Role.Exec]],
    [2, VALU_WRITES_SGPR, [Trait.Valu, Role.ScalarRead | Role.Implied]],
    [1, [Trait.Valu, Role.VectorWrite], [Trait.LaneRead, Role.VectorRead]],
    [2, [Trait.Stores, Role.WideData], [Trait.Valu, Role.VectorWrite]],
    [1, TRANSCENDENTAL, [Trait.Ordinary, Role.VectorRead]],
    [1, [Trait.WritesPart, Role.VectorWrite], [Trait.Valu, Role.VectorRead | Role.VectorWrite]],
  ]),
  ...on("hasLaneSwapHazards", [
    [4, VALU_WRITES_SGPR, [Trait.LanePermutation, Role.Exec]],
    [2, [Trait.Valu, Role.VectorWrite], [Trait.LanePermutation, Role.VectorRead]],
  ]),
  {
    where: "hasTranscendentalHazard",
    first: TRANSCENDENTAL,
    second: [Trait.Valu, Role.VectorRead],
    gap: 6,
    counts: Trait.Valu,
    or: { gap: 2, counts: Trait.Transcendental },
    endedBy: MEMORY | Trait.Lds | Trait.DrainsValu,
    remedy: waitFor("depctr_va_vdst"),
  },
  {
    where: "hasPermlaneHazard",
    first: VALU_WRITES_SGPR,
    second: [Trait.LanePermutation, Role.Exec],
    gap: 1,
    counts: Trait.Working,
    remedy: (code, second) => {
      const src0 = unpackRegister(code.operandNamed(second, "src0"));
      return code.makeNamed("V_MOV_B32_e32", { vdst: src0, src0 });
    },
  },
  {
    where: "hasLateSgprReads",
    first: [MEMORY | Trait.Lds, Role.ScalarRead | Role.Exec | Role.Implied],
    second: [Trait.Salu | Trait.Smem, Role.ScalarWrite],
    gap: 1,
    counts: Trait.Valu,
    endedBy: Trait.Valu,
    remedy: waitFor("depctr_vm_vsrc"),
  },
  {
    where: "hasLateSgprReads",
    first: [Trait.Smem, Role.ScalarRead],
    second: VALU_WRITES_SGPR,
    gap: 1,
    counts: Trait.Transfer,
    endedBy: Trait.Transfer,
    remedy: (code) => code.makeNamed("S_MOV_B32", { sdst: code.isa.register("null"), src0: constant(0) }),
  },
  {
    where: "hasLateSgprReads",
    first: [Trait.Salu | Trait.Lds | MEMORY, Role.ScalarRead | Role.Exec],
    second: [Trait.Valu, Role.ExecWrite],
    gap: 1,
    counts: 0,
    remedy: waitFor("depctr_sa_sdst"),
  },
  // The flag that such a branch tests follows only whole writes, however long ago the half was written.
  {
    where: "hasWaitStates",
    first: [Trait.WritesHalfOfVcc, Role.ScalarWrite],
    second: [Trait.BranchesOnVcc, Role.Implied],
    gap: 1,
    counts: 0,
    endedBy: Trait.WritesVcc,
    remedy: (code) => code.makeNamed("S_MOV_B64", { sdst: code.isa.register("vcc"), src0: code.isa.register("vcc") }),
  },
];
