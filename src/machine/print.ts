// Prints machine instructions from their records' assembly text.

import { fail } from "../../ir/diagnostics.js";
import type { Node } from "../../ir/module.js";
import type { Instruction } from "../rules/rule.js";
import type { MachineInstr, Operand } from "./machine.js";
import type { TextWriter } from "./text.js";

export interface OperandPrinter {
  readonly out: TextWriter;
  operand(operand: Operand): void;
  /** Prints the operands from `first` on that a record's PrintMethod stands for. */
  method(name: string, operands: readonly Operand[], first: number): void;
}

export function printInstruction({ info, operands }: MachineInstr, printer: OperandPrinter): void {
  const { syntax } = info;
  for (let p = 0; p < syntax.length; p++) {
    const piece = syntax[p];
    if (typeof piece === "string") {
      printer.out.add(piece);
      continue;
    }
    let first = 0;
    for (let i = 0; i < piece; i++) first += info.operands[i].width;
    const { printMethod, spellings } = info.operands[piece];
    if (spellings.length > 0) printer.out.add(spellingOf(info, piece, operands[first]));
    else if (printMethod.length === 0) printer.operand(operands[first]);
    else printer.method(printMethod, operands, first);
  }
}

/** The text that a number picks for the operand at that index. */
export function spellingOf(info: Instruction, index: number, operand: Operand): string {
  const { name, spellings } = info.operands[index];
  const { imm } = operand as Node;
  return spellings[imm] ?? fail(`$${name} of ${info.name} has no spelling for ${imm}`);
}
