// Instructions with their bytes, as llvm-mc's --show-encoding prints them.

import type { Isa } from "../isa/isa.js";
import { printInstruction } from "../isa/print.js";
import type { Program, Section } from "../object/program.js";
import { type Assembled, assemble } from "./assemble.js";

const COMMENT_COLUMN = 40;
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
    const bytes = Array.from(section.bytes.subarray(offset, offset + size), (byte, at) =>
      open.get(section)?.has(offset + at) ? "A" : `0x${byte.toString(16).padStart(2, "0")}`,
    );
    return `\t${text.padEnd(COMMENT_COLUMN)} ; encoding: [${bytes}]\n`;
  });
  return { program, listing: listing.join("") };
}
