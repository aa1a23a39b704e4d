// Dependencies that the hardware does not interlock. One instruction opens a hazard on some registers, and until it is
// over, another that meets it on one of them is a Fault. Only the path that a wave takes is checked.

import type { Feature } from "../../../targets/amdgpu/isa/features.generated.js";
import type { Family } from "../../../targets/amdgpu/isa/table.js";
import { Fault } from "../../cpu/memory.js";
import { EXEC, isVector, M0, type Site, slotName, slotsOf, VCC, valueIn } from "../site.js";

type Registers = (site: Site) => readonly number[];

/** What has run since a hazard was opened. */
interface Since {
  states: number;
  vector: number;
  transcendental: number;
}

export interface Hazard {
  readonly first: Registers;
  readonly second: Registers;
  /** `last` is counted in `since` already. */
  isOver(since: Since, last: Exposure): boolean;
  describe(slot: number, first: string, since: Since): string;
}

const NONE: readonly number[] = [];
const where =
  (test: (site: Site) => boolean, registers: Registers): Registers =>
  (site) =>
    test(site) ? registers(site) : NONE;
const named = (pattern: RegExp) => (site: Site) => pattern.test(site.name);

const isValu = (site: Site) => site.unit === "VALU";
const isVectorMemory = (site: Site) => site.unit === "VMEM" || site.unit === "FLAT";
const isDpp = (site: Site) => "dpp_ctrl" in site.instruction.operands;
const isTranscendental = named(/^V_(RCP|RSQ|SQRT|EXP|LOG|SIN|COS)_/);
const WHOLE_REGISTER = 6;
/** The moves of accumulation registers have the bits of `op_sel_hi` set, but no such operand. */
const isPacked = (site: Site) => (site.number("op_sel_hi") & 1) !== 0 && !site.name.startsWith("V_ACCVGPR");
const writesPart = (site: Site) =>
  "dst_sel" in site.instruction.operands
    ? site.number("dst_sel") !== WHOLE_REGISTER
    : (site.number("op_sel") & 8) !== 0 || isPacked(site) || /_MIXHI_/.test(site.name);
const storesLate = (site: Site) =>
  isVectorMemory(site) &&
  /STORE|ATOMIC/.test(site.name) &&
  slotsOf(site.value("vdata")).length > 2 &&
  site.value("soffset")?.kind !== "register";

const scalarReads: Registers = (site) => site.reads.filter((slot) => !isVector(slot));
const vectorReads: Registers = (site) => site.reads.filter(isVector);
const valuScalarWrites = where(isValu, (site) => site.writes.filter((slot) => !isVector(slot)));
const valuVectorWrites = where(isValu, (site) => site.writes.filter(isVector));
const saluWrites = where(
  (site) => site.unit === "SALU",
  (site) => site.writes.filter((slot) => slot === M0),
);
const operand = (name: string) => (site: Site) => slotsOf(site.value(name));
const only = (slot: number) => () => [slot];
const hardwareRegister: Registers = (site) => [site.number("simm16") & 63];

type Row = readonly [states: number, first: Registers, second: Registers];

/** The wait states needed between two instructions. Where a pair stands twice, the longer wait is first. */
const WAIT_STATES: readonly (readonly [Feature, readonly Row[]])[] = [
  [
    "hasForwardingHazards",
    [
      [2, where(storesLate, operand("vdata")), valuVectorWrites],
      [2, valuScalarWrites, where(isValu, scalarReads)],
      [1, valuVectorWrites, where(named(/^V_READ(FIRST)?LANE/), vectorReads)],
      [4, valuScalarWrites, where(named(/^V_(READ|READFIRST|WRITE)LANE/), only(EXEC))],
      [
        1,
        where(isTranscendental, valuVectorWrites),
        where((site) => isValu(site) && !isTranscendental(site), vectorReads),
      ],
      [1, where(writesPart, valuVectorWrites), where(isValu, vectorReads)],
    ],
  ],
  [
    "hasLaneSwapHazards",
    [
      [4, valuScalarWrites, where(named(/^V_PERMLANE/), only(EXEC))],
      [2, valuVectorWrites, where(named(/^V_PERMLANE/), vectorReads)],
    ],
  ],
  ["hasIndexHazard", [[1, saluWrites, where(named(/^S_MOVREL/), only(M0))]]],
  [
    "hasWaitStates",
    [
      [5, valuScalarWrites, where(isVectorMemory, scalarReads)],
      [4, valuScalarWrites, where(named(/^V_(READ|WRITE)LANE/), operand("src1"))],
      [4, valuScalarWrites, where(named(/^V_DIV_FMAS/), only(VCC))],
      [2, valuVectorWrites, where(isDpp, vectorReads)],
      [5, valuScalarWrites, where(isDpp, only(EXEC))],
      [1, where(storesLate, operand("vdata")), valuVectorWrites],
      [2, where(named(/^S_SETREG/), hardwareRegister), where(named(/^S_[GS]ETREG/), hardwareRegister)],
      [1, saluWrites, where(named(/^S_SENDMSG/), only(M0))],
    ],
  ],
];

function waitStates([states, first, second]: Row): Hazard {
  return {
    first,
    second,
    isOver: (since) => since.states >= states,
    describe: (_, opener, since) =>
      `needs ${states} wait state${states === 1 ? "" : "s"} after ${opener}, and has ${since.states}`,
  };
}

const halvesOfVcc = (site: Site) => site.writes.filter((slot) => slot === VCC || slot === VCC + 1).length;

const STALE_VCCZ: Hazard = {
  first: where((site) => halvesOfVcc(site) === 1, only(VCC)),
  second: where(named(/^S_CBRANCH_VCC/), only(VCC)),
  isOver: (_, { site }) => halvesOfVcc(site) > 0,
  describe: (_, opener) => `may test a stale flag, since ${opener} wrote half of vcc; it needs s_mov_b64 vcc, vcc`,
};

/** The halves of the VGPRs that it writes, or reads: each is twice its slot, and the high one 1 more. */
const vectorHalves =
  (writes: boolean): Registers =>
  ({ instruction }) =>
    [instruction, instruction.second ?? []].flat().flatMap((part) =>
      part.opcode.form.values.flatMap(({ name, isResult }) => {
        const value = valueIn(part, name);
        if (isResult !== writes || value?.kind !== "register" || value.file === "s") return [];
        const halves = value.high === undefined ? [0, 1] : [Number(value.high)];
        return slotsOf(value).flatMap((slot) => halves.map((half) => 2 * slot + half));
      }),
    );

const TRANSCENDENTAL_USE: Hazard = {
  first: where(isTranscendental, vectorHalves(true)),
  second: where(isValu, vectorHalves(false)),
  isOver: (since, { site }) =>
    since.vector >= 6 ||
    since.transcendental >= 2 ||
    isVectorMemory(site) ||
    site.unit === "LDS" ||
    (site.name === "S_WAITCNT_DEPCTR" && (site.number("simm16") & 0xf000) === 0),
  describe: (half, opener) => `reads ${slotName(half >> 1)} too soon after ${opener}; it needs s_waitcnt_depctr 0xfff`,
};

const PERMLANE_AFTER_CMPX: Hazard = {
  first: where(named(/^V_CMPX_/), only(EXEC)),
  second: where(named(/^V_PERMLANE/), only(EXEC)),
  isOver: (_, { site }) => isValu(site) && site.name !== "V_NOP",
  describe: (_, opener) => `needs a vector instruction other than v_nop after ${opener}`,
};

export function hazardsOf(family: Family): Hazard[] {
  return [
    ...WAIT_STATES.flatMap(([feature, rows]) => (family[feature] ? rows.map(waitStates) : [])),
    ...(family.hasWaitStates ? [STALE_VCCZ] : []),
    ...(family.hasTranscendentalHazard ? [TRANSCENDENTAL_USE] : []),
    ...(family.hasPermlaneHazard ? [PERMLANE_AFTER_CMPX] : []),
  ];
}

/** How one instruction bears on a processor's hazards, worked out once. */
export class Exposure {
  readonly opens: { readonly hazard: Hazard; readonly slots: readonly number[] }[];
  readonly meets = new Map<Hazard, readonly number[]>();
  readonly counts: Since;
  /** The kind of run of loads that it joins, if such runs may be replayed. */
  readonly clause: "scalar" | "vector" | undefined;

  constructor(
    readonly site: Site,
    hazards: readonly Hazard[],
    replays: boolean,
  ) {
    this.opens = hazards.map((hazard) => ({ hazard, slots: hazard.first(site) })).filter(({ slots }) => slots.length);
    for (const hazard of hazards) {
      const slots = hazard.second(site);
      if (slots.length > 0) this.meets.set(hazard, slots);
    }
    this.counts = {
      states: site.name === "S_NOP" ? (site.number("simm16") & (site.family.hasLongNop ? 15 : 7)) + 1 : 1,
      vector: Number(isValu(site)),
      transcendental: Number(isTranscendental(site)),
    };
    if (replays && /_LOAD_/.test(site.name)) this.clause = site.unit === "SMEM" ? "scalar" : "vector";
  }
}

interface Open extends Since {
  readonly hazard: Hazard;
  readonly slots: readonly number[];
  readonly site: Site;
}

/** The hazards that are open in one wave. */
export class Hazards {
  private readonly open: Open[] = [];
  private clause: Exposure[] = [];

  pass(exposure: Exposure): void {
    const { open } = this;
    const { site, counts, meets } = exposure;
    let kept = 0;
    for (const each of open) {
      const slot = meets.get(each.hazard)?.find((met) => each.slots.includes(met));
      if (slot !== undefined) throw new Fault(each.hazard.describe(slot, each.site.describe(), each));
      each.states += counts.states;
      each.vector += counts.vector;
      each.transcendental += counts.transcendental;
      if (!each.hazard.isOver(each, exposure)) open[kept++] = each;
    }
    while (open.length > kept) open.pop();
    for (const { hazard, slots } of exposure.opens)
      open.push({ hazard, slots, site, states: 0, vector: 0, transcendental: 0 });
    if (this.clause.length > 0 && this.clause[0].clause !== exposure.clause) this.clause = [];
    if (exposure.clause) this.joinClause(exposure);
  }

  /** After a page fault, XNACK runs all of a run of adjacent loads again, so none may have overwritten an address. */
  private joinClause(exposure: Exposure): void {
    const { site } = exposure;
    for (const { site: earlier } of this.clause) {
      const reads = [...site.reads, ...earlier.reads];
      const slot = [...site.writes, ...earlier.writes].find((written) => reads.includes(written));
      if (slot === undefined) continue;
      const run = `is in one run of loads with ${earlier.describe()}`;
      throw new Fault(`${run}, which XNACK may replay after it has overwritten ${slotName(slot)}`);
    }
    this.clause.push(exposure);
  }
}
