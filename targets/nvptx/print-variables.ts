// Prints the module's variables, each after those whose addresses it holds.

import { checkSharedInitializer, type Image, imageOf, type Relocation } from "../../ir/initializer.js";
import { Variable } from "../../ir/module.js";
import { f32, f64, Kind, Space, type Type } from "../../ir/types.js";
import { hex, withOffset } from "./literals.js";
import { LINKAGE_WORDS } from "./signature.js";
import { SPACE_NAMES } from "./slots.js";
import type { Unit } from "./unit.js";

const MAX_CONSTANT_BYTES = 64 * 1024;
const VALUES_PER_LINE = 8;
/** The first version in which an initialiser can take single bytes of an address. */
const MASK_VERSION = 71;

export function printVariables(unit: Unit): string {
  const { module } = unit;
  const texts = new Map<Variable, string>();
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
  return dependenciesFirst(unit)
    .map((variable) => texts.get(variable))
    .join("");
}

function printVariable(unit: Unit, variable: Variable): string {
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
  if (!initializer) return `.extern ${heading} .b8 ${symbol}[${space === Space.Shared ? "" : size || ""}];\n`;
  const image = imageOf(module, variable);
  const warning = checkSharedInitializer(module, variable);
  if (warning) unit.warn(variable, warning, at);
  unit.references.set(variable, new Set(image.relocations.map(({ target }) => target)));
  const { type, width } = elementOf(variable.type, image, size, align);
  const values = valuesOf(unit, variable, image, type, width);
  const declaration = `${LINKAGE_WORDS[variable.linkage]}${heading} .${type} ${symbol}[${Math.max(size / width, 1)}]`;
  if (values.length === 0) return `${declaration};\n`;
  if (values.length <= VALUES_PER_LINE) return `${declaration} = {${values.join(", ")}};\n`;
  const lines = values.map((value, index) => (index % VALUES_PER_LINE === 0 ? `\n\t${value}` : ` ${value}`));
  return `${declaration} = {${lines.join(",")}\n};\n`;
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

function valuesOf(
  unit: Unit,
  variable: Variable,
  { bytes, relocations }: Image,
  type: string,
  width: number,
): string[] {
  const values = new Array<string>(Math.ceil(bytes.length / width));
  const word = (at: number, size: number) => {
    let value = 0;
    for (let i = size - 1; i >= 0; i--) value = value * 256 + (bytes[at + i] ?? 0);
    return value;
  };
  for (let index = 0, at = 0; index < values.length; index++, at += width) {
    const low = word(at, Math.min(width, 4));
    if (width < 8) values[index] = type === "f32" ? `0f${hex(low, 8)}` : `${low}`;
    else values[index] = `${type === "f64" ? "0d" : "0x"}${hex(word(at + 4, 4), 8)}${hex(low, 8)}`;
  }
  for (const relocation of relocations) {
    const { offset, size } = relocation;
    const address = addressText(unit, variable, relocation);
    if (width === 8) values[offset / 8] = address;
    else {
      unit.needVersion(MASK_VERSION);
      for (let i = 0; i < size; i++) values[offset + i] = `0xFF${"00".repeat(i)}(${address})`;
    }
  }
  return values;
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

/** PTX cannot declare a variable ahead of its definition. */
function dependenciesFirst(unit: Unit): Variable[] {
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
      if (open.has(target)) {
        const cause = `the initialiser of @${variable.name} leads back to its own address, which PTX cannot say`;
        unit.fail(`${cause}; fill that pointer in a kernel or from the host`, variable.at);
      }
      stack.push(target);
    }
  }
  return [...done];
}
