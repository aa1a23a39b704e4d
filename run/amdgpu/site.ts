// A decoded instruction at its address, with the registers that it touches. Those that it names come from the decoder;
// whoever gives it a meaning adds the others, so that the checks don't lean on what patterns/ says of them.

import type { Constant, Instruction, Register } from "../../targets/amdgpu/isa/instruction.js";
import type { Isa } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import type { Family } from "../../targets/amdgpu/isa/table.js";
import { Fault } from "../cpu/memory.js";

// A slot numbers a register of any file: the scalar file, then the VGPRs, then the accumulation registers.
export const FLAT_SCRATCH = 102;
export const VCC = 106;
export const M0 = 124;
export const NULL = 125;
export const EXEC = 126;
export const SCC = 253;
export const FIRST_VGPR = 256;
export const FIRST_AGPR = 512;
export const SLOTS = 768;

const SLOT_NAMES: Readonly<Record<number, string>> = {
  [VCC]: "vcc_lo",
  [VCC + 1]: "vcc_hi",
  [M0]: "m0",
  [EXEC]: "exec_lo",
  [EXEC + 1]: "exec_hi",
};

export type Value = Register | Constant;

export const hex = (value: number) => `0x${value.toString(16)}`;

export const slotOf = ({ file, index }: Register) =>
  (file === "v" ? FIRST_VGPR : file === "a" ? FIRST_AGPR : 0) + index;

export const isVector = (slot: number) => slot >= FIRST_VGPR;

export function slotsOf(value: Value | undefined): number[] {
  if (value?.kind !== "register" || slotOf(value) === NULL) return [];
  return Array.from({ length: value.dwords }, (_, word) => slotOf(value) + word);
}

export function slotName(slot: number): string {
  if (slot >= FIRST_AGPR) return `a${slot - FIRST_AGPR}`;
  return isVector(slot) ? `v${slot - FIRST_VGPR}` : (SLOT_NAMES[slot] ?? `s${slot}`);
}

export function valueIn({ operands }: Instruction, name: string): Value | undefined {
  const operand = operands[name];
  return typeof operand === "object" && operand.kind !== "reference" ? operand : undefined;
}

export class Site {
  /** The operation, which is the same in every form and family: V_ADD_F32. */
  readonly name: string;
  readonly unit: string;
  readonly family: Family;
  /** EXEC is among the reads only where it is named. */
  readonly reads: number[] = [];
  readonly writes: number[] = [];

  /** Addresses count from the start of the code object. */
  constructor(
    readonly isa: Isa,
    readonly instruction: Instruction,
    readonly address: number,
    readonly next: number,
  ) {
    this.name = instruction.opcode.operation;
    this.unit = instruction.opcode.form.unit;
    this.family = isa.family;
    for (const part of instruction.second ? [instruction, instruction.second] : [instruction]) {
      for (const { name, isResult } of part.opcode.form.values) {
        // A load that keeps half of a register doesn't read it when it is issued.
        if (name === "old" && this.unit !== "VALU") continue;
        // The read-only registers are one value at any width.
        const slots = slotsOf(valueIn(part, name)).filter((slot) => slot <= EXEC + 1 || isVector(slot));
        (isResult ? this.writes : this.reads).push(...slots);
      }
    }
  }

  get text(): string {
    return printInstruction(this.isa, this.instruction);
  }

  /** For a message about another instruction. */
  describe(): string {
    return `'${this.text}' at ${hex(this.address)}`;
  }

  value(name: string): Value | undefined {
    return valueIn(this.instruction, name);
  }

  /** For an operand that the form has, and that can only be a register. */
  register(name: string): Register {
    return this.instruction.operands[name] as Register;
  }

  /** An immediate or modifier; 0 if the form has none. */
  number(name: string): number {
    const operand = this.instruction.operands[name];
    return typeof operand === "number" ? operand : 0;
  }

  /** VCC or EXEC, as wide as the wave. */
  laneMask(index: number): Register {
    return { kind: "register", file: "s", index, dwords: this.isa.waveSize / 32 };
  }

  alsoReads(register: Register): Register {
    this.reads.push(...slotsOf(register));
    return register;
  }

  alsoWrites(register: Register): Register {
    this.writes.push(...slotsOf(register));
    return register;
  }

  refuse(what = this.instruction.opcode.mnemonic): never {
    throw new Fault(`the simulator does not run ${what}`);
  }
}
