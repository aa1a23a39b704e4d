// Reads a code object, or an object file that is not linked yet. Every offset and size is checked before it is used.

import { decode as decodeMessagePack } from "@msgpack/msgpack";
import { fail } from "../../../ir/support/diagnostics.js";
import { memoized } from "../../../ir/support/memo.js";
import { familyNumbered } from "../isa/isa.js";
import type { Family } from "../isa/table.js";
import { DESCRIPTOR_BYTES, decodeDescriptor, ENTRY_FIELD, type Settings } from "./descriptor.js";
import * as elf from "./elf.js";
import { alignUp, SectionFlag, SectionType, viewOf } from "./elf.js";
import {
  MAX_METADATA_DEPTH,
  MAX_STORED_BYTES,
  MAX_ZEROED_BYTES,
  type ProgramSymbol,
  type SectionKind,
} from "./program.js";
import { type LineRange, readLines } from "./read-lines.js";

export interface ObjectSection {
  readonly name: string;
  readonly kind: SectionKind;
  readonly address: number;
  readonly alignment: number;
  readonly size: number;
  /** Empty for a bss section. */
  readonly bytes: Uint8Array;
}

export interface ObjectSymbol extends Readonly<Omit<ProgramSymbol, "section" | "value">> {
  readonly section?: ObjectSection;
  /** None if it is undefined. */
  readonly address?: number;
}

export interface ObjectRelocation {
  readonly address: number;
  readonly type: elf.RelocationType;
  readonly symbol?: ObjectSymbol;
  readonly addend: number;
}

export interface ObjectKernel {
  readonly name: string;
  /** The addresses of its descriptor and of its first instruction. */
  readonly descriptor: number;
  readonly entry: number;
  readonly settings: Settings;
  /** The descriptor's. */
  readonly bytes: Uint8Array;
}

/** Addresses count from wherever it is loaded. The sections of a file that is not linked are placed one after another. */
export interface CodeObject {
  readonly family: Family;
  readonly features: ReadonlyMap<string, boolean>;
  /** None if it is not for the HSA runtime. */
  readonly version?: number;
  readonly isLinked: boolean;
  /** Those with code or data. */
  readonly sections: readonly ObjectSection[];
  readonly symbols: readonly ObjectSymbol[];
  readonly relocations: readonly ObjectRelocation[];
  readonly kernels: readonly ObjectKernel[];
  readonly metadata: unknown;
  /** Reads its line tables. Those of a file that is not linked have no addresses yet, and give nothing. */
  lines(): LineRange[];
}

function isElf(file: Uint8Array): boolean {
  return file.length >= 4 && viewOf(file).getUint32(0, true) === elf.MAGIC;
}

/** Also one that is cut within its first word, or has only that word damaged. */
export function looksLikeCodeObject(file: Uint8Array): boolean {
  if (file.length < 4) return file.every((byte, at) => byte === ((elf.MAGIC >> (8 * at)) & 0xff));
  if (isElf(file) || file.length < elf.HEADER.size) return isElf(file);
  const { wordSize, byteOrder, identVersion, machine } = elf.HEADER.read(viewOf(file), 0);
  return wordSize === 2 && byteOrder === 1 && identVersion === 1 && machine === elf.AMDGPU_MACHINE;
}

/** The section that holds some bytes. The sections are in the order of their addresses. */
export function sectionAt(sections: readonly ObjectSection[], address: number, size = 0): ObjectSection | undefined {
  let [low, high] = [0, sections.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sections[middle].address <= address) low = middle + 1;
    else high = middle;
  }
  const section = sections[low - 1];
  return section && address + size <= section.address + section.size ? section : undefined;
}

export function readCodeObject(file: Uint8Array, fileName: string): CodeObject {
  return new Reader(file, fileName).codeObject();
}

/** The bytes of a code object as it lies in memory at `base`, with its relocations applied. */
export function loadImage({ sections, relocations, isLinked }: CodeObject, base: bigint): Uint8Array {
  if (!isLinked) fail("an object file must be linked before it is loaded");
  const size = sections.reduce((end, section) => Math.max(end, section.address + section.size), 0);
  if (size > 4 * MAX_STORED_BYTES) fail(`the code object needs more than ${4 * MAX_STORED_BYTES} bytes of memory`);
  const image = new Uint8Array(size);
  for (const { bytes, address } of sections) image.set(bytes, address);
  for (const { address, type, symbol, addend } of relocations) {
    if (type !== "abs64" && type !== "relative64") fail(`a relocation of type ${type} cannot be applied at loading`);
    if (symbol && symbol.address === undefined && symbol.binding !== "weak") fail(`${symbol.name} is not defined`);
    const origin = symbol && !symbol.section ? 0n : base;
    viewOf(image).setBigUint64(address, origin + BigInt((symbol?.address ?? 0) + addend), true);
  }
  return image;
}

type SectionHeader = ReturnType<typeof elf.SECTION.read>;

const MAX_SEGMENTS = 256;
/** Names may overlap in their table, but a sound file is never much smaller than all of them. */
const MAX_NAMES_PER_BYTE = 64;

const nestsWithin = (value: unknown, depth: number): boolean =>
  depth >= 0 && (typeof value !== "object" || Object.values(value ?? {}).every((part) => nestsWithin(part, depth - 1)));

class Reader {
  private nameBytes = 0;
  private headers: SectionHeader[] = [];
  private readonly sections = new Map<number, ObjectSection>();
  private readonly symbolTables = new Map<SectionHeader, (ObjectSymbol | undefined)[]>();
  private isLinked = false;

  constructor(
    private readonly file: Uint8Array,
    private readonly fileName: string,
  ) {}

  private refuse(cause: string): never {
    fail(`${this.fileName}: ${cause}`);
  }

  private corrupt(cause: string): never {
    this.refuse(`the code object is corrupt: ${cause}`);
  }

  private slice(offset: number, size: number, what: string): Uint8Array {
    if (offset < 0 || size < 0 || offset + size > this.file.length) {
      this.refuse(`the code object is cut short or corrupt: ${what} runs past its ${this.file.length} bytes`);
    }
    return this.file.subarray(offset, offset + size);
  }

  private records<Name extends string>(layout: elf.Layout<Name>, offset: number, size: number, what: string) {
    const view = viewOf(this.slice(offset, size, what));
    if (size % layout.size !== 0) this.corrupt(`${what} ends within an entry`);
    return Array.from({ length: size / layout.size }, (_, index) => layout.read(view, index * layout.size));
  }

  private string(table: number, offset: number): string {
    const header = this.headers[table];
    if (header?.type !== SectionType.strings) this.corrupt(`section ${table} is not a string table`);
    const bytes = this.slice(header.offset, header.size, "a string table");
    const end = bytes.indexOf(0, offset);
    if (end < 0) this.corrupt("a name lies outside its string table");
    this.nameBytes += end - offset;
    if (this.nameBytes > MAX_NAMES_PER_BYTE * this.file.length) this.corrupt("its names run into one another");
    return new TextDecoder().decode(bytes.subarray(offset, end));
  }

  codeObject(): CodeObject {
    if (!looksLikeCodeObject(this.file)) this.refuse("not an ELF file");
    const [header] = this.records(elf.HEADER, 0, elf.HEADER.size, "the header");
    if (!isElf(this.file)) this.corrupt("it does not start as an ELF file does");
    if (header.wordSize !== 2 || header.byteOrder !== 1 || header.machine !== elf.AMDGPU_MACHINE) {
      this.refuse("an ELF file, but not for AMDGPU");
    }
    const family = familyNumbered(header.flags & 0xff);
    if (!family)
      this.refuse(`the code object is for an unknown processor, number 0x${(header.flags & 0xff).toString(16)}`);
    const version = header.abi === elf.HSA_ABI ? header.abiVersion + elf.ABI_VERSION_BIAS : undefined;
    if (version !== undefined && (version < 4 || version > 6)) {
      this.refuse(`the code object has version ${version}, and only 4 to 6 are known`);
    }
    this.isLinked = header.type === elf.FileType.shared;
    if (!this.isLinked && header.type !== elf.FileType.relocatable) this.corrupt(`its type is ${header.type}`);
    if (header.sectionCount === 0 || header.sectionSize !== elf.SECTION.size) this.corrupt("it has no section table");
    this.headers = this.records(
      elf.SECTION,
      header.sectionsAt,
      header.sectionCount * elf.SECTION.size,
      "the section table",
    );
    this.readSections(header.namesSection);
    if (this.isLinked) this.checkSegments(header.segmentsAt, header.segmentCount);

    const ofType = (type: number) => this.headers.filter((section) => section.type === type);
    const [table] = [...ofType(SectionType.symbols), ...ofType(SectionType.dynamicSymbols)];
    const symbols = (table ? this.symbolsOf(table) : []).filter((symbol): symbol is ObjectSymbol =>
      Boolean(symbol?.name),
    );
    const relocations = ofType(SectionType.relocations).flatMap((section) => this.relocationsOf(section));
    const setting = (name: string) => (header.flags >> elf.FEATURE_SHIFTS[name]) & 3;
    return {
      family,
      features: new Map(
        family.targetFeatures.filter((name) => setting(name) > 1).map((name) => [name, setting(name) === 3]),
      ),
      version,
      isLinked: this.isLinked,
      sections: [...this.sections.values()],
      symbols,
      relocations,
      kernels: this.kernelsOf(family, symbols, relocations),
      metadata: ofType(SectionType.note)
        .map((section) => this.metadataOf(section))
        .find((found) => found !== undefined),
      lines: () => (this.isLinked ? this.lines(header.namesSection) : []),
    };
  }

  /** A section that is compressed, or lies outside the file, counts as missing. */
  private lines(names: number): LineRange[] {
    const bytesOf = (header: SectionHeader | undefined) =>
      header && header.offset >= 0 && header.size >= 0 && !(header.flags & SectionFlag.compressed)
        ? this.file.subarray(header.offset, header.offset + header.size)
        : new Uint8Array();
    const table = bytesOf(this.headers[names]);
    const named = memoized((wanted: string) =>
      bytesOf(this.headers.find(({ name }) => [...`${wanted}\0`].every((c, i) => table[name + i] === c.charCodeAt(0)))),
    );
    const sections = [...this.sections.values()];
    return readLines(named, (address) => sectionAt(sections, address)?.kind === "text");
  }

  private readSections(names: number): void {
    let [end, stored] = [0, 0];
    for (const [index, { type, flags, offset, size, ...header }] of this.headers.entries()) {
      const isZeros = type === SectionType.zeros;
      if (!(flags & SectionFlag.load) || !(isZeros || type === SectionType.bytes)) continue;
      const name = this.string(names, header.name) || this.corrupt(`section ${index} has no name`);
      const bytes = isZeros ? new Uint8Array() : this.slice(offset, size, name);
      const alignment = header.alignment || 1;
      if (!Number.isInteger(Math.log2(alignment))) this.corrupt(`${name} has an alignment of ${alignment}`);
      const address = this.isLinked ? header.address : alignUp(end, alignment);
      stored += bytes.length;
      if (size < 0 || address < end || address + size > 2 * MAX_ZEROED_BYTES || stored > this.file.length) {
        this.corrupt(`${name} overlaps another section or lies outside memory`);
      }
      end = address + size;
      const kind = isZeros
        ? "bss"
        : flags & SectionFlag.execute
          ? "text"
          : flags & SectionFlag.write
            ? "data"
            : "rodata";
      this.sections.set(index, { name, kind, address, alignment, size, bytes });
    }
  }

  /** A loader goes by the segments, so they must say what the sections say. */
  private checkSegments(offset: number, count: number): void {
    if (count > MAX_SEGMENTS) this.corrupt(`it has ${count} segments`);
    const segments = this.records(elf.SEGMENT, offset, count * elf.SEGMENT.size, "the segment table");
    for (const { offset, storedSize } of segments) this.slice(offset, storedSize, "a segment");
    for (const [index, { name, address, size, kind }] of this.sections) {
      const loads = (segment: (typeof segments)[number]) =>
        segment.type === elf.SegmentType.load &&
        address >= segment.address &&
        address + size <= segment.address + (kind === "bss" ? segment.size : segment.storedSize) &&
        (kind === "bss" || this.headers[index].offset - segment.offset === address - segment.address);
      if (size > 0 && !segments.some(loads)) this.corrupt(`no segment loads ${name}`);
    }
  }

  /** With a gap for each symbol in a section that is neither code nor data. */
  private symbolsOf(table: SectionHeader): (ObjectSymbol | undefined)[] {
    const known = this.symbolTables.get(table);
    if (known) return known;
    const symbols = this.records(elf.SYMBOL, table.offset, table.size, "a symbol table").map((entry) => {
      const name = this.string(table.link, entry.name);
      const section = this.sections.get(entry.section);
      if (!section && entry.section !== 0 && entry.section !== elf.ABSOLUTE_SECTION) return undefined;
      const address = entry.value + (section && !this.isLinked ? section.address : 0);
      if (section && !sectionAt([section], address)) this.corrupt(`${name} lies outside ${section.name}`);
      return {
        name,
        section,
        address: entry.section === 0 ? undefined : address,
        size: entry.size,
        type: elf.SYMBOL_TYPES[entry.info & 15] ?? "none",
        binding: elf.BINDINGS[entry.info >> 4] ?? "global",
        visibility: elf.VISIBILITIES[entry.visibility & 3],
      };
    });
    this.symbolTables.set(table, symbols);
    return symbols;
  }

  private relocationsOf(table: SectionHeader): ObjectRelocation[] {
    const origin = this.isLinked ? 0 : this.sections.get(table.info)?.address;
    // Those of debugging sections.
    if (origin === undefined) return [];
    const symbols = this.symbolsOf(this.headers[table.link] ?? this.corrupt("a relocation table has no symbols"));
    const types = Object.keys(elf.RELOCATION_TYPES) as elf.RelocationType[];
    const sections = [...this.sections.values()];
    return this.records(elf.RELOCATION, table.offset, table.size, "a relocation table").map((entry) => {
      const address = origin + entry.offset;
      const type = types.find((name) => elf.RELOCATION_TYPES[name] === entry.type);
      if (!type) this.corrupt(`a relocation has the unknown type ${entry.type}`);
      if (!sectionAt(sections, address, type.endsWith("64") ? 8 : 4))
        this.corrupt("a relocation lies outside the sections");
      const symbol =
        entry.symbol === 0 ? undefined : (symbols[entry.symbol] ?? this.corrupt("a relocation has no symbol"));
      return { address, type, symbol, addend: entry.addend };
    });
  }

  private kernelsOf(family: Family, symbols: readonly ObjectSymbol[], relocations: readonly ObjectRelocation[]) {
    const sections = [...this.sections.values()];
    const relocated = new Map(relocations.map((relocation) => [relocation.address, relocation]));
    return symbols.flatMap(({ name, section, address = 0, type }): ObjectKernel[] => {
      if (!name.endsWith(".kd") || type !== "object" || !section) return [];
      const bytes = section.bytes.subarray(address - section.address).subarray(0, DESCRIPTOR_BYTES);
      if (bytes.length < DESCRIPTOR_BYTES) this.corrupt(`the descriptor ${name} is cut short`);
      const pending = relocated.get(address + ENTRY_FIELD);
      const entry = pending
        ? (pending.symbol?.address ?? -1) + pending.addend - ENTRY_FIELD
        : address + Number(viewOf(bytes).getBigInt64(ENTRY_FIELD, true));
      if (sectionAt(sections, entry, 4)?.kind !== "text") this.corrupt(`${name} points outside the code`);
      return [
        {
          name: name.slice(0, -".kd".length),
          descriptor: address,
          entry,
          settings: decodeDescriptor(family, bytes),
          bytes,
        },
      ];
    });
  }

  private metadataOf(section: SectionHeader): unknown {
    const bytes = this.slice(section.offset, section.size, "a note");
    for (let at = 0; at + elf.NOTE.size <= bytes.length; ) {
      const { nameSize, size, type } = elf.NOTE.read(viewOf(bytes), at);
      const start = at + elf.NOTE.size + alignUp(nameSize, 4);
      if (start + size > bytes.length) this.corrupt("a note runs past its section");
      const owner = new TextDecoder().decode(bytes.subarray(at + elf.NOTE.size, at + elf.NOTE.size + nameSize - 1));
      if (type === elf.METADATA_NOTE && owner === elf.NOTE_OWNER)
        return this.unpack(bytes.subarray(start, start + size));
      at = start + alignUp(size, 4);
    }
    return undefined;
  }

  private unpack(bytes: Uint8Array): unknown {
    let metadata: unknown;
    try {
      metadata = decodeMessagePack(bytes, { maxArrayLength: bytes.length, maxMapLength: bytes.length });
    } catch (error) {
      this.corrupt(`its metadata is not MessagePack (${(error as Error).message})`);
    }
    return nestsWithin(metadata, MAX_METADATA_DEPTH) ? metadata : this.corrupt("its metadata nests too deeply");
  }
}
