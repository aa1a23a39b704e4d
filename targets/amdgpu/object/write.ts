// Writes a program as a code object: a shared ELF file that the ROCm runtime loads as it is.
// It has three segments (read-only, code, writable), and the same program always gives the same bytes.

import { fail } from "../../../ir/support/diagnostics.js";
import * as elf from "./elf.js";
import { alignUp, DynamicTag, SectionFlag, SectionType, SegmentType } from "./elf.js";
import { Linker } from "./link.js";
import { MAX_STORED_BYTES, type Program, type ProgramSymbol, type Section } from "./program.js";
import { debugSections } from "./write-lines.js";

const PAGE = 4096;

const encoder = new TextEncoder();

/** A section of the file. Its contents are asked for once everything has its place. */
interface Part {
  readonly name: string;
  readonly type: number;
  readonly flags: number;
  readonly alignment: number;
  readonly size: number;
  readonly contents: () => Uint8Array;
  readonly link?: Part;
  readonly info?: number;
  readonly entrySize?: number;
  offset: number;
  address: number;
}

/** For contents whose size does not hang on the layout. */
function partOf(name: string, type: number, flags: number, contents: () => Uint8Array, rest: Partial<Part> = {}): Part {
  return {
    name,
    type,
    flags,
    alignment: 8,
    size: rest.size ?? contents().length,
    contents,
    offset: 0,
    address: 0,
    ...rest,
  };
}

function stringTable(name: string, flags: number, strings: readonly string[]) {
  // No character takes more than three bytes.
  const room = new Uint8Array(strings.reduce((sum, text) => sum + 3 * text.length + 1, 1));
  let end = 1;
  const offsets = strings.map((text) => {
    const start = end;
    end += encoder.encodeInto(text, room.subarray(start)).written + 1;
    return start;
  });
  const bytes = room.subarray(0, end);
  return { part: partOf(name, SectionType.strings, flags, () => bytes, { alignment: 1 }), bytes, offsets };
}

export function writeCodeObject(program: Program): Uint8Array {
  const linker = new Linker(program);
  const own = new Map<Section, Part>();
  const indices = new Map<Part | undefined, number>();
  const addressOf = (section: Section) => own.get(section)?.address ?? 0;
  for (const section of linker.sections) {
    const { name, kind, size, alignment } = section;
    const contents = () => {
      const bytes = section.bytes.slice();
      linker.resolve(section, bytes, addressOf);
      return bytes;
    };
    const type = kind === "bss" ? SectionType.zeros : SectionType.bytes;
    const aligned = Math.max(alignment, kind === "text" ? 4 : 1);
    own.set(section, partOf(name, type, elf.SECTION_FLAGS[kind], contents, { size, alignment: aligned }));
  }
  const ofKind = (kind: Section["kind"]) =>
    [...own].filter(([section]) => section.kind === kind).map(([, part]) => part);

  const symbolTable = (name: string, type: number, flags: number, symbols: readonly ProgramSymbol[]) => {
    const names = stringTable(
      flags ? ".dynstr" : ".strtab",
      flags,
      symbols.map((symbol) => symbol.name),
    );
    const entryOf = ({ section, value, size, type, binding, visibility }: ProgramSymbol, index: number) => ({
      name: names.offsets[index],
      info: (elf.BINDINGS.indexOf(binding) << 4) | elf.SYMBOL_TYPES.indexOf(type),
      visibility: elf.VISIBILITIES.indexOf(visibility),
      section: section ? indices.get(own.get(section)) : value === undefined ? 0 : elf.ABSOLUTE_SECTION,
      value: (section ? addressOf(section) : 0) + (value ?? 0),
      size,
    });
    const info = 1 + symbols.filter(({ binding }) => binding === "local").length;
    const contents = () => elf.SYMBOL.write([{}, ...symbols.map(entryOf)]);
    const size = (symbols.length + 1) * elf.SYMBOL.size;
    return {
      symbols: partOf(name, type, flags, contents, { link: names.part, info, entrySize: elf.SYMBOL.size, size }),
      names,
    };
  };
  const { locals, exported } = sortSymbols(linker);
  const { symbols: dynamicSymbols, names: dynamicNames } = symbolTable(
    ".dynsym",
    SectionType.dynamicSymbols,
    SectionFlag.load,
    exported,
  );
  const dynamicStrings = dynamicNames.part;
  const buckets = hashTable(dynamicNames.bytes, dynamicNames.offsets);
  const linked = { link: dynamicSymbols };
  const hash = partOf(".hash", SectionType.hash, SectionFlag.load, () => buckets, {
    ...linked,
    entrySize: 4,
  });

  const exportIndices = new Map(exported.map((symbol, index) => [symbol, index + 1]));
  const relocationEntries = () =>
    linker.loadTime.map(({ section, offset, symbol, addend }) => ({
      offset: addressOf(section) + offset,
      ...(symbol.section
        ? { type: elf.RELOCATION_TYPES.relative64, addend: addressOf(symbol.section) + (symbol.value ?? 0) + addend }
        : { type: elf.RELOCATION_TYPES.abs64, symbol: exportIndices.get(symbol), addend }),
    }));
  const relocations = partOf(
    ".rela.dyn",
    SectionType.relocations,
    SectionFlag.load,
    () => elf.RELOCATION.write(relocationEntries()),
    {
      ...linked,
      entrySize: elf.RELOCATION.size,
    },
  );
  const dynamicEntries = () => dynamicTable(dynamicSymbols, dynamicStrings, hash, relocations);
  const dynamic = partOf(".dynamic", SectionType.dynamic, elf.SECTION_FLAGS.data, dynamicEntries, {
    link: dynamicStrings,
    entrySize: elf.DYNAMIC.size,
  });
  const metadata = program.metadata === undefined ? undefined : noteOf(program.metadata);
  const notes = metadata ? [partOf(".note", SectionType.note, SectionFlag.load, () => metadata, { alignment: 4 })] : [];

  const loaded = [
    [
      ...notes,
      dynamicSymbols,
      hash,
      dynamicStrings,
      ...(relocations.size > 0 ? [relocations] : []),
      ...ofKind("rodata"),
    ],
    ofKind("text"),
    [dynamic, ...ofKind("data"), ...ofKind("bss")],
  ].filter((segment) => segment.length > 0);
  const all = symbolTable(".symtab", SectionType.symbols, 0, [...locals, ...exported]);
  const debugging = debugSections(linker.sections, addressOf).map(({ name, size, contents }) =>
    partOf(name, SectionType.bytes, 0, contents, { size, alignment: 1 }),
  );
  const named = [...loaded.flat(), ...debugging, all.symbols, all.names.part];
  const names = stringTable(".shstrtab", 0, [...named.map((part) => part.name), ".shstrtab"]);
  const parts = [...named, names.part];
  if (parts.length >= elf.FIRST_RESERVED_SECTION)
    fail(`a code object holds at most ${elf.FIRST_RESERVED_SECTION} sections`);
  for (const [index, part] of parts.entries()) indices.set(part, index + 1);

  const segmentCount = loaded.length + notes.length + 2;
  const sectionsAt = layOut(parts, loaded, elf.HEADER.size + segmentCount * elf.SEGMENT.size);
  if (sectionsAt > 2 * MAX_STORED_BYTES) fail(`the code object would be larger than ${2 * MAX_STORED_BYTES} bytes`);
  const file = new Uint8Array(sectionsAt + (parts.length + 1) * elf.SECTION.size);
  file.set(headerOf(program, { segmentCount, sectionsAt, sectionCount: parts.length + 1, namesSection: parts.length }));
  file.set(segmentTable(loaded, dynamic, notes, segmentCount), elf.HEADER.size);
  for (const part of parts) file.set(part.contents(), part.offset);
  const headers = parts.map((part, index) => ({ ...part, name: names.offsets[index], link: indices.get(part.link) }));
  file.set(elf.SECTION.write([{}, ...headers]), sectionsAt);
  return file;
}

/** A hidden symbol is local to the code object, and an undefined one is listed only if the loader must find it. */
function sortSymbols({ symbols, loadTime }: Linker) {
  const wanted = new Set(loadTime.map(({ symbol }) => symbol));
  const kept = [...symbols.values()]
    .filter((symbol) => !symbol.name.startsWith(".L") && (symbol.value !== undefined || wanted.has(symbol)))
    .sort((a, b) => (a.name < b.name ? -1 : 1));
  const isLocal = ({ binding, visibility, value }: ProgramSymbol) =>
    value !== undefined && (binding === "local" || visibility === "hidden" || visibility === "internal");
  return {
    locals: kept.filter(isLocal).map((symbol): ProgramSymbol => ({ ...symbol, binding: "local" })),
    exported: kept.filter((symbol) => !isLocal(symbol)),
  };
}

/** Gives each part its place, and returns the end. A segment starts a new page in memory, but not in the file. */
function layOut(parts: readonly Part[], loaded: readonly Part[][], start: number): number {
  const startsSegment = new Set(loaded.slice(1).map(([first]) => first));
  let [offset, address] = [start, start];
  for (const part of parts) {
    if (startsSegment.has(part)) address = alignUp(address, PAGE) + (offset % PAGE);
    const isStored = part.type !== SectionType.zeros;
    const padding = part.flags ? alignUp(address, part.alignment) - address : alignUp(offset, part.alignment) - offset;
    part.offset = offset + (isStored ? padding : 0);
    part.address = part.flags ? address + padding : 0;
    offset = part.offset + (isStored ? part.size : 0);
    address += padding + part.size;
  }
  return alignUp(offset, 8);
}

function headerOf({ isa, version, features }: Program, places: Record<string, number>): Uint8Array {
  const settingOf = (name: string) =>
    (features.has(name) ? 2 + Number(features.get(name)) : 1) << elf.FEATURE_SHIFTS[name];
  return elf.HEADER.write([
    {
      magic: elf.MAGIC,
      wordSize: 2,
      byteOrder: 1,
      identVersion: 1,
      abi: elf.HSA_ABI,
      abiVersion: version - elf.ABI_VERSION_BIAS,
      type: elf.FileType.shared,
      machine: elf.AMDGPU_MACHINE,
      version: 1,
      segmentsAt: elf.HEADER.size,
      flags: isa.family.targetFeatures.reduce((flags, name) => flags | settingOf(name), isa.family.elfMachine),
      headerSize: elf.HEADER.size,
      segmentSize: elf.SEGMENT.size,
      sectionSize: elf.SECTION.size,
      ...places,
    },
  ]);
}

function segmentTable(loaded: readonly Part[][], dynamic: Part, notes: readonly Part[], count: number): Uint8Array {
  type Span = Pick<Part, "offset" | "address" | "size" | "type" | "flags">;
  const segmentOf = (type: number, alignment: number, spans: readonly Span[]) => {
    const [{ offset, address }, last] = [spans[0], spans[spans.length - 1]];
    const lastStored = spans.findLast((span) => span.type !== SectionType.zeros) ?? last;
    const flags = 4 | (last.flags & SectionFlag.write ? 2 : 0) | (last.flags & SectionFlag.execute ? 1 : 0);
    const [storedSize, size] = [lastStored.offset + lastStored.size - offset, last.address + last.size - address];
    return { type, flags, offset, address, physicalAddress: address, storedSize, size, alignment };
  };
  const span = (at: number, size: number): Span => ({ offset: at, address: at, size, type: 0, flags: 0 });
  return elf.SEGMENT.write([
    segmentOf(SegmentType.headers, 8, [span(elf.HEADER.size, count * elf.SEGMENT.size)]),
    ...loaded.map((parts, index) => segmentOf(SegmentType.load, PAGE, index === 0 ? [span(0, 0), ...parts] : parts)),
    segmentOf(SegmentType.dynamic, 8, [dynamic]),
    ...notes.map((note) => segmentOf(SegmentType.note, 4, [note])),
  ]);
}

function dynamicTable(symbols: Part, strings: Part, hash: Part, relocations: Part): Uint8Array {
  const ofRelocations = [
    { tag: DynamicTag.relocations, value: relocations.address },
    { tag: DynamicTag.relocationsSize, value: relocations.size },
    { tag: DynamicTag.relocationSize, value: elf.RELOCATION.size },
  ];
  return elf.DYNAMIC.write([
    ...(relocations.size > 0 ? ofRelocations : []),
    { tag: DynamicTag.symbols, value: symbols.address },
    { tag: DynamicTag.symbolSize, value: elf.SYMBOL.size },
    { tag: DynamicTag.strings, value: strings.address },
    { tag: DynamicTag.stringsSize, value: strings.size },
    { tag: DynamicTag.hash, value: hash.address },
    {},
  ]);
}

/** System V's table, with a bucket for each symbol. */
function hashTable(names: Uint8Array, offsets: readonly number[]): Uint8Array {
  const count = offsets.length + 1;
  const [buckets, chains] = [new Array<number>(count).fill(0), new Array<number>(count).fill(0)];
  for (const [index, start] of offsets.entries()) {
    let hash = 0;
    for (let at = start; names[at] !== 0; at++) {
      hash = (hash << 4) + names[at];
      hash = (hash ^ ((hash >>> 24) & 0xf0)) & 0x0fffffff;
    }
    chains[index + 1] = buckets[hash % count];
    buckets[hash % count] = index + 1;
  }
  return elf.WORD.write([count, count, ...buckets, ...chains].map((value) => ({ value })));
}

function noteOf(packed: Uint8Array): Uint8Array {
  const owner = encoder.encode(`${elf.NOTE_OWNER}\0`);
  const start = elf.NOTE.size + alignUp(owner.length, 4);
  const note = new Uint8Array(start + alignUp(packed.length, 4));
  note.set(elf.NOTE.write([{ nameSize: owner.length, size: packed.length, type: elf.METADATA_NOTE }]));
  note.set(owner, elf.NOTE.size);
  note.set(packed, start);
  return note;
}
