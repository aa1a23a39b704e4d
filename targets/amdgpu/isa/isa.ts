// The instruction set of one processor and wave size: its opcodes, registers and names, looked up in the prebuilt table.

import { fail } from "../../../ir/diagnostics.js";
import { formOf } from "./forms.js";
import { type Form, type Opcode, type Register, register } from "./instruction.js";
import table from "./isa.generated.js";
import type { Family, NamedRegister, Operation } from "./table.js";

export type WaveSize = 32 | 64;

export const FAMILIES = table.families;
export const PROCESSORS = FAMILIES.map((family) => family.processor);
/** Those that some family has. */
export const REGISTER_NAMES: ReadonlySet<string> = new Set(table.registers.flatMap(({ names }) => names));

const isas = new Map<string, Isa>();

/** The wave size is 32 by default where there are two. */
export function isaOf(processor: string, waveSize?: WaveSize): Isa {
  const index = PROCESSORS.indexOf(processor);
  if (index < 0) fail(`unknown AMDGPU processor ${processor}; the known ones are ${PROCESSORS.join(", ")}`);
  const { hasWave32 } = table.families[index];
  if (waveSize === 32 && !hasWave32) fail(`${processor} has only wave64`);
  const size = waveSize ?? (hasWave32 ? 32 : 64);
  const isa = isas.get(`${processor}/${size}`) ?? new Isa(index, size);
  isas.set(`${processor}/${size}`, isa);
  return isa;
}

/** Every processor in every wave size. */
export function allIsas(): Isa[] {
  return table.families.flatMap(({ processor, hasWave32 }) =>
    hasWave32 ? [isaOf(processor, 32), isaOf(processor, 64)] : [isaOf(processor)],
  );
}

/** Its form is worked out when it is first wanted, so that a program pays only for the instructions that it has. */
class RealOpcode implements Opcode {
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
    return this.makeForm();
  }
}

export interface Names {
  readonly values: ReadonlyMap<string, number>;
  readonly texts: ReadonlyMap<number, string>;
}

export class Isa {
  readonly family: Family;
  /** In the order of the records, which puts an operation's shortest form first. */
  readonly opcodes: readonly RealOpcode[];
  readonly namedRegisters: readonly NamedRegister[];
  private readonly byName = new Map<string, RealOpcode>();
  private readonly nameGroups = new Map<string, Names>();

  constructor(
    readonly familyIndex: number,
    readonly waveSize: WaveSize,
  ) {
    this.family = table.families[familyIndex];
    this.namedRegisters = table.registers.filter(({ codes }) => codes[familyIndex] >= 0);
    const forms = table.signatures.map((signature) => {
      let form: Form | undefined;
      return () => (form ??= formOf(table, signature, familyIndex, waveSize));
    });
    this.opcodes = table.operations.flatMap((operation) => this.opcodesOf(operation, forms));
    for (const opcode of this.opcodes) this.byName.set(opcode.name, opcode);
  }

  private opcodesOf([operation, mnemonics, pseudos]: Operation, forms: readonly (() => Form)[]): RealOpcode[] {
    const present = pseudos.filter(
      ([, signature, opcodes]) =>
        table.opcodes[opcodes][this.familyIndex] >= 0 &&
        (this.waveSize === 32 || !table.traits[table.signatures[signature].traits].onlyWave32),
    );
    const current = mnemonics.findLastIndex(([family]) => family <= this.familyIndex);
    const [since, mnemonic] = mnemonics[current];
    const keepsOldName = table.families[since].generation >= 11 && current > 0;
    const spellings = keepsOldName ? [mnemonic, mnemonics[current - 1][1]] : [mnemonic];
    const sizes = present.filter(([, signature]) => /^_e\d\d$/.test(table.signatures[signature].suffix)).length;
    return present.map(([ending, signature, opcodes]) => {
      const { suffix } = table.signatures[signature];
      const printed = sizes > 1 || !/^_e\d\d$/.test(suffix) ? mnemonic + suffix : mnemonic;
      const number = table.opcodes[opcodes][this.familyIndex];
      return new RealOpcode(operation + ending, operation, printed, number, spellings, suffix, forms[signature]);
    });
  }

  /** The real instruction for a pseudo, if this family has one. */
  find(pseudo: string): Opcode | undefined {
    return this.byName.get(pseudo);
  }

  opcode(pseudo: string): Opcode {
    return this.find(pseudo) ?? fail(`${this.family.processor} has no ${pseudo}`);
  }

  /** A register such as "m0" or "exec_lo". One that can be read at any width has `dwords`. */
  register(name: string, dwords = 1): Register {
    const named = this.namedRegisters.find(({ names }) => names.includes(name));
    if (!named) fail(`${this.family.processor} has no register ${name}`);
    return register("s", named.number, named.dwords || dwords);
  }

  /** An implicit use or def: as `register`, but vcc and exec are as wide as a lane mask. */
  implicit(name: string): Register {
    return this.register(this.waveSize === 32 && (name === "vcc" || name === "exec") ? `${name}_lo` : name);
  }

  /** A group of Names.td. */
  names(group: string): Names {
    let names = this.nameGroups.get(group);
    if (!names) {
      const present = (table.names[group] ?? []).filter(([, , families]) => (families >> this.familyIndex) & 1);
      const values = new Map(present.map(([text, value]) => [text, value]));
      names = { values, texts: new Map(present.toReversed().map(([text, value]) => [value, text])) };
      this.nameGroups.set(group, names);
    }
    return names;
  }

  /** The parts of a packed immediate: "waitcnt", "depctr" or "delay". */
  counters(group: string): { name: string; positions: readonly number[] }[] {
    return table.counters[group]
      .filter(([, , families]) => (families >> this.familyIndex) & 1)
      .map(([name, positions]) => ({ name, positions }));
  }
}
