// Assembly text as one instruction, outside any program, or as a code object.

import { fail } from "../../ir/support/diagnostics.js";
import { assemble } from "../../targets/amdgpu/assembler/assemble.js";
import { matchInstruction } from "../../targets/amdgpu/assembler/match.js";
import { Symbols } from "../../targets/amdgpu/assembler/symbols.js";
import { Refusal, Source } from "../../targets/amdgpu/assembler/tokens.js";
import type { Instruction } from "../../targets/amdgpu/isa/instruction.js";
import { type Isa, isaOf } from "../../targets/amdgpu/isa/isa.js";
import { Program } from "../../targets/amdgpu/object/program.js";
import { writeCodeObject } from "../../targets/amdgpu/object/write.js";

export const objectOf = (cpu: string, text: string) => writeCodeObject(assemble(isaOf(cpu), text, "a.s"));

/** A label that it names becomes a reference. */
export function parseInstruction(isa: Isa, text: string): Instruction {
  const source = new Source(text, "<instruction>");
  try {
    const statement = source.statement() ?? fail("expected an instruction");
    return matchInstruction(isa, statement, new Symbols(new Program(isa))).instruction;
  } catch (thrown) {
    if (thrown instanceof Refusal) fail(thrown.message, source.locate(thrown.token));
    throw thrown;
  }
}
