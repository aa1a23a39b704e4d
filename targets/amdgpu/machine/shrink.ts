// Picks the shortest form of an instruction whose registers are known.

import type { MachineFunction } from "../../../src/machine/machine.js";
import type { Instr } from "../../../src/machine/operand.js";
import { inlineCode } from "../isa/constants.js";
import type { ValueInfo } from "../isa/instruction.js";
import { FIRST_VGPR, namesRegister, namesVgpr, slotOf } from "../isa/operands.js";
import { hasModifiers, type Plan, type Plans, type Short } from "./plans.js";
import { constantFor } from "./words.js";

/** Why an instruction keeps its 64-bit form. */
export enum Obstacle {
  None = "",
  NoShortForm = "it has no 32-bit form",
  Modifier = "only the 64-bit form has modifiers",
  Mask = "its lane mask is not in vcc",
  Source = "the 32-bit form needs its second source in a VGPR",
  Tie = "the 32-bit form would overwrite its addend",
  Reach = "the 32-bit form reaches only v0 to v127",
}

/** `registers` has the real operand for each of the instruction's that is a register. */
export function shortFormOf(
  fn: MachineFunction,
  instr: Instr,
  plan: Plan,
  registers: Int32Array,
  plans: Plans,
): Short | undefined {
  const { shorts } = plan;
  if (shorts.length === 0 || hasModifiers(fn, instr, plan)) return undefined;
  for (let i = 0; i < shorts.length; i++)
    if (obstacleTo(shorts[i], fn, instr, plan, registers, plans) === Obstacle.None) return shorts[i];
  return undefined;
}

/** What stands in the way of the likeliest one, if there is none. */
export function whyLong(fn: MachineFunction, instr: Instr, plan: Plan, registers: Int32Array, plans: Plans): Obstacle {
  if (plan.opcode.form.variant !== "e64") return Obstacle.None;
  if (plan.shorts.length === 0) return Obstacle.NoShortForm;
  return hasModifiers(fn, instr, plan)
    ? Obstacle.Modifier
    : obstacleTo(plan.shorts[0], fn, instr, plan, registers, plans);
}

function obstacleTo(
  { values, inVcc, tied }: Short,
  fn: MachineFunction,
  instr: Instr,
  plan: Plan,
  registers: Int32Array,
  { isa, vcc }: Plans,
): Obstacle {
  for (let i = 0; i < inVcc.length; i++) if (slotOf(registers[inVcc[i]]) !== vcc) return Obstacle.Mask;
  if (tied >= 0 && registers[tied] !== registers[0]) return Obstacle.Tie;
  for (let i = 0; i < values.length; i++) {
    const value = values[i][0];
    const from = values[i][1];
    const register = registers[from];
    if (namesVgpr(register)) {
      if (!value.takesVgpr) return Obstacle.Source;
      if (value.half === "top bit" && slotOf(register) >= FIRST_VGPR + 128) return Obstacle.Reach;
    } else if (!(namesRegister(register) ? value.takesSgpr : value.takesLiteral)) return Obstacle.Source;
    else if (!namesRegister(register) && !value.takesInline) {
      // An inline constant would gain nothing as a literal, and might not fit the constant bus.
      const constant = constantFor(fn.node(fn.operand(instr, from)), plan.values[from] as ValueInfo);
      if (inlineCode(isa.family, constant, value.type) !== undefined) return Obstacle.Source;
    }
  }
  return Obstacle.None;
}
