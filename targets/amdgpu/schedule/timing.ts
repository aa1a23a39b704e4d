// What the scheduler knows of an opcode: how long its result takes, and what it touches besides its operands. EXEC
// stays the same through a block, so what lanes do together may move like any arithmetic.

import type { InstrInfo } from "../../../src/machine/info.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import { type Instr, isText } from "../../../src/machine/operand.js";
import { COPY, EXTRACT, KEEP, REG_SEQUENCE, UNDEFINED } from "../../../src/machine/pseudos.js";
import { isVector } from "../classes.js";
import type { Latencies } from "../isa/table.js";
import { Trait } from "../late/instr.js";
import type { Plan, Plans } from "../machine/plans.js";

export enum Effect {
  SetsScc = 1 << 0,
  ReadsScc = 1 << 1,
  /** It names vcc, or reads it without a name. These keep their order. */
  Vcc = 1 << 2,
  /** No access may pass it, though arithmetic may. */
  Fence = 1 << 3,
  /** Nothing may pass it. It changes a mode, EXEC or M0, say, or nothing is known of it. */
  Barrier = 1 << 4,
}

export interface Timing {
  readonly latency: number;
  readonly effects: number;
  /** The operand that is the IR's access, or -1. */
  readonly access: number;
}

const byPlans = new WeakMap<Plans, Timings>();

export class Timings {
  /** By id. */
  private readonly known: (Timing | undefined)[] = [];
  private readonly latencies: Latencies;

  private constructor(private readonly plans: Plans) {
    this.latencies = plans.isa.family.latencies;
  }

  static for(plans: Plans): Timings {
    const timings = byPlans.get(plans) ?? new Timings(plans);
    byPlans.set(plans, timings);
    return timings;
  }

  of(info: InstrInfo): Timing {
    const { known } = this;
    while (known.length <= info.id) known.push(undefined);
    let timing = known[info.id];
    if (timing === undefined) {
      const plan = this.plans.of(info);
      timing = plan
        ? { latency: plan.real.latency, effects: effectsOf(plan), access: plan.access }
        : { latency: this.latencies.vector, effects: PSEUDOS[info.name] ?? Effect.Barrier, access: -1 };
      known[info.id] = timing;
    }
    return timing;
  }
}

const PSEUDOS: Readonly<Record<string, number>> = {
  [COPY.name]: 0,
  [EXTRACT.name]: 0,
  [REG_SEQUENCE.name]: 0,
  [UNDEFINED.name]: 0,
  [KEEP.name]: Effect.SetsScc,
  PURE_ASM: 0,
  INDEXED_READ: 0,
  INDEXED_WRITE: 0,
  PC_RELATIVE: Effect.SetsScc,
  FENCE: Effect.Fence,
};

/** What a register that a rule names itself adds. */
const NAMED: ReadonlyMap<string, number> = new Map([
  ["vcc", Effect.Vcc],
  ["vcc_lo", Effect.Vcc],
  ["vcc_hi", Effect.Vcc],
  ["src_vccz", Effect.Vcc],
  ["src_scc", Effect.ReadsScc],
]);

/** Those of its opcode, and of the registers that it names. */
export function effectsIn(fn: MachineFunction, instr: Instr, timing: Timing): number {
  let { effects } = timing;
  for (let i = fn.operandCount(instr) - 1; i >= 0; i--) {
    const operand = fn.operand(instr, i);
    if (!isText(operand)) continue;
    effects |= NAMED.get(fn.text(operand)) ?? (i < fn.info(instr).resultCount ? Effect.Barrier : 0);
  }
  return effects;
}

/** A copy is one instruction of its result's bank. */
export function latencyIn(fn: MachineFunction, instr: Instr, timing: Timing, { scalar }: Latencies): number {
  const info = fn.info(instr);
  const isCopy = info === COPY || info === EXTRACT || info === REG_SEQUENCE;
  return isCopy && !isVector(fn, fn.operand(instr, 0)) ? scalar : timing.latency;
}

function effectsOf({ opcode, info, real, access, setsScc, readsScc }: Plan): number {
  const { form, name } = opcode;
  const { uses, defs, special, unit } = form;
  if (real.traits & Trait.Barrier) return Effect.Fence;
  const touchesUnknown =
    (access < 0 && (form.mayLoad || form.mayStore || (info.resultCount === 0 && !setsScc))) ||
    (access < 0 && unit !== "SALU" && unit !== "VALU" && unit !== "LDS") ||
    (unit === "SALU" && special !== "") ||
    special === "indexed" ||
    real.immediate === "hwreg" ||
    name === "S_GETPC_B64" ||
    defs.some((register) => register !== "src_scc" && register !== "vcc");
  return (
    (setsScc ? Effect.SetsScc : 0) |
    (readsScc ? Effect.ReadsScc : 0) |
    (uses.includes("vcc") || defs.includes("vcc") ? Effect.Vcc : 0) |
    (touchesUnknown ? Effect.Barrier : 0)
  );
}
