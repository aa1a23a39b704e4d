// From an instruction to its words.

import { fail } from "../../../ir/diagnostics.js";
import { constantCode, faultOf, isLiteral, operandOf } from "./check.js";
import { LITERAL, literalWord } from "./constants.js";
import type { Form, Instruction, Reference } from "./instruction.js";
import type { Isa } from "./isa.js";
import { registerCode, SCALAR } from "./registers.js";
import type { Segment } from "./table.js";

export interface Encoded {
  /** Unsigned. */
  readonly words: number[];
  /** What is still to be filled in: the low half of the first word for a branch, or else the last word. */
  readonly fixup?: { readonly target: Reference; readonly isBranch: boolean };
}

/** Refuses an instruction that the processor does not have or allow. */
export function encode(isa: Isa, instruction: Instruction): Encoded {
  const fault = faultOf(isa, instruction);
  if (fault) fail(`${fault.instruction.opcode.mnemonic}${fault.operand && `, ${fault.operand}`}: ${fault.message}`);
  return encodeChecked(isa, instruction);
}

function put(words: number[], segments: readonly Segment[], value: number): void {
  for (const segment of segments) {
    const at = segment[1];
    words[at >> 5] = (words[at >> 5] | (((value >> segment[0]) & ((1 << segment[2]) - 1)) << (at & 31))) >>> 0;
  }
}

/** The hardware ignores a 64-bit form's unused sources. LLVM 22 leaves them zero, and LLVM 23 gives them the constant 0. */
export const FILLERS = [0, 0x80];

/** The assembler fills unused sources with this symbol's value. To any other it is a local name that nothing uses. */
export const FILLER_SYMBOL = ".Lunused_sources";

function fill(words: number[], { encoding: { fields }, values }: Form, filler: number): void {
  if (!fields.src2) return;
  for (const source of ["src0", "src1", "src2"]) {
    if (!values.some(({ name, isWritten }) => isWritten && name === source)) put(words, fields[source] ?? [], filler);
  }
}

/** For an instruction in which `faultOf` finds nothing. */
export function encodeChecked(isa: Isa, instruction: Instruction, filler = 0): Encoded {
  const words = instruction.opcode.form.encoding.words.slice();
  if (filler) fill(words, instruction.opcode.form, filler);
  let literal: number | undefined;
  let fixup: Encoded["fixup"];

  for (let half: Instruction | undefined = instruction; half; half = half.second) {
    const { opcode, operands } = half;
    put(words, opcode.form.encoding.fields.op, opcode.number);
    for (const info of opcode.form.numbers) {
      const value = operands[info.name] ?? info.default;
      if (typeof value === "number") put(words, info.segments, value);
      else if (value.kind === "reference") fixup = { target: value, isBranch: true };
    }
    for (const info of opcode.form.values) {
      const value = operandOf(half, info);
      if (typeof value !== "object" || !info.isWritten) continue;
      if (info.sourceModifiers)
        put(words, info.sourceModifiers.segments, Number(operands[info.sourceModifiers.name] ?? 0));
      if (value.kind === "register") {
        put(words, info.segments, registerCode(isa, value) | (value.high && info.half === "top bit" ? 128 : 0));
        if (value.high && typeof info.half === "object") put(words, [[0, info.half.instructionBit, 1]], 1);
      } else if (value.kind === "reference") {
        put(words, info.segments, LITERAL | SCALAR);
        literal = 0;
        fixup = { target: value, isBranch: false };
      } else {
        const code = constantCode(isa, value, info);
        put(words, info.segments, code | SCALAR);
        if (code === LITERAL) literal = literalWord(value, info.type);
      }
    }
  }
  if (literal !== undefined) words.push(literal);
  return { words, fixup };
}

/** In bytes, without encoding it. */
export function sizeOf(isa: Isa, instruction: Instruction): number {
  const fixed = 4 * instruction.opcode.form.encoding.words.length;
  for (let half: Instruction | undefined = instruction; half; half = half.second) {
    for (const info of half.opcode.form.values) {
      if (info.takesLiteral && isLiteral(isa, half.operands[info.name], info)) return fixed + 4;
    }
  }
  return fixed;
}
