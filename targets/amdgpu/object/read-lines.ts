// Reads the line tables of DWARF 2 to 5. They change no result, so a damaged one only gives fewer lines.

import { memoized } from "../../../ir/support/memo.js";
import { pathOf, type SourceLine, sourceLine } from "../../../ir/support/source-lines.js";
import { ExtendedOp, Form, LineOp } from "./dwarf.js";

export interface LineRange {
  readonly start: number;
  readonly end: number;
  /** None if the table names a file that it doesn't have. */
  line(): SourceLine | undefined;
}

/** A section's bytes by its name, which are none if the file lacks it. */
export type SectionNamed = (name: string) => Uint8Array;

const LONG_UNIT = 0xffff_ffff;
const MAX_NAME_BYTES = 4096;
const MAX_NUMBER_BYTES = 10;
const Content = { path: 1, directory: 2 };
const FORM_SIZES: Readonly<Record<number, number>> = {
  [Form.Data1]: 1,
  [Form.Data2]: 2,
  [Form.Data4]: 4,
  [Form.Data8]: 8,
  [Form.Data16]: 16,
};

class Damage {}

/** Every read takes at least a byte or throws, which bounds all the loops here. */
class Cursor {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get atEnd(): boolean {
    return this.at >= this.bytes.length;
  }

  byte(): number {
    if (this.atEnd) throw new Damage();
    return this.bytes[this.at++];
  }

  fixed(size: number): number {
    let value = 0;
    for (let i = 0; i < size; i++) value += this.byte() * 256 ** i;
    return value;
  }

  /** In LEB128. */
  number(isSigned = false): number {
    for (let i = 0, value = 0; i < MAX_NUMBER_BYTES; i++) {
      const byte = this.byte();
      value += (byte & 127) * 128 ** i;
      if (byte < 128) return isSigned && byte & 64 ? value - 128 ** (i + 1) : value;
    }
    throw new Damage();
  }

  /** Steps over a string, and gives the bytes from its start on. */
  string(): Uint8Array {
    const start = this.at;
    while (this.byte() !== 0);
    return this.bytes.subarray(start);
  }

  take(size: number): Cursor {
    if (size > this.bytes.length - this.at) throw new Damage();
    this.at += size;
    return new Cursor(this.bytes.subarray(this.at - size, this.at));
  }
}

/** A directory or a file. Its name is decoded only if it is wanted. */
interface Entry {
  name?: Uint8Array;
  directory?: number;
}

function nameOf(entry: Entry | undefined): string {
  const bytes = entry?.name?.subarray(0, MAX_NAME_BYTES) ?? new Uint8Array();
  return new TextDecoder().decode(bytes.includes(0) ? bytes.subarray(0, bytes.indexOf(0)) : bytes);
}

/** `isCode` tells a sequence's start from that of code which the linker dropped. */
export function readLines(section: SectionNamed, isCode: (address: number) => boolean): LineRange[] {
  const ranges: LineRange[] = [];
  const all = new Cursor(section(".debug_line"));
  try {
    while (!all.atEnd) {
      const length = all.fixed(4);
      const unit = length === LONG_UNIT ? all.take(all.fixed(8)) : all.take(length);
      const header = readHeader(unit, length === LONG_UNIT ? 8 : 4, section);
      while (!unit.atEnd) {
        const sequence = readSequence(unit, header);
        if (sequence.length > 0 && isCode(sequence[0].start)) for (const range of sequence) ranges.push(range);
      }
    }
  } catch (thrown) {
    if (!(thrown instanceof Damage)) throw thrown;
  }
  return ranges;
}

function readHeader(unit: Cursor, offsetSize: number, section: SectionNamed) {
  const version = unit.fixed(2);
  if (version < 2 || version > 5) throw new Damage();
  if (version === 5) unit.take(2);
  const header = unit.take(unit.fixed(offsetSize));
  const step = header.byte();
  header.take(version >= 4 ? 2 : 1);
  const [lineBase, lineRange, firstSpecial] = [(header.byte() << 24) >> 24, header.byte(), header.byte()];
  if (lineRange === 0) throw new Damage();
  const operandCounts = Array.from({ length: firstSpecial - 1 }, () => header.byte());
  const [directories, files] = [false, true].map((areFiles) =>
    version === 5 ? describedEntries(header, offsetSize, section) : plainEntries(header, areFiles),
  );
  const pathAt = memoized((file: Entry) => {
    const { directory = 0 } = file;
    const within = directory === 0 ? "" : nameOf(directories[directory]);
    const path = pathOf(within, nameOf(file));
    return pathOf(nameOf(directories[0]), path);
  });
  const fileNumbered = (number: number) => files[number]?.name && pathAt(files[number]);
  return { step, lineBase, lineRange, firstSpecial, operandCounts, fileNumbered };
}

/** Before version 5 they count from 1, and an empty name ends them. */
function plainEntries(header: Cursor, areFiles: boolean): Entry[] {
  const entries: Entry[] = [{}];
  for (let name = header.string(); name[0] !== 0; name = header.string()) {
    const [directory] = areFiles ? [header.number(), header.number(), header.number()] : [];
    entries.push({ name, directory });
  }
  return entries;
}

function describedEntries(header: Cursor, offsetSize: number, section: SectionNamed): Entry[] {
  const fields = Array.from({ length: header.byte() }, () => [header.number(), header.number()]);
  const read = (form: Form) => {
    if (form === Form.String) return header.string();
    if (form === Form.StringOffset) return section(".debug_str").subarray(header.fixed(offsetSize));
    if (form === Form.LineStringOffset) return section(".debug_line_str").subarray(header.fixed(offsetSize));
    if (form === Form.Unsigned) return header.number();
    if (form === Form.Block) return header.take(header.number());
    if (FORM_SIZES[form] === undefined) throw new Damage();
    return header.fixed(FORM_SIZES[form]);
  };
  const entries: Entry[] = [];
  for (let left = header.number(); left > 0 && fields.length > 0; left--) {
    const entry: Entry = {};
    for (const [content, form] of fields) {
      const value = read(form);
      if (content === Content.path && value instanceof Uint8Array) entry.name = value;
      else if (content === Content.directory && typeof value === "number") entry.directory = value;
    }
    entries.push(entry);
  }
  return entries;
}

function readSequence(unit: Cursor, header: ReturnType<typeof readHeader>): LineRange[] {
  const { step, lineBase, lineRange, firstSpecial, operandCounts, fileNumbered } = header;
  const ranges: LineRange[] = [];
  const state = { address: 0, file: 1, line: 1, column: 0 };
  let last: typeof state | undefined;
  const addRow = () => {
    if (last && last.address < state.address) {
      const { address, file, line, column } = last;
      const lineOf = () => {
        const path = fileNumbered(file);
        return path === undefined ? undefined : sourceLine(path, line, column);
      };
      ranges.push({ start: address, end: state.address, line: lineOf });
    }
    last = { ...state };
  };
  const advanceBy = (special: number) => step * Math.floor((special - firstSpecial) / lineRange);
  for (;;) {
    const op = unit.byte();
    if (op === LineOp.Extended) {
      const operands = unit.take(unit.number());
      const extended = operands.byte();
      if (extended === ExtendedOp.SetAddress) state.address = operands.fixed(8);
      if (extended !== ExtendedOp.EndSequence) continue;
      addRow();
      return ranges;
    }
    if (op >= firstSpecial) {
      state.address += advanceBy(op);
      state.line += lineBase + ((op - firstSpecial) % lineRange);
      addRow();
    } else if (op === LineOp.Copy) addRow();
    else if (op === LineOp.AdvanceAddress) state.address += step * unit.number();
    else if (op === LineOp.AdvanceLine) state.line += unit.number(true);
    else if (op === LineOp.SetFile) state.file = unit.number();
    else if (op === LineOp.SetColumn) state.column = unit.number();
    else if (op === LineOp.AddConstant) state.address += advanceBy(255);
    else if (op === LineOp.AddFixed) state.address += unit.fixed(2);
    else for (let left = operandCounts[op - 1]; left > 0; left--) unit.number();
  }
}
