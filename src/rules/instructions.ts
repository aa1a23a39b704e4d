// Numbers a rule set's instructions. One that only rules emit is listed once for each way that they give its inputs.

import { once } from "../../ir/support/memo.js";
import type { Def } from "../tablegen/records.js";
import { intField } from "./fields.js";
import { readInstruction } from "./machine.js";
import type { Instruction, RegisterClass } from "./rule.js";

const formOf = ({ operands, syntax }: Instruction) => JSON.stringify([operands, syntax]);

export class InstructionList {
  readonly items: Instruction[];
  private readonly indices = new Map<string, number>();

  constructor(
    defs: readonly Def[],
    private readonly classes: readonly RegisterClass[],
    /** Those of the table that is being added to. */
    private readonly earlier: readonly Instruction[] = [],
  ) {
    this.items = [...earlier];
    for (const def of defs) if (intField(def, "OnlyByRule") === 0) this.indexOf(def, undefined);
  }

  /** `inputs` are those that a rule gives, in its order; undefined for all of the record's. */
  indexOf(def: Def, inputs: readonly string[] | undefined): number {
    return once(this.indices, `${def.name} ${inputs}`, () => {
      const read = readInstruction(def, this.classes, inputs);
      const index = this.earlier.findIndex((each) => each.name === read.name && formOf(each) === formOf(read));
      return index < 0 ? this.items.push(read) - 1 : index;
    });
  }
}
