// Puts as many short-lived lane masks as it can in vcc, which the 32-bit forms of compares, carries and choices need.

import { byteTable, intTable } from "../../../ir/tables.js";
import type { MachineFunction, MachineInstr } from "../../../src/machine/machine.js";
import { isMask, type Plans } from "./plans.js";

const NOWHERE = -1;
const SEVERAL = -2;

export function assignVcc({ blocks, classOf, placeOf, variables }: MachineFunction, plans: Plans): void {
  const { isa, maskClass } = plans;
  const vcc = isa.implicit("vcc").index;
  const nowhere = isa.family.hasWave32 ? isa.implicit("null").index : undefined;
  /** By register: the one block that reads it, where it does so last, and whether a vector instruction is among the readers. */
  const readIn = intTable(classOf.length, NOWHERE);
  const lastRead = intTable(classOf.length);
  const isWanted = byteTable(classOf.length);
  const note = ({ info, operands }: MachineInstr, id: number, at: number) => {
    for (let i = info.resultCount; i < operands.length; i++) {
      const register = operands[i];
      if (typeof register !== "number" || classOf[register] !== maskClass) continue;
      const plan = plans.of(info);
      const value = plan?.values[i];
      // A copy may give the register another name, under which it lives on.
      readIn[register] = plan && (readIn[register] === NOWHERE || readIn[register] === id) ? id : SEVERAL;
      lastRead[register] = at;
      if (value && isMask(value)) isWanted[register] = 1;
    }
  };
  for (const { id, phis, body } of blocks) {
    for (const { args } of phis) for (const arg of args) if (typeof arg === "number") readIn[arg] = SEVERAL;
    for (let at = 0; at < body.length; at++) note(body[at], id, at);
  }

  // Going backwards, taking each mask that ends before the last one taken starts gives the most.
  for (const { id, body } of blocks) {
    let nextSet = body.length;
    for (let at = body.length - 1; at >= 0; at--) {
      const { info, operands } = body[at];
      const plan = plans.of(info);
      const register = operands[info.resultCount - 1];
      if (plan?.readsVcc) nextSet = -1;
      else if (register === "vcc") nextSet = at;
      if (!plan || typeof register !== "number" || classOf[register] !== maskClass || variables.has(register)) continue;
      const value = plan.values[info.resultCount - 1];
      const isCarryOrCompare = value !== undefined && isMask(value);
      const isUnread = readIn[register] === NOWHERE;
      const gains = isWanted[register] === 1 || (isCarryOrCompare && (plan.shorts.length > 0 || isUnread));
      if (isUnread && isCarryOrCompare && nowhere !== undefined && plan.shorts.length === 0)
        placeOf[register] = nowhere;
      else if (gains && (isUnread ? at < nextSet : readIn[register] === id && lastRead[register] <= nextSet)) {
        placeOf[register] = vcc;
        nextSet = at;
      }
    }
  }
}
