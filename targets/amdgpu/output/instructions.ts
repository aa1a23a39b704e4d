// A module's finished instructions, which outlive its compile. They are encoded or printed only when that is asked for.

import { fail } from "../../../ir/support/diagnostics.js";
import type { Instr } from "../../../src/machine/operand.js";
import { enlarged } from "../../../src/machine/storage.js";
import type { TextWriter } from "../../../src/machine/text.js";
import { numberFault } from "../isa/check.js";
import { check, encodeOperands, LONGEST_INSTRUCTION } from "../isa/encode.js";
import type { Opcode, Reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { literalIndex, namesSymbol, unpackOperands } from "../isa/operands.js";
import { type Naming, printOperands, referenceText, writeOperands } from "../isa/print.js";
import { type Code, NO_LABEL } from "../late/code.js";
import type { Section } from "../object/program.js";

/** One kernel's share. */
export interface KernelCode {
  /** The indices of its first instruction, of the one after its last, and of its first operand. */
  readonly start: number;
  readonly end: number;
  readonly operandsAt: number;
  /** In order: a label, the index of the instruction that it stands before, and so on. */
  readonly labels: readonly number[];
  readonly references: readonly Reference[];
  readonly naming: Naming;
}

/** `prefix` is what the kernel's labels start with. */
export function namingOf({ labelNames, references }: Pick<Code, "labelNames" | "references">, prefix: string): Naming {
  return {
    label: (label) => prefix + (labelNames.get(label) ?? label),
    symbol: (index) => referenceText(references[index]),
  };
}

export function textOf(code: Code, instr: Instr, naming: Naming): string {
  const text = printOperands(code.isa, code.opcode(instr), code.operands(instr), naming);
  const second = code.second(instr);
  return second === undefined ? text : `${text} :: ${textOf(code, second, naming)}`;
}

export class Instructions {
  /** Each half of a dual-issue pair has one. */
  private readonly opcodes: Opcode[] = [];
  private operands: Int32Array = new Int32Array(256);
  private operandCount = 0;
  /** Where a kernel is encoded. */
  private words: Int32Array = new Int32Array(0);

  /** Only a user's rules can give an instruction a value that it doesn't take, so only then are values checked. */
  constructor(
    private readonly isa: Isa,
    private readonly checksValues: boolean,
  ) {}

  add(code: Code, naming: Naming): KernelCode {
    const { opcodes } = this;
    const [start, operandsAt] = [opcodes.length, this.operandCount];
    const labels: number[] = [];
    for (const { label, instrs } of code.blocks) {
      if (label !== NO_LABEL) labels.push(label, opcodes.length);
      for (let n = 0; n < instrs.length; n++) {
        this.push(code, instrs[n]);
        const second = code.second(instrs[n]);
        if (second !== undefined) this.push(code, second);
      }
    }
    return { start, end: opcodes.length, operandsAt, labels, references: code.references, naming };
  }

  private push(code: Code, instr: Instr): void {
    const { opcode, length } = code.info(instr);
    const at = this.operandCount;
    this.opcodes[this.opcodes.length] = opcode;
    this.operandCount += length;
    if (this.operandCount > this.operands.length) this.operands = enlarged(this.operands, 0);
    code.copyOperands(instr, this.operands, at);
  }

  /** Only the labels that something goes to are printed. */
  print({ start, end, operandsAt, labels, naming }: KernelCode, out: TextWriter): void {
    const { isa, opcodes, operands } = this;
    const targets = new Set<number>();
    for (let n = start, at = operandsAt; n < end; at += literalIndex(opcodes[n++].form) + 1) {
      const { target } = opcodes[n].form;
      if (target >= 0) targets.add(operands[at + target]);
    }
    for (let n = start, at = operandsAt, next = 0; ; at += literalIndex(opcodes[n++].form) + 1) {
      for (; next < labels.length && labels[next + 1] === n; next += 2) {
        if (!targets.has(labels[next])) continue;
        out.add(`${naming.label(labels[next])}:`);
        out.endLine();
      }
      if (n === end) return;
      const { variant } = opcodes[n].form;
      if (variant === "Y") out.add(" :: ");
      else out.indent();
      writeOperands(out, isa, opcodes[n], operands, at, naming);
      if (variant !== "X") out.endLine();
    }
  }

  encode({ start, end, operandsAt, labels, references }: KernelCode, section: Section): void {
    const { isa, opcodes, operands } = this;
    const room = LONGEST_INSTRUCTION * (end - start);
    if (room > this.words.length) this.words = enlarged(this.words, room);
    const { words } = this;
    const addresses = new Map<number, number>();
    const branches: number[] = [];
    let size = 0;
    let last = 0;
    for (let n = start, at = operandsAt, next = 0; ; at += literalIndex(opcodes[n++].form) + 1) {
      for (; next < labels.length && labels[next + 1] === n; next += 2) addresses.set(labels[next], size);
      if (n === end) break;
      const opcode = opcodes[n];
      const { form } = opcode;
      this.check(opcode, at, references);
      if (form.target >= 0) branches.push(size, operands[at + form.target]);
      if (form.variant !== "Y") last = size;
      size = last + encodeOperands(isa, opcode, operands, at, words, last, size - last);
      if (references.length === 0 || !this.hasSymbol(opcode, at)) continue;
      section.fixups.push({ offset: section.size + 4 * size - 4, kind: "word", target: references[words[size - 1]] });
      words[size - 1] = 0;
    }
    for (let i = 0; i < branches.length; i += 2) {
      const at = branches[i];
      const distance = (addresses.get(branches[i + 1]) as number) - at - 1;
      if (distance !== (distance << 16) >> 16) throw new Error("a branch is beyond its reach");
      words[at] = (words[at] & ~0xffff) | (distance & 0xffff);
    }
    section.appendWords(words, size);
  }

  private hasSymbol({ form }: Opcode, at: number): boolean {
    return form.values.some(({ index }) => namesSymbol(this.operands[at + index]));
  }

  /** A number may come straight from an intrinsic's argument. */
  private check(opcode: Opcode, at: number, references: readonly Reference[]): void {
    const { isa, operands } = this;
    const { numbers, target, variant } = opcode.form;
    if (target >= 0) return;
    if (this.checksValues && variant !== "X" && variant !== "Y")
      check(isa, unpackOperands(opcode, operands.subarray(at), references));
    for (let i = 0; i < numbers.length; i++) {
      const info = numbers[i];
      const value = operands[at + info.index];
      const fault = value === info.default ? undefined : numberFault(isa, opcode, info, value);
      if (fault) fail(`${opcode.mnemonic}, ${info.name}: ${fault}`);
    }
  }
}
