// The parts of ELF64 that code objects use: record layouts and numbers, for the writer and the reader.

import type { RelocationKind } from "../isa/instruction.js";
import type { ProgramSymbol, SectionKind } from "./program.js";

/** A little-endian record, given each field's size in bytes. */
export class Layout<Name extends string> {
  readonly size: number;
  private readonly fields: [Name, number][];

  constructor(fields: Record<Name, 1 | 2 | 4 | 8>) {
    this.fields = Object.entries(fields) as [Name, number][];
    this.size = this.fields.reduce((sum, [, size]) => sum + size, 0);
  }

  /** Eight-byte fields are signed, and so a huge offset reads as a negative one. */
  read(view: DataView, offset: number): Record<Name, number> {
    const record = {} as Record<Name, number>;
    let at = offset;
    for (const [name, size] of this.fields) {
      if (size === 8) record[name] = Number(view.getBigInt64(at, true));
      else
        record[name] =
          size === 4 ? view.getUint32(at, true) : size === 2 ? view.getUint16(at, true) : view.getUint8(at);
      at += size;
    }
    return record;
  }

  /** Fields that are left out are 0. */
  write(records: readonly Partial<Record<Name, number>>[]): Uint8Array {
    const view = new DataView(new ArrayBuffer(records.length * this.size));
    let at = 0;
    for (const [name, size] of this.fields) {
      for (let index = 0, to = at; index < records.length; index++, to += this.size) {
        const value: number = records[index][name] ?? 0;
        if (size === 1) view.setUint8(to, value);
        else if (size === 2) view.setUint16(to, value, true);
        else view.setUint32(to, value, true);
        if (size === 8) view.setInt32(to + 4, Math.floor(value / 2 ** 32), true);
      }
      at += size;
    }
    return new Uint8Array(view.buffer);
  }
}

export const HEADER = new Layout({
  magic: 4,
  wordSize: 1,
  byteOrder: 1,
  identVersion: 1,
  abi: 1,
  abiVersion: 8,
  type: 2,
  machine: 2,
  version: 4,
  entry: 8,
  segmentsAt: 8,
  sectionsAt: 8,
  flags: 4,
  headerSize: 2,
  segmentSize: 2,
  segmentCount: 2,
  sectionSize: 2,
  sectionCount: 2,
  namesSection: 2,
});

export const SEGMENT = new Layout({
  type: 4,
  flags: 4,
  offset: 8,
  address: 8,
  physicalAddress: 8,
  storedSize: 8,
  size: 8,
  alignment: 8,
});

export const SECTION = new Layout({
  name: 4,
  type: 4,
  flags: 8,
  address: 8,
  offset: 8,
  size: 8,
  link: 4,
  info: 4,
  alignment: 8,
  entrySize: 8,
});

export const SYMBOL = new Layout({ name: 4, info: 1, visibility: 1, section: 2, value: 8, size: 8 });
export const RELOCATION = new Layout({ offset: 8, type: 4, symbol: 4, addend: 8 });
export const DYNAMIC = new Layout({ tag: 8, value: 8 });
export const NOTE = new Layout({ nameSize: 4, size: 4, type: 4 });
export const WORD = new Layout({ value: 4 });

export const MAGIC = 0x464c457f;
export const AMDGPU_MACHINE = 224;
export const HSA_ABI = 64;
/** The header's ABI version is the code object's version less this. */
export const ABI_VERSION_BIAS = 2;
export const FileType = { relocatable: 1, shared: 3 } as const;
export const SegmentType = { load: 1, dynamic: 2, note: 4, headers: 6 } as const;
export const SectionType = {
  bytes: 1,
  symbols: 2,
  strings: 3,
  relocations: 4,
  hash: 5,
  dynamic: 6,
  note: 7,
  zeros: 8,
  dynamicSymbols: 11,
} as const;
export const SectionFlag = { write: 1, load: 2, execute: 4, compressed: 0x800 } as const;
export const DynamicTag = {
  hash: 4,
  strings: 5,
  symbols: 6,
  relocations: 7,
  relocationsSize: 8,
  relocationSize: 9,
  stringsSize: 10,
  symbolSize: 11,
} as const;

export const FIRST_RESERVED_SECTION = 0xff00;
export const ABSOLUTE_SECTION = 0xfff1;

export const NOTE_OWNER = "AMDGPU";
export const METADATA_NOTE = 32;

/** Where each target feature's two bits are in the header's flags. They hold 1 for either, 2 for off and 3 for on. */
export const FEATURE_SHIFTS: Readonly<Record<string, number>> = { sramecc: 10, xnack: 8 };

export const SECTION_FLAGS: Readonly<Record<SectionKind, number>> = {
  rodata: SectionFlag.load,
  text: SectionFlag.load | SectionFlag.execute,
  data: SectionFlag.load | SectionFlag.write,
  bss: SectionFlag.load | SectionFlag.write,
};

// Each by its number.
export const SYMBOL_TYPES: readonly ProgramSymbol["type"][] = ["none", "object", "function"];
export const BINDINGS: readonly ProgramSymbol["binding"][] = ["local", "global", "weak"];
export const VISIBILITIES: readonly ProgramSymbol["visibility"][] = ["default", "internal", "hidden", "protected"];

export type RelocationType = RelocationKind | "abs32" | "relative64" | "rel16";

export const RELOCATION_TYPES: Readonly<Record<RelocationType, number>> = {
  "abs32@lo": 1,
  "abs32@hi": 2,
  abs64: 3,
  rel32: 4,
  rel64: 5,
  abs32: 6,
  gotpcrel: 7,
  "gotpcrel32@lo": 8,
  "gotpcrel32@hi": 9,
  "rel32@lo": 10,
  "rel32@hi": 11,
  relative64: 13,
  rel16: 14,
};

export const viewOf = (bytes: Uint8Array) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

export const alignUp = (value: number, alignment: number) => Math.ceil(value / alignment) * alignment;
