// Removes the instructions whose results nothing reads, such as the high half of a sum that is only truncated. Knowing
// the last readers, it also ties each multiply-add to an addend that dies there, which gives it a short form.

import { hasEffects } from "../../../ir/effects.js";
import type { Node } from "../../../ir/module.js";
import { byteTable } from "../../../ir/tables.js";
import { type MachineBlock, type MachineFunction, MachineInstr } from "../../../src/machine/machine.js";
import { NO_INSTRUCTION } from "../../../src/machine/pseudos.js";
import { isVectorClass } from "../classes.js";
import type { Plan, Plans } from "./plans.js";

export function removeDeadInstructions({ blocks, classOf }: MachineFunction, plans: Plans): void {
  const isRead = byteTable(classOf.length);
  for (const { phis } of blocks) {
    for (const { args } of phis) for (const arg of args) if (typeof arg === "number") isRead[arg] = 1;
  }
  for (let id = blocks.length - 1; id >= 0; id--) {
    const block = blocks[id];
    const { body } = block;
    for (const { operands } of block.exits)
      for (const operand of operands) if (typeof operand === "number") isRead[operand] = 1;
    let kept = body.length;
    let wantsScc = false;
    for (let at = body.length - 1; at >= 0; at--) {
      let instruction = body[at];
      const { info, operands, origin } = instruction;
      const plan = plans.of(info);
      if (isIdle(instruction, plan, isRead) && !(wantsScc && plan?.setsScc)) {
        if (origin) body[--kept] = new MachineInstr(NO_INSTRUCTION, [], origin);
        continue;
      }
      if (plan) wantsScc = plan.readsScc || (wantsScc && !plan.setsScc);
      if (plan?.tiedInfo && gainsByTie(instruction, plan, block, at, classOf, isRead)) {
        instruction = new MachineInstr(plan.tiedInfo, operands, origin);
      }
      for (let i = info.resultCount; i < operands.length; i++) {
        const operand = operands[i];
        if (typeof operand === "number") isRead[operand] = 1;
      }
      body[--kept] = instruction;
    }
    if (kept > 0) block.body = body.slice(kept);
  }
}

function isIdle({ info, operands }: MachineInstr, plan: Plan | null, isRead: Uint8Array): boolean {
  if (info.resultCount === 0) return plan?.setsScc === true;
  for (let i = 0; i < info.resultCount; i++) {
    const result = operands[i];
    if (typeof result !== "number" || isRead[result]) return false;
  }
  return !plan || plan.access < 0 || !hasEffects(operands[plan.access] as Node);
}

/** How far back the addend's own instruction is looked for. One from another block may have to outlive a loop. */
const REACH = 64;

function gainsByTie(
  { operands }: MachineInstr,
  { shorts, values }: Plan,
  { body, phis }: MachineBlock,
  at: number,
  classOf: readonly number[],
  isRead: Uint8Array,
): boolean {
  const isVector = (index: number) => typeof operands[index] === "number" && isVectorClass(classOf[operands[index]]);
  if (operands.some((operand, i) => values[i] === undefined && (operand as Node).imm !== 0)) return false;
  const short = shorts.find(
    ({ tied, values }) => tied >= 0 && values.every(([value, from]) => value.takesInline || isVector(from)),
  );
  const addend = short && (operands[short.tied] as number);
  if (addend === undefined || isRead[addend]) return false;
  for (let before = at - 1; before >= 0 && before >= at - REACH; before--)
    if (body[before].operands[0] === addend) return true;
  return phis.length <= REACH && phis.some(({ result }) => result === addend);
}
