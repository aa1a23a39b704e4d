// A kernel's final instructions, as the late passes take and leave them.

import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";

export interface CodeBlock {
  /** What a branch's `simm16` refers to. */
  readonly label: string;
  /** A pass may add, drop and replace instructions. Those that it keeps stay the same objects, which a trace follows. */
  instructions: Instruction[];
  /** Where the wave may go next: the targets of its branches, and the block below unless it ends in s_branch or s_endpgm. */
  successors: CodeBlock[];
}

export interface Code {
  readonly isa: Isa;
  /** In the order of their addresses; the first is the entry. */
  blocks: CodeBlock[];
  /** The waits that a fence asks for. A counter that can have nothing pending needn't be waited for. */
  readonly soft: ReadonlySet<Instruction>;
  /** The scalar loads from memory that nothing writes. Any other must finish before a vector store or atomic starts. */
  readonly constant: ReadonlySet<Instruction>;
  /** The SGPRs from this one up are unused. A pass that takes some, as for a far branch, raises it. */
  nextFreeSgpr: number;
}
