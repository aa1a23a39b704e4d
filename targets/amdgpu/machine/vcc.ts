// Puts as many short-lived lane masks as it can in vcc, which the 32-bit forms of compares, carries and choices need.

import { byteTable, intTable } from "../../../ir/support/tables.js";
import type { MachineFunction } from "../../../src/machine/machine.js";
import { isRegister, isText } from "../../../src/machine/operand.js";
import { INLINE_ASM } from "../intrinsics/inline-asm.js";
import { isMask, type Plans } from "./plans.js";

const NOWHERE = -1;
const SEVERAL = -2;

/** Going backwards, it meets every read before its setting, and taking each mask that ends before the last one taken starts gives the most. */
export function assignVcc(fn: MachineFunction, plans: Plans): void {
  const { blocks, registerCount } = fn;
  const { isa, maskClass, vcc } = plans;
  const nowhere = isa.family.hasWave32 ? isa.implicit("null").index : undefined;
  /** By register: the one block that reads it, where it does so last, and whether a vector instruction is among the readers. */
  const readIn = intTable(registerCount, NOWHERE);
  const lastRead = intTable(registerCount);
  const isWanted = byteTable(registerCount);
  for (const { phis } of blocks)
    for (const { args } of phis) for (const arg of args) if (isRegister(arg)) readIn[arg] = SEVERAL;
  for (let id = blocks.length - 1; id >= 0; id--) {
    const { body } = blocks[id];
    let nextSet = body.length;
    for (let at = body.length - 1; at >= 0; at--) {
      const instr = body[at];
      const info = fn.info(instr);
      const plan = plans.of(info);
      for (let i = info.resultCount, count = fn.operandCount(instr); i < count; i++) {
        const register = fn.operand(instr, i);
        if (!isRegister(register) || fn.classOf(register) !== maskClass) continue;
        if (readIn[register] === NOWHERE) lastRead[register] = at;
        // A copy may give the register another name, under which it lives on.
        readIn[register] = plan && (readIn[register] === NOWHERE || readIn[register] === id) ? id : SEVERAL;
        const value = plan?.values[i];
        if (value && isMask(value)) isWanted[register] = 1;
      }
      if (plan?.readsVcc) nextSet = -1;
      // A call changes vcc, and so may inline assembly.
      if (info.pins || info.id === INLINE_ASM.id) nextSet = Math.min(nextSet, at);
      if (info.resultCount === 0) continue;
      const register = fn.operand(instr, info.resultCount - 1);
      if (!plan?.readsVcc && isText(register) && fn.text(register) === "vcc") nextSet = at;
      if (!plan || !isRegister(register) || fn.classOf(register) !== maskClass || fn.isVariable(register)) continue;
      const value = plan.values[info.resultCount - 1];
      const isCarryOrCompare = value !== undefined && isMask(value);
      const isUnread = readIn[register] === NOWHERE;
      const gains = isWanted[register] === 1 || (isCarryOrCompare && (plan.shorts.length > 0 || isUnread));
      if (isUnread && isCarryOrCompare && nowhere !== undefined && plan.shorts.length === 0)
        fn.setPlace(register, nowhere);
      else if (gains && (isUnread ? at < nextSet : readIn[register] === id && lastRead[register] <= nextSet)) {
        fn.setPlace(register, vcc);
        nextSet = at;
      }
    }
  }
}
