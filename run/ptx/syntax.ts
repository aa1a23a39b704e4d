// A parsed PTX module. It holds the text's structure and no meaning of any instruction.

import type { Triple } from "../backend.js";
import type { Clusters } from "../cpu/clusters.js";
import type { SPACES, Type } from "./types.js";

interface Placed {
  readonly position: number;
}

/** A register, label, variable or function, with a constant added. */
export interface Name extends Placed {
  readonly kind: "name";
  readonly name: string;
  readonly offset: bigint;
  readonly negated?: boolean;
  /** In initialisers: `generic(name)`, and the byte that `0xFF00(name)` picks. */
  readonly generic?: boolean;
  readonly mask?: bigint;
}

export interface IntegerLiteral extends Placed {
  readonly kind: "integer";
  readonly value: bigint;
}

/** A decimal literal is a double. */
export interface FloatLiteral extends Placed {
  readonly kind: "float";
  readonly width: 32 | 64;
  readonly bits: bigint;
}

export type Scalar = Name | IntegerLiteral | FloatLiteral;

/** `{a, b}`, a call's `(a, b)`, and `a|b`. */
export interface Group extends Placed {
  readonly kind: "vector" | "list" | "pair";
  readonly items: readonly Operand[];
}

export interface Address extends Placed {
  readonly kind: "address";
  readonly base: Scalar;
}

export type Operand = Scalar | Group | Address;

export interface Variable extends Placed {
  readonly kind: "variable";
  readonly name: string;
  readonly space: keyof typeof SPACES | "reg";
  readonly type: Type;
  readonly lanes: number;
  /** In bytes. An array without a length has size 0. */
  readonly size: number;
  readonly align: number;
  readonly isArray: boolean;
  readonly isExtern: boolean;
  readonly isPointer: boolean;
  /** The N of `%r<N>`. */
  readonly range?: number;
  /** By element. It is sparse where an inner array ends early. */
  readonly initializer?: readonly Scalar[];
}

export interface Instruction extends Placed {
  readonly kind: "instruction";
  /** With its modifiers, as in `ld.global.u32`. */
  readonly mnemonic: string;
  readonly guard?: Operand;
  readonly operands: readonly Operand[];
}

export interface Label extends Placed {
  readonly kind: "label";
  readonly name: string;
  /** Set if it names a `.branchtargets` list and not a place. */
  readonly targets?: readonly Operand[];
}

export type Statement =
  Instruction | Label | Variable | { readonly kind: "block"; readonly body: readonly Statement[] };

export interface FunctionHead extends Placed {
  readonly name: string;
  readonly isKernel: boolean;
  readonly results: readonly Variable[];
  readonly parameters: readonly Variable[];
  readonly maxThreads?: number;
  readonly requiredBlock?: Triple;
  readonly clusters?: Clusters;
}

export interface PtxFunction extends FunctionHead {
  /** Absent from a declaration. */
  readonly body?: readonly Statement[];
}

export interface PtxModule {
  readonly variables: Variable[];
  readonly functions: PtxFunction[];
  /** From an alias to the function that it stands for. */
  readonly aliases: Map<string, string>;
}
