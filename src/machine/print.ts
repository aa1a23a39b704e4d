// Prints machine instructions from their records' assembly text.

import { fail } from "../../ir/support/diagnostics.js";
import { memoized, once } from "../../ir/support/memo.js";
import type { Instruction } from "../rules/rule.js";
import type { MachineFunction } from "./machine.js";
import type { Instr, Operand } from "./operand.js";
import { phraseOf, phraseSize, type TextWriter } from "./text.js";

export interface OperandPrinter {
  readonly out: TextWriter;
  operand(operand: Operand): void;
  /** Prints the operands from `first` on that a record's PrintMethod stands for. */
  method(name: string, instr: Instr, first: number): void;
}

/** What follows a phrase in a template. */
enum Next {
  End,
  Operand,
  Method,
  Spelling,
}

/** A Next, the operand's place among the machine's and among the record's, and where its method or its spellings are. */
const FIELD_SIZE = 4;

/**
 * One target's assembly texts. Each is a template of phrases and fields in turn, made when it is first printed.
 * They lie in one array, since a compile has pushed any scattered objects out of the cache by the time that it prints.
 */
export class Templates {
  private readonly code: number[] = [];
  private readonly starts = new Map<Instruction, number>();
  private readonly methods: string[] = [];
  private readonly spellings: number[][][] = [];
  private readonly spellingPlaces = new Map<readonly string[], number>();

  print(fn: MachineFunction, instr: Instr, printer: OperandPrinter): void {
    const info = fn.info(instr);
    const start = this.starts.get(info);
    if (start === undefined && info.isOneOff) templateOf(info).follow(0, fn, instr, printer);
    else this.follow(start ?? this.add(info), fn, instr, printer);
  }

  follow(start: number, fn: MachineFunction, instr: Instr, printer: OperandPrinter): void {
    const { code } = this;
    const { out } = printer;
    for (let at = start; ; at += FIELD_SIZE) {
      out.addPhrase(code, at);
      at += phraseSize(code[at]);
      const next: Next = code[at];
      if (next === Next.End) return;
      const first = code[at + 1];
      if (next === Next.Operand) printer.operand(fn.operand(instr, first));
      else if (next === Next.Method) printer.method(this.methods[code[at + 3]], instr, first);
      else {
        const choice = fn.imm(fn.operand(instr, first));
        out.addPhrase(spellingOf(this.spellings[code[at + 3]], fn.info(instr), code[at + 2], choice), 0);
      }
    }
  }

  add(info: Instruction): number {
    const { code } = this;
    const start = code.length;
    let text = "";
    for (const piece of info.syntax) {
      if (typeof piece === "string") text += piece;
      else {
        this.append(phraseOf(text), this.field(info, piece));
        text = "";
      }
    }
    this.append(phraseOf(text), [Next.End]);
    this.starts.set(info, start);
    return start;
  }

  private append(...parts: number[][]): void {
    for (const word of parts.flat()) this.code.push(word);
  }

  private field(info: Instruction, index: number): number[] {
    const { printMethod, spellings } = info.operands[index];
    const first = firstOperandOf(info, index);
    if (spellings.length > 0) {
      const place = once(this.spellingPlaces, spellings, () => this.spellings.push(spellings.map(phraseOf)) - 1);
      return [Next.Spelling, first, index, place];
    }
    if (printMethod === "") return [Next.Operand, first, index, 0];
    if (!this.methods.includes(printMethod)) this.methods.push(printMethod);
    return [Next.Method, first, index, this.methods.indexOf(printMethod)];
  }
}

/** It lasts only as long as its instruction. */
const templateOf = memoized((info: Instruction) => {
  const templates = new Templates();
  templates.add(info);
  return templates;
}, new WeakMap());

/** Where the record's operand at that index starts among the machine's. */
export function firstOperandOf({ operands }: Instruction, index: number): number {
  return operands.slice(0, index).reduce((sum, { width }) => sum + width, 0);
}

/** The one of `spellings` that a number picks for the operand at that index. */
export function spellingOf<T>(spellings: readonly T[], info: Instruction, index: number, imm: number): T {
  return (
    spellings[imm] ?? fail(`$${info.operands[index].name} of ${info.name} has no spelling for ${imm}`, info.location)
  );
}
