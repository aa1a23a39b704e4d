// What a target is made from, so that its rules can be checked, and a variant of it can be built.

import type { Table } from "./automaton/table.js";
import type { Configuration } from "./check/coverage.js";
import type { Legality } from "./legalize/legality.js";
import type { Hooks } from "./select/hooks.js";

/** TableGen text. */
export interface PatternFiles {
  /** The files to evaluate, in order. */
  readonly mains: readonly string[];
  readonly read: (path: string) => string | undefined;
  /** Whether evaluating them reads that file. */
  readonly uses: (path: string) => boolean;
  readonly includeFolders?: readonly string[];
  readonly defines?: readonly string[];
}

/** The parts that differ between a target and its variants. */
export interface Parts<S> {
  readonly table: Table;
  readonly hooks: Hooks<S>;
  readonly files: PatternFiles;
  /** The names of the rules that are left out, each with how many of the main files it applies to. */
  readonly without?: readonly (readonly [name: string | RegExp, mains: number])[];
  /** What the `Register` records are called in assembly. */
  readonly fixedRegisters?: readonly string[];
  /** Whether an operand is text alone, so that 255 from a transform must not become the -1 of the same bits. */
  readonly printsAsGiven?: boolean;
  /** Whether some hooks are a user's, and so may keep the nodes that they are shown. */
  readonly hasUserHooks?: boolean;
  /** The features that are a user's own. */
  readonly openFeatures?: readonly string[];
  /** Makes what the target declares legal agree with these rules. */
  readonly refit?: (configuration: Configuration<S>) => Legality;
}

export interface Kit<Target, S = unknown> extends Parts<S> {
  /** Each processor, in each mode that predicates tell apart. */
  configurations(): Configuration<S>[];
  /** The same machine and processor. */
  over(parts: Parts<S>): Target;
}

/** Files that the build has put into a module, as JSON that is parsed only if they are wanted. */
export function bundledFiles(json: string, ...mains: string[]): PatternFiles {
  let texts: Map<string, string> | undefined;
  const read = (path: string) => {
    texts ??= new Map(JSON.parse(json));
    return texts.get(path);
  };
  return { mains, read, uses: (path) => read(path) !== undefined, includeFolders: ["patterns"] };
}
