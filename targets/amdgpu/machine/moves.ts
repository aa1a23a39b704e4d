// The real instructions that set one register, or two neighbours. None of these changes SCC.

import type { Instr } from "../../../src/machine/operand.js";
import { inlineCode, inlineConstant, LITERAL } from "../isa/constants.js";
import { type Constant, constant } from "../isa/instruction.js";
import { MOST_OPERANDS, namesLiteral, namesRegister, namesVgpr, registerAt, slotOf } from "../isa/operands.js";
import type { Code } from "../late/code.js";

const operands = new Int32Array(MOST_OPERANDS);

/** All these opcodes have a result, a source, and nothing else. */
function unary(code: Code, pseudo: string, to: number, from: number, literal = 0): Instr {
  operands[0] = to;
  operands[1] = from;
  operands[2] = literal;
  return code.make(code.infoNamed(pseudo), operands);
}

const plainMove = (to: number) => (namesVgpr(to) ? "V_MOV_B32_e32" : "S_MOV_B32");

export function move(code: Code, to: number, from: number): Instr {
  return unary(code, plainMove(to), to, from);
}

function reversed(word: number): number {
  let result = 0;
  for (let bit = 0; bit < 32; bit++) result = (result << 1) | ((word >>> bit) & 1);
  return result;
}

/** Without a literal, if there is a way. */
export function moveWord(code: Code, to: number, word: number): Instr {
  const { family } = code.isa;
  const inline = inlineCode(family, constant(word), "i32");
  if (inline !== undefined) return move(code, to, inline);
  const mirror = reversed(word);
  if (mirror >= -16 && mirror <= 64) {
    const pseudo = namesVgpr(to) ? "V_BFREV_B32_e32" : "S_BREV_B32";
    return unary(code, pseudo, to, inlineCode(family, constant(mirror), "i32") as number);
  }
  if (!namesVgpr(to) && word === (word << 16) >> 16) return unary(code, "S_MOVK_I32", to, word & 0xffff);
  return unary(code, plainMove(to), to, LITERAL, word);
}

/** One move for two neighbouring ones, if there is such. */
export function pairedMove(code: Code, low: Instr, high: Instr): Instr | undefined {
  const { name } = code.opcode(low);
  const pseudo = name === "V_MOV_B32_e32" ? "V_MOV_B64_e32" : name === "S_MOV_B32" ? "S_MOV_B64" : undefined;
  if (!pseudo || code.info(low) !== code.info(high) || !code.isa.find(pseudo)) return undefined;
  const to = joined(code.operand(low, 0), code.operand(high, 0));
  if (to === undefined) return undefined;
  const [first, second] = [code.operand(low, 1), code.operand(high, 1)];
  const from =
    namesRegister(first) || namesRegister(second)
      ? joined(first, second)
      : inlineCode(code.isa.family, constant(wordMoved(code, low), wordMoved(code, high)), "i64");
  return from === undefined ? undefined : unary(code, pseudo, to, from);
}

function joined(low: number, high: number): number | undefined {
  return namesRegister(low) && low % 2 === 0 && high === low + 1 ? registerAt(slotOf(low), 2) : undefined;
}

function wordMoved(code: Code, instr: Instr): number {
  const source = code.operand(instr, 1);
  return namesLiteral(source) ? code.operand(instr, 2) : (inlineConstant(source, "i32") as Constant).low;
}
