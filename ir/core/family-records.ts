// What the records of patterns/nvptx/families say, as plain data: intrinsics that are each one instruction.

/** What a processor must be. `version` is the first PTX that has the instruction, or 0 for any that has the processor. */
export interface Needs {
  readonly sm: number;
  /** If there are any, it must be one of these. */
  readonly processors: readonly string[];
  readonly version: number;
}

/** A part of an instruction's text. An index counts a call's results, and then its arguments. */
export type Piece =
  | string
  | { readonly first: number; readonly count: number }
  | { readonly address: number }
  /** The value's limit says which of them is meant. */
  | { readonly choice: number; readonly among: readonly (readonly Piece[])[] };

/** The constants that a value may be, or the types that it may have. */
export type Limit = { readonly index: number } & (
  | { readonly types: readonly string[] }
  | {
      readonly least: number;
      readonly most: number;
      readonly step: number;
      /** From this value on, it needs more. */
      readonly newer?: readonly [value: number, needs: Needs];
    }
);

/** What many of a family share. The first four are as in an IntrinsicRecord. */
export interface Form {
  readonly results: readonly string[];
  readonly params: readonly string[];
  readonly properties: number;
  readonly immediates: readonly number[];
  readonly limits: readonly Limit[];
  readonly needs: Needs;
  readonly pieces: readonly Piece[];
}

/** Where a form's pieces have this, a member has its next word. */
export const OWN_WORD = "";

export interface Family {
  readonly forms: readonly Form[];
  /** By what follows the family's name. */
  readonly members: Readonly<Record<string, readonly [form: number, ...words: string[]]>>;
}

/** By name. Most modules use none, so each is parsed only when asked for. */
export type Families = Readonly<Record<string, () => Family>>;

/** A family's name is that of its members up to their third dot, as `llvm.nvvm.mma`. */
export const familyNameOf = (name: string): string => name.split(".", 3).join(".");
