// A real instruction's operands as integers, which is how the last passes edit them and the encoder and the printer read
// them. There is one for each of its form's `operands`, in that order, and then the literal's word. A number is itself,
// and a branch's may be a label. A value packs a register or a constant's code with its modifiers.

import { constantCode, inlineConstant, LITERAL, literalConstant, literalWord } from "./constants.js";
import {
  type Constant,
  type Form,
  type Instruction,
  type Opcode,
  type Operand,
  type Reference,
  type Register,
  register,
  type ValueInfo,
} from "./instruction.js";
import type { Family } from "./table.js";

// Slots number the registers in one row: the scalar file, VGPRs, then accumulation registers.
export const FIRST_VGPR = 256;
export const FIRST_AGPR = 512;
export const VGPRS = 256;

// The bits of an operand code, which Operands.td lays out.
export const VECTOR = 1 << 8;
export const ACCUMULATOR = 1 << 9;
export const SCALAR = 1 << 10;

/** A value that is left out, as one of a tied pair may be. */
export const ABSENT = 0;
export const HIGH_BIT = 16;
export const MODIFIERS_BIT = 17;
/** With it, the literal's word only numbers a reference to a symbol. */
const SYMBOLIC = 1 << 20;
export const SYMBOL = LITERAL | SYMBOLIC;

export const registerAt = (slot: number, dwords = 1): number => slot | (dwords << 10);
export const sgpr = (index: number, dwords = 1): number => registerAt(index, dwords);
export const vgpr = (index: number, dwords = 1): number => registerAt(FIRST_VGPR + index, dwords);

/** A register's first slot, or a constant's code. */
export const slotOf = (value: number): number => value & 1023;
/** 0 for a constant. */
export const dwordsIn = (value: number): number => (value >> 10) & 63;
export const modifiersOf = (value: number): number => (value >> MODIFIERS_BIT) & 7;
export const isHighHalf = (value: number): boolean => ((value >> HIGH_BIT) & 1) === 1;

export const namesRegister = (value: number): boolean => dwordsIn(value) > 0;
export const namesVgpr = (value: number): boolean => slotOf(value) >= FIRST_VGPR && slotOf(value) < FIRST_AGPR;
export const namesLiteral = (value: number): boolean => (value & 0xffff) === LITERAL;
export const namesSymbol = (value: number): boolean => (value & SYMBOLIC) !== 0;

/** Where the literal is, which is last. */
export const literalIndex = (form: Form): number => form.operands.length;

export function packRegister({ file, index, dwords, high }: Register): number {
  const first = file === "s" ? 0 : file === "v" ? FIRST_VGPR : FIRST_AGPR;
  return registerAt(first + index, dwords) | (high ? 1 << HIGH_BIT : 0);
}

export function unpackRegister(value: number): Register {
  const slot = slotOf(value);
  const run = register(slot < FIRST_VGPR ? "s" : slot < FIRST_AGPR ? "v" : "a", slot % FIRST_VGPR, dwordsIn(value));
  return isHighHalf(value) ? { ...run, high: true } : run;
}

/** Sets a value to a constant, and the literal if it needs that. */
export function setConstant(family: Family, form: Form, operands: Int32Array, info: ValueInfo, value: Constant): void {
  operands[info.index] = constantCode(family, value, info);
  if (operands[info.index] === LITERAL) operands[literalIndex(form)] = literalWord(value, info.type) ?? 0;
}

/** Puts an instruction's named operands in their places. `numberOf` gives what stands for a reference. */
export function packOperands(
  family: Family,
  { opcode: { form }, operands: named }: Instruction,
  operands: Int32Array,
  numberOf: (target: Reference) => number,
): void {
  operands[literalIndex(form)] = 0;
  for (const { index, name, default: byDefault } of form.numbers) {
    const value = named[name] ?? byDefault;
    operands[index] = typeof value === "number" ? value : numberOf(value as Reference);
  }
  for (const info of form.values) {
    const { index, name, tiedTo, isWritten, sourceModifiers } = info;
    const value = named[name] ?? (isWritten && tiedTo !== undefined ? named[tiedTo] : undefined);
    if (typeof value !== "object") operands[index] = ABSENT;
    else if (value.kind === "register") operands[index] = packRegister(value);
    else if (value.kind === "constant") setConstant(family, form, operands, info, value);
    else {
      operands[index] = SYMBOL;
      operands[literalIndex(form)] = numberOf(value);
    }
    if (sourceModifiers) operands[index] |= Number(named[info.modifiersName] ?? 0) << MODIFIERS_BIT;
  }
}

/** The reverse, but that a branch keeps its number. */
export function unpackOperands(opcode: Opcode, operands: Int32Array, references: readonly Reference[]): Instruction {
  const { form } = opcode;
  const literal = operands[literalIndex(form)];
  const named: Record<string, Operand | undefined> = {};
  for (const { index, name } of form.numbers) named[name] = operands[index];
  for (const { index, name, type, modifiersName } of form.values) {
    const value = operands[index];
    if (namesRegister(value)) named[name] = unpackRegister(value);
    else if (namesSymbol(value)) named[name] = references[literal];
    else named[name] = namesLiteral(value) ? literalConstant(literal >>> 0, type) : inlineConstant(slotOf(value), type);
    named[modifiersName] = modifiersOf(value);
  }
  return { opcode, operands: named };
}

/** More than any instruction has, with its literal and what the late passes keep after that. */
export const MOST_OPERANDS = 32;
