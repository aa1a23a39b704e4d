// Instructions with their bytes, as llvm-mc's --show-encoding prints them.

import { listingLine } from "../../../src/machine/encoding.js";
import type { Isa } from "../isa/isa.js";
import { printInstruction } from "../isa/print.js";
import type { Program, Section } from "../object/program.js";
import { type Assembled, assemble } from "./assemble.js";

const FIXUP_BYTES = { branch: 2, word: 4, quad: 8 };

/** A byte that is known only once the sections have their addresses is an A. */
export function assembleWithListing(isa: Isa, text: string, file: string): { program: Program; listing: string } {
  const lines: Omit<Assembled, "instruction">[] = [];
  const program = assemble(isa, text, file, ({ instruction, ...line }) => {
    lines.push({ ...line, text: line.text ?? printInstruction(isa, instruction) });
  });
  const openBytes = (section: Section) =>
    section.fixups.flatMap(({ offset, kind }) => Array.from({ length: FIXUP_BYTES[kind] }, (_, at) => offset + at));
  const open = new Map([...program.sections.values()].map((section) => [section, new Set(openBytes(section))]));
  const listing = lines.map(({ text = "", section, offset, size }) => {
    const isOpen = (at: number) => (open.get(section)?.has(offset + at) ? 255 : 0);
    return `${listingLine(text, ";", section.bytes.subarray(offset, offset + size), isOpen)}\n`;
  });
  return { program, listing: listing.join("") };
}
