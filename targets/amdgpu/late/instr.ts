// What the late passes know of an instruction: a mask of traits, and the registers that it touches.

import type { InstrInfo } from "../../../src/machine/info.js";
import { madeByHand } from "../../../src/machine/pseudos.js";
import type { Form, Opcode, ValueInfo } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { latencyOf, matrixPasses } from "../isa/latency.js";
import { dwordsIn, literalIndex, packRegister, slotOf } from "../isa/operands.js";

export enum Trait {
  Salu = 1 << 0,
  Smem = 1 << 1,
  Valu = 1 << 2,
  Lds = 1 << 3,
  /** Buffer, global and scratch; and flat, where its address is known to be global. */
  Vmem = 1 << 4,
  Flat = 1 << 5,
  Loads = 1 << 6,
  Stores = 1 << 7,
  /** It has a result. */
  Returns = 1 << 8,
  Transcendental = 1 << 9,
  /** Any other VALU instruction. */
  Ordinary = 1 << 10,
  /** Any VALU instruction but v_nop. */
  Working = 1 << 11,
  LaneRead = 1 << 12,
  LaneWrite = 1 << 13,
  LanePermutation = 1 << 14,
  Dpp = 1 << 15,
  /** v_div_fmas. */
  Rescaling = 1 << 16,
  WideShift = 1 << 17,
  /** M0 picks its registers, which may be any. */
  Indexed = 1 << 18,
  Message = 1 << 19,
  WriteBack = 1 << 20,
  Wait = 1 << 21,
  /** It waits until every VALU result has been written. */
  DrainsValu = 1 << 22,
  /** Or either half of one. */
  Barrier = 1 << 23,
  BranchesOnVcc = 1 << 24,
  WritesVcc = 1 << 25,
  WritesHalfOfVcc = 1 << 26,
  WritesM0 = 1 << 27,
  /** Its result goes to a chosen byte or half of a VGPR, or it is packed. */
  WritesPart = 1 << 28,
  /** A scalar load from memory that nothing writes. Any other must finish before a vector store or atomic starts. */
  Unchanging = 1 << 29,
  /** A call, or a return, which has no result. It is the last of its block. */
  Transfer = 1 << 30,
}

/** How an instruction touches a run of registers. */
export enum Role {
  ScalarRead = 1 << 0,
  ScalarWrite = 1 << 1,
  VectorRead = 1 << 2,
  VectorWrite = 1 << 3,
  /** EXEC, where no operand names it. */
  Exec = 1 << 4,
  /** VCC or M0, read where no operand names it. */
  Implied = 1 << 5,
  LaneIndex = 1 << 6,
  /** More than 64 bits to store. */
  WideData = 1 << 7,
  HardwareRead = 1 << 8,
  HardwareWrite = 1 << 9,
  /** EXEC, written where no operand names it. */
  ExecWrite = 1 << 10,
}

export const WRITES = Role.ScalarWrite | Role.VectorWrite;

// The slots of isa/operands.ts go on with the hardware registers.
export const FIRST_HARDWARE = 768;
/** From here up, slots are for a pass's own use. */
export const FIRST_SPARE = 832;
export const SLOTS = 840;

/** A run packs a register operand and its roles. */
export const runOf = (register: number, roles: number) => (register & 0xffff) | (roles << 16);
export const startOf = (run: number) => slotOf(run);
export const endOf = (run: number) => slotOf(run) + dwordsIn(run);
export const rolesOf = (run: number) => run >> 16;

const BY_UNIT: Readonly<Record<string, number>> = {
  SALU: Trait.Salu,
  SMEM: Trait.Smem,
  VALU: Trait.Valu,
  LDS: Trait.Lds,
  VMEM: Trait.Vmem,
  FLAT: Trait.Flat,
};

/** By a record's `Special`. */
const BY_SPECIAL: Readonly<Record<string, number>> = {
  transcendental: Trait.Transcendental,
  "lane read": Trait.LaneRead,
  "lane write": Trait.LaneWrite,
  "lane permutation": Trait.LanePermutation,
  rescaling: Trait.Rescaling,
  "wide shift": Trait.WideShift,
  "high half": Trait.WritesPart,
  indexed: Trait.Indexed,
  message: Trait.Message,
  "write-back": Trait.WriteBack,
};

const BY_NAME: Readonly<Record<string, number>> = {
  S_WAITCNT: Trait.Wait,
  S_WAITCNT_VSCNT: Trait.Wait,
  S_WAIT_LOADCNT: Trait.Wait,
  S_WAIT_STORECNT: Trait.Wait,
  S_WAIT_DSCNT: Trait.Wait,
  S_WAIT_KMCNT: Trait.Wait,
  S_WAIT_LOADCNT_DSCNT: Trait.Wait,
  S_WAIT_STORECNT_DSCNT: Trait.Wait,
  S_BARRIER: Trait.Barrier,
  S_BARRIER_SIGNAL: Trait.Barrier,
  S_BARRIER_WAIT: Trait.Barrier,
  S_SWAPPC_B64: Trait.Transfer,
  S_SETPC_B64: Trait.Transfer,
};

/** A value among an opcode's operands, and its roles in each file. */
interface Touch {
  readonly index: number;
  /** The operand that stands for it if it is absent. */
  readonly partner: number;
  readonly scalar: number;
  readonly vector: number;
}

/** What the instructions of a real opcode share. */
export interface RealInfo extends InstrInfo {
  readonly opcode: Opcode;
  readonly form: Form;
  /** It is the first half of a dual-issue pair. */
  readonly isPaired: boolean;
  /** How many operands it has, with the literal, and the defaults of those that are numbers. */
  readonly length: number;
  readonly defaults: Int32Array;
  readonly traits: number;
  readonly latency: number;
  /** The turns of the matrix core that it takes, if any. */
  readonly passes: number;
  readonly isDot: boolean;
  readonly touches: readonly Touch[];
  readonly implicit: readonly number[];
  /** The immediate that adds a trait or a run, and its index. */
  readonly immediate: "" | "dst_sel" | "op_sel" | "op_sel_hi" | "hwreg" | "depctr";
  readonly immediateAt: number;
}

const infos = new Map<Opcode, RealInfo>();

export function realInfoOf(isa: Isa, opcode: Opcode): RealInfo {
  let info = infos.get(opcode);
  if (!info) {
    info = describe(isa, opcode);
    infos.set(opcode, info);
  }
  return info;
}

function describe(isa: Isa, opcode: Opcode): RealInfo {
  const { form } = opcode;
  const traits = traitsOf(opcode);
  const isLaneAccess = traits & (Trait.LaneRead | Trait.LaneWrite);
  const touchOf = ({ index, name, tiedTo, isResult, dwords }: ValueInfo): Touch => {
    const partner = form.values.find((other) => other.name === tiedTo)?.index ?? index;
    if (isResult) return { index, partner, scalar: Role.ScalarWrite, vector: Role.VectorWrite };
    const scalar = Role.ScalarRead | (isLaneAccess && name === "src1" ? Role.LaneIndex : 0);
    return { index, partner, scalar, vector: Role.VectorRead | (name === "vdata" && dwords > 2 ? Role.WideData : 0) };
  };
  const named = (names: readonly string[], roles: (name: string) => number) =>
    names.filter((name) => name !== "scc").map((name) => runOf(packRegister(isa.implicit(name)), roles(name)));
  // A lane access ignores EXEC, yet has a hazard with it.
  const uses = isLaneAccess ? ["exec"] : form.uses;
  const implicit = [
    ...named(uses, (name) => (name === "exec" ? Role.Exec : Role.Implied)),
    ...named(form.defs, (name) => Role.ScalarWrite | (name === "exec" ? Role.ExecWrite : 0)),
  ];
  const defaults = new Int32Array(literalIndex(form) + 1);
  for (const number of form.numbers) defaults[number.index] = number.default;
  const [immediate, immediateAt] = immediateOf(opcode);
  const passes = form.special.startsWith("matrix") ? matrixPasses(form, isa.family) : 0;
  const own = {
    opcode,
    form,
    isPaired: form.variant === "X",
    length: defaults.length,
    defaults,
    traits,
    passes,
    isDot: opcode.name.startsWith("V_DOT"),
    latency: latencyOf(form, isa.family.latencies) + passes,
    touches: form.values.map(touchOf),
    implicit,
    immediate,
    immediateAt,
  };
  return Object.assign(madeByHand(opcode.name, [], []), own);
}

function traitsOf({ name, form }: Opcode): number {
  let traits = (BY_UNIT[form.unit] ?? 0) | (BY_SPECIAL[form.special] ?? 0) | (BY_NAME[name] ?? 0);
  if (form.mayLoad) traits |= Trait.Loads;
  if (form.mayStore) traits |= Trait.Stores;
  if (form.values.some(({ isResult }) => isResult)) traits |= Trait.Returns;
  if (form.variant.includes("dpp")) traits |= Trait.Dpp;
  if (form.isBranch && form.uses.includes("vcc")) traits |= Trait.BranchesOnVcc;
  if (form.defs.includes("vcc")) traits |= Trait.WritesVcc;
  if (traits & Trait.Valu && form.special !== "transcendental") traits |= Trait.Ordinary;
  if (traits & Trait.Valu && form.special !== "idle") traits |= Trait.Working;
  return traits;
}

function immediateOf({ form }: Opcode): [RealInfo["immediate"], number] {
  for (const { name, group, index } of form.numbers) {
    if (group === "dst_sel" || group === "hwreg" || group === "depctr") return [group, index];
    if (name === "op_sel" && form.encoding.format === "VOP3") return [name, index];
    if (name === "op_sel_hi") return [name, index];
  }
  return ["", 0];
}
