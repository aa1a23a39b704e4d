// Removes the instructions whose results nothing reads, such as the high half of a sum that is only truncated. Knowing
// the last readers, it also ties each multiply-add to an addend that dies there, which gives it a short form.

import { hasEffects } from "../../../ir/analysis/effects.js";
import { byteTable } from "../../../ir/support/tables.js";
import type { MachineBlock, MachineFunction } from "../../../src/machine/machine.js";
import { markRegisters } from "../../../src/machine/machine.js";
import { type Instr, isRegister } from "../../../src/machine/operand.js";
import { NO_INSTRUCTION } from "../../../src/machine/pseudos.js";
import { isVector } from "../classes.js";
import { INLINE_ASM } from "../intrinsics/inline-asm.js";
import { hasModifiers, type Plan, type Plans } from "./plans.js";

export function removeDeadInstructions(fn: MachineFunction, plans: Plans): void {
  const { blocks } = fn;
  const isRead = byteTable(fn.registerCount);
  for (const { phis } of blocks) {
    for (const { args } of phis) for (const arg of args) if (isRegister(arg)) isRead[arg] = 1;
  }
  for (let id = blocks.length - 1; id >= 0; id--) {
    const block = blocks[id];
    const { body } = block;
    for (const exit of block.exits) markRegisters(fn, exit, 0, isRead);
    let kept = body.length;
    let wantsScc = false;
    for (let at = body.length - 1; at >= 0; at--) {
      const instr = body[at];
      const info = fn.info(instr);
      const plan = plans.of(info);
      if (isIdle(fn, instr, plan, isRead) && !(wantsScc && plan?.setsScc)) {
        const origin = fn.origin(instr);
        if (origin) body[--kept] = fn.make(NO_INSTRUCTION, [], origin);
        continue;
      }
      if (plan) wantsScc = plan.readsScc || (wantsScc && !plan.setsScc);
      if (plan?.tiedInfo && gainsByTie(fn, plan, block, at, isRead)) fn.setInfo(instr, plan.tiedInfo);
      markRegisters(fn, instr, info.resultCount, isRead);
      body[--kept] = instr;
    }
    if (kept > 0) block.body = body.slice(kept);
  }
}

function isIdle(fn: MachineFunction, instr: Instr, plan: Plan | null, isRead: Uint8Array): boolean {
  const { resultCount, pins, id } = fn.info(instr);
  if (pins || id === INLINE_ASM.id) return false;
  if (resultCount === 0) return plan?.setsScc === true;
  for (let i = 0; i < resultCount; i++) {
    const result = fn.operand(instr, i);
    if (!isRegister(result) || isRead[result]) return false;
  }
  return !plan || plan.access < 0 || !hasEffects(fn.node(fn.operand(instr, plan.access)));
}

/** How far back the addend's own instruction is looked for. One from another block may have to outlive a loop. */
const REACH = 64;

function gainsByTie(
  fn: MachineFunction,
  plan: Plan,
  { body, phis }: MachineBlock,
  at: number,
  isRead: Uint8Array,
): boolean {
  const instr = body[at];
  if (hasModifiers(fn, instr, plan)) return false;
  const short = plan.shorts.find(
    ({ tied, values }) =>
      tied >= 0 && values.every(([value, from]) => value.takesInline || isVector(fn, fn.operand(instr, from))),
  );
  const addend = short && fn.operand(instr, short.tied);
  if (addend === undefined || !isRegister(addend) || isRead[addend]) return false;
  for (let before = at - 1; before >= 0 && before >= at - REACH; before--)
    if (fn.operand(body[before], 0) === addend && fn.operandCount(body[before]) > 0) return true;
  return phis.length <= REACH && phis.some(({ result }) => result === addend);
}
