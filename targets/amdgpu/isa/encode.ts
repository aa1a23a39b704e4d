// From an instruction to its words.

import { fail } from "../../../ir/support/diagnostics.js";
import { putBits, putField } from "../../../src/machine/encoding.js";
import { faultOf } from "./check.js";
import type { Form, Instruction, Opcode, Reference } from "./instruction.js";
import type { Isa } from "./isa.js";
import { literalIndex, MOST_OPERANDS, namesLiteral, namesRegister, packOperands, SCALAR, slotOf } from "./operands.js";
import { piecesOf } from "./pieces.js";

/** In words, with a literal. */
export const LONGEST_INSTRUCTION = 3;

/**
 * Writes the instruction whose operands start at `at` from `words[to]` on, and gives its size in words. The second half
 * of a dual-issue pair goes over the first, whose size is `sizeSoFar`.
 */
export function encodeOperands(
  isa: Isa,
  { form, number }: Opcode,
  operands: Int32Array,
  at: number,
  words: Int32Array,
  to: number,
  sizeSoFar = 0,
): number {
  const { encoding } = form;
  const pieces = piecesOf(form);
  const fixed = encoding.words.length;
  let size = sizeSoFar || fixed;
  if (sizeSoFar === 0) for (let i = 0; i < fixed; i++) words[to + i] = encoding.words[i];
  const { codes } = isa;
  for (let i = 0; i < pieces.length; i++) {
    const { index, isValue, from, mask, bit } = pieces[i];
    let value = index < 0 ? number : operands[at + index];
    if (isValue) {
      if (namesLiteral(value)) {
        words[to + fixed] = operands[at + literalIndex(form)];
        size = fixed + 1;
      }
      value = (value & ~0xffff) | (namesRegister(value) ? codes[slotOf(value)] : slotOf(value) | SCALAR);
    }
    putBits(words, to, bit, (value >> from) & mask);
  }
  return size;
}

export interface Encoded {
  /** Unsigned. */
  readonly words: number[];
  /** What is still to be filled in: the low half of the first word for a branch, or else the last word. */
  readonly fixup?: { readonly target: Reference; readonly isBranch: boolean };
}

/** Refuses an instruction that the processor does not have or allow. */
export function check(isa: Isa, instruction: Instruction): void {
  const fault = faultOf(isa, instruction);
  if (fault) fail(`${fault.instruction.opcode.mnemonic}${fault.operand && `, ${fault.operand}`}: ${fault.message}`);
}

export function encode(isa: Isa, instruction: Instruction): Encoded {
  check(isa, instruction);
  return encodeChecked(isa, instruction);
}

/** The hardware ignores a 64-bit form's unused sources. LLVM 22 leaves them zero, and LLVM 23 gives them the constant 0. */
export const FILLERS = [0, 0x80];

/** The assembler fills unused sources with this symbol's value. To any other it is a local name that nothing uses. */
export const FILLER_SYMBOL = ".Lunused_sources";

function fill(words: Int32Array, { encoding: { fields }, values }: Form, filler: number): void {
  if (!fields.src2) return;
  for (const source of ["src0", "src1", "src2"]) {
    if (!values.some(({ name, isWritten }) => isWritten && name === source))
      putField(words, fields[source] ?? [], BigInt(filler));
  }
}

const operands = new Int32Array(MOST_OPERANDS);
const words = new Int32Array(LONGEST_INSTRUCTION);

/** For an instruction in which `faultOf` finds nothing. */
export function encodeChecked(isa: Isa, instruction: Instruction, filler = 0): Encoded {
  let size = 0;
  let fixup: Encoded["fixup"];
  for (let half: Instruction | undefined = instruction; half; half = half.second) {
    const { opcode } = half;
    packOperands(isa.family, half, operands, (target) => {
      fixup = { target, isBranch: opcode.form.target >= 0 };
      return 0;
    });
    size = encodeOperands(isa, opcode, operands, 0, words, 0, size);
  }
  if (filler) fill(words, instruction.opcode.form, filler);
  const unsigned: number[] = [];
  for (let i = 0; i < size; i++) unsigned.push(words[i] >>> 0);
  return { words: unsigned, fixup };
}
