// Selection makes a constant again at each use. This reads a fixed register that holds it in place, and reuses one that was
// made on every way here, since the last call.

import { signedValue } from "../../ir/core/constants.js";
import { type GlobalValue, isNode } from "../../ir/core/module.js";
import { Op } from "../../ir/core/ops.js";
import { CALL } from "../calls/instructions.js";
import type { MachineFunction, Referent } from "../machine/machine.js";
import { type Instr, isRegister, isText, type Operand } from "../machine/operand.js";
import { COPY, DONE, READY } from "../machine/pseudos.js";
import type { Machine } from "./machine.js";

export function shareConstants(fn: MachineFunction, machine: Machine): void {
  readFixedRegisters(fn, machine);
  reuseConstants(fn, machine);
}

const instructionsOf = ({ blocks }: MachineFunction) => blocks.flatMap(({ body, exits }) => [...body, ...exits]);

function readFixedRegisters(fn: MachineFunction, { registers, traits }: Machine): void {
  const all = instructionsOf(fn);
  const fixed = new Map<Operand, Operand>();
  for (const instr of all) {
    const [to, from] = fn.info(instr) === COPY ? fn.operands(instr) : [];
    if (from !== undefined && isRegister(to) && isText(from) && registers.constants.has(fn.text(from)))
      fixed.set(to, from);
  }
  for (const instr of fixed.size > 0 ? all : []) {
    const info = fn.info(instr);
    if (!traits.has(info) || info.hasTies) continue;
    // A copy that nothing reads any more costs nothing.
    for (let i = info.resultCount; i < fn.operandCount(instr); i++)
      fn.setOperand(instr, i, fixed.get(fn.operand(instr, i)) ?? fn.operand(instr, i));
  }
}

function spelled(operand: Referent): string {
  if (!isNode(operand)) return typeof operand === "number" ? `%${operand}` : String(operand);
  return operand.op === Op.Const ? String(signedValue(operand)) : `${(operand.aux as GlobalValue).name}+${operand.imm}`;
}

function reuseConstants(fn: MachineFunction, { registers, traits }: Machine): void {
  const room = Math.max(...registers.banks.map(({ size }) => size)) >> 2;
  // These would be copied, which is no cheaper than one instruction that makes them.
  const placed = new Set<Operand>(fn.blocks.flatMap(({ phis }) => phis.flatMap(({ args }) => args)));
  for (const instr of instructionsOf(fn)) {
    const info = fn.info(instr);
    if (info === COPY || info.pins) for (const operand of fn.operands(instr)) placed.add(operand);
  }
  const replacements = new Int32Array(fn.registerCount).fill(-1);
  const constants = new Set<Operand>();
  const current = (operand: Operand) =>
    isRegister(operand) && replacements[operand] >= 0 ? (replacements[operand] as Operand) : operand;
  const atEnd: Map<string, Operand>[] = [];
  for (const block of fn.blocks) {
    // A block that has yet to have its turn knows nothing.
    const ways = block.preds.map(({ id }) => atEnd[id]);
    const known = new Map([...(ways[0] ?? [])].filter(([key, held]) => ways.every((way) => way?.get(key) === held)));
    let isAmongSteps = false;
    atEnd[block.id] = known;
    block.body = block.body.filter((instr: Instr) => {
      const info = fn.info(instr);
      if (info.id === CALL.id) known.clear();
      if (info === READY || info === DONE) isAmongSteps = info === READY;
      if (isAmongSteps || !traits.get(info)?.isRematerializable || info.resultCount !== 1) return true;
      const [result, ...inputs] = fn.operands(instr).map(current);
      const varies = (it: Operand) =>
        isRegister(it) ? !constants.has(it) : isText(it) && !registers.constants.has(fn.text(it));
      if (!isRegister(result) || inputs.some(varies)) return true;
      constants.add(result);
      if (placed.has(result)) return true;
      const key = `${info.id} ${inputs.map((input) => spelled(fn.referent(input)))}`;
      const earlier = known.get(key);
      known.delete(key);
      known.set(key, earlier ?? result);
      if (known.size > room) known.delete(known.keys().next().value as string);
      if (earlier !== undefined) replacements[result] = earlier;
      return earlier === undefined;
    });
  }
  fn.replaceRegisters(replacements);
}
