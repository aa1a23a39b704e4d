// Reads an instruction's `Constraints`: which operands share a register, and which may not.

import type { Def } from "../tablegen/records.js";
import { failAt, stringField } from "./fields.js";

export interface Constraints {
  /** By an input's name, the index of the result that must be in its register. */
  readonly ties: ReadonlyMap<string, number>;
  readonly earlyClobber: boolean;
}

/** The lists have the operands' names. */
export function readConstraints(def: Def, results: readonly string[], inputs: readonly string[]): Constraints {
  const ties = new Map<string, number>();
  let earlyClobber = false;
  for (const clause of stringField(def, "Constraints")
    .split(",")
    .map((text) => text.trim())) {
    if (clause === "") continue;
    const early = /^@earlyclobber\s+\$(\w+)$/.exec(clause)?.[1];
    if (early !== undefined && results.includes(early)) {
      earlyClobber = true;
      continue;
    }
    const sides = /^\$(\w+)\s*=\s*\$(\w+)$/.exec(clause)?.slice(1) ?? [];
    const input = sides.find((name) => inputs.includes(name));
    const result = results.findIndex((name) => sides.includes(name));
    if (input === undefined || result < 0) {
      failAt(
        def,
        `the constraint "${clause}" must be "$input = $result" or "@earlyclobber $result", with its own operands`,
      );
    }
    if (ties.has(input) || [...ties.values()].includes(result))
      failAt(def, `"${clause}" ties an operand a second time`);
    ties.set(input, result);
  }
  return { ties, earlyClobber };
}
