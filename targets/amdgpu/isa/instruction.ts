// Opcodes and their forms, and an instruction with its operands by name, as the assembler reads it and the decoder gives
// it. What is encoded, printed or edited is the positional form of operands.ts.

import type { Encoding, NumberClass, Segment, Traits } from "./table.js";

export interface Instruction {
  readonly opcode: Opcode;
  /**
   * By the names in the records. A modifier that is left out has its default, and a tied operand may be left out too.
   * Immediates and modifiers are numbers; `src0_modifiers` is a sum of NEG, ABS and SEXT.
   */
  readonly operands: Readonly<Record<string, Operand | undefined>>;
  /** What follows `::` in a dual-issue pair. */
  readonly second?: Instruction;
}

export type Operand = Register | Constant | Reference | number;

export const NEG = 1;
export const ABS = 2;
export const SEXT = 4;

export type RegisterFile = "s" | "v" | "a";

/** A run of registers. The scalar file goes on past the SGPRs: Registers.td numbers vcc, m0, exec and the rest. */
export interface Register {
  readonly kind: "register";
  readonly file: RegisterFile;
  readonly index: number;
  readonly dwords: number;
  /** Which half a 16-bit operand is, on a family that names halves. */
  readonly high?: boolean;
}

/**
 * The bits that the instruction reads, as unsigned words. `high` counts only for a 64-bit operand. A literal has 32
 * bits: an f64's high word, or an integer's low word, which the decoder leaves unextended.
 */
export interface Constant {
  readonly kind: "constant";
  readonly low: number;
  readonly high: number;
  /** It takes a word of its own even if it could be inline. */
  readonly literal?: boolean;
}

export const RELOCATIONS = [
  "abs32@lo",
  "abs32@hi",
  "rel32",
  "rel32@lo",
  "rel32@hi",
  "rel64",
  "abs64",
  "gotpcrel",
  "gotpcrel32@lo",
  "gotpcrel32@hi",
] as const;

export type RelocationKind = (typeof RELOCATIONS)[number];

/** A symbol's value, as a branch's target or a literal. */
export interface Reference {
  readonly kind: "reference";
  readonly symbol: string;
  readonly addend: number;
  readonly relocation?: RelocationKind;
}

export function register(file: RegisterFile, index: number, dwords = 1): Register {
  return { kind: "register", file, index, dwords };
}

/** With one argument, a 32-bit integer that is extended by its sign. */
export function constant(low: number, high = low < 0 ? -1 : 0): Constant {
  return { kind: "constant", low: low >>> 0, high: high >>> 0 };
}

export function reference(symbol: string, addend = 0, relocation?: RelocationKind): Reference {
  return { kind: "reference", symbol, addend, relocation };
}

/** A real instruction: a pseudo in one family. */
export interface Opcode {
  /** The pseudo's, such as V_ADD_F32_e64. */
  readonly name: string;
  /** What the forms of one operation share, in every family: V_ADD_F32. */
  readonly operation: string;
  /** As it is printed, with a suffix if the family has other forms. */
  readonly mnemonic: string;
  readonly number: number;
  readonly form: Form;
}

/** What opcodes with the same operands and encoding share, for one family and wave size. */
export interface Form extends Traits {
  readonly encoding: Encoding;
  /** The results, then the inputs; without the modifiers that the family lacks. */
  readonly operands: readonly OperandInfo[];
  readonly values: readonly ValueInfo[];
  readonly numbers: readonly NumberInfo[];
  /** The text after the mnemonic: operands, and fixed words such as `off`. */
  readonly syntax: readonly { readonly before: string; readonly item: ValueInfo | NumberInfo | string }[];
  /** What may follow that. */
  readonly modifiers: readonly NumberInfo[];
  /** The index of the operand that says where a branch goes, or -1. */
  readonly target: number;
  /** `piecesOf` fills this in, since a compile to text never needs it. */
  pieces: readonly Piece[] | undefined;
}

/** Some bits of an operand, and where they go in the instruction. */
export interface Piece {
  /** The operand's; -1 for the opcode's number. */
  readonly index: number;
  /** The low half of a value is then its operand code. */
  readonly isValue: boolean;
  readonly from: number;
  readonly mask: number;
  readonly bit: number;
}

export type OperandInfo = ValueInfo | NumberInfo;

export interface Field {
  readonly name: string;
  readonly segments: readonly Segment[];
  /** The bits of its value that the segments hold. */
  readonly mask: number;
}

export interface ValueInfo extends Field {
  readonly kind: "value";
  /** Its place among the form's operands. */
  readonly index: number;
  readonly isResult: boolean;
  /** Letters of "sva". */
  readonly files: string;
  readonly takesSgpr: boolean;
  readonly takesVgpr: boolean;
  readonly dwords: number;
  /** "i16", "f32", "v2f16" and so on; "i1" for a lane mask; "untyped" for addresses and data in memory. */
  readonly type: string;
  readonly takesInline: boolean;
  readonly takesLiteral: boolean;
  readonly excluded: readonly number[];
  readonly isOnlyNull: boolean;
  /** The operand that must be the same register. */
  readonly tiedTo?: string;
  /** False for the one of a tied pair that is not in the text or the encoding. */
  readonly isWritten: boolean;
  /** The operand that holds its NEG, ABS and SEXT. */
  readonly modifiersName: string;
  /** Its `mask` has the modifiers that are allowed. */
  readonly sourceModifiers?: Field;
  /** If it names a half: the instruction's bit that picks the high one, or "top bit" of the register's number. */
  readonly half?: { readonly instructionBit: number; readonly opSelBit: number } | "top bit";
  /** Its file is picked by a bit that other operands share. */
  readonly sharesFile: boolean;
}

export interface NumberInfo extends Field, Omit<NumberClass, "keywords"> {
  readonly index: number;
  /** Empty for an immediate, and for a modifier that cannot be written. */
  readonly keyword: string;
  readonly signed: boolean;
}
