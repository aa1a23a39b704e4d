// Names for the addresses of a code object: its symbols, and a label for whatever else is pointed at.

import { type Reference, reference } from "../isa/instruction.js";
import type { Isa } from "../isa/isa.js";
import {
  type CodeObject,
  type ObjectRelocation,
  type ObjectSection,
  type ObjectSymbol,
  sectionAt,
} from "../object/read.js";
import { type Fragment, pointersIn } from "./code.js";

export interface Label {
  readonly name: string;
  readonly symbol?: ObjectSymbol;
}

type Contents = Pick<CodeObject, "sections" | "symbols" | "relocations">;

export class Labels {
  /** What each relocated field, branch and PC-relative literal points at, by its address. */
  readonly references = new Map<number, Reference>();
  /** The size of each field that has a relocation. */
  readonly fieldSizes = new Map<number, number>();
  private readonly bySection = new Map<ObjectSection, Map<number, Label[]>>();
  private readonly names = new Map<ObjectSymbol, string>();
  private readonly taken = new Set<string>();

  constructor(
    isa: Isa,
    private readonly contents: Contents,
  ) {
    for (const section of contents.sections) this.bySection.set(section, new Map());
    // Local symbols from several files may share a name, and then give way to the global one.
    for (const symbol of contents.symbols.toSorted((a, b) => +(a.binding === "local") - +(b.binding === "local"))) {
      const name = this.fresh(symbol.name);
      this.names.set(symbol, name);
      if (symbol.section) this.add(symbol.section, symbol.address ?? 0, { name, symbol });
    }
    for (const relocation of contents.relocations) this.relocate(relocation);
    this.followCode(isa);
  }

  nameOf(symbol: ObjectSymbol): string {
    return this.names.get(symbol) ?? symbol.name;
  }

  /** An address that is known to be in the code. */
  codeAt(address: number): Reference {
    const { sections } = this.contents;
    return this.pointAt(sectionAt(sections, address, 4) ?? sections[0], address, 0, undefined);
  }

  of(section: ObjectSection): ReadonlyMap<number, readonly Label[]> {
    return this.bySection.get(section) ?? new Map();
  }

  /** A section, cut at its labels and at some more addresses. The last fragment is the empty one at its end. */
  fragments(section: ObjectSection, cuts: readonly number[] = []): (Fragment & { size: number })[] {
    const [start, end] = [section.address, section.address + section.size];
    const addresses = [...new Set([start, end, ...this.of(section).keys(), ...cuts])].sort((a, b) => a - b);
    return addresses.map((address, index) => {
      const size = (addresses[index + 1] ?? end) - address;
      return { address, size, bytes: section.bytes.subarray(address - start, address - start + size) };
    });
  }

  private fresh(wanted: string): string {
    let name = wanted;
    for (let number = this.taken.size; this.taken.has(name); number++) name = `${wanted}.${number}`;
    this.taken.add(name);
    return name;
  }

  private add(section: ObjectSection, address: number, label: Label): void {
    const labels = this.bySection.get(section);
    if (!labels?.get(address)?.push(label)) labels?.set(address, [label]);
  }

  private labelAt(section: ObjectSection, address: number): string {
    const known = this.of(section).get(address)?.[0].name;
    const name = known ?? this.fresh(`.L${address.toString(16)}`);
    if (!known) this.add(section, address, { name });
    return name;
  }

  /** An address within code counts from its section's start, so that no label splits an instruction. */
  private pointAt(section: ObjectSection, address: number, addend: number, relocation: Reference["relocation"]) {
    const isInside = address >= section.address && address <= section.address + section.size;
    const base = this.of(section).has(address) || (isInside && section.kind !== "text") ? address : section.address;
    return reference(this.labelAt(section, base), address - base + addend, relocation);
  }

  private relocate({ address, type, symbol, addend }: ObjectRelocation): void {
    const isPlain = type === "abs64" || type === "relative64" || type === "rel16";
    const relocation = isPlain ? undefined : type === "abs32" ? "abs32@lo" : type;
    const { sections } = this.contents;
    const section = symbol ? symbol.section : (sectionAt(sections, addend) ?? sections[0]);
    if (section && !symbol) this.references.set(address, this.pointAt(section, addend, 0, relocation));
    else if (section) this.references.set(address, this.pointAt(section, symbol?.address ?? 0, addend, relocation));
    else if (symbol) this.references.set(address, reference(this.nameOf(symbol), addend, relocation));
    this.fieldSizes.set(address, type.endsWith("64") ? 8 : 4);
  }

  private followCode(isa: Isa): void {
    const { sections } = this.contents;
    const code = sections.filter(({ kind }) => kind === "text");
    const starts = new Map(code.map((section) => [section, new Uint8Array(section.size + 1).fill(1, -1)]));
    const pointers = [...starts].flatMap(([section, marks]) => {
      const mark = (address: number) => marks.fill(1, address - section.address, address - section.address + 1);
      return this.fragments(section).flatMap((fragment) => [...pointersIn(isa, fragment, mark)]);
    });
    for (const { field, target, addend, relocation } of pointers) {
      const section = sectionAt(sections, target);
      if (!section || this.references.has(field)) continue;
      if (starts.get(section)?.[target - section.address]) {
        this.references.set(field, reference(this.labelAt(section, target), addend, relocation));
      } else if (relocation) this.references.set(field, this.pointAt(section, target, addend, relocation));
    }
  }
}
