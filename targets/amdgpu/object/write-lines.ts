// Source lines as DWARF 4: a line table for each section of code, and a unit that leads tools from an address to that table.

import { once } from "../../../ir/support/memo.js";
import { ExtendedOp, Form, LineOp } from "./dwarf.js";
import { type LineRow, littleEndian, type Section } from "./program.js";

const VERSION = 4;
const LINE_BASE = -5;
const LINE_RANGE = 14;
/** How many operands each standard opcode has. The special ones follow those. */
const OPERAND_COUNTS = [0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const FIRST_SPECIAL = OPERAND_COUNTS.length + 1;

const COMPILE_UNIT = 0x11;
const Attribute = { name: 0x03, lineTable: 0x10, start: 0x11, size: 0x12, producer: 0x25 };
const UNIT_ATTRIBUTES = [
  [Attribute.producer, Form.String],
  [Attribute.name, Form.String],
  [Attribute.lineTable, Form.SectionOffset],
  [Attribute.start, Form.Address],
  [Attribute.size, Form.Data4],
];

const fixed = (value: number, size: number) => [...littleEndian(BigInt(value), size)];
const string = (text: string) => [...new TextEncoder().encode(text), 0];
const withLength = (bytes: number[]) => fixed(bytes.length, 4).concat(bytes);

export interface DebugSection {
  readonly name: string;
  readonly size: number;
  readonly contents: () => Uint8Array;
}

/** None if no code has lines. Contents are asked for once the sections have their addresses. */
export function debugSections(sections: readonly Section[], addressOf: (section: Section) => number): DebugSection[] {
  let tablesSize = 0;
  const units = sections.flatMap((section) => {
    const rows = section.lines.filter(({ offset }) => offset < section.size);
    if (rows.length === 0) return [];
    const { files, program } = programOf(rows, section.size);
    const [first] = rows;
    const start = () => fixed(addressOf(section) + first.offset, 8);
    const head = () => [
      ...fixed(VERSION, 2),
      ...headerOf(files),
      LineOp.Extended,
      9,
      ExtendedOp.SetAddress,
      ...start(),
    ];
    const table = () => withLength(head().concat(program));
    const names = [...string("dagsel"), ...string(first.line.file), ...fixed(tablesSize, 4)];
    tablesSize += 4 + head().length + program.length;
    const unit = () =>
      withLength([
        ...fixed(VERSION, 2),
        ...fixed(0, 4),
        8,
        1,
        ...names,
        ...start(),
        ...fixed(section.size - first.offset, 4),
      ]);
    return { table, unit };
  });
  if (units.length === 0) return [];
  const abbreviations = Uint8Array.of(1, COMPILE_UNIT, 0, ...UNIT_ATTRIBUTES.flat(), 0, 0, 0);
  const info = () => Uint8Array.from(units.flatMap(({ unit }) => unit()));
  return [
    { name: ".debug_abbrev", size: abbreviations.length, contents: () => abbreviations },
    { name: ".debug_info", size: info().length, contents: info },
    { name: ".debug_line", size: tablesSize, contents: () => Uint8Array.from(units.flatMap(({ table }) => table())) },
  ];
}

/** Addresses count bytes, every row is a statement, and there are no directories, since each name is a whole path. */
function headerOf(files: readonly string[]): number[] {
  const names = files.flatMap((file) => [...string(file), 0, 0, 0]);
  return withLength([1, 1, 1, LINE_BASE & 0xff, LINE_RANGE, FIRST_SPECIAL, ...OPERAND_COUNTS, 0, ...names, 0]);
}

/** One sequence, from the first row to the end. */
function programOf(rows: readonly LineRow[], end: number): { files: string[]; program: number[] } {
  const numbers = new Map<string, number>();
  const program: number[] = [];
  // A signed number needs room for its sign in its last byte.
  const add = (op: LineOp, operand: number, limit = 128) => {
    program.push(op);
    let rest = operand;
    for (; rest >= limit || rest < -limit; rest >>= 7) program.push((rest & 127) | 128);
    program.push(rest & 127);
  };
  let last = { offset: rows[0].offset, file: 1, line: 1, column: 0 };
  for (const { offset, line: source } of rows) {
    const { line, column } = source;
    const file = once(numbers, source.file, () => numbers.size + 1);
    if (file !== last.file) add(LineOp.SetFile, file);
    if (column !== last.column) add(LineOp.SetColumn, column);
    const isNear = line - last.line >= LINE_BASE && line - last.line < LINE_BASE + LINE_RANGE;
    if (!isNear) add(LineOp.AdvanceLine, line - last.line, 64);
    const inPlace = FIRST_SPECIAL + (isNear ? line - last.line : 0) - LINE_BASE;
    const special = inPlace + LINE_RANGE * (offset - last.offset);
    if (special > 255) add(LineOp.AdvanceAddress, offset - last.offset);
    program.push(special > 255 ? inPlace : special);
    last = { offset, file, line, column };
  }
  add(LineOp.AdvanceAddress, end - last.offset);
  program.push(LineOp.Extended, 1, ExtendedOp.EndSequence);
  return { files: [...numbers.keys()], program };
}
