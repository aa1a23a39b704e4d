// Kernels as text, to and from the late passes.

import { expect } from "vitest";
import { Sources } from "../../ir/support/sources.js";
import { MachineFunction } from "../../src/machine/machine.js";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { printInstruction } from "../../targets/amdgpu/isa/print.js";
import { CfgBuilder } from "../../targets/amdgpu/late/cfg.js";
import { Code, NO_LABEL } from "../../targets/amdgpu/late/code.js";
import { Trait } from "../../targets/amdgpu/late/instr.js";
import { LATE_PASSES } from "../../targets/amdgpu/late/passes.js";
import { namingOf, textOf } from "../../targets/amdgpu/output/instructions.js";
import { parseInstruction } from "./parse.js";

/** The families that differ most, for the tests that take long. */
export const CPUS = ["gfx803", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"];

export const emptyCode = (isa: Isa) =>
  new Code(isa, new MachineFunction({ blocks: [], nodeCount: 0 }, [], new Sources()), 0);

export function instrOf(code: Code, { opcode, operands, second }) {
  const instr = code.makeNamed(opcode.name, operands);
  return second ? code.makePair(instr, instrOf(code, second)) : instr;
}

type Retrait = (traits: number) => number;

/** Each line is a label or an instruction. Unless `retrait` says otherwise, every scalar load reads constant memory. */
export function codeOf(isa: Isa, lines: string[], retrait: Retrait = (traits) => traits | Trait.Unchanging): Code {
  const code = emptyCode(isa);
  const all = ["entry:", ...lines];
  const labels = new Map(
    all.filter((line) => line.endsWith(":")).map((line) => [line, code.newLabel(line.slice(0, -1))]),
  );
  const builder = new CfgBuilder(code);
  const parsed = new Map();
  for (const line of all) {
    if (labels.has(line)) {
      builder.label(labels.get(line));
      continue;
    }
    if (!parsed.has(line)) parsed.set(line, parseInstruction(isa, line));
    const instruction = parsed.get(line);
    const { opcode, operands } = instruction;
    const target = opcode.form.isBranch && { simm16: labels.get(`${operands.simm16.symbol}:`) };
    const instr = instrOf(code, { ...instruction, operands: target || operands });
    code.setTraits(instr, retrait(code.traits(instr)));
    builder.add(instr);
  }
  return code;
}

export function linesOf(code: Code): string[] {
  const naming = { ...namingOf(code, ""), symbol: (index) => code.references[index].symbol };
  const print = (instr) => textOf(code, instr, naming);
  return code.blocks
    .flatMap(({ label, instrs }) => [...(label === NO_LABEL ? [] : [`${naming.label(label)}:`]), ...instrs.map(print)])
    .slice(1);
}

export function finishCode(code: Code): void {
  const late = { code, order: [] };
  // Delays and pairs change no result, and schedule.test.ts has their tests.
  for (const [name, pass] of Object.entries(LATE_PASSES))
    if (name !== "insert-delays" && name !== "dual-issue") pass(late);
}

export function finished(cpu: string, lines: string[], retrait?: Retrait): string[] {
  const code = codeOf(isaOf(cpu), lines, retrait);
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
export function expectEdits(cpu: string, example: string, retrait?: Retrait): void {
  const without = (mark: string) =>
    `${example}; s_endpgm`
      .split("; ")
      .filter((line) => !line.startsWith(mark))
      .map((line) => line.replace(/^[-+]/, ""));
  const isa = isaOf(cpu);
  const spelled = (line: string) =>
    /:$|branch/.test(line) ? line : printInstruction(isa, parseInstruction(isa, line));
  expect(finished(cpu, without("+"), retrait)).toEqual(without("-").map(spelled));
}
