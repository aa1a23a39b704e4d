// A compiled module as assembly.

import type { Linkage } from "../../../ir/core/module.js";
import { LineDirectives } from "../../../src/machine/lines.js";
import { TextWriter } from "../../../src/machine/text.js";
import { dataLines } from "../disassembler/data.js";
import { symbolText } from "../isa/print.js";
import { metadataText } from "./metadata.js";
import type { CompiledFunction, CompiledModule } from "./module.js";
import type { Datum } from "./variables.js";

const PIECE_LINES = 256;

export function assemblyOf({ isa, version, instructions, functions, data, metadata }: CompiledModule): string {
  const [alignment, words, word] = isa.family.padding;
  const filler = `0x${word?.toString(16)}`;
  const out = new TextWriter();
  const directives = new LineDirectives();
  const texts = functions.map((fn, index) => {
    out.length = 0;
    instructions.print(fn.code, out, directives);
    return functionText(fn, out.since(0), `.Lend${index}`);
  });
  const files = directives.files().map((line) => `\t${line}\n`);
  return [
    `\t.amdgcn_target "${metadata["amdhsa.target"]}"\n\t.amdhsa_code_object_version ${version}\n${files.join("")}`,
    ...texts,
    ...(words ? [`\t.text\n\t.p2alignl ${alignment}, ${filler}\n\t.fill ${words}, 4, ${filler}\n`] : []),
    ...data.map(datumText),
    `\t.amdgpu_metadata\n${metadataText(metadata)}\t.end_amdgpu_metadata\n`,
  ].join("\n");
}

/** Nothing can stand in for a protected symbol, so code may reach it by its distance. */
function linkageLines(linkage: Linkage, symbol: string): string[] {
  return linkage === "internal"
    ? []
    : [`\t.protected ${symbol}`, `\t${linkage === "external" ? ".globl" : ".weak"} ${symbol}`];
}

function functionText(fn: CompiledFunction, body: string, end: string): string {
  const { linkage, settings } = fn;
  const symbol = symbolText(fn.symbol);
  const lines = [
    "\t.text",
    ...linkageLines(linkage, symbol),
    `\t.p2align ${settings ? 8 : 2}`,
    `\t.type ${symbol},@function`,
    `${symbol}:`,
  ];
  lines.push(`${body}${end}:`, `\t.size ${symbol}, ${end}-${symbol}`);
  if (!settings) return `${lines.join("\n")}\n`;
  lines.push("\t.section .rodata", "\t.p2align 6", `\t.amdhsa_kernel ${symbol}`);
  for (const setting in settings) lines.push(`\t\t.amdhsa_${setting} ${settings[setting]}`);
  lines.push("\t.end_amdhsa_kernel\n");
  return lines.join("\n");
}

function datumText(datum: Datum): string {
  const { kind, linkage, alignment, size, bytes, addresses, aliases } = datum;
  const symbol = symbolText(datum.symbol);
  const lines = [
    `\t.section .${kind}`,
    ...linkageLines(linkage, symbol),
    `\t.type ${symbol},@object`,
    `\t.p2align ${Math.log2(alignment)}`,
    `${symbol}:`,
  ];
  let done = 0;
  const fillTo = (end: number) => {
    const known = bytes.subarray(done, end);
    // A string for each line would take many times the room of their text.
    const piece: string[] = [];
    for (const line of dataLines(known)) {
      if (piece.push(`\t${line}`) === PIECE_LINES) lines.push(piece.splice(0).join("\n"));
    }
    lines.push(...piece);
    if (done + known.length < end) lines.push(`\t.zero ${end - done - known.length}`);
  };
  for (const { offset, target, addend } of addresses) {
    fillTo(offset);
    lines.push(`\t.quad ${symbolText(target)}${addend > 0n ? "+" : ""}${addend || ""}`);
    done = offset + 8;
  }
  fillTo(size);
  lines.push(`\t.size ${symbol}, ${size}`);
  for (const alias of aliases) {
    const other = symbolText(alias.symbol);
    lines.push(...linkageLines(alias.linkage, other), `\t.type ${other},@object`);
    lines.push(`\t.set ${other}, ${symbol}+${alias.offset}`, `\t.size ${other}, ${alias.size}`);
  }
  return `${lines.join("\n")}\n`;
}
