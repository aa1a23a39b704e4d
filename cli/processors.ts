// --cpu and --wave, for the assembler and the disassembler.

import { DagselError } from "../ir/support/diagnostics.js";
import { type Isa, isaOf, type WaveSize } from "../targets/amdgpu/isa/isa.js";
import { WrongCall } from "./wrong-call.js";

export function chosenIsa(cpu: string, wave: string | undefined): Isa {
  try {
    return isaOf(cpu, wave === undefined ? undefined : (Number(wave) as WaveSize));
  } catch (error) {
    throw error instanceof DagselError ? new WrongCall(error.diagnostics[0].message) : error;
  }
}
