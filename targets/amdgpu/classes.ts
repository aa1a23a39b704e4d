// The register classes of machine IR: a bank and a width. A lane mask is a scalar run as wide as the wave.

import type { Node } from "../../ir/core/module.js";
import type { MachineFunction } from "../../src/machine/machine.js";
import { isRegister, type Operand } from "../../src/machine/operand.js";
import type { RegisterClass } from "../../src/rules/rule.js";

export const WIDEST = 32;

export const scalarClass = (dwords: number): number => dwords - 1;
export const vectorClass = (dwords: number): number => WIDEST + dwords - 1;
export const isVectorClass = (registerClass: number): boolean => registerClass >= WIDEST;
export const dwordsOf = (registerClass: number): number => (registerClass % WIDEST) + 1;
export const wordsOf = ({ type }: Node): number => Math.ceil(type.bits / 32);

export const isVector = (fn: MachineFunction, operand: Operand): boolean =>
  isRegister(operand) && isVectorClass(fn.classOf(operand));

export const CLASSES: readonly RegisterClass[] = Array.from({ length: 2 * WIDEST }, (_, index) => {
  const prefix = isVectorClass(index) ? "v" : "s";
  const bits = 32 * dwordsOf(index);
  return { name: `${prefix.toUpperCase()}Reg_${bits}`, types: [], bits, prefix };
});
