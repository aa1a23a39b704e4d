// A type may be in several register classes. This copies each value that is in another class than its reader wants.

import type { MachineFunction } from "../machine/machine.js";
import { type Instr, isRegister, type Operand } from "../machine/operand.js";
import { COPY, DONE, READY } from "../machine/pseudos.js";
import type { Machine } from "./machine.js";

export function copyAcrossClasses(fn: MachineFunction, { traits, registers }: Machine): void {
  if (registers.banks.length === 1) return;
  const fitted = (operand: Operand, wanted: number, copies: Instr[]): Operand => {
    if (!isRegister(operand) || wanted < 0 || fn.classOf(operand) === wanted) return operand;
    const copy = fn.newRegister(wanted);
    copies.push(fn.make(COPY, [copy, operand]));
    return copy;
  };
  for (const block of fn.blocks) {
    const body: Instr[] = [];
    const exits: Instr[] = [];
    /** While a rule's steps go by: what they have set. A copy of anything else comes before them all. */
    let set: Set<Operand> | undefined;
    let waiting: Instr[] = [];
    for (const [index, instr] of [...block.body, ...block.exits].entries()) {
      const info = fn.info(instr);
      const out = index < block.body.length ? body : exits;
      if (info === READY) set = new Set();
      for (let i = 0; i < fn.operandCount(instr); i++) {
        const operand = fn.operand(instr, i);
        const pin = info.pins?.[i];
        const wanted = pin ? registers.classOf(pin.bank) : (traits.get(info)?.parts[i]?.registerClass ?? -1);
        if (i < info.resultCount) set?.add(operand);
        else fn.setOperand(instr, i, fitted(operand, wanted, set?.has(operand) ? waiting : body));
      }
      waiting.push(instr);
      if (info === DONE) set = undefined;
      if (set) continue;
      out.push(...waiting);
      waiting = [];
    }
    [block.body, block.exits] = [body, exits];
  }
  for (const { phis, preds } of fn.blocks) {
    for (const { result, args } of phis)
      for (const [edge, arg] of args.entries()) args[edge] = fitted(arg, fn.classOf(result), preds[edge].body);
  }
}
