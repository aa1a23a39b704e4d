// What the instructions with one opcode share.

import type { Instruction } from "../rules/rule.js";

/** Unlike records' instructions, all of these have one shape, since every pass reads them. */
export interface InstrInfo extends Instruction {
  /** Small, so that what a target knows of opcodes can be an array. A copy with other constraints keeps it. */
  readonly id: number;
  readonly hasTies: boolean;
}

let count = 0;

export function infoOf(instruction: Instruction, id = instruction.isOneOff ? 0 : ++count): InstrInfo {
  const { name, operands, resultCount, syntax, variant, targetFlags, location } = instruction;
  const { earlyClobber = false, isOneOff = false } = instruction;
  const hasTies = operands.some(({ tiedTo }) => tiedTo !== undefined);
  return { id, resultCount, hasTies, earlyClobber, name, operands, syntax, variant, targetFlags, isOneOff, location };
}
