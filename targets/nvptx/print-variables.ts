// Prints the module's variables, each after those whose addresses it holds.

import { Variable } from "../../ir/core/module.js";
import { f32, f64, Kind, Space, type Type } from "../../ir/core/types.js";
import { checkSharedInitializer, type Image, imageOf, type Relocation } from "../../ir/link/initializer.js";
import { phraseOf } from "../../src/machine/text.js";
import { withOffset } from "./literals.js";
import { LINKAGE_WORDS } from "./signature.js";
import { SPACE_NAMES } from "./slots.js";
import type { Unit } from "./unit.js";

const MAX_CONSTANT_BYTES = 64 * 1024;
const VALUES_PER_LINE = 8;
const COMMA = phraseOf(", ");
/** A long initialiser becomes a string in pieces, so that the writer stays small. */
const PIECE_BYTES = 2 ** 20;
/** The first version in which an initialiser can take single bytes of an address. */
const MASK_VERSION = 71;

export function printVariables(unit: Unit): string {
  const { module } = unit;
  const texts = new Map<Variable, Text>();
  let constantBytes = 0;
  for (const variable of module.variables) {
    if (variable.space === Space.Constant) constantBytes += module.layout.sizeOf(variable.type);
    if (constantBytes > MAX_CONSTANT_BYTES) {
      const advice = "put it in global memory, addrspace(1)";
      unit.fail(
        `@${variable.name} takes constant memory to ${constantBytes} bytes, past 64 KiB; ${advice}`,
        variable.at,
      );
    }
    texts.set(variable, printVariable(unit, variable));
  }
  const { order, early } = dependenciesFirst(unit);
  const textOf = (variable: Variable) => texts.get(variable) as Text;
  // Only a symbol that other modules see can have been declared. A clash of names is then an error of the linker's.
  const linkageOf = (variable: Variable) =>
    variable.initializer ? LINKAGE_WORDS[variable.linkage] || (early.has(variable) ? ".visible " : "") : ".extern ";
  return [
    ...[...early].map((variable) => `.extern ${textOf(variable).declaration};\n`),
    ...order.map((variable) => `${linkageOf(variable)}${textOf(variable).declaration}${textOf(variable).values};\n`),
  ].join("");
}

interface Text {
  /** Without its linkage. */
  readonly declaration: string;
  readonly values: string;
}

function printVariable(unit: Unit, variable: Variable): Text {
  const { module } = unit;
  const { name, space, initializer, at } = variable;
  if (space === Space.Private || !SPACE_NAMES[space]) {
    unit.fail(
      `@${name} is in addrspace(${space}), but PTX has variables only in global, shared and constant memory`,
      at,
    );
  }
  const size = unit.storageOf(variable);
  const align = unit.alignmentOf(variable);
  if (variable.isManaged && space !== Space.Global)
    unit.fail(`@${name} is managed, so it must be in global memory`, at);
  const heading = `${SPACE_NAMES[space]}${variable.isManaged ? " .attribute(.managed)" : ""} .align ${align}`;
  const symbol = unit.names.of(variable);
  if (!initializer)
    return { declaration: `${heading} .b8 ${symbol}[${space === Space.Shared ? "" : size || ""}]`, values: "" };
  const image = imageOf(module, variable);
  const warning = checkSharedInitializer(module, variable);
  if (warning) unit.warn(variable, warning, at);
  unit.references.set(variable, new Set(image.relocations.map(({ target }) => target)));
  const { type, width } = elementOf(variable.type, image, size, align);
  const declaration = `${heading} .${type} ${symbol}[${Math.max(size / width, 1)}]`;
  return { declaration, values: initializerText(unit, variable, image, type, width) };
}

/** Whole addresses need 64-bit elements. Otherwise the type's own scalars read best. */
function elementOf(whole: Type, { relocations }: Image, size: number, align: number): { type: string; width: number } {
  let scalar = whole;
  while (scalar.kind === Kind.Array || scalar.kind === Kind.Vector) scalar = scalar.element;
  const holdsAddresses = relocations.length > 0;
  const width = holdsAddresses ? 8 : scalar.bits / 8;
  const isWhole = relocations.every((relocation) => relocation.size === 8 && relocation.offset % 8 === 0);
  if (![2, 4, 8].includes(width) || size % width !== 0 || align < width || !isWhole) return { type: "u8", width: 1 };
  return { type: `${!holdsAddresses && (scalar === f32 || scalar === f64) ? "f" : "u"}${8 * width}`, width };
}

/** With its equals sign, unless there are no values. */
function initializerText(unit: Unit, variable: Variable, image: Image, type: string, width: number): string {
  const { out } = unit;
  const { bytes } = image;
  const count = Math.ceil(bytes.length / width);
  if (count === 0) return "";
  const addresses = addressesOf(unit, variable, image, width);
  const word = (at: number, size: number) => {
    let value = 0;
    for (let i = Math.min(at + size, bytes.length) - 1; i >= at; i--) value = (value << 8) | bytes[i];
    return value;
  };
  const isLong = count > VALUES_PER_LINE;
  let text = " = {";
  out.length = 0;
  for (let index = 0, at = 0; index < count; index++, at += width) {
    if (index % VALUES_PER_LINE > 0) out.addPhrase(COMMA, 0);
    else if (isLong) out.add(index > 0 ? ",\n" : "\n");
    const address = addresses.size > 0 && addresses.get(index);
    if (address) out.add(address);
    else if (width === 8 || type === "f32") {
      out.add(type === "f32" ? "0f" : type === "f64" ? "0d" : "0x");
      if (width === 8) out.addHex(word(at + 4, 4));
      out.addHex(word(at, 4));
    } else if (width === 4) out.add(`${word(at, 4) >>> 0}`);
    else out.addNumber(word(at, width));
    if (out.length < PIECE_BYTES) continue;
    text += out.since(0);
    out.length = 0;
  }
  return `${text}${out.since(0)}${isLong ? "\n" : ""}}`;
}

/** By the index of the element that holds each, or a byte of it. */
function addressesOf(unit: Unit, variable: Variable, { relocations }: Image, width: number): Map<number, string> {
  const addresses = new Map<number, string>();
  for (const relocation of relocations) {
    const { offset, size } = relocation;
    const address = addressText(unit, variable, relocation);
    if (width === 8) addresses.set(offset / 8, address);
    else {
      unit.needVersion(MASK_VERSION);
      for (let i = 0; i < size; i++) addresses.set(offset + i, `0xFF${"00".repeat(i)}(${address})`);
    }
  }
  return addresses;
}

function addressText(unit: Unit, holder: Variable, { target, addend, isGeneric }: Relocation): string {
  const isVariable = target instanceof Variable;
  if (isVariable ? target.space === Space.Shared : addend !== 0n) {
    const what = isVariable
      ? `the address of shared @${target.name}`
      : `an address inside the function @${target.name}`;
    unit.fail(`the initialiser of @${holder.name} cannot hold ${what}; fill it in a kernel`, holder.at);
  }
  const symbol = unit.names.of(target);
  return withOffset(isGeneric ? `generic(${symbol})` : symbol, BigInt.asIntN(64, addend));
}

/** `early` are those that close a cycle, and so are named before their definitions. */
function dependenciesFirst(unit: Unit): { order: Variable[]; early: Set<Variable> } {
  const early = new Set<Variable>();
  const done = new Set<Variable>();
  const open = new Set<Variable>();
  const stack = unit.module.variables.toReversed();
  for (let variable = stack.at(-1); variable; variable = stack.at(-1)) {
    if (done.has(variable) || open.delete(variable)) {
      done.add(variable);
      stack.pop();
      continue;
    }
    open.add(variable);
    for (const target of unit.references.get(variable) ?? []) {
      if (!(target instanceof Variable)) continue;
      if (open.has(target)) early.add(target);
      else stack.push(target);
    }
  }
  return { order: [...done], early };
}
