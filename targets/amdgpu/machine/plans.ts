// Ties the instructions of machine IR to one family's opcodes, and to the short forms that they may take.

import { memoized } from "../../../ir/support/memo.js";
import { type InstrInfo, infoOf } from "../../../src/machine/info.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import type { Instr } from "../../../src/machine/operand.js";
import { madeByHand } from "../../../src/machine/pseudos.js";
import { scalarClass, vectorClass } from "../classes.js";
import type { Opcode, OperandInfo, ValueInfo } from "../isa/instruction.js";
import { type Isa, PROCESSORS } from "../isa/isa.js";
import { type RealInfo, realInfoOf } from "../late/instr.js";
import type { Forms } from "../select/tables.js";

/** A real instruction that a machine instruction may become. */
export interface Realization {
  readonly real: RealInfo;
  /** By its operand: the machine instruction's operand that gives it, and the one that gives its modifiers, or -1. */
  readonly from: readonly number[];
  readonly modifiersFrom: readonly number[];
}

export interface Short extends Realization {
  /** Its values, each with the index of the long form's operand that it takes. */
  readonly values: readonly (readonly [value: ValueInfo, from: number])[];
  /** The long form's operands that it has no place for, which must be in vcc. */
  readonly inVcc: readonly number[];
  /** The operand that must be in the result's register, or -1. */
  readonly tied: number;
}

export interface Plan extends Realization {
  readonly opcode: Opcode;
  /** What the machine instruction should have for its own on this family. */
  readonly info: InstrInfo;
  /** By operand; undefined for numbers, and for the access. */
  readonly values: readonly (ValueInfo | undefined)[];
  /** The indices of the operands that are numbers. */
  readonly numbers: readonly number[];
  /** Those of the inputs that may be registers. */
  readonly sources: readonly number[];
  /** The lane mask that it reads, which is always its last source, or -1. */
  readonly mask: number;
  readonly resultClasses: readonly number[];
  /** The operand that is the IR's own load, store or atomic, or -1. */
  readonly access: number;
  /** How many scalar registers and literals its operands may be. */
  readonly busRoom: number;
  readonly shorts: readonly Short[];
  /** Its `info` with that tie stated, if a short form has one. */
  readonly tiedInfo: InstrInfo | undefined;
  readonly setsScc: boolean;
  readonly readsScc: boolean;
  readonly readsVcc: boolean;
}

export const isMask = ({ type }: ValueInfo): boolean => type === "i1";

/** Only the long form has room for one that isn't zero. */
export function hasModifiers(fn: MachineFunction, instr: Instr, { numbers }: Plan): boolean {
  for (let i = 0; i < numbers.length; i++) if (fn.imm(fn.operand(instr, numbers[i])) !== 0) return true;
  return false;
}

export class Plans {
  /** The class of a lane mask. */
  readonly maskClass: number;
  /** The first unit of vcc. */
  readonly vcc: number;
  /** By id. */
  private readonly plans: (Plan | null | undefined)[] = [];
  private readonly infos = new Map<string, InstrInfo>();
  /** A scalar operation, such as S_AND, as wide as a lane mask. */
  readonly onMasks = memoized((operation: string) => this.named(`${operation}_B${this.isa.waveSize}`));

  constructor(
    readonly isa: Isa,
    private readonly forms: Forms,
  ) {
    this.maskClass = scalarClass(isa.waveSize / 32);
    this.vcc = isa.implicit("vcc").index;
  }

  /** Null for a pseudo-instruction. */
  of(info: InstrInfo): Plan | null {
    const plan = info.id < this.plans.length ? this.plans[info.id] : undefined;
    return plan === undefined ? this.add(info) : plan;
  }

  private add(info: InstrInfo): Plan | null {
    while (this.plans.length <= info.id) this.plans.push(undefined);
    const plan = this.make(info);
    this.plans[info.id] = plan;
    return plan;
  }

  /** An opcode as an instruction of machine IR, with its values and then the numbers that are named. */
  named(name: string, ...numbers: string[]): InstrInfo {
    let info = this.infos.get(name);
    if (!info) {
      const { values } = this.isa.opcode(name).form;
      const names = (results: boolean) => values.filter(({ isResult }) => isResult === results).map(({ name }) => name);
      info = madeByHand(name, names(true), [...names(false), ...numbers]);
      this.infos.set(name, info);
    }
    return info;
  }

  private make(info: InstrInfo): Plan | null {
    const { isa, forms } = this;
    const opcode = isa.find(info.name);
    if (!opcode) return null;
    const { form } = opcode;
    const names = info.operands.map(({ name }) => name);
    const values = names.map((name) => form.values.find((value) => value.name === name));
    const results = values.slice(0, info.resultCount) as ValueInfo[];
    const own: Forms["shorts"][string] = form.variant === "e64" ? [[`${opcode.operation}_e32`, ["src0", "src1"]]] : [];
    const shorts = [...own, ...(forms.shorts[info.name] ?? [])].flatMap(([name, sources]) => {
      const short = isa.find(name);
      return short ? [shortOf(realInfoOf(isa, short), sources, names, values)] : [];
    });
    const tied = shorts.find((short) => short.tied >= 0)?.tied;
    const last = values.findLastIndex((value) => value !== undefined);
    const isEarly = forms.earlyClobbers[info.name]?.includes(PROCESSORS[isa.familyIndex]);
    return {
      opcode,
      real: realInfoOf(isa, opcode),
      from: form.operands.map((operand) => sourceOf(operand, names)),
      modifiersFrom: form.operands.map((operand) =>
        operand.kind === "value" && operand.sourceModifiers ? names.indexOf(operand.modifiersName) : -1,
      ),
      info: isEarly ? infoOf({ ...info, earlyClobber: true }, info.id) : info,
      values,
      numbers: names.flatMap((name, index) => (values[index] || name === "access" ? [] : index)),
      sources: values.flatMap((value, index) => (index >= info.resultCount && value?.files ? index : [])),
      mask: last >= info.resultCount && isMask(values[last] as ValueInfo) ? last : -1,
      resultClasses: results.map(({ files, dwords }) => (files.includes("v") ? vectorClass : scalarClass)(dwords)),
      access: names.indexOf("access"),
      busRoom:
        form.unit === "VALU" ? form.constantBusLimit - form.uses.filter((name) => name !== "exec").length : Infinity,
      shorts,
      tiedInfo:
        tied === undefined
          ? undefined
          : infoOf(
              {
                ...info,
                operands: info.operands.map((operand, i) => (i === tied ? { ...operand, tiedTo: 0 } : operand)),
              },
              info.id,
            ),
      setsScc: form.defs.includes("src_scc"),
      readsScc: form.uses.includes("src_scc"),
      readsVcc: form.uses.includes("vcc"),
    };
  }
}

/** Of a tied pair, the one that is written may be stated by the other. */
function sourceOf(operand: OperandInfo, names: readonly string[]): number {
  const isImplied = operand.kind === "value" && operand.isWritten && !names.includes(operand.name);
  return names.indexOf(isImplied ? (operand.tiedTo ?? "") : operand.name);
}

function shortOf(real: RealInfo, sources: readonly string[], names: readonly string[], long: Plan["values"]): Short {
  const { form } = real.opcode;
  let next = 0;
  const values = form.values.map(
    (value) => [value, names.indexOf(value.isResult ? value.name : sources[next++])] as const,
  );
  return {
    real,
    from: form.operands.map((operand) => values.find(([value]) => value === operand)?.[1] ?? -1),
    modifiersFrom: form.operands.map(() => -1),
    values,
    inVcc: long.flatMap((value, index) => (value && !values.some(([, from]) => from === index) ? index : [])),
    tied: values.find(([value]) => !value.isResult && value.tiedTo !== undefined)?.[1] ?? -1,
  };
}
