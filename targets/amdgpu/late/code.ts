// A kernel's final instructions, as the late passes take and leave them.

import type { Instruction } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";

export interface CodeBlock {
  /** What a branch's `simm16` refers to. */
  readonly label: string;
  /**
   * A branch may stand anywhere, and the last instruction falls into the block below. A pass may add, drop and replace
   * instructions. Those that it keeps stay the same objects, which a trace follows.
   */
  readonly instructions: Instruction[];
}

export interface Code {
  readonly isa: Isa;
  /** In the order of their addresses; the first is the entry. */
  blocks: CodeBlock[];
  /** The scalar loads from memory that nothing writes. Any other must finish before a vector store or atomic starts. */
  readonly constant: ReadonlySet<Instruction>;
  /** The flat instructions whose addresses are known to be global, as on gfx803, which has no others for that. */
  readonly global?: ReadonlySet<Instruction>;
}
