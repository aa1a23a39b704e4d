// A compiled module as a code object, with the very bytes that its text assembles to.

import { encode } from "@msgpack/msgpack";
import type { Linkage } from "../../../ir/core/module.js";
import { fail } from "../../../ir/support/diagnostics.js";
import { reference } from "../isa/instruction.js";
import { ENTRY_ALIGNMENT, encodeDescriptor } from "../object/descriptor.js";
import { littleEndian, Program, type ProgramSymbol, type Section } from "../object/program.js";
import { writeCodeObject } from "../object/write.js";
import type { CompiledModule } from "./module.js";
import type { Datum } from "./variables.js";

export function objectOf({ isa, version, instructions, functions, data, metadata }: CompiledModule): Uint8Array {
  const program = new Program(isa);
  program.version = version;
  program.metadata = encode(metadata, { ignoreUndefined: true });
  const text = program.section(".text", "text");
  for (const { symbol, linkage, code, settings } of functions) {
    program.align(text, settings ? ENTRY_ALIGNMENT : 4);
    const start = text.size;
    const entry = define(program, text, symbol, "function", linkage);
    instructions.encode(code, text);
    entry.size = text.size - start;
    if (settings) program.kernel(program.section(".rodata", "rodata"), symbol, encodeDescriptor(isa, settings));
  }
  const [alignment, words, word] = isa.family.padding;
  if (words) {
    const filler = littleEndian(BigInt(word), 4);
    program.align(text, 2 ** alignment, filler);
    text.fill(4 * words, filler);
  }
  for (const datum of data) addDatum(program, datum);
  return writeCodeObject(program);
}

/** At the section's end. */
function define(
  program: Program,
  section: Section,
  name: string,
  type: ProgramSymbol["type"],
  linkage: Linkage,
): ProgramSymbol {
  const symbol = program.label(section, name);
  symbol.type = type;
  if (linkage === "internal") return symbol;
  symbol.visibility = "protected";
  symbol.binding = linkage === "external" ? "global" : "weak";
  return symbol;
}

function addDatum(
  program: Program,
  { symbol, kind, linkage, alignment, size, bytes, addresses, aliases }: Datum,
): void {
  const section = program.section(`.${kind}`, kind);
  program.align(section, alignment);
  const start = section.size;
  define(program, section, symbol, "object", linkage).size = size;
  for (const alias of aliases) {
    Object.assign(define(program, section, alias.symbol, "object", alias.linkage), {
      value: start + alias.offset,
      size: alias.size,
    });
  }
  section.reserve(size);
  section.overwrite(start, bytes);
  for (const { offset, target, addend } of addresses) {
    if (!Number.isSafeInteger(Number(addend)))
      fail(`in the initializer of @${symbol}: an address is too far from @${target}`);
    section.fixups.push({ offset: start + offset, kind: "quad", target: reference(target, Number(addend)) });
  }
}
