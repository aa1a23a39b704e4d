// The sizes and the bytes of a machine's lines of assembly. A description's `syntax` gives only text, so each line is matched
// with the records' own.

import { fail } from "../../ir/support/diagnostics.js";
import { once } from "../../ir/support/memo.js";
import { layoutOf, listingLine, putField } from "../machine/encoding.js";
import { firstOperandOf } from "../machine/print.js";
import type { Bit } from "../tablegen/records.js";
import type { Machine } from "./machine.js";
import { printedParts } from "./print.js";
import type { Traits } from "./traits.js";

const mnemonicOf = (line: string) => /^\s*([^\s]*)/.exec(line)?.[1] as string;
const isInstruction = (line: string) => !/^\s*(\.|$)|:$/.test(line);

/** Gives at least the bytes of some lines. One that no record has counts as the longest that any has. */
export function sizerFor({ traits }: Machine): (text: string) => number {
  const sizes = new Map<string, number>();
  const longest = Math.max(0, ...[...traits.values()].map(({ size }) => size));
  for (const { info, size } of traits.values()) {
    const mnemonic = mnemonicOf(String(info.syntax[0] ?? ""));
    sizes.set(mnemonic, Math.max(size || longest, sizes.get(mnemonic) ?? 0));
  }
  return (text) =>
    text
      .split("\n")
      .filter(isInstruction)
      .reduce((sum, line) => sum + (sizes.get(mnemonicOf(line)) ?? longest), 0);
}

/** The text of functions, with each instruction's bytes. */
export function withEncodings(machine: Machine, text: string): string {
  const forms = [...machine.traits.values()].filter(({ encoding }) => encoding).map((each) => new Form(machine, each));
  const listed = new Map<string, string>();
  const list = (line: string) => {
    for (const form of forms) {
      const encoded = form.list(line.trim());
      if (encoded) return encoded;
    }
    return fail(`no instruction with an Inst is spelled as '${line.trim()}', so it has no encoding to show`);
  };
  return text
    .split("\n")
    .map((line) => (isInstruction(line) ? once(listed, line, list) : line))
    .join("\n");
}

/** What stands for a machine operand while its text is made. */
const HOLE = /\uE000(\d+)\uE000/;

class Form {
  private readonly pattern: RegExp;
  /** For each of the pattern's groups, its machine operand. */
  private readonly order: number[];
  private readonly spellings = new Map<number, readonly string[]>();

  constructor(
    private readonly machine: Machine,
    private readonly traits: Traits,
  ) {
    const { info } = traits;
    const template = info.syntax.map((piece) => {
      if (typeof piece === "string") return piece;
      const { width, printMethod, spellings } = info.operands[piece];
      const first = firstOperandOf(info, piece);
      if (spellings.length > 0) this.spellings.set(first, spellings);
      return printedParts(
        machine,
        printMethod,
        Array.from({ length: width }, (_, i) => `\uE000${first + i}\uE000`),
      );
    });
    const pieces = template.join("").trim().split(HOLE);
    const literal = (text: string) => text.replace(/[^\w\s]/g, "\\$&").replace(/\s+/g, "\\s+");
    const group = (index: number) => `(${this.spellings.get(index)?.map(literal).join("|") ?? "[^\\s,()]+"})`;
    this.order = pieces.filter((_, i) => i % 2 === 1).map(Number);
    this.pattern = new RegExp(
      `^${pieces.map((piece, i) => (i % 2 ? group(Number(piece)) : literal(piece))).join("")}$`,
    );
  }

  list(line: string): string | undefined {
    const groups = this.pattern.exec(line)?.slice(1);
    if (!groups) return undefined;
    const { parts, size, encoding, info } = this.traits;
    const { words, fields } = layoutOf(encoding as Bit[]);
    const [known, open] = [Int32Array.from(words), new Int32Array(words.length)];
    const texts = new Map(groups.map((text, i) => [this.order[i], text]));
    if (groups.some((text, i) => texts.get(this.order[i]) !== text)) return undefined;
    for (const [index, { tiedTo }] of info.operands.entries()) {
      const pair = tiedTo === undefined ? [] : [tiedTo, firstOperandOf(info, index)];
      for (const [to, from] of [pair, pair.toReversed()]) if (texts.has(from)) texts.set(to, texts.get(from) as string);
    }
    for (const [index, text] of texts) {
      const segments = fields[parts[index].name] ?? [];
      const value = this.valueOf(index, text);
      if (value === undefined) return undefined;
      const bits = Math.max(...segments.map(([from, , width]) => from + width));
      if (value === "symbol") putField(open, segments, -1n);
      else if (segments.length === 0 || BigInt.asIntN(bits, value) === value || BigInt.asUintN(bits, value) === value)
        putField(known, segments, value);
      else return undefined;
    }
    const byteOf = (of: Int32Array, at: number) => (of[at >> 2] >> (8 * (at & 3))) & 255;
    const bytes = Uint8Array.from({ length: size }, (_, at) => byteOf(known, at));
    return listingLine(line, this.machine.description.comment ?? ";", bytes, (at) => byteOf(open, at));
  }

  /** Undefined if the operand can't be that. */
  private valueOf(index: number, text: string): bigint | "symbol" | undefined {
    const { registers, description } = this.machine;
    const choices = this.spellings.get(index) ?? registers.banks[this.traits.parts[index].registerClass]?.numbered;
    if (choices) return choices.includes(text) ? BigInt(choices.indexOf(text)) : undefined;
    if (/^-?(\d+|0x[\da-f]+)$/i.test(text)) return text[0] === "-" ? -BigInt(text.slice(1)) : BigInt(text);
    const isRegister = !description.keepsSymbols && registers.banks.some(({ names }) => names.includes(text));
    return isRegister ? undefined : "symbol";
  }
}
