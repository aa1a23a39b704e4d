// The instruction set as plain data: what from-records.ts makes of patterns/amdgpu, and isa.ts reads.
// An array "by family" is parallel to `families`, and `Changes` is one in short. Indices stand for whatever many instructions share.

import type { Segment } from "../../../src/machine/encoding.js";
import type { Feature } from "./features.generated.js";

/** Families.td and Features.td say what each of these means. */
export interface Family extends Readonly<Record<Feature, boolean>> {
  readonly processor: string;
  readonly generation: number;
  readonly elfMachine: number;
  readonly sgprs: number;
  readonly firstTrapRegister: number;
  readonly constantBusLimit: number;
  readonly vgprFile: number;
  readonly vgprGranule: number;
  readonly ldsBytes: number;
  readonly ldsPerThread: number;
  readonly globalOffsetBits: number;
  readonly interruptBits: number;
  readonly memoryModel: MemoryModel;
  readonly latencies: Latencies;
  readonly padding: readonly number[];
  readonly targetFeatures: readonly string[];
  /** How the names of the operations start that its family has, and it lacks. */
  readonly missing: readonly string[];
}

/** A processor's name, its number in an ELF header, its family's index, and how it differs from that family. */
export type Processor = readonly [name: string, elfMachine: number, family: number, own: Partial<Family>];

/** Pairs of a family's index and the value from there on. Before the first it is -1. */
export type Changes = readonly number[];

export function valueIn(changes: Changes, family: number): number {
  let value = -1;
  for (let at = 0; at < changes.length && changes[at] <= family; at += 2) value = changes[at + 1];
  return value;
}

/** As in Latencies.td. */
export interface Latencies {
  readonly scalar: number;
  readonly vector: number;
  readonly mask: number;
  readonly wideShift: number;
  readonly fullMultiply: number;
  readonly transcendental: number;
  readonly double: number;
  readonly scalarLoad: number;
  readonly sharedLoad: number;
  readonly vectorLoad: number;
  readonly waves: number;
}

/** By operand name. */
export type CacheBits = Readonly<Record<string, number>>;
export type CacheControl = readonly [pseudo: string, bits: CacheBits];
export type CacheLevel = Readonly<
  Record<"load" | "store" | "update", CacheBits> & Record<"writeBack" | "invalidate", readonly CacheControl[]>
>;

/** As in MemoryModels.td. */
export interface MemoryModel extends Readonly<Record<"group" | "device" | "system" | "volatile", CacheLevel>> {
  readonly drainsAtBarrier: boolean;
  readonly drainsAtVolatileStore: boolean;
}

export interface NamedRegister {
  /** The first is printed. */
  readonly names: readonly string[];
  readonly number: number;
  /** 0 if it can be read at any width. */
  readonly dwords: number;
  /** By family; -1 where there is none. */
  readonly codes: readonly number[];
}

/** A register, or perhaps a constant. */
export interface ValueClass {
  readonly kind: "value";
  /** Letters of "sva". */
  readonly files: string;
  /** 0 for a lane mask. */
  readonly bits: number;
  /** A value type's name, or "untyped". */
  readonly type: string;
  readonly takesInline: boolean;
  readonly takesLiteral: boolean;
  /** Numbers in the scalar file. */
  readonly excluded: readonly number[];
  /** A bit for each family on which it can only be null. */
  readonly onlyNull: number;
}

export type NumberSyntax =
  | "decimal"
  | "hex"
  | "branch"
  | "counters"
  | "delays"
  | "hwreg"
  | "sendmsg"
  | "named"
  | "flag"
  | "list"
  | "swizzle"
  | "channels";

/** An immediate, or with keywords a modifier. */
export interface NumberClass {
  readonly kind: "number";
  readonly syntax: NumberSyntax;
  /** A group of `names` or of `counters`. */
  readonly group: string;
  /** By family. */
  readonly keywords?: readonly string[];
  readonly default: number;
  readonly required: boolean;
  readonly printsDefault: boolean;
  readonly positions: readonly number[];
  readonly elementBits: number;
}

export interface SourceModifiersClass {
  readonly kind: "source modifiers";
  readonly allowed: number;
}

export type OperandClass = ValueClass | NumberClass | SourceModifiersClass;

export type { Segment };

export interface Encoding {
  readonly format: string;
  /** The fixed bits; their count is the size without a literal. */
  readonly words: readonly number[];
  readonly fields: Readonly<Record<string, readonly Segment[]>>;
  readonly signedFields: readonly string[];
  readonly takesLiteral: boolean;
  readonly uses: readonly string[];
  readonly halfSelect: string;
}

export interface Traits {
  /** SALU, SMEM, VALU, LDS, VMEM, FLAT or EXPORT. */
  readonly unit: string;
  /** Which of its operation's forms it is: "e32", "dpp", "OFFEN", "SADDR", … */
  readonly variant: string;
  /** The registers that it reads and writes without naming them; vcc and exec are as wide as a lane mask. */
  readonly uses: readonly string[];
  readonly defs: readonly string[];
  readonly mayLoad: boolean;
  readonly mayStore: boolean;
  readonly isBranch: boolean;
  /** If not 0, it exists only in waves of that size. */
  readonly onlyWave: number;
  /** What sets it apart for wait counts and hazards, or empty. */
  readonly special: string;
  /** 0 for the family's. */
  readonly constantBusLimit: number;
  /** Numbers in the scalar file. */
  readonly offTheBus: readonly number[];
}

/** The results come first. */
export type OperandList = readonly (readonly [name: string, operandClass: number])[];

/** All of a pseudo but its names and opcodes. */
export interface Signature {
  readonly operands: number;
  readonly resultCount: number;
  readonly resultType: string;
  readonly ties: Readonly<Record<string, string>>;
  readonly suffix: string;
  readonly text: string;
  /** -1 where there is none. */
  readonly encodings: Changes;
  readonly traits: number;
}

export type Operation = readonly [
  /** Each holds from its family on. */
  mnemonics: readonly (readonly [family: number, mnemonic: string])[],
  /** The opcodes are -1 where there is none. */
  pseudos: readonly (readonly [nameEnding: string, signature: number, opcodes: Changes])[],
];

/** `families` has a bit for each. */
export type Name = readonly [text: string, value: number, families: number];
export type Counter = readonly [name: string, positions: readonly number[], families: number];

/**
 * A row as JSON text, which is parsed when it is first wanted: a compile needs few, and parsing all would slow its start.
 * Backticks stand for quotation marks, which the table's own JSON would have to escape.
 */
export type Packed<T> = string & { readonly row?: T };

export const pack = <T>(row: T): Packed<T> => JSON.stringify(row).replaceAll("`", "\\u0060").replaceAll('"', "`");
export const unpack = <T>(row: Packed<T>): T => JSON.parse(row.replaceAll("`", '"'));

export interface IsaTable {
  readonly families: readonly Packed<Family>[];
  /** Those that the families are named for come first. */
  readonly processors: readonly Processor[];
  /** By family, so that listing the processors unpacks none. */
  readonly hasRuntime: readonly boolean[];
  readonly registers: readonly NamedRegister[];
  readonly operandClasses: readonly Packed<OperandClass>[];
  readonly operandLists: readonly Packed<OperandList>[];
  readonly encodings: readonly Packed<Encoding>[];
  readonly traits: readonly Packed<Traits>[];
  readonly signatures: readonly Packed<Signature>[];
  readonly operations: Readonly<Record<string, Packed<Operation>>>;
  readonly names: Readonly<Record<string, Packed<Name[]>>>;
  readonly counters: Readonly<Record<string, readonly Counter[]>>;
}

/** The rows of a table, each unpacked once. */
export class Rows<T> {
  private readonly known = new Map<number, T>();

  constructor(private readonly packed: readonly Packed<T>[]) {}

  at(index: number): T {
    const row = this.known.get(index) ?? unpack(this.packed[index]);
    this.known.set(index, row);
    return row;
  }
}
