// Registers' names and operand codes. Operands.td lays out a code's bits.

import { type Register, register, type ValueInfo } from "./instruction.js";
import type { Isa } from "./isa.js";
import { ACCUMULATOR, packRegister, SCALAR, slotOf, VECTOR, VGPRS } from "./operands.js";

export const LAST_TRAP_REGISTER = 123;

function namedAs(isa: Isa, { index, dwords }: Register) {
  return isa.namedRegisters.find((named) => named.number === index && (named.dwords || dwords) === dwords);
}

const spell = (prefix: string, first: number, dwords: number) =>
  dwords === 1 ? prefix + first : `${prefix}[${first}:${first + dwords - 1}]`;

/** Undefined if the family has no such register. */
export function registerName(isa: Isa, run: Register): string | undefined {
  const { file, index, dwords } = run;
  const { sgprs, firstTrapRegister, hasAgprs } = isa.family;
  if (index < 0 || (file === "a" && !hasAgprs)) return undefined;
  if (index + dwords <= (file === "s" ? sgprs : VGPRS)) return spell(file, index, dwords);
  if (file !== "s") return undefined;
  const isTrap = index >= firstTrapRegister && index + dwords - 1 <= LAST_TRAP_REGISTER;
  return isTrap ? spell("ttmp", index - firstTrapRegister, dwords) : namedAs(isa, run)?.names[0];
}

/** What a run's first number must be a multiple of. */
export function alignmentOf(isa: Isa, { file, index, dwords }: Register): number {
  if (file !== "s") return dwords > 1 && isa.family.hasAgprs ? 2 : 1;
  return index > LAST_TRAP_REGISTER ? 1 : dwords > 2 ? 4 : dwords;
}

export function registerCode(isa: Isa, run: Register): number {
  return isa.codes[slotOf(packRegister(run))];
}

/** The whole code, given the bits of it that an operand's field holds. The operand's class implies the others. */
export function completeCode({ mask, files }: ValueInfo, held: number): number {
  const isVector =
    mask & VECTOR ? held & VECTOR : mask & SCALAR ? !(held & SCALAR) : files.includes("v") || files === "a";
  if (!isVector) return (held & 0xff) | SCALAR;
  const isAccumulator = mask & ACCUMULATOR ? held & ACCUMULATOR : files === "a";
  return (held & 0xff) | VECTOR | (isAccumulator ? ACCUMULATOR : 0);
}

export function registerOfCode(isa: Isa, code: number, dwords: number): Register {
  const number = code & 0xff;
  if (code & VECTOR) return register(code & ACCUMULATOR ? "a" : "v", number, dwords);
  const named = isa.namedRegisters.find(({ codes }) => codes[isa.familyIndex] === number);
  return register("s", named?.number ?? number, dwords);
}
