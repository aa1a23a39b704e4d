// The instructions that stand between selection and a target's last passes, and that no machine has.

import { type InstrInfo, infoOf } from "./info.js";

/** An instruction that no record describes. Its operands' classes are those of the registers that it is given. */
export function madeByHand(name: string, results: readonly string[], inputs: readonly string[]): InstrInfo {
  const operands = [...results, ...inputs].map((operand) => ({
    name: operand,
    registerClass: -1,
    width: 1,
    printMethod: "",
    spellings: [],
  }));
  return infoOf({ name, operands, resultCount: results.length, syntax: [name], variant: "", targetFlags: 0 });
}

/** Stands in a traced compile for a rule that needs no instruction. */
export const NO_INSTRUCTION = infoOf({ ...madeByHand("COPY", [], []), syntax: [] });

/** Reads what the steps of a rule are about to, so that any reload comes before them all. It has no text. */
export const READY = infoOf({ ...madeByHand("READY", [], []), syntax: [] });
/** Follows those steps. */
export const DONE = infoOf({ ...madeByHand("DONE", [], []), syntax: [] });

/** Between registers of one width. */
export const COPY = madeByHand("COPY", ["to"], ["from"]);

/** A tuple of any number of parts, lowest first, each as wide as its class. An undefined constant is one unit wide. */
export const REG_SEQUENCE = madeByHand("REG_SEQUENCE", ["tuple"], ["parts"]);

/** The part of a tuple that starts at a constant number of units. */
export const EXTRACT = madeByHand("EXTRACT", ["part"], ["tuple", "offset"]);

/** A register that may hold anything. */
export const UNDEFINED = madeByHand("UNDEFINED", ["result"], []);

/** A copy, made inside a loop that lanes leave at different times, that keeps each lane's last value for use after it. */
export const KEEP = madeByHand("KEEP", ["to"], ["from"]);

/** The one exit of a block with two successors: to the first if the condition holds. */
export const BRANCH = madeByHand("BRANCH", [], ["condition"]);

// Register allocation leaves these, and COPY and EXTRACT, each one unit wide. A slot is a constant, counted in units.

export const SWAP = madeByHand("SWAP", [], ["one", "other"]);
export const SPILL = madeByHand("SPILL", [], ["from", "slot"]);
export const RELOAD = madeByHand("RELOAD", ["to"], ["slot"]);

/** The exit of a block that was put on an edge to hold its copies. */
export const JUMP = madeByHand("JUMP", [], ["block"]);
