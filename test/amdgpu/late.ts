// Kernels as text, to and from the late passes.

import { parseInstruction } from "../../targets/amdgpu/assembler/parse.js";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import type { Code, CodeBlock } from "../../targets/amdgpu/late/code.js";
import { finishCode } from "../../targets/amdgpu/late/finish.js";

export const CPUS = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100"];

/** Each line is a label or an instruction. Every scalar load is taken to read constant memory. */
export function codeOf(isa: Isa, lines: string[]): Code {
  const blocks: CodeBlock[] = [{ label: "entry", instructions: [] }];
  for (const line of lines) {
    if (line.endsWith(":")) blocks.push({ label: line.slice(0, -1), instructions: [] });
    else blocks.at(-1).instructions.push(parseInstruction(isa, line));
  }
  return { isa, blocks, constant: new Set(blocks.flatMap(({ instructions }) => instructions)) };
}

export function linesOf({ isa, blocks }: Code): string[] {
  return blocks
    .flatMap(({ label, instructions }) => [`${label}:`, ...instructions.map((each) => printInstruction(isa, each))])
    .slice(1);
}

export function finished(cpu: string, lines: string[]): string[] {
  const code = codeOf(isaOf(cpu), lines);
  finishCode(code);
  return linesOf(code);
}
