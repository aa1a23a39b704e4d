// An instruction as the late passes see it: a mask of traits, and the registers that it touches, worked out once.

import type { Instruction, Opcode, Register, ValueInfo } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";

export enum Trait {
  Salu = 1 << 0,
  Smem = 1 << 1,
  Valu = 1 << 2,
  Lds = 1 << 3,
  /** Buffer, global and scratch. */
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
  /** M0 picks its registers. */
  Indexed = 1 << 18,
  Message = 1 << 19,
  WriteBack = 1 << 20,
  Wait = 1 << 21,
  /** It waits until every VALU result has been written. */
  DrainsValu = 1 << 22,
  Barrier = 1 << 23,
  BranchesOnVcc = 1 << 24,
  WritesVcc = 1 << 25,
  WritesHalfOfVcc = 1 << 26,
  WritesM0 = 1 << 27,
  /** Its result goes to a chosen byte or half of a VGPR, or it is packed. */
  WritesPart = 1 << 28,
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
}

export const WRITES = Role.ScalarWrite | Role.VectorWrite;

export interface LateInstr {
  readonly instruction: Instruction;
  readonly traits: number;
  /** Each packs a first slot, a length and roles. */
  readonly runs: number[];
}

// Slots number all registers in one row: the scalar file, VGPRs, accumulation registers, then hardware registers.
export const FIRST_VGPR = 256;
const FIRST_AGPR = 512;
const FIRST_HARDWARE = 768;
/** From here up, slots are for a pass's own use. */
export const FIRST_SPARE = 832;
export const SLOTS = 840;

const VCC = 106;
const M0 = 124;

export const startOf = (run: number) => run & 1023;
export const endOf = (run: number) => (run & 1023) + ((run >> 10) & 63);
export const rolesOf = (run: number) => run >> 16;

function runOf({ file, index, dwords }: Register, roles: number): number {
  return (
    (file === "s" ? index : file === "v" ? FIRST_VGPR + index : FIRST_AGPR + index) | (dwords << 10) | (roles << 16)
  );
}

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
  S_BARRIER: Trait.Barrier,
};

const WHOLE_DWORD = 6;
const RESULT_OP_SEL = 8;
const VA_VDST = 0xf000;

/** What an opcode's instructions share. */
interface Plan {
  readonly traits: number;
  readonly operands: readonly { name: string; tiedTo: string | undefined; scalar: number; vector: number }[];
  readonly implicit: readonly number[];
  /** The immediate that adds a trait or a run. */
  readonly immediate: "" | "dst_sel" | "op_sel" | "op_sel_hi" | "hwreg" | "depctr";
  /** The default of `op_sel_hi`. */
  readonly highSelects: number;
}

const plans = new Map<Opcode, Plan>();

function planOf(isa: Isa, opcode: Opcode): Plan {
  const { form } = opcode;
  let traits = (BY_UNIT[form.unit] ?? 0) | (BY_SPECIAL[form.special] ?? 0) | (BY_NAME[opcode.name] ?? 0);
  if (form.mayLoad) traits |= Trait.Loads;
  if (form.mayStore) traits |= Trait.Stores;
  if (form.values.some(({ isResult }) => isResult)) traits |= Trait.Returns;
  if (form.variant.includes("dpp")) traits |= Trait.Dpp;
  if (form.isBranch && form.uses.includes("vcc")) traits |= Trait.BranchesOnVcc;
  if (form.defs.includes("vcc")) traits |= Trait.WritesVcc;
  if (traits & Trait.Valu && form.special !== "transcendental") traits |= Trait.Ordinary;
  if (traits & Trait.Valu && form.special !== "idle") traits |= Trait.Working;

  const isLaneAccess = traits & (Trait.LaneRead | Trait.LaneWrite);
  const describe = ({ name, tiedTo, isResult, dwords }: ValueInfo) => {
    if (isResult) return { name, tiedTo, scalar: Role.ScalarWrite, vector: Role.VectorWrite };
    const scalar = Role.ScalarRead | (isLaneAccess && name === "src1" ? Role.LaneIndex : 0);
    return { name, tiedTo, scalar, vector: Role.VectorRead | (name === "vdata" && dwords > 2 ? Role.WideData : 0) };
  };
  const named = (names: readonly string[], roles: (name: string) => number) =>
    names.filter((name) => name !== "scc").map((name) => runOf(isa.implicit(name), roles(name)));
  // A lane access ignores EXEC, yet has a hazard with it.
  const uses = isLaneAccess ? ["exec"] : form.uses;
  const implicit = [
    ...named(uses, (name) => (name === "exec" ? Role.Exec : Role.Implied)),
    ...named(form.defs, () => Role.ScalarWrite),
  ];
  const highSelects = form.numbers.find(({ name }) => name === "op_sel_hi")?.default ?? 0;
  return { traits, operands: form.values.map(describe), implicit, immediate: immediateOf(opcode), highSelects };
}

function immediateOf({ form }: Opcode): Plan["immediate"] {
  for (const { name, group } of form.numbers) {
    if (group === "dst_sel" || group === "hwreg" || group === "depctr") return group;
    if (name === "op_sel" && form.encoding.format === "VOP3") return name;
    if (name === "op_sel_hi") return name;
  }
  return "";
}

/** Where runs are gathered, so that each instruction gets an array of just their size. */
const found: number[] = [];

export function analyze(isa: Isa, instruction: Instruction): LateInstr {
  const { opcode, operands, second } = instruction;
  let plan = plans.get(opcode);
  if (!plan) {
    plan = planOf(isa, opcode);
    plans.set(opcode, plan);
  }
  let { traits } = plan;
  let count = 0;
  for (const { name, tiedTo, scalar, vector } of plan.operands) {
    const value = operands[name] ?? (tiedTo === undefined ? undefined : operands[tiedTo]);
    if (typeof value !== "object" || value.kind !== "register") continue;
    const roles = value.file === "s" ? scalar : vector;
    found[count++] = runOf(value, roles);
    if (roles !== Role.ScalarWrite) continue;
    if (value.index === M0) traits |= Trait.WritesM0;
    else if ((value.index & ~1) === VCC) traits |= value.dwords === 2 ? Trait.WritesVcc : Trait.WritesHalfOfVcc;
  }
  for (const run of plan.implicit) found[count++] = run;

  switch (plan.immediate) {
    case "":
      break;
    case "dst_sel":
      if ((operands.dst_sel ?? WHOLE_DWORD) !== WHOLE_DWORD) traits |= Trait.WritesPart;
      break;
    case "op_sel":
      if (Number(operands.op_sel ?? 0) & RESULT_OP_SEL) traits |= Trait.WritesPart;
      break;
    case "op_sel_hi":
      // LLVM keeps this bit of a packed operation where it keeps a result's op_sel, and waits for both alike.
      if (Number(operands.op_sel_hi ?? plan.highSelects) & 1) traits |= Trait.WritesPart;
      break;
    case "depctr":
      if (!(Number(operands.simm16) & VA_VDST)) traits |= Trait.DrainsValu;
      break;
    case "hwreg": {
      const roles = traits & Trait.Returns ? Role.HardwareRead : Role.HardwareWrite;
      found[count++] = (FIRST_HARDWARE + (Number(operands.simm16) & 63)) | (1 << 10) | (roles << 16);
    }
  }
  const runs = found.slice(0, count);
  if (second) runs.push(...analyze(isa, second).runs);
  return { instruction, traits, runs };
}

export function newInstr(isa: Isa, pseudo: string, operands: Instruction["operands"] = {}): LateInstr {
  return analyze(isa, { opcode: isa.opcode(pseudo), operands });
}
