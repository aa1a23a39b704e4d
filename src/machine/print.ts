// Prints machine instructions from their records' assembly text.

import type { Node } from "../../ir/module.js";
import type { MachineInstr, Operand } from "./machine.js";

export interface OperandPrinter {
  operand(operand: Operand): string;
  /** Prints the operands from `first` on that a record's PrintMethod stands for. */
  method(name: string, operands: readonly Operand[], first: number): string;
}

export function printInstruction({ info, operands }: MachineInstr, printer: OperandPrinter): string {
  let text = "";
  for (const piece of info.syntax) {
    if (typeof piece === "string") {
      text += piece;
      continue;
    }
    let first = 0;
    for (let i = 0; i < piece; i++) first += info.operands[i].width;
    const { printMethod, spellings } = info.operands[piece];
    if (spellings.length > 0) text += spellings[(operands[first] as Node).imm];
    else text += printMethod === "" ? printer.operand(operands[first]) : printer.method(printMethod, operands, first);
  }
  return text;
}
