// The disassembler: a code object or raw bytes as lines of text that assemble to the same bytes. Whatever points at an
// address is printed with a label, so the text stays right when it is edited or its sections are laid out afresh.

import { DagselError } from "../../../ir/support/diagnostics.js";
import { LineDirectives } from "../../../src/machine/lines.js";
import { metadataLines } from "../assembler/metadata.js";
import { FILLER_SYMBOL } from "../isa/encode.js";
import type { Isa } from "../isa/isa.js";
import { referenceText, symbolText } from "../isa/print.js";
import { DESCRIPTOR_BYTES, ENTRY_FIELD, encodeDescriptor } from "../object/descriptor.js";
import {
  type CodeObject,
  type ObjectKernel,
  type ObjectSection,
  type ObjectSymbol,
  sectionAt,
} from "../object/read.js";
import { codeLines } from "./code.js";
import { dataLines } from "./data.js";
import { Labels } from "./labels.js";

export function* disassembleBytes(isa: Isa, bytes: Uint8Array): Generator<string> {
  const section: ObjectSection = { name: ".text", kind: "text", address: 0, alignment: 4, size: bytes.length, bytes };
  const labels = new Labels(isa, { sections: [section], symbols: [], relocations: [] });
  yield* contentLines(isa, section, labels, new Map(), new Map());
}

const SECTION_FLAGS = { text: '"ax",@progbits', rodata: '"a",@progbits', data: '"aw",@progbits', bss: '"aw",@nobits' };

export function* disassembleObject(isa: Isa, object: CodeObject): Generator<string> {
  const features = [...object.features].map(([name, isOn]) => `:${name}${isOn ? "+" : "-"}`);
  if (isa.family.hasWave32 && isa.waveSize === 64) yield "; Assemble this with --wave 64.";
  yield `\t.amdgcn_target "amdgcn-amd-amdhsa--${isa.family.processor}${features.join("")}"`;
  if (object.version !== undefined) yield `\t.amdhsa_code_object_version ${object.version}`;

  const directives = new LineDirectives();
  const locs = new Map<number, string>();
  for (const range of object.lines()) {
    const line = range.line();
    if (line) locs.set(range.start, directives.loc(line));
  }
  for (const file of directives.files()) yield `\t${file}`;

  const labels = new Labels(isa, object);
  const pieces = piecesOf(isa, object, labels);
  for (const symbol of object.symbols) {
    if (symbol.section) continue;
    const name = symbolText(labels.nameOf(symbol));
    yield* symbolLines(name, symbol);
    if (symbol.address !== undefined) yield `\t.set ${name}, ${symbol.address}`;
  }
  for (const section of object.sections) {
    yield "";
    yield `\t.section ${symbolText(section.name)},${SECTION_FLAGS[section.kind]}`;
    yield `\t.p2align ${Math.log2(section.alignment)}`;
    yield* contentLines(isa, section, labels, pieces.get(section) ?? new Map(), locs);
  }
  if (object.metadata !== undefined) yield* ["", ...metadataLines(object.metadata)];
}

/** Data that is printed as more than its bytes. */
interface Piece {
  readonly size: number;
  readonly lines: readonly string[];
  /** The symbol that its lines define. */
  readonly defines?: string;
}

/** Kernel descriptors and relocated fields, by section and address. */
function piecesOf(isa: Isa, { sections, kernels }: CodeObject, labels: Labels) {
  const pieces = new Map(sections.map((section) => [section, new Map<number, Piece>()]));
  const add = (address: number, piece: Piece) => {
    const section = sectionAt(sections, address, piece.size);
    // Code shows its own literals.
    if (section && (section.kind !== "text" || piece.size > 4)) pieces.get(section)?.set(address, piece);
  };
  for (const [address, size] of labels.fieldSizes) {
    const target = labels.references.get(address);
    if (target) add(address, { size, lines: [`\t${size === 8 ? ".quad" : ".long"} ${referenceText(target)}`] });
  }
  for (const kernel of kernels) {
    const [name, defines] = [symbolText(kernel.name), `${kernel.name}.kd`];
    if (settingsSayAll(isa, kernel)) {
      const settings = Object.entries(kernel.settings).map(([setting, value]) => `\t\t.amdhsa_${setting} ${value}`);
      const lines = [`\t.amdhsa_kernel ${name}`, ...settings, "\t.end_amdhsa_kernel"];
      add(kernel.descriptor, { size: DESCRIPTOR_BYTES, lines, defines });
    } else {
      const entry = referenceText(labels.codeAt(kernel.entry));
      add(kernel.descriptor + ENTRY_FIELD, { size: 8, lines: [`\t.quad ${entry}-${symbolText(defines)}`] });
    }
  }
  return pieces;

  function settingsSayAll(isa: Isa, { name, entry, descriptor, settings, bytes }: ObjectKernel): boolean {
    if (labels.codeAt(entry).symbol !== name || descriptor % DESCRIPTOR_BYTES !== 0) return false;
    try {
      return encodeDescriptor(isa, settings).every((byte, at) => byte === bytes[at] || at >> 3 === ENTRY_FIELD >> 3);
    } catch (error) {
      if (error instanceof DagselError) return false;
      throw error;
    }
  }
}

function* symbolLines(name: string, { binding, visibility, type, size, section }: ObjectSymbol): Generator<string> {
  if (binding !== "local" || !section) yield `\t.${binding === "global" ? "globl" : binding} ${name}`;
  if (visibility !== "default") yield `\t.${visibility} ${name}`;
  if (type !== "none") yield `\t.type ${name},@${type}`;
  if (size !== 0) yield `\t.size ${name}, ${size}`;
}

function* contentLines(
  isa: Isa,
  section: ObjectSection,
  labels: Labels,
  pieces: ReadonlyMap<number, Piece>,
  locs: ReadonlyMap<number, string>,
) {
  const cuts = [...pieces].flatMap(([address, { size }]) => [address, address + size]);
  let printed = section.address;
  const state = { filler: 0 };
  for (const fragment of labels.fragments(section, cuts)) {
    const { address, size, bytes } = fragment;
    const piece = address < printed ? undefined : pieces.get(address);
    for (const { name, symbol } of labels.of(section).get(address) ?? []) {
      if (symbol) yield* symbolLines(symbolText(name), symbol);
      if (address < printed) yield `\t.set ${symbolText(name)}, .-${printed - address}`;
      else if (name !== piece?.defines) yield `${symbolText(name)}:`;
    }
    if (address < printed || size === 0) continue;
    if (piece) yield* piece.lines;
    else if (section.kind === "text") yield* codeLines(isa, fragment, labels.references, locs, state);
    else yield* section.kind === "bss" ? [`\t.zero ${size}`] : dataLines(bytes);
    printed = address + (piece?.size ?? size);
  }
  if (state.filler) yield `\t.set ${FILLER_SYMBOL}, 0`;
}
