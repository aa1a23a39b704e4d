// Picks the shortest form of an instruction whose registers are known.

import { inlineCode } from "../isa/constants.js";
import { type Constant, constant, type Instruction, type Operand, type Register } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import type { Plan, Short } from "./plans.js";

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

/** `operands` are in the order of the plan's. Gives the short instruction, or what stands in the way of the likeliest one. */
export function shrink(isa: Isa, { shorts, values }: Plan, operands: readonly Operand[]): Instruction | Obstacle {
  if (shorts.length === 0) return Obstacle.NoShortForm;
  for (let i = 0; i < operands.length; i++) if (values[i] === undefined && operands[i] !== 0) return Obstacle.Modifier;
  let first = Obstacle.None;
  for (const short of shorts) {
    const obstacle = obstacleTo(isa, short, operands);
    first ||= obstacle;
    if (obstacle) continue;
    const named: Record<string, Operand> = {};
    for (const [{ name }, from] of short.values) named[name] = operands[from];
    return { opcode: short.opcode, operands: named };
  }
  return first;
}

function obstacleTo(isa: Isa, { values, inVcc, tied }: Short, operands: readonly Operand[]): Obstacle {
  for (const index of inVcc)
    if ((operands[index] as Register).index !== isa.implicit("vcc").index) return Obstacle.Mask;
  if (tied >= 0 && (operands[tied] as Register).index !== (operands[0] as Register).index) return Obstacle.Tie;
  for (const [value, from] of values) {
    const operand = operands[from] as Register | Constant;
    if (operand.kind === "register") {
      if (!value.files.includes(operand.file)) return Obstacle.Source;
      if (value.half === "top bit" && operand.file === "v" && operand.index >= 128) return Obstacle.Reach;
    } else if (!value.takesLiteral) return Obstacle.Source;
    // An inline constant would gain nothing as a literal, and might not fit the constant bus.
    else if (!value.takesInline && inlineCode(isa.family, operand, value.type) !== undefined) return Obstacle.Source;
  }
  return Obstacle.None;
}

function reversed(word: number): number {
  let result = 0;
  for (let bit = 0; bit < 32; bit++) result = (result << 1) | ((word >>> bit) & 1);
  return result;
}

/** Sets one register, without a literal if there is a way. None of these changes SCC. */
export function move(isa: Isa, to: Register, from: Register | Constant): Instruction {
  const isVector = to.file === "v";
  const make = (name: string, src0: Operand) => ({
    opcode: isa.opcode(name),
    operands: isVector ? { vdst: to, src0 } : { sdst: to, src0 },
  });
  if (from.kind === "constant" && inlineCode(isa.family, from, "i32") === undefined) {
    const word = from.low | 0;
    const mirror = reversed(word);
    if (mirror >= -16 && mirror <= 64) return make(isVector ? "V_BFREV_B32_e32" : "S_BREV_B32", constant(mirror));
    if (!isVector && word === (word << 16) >> 16) {
      return { opcode: isa.opcode("S_MOVK_I32"), operands: { sdst: to, simm16: word & 0xffff } };
    }
  }
  return make(isVector ? "V_MOV_B32_e32" : "S_MOV_B32", from);
}

/** One move for two neighbouring ones, if there is such. */
export function pairedMove(isa: Isa, low: Instruction, high: Instruction): Instruction | undefined {
  const isVector = low.opcode.name === "V_MOV_B32_e32";
  if (low.opcode !== high.opcode || (!isVector && low.opcode.name !== "S_MOV_B32")) return undefined;
  const opcode = isa.find(isVector ? "V_MOV_B64_e32" : "S_MOV_B64");
  const result = isVector ? "vdst" : "sdst";
  const to = joined(isa, low.operands[result] as Register, high.operands[result] as Register);
  const src0 = to && joined(isa, low.operands.src0 as Register | Constant, high.operands.src0 as Register | Constant);
  return opcode && src0 && { opcode, operands: { [result]: to, src0 } };
}

function joined(isa: Isa, low: Register | Constant, high: Register | Constant): Register | Constant | undefined {
  if (low.kind === "constant" && high.kind === "constant") {
    const both = constant(low.low, high.low);
    return inlineCode(isa.family, both, "i64") === undefined ? undefined : both;
  }
  if (low.kind === "constant" || high.kind === "constant" || low.file !== high.file) return undefined;
  return low.index % 2 === 0 && high.index === low.index + 1 ? { ...low, dwords: 2 } : undefined;
}
