// What evaluating TableGen gives: finished records, as the rest of the engine reads them.

import type { Location } from "../../ir/support/diagnostics.js";

export type Value =
  | { readonly kind: "unset" }
  /** A `bit` is an int too. */
  | { readonly kind: "int"; readonly value: bigint }
  /** Code in `[{ }]` is a string too. */
  | { readonly kind: "string"; readonly value: string }
  /** Least significant first. */
  | { readonly kind: "bits"; readonly bits: readonly Bit[] }
  | { readonly kind: "list"; readonly items: readonly Value[] }
  | { readonly kind: "def"; readonly def: Def }
  | Dag
  | { readonly kind: "unresolved"; readonly text: string };

/** Known, unset, or a bit of a field that is still unset, as an encoding refers to its operands. */
export type Bit = 0 | 1 | undefined | { readonly field: string; readonly index: number };

export interface Dag {
  readonly kind: "dag";
  readonly operator: Value;
  /** The name in `(op:$name …)`. Names come without their `$`. */
  readonly name: string | undefined;
  readonly args: readonly { readonly value: Value; readonly name: string | undefined }[];
}

export interface Def {
  readonly name: string;
  readonly anonymous: boolean;
  /** The `def` itself. */
  readonly location: Location;
  /** The `defm`s that made it, innermost first. */
  readonly madeBy: readonly Location[];
  /** A user's class does not count if a bundled one has its name. */
  isA(className: string): boolean;
  field(name: string): Value | undefined;
}

export interface Records {
  /** In the order of their making, with those that are hidden. */
  readonly all: readonly Def[];
  /** `all` and `derivedFrom` may have one layer's alone. This one's `derivedFrom` has every layer's. */
  readonly everyLayer: Records;
  readonly defs: ReadonlyMap<string, Def>;
  /** Unlike `defs`, it finds a bundled def that nothing has wanted yet. */
  named(name: string): Def | undefined;
  /** The defs of a class, in the same order; none if there is no such class. */
  derivedFrom(className: string): readonly Def[];
}

export interface TableGenOptions {
  /** The text of a file, or undefined if there is none. An include is tried beside its includer, then in each folder. */
  readonly read: (path: string) => string | undefined;
  readonly includeFolders?: readonly string[];
  readonly defines?: readonly string[];
  /** Whether a file is one of dagsel's own. What another file defines hides what these do. */
  readonly isBundled?: (path: string) => boolean;
  /** Takes the output of `dump`. */
  readonly onDump?: (message: string, location: Location) => void;
}
