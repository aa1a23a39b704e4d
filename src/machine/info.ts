// What the instructions with one opcode share.

import type { Place } from "../calls/convention.js";
import type { Instruction } from "../rules/rule.js";

/** Unlike records' instructions, all of these have one shape, since every pass reads them. */
export interface InstrInfo extends Instruction {
  /** Small, so that what a target knows of opcodes can be an array. A copy with other constraints keeps it. */
  readonly id: number;
  readonly hasTies: boolean;
  /** By operand, the registers that a convention wants them in. Only calls and returns have these. */
  readonly pins: readonly (Place | undefined)[] | undefined;
}

let count = 0;

export function infoOf(
  instruction: Instruction,
  id = instruction.isOneOff ? 0 : ++count,
  pins?: InstrInfo["pins"],
): InstrInfo {
  const { name, operands, resultCount, syntax, variant, targetFlags, location } = instruction;
  const { earlyClobber = false, isOneOff = false } = instruction;
  const hasTies = operands.some(({ tiedTo }) => tiedTo !== undefined);
  return {
    id,
    resultCount,
    hasTies,
    pins,
    earlyClobber,
    name,
    operands,
    syntax,
    variant,
    targetFlags,
    isOneOff,
    location,
  };
}
