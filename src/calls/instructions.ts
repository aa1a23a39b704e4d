// Calls and returns in machine IR, whose operands are pinned to a convention's registers, and what a function must save.

import { byteTable } from "../../ir/support/tables.js";
import { type InstrInfo, infoOf } from "../machine/info.js";
import { type MachineFunction, markRegisters, UNSET } from "../machine/machine.js";
import type { Instr, Register } from "../machine/operand.js";
import { madeByHand } from "../machine/pseudos.js";
import type { Bank } from "../regalloc/bank.js";
import type { Place } from "./convention.js";

/** Its results, its callee, and then its arguments. It changes every register that the bank doesn't preserve. */
export const CALL = madeByHand("CALL", [], ["callee"]);
/** Puts a function's results in their registers. It has no text. */
export const RESULTS = madeByHand("RESULTS", [], []);
export const RETURN = madeByHand("RETURN", [], []);

/** One of those three, with a place for each operand that is a register. It keeps the `id`. */
export function pinned(
  instruction: InstrInfo,
  results: readonly Place[],
  inputs: readonly (Place | undefined)[],
): InstrInfo {
  return infoOf({ ...instruction, resultCount: results.length }, instruction.id, [...results, ...inputs]);
}

/** The callee-saved units that an allocated function names, in order. */
export function unitsToSave(fn: MachineFunction, { shapes, preserved }: Pick<Bank, "shapes" | "preserved">): number[] {
  const isNamed = byteTable(fn.registerCount);
  const note = (instr: Instr) => markRegisters(fn, instr, 0, isNamed);
  for (const { body, exits } of fn.blocks) {
    body.forEach(note);
    exits.forEach(note);
  }
  const units = new Set<number>();
  for (let register = 0 as Register; register < fn.registerCount; register++) {
    const first = fn.placeOf(register);
    if (isNamed[register] === 0 || first === UNSET) continue;
    const end = first + (shapes[fn.classOf(register)]?.width ?? 0);
    for (let unit = first; unit < end; unit++) if (preserved?.[unit]) units.add(unit);
  }
  return [...units].sort((a, b) => a - b);
}
