// Registers' names and operand codes. Operands.td lays out a code's bits.

import { type Register, register, type ValueInfo } from "./instruction.js";
import type { Isa } from "./isa.js";

export const VECTOR = 1 << 8;
const ACCUMULATOR = 1 << 9;
export const SCALAR = 1 << 10;

export const VGPRS = 256;
export const LAST_TRAP_REGISTER = 123;

function namedAs(isa: Isa, { index, dwords }: Register) {
  return isa.namedRegisters.find((named) => named.number === index && (named.dwords || dwords) === dwords);
}

const spell = (prefix: string, first: number, dwords: number) =>
  dwords === 1 ? prefix + first : `${prefix}[${first}:${first + dwords - 1}]`;

/** By file, width and first register, since code names the same few over and over. */
const spellings = { s: [] as string[][], v: [] as string[][], a: [] as string[][] };

function spellOnce({ file, index, dwords }: Register): string {
  const byWidth = file === "v" ? spellings.v : file === "s" ? spellings.s : spellings.a;
  byWidth[dwords] ??= new Array(VGPRS);
  byWidth[dwords][index] ??= spell(file, index, dwords);
  return byWidth[dwords][index];
}

/** Undefined if the family has no such register. */
export function registerName(isa: Isa, run: Register): string | undefined {
  const { file, index, dwords } = run;
  const { sgprs, firstTrapRegister, hasAgprs } = isa.family;
  if (index < 0 || (file === "a" && !hasAgprs)) return undefined;
  if (index + dwords <= (file === "s" ? sgprs : VGPRS)) return spellOnce(run);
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
  if (run.file !== "s") return run.index | VECTOR | (run.file === "a" ? ACCUMULATOR : 0);
  const named = run.index < isa.family.sgprs ? undefined : namedAs(isa, run);
  return (named?.codes[isa.familyIndex] ?? run.index) | SCALAR;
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
