// A program before it is linked: sections, symbols and what is still to be filled in. The assembler builds one from
// text, and the compiler builds one directly; write.ts makes a code object of it.

import { fail, type Location } from "../../../ir/support/diagnostics.js";
import type { SourceLine } from "../../../ir/support/source-lines.js";
import { intTable } from "../../../ir/support/tables.js";
import { type Encoded, encode } from "../isa/encode.js";
import { type Reference, reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { DESCRIPTOR_BYTES, ENTRY_FIELD } from "./descriptor.js";

export type SectionKind = "rodata" | "text" | "data" | "bss";

/** The most that the sections of one code object may hold, and the most zeroed memory that it may ask for. */
export const MAX_STORED_BYTES = 2 ** 28;
export const MAX_ZEROED_BYTES = 2 ** 40;

export const MAX_METADATA_DEPTH = 32;

export interface Fixup {
  /** Of the literal or datum, or of the branch. */
  readonly offset: number;
  readonly kind: "branch" | "word" | "quad";
  /** Without a relocation, a word is the distance to the symbol and a quad is its address. */
  readonly target: Reference;
  readonly location?: Location;
}

/** The code from the offset on has that source line. */
export interface LineRow {
  readonly offset: number;
  readonly line: SourceLine;
}

export class Section {
  size = 0;
  alignment = 1;
  readonly fixups: Fixup[] = [];
  readonly lines: LineRow[] = [];
  private view = new DataView(new ArrayBuffer(0));

  constructor(
    readonly name: string,
    readonly kind: SectionKind,
  ) {}

  /** Empty for a bss section. */
  get bytes(): Uint8Array {
    return new Uint8Array(this.view.buffer, 0, this.kind === "bss" ? 0 : this.size);
  }

  /** No offset may be less than the one before it. */
  markLine(offset: number, line: SourceLine): void {
    if (this.lines.at(-1)?.offset === offset) this.lines.pop();
    this.lines.push({ offset, line });
  }

  /** Appends zeros, and returns where they start. */
  reserve(count: number): number {
    const start = this.size;
    const limit = this.kind === "bss" ? MAX_ZEROED_BYTES : MAX_STORED_BYTES;
    if (start + count > limit) fail(`${this.name} would be larger than the limit of ${limit} bytes`);
    if (this.kind !== "bss" && start + count > this.view.byteLength) {
      const larger = new Uint8Array(Math.max(start + count, Math.min(2 * start, limit), 256));
      larger.set(this.bytes);
      this.view = new DataView(larger.buffer);
    }
    this.size += count;
    return start;
  }

  append(bytes: Uint8Array): void {
    this.overwrite(this.reserve(bytes.length), bytes);
  }

  overwrite(offset: number, bytes: Uint8Array): void {
    if (this.kind !== "bss") this.bytes.set(bytes, offset);
    else if (bytes.some(Boolean)) fail(`${this.name} can hold only zeros`);
  }

  /** Appends a pattern over and over, for `count` bytes. */
  fill(count: number, pattern: Uint8Array): void {
    const start = this.reserve(count);
    if (count === 0 || !pattern.some(Boolean)) return;
    this.overwrite(start, pattern.subarray(0, count));
    for (let done = pattern.length; done < count; done *= 2) this.bytes.copyWithin(start + done, start, start + done);
  }

  appendWords(words: ArrayLike<number>, count = words.length): number {
    if (this.kind === "bss") fail(`${this.name} can hold only zeros`);
    const start = this.reserve(4 * count);
    const { view } = this;
    for (let i = 0; i < count; i++) view.setInt32(start + 4 * i, words[i], true);
    return start;
  }
}

export interface ProgramSymbol {
  readonly name: string;
  /** None for a symbol that is undefined, or whose value is a number. */
  section?: Section;
  value?: number;
  size: number;
  type: "none" | "object" | "function";
  binding: "local" | "global" | "weak";
  visibility: "default" | "internal" | "hidden" | "protected";
}

export interface Kernel {
  readonly name: string;
  readonly location?: Location;
}

export function littleEndian(value: bigint, size: number): Uint8Array {
  const bytes = new Uint8Array(size);
  for (let index = 0; index < size; index++) bytes[index] = Number((value >> BigInt(8 * index)) & 0xffn);
  return bytes;
}

export class Program {
  readonly sections = new Map<string, Section>();
  /** Those whose names start with .L stay out of the code object. */
  readonly symbols = new Map<string, ProgramSymbol>();
  readonly kernels: Kernel[] = [];
  /** Of the code object: 4, 5 or 6. */
  version = 5;
  /** xnack and sramecc, where the code needs them on or off. */
  readonly features = new Map<string, boolean>();
  /** What the metadata note holds: MessagePack, with the keys of each map in order. */
  metadata: Uint8Array | undefined;
  private nop: number | undefined;

  constructor(readonly isa: Isa) {}

  section(name: string, kind: SectionKind): Section {
    const section = this.sections.get(name) ?? new Section(name, kind);
    this.sections.set(name, section);
    return section;
  }

  symbol(name: string): ProgramSymbol {
    const symbol = this.symbols.get(name) ?? { name, size: 0, type: "none", binding: "local", visibility: "default" };
    this.symbols.set(name, symbol);
    return symbol;
  }

  /** Defines a symbol at the section's end. */
  label(section: Section, name: string): ProgramSymbol {
    const symbol = this.symbol(name);
    if (symbol.value !== undefined) fail(`${name} is already defined`);
    return Object.assign(symbol, { section, value: section.size });
  }

  /** Code is padded with s_nop unless there is a pattern. */
  align(section: Section, alignment: number, pattern?: Uint8Array): void {
    section.alignment = Math.max(section.alignment, alignment);
    const padding = (alignment - (section.size % alignment)) % alignment;
    if (pattern || section.kind !== "text") {
      section.fill(padding, pattern ?? new Uint8Array());
      return;
    }
    this.nop ??= encode(this.isa, { opcode: this.isa.opcode("S_NOP"), operands: { simm16: 0 } }).words[0];
    section.reserve(padding % 4);
    section.appendWords(intTable(padding >> 2, this.nop));
  }

  /** Appends the descriptor of the kernel that starts at the symbol `name`, as `name.kd`, and returns its offset. */
  kernel(section: Section, name: string, descriptor: Uint8Array, location?: Location): number {
    this.align(section, DESCRIPTOR_BYTES);
    const start = section.size;
    Object.assign(this.label(section, `${name}.kd`), { type: "object", size: DESCRIPTOR_BYTES });
    section.append(descriptor);
    const target = reference(name, ENTRY_FIELD, "rel64");
    section.fixups.push({ offset: start + ENTRY_FIELD, kind: "quad", target, location });
    this.kernels.push({ name, location });
    return start;
  }
}

/** Where the fixup of an instruction at `start` goes. */
export function placeOfFixup(start: number, { words, fixup }: Encoded): Pick<Fixup, "offset" | "kind"> {
  return fixup?.isBranch ? { offset: start, kind: "branch" } : { offset: start + 4 * words.length - 4, kind: "word" };
}

/** A branch's field, given the distance in bytes from the branch to its target. */
export function branchField(distance: number, { target, location }: Fixup): Uint8Array {
  const dwords = (distance - 4) / 4;
  if (!Number.isInteger(dwords)) fail(`${target.symbol} is not at a multiple of 4 bytes from the branch`, location);
  if (dwords < -0x8000 || dwords > 0x7fff) fail(`${target.symbol} is beyond a branch's reach of 128 KiB`, location);
  return littleEndian(BigInt(dwords), 2);
}
