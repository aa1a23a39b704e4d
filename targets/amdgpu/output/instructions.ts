// A module's finished instructions, which outlive its compile. They are encoded or printed only when that is asked for.

import { fail } from "../../../ir/support/diagnostics.js";
import type { LineDirectives, LineFollower } from "../../../src/machine/lines.js";
import type { Instr } from "../../../src/machine/operand.js";
import { enlarged } from "../../../src/machine/storage.js";
import type { TextWriter } from "../../../src/machine/text.js";
import { numberFault } from "../isa/check.js";
import { check, encodeOperands, LONGEST_INSTRUCTION } from "../isa/encode.js";
import type { Opcode, Reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { namesSymbol, unpackOperands } from "../isa/operands.js";
import { type Naming, printOperands, referenceText, writeOperands } from "../isa/print.js";
import { type Code, NO_LABEL } from "../late/code.js";
import type { RealInfo } from "../late/instr.js";
import type { LineRow, Section } from "../object/program.js";

/** One kernel's share. */
export interface KernelCode {
  /** Where it lies in the stream. */
  readonly start: number;
  readonly end: number;
  /** In order: a label, where the instruction that it stands before is, and so on. */
  readonly labels: readonly number[];
  /** Where in the stream the source line changes. */
  readonly lines: readonly LineRow[];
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
  /** Each instruction, or half of a pair, is its info's id and then its operands. */
  private stream: Int32Array = new Int32Array(256);
  private length = 0;
  /** By id. */
  private readonly infos: (RealInfo | undefined)[] = [];
  /** Where a kernel is encoded. */
  private words: Int32Array = new Int32Array(256);

  /** Only a user's rules can give an instruction a value that it doesn't take, so only then are values checked. */
  constructor(
    private readonly isa: Isa,
    private readonly checksValues: boolean,
  ) {}

  /** `at` is the function's position. Only a module with source lines has a follower. */
  add(code: Code, naming: Naming, follower: LineFollower | undefined, at: number): KernelCode {
    const start = this.length;
    const labels: number[] = [];
    const lines: LineRow[] = [];
    const entry = follower?.enter(at);
    if (entry) lines.push({ offset: start, line: entry });
    for (const { label, instrs } of code.blocks) {
      if (label !== NO_LABEL) labels.push(label, this.length);
      for (let n = 0; n < instrs.length; n++) {
        const line = follower?.step(code.position(instrs[n]));
        if (line) lines.push({ offset: this.length, line });
        this.push(code, instrs[n]);
        const second = code.second(instrs[n]);
        if (second !== undefined) this.push(code, second);
      }
    }
    return { start, end: this.length, labels, lines, references: code.references, naming };
  }

  private push(code: Code, instr: Instr): void {
    const { infos, length: at } = this;
    const info = code.info(instr);
    while (infos.length <= info.id) infos.push(undefined);
    infos[info.id] = info;
    this.length += 1 + info.length;
    if (this.length > this.stream.length) this.stream = enlarged(this.stream, 0);
    this.stream[at] = info.id;
    code.copyOperands(instr, this.stream, at + 1);
  }

  private infoAt(at: number): RealInfo {
    return this.infos[this.stream[at]] as RealInfo;
  }

  /** Only the labels that something goes to are printed. */
  print({ start, end, labels, lines, naming }: KernelCode, out: TextWriter, directives: LineDirectives): void {
    const { isa, stream } = this;
    const targets = new Set<number>();
    for (let at = start; at < end; at += 1 + this.infoAt(at).length) {
      const { target } = this.infoAt(at).opcode.form;
      if (target >= 0) targets.add(stream[at + 1 + target]);
    }
    for (let at = start, next = 0, row = 0; ; at += 1 + this.infoAt(at).length) {
      for (; next < labels.length && labels[next + 1] === at; next += 2) {
        if (!targets.has(labels[next])) continue;
        out.add(`${naming.label(labels[next])}:`);
        out.endLine();
      }
      if (at === end) return;
      for (; row < lines.length && lines[row].offset === at; row++) {
        out.indent();
        out.add(directives.loc(lines[row].line));
        out.endLine();
      }
      const { variant } = this.infoAt(at).opcode.form;
      if (variant === "Y") out.add(" :: ");
      else out.indent();
      writeOperands(out, isa, this.infoAt(at).opcode, stream, at + 1, naming);
      if (variant !== "X") out.endLine();
    }
  }

  encode({ start, end, labels, lines, references }: KernelCode, section: Section): void {
    const { isa, stream } = this;
    // An instruction takes at least two words of the stream.
    const room = LONGEST_INSTRUCTION * ((end - start) >> 1);
    if (room > this.words.length) this.words = enlarged(this.words, room);
    const { words } = this;
    const addresses = new Map<number, number>();
    const branches: number[] = [];
    let size = 0;
    let last = 0;
    for (let at = start, next = 0, row = 0; ; at += 1 + this.infoAt(at).length) {
      for (; next < labels.length && labels[next + 1] === at; next += 2) addresses.set(labels[next], size);
      if (at === end) break;
      for (; row < lines.length && lines[row].offset === at; row++)
        section.markLine(section.size + 4 * size, lines[row].line);
      const { opcode, form } = this.infoAt(at);
      if (this.checksValues || form.numbers.length > 0) this.check(opcode, at + 1, references);
      if (form.target >= 0) branches.push(size, stream[at + 1 + form.target]);
      if (form.variant !== "Y") last = size;
      size = last + encodeOperands(isa, opcode, stream, at + 1, words, last, size - last);
      if (references.length === 0 || !this.hasSymbol(opcode, at + 1)) continue;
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
    return form.values.some(({ index }) => namesSymbol(this.stream[at + index]));
  }

  /** A number may come straight from an intrinsic's argument. */
  private check(opcode: Opcode, at: number, references: readonly Reference[]): void {
    const { isa, stream } = this;
    const { numbers, target, variant } = opcode.form;
    if (target >= 0) return;
    if (this.checksValues && variant !== "X" && variant !== "Y")
      check(isa, unpackOperands(opcode, stream.subarray(at), references));
    for (let i = 0; i < numbers.length; i++) {
      const info = numbers[i];
      const value = stream[at + info.index];
      const fault = value === info.default ? undefined : numberFault(isa, info, value);
      if (fault) fail(`${opcode.mnemonic}, ${info.name}: ${fault}`);
    }
  }
}
