// A module's variables in global and constant memory, as assembly.

import type { Diagnostic } from "../../../ir/diagnostics.js";
import { checkSharedInitializer, imageOf, type Relocation } from "../../../ir/initializer.js";
import { Func, type GlobalValue, type Linkage, type Module, type Variable } from "../../../ir/module.js";
import { Space } from "../../../ir/types.js";
import type { Names } from "../../../src/names.js";
import { hasNoAddress } from "../abi/calls.js";
import { dataLines } from "../disassembler/data.js";
import { symbolText } from "../isa/print.js";

/** The runtime loads a code object at the start of a page. */
const MAX_ALIGNMENT = 4096;
const PIECE_LINES = 256;

/** Nothing can stand in for a protected symbol, so code may reach it by its distance. */
export function linkageLines(linkage: Linkage, symbol: string): string[] {
  return linkage === "internal"
    ? []
    : [`\t.protected ${symbol}`, `\t${linkage === "external" ? ".globl" : ".weak"} ${symbol}`];
}

/** Why the global has no address in a code object, if it has none. */
export function whyNoAddress(global: GlobalValue): string | undefined {
  if (global instanceof Func) return hasNoAddress(global);
  if (global.space === Space.Shared)
    return `@${global.name} is in shared memory, so its address differs between kernels`;
  return global.initializer
    ? undefined
    : `@${global.name} is declared but not defined; bring in its library with --link`;
}

/** Refuses what a code object can't hold, and gives the warnings. */
export function checkVariables(module: Module): Diagnostic[] {
  const { sources } = module;
  return module.variables.flatMap((variable) => {
    const { name, space, align, at } = variable;
    if (![Space.Generic, Space.Global, Space.Shared, Space.Constant].includes(space)) {
      sources.fail(
        `@${name} is in addrspace(${space}), but AMDGPU has variables only in global, shared and constant memory`,
        at,
      );
    }
    if (align > MAX_ALIGNMENT) sources.fail(`@${name} is aligned to ${align} bytes, past ${MAX_ALIGNMENT}`, at);
    const message = checkSharedInitializer(module, variable);
    const location = message && sources.locate(at);
    return message ? { severity: "warning", message, ...(location && { location }) } : [];
  });
}

export function printVariables(module: Module, names: Names): string[] {
  return module.variables
    .filter((variable) => !whyNoAddress(variable))
    .map((variable) => print(module, names, variable));
}

function print(module: Module, names: Names, variable: Variable): string {
  const { layout, sources } = module;
  const { bytes, relocations } = imageOf(module, variable);
  const symbol = symbolText(names.of(variable));
  // The runtime finds no variable of size 0.
  const size = Math.max(layout.sizeOf(variable.type), 1);
  const isFixed = variable.isConstant && !variable.externallyInitialized && relocations.length === 0;
  const isZero = relocations.length === 0 && bytes.every((byte) => byte === 0);
  const addressLine = ({ target, addend, size: width }: Relocation) => {
    const obstacle = whyNoAddress(target) ?? (width === 8 ? undefined : "an address takes 8 bytes");
    if (obstacle) sources.fail(`in the initializer of @${variable.name}: ${obstacle}`, variable.at);
    return `\t.quad ${symbolText(names.of(target))}${addend > 0n ? "+" : ""}${addend || ""}`;
  };
  const lines = [
    `\t.section ${isFixed ? ".rodata" : isZero ? ".bss" : ".data"}`,
    ...linkageLines(variable.linkage, symbol),
    `\t.type ${symbol},@object`,
    `\t.p2align ${Math.log2(Math.max(variable.align || layout.alignOf(variable.type), 4))}`,
    `${symbol}:`,
  ];
  let done = 0;
  const fillTo = (end: number) => {
    const known = isZero ? bytes.subarray(0, 0) : bytes.subarray(done, end);
    // A string for each line would take many times the room of their text.
    const piece: string[] = [];
    for (const line of dataLines(known)) {
      if (piece.push(`\t${line}`) === PIECE_LINES) lines.push(piece.splice(0).join("\n"));
    }
    lines.push(...piece);
    if (done + known.length < end) lines.push(`\t.zero ${end - done - known.length}`);
  };
  for (const relocation of relocations.toSorted((a, b) => a.offset - b.offset)) {
    fillTo(relocation.offset);
    lines.push(addressLine(relocation));
    done = relocation.offset + relocation.size;
  }
  fillTo(size);
  lines.push(`\t.size ${symbol}, ${size}`);
  for (const alias of variable.aliases) {
    const other = symbolText(names.of(alias));
    lines.push(...linkageLines(alias.linkage, other), `\t.type ${other},@object`);
    lines.push(`\t.set ${other}, ${symbol}+${alias.offset}`, `\t.size ${other}, ${Math.max(alias.size, 1)}`);
  }
  return `${lines.join("\n")}\n`;
}
