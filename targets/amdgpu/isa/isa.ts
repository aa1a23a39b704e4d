// The instruction set of one processor and wave size: its opcodes, registers and names, looked up in the prebuilt table.

import { fail } from "../../../ir/support/diagnostics.js";
import { memoized } from "../../../ir/support/memo.js";
import { allTraits, formOf } from "./forms.js";
import { type Form, type Opcode, type Register, register } from "./instruction.js";
import table from "./isa.generated.js";
import { ACCUMULATOR, FIRST_AGPR, FIRST_VGPR, SCALAR, VECTOR, VGPRS } from "./operands.js";
import { type Family, type NamedRegister, Rows, unpack, valueIn } from "./table.js";

export type WaveSize = 32 | 64;

/** One processor of each family. */
export const PROCESSORS = table.families.map((_, index) => table.processors[index][0]);
/** Those of them that code can be compiled for and run on. */
export const CPUS = PROCESSORS.filter((_, family) => table.hasRuntime[family]);
/** With the families' other members. */
export const ALL_PROCESSORS = table.processors.map(([name]) => name);
export const ALL_CPUS = table.processors.flatMap(([name, , family]) => (table.hasRuntime[family] ? name : []));
export const DEFAULT_CPU = "gfx1100";
/** Those that some family has. */
export const REGISTER_NAMES: ReadonlySet<string> = new Set(table.registers.flatMap(({ names }) => names));

const isas = new Map<string, Isa>();

const rowOf = (processor: string) =>
  table.processors.find(([name]) => name === processor) ??
  fail(`unknown AMDGPU processor ${processor}; the known ones are ${listOf(ALL_PROCESSORS)}`);

/** For a message, from the oldest to the newest. */
export const listOf = (processors: readonly string[]): string =>
  processors.toSorted((a, b) => a.length - b.length || (a < b ? -1 : 1)).join(", ");

const familyOf = memoized((processor: string): Family => {
  const [, elfMachine, index, own] = rowOf(processor);
  return Object.assign(unpack(table.families[index]), own, { processor, elfMachine });
});

export function familyNumbered(elfMachine: number): Family | undefined {
  const row = table.processors.find(([, number]) => number === elfMachine);
  return row && familyOf(row[0]);
}

/** The wave size is 32 by default where there are two. */
export function isaOf(processor: string, waveSize?: WaveSize): Isa {
  const family = familyOf(processor);
  if (waveSize === 32 && !family.hasWave32) fail(`${processor} has only wave64`);
  const size = waveSize ?? (family.hasWave32 ? 32 : 64);
  const isa = isas.get(`${processor}/${size}`) ?? new Isa(family, rowOf(processor)[2], size);
  isas.set(`${processor}/${size}`, isa);
  return isa;
}

/** Each processor in every wave size. */
export function allIsas(processors: readonly string[] = PROCESSORS): Isa[] {
  return processors.flatMap((name) => (familyOf(name).hasWave32 ? [isaOf(name, 32), isaOf(name, 64)] : [isaOf(name)]));
}

const signatures = new Rows(table.signatures);

/** Its form is worked out when it is first wanted, so that a program pays only for the instructions that it has. */
class RealOpcode implements Opcode {
  private known: Form | undefined = undefined;

  constructor(
    readonly name: string,
    readonly operation: string,
    readonly mnemonic: string,
    readonly number: number,
    /** What the assembler takes for it. */
    readonly spellings: readonly string[],
    readonly suffix: string,
    private readonly makeForm: () => Form,
  ) {}

  get form(): Form {
    this.known ??= this.makeForm();
    return this.known;
  }
}

export interface Counter {
  readonly name: string;
  readonly positions: readonly number[];
}

export interface Names {
  readonly values: ReadonlyMap<string, number>;
  readonly texts: ReadonlyMap<number, string>;
}

export class Isa {
  readonly namedRegisters: readonly NamedRegister[];
  /** By slot, each register's operand code. */
  readonly codes = new Int16Array(FIRST_AGPR + VGPRS);
  private readonly forms = memoized((at: number) =>
    formOf(signatures.at(at), this.family, this.familyIndex, this.waveSize),
  );
  private readonly byOperation = memoized((operation: string) => this.readOperation(operation));
  private readonly byName = memoized((pseudo: string) => this.lookUp(pseudo));
  private readonly registers = memoized((name: string) =>
    this.namedRegisters.find(({ names }) => names.includes(name)),
  );
  private readonly implicits = memoized((name: string) =>
    this.register(this.waveSize === 32 && (name === "vcc" || name === "exec") ? `${name}_lo` : name),
  );
  private readonly nameGroups = memoized((group: string): Names => {
    const present = (table.names[group] ? unpack(table.names[group]) : []).filter(([, , mask]) => this.isIn(mask));
    const values = new Map(present.map(([text, value]) => [text, value]));
    return { values, texts: new Map(present.toReversed().map(([text, value]) => [value, text])) };
  });
  private readonly counterGroups = memoized((group: string) =>
    table.counters[group].filter(([, , mask]) => this.isIn(mask)).map(([name, positions]) => ({ name, positions })),
  );

  constructor(
    readonly family: Family,
    readonly familyIndex: number,
    readonly waveSize: WaveSize,
  ) {
    this.namedRegisters = table.registers.filter(({ codes }) => codes[familyIndex] >= 0);
    for (let index = 0; index < VGPRS; index++) {
      this.codes[index] = index | SCALAR;
      this.codes[FIRST_VGPR + index] = index | VECTOR;
      this.codes[FIRST_AGPR + index] = index | VECTOR | ACCUMULATOR;
    }
    for (const { number, codes } of this.namedRegisters) {
      if (number >= this.family.sgprs) this.codes[number] = codes[familyIndex] | SCALAR;
    }
  }

  /** In the order of the records, which puts an operation's shortest form first. This unpacks the whole table. */
  get opcodes(): readonly RealOpcode[] {
    return Object.keys(table.operations).flatMap((operation) => this.byOperation(operation));
  }

  private isIn(families: number): boolean {
    return ((families >> this.familyIndex) & 1) === 1;
  }

  private readOperation(operation: string): RealOpcode[] {
    if (!Object.hasOwn(table.operations, operation) || this.family.missing.some((start) => operation.startsWith(start)))
      return [];
    const [mnemonics, pseudos] = unpack(table.operations[operation]);
    const present = pseudos.filter(
      ([, signature, opcodes]) =>
        valueIn(opcodes, this.familyIndex) >= 0 &&
        (allTraits.at(signatures.at(signature).traits).onlyWave || this.waveSize) === this.waveSize,
    );
    const current = mnemonics.findLastIndex(([family]) => family <= this.familyIndex);
    const [, mnemonic] = mnemonics[current];
    const spellings = [mnemonic];
    for (let at = current; at > 0 && this.keepsOldNames(mnemonics[at][0]); at--) spellings.push(mnemonics[at - 1][1]);
    const isSize = (suffix: string) => suffix === "_e32" || suffix === "_e64";
    const sizes = present.filter(([, signature]) => isSize(signatures.at(signature).suffix)).length;
    return present.map(([ending, signature, opcodes]) => {
      const { suffix } = signatures.at(signature);
      const printed = sizes > 1 || !isSize(suffix) ? mnemonic + suffix : mnemonic;
      const form = () => this.forms(signature);
      return new RealOpcode(
        operation + ending,
        operation,
        printed,
        valueIn(opcodes, this.familyIndex),
        spellings,
        suffix,
        form,
      );
    });
  }

  private keepsOldNames(since: number): boolean {
    return this.family.hasOldMnemonics && familyOf(PROCESSORS[since]).hasOldMnemonics;
  }

  /** A pseudo's name starts with its operation's. */
  private lookUp(pseudo: string): RealOpcode | null {
    for (let end = pseudo.length; end > 0; end = pseudo.lastIndexOf("_", end - 1)) {
      const found = this.byOperation(pseudo.slice(0, end)).find(({ name }) => name === pseudo);
      if (found) return found;
    }
    return null;
  }

  /** The real instruction for a pseudo, if this family has one. */
  find(pseudo: string): Opcode | undefined {
    return this.byName(pseudo) ?? undefined;
  }

  opcode(pseudo: string): Opcode {
    return this.find(pseudo) ?? fail(`${this.family.processor} has no ${pseudo}`);
  }

  /** A register such as "m0" or "exec_lo". One that can be read at any width has `dwords`. */
  register(name: string, dwords = 1): Register {
    const named = this.registers(name) ?? fail(`${this.family.processor} has no register ${name}`);
    return register("s", named.number, named.dwords || dwords);
  }

  /** An implicit use or def: as `register`, but vcc and exec are as wide as a lane mask. */
  implicit(name: string): Register {
    return this.implicits(name);
  }

  /** A group of Names.td. */
  names(group: string): Names {
    return this.nameGroups(group);
  }

  /** The parts of a packed immediate: "waitcnt", "depctr" or "delay". */
  counters(group: string): readonly Counter[] {
    return this.counterGroups(group);
  }
}
