// What a target is made from, so that its rules can be checked, and a variant of it can be built.

import type { Node } from "../ir/core/module.js";
import type { Op } from "../ir/core/ops.js";
import type { Table } from "./automaton/table.js";
import type { Legality } from "./legalize/legality.js";
import type { Hooks } from "./select/hooks.js";
import type { Layer } from "./tablegen/bundle.js";
import type { Records } from "./tablegen/records.js";

/** The parts that differ between a target and its variants. */
export interface Parts<S> {
  readonly table: Table;
  readonly hooks: Hooks<S>;
  /** The bundled TableGen: a Bundle as JSON, which is parsed only if it is wanted. */
  readonly bundle: string;
  /** The user's, in order. */
  readonly layers?: readonly Layer[];
  /** For a target that reads more of them than rules: each layer's, with how many instructions the table then had. */
  readonly records?: readonly (readonly [Records, instructions: number])[];
  /** The names of the rules that have been left out. */
  readonly leftOut?: readonly string[];
  /** What the `Register` records are called in assembly. */
  readonly fixedRegisters?: readonly string[];
  /** Whether an operand is text alone, so that 255 from a transform must not become the -1 of the same bits. */
  readonly printsAsGiven?: boolean;
  /** Whether some hooks are a user's, and so may keep the nodes that they are shown. */
  readonly hasUserHooks?: boolean;
  /** Each of those hooks, as its kind and its name. */
  readonly usersHooks?: readonly string[];
  /** The features that are a user's own. */
  readonly openFeatures?: readonly string[];
}

/** A target as it is for one processor, in one mode. */
export interface Configuration<S = unknown> {
  readonly name: string;
  readonly subtarget: S;
  readonly legality: Legality;
  /** What else rules must cover. */
  readonly needs?: readonly Node[];
  /** The legal operations that the target's own passes replace where no rule takes them. */
  readonly optional?: readonly Op[];
}

export interface Kit<Target, S = unknown> extends Parts<S> {
  /** Each processor, in each mode that predicates tell apart. */
  configurations(): Configuration<S>[];
  /** The same machine and processor. */
  over(parts: Parts<S>): Target;
}
