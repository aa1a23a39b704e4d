// Kernels as text, to and from the late passes.

import { expect } from "vitest";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import type { Code, CodeBlock } from "../../targets/amdgpu/late/code.js";
import { finishCode } from "../../targets/amdgpu/late/finish.js";
import { parseInstruction } from "./parse.js";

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

export function finished(cpu: string, lines: string[], changes: (code: Code) => Partial<Code> = () => ({})): string[] {
  const plain = codeOf(isaOf(cpu), lines);
  const code = { ...plain, ...changes(plain) };
  finishCode(code);
  return linesOf(code);
}

/** The text round the code of a file's one kernel, and that code's labels and instructions. */
export function splitKernel(assembly: string) {
  const [, head, body, tail] = /^([\s\S]*?\n; %bb\.0:.*\n)([\s\S]*?)(\t\.section\t\.rodata[\s\S]*)$/.exec(assembly);
  const lines = body.split("\n").map((line) => line.replace(/;.*/, "").trim());
  return { head, tail, lines: lines.filter((line) => /^[a-z]|:$/.test(line)) };
}

/** The example's lines have semicolons between them. The passes must add those marked + and drop those marked -. */
export function expectEdits(cpu: string, example: string, changes?: (code: Code) => Partial<Code>): void {
  const without = (mark: string) =>
    `${example}; s_endpgm`
      .split("; ")
      .filter((line) => !line.startsWith(mark))
      .map((line) => line.replace(/^[-+]/, ""));
  expect(finished(cpu, without("+"), changes)).toEqual(linesOf(codeOf(isaOf(cpu), without("-"))));
}
