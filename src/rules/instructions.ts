// Numbers a rule set's instructions. One that only rules emit is listed once for each way that they give its inputs.

import type { Def } from "../tablegen/records.js";
import { intField } from "./fields.js";
import { readInstruction } from "./machine.js";
import type { Instruction, RegisterClass } from "./rule.js";

export class InstructionList {
  readonly items: Instruction[] = [];
  private readonly indices = new Map<string, number>();

  constructor(
    defs: readonly Def[],
    private readonly classes: readonly RegisterClass[],
  ) {
    for (const def of defs) if (intField(def, "OnlyByRule") === 0) this.indexOf(def, undefined);
  }

  /** `inputs` are those that a rule gives, in its order; undefined for all of the record's. */
  indexOf(def: Def, inputs: readonly string[] | undefined): number {
    const key = `${def.name} ${inputs}`;
    let index = this.indices.get(key);
    if (index === undefined) {
      index = this.items.push(readInstruction(def, this.classes, inputs)) - 1;
      this.indices.set(key, index);
    }
    return index;
  }
}
