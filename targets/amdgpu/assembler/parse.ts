// One instruction from its text, outside any program.

import { fail } from "../../../ir/diagnostics.js";
import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import { Program } from "../object/program.js";
import { matchInstruction } from "./match.js";
import { Symbols } from "./symbols.js";
import { Refusal, Source } from "./tokens.js";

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
