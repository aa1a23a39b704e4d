// Resolves a program's references: at once where the distance is known, or else by a relocation for the loader.

import { fail } from "../../../ir/support/diagnostics.js";
import { reference } from "../isa/instruction.js";
import { ENTRY_ALIGNMENT } from "./descriptor.js";
import { branchField, type Fixup, littleEndian, type Program, type ProgramSymbol, Section } from "./program.js";

/** Where a section is, given only once the file is laid out. */
export type AddressOf = (section: Section) => number;

/** What the loader fills in: the address of a symbol, which may be in another code object. */
export interface LoadTimeFixup {
  readonly section: Section;
  readonly offset: number;
  readonly symbol: ProgramSymbol;
  readonly addend: number;
}

/** Leaves the program as it was. */
export class Linker {
  /** The program's, and a table of addresses if it wants one. */
  readonly sections: Section[];
  readonly symbols: Map<string, ProgramSymbol>;
  readonly loadTime: LoadTimeFixup[] = [];
  private readonly table = new Section(".got", "data");
  private readonly slots = new Map<string, number>();

  constructor(program: Program) {
    this.symbols = new Map([...program.symbols].map(([name, symbol]) => [name, { ...symbol }]));
    this.sections = [...program.sections.values()];
    this.table.alignment = 8;
    for (const kernel of program.kernels) {
      const entry = this.symbols.get(kernel.name);
      if (entry?.section?.kind !== "text")
        fail(`the kernel ${kernel.name} is not a label in the code`, kernel.location);
      if (entry.section.alignment < ENTRY_ALIGNMENT || (entry.value ?? 0) % ENTRY_ALIGNMENT !== 0) {
        fail(
          `the kernel ${kernel.name} must start at a multiple of 256 bytes: put .p2align 8 before it`,
          kernel.location,
        );
      }
      // The runtime finds a kernel by its descriptor, which is as visible as its code.
      if (entry.visibility === "default") entry.visibility = "protected";
      Object.assign(this.symbols.get(`${kernel.name}.kd`) ?? {}, {
        binding: entry.binding,
        visibility: entry.visibility,
      });
    }
    for (const section of this.sections) for (const fixup of section.fixups) this.plan(section, fixup);
    if (this.table.size > 0) {
      this.sections.push(this.table);
      for (const fixup of this.table.fixups) this.plan(this.table, fixup);
    }
  }

  private plan(section: Section, { offset, kind, target, location }: Fixup): void {
    const name = target.symbol;
    const relocation = relocationOf({ kind, target });
    const symbol = this.symbols.get(name) ?? { name, size: 0, type: "none", binding: "global", visibility: "default" };
    const mayBeElsewhere = (relocation === "abs64" || relocation.startsWith("got")) && !name.startsWith(".L");
    if (symbol.value === undefined) {
      if (!mayBeElsewhere) fail(`${name} is not defined`, location);
      this.symbols.set(name, Object.assign(symbol, { binding: symbol.binding === "weak" ? "weak" : "global" }));
    }
    if (relocation.startsWith("abs32") && symbol.section) {
      fail(`the address of ${name} is not known before loading: use @rel32@lo and @rel32@hi`, location);
    }
    if (relocation.endsWith("64") !== (kind === "quad")) fail(`@${relocation} does not fit here`, location);
    if (relocation.startsWith("got") && !this.slots.has(name)) {
      const slot = this.table.reserve(8);
      this.slots.set(name, slot);
      this.table.fixups.push({ offset: slot, kind: "quad", target: reference(name), location });
    }
    if (relocation === "abs64" && (symbol.section || symbol.value === undefined)) {
      if (section.kind !== "data")
        fail(`the address of ${name} is set at loading, so it must be in a writable section`, location);
      this.loadTime.push({ section, offset, symbol, addend: target.addend });
    }
  }

  /** Writes into `bytes`, a copy of the section, whatever is not left to the loader. */
  resolve(section: Section, bytes: Uint8Array, addressOf: AddressOf): void {
    for (const fixup of section.fixups) {
      const { symbol: name, addend } = fixup.target;
      const relocation = relocationOf(fixup);
      const symbol = this.symbols.get(name);
      if (relocation === "abs64" && (symbol?.section || symbol?.value === undefined)) continue;
      const address = relocation.startsWith("got")
        ? addressOf(this.table) + (this.slots.get(name) ?? 0)
        : (symbol?.section ? addressOf(symbol.section) : 0) + (symbol?.value ?? 0);
      const value = address + addend - (relocation.startsWith("abs") ? 0 : addressOf(section) + fixup.offset);
      const part = BigInt(value) >> (relocation.endsWith("@hi") ? 32n : 0n);
      const size = fixup.kind === "quad" ? 8 : 4;
      bytes.set(fixup.kind === "branch" ? branchField(value, fixup) : littleEndian(part, size), fixup.offset);
    }
  }
}

function relocationOf({ kind, target }: Pick<Fixup, "kind" | "target">) {
  return target.relocation ?? (kind === "quad" ? "abs64" : "rel32");
}
