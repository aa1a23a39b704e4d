// Prints machine instructions from their records' assembly text.

import { fail } from "../../ir/diagnostics.js";
import { mapList } from "../../ir/lists.js";
import type { Node } from "../../ir/module.js";
import type { Instruction } from "../rules/rule.js";
import type { MachineInstr, Operand } from "./machine.js";
import { Phrase, type TextWriter } from "./text.js";

export interface OperandPrinter {
  readonly out: TextWriter;
  operand(operand: Operand): void;
  /** Prints the operands from `first` on that a record's PrintMethod stands for. */
  method(name: string, operands: readonly Operand[], first: number): void;
}

/** An operand in the text, with what comes before it. */
interface Field {
  readonly before: Phrase;
  /** Among the record's operands, and among the machine's. */
  readonly index: number;
  readonly first: number;
  readonly method: string | undefined;
  readonly spellings: readonly Phrase[] | undefined;
}

interface Template {
  readonly fields: readonly Field[];
  readonly end: Phrase;
}

const templates = new WeakMap<Instruction, Template>();

function templateOf(info: Instruction): Template {
  const fields: Field[] = [];
  let text = "";
  for (const index of info.syntax) {
    if (typeof index === "string") {
      text += index;
      continue;
    }
    const { printMethod, spellings } = info.operands[index];
    fields.push({
      before: new Phrase(text),
      index,
      first: firstOperandOf(info, index),
      method: printMethod || undefined,
      spellings: spellings.length > 0 ? mapList(spellings, (each) => new Phrase(each)) : undefined,
    });
    text = "";
  }
  const template = { fields, end: new Phrase(text) };
  templates.set(info, template);
  return template;
}

export function printInstruction({ info, operands }: MachineInstr, printer: OperandPrinter): void {
  const { fields, end } = templates.get(info) ?? templateOf(info);
  const { out } = printer;
  for (let i = 0; i < fields.length; i++) {
    const { before, index, first, method, spellings } = fields[i];
    out.addPhrase(before);
    if (spellings !== undefined) out.addPhrase(spellingOf(spellings, info, index, operands[first]));
    else if (method === undefined) printer.operand(operands[first]);
    else printer.method(method, operands, first);
  }
  out.addPhrase(end);
}

/** Where the record's operand at that index starts among the machine's. */
export function firstOperandOf({ operands }: Instruction, index: number): number {
  return operands.slice(0, index).reduce((sum, { width }) => sum + width, 0);
}

/** The one of `spellings` that a number picks for the operand at that index. */
export function spellingOf<T>(spellings: readonly T[], info: Instruction, index: number, operand: Operand): T {
  const { imm } = operand as Node;
  return spellings[imm] ?? fail(`$${info.operands[index].name} of ${info.name} has no spelling for ${imm}`);
}
